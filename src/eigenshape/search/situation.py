"""What a method is given, and what it returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from eigenshape.arrays import Array
from eigenshape.goals import Goals
from eigenshape.space import Space
from eigenshape.trial import Outputs, Params, Trial

if TYPE_CHECKING:
    from eigenshape.shapes.basis import Eigenbasis


class Built(NamedTuple):
    """What is known of a design without the solver. With no basis, `coordinates` is empty."""

    coordinates: Array
    measures: Outputs


class Workshop(Protocol):
    """Builds designs. An invalid one raises ShapeError; cheap constraints are not checked here."""

    @property
    def basis(self) -> Eigenbasis | None: ...

    def sketch(self, params: Params, /) -> Built:
        """As `build`, but always quick: where CAD is slow, an emulator answers."""

    def build(self, params: Params, /) -> Built:
        """The truth. A method calls this only on the design that it is about to propose."""

    def coordinates(self, trial: Trial, /) -> Array | None:
        """A trial's stored coordinates in the current basis; None if it has no valid shape."""


@dataclass(frozen=True)
class Situation:
    """`trials` is every trial, in any state, by id; the proposal will get the id `len(trials)`.

    `state` is what the latest proposal left. It is only a hint: goals, bounds and even the method
    may have changed since. If there are `candidates`, the proposal must be one of them.
    """

    space: Space
    goals: Goals
    trials: Sequence[Trial]
    workshop: Workshop
    seed: int = 0
    state: Mapping[str, Any] = field(default_factory=dict)
    candidates: Sequence[Params] | None = None

    def generator(self) -> np.random.Generator:
        return np.random.default_rng([self.seed, len(self.trials)])


class Proposal(NamedTuple):
    params: Params
    state: dict[str, Any]
