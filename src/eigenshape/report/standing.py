"""Where a study stands at one moment: its results, its best design and what to compare it with."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from eigenshape.arrays import Array
from eigenshape.goals import Constraint
from eigenshape.search.best import best_trial
from eigenshape.search.outcome import Outcomes
from eigenshape.search.situation import Situation
from eigenshape.trial import Trial

ON_LIMIT = 0.01
"""A margin below this share of the limit, or of the parameter's range, counts as none."""


@dataclass(frozen=True)
class Margin:
    """How far a design's `value` is inside a constraint: negative when it is outside."""

    constraint: Constraint
    value: float
    room: float
    verdict: str


class Standing:
    """`reference` is the baseline if that has a result, and else the first trial that has one.

    `shown` is the best trial or, while none is feasible, the one that is nearest to it.
    `values` (results, objectives) are in the user's signs.
    """

    def __init__(self, situation: Situation) -> None:
        self.situation, self.trials = situation, situation.trials
        self.space, self.goals = situation.space, situation.goals
        self.outcomes = outcomes = Outcomes(self.space, self.goals, self.trials)
        self.rows = {outcomes.trials[row].id: int(row) for row in np.flatnonzero(outcomes.finite)}
        self.values = outcomes.costs * [objective.sign for objective in self.goals.objectives]
        self.best, self.front = best_trial(situation), outcomes.front
        self.shown = self.best or self._nearest_to_feasible()
        results = [self.trials[trial_id] for trial_id in self.rows]
        baselines = [trial for trial in results if self.space.is_baseline(trial.params)]
        self.reference = next(iter(baselines or results), None)
        self.reference_name = "baseline" if baselines else "first result"
        self.counts = Counter(map(self.verdict, self.trials))

    def _nearest_to_feasible(self) -> Trial | None:
        if not self.rows:
            return None
        excess = self.outcomes.excess[self.outcomes.finite]
        shortfall = (excess / np.maximum(np.median(excess, axis=0), 1e-300)).clip(max=1e9)
        return self.trials[list(self.rows)[int(shortfall.sum(axis=1).argmin())]]

    def verdict(self, trial: Trial) -> str:
        """Its state, with "done" told apart into feasible, infeasible, unusable and excluded."""
        if trial.excluded:
            return "excluded"
        if trial.state != "done":
            return trial.state
        if trial.id not in self.rows:
            return "unusable"
        return "feasible" if self.outcomes.feasible[self.rows[trial.id]] else "infeasible"

    def objectives(self, trial: Trial) -> Array:
        return np.asarray(self.values[self.rows[trial.id]])

    def margins(self, trial: Trial) -> list[Margin]:
        """A constraint on a field is given by its worst entry."""
        margins, outcomes, row = [], self.outcomes, self.rows[trial.id]
        for constraint, readings, excess in zip(
            outcomes.constraints, outcomes.readings.T, outcomes.excess[row], strict=True
        ):
            value = float(readings[row])
            room = min(value - constraint.lower, constraint.upper - value)
            if not excess:
                room = max(room, 0.0)  # It may be met only on paper.
            limit = min(constraint.lower, constraint.upper, key=lambda end: abs(end - value))
            size = abs(limit) if abs(limit) > 1e-300 else np.ptp(readings[outcomes.finite])
            near = ON_LIMIT * min(size, constraint.upper - constraint.lower)
            verdict = "broken" if room < 0 else "at its limit" if room <= near else "met"
            shown = 0.0 if 0 < room < 1e-9 * size else room
            margins.append(Margin(constraint, value, shown, verdict))
        return margins
