"""What the model says of small changes: to a parameter, along an eigenshape, to the surface.

Notation: d free numbers among the parameters, q modes, and u as in `Space`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError
from eigenshape.formula import Formula
from eigenshape.parameters import Real
from eigenshape.search.surrogate import Surrogate
from eigenshape.study.workshop import Workshop
from eigenshape.trial import Params, Trial

SMALL_STEP, LARGE_STEP = 0.01, 0.1
"""In u: for derivatives, and for the changes that are shown."""

FAINT = 0.02
"""Shape changes below this share of the largest are damped: dividing by them magnifies noise."""


@dataclass(frozen=True)
class Quantity:
    """An objective, a constraint's left side or an output. `sign` times it should be small."""

    name: str
    sign: int
    formula: Formula

    @property
    def aim(self) -> str:
        return f"{'lower' if self.sign > 0 else 'raise'} {self.name}"


class Change(NamedTuple):
    """What a step down and a step up do, with the model's `doubts` of each. NaN if not allowed."""

    label: str
    effects: Array
    doubts: Array


class Sensitivity:
    def __init__(self, surrogate: Surrogate, workshop: Workshop) -> None:
        self._surrogate, self._workshop = surrogate, workshop
        self._basis, self._space = workshop.basis, surrogate.designs.space
        self.numbers = self._space.numbers
        evidence = surrogate.evidence
        listed = [Quantity(o.text, o.sign, o.formula) for o in evidence.objectives]
        listed += [
            Quantity(c.formula.key, 1 if math.isfinite(c.upper) else -1, c.formula)
            for c in evidence.constraints
        ]
        listed += [
            Quantity(name, -1, Formula(name))
            for name, values in evidence.values.items()
            if values.shape[1] == 1 and name not in self._space.names and name.isidentifier()
        ]
        distinct = {q.formula.key: q for q in reversed(listed)}
        self.quantities = {
            q.name: q
            for q in listed
            if distinct[q.formula.key] is q
            and (q in listed[: len(evidence.objectives)] or self._is_modelled(q.formula))
        }
        self._changes: dict[int, dict[str, list[Change]]] = {}
        self._linearised: dict[int, tuple[dict[str, Array], Array]] = {}

    def _is_modelled(self, formula: Formula) -> bool:
        names = set(formula.names)
        return names <= set(self._surrogate.evidence.values) and bool(
            names - set(self._space.names)
        )

    def knows(self, trial: Trial) -> bool:
        return trial.id in self._surrogate.evidence.ids

    def slopes(self, trial: Trial) -> dict[str, dict[str, float]]:
        """Each quantity's derivative by each number, in the user's own units."""
        spans = [
            _moved(p, trial.params[name], SMALL_STEP) - _moved(p, trial.params[name], -SMALL_STEP)
            for name, p in self.numbers.items()
        ]
        return {
            name: dict(zip(self.numbers, (by_u * 2 * SMALL_STEP / spans).tolist(), strict=True))
            for name, by_u in self.tangent(trial)[0].items()
        }

    def changes(self, trial: Trial) -> dict[str, list[Change]]:
        """For each quantity, largest first. A choice has one for each other option."""
        if trial.id in self._changes:
            return self._changes[trial.id]
        moves: list[tuple[str, list[Params | None]]] = []
        for name, p in self.numbers.items():
            steps = [_stepped(p, trial.params[name], side) for side in (-1, 1)]
            moves.append((name, [None if value is None else {name: value} for value in steps]))
        for name, columns in self._space.choices.items():
            options = map(self._space.parameters[name].level, range(columns.stop - columns.start))
            moves += [
                (f"{name} → {option}", [None, {name: option}])
                for option in options
                if option != trial.params[name]
            ]
        edits = [edit for _, pair in moves for edit in pair]
        allowed = np.array([1 if edit else np.nan for edit in edits])
        rows, found = self._rows(trial, [{}, *(edit or {} for edit in edits)]), {}
        for name, (mean, std) in self._predicted(rows).items():
            effects = ((mean[1:] - mean[0]) * allowed).reshape(-1, 2)
            doubts = np.sqrt(np.maximum(std[1:] ** 2 - std[0] ** 2, 0)).reshape(-1, 2)
            order = np.argsort(-np.abs(np.nan_to_num(effects)).max(axis=1), kind="stable")
            found[name] = [Change(moves[i][0], effects[i], doubts[i]) for i in order]
        return self._changes.setdefault(trial.id, found)

    def is_doubtful(self, name: str, trial: Trial) -> bool:
        """Whether the model's doubt of the changes at a design rivals their size."""
        effects, doubts = np.swapaxes([c[1:] for c in self.changes(trial)[name]], 0, 1)
        return bool(np.nansum(effects**2) < 2 * np.sum(doubts[np.isfinite(effects)] ** 2))

    def by_modes(self, trial: Trial) -> dict[str, Array]:
        """Each quantity's gradient (q,) by the coordinates.

        The model also reads u, so its partial derivatives would miss some of the effect. This is
        the gradient which, by the chain rule, accounts for the whole effect of the parameters.
        """
        assert self._basis is not None
        by_u, shape_by_u = self.tangent(trial)
        shown = ~self._basis.hidden[: len(shape_by_u)]
        left, sizes, right = np.linalg.svd(shape_by_u * shown[:, None], full_matrices=False)
        inverse = sizes / (sizes**2 + (FAINT * sizes.max(initial=0)) ** 2 + 1e-300)
        return {name: (np.nan_to_num(g) @ left * inverse) @ right for name, g in by_u.items()}

    def shares(self, trials: list[Trial]) -> dict[str, Array]:
        """Each mode's share (q,) of the squared effects of one deviation, over these designs."""
        assert self._basis is not None
        gradients, found = [self.by_modes(trial) for trial in trials], {}
        for name in self.quantities:
            squares = np.mean([each[name] ** 2 for each in gradients], axis=0)
            squares *= self._basis.variances
            found[name] = squares / (squares.sum() or 1)
        return found

    def tangent(self, trial: Trial) -> tuple[dict[str, Array], Array]:
        """By u: each quantity's slopes (d,), and the coordinates' (d, q)."""
        if trial.id not in self._linearised:
            edits = [
                {name: _moved(p, trial.params[name], step)}
                for name, p in self.numbers.items()
                for step in (-SMALL_STEP, SMALL_STEP)
            ]
            rows = self._rows(trial, [*edits, {}])

            def slope(values: Array) -> Array:
                return (values[1::2] - values[:-1:2]) / (2 * SMALL_STEP)

            by_u = {name: slope(mean) for name, (mean, _) in self._predicted(rows).items()}
            self._linearised[trial.id] = by_u, slope(rows[:, self._surrogate.designs.coordinates])
        return self._linearised[trial.id]

    def _rows(self, trial: Trial, edits: list[Params]) -> Array:
        """The rows of designs that differ from a trial's by these values."""
        designs, evidence = self._surrogate.designs, self._surrogate.evidence
        if not self.knows(trial):
            raise EigenshapeError(f"The model has no result of trial {trial.id}: choose another.")
        row = evidence.rows[evidence.ids == trial.id]
        rows, changed = np.repeat(row, len(edits), axis=0), [trial.params | edit for edit in edits]
        rows[:, designs.u] = [self._space.encode(params) for params in changed]
        for name, place in designs.known.items():
            rows[:, place] = [[params[name]] for params in changed]
        if designs.coordinates.stop > designs.coordinates.start:
            # Only differences are emulated: the trial's own coordinates are known.
            emulated = np.array([self._emulate(u) for u in np.vstack([row, rows])[:, designs.u]])
            rows[:, designs.coordinates] += emulated[1:] - emulated[0]
        return rows

    @cached_property
    def _emulate(self) -> Callable[[Array], Array]:
        return self._workshop.emulator().coordinates

    def _predicted(self, rows: Array) -> dict[str, tuple[Array, Array]]:
        """A formula with no model of its own is worked out from its outputs, and has no doubt."""
        predicted = self._surrogate.predict_rows(rows)
        values = self._surrogate.designs.values(rows) | {
            name: prediction.mean.reshape(len(rows), -1) for name, prediction in predicted.items()
        }
        return {
            name: predicted.get(name) or (q.formula(values)[:, 0], np.zeros(len(rows)))
            for name, q in self.quantities.items()
        }


def _moved(parameter: Real, value: float, step: float) -> float:
    if parameter.log:
        return float(value * (parameter.upper / parameter.lower) ** step)
    return value + step * (parameter.upper - parameter.lower)


def _stepped(parameter: Real, value: float, side: int) -> float | None:
    """A large step, or a whole one if that is more, cut short by the bounds."""
    distance = max(abs(_moved(parameter, value, side * LARGE_STEP) - value), parameter.step or 0)
    end = min(max(value + side * distance, parameter.lower), parameter.upper)
    return end if side * (end - value) > 0.01 * distance else None
