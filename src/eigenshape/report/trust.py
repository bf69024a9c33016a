"""How well a model predicts results that it has not seen."""

from dataclasses import dataclass

import numpy as np

from eigenshape.arrays import Array, Indices
from eigenshape.search.surrogate import Surrogate

FEWEST_JUDGED = 10


@dataclass(frozen=True)
class Validation:
    """Leave-one-out predictions (trials, entries) of one quantity. A number has one entry."""

    name: str
    ids: Indices
    actual: Array
    mean: Array
    std: Array

    @property
    def misses(self) -> Array:
        """The mean absolute error of each trial."""
        return np.asarray(np.abs(self.mean - self.actual).mean(axis=1))

    @property
    def error(self) -> float:
        return float(self.misses.mean())

    @property
    def relative_error(self) -> float:
        """Against always guessing the median. A wild result moves this less than it would R2."""
        guess = float(np.abs(self.actual - np.median(self.actual, axis=0)).mean())
        return self.error / guess if guess else 0.0

    def coverage(self, deviations: float) -> float:
        """The share of the results that lie within so many deviations of their prediction."""
        round_off = 1e-9 * np.abs(self.actual)
        return float((np.abs(self.mean - self.actual) <= deviations * self.std + round_off).mean())

    @property
    def accuracy(self) -> str:
        if len(self.ids) < FEWEST_JUDGED:
            return "unproven"
        return (
            "good" if self.relative_error < 0.3 else "fair" if self.relative_error < 0.7 else "poor"
        )

    @property
    def calibration(self) -> str:
        """Honest error bars hold 68% and 95%; the allowance grows as the results get fewer."""
        allowance = 1 / np.sqrt(len(self.ids))
        if len(self.ids) < FEWEST_JUDGED:
            return "unproven"
        if self.coverage(1.96) < 0.9 - 0.5 * allowance:
            return "too narrow"
        return "cautious" if self.coverage(1) > 0.75 + allowance else "about right"

    def against(self, plain: Validation) -> str:
        """Whether it is "better" or "worse" than another by more than chance, trial by trial."""
        _, here, there = np.intersect1d(self.ids, plain.ids, return_indices=True)
        if len(here) < FEWEST_JUDGED:
            return "unproven"
        gains = plain.misses[there] - self.misses[here]
        chance = 2 * gains.std(ddof=1) / np.sqrt(len(gains))
        slight = 0.1 * max(self.error, plain.error) + 1e-9 * np.abs(np.median(self.actual))
        if abs(gains.mean()) <= max(chance, slight):
            return "no clear gap"
        return "better" if gains.mean() > 0 else "worse"


def validations(surrogate: Surrogate) -> dict[str, Validation]:
    """For each objective that rests on the solver, and each output that the goals read."""
    evidence, ids = surrogate.evidence, np.array(surrogate.modelled_ids)
    actual = {
        objective.text: objective.sign * costs[:, None]
        for objective, costs in zip(evidence.objectives, evidence.costs.T, strict=True)
        if not set(objective.formula.names) <= set(surrogate.designs.known)
    } | evidence.values
    seen, predicted = np.isin(evidence.ids, ids), surrogate.leave_one_out()
    return {
        name: Validation(
            name, ids, values[seen], *(part.reshape(len(ids), -1) for part in predicted[name])
        )
        for name, values in actual.items()
        if name in predicted and name not in surrogate.designs.known
    }
