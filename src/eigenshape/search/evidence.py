"""What the models learn from: the trials sorted into results, failures and runs under way."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np

from eigenshape.arrays import Array, Indices
from eigenshape.goals import Constraint, Objective
from eigenshape.search import pareto
from eigenshape.search.designs import Designs
from eigenshape.search.outcome import Outcomes
from eigenshape.search.penalties import tamed, typical
from eigenshape.search.situation import Situation
from eigenshape.trial import Trial

PAUSE_AFTER = 8
"""So many failures from the start say that the solver is broken, not that the designs are bad."""


@dataclass(frozen=True)
class Evidence:
    """The n results, with fields as in `Outcomes`, and the rows of the `failed` and `pending`.

    `violation` (n,) sums the excess over all limits, each in units of its typical size.
    A front is simulated if at least two objectives need the solver.
    """

    objectives: tuple[Objective, ...]
    has_simulated_front: bool
    constraints: tuple[Constraint, ...]
    ids: Indices
    rows: Array
    values: dict[str, Array]
    costs: Array
    readings: Array
    violation: Array
    failed_ids: Indices
    failed: Array
    pending: Array

    @classmethod
    def gather(cls, situation: Situation, designs: Designs) -> Self:
        outcomes = Outcomes(situation.space, situation.goals, situation.trials)
        placed = {trial.id: designs.row_of(trial) for trial in outcomes.trials}
        sound = outcomes.sound
        kept = sound & np.array([row is not None for row in placed.values()], dtype=bool)
        live = [trial for trial in situation.trials if not trial.excluded]
        failed = [trial for trial in live if trial.state == "failed"]
        failed += compress(outcomes.trials, ~sound)
        first = next((t.id for t in compress(outcomes.trials, sound)), len(situation.trials))
        if sum(trial.id < first for trial in failed) >= PAUSE_AFTER:
            failed = [trial for trial in failed if trial.id > first]

        def stacked(trials: list[Trial]) -> tuple[Indices, Array]:
            rows = {t.id: placed[t.id] if t.id in placed else designs.row_of(t) for t in trials}
            found = {trial_id: row for trial_id, row in rows.items() if row is not None}
            width = max([designs.coordinates.stop, *(part.stop for part in designs.known.values())])
            return np.array(list(found), int), np.reshape(list(found.values()), (len(found), width))

        ids, rows = stacked(list(compress(outcomes.trials, kept)))
        readings, u = outcomes.readings[kept], rows[:, designs.u]
        sizes = np.array(
            [typical(np.abs(column - np.median(column))) for column in readings.T if len(column)]
        )
        violation = np.abs(u - np.clip(u, 0, 1)).sum(axis=1) * ~outcomes.in_bounds[kept]
        if sizes.size:
            violation += (outcomes.excess[kept] / sizes).sum(axis=1)
        values = outcomes.values if kept.all() else outcomes.values_of(kept)
        objectives, outputs = situation.goals.objectives, set(situation.goals.outputs)
        return cls(
            objectives,
            sum(not outputs.isdisjoint(objective.formula.names) for objective in objectives) > 1,
            tuple(outcomes.constraints),
            ids,
            rows,
            {name: tamed(entries) for name, entries in values.items()},
            outcomes.costs[kept],
            readings,
            violation,
            *stacked(failed),
            stacked([trial for trial in live if trial.state == "pending"])[1],
        )

    def remoteness(self, rows: Array, distances: Callable[[Array, Array], Array]) -> Array:
        """How far each row is from the nearest of the leaders."""
        return np.asarray(distances(rows, self.rows[self.leaders()]).min(axis=1))

    def leaders(self, costs: Array | None = None) -> Indices:
        """The feasible front under these costs, or else the result that is nearest to feasible."""
        feasible = np.flatnonzero(self.violation == 0)
        if not len(feasible):
            return np.array([np.argmin(self.violation)])
        return feasible[pareto.front((self.costs if costs is None else costs)[feasible])]
