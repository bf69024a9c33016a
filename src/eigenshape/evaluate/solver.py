"""What the driver needs of a solver, be it a command or a Python function."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from eigenshape.evaluate.attempt import Attempt, Outcome, Stage
from eigenshape.trial import Params, Trial

PARAMS = "params.json"

FetchShape = Callable[[], Any]
"""Fetches a trial's shape, or None if the study has none."""


class Solver(ABC):
    timeout: float | None = None

    @abstractmethod
    def check(self, parameters: Sequence[str]) -> None:
        """Raise, before any run, if a supervisor could not run this solver."""

    @abstractmethod
    def prepare(self, trial: Trial, attempt: Attempt, geometry: FetchShape) -> list[Stage]:
        """Write the inputs into the trial's folder, and say what to run."""

    @abstractmethod
    def collect(self, attempt: Attempt) -> Outcome:
        """Read what was left by stages that all exited with 0."""


def write_params(folder: Path, params: Params) -> None:
    (folder / PARAMS).write_text(json.dumps(params, indent=1) + "\n", encoding="utf-8")
