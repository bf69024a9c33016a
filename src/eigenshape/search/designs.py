"""Designs as the search sees them.

A design's row holds all that is known of it without the solver: its point u, its coordinates, and
the parameters and measures that formulas read. The acquisition is a function of the row alone.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import ShapeError
from eigenshape.goals import as_entries
from eigenshape.search.situation import Built, Situation
from eigenshape.trial import Params, Trial

STEP = 0.02
"""Of finite differences, in the unit box. It is wide because CAD's output is noisy."""


class Design(NamedTuple):
    """One that can be built. It is `admissible` if it meets the cheap constraints."""

    params: Params
    u: Array
    row: Array
    admissible: bool


@dataclass(frozen=True)
class Tangent:
    """Rows as an affine function of u, with `slopes` (columns of u, columns of a row)."""

    u: Array
    row: Array
    slopes: Array

    def __call__(self, points: Array) -> Array:
        return np.asarray(self.row + (points - self.u) @ self.slopes)

    def through(self, design: Design) -> Tangent:
        return replace(self, u=design.u, row=design.row)


class Designs:
    """Makes rows. `u`, `coordinates` and each entry of `known` are slices of a row."""

    def __init__(self, situation: Situation) -> None:
        self.space, self.workshop = situation.space, situation.workshop
        goals, basis = situation.goals, situation.workshop.basis
        self.cheap = [constraint for constraint in goals.constraints if constraint.cheap]
        self.u = slice(0, self.space.columns)
        modes = 0 if basis is None else len(basis.variances)
        self.coordinates = slice(self.u.stop, self.u.stop + modes)
        self._names = [name for name in goals.names if name not in goals.outputs]
        self.known: dict[str, slice] = {}
        self._points = {
            trial.id: self.space.encode(trial.params)
            for trial in situation.trials
            if trial.state != "cancelled" and not self.space.unencoded(trial.params)
        }
        tried = [t for t in situation.trials if t.holds_design and t.id in self._points]
        self.tried = np.reshape([self._points[t.id] for t in tried], (len(tried), self.u.stop))
        # A result may be refined by a close neighbour; a failure or a run under way may not.
        reach = [1e-7 if trial.state == "done" else 1e-3 for trial in tried]
        self._reach = np.maximum(np.outer(reach, self.space.continuous), 1e-13)

    def is_new(self, u: Array) -> bool:
        return not (np.abs(self.tried - u) <= self._reach).all(axis=1).any()

    def at(self, u: Array) -> Design | None:
        """The allowed design nearest to a point, or None if it cannot be built."""
        return self.of(self.space.decode(u))

    def of(self, params: Params) -> Design | None:
        return self._made(params, self.workshop.sketch)

    def holds(self, design: Design) -> bool:
        """Whether it is still admissible when it is really built."""
        built = self._made(design.params, self.workshop.build)
        return built is not None and built.admissible

    def _made(self, params: Params, make: Callable[[Params], Built]) -> Design | None:
        try:
            coordinates, measures = make(params)
        except ShapeError:
            return None
        values = self._values(params | measures)
        if len(values) < len(self._names) or not all(np.isfinite(v).all() for v in values.values()):
            return None
        u = self.space.encode(params)
        admissible = all(constraint.is_met(values) for constraint in self.cheap)
        return Design(params, u, self._row(u, coordinates, values), admissible)

    def row_of(self, trial: Trial) -> Array | None:
        """None for a trial that has no place in this space, or no shape."""
        coordinates = np.empty(0)
        if self.workshop.basis is not None:
            if (stored := self.workshop.coordinates(trial)) is None:
                return None
            coordinates = stored
        if trial.id not in self._points:
            return None
        values = self._values(trial.params | trial.measures) if self._names else {}
        return self._row(self._points[trial.id], coordinates, values)

    def _values(self, known: Params) -> dict[str, Array]:
        return {name: as_entries(known[name], name) for name in self._names if name in known}

    def _row(self, u: Array, coordinates: Array, values: dict[str, Array]) -> Array:
        parts = [u, coordinates]
        for name in self._names:
            entries, start = values.get(name, np.zeros(1)), sum(map(len, parts))
            place = self.known.setdefault(name, slice(start, start + len(entries)))
            if len(entries) != (size := place.stop - start):
                # A measure along a remeshed outline changes its length. It is checked as it comes.
                entries = np.interp(
                    np.linspace(0, 1, size), np.linspace(0, 1, len(entries)), entries
                )
            parts.append(entries)
        return np.concatenate(parts)

    def values(self, rows: Array) -> dict[str, Array]:
        return {name: rows[..., place] for name, place in self.known.items()}

    def tangent(self, u: Array, row: Array) -> Tangent:
        """By one build a column. For a choice, the slope is the change to that option."""
        slopes = np.eye(len(u), len(row))
        if len(row) == len(u):
            return Tangent(u, row, slopes)
        # Stored rows are true, where a sketch may be emulated: differences must not mix the two.
        centre = self.at(u) or Design({}, u, row, False)
        steps = np.maximum(self.space.spacing(centre.u), STEP) * np.where(centre.u < 0.5, 1, -1)
        for column in range(self.space.ordered):
            for step in (steps[column], -steps[column]):
                moved = centre.u.copy()
                moved[column] += step
                if (near := self.at(moved)) and (shift := near.u[column] - centre.u[column]):
                    slopes[column] = (near.row - centre.row) / shift
                    break
        for options in self.space.choices.values():
            for column in range(options.start, options.stop):
                moved = centre.u.copy()
                moved[column] = 2
                if near := self.at(moved):
                    slopes[column, len(u) :] = (near.row - centre.row)[len(u) :]
        return Tangent(u, row, slopes)
