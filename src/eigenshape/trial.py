"""The record of one solver run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from eigenshape.errors import EigenshapeError

type Params = dict[str, Any]
"""A design: a float, an int or a choice under each parameter's name."""

type Outputs = dict[str, Any]
"""A result: a float, a flat list of floats or a remark in text under each output's name."""

type State = Literal["pending", "done", "failed", "cancelled"]
type Origin = Literal["run", "ask", "add"]

MAX_TRIALS = 10_000
MAX_OUTPUT_VALUES = 1_000_000


@dataclass(frozen=True)
class Trial:
    """One design and what became of it.

    `origin` tells who solves it: the study's own driver ("run"), whoever asked for it ("ask"), or
    nobody, since it came with its result ("add"). An `excluded` trial is kept but teaches nothing
    and is never the best. Times are seconds since the epoch.
    """

    id: int
    params: Params
    state: State = "pending"
    outputs: Outputs = field(default_factory=dict)
    measures: Outputs = field(default_factory=dict)
    reason: str | None = None
    origin: Origin = "ask"
    excluded: bool = False
    created: float = field(default=0.0, compare=False, repr=False)
    finished: float | None = field(default=None, compare=False, repr=False)

    @property
    def holds_design(self) -> bool:
        """Whether its design is not to be run again. An excluded result may be wrong."""
        return self.state == "pending" or (self.state != "cancelled" and not self.excluded)

    @property
    def spends_budget(self) -> bool:
        return self.origin != "add" and self.state != "cancelled"


def check_room(trials: int) -> None:
    """Refuse what would bring a study to so many trials."""
    if trials > MAX_TRIALS:
        raise EigenshapeError(
            f"A study holds at most {MAX_TRIALS:,} trials. Keep to that, or start another from "
            "the best of them."
        )


def plain_outputs(outputs: object) -> Outputs:
    """The outputs as JSON holds them. None becomes NaN, and a field of any rank a flat list.

    Anything else becomes a remark: a log's path must not cost the numbers that came with it.
    """
    if not isinstance(outputs, Mapping):
        raise EigenshapeError(
            f"Expected a dict of named values, such as {{'cd': 0.007}}, but got {outputs!r:.80}."
        )
    return {str(name): _plain(value) for name, value in outputs.items()}


def _plain(value: Any) -> float | list[float] | str:
    if isinstance(value, str):
        return value
    try:
        if np.iscomplexobj(value):
            return str(value)
        numbers = np.asarray(value, dtype=float)
    except Exception:
        return str(value)
    if numbers.size > MAX_OUTPUT_VALUES:
        return f"{numbers.size:,} values, over the limit of {MAX_OUTPUT_VALUES:,}: return fewer"
    return float(numbers) if numbers.ndim == 0 else numbers.ravel().tolist()
