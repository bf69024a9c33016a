"""The finished trials as arrays, and which of them are best. Nothing here is modelled."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from eigenshape.arrays import Array, Indices, Mask
from eigenshape.errors import EigenshapeError
from eigenshape.formula import Formula
from eigenshape.goals import Goals
from eigenshape.search import pareto
from eigenshape.search.penalties import output_sizes, penalties
from eigenshape.space import Space
from eigenshape.trial import Trial


class Outcomes:
    """The trials that have a result for every goal.

    `values` has each name's entries (n, entries), unless their number changes between trials.
    `constraints` are the goals' with each field reduced to its worst entry, and `readings`
    (n, constraints) their values. `excess` (n, constraints) is how far these are out of limits.
    A result is `sound` if it is finite and no penalty in disguise.
    """

    def __init__(self, space: Space, goals: Goals, trials: Sequence[Trial]) -> None:
        self.goals = goals
        self.trials: list[Trial] = []
        self._results: list[dict[str, Array]] = []
        tried: set[tuple[int, ...]] = set()
        for trial in trials:
            if trial.state == "done" and not trial.excluded:
                try:
                    result = goals.values(trial.params | trial.measures, trial.outputs)
                    # Goals that came later may ask for entries that a field lacks.
                    if (lengths := tuple(map(len, result.values()))) not in tried:
                        goals.costs(result)
                        for constraint in goals.constraints:
                            constraint.formula(result)
                        tried.add(lengths)
                except EigenshapeError:
                    continue
                self.trials.append(trial)
                self._results.append(result)
        self.values = self.values_of(np.ones(len(self.trials), dtype=bool))
        self.constraints = [
            c if self._is_scalar(c.formula) else c.worst_entry() for c in goals.constraints
        ]
        self.costs = self._table([o.formula for o in goals.objectives])
        self.costs *= [objective.sign for objective in goals.objectives]
        self.readings = self._table([c.formula for c in self.constraints])
        self.excess = self.beyond_limits(self.readings)
        for row, column in np.argwhere(self.excess > 0):
            if goals.constraints[column].is_met(self._results[row]):
                self.excess[row, column] = 0
        self.finite = np.isfinite(self.costs).all(axis=1) & np.isfinite(self.readings).all(axis=1)
        self.in_bounds = np.array([space.contains(t.params) for t in self.trials], dtype=bool)
        self.feasible = self.finite & self.in_bounds & (self.excess == 0).all(axis=1)
        certain, likely = self._penalties()
        self.feasible &= ~certain
        self.sound = self.finite & ~certain & ~likely
        if likely.any():
            self.sound[self.leaders] = True
        self.feasible &= self.sound

    def values_of(self, rows: Mask) -> dict[str, Array]:
        """As `values`, for some rows. A field that a penalty replaced is whole in the others."""
        results = list(compress(self._results, rows))
        return {
            name: np.array([result[name] for result in results])
            for name in self.goals.names
            if len({result[name].size for result in results}) == 1
        }

    def beyond_limits(self, readings: Array) -> Array:
        lower, upper = [c.lower for c in self.constraints], [c.upper for c in self.constraints]
        with np.errstate(invalid="ignore", over="ignore"):
            excess: Array = np.abs(readings - np.clip(readings, lower, upper))
        return excess

    def _is_scalar(self, formula: Formula) -> bool:
        if set(formula.names) <= set(self.values):
            return bool(formula(self.values).shape[1] == 1)
        return bool(self._results) and all(formula(result).size == 1 for result in self._results)

    def _table(self, formulas: Sequence[Formula]) -> Array:
        table = np.empty((len(self.trials), len(formulas)))
        for column, formula in enumerate(formulas):
            if set(formula.names) <= set(self.values):
                table[:, column] = formula(self.values)[:, 0]
            else:
                table[:, column] = [formula(result)[0] for result in self._results]
        return table

    def _penalties(self) -> Mask:
        """Two rows, as in `Penalties`."""
        found, rows = np.zeros((2, len(self.trials)), dtype=bool), np.flatnonzero(self.finite)
        for name in self.goals.outputs:
            costs = self.costs[rows][:, [name in o.formula.names for o in self.goals.objectives]]
            excess = self.excess[rows][:, [name in c.formula.names for c in self.constraints]]
            sizes = output_sizes(self.goals, name, [self._results[row] for row in rows])
            found[:, rows] |= penalties(sizes, costs, excess.max(axis=1, initial=0) > 0)
        return found

    @property
    def leaders(self) -> Indices:
        """The rows of the feasible front."""
        feasible = np.flatnonzero(self.feasible)
        return feasible[pareto.front(self.costs[feasible])]

    @property
    def front(self) -> list[Trial]:
        return [self.trials[row] for row in self.leaders]

    @property
    def best(self) -> Trial | None:
        """With several objectives, the best in the first."""
        return next(iter(self.front), None)
