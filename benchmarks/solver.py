"""The solver as optimisers call it: it keeps every run, and its own CPU time apart."""

import time

import numpy as np

from benchmarks.case import Array, Case, Outcome, Outputs


class Solver:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.outcomes: list[Outcome | None] = []
        self.cpu_seconds = 0.0

    def outputs(self, x: Array) -> Outputs | None:
        """Spend one run; None if it fails."""
        if np.any(x < self.case.lower) or np.any(x > self.case.upper):
            raise ValueError(f"{self.case.name}: a design is out of bounds")
        start = time.process_time()
        outputs = self.case.solve(x)
        self.outcomes.append(None if outputs is None else self.case.judge(x, outputs))
        self.cpu_seconds += time.process_time() - start
        return outputs

    def outcome(self, u: Array) -> Outcome | None:
        """Spend one run at a point of the unit cube."""
        self.outputs(self.case.from_unit(u))
        return self.outcomes[-1]
