"""Maximises a score over the active axes, and over little or nothing of the others."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from eigenshape.arrays import Array, Mask
from eigenshape.search.acquisition import Score
from eigenshape.search.ascent import climb
from eigenshape.search.published.axes import Axes

type Search = Literal["line", "active", "all", "averaged", "monte_carlo", "parameters"]

SCREENED, CLIMBERS, ITERATIONS = 256, 3, 40
DRAWS = 16
"""Of the inactive axes, where they are averaged out."""


def wanted_points(
    score: Score,
    axes: Axes,
    active: Mask,
    leaders: Array,
    search: Search,
    near: bool,
    generator: np.random.Generator,
) -> Array:
    """Maximisers (m, k) of a score of rows, best first. If `near`, they keep close to a sample."""

    def inactive(count: int) -> Array:
        draws = generator.normal(size=(count, len(active))) * axes.deviations
        return np.where(active, 0, np.clip(draws, axes.lower, axes.upper))

    # The variables are the active axes, and then the line or the drawn values of the others.
    if search == "line" and not active.all():
        directions = np.vstack([np.eye(len(active))[active], inactive(1)])
    else:
        directions = np.eye(len(active))[active | (search == "monte_carlo")]
    origin, spans = _unit_box(directions, axes)

    def placed(variables: Array) -> Array:
        return np.asarray(origin + variables @ spans)

    def variables_of(points: Array) -> Array:
        variables: Array = (points - origin) @ spans.T / (spans**2).sum(axis=1)
        return variables.clip(0, 1)

    offsets = np.zeros((1, len(active)))
    if search == "averaged" and not active.all():
        offsets = inactive(DRAWS // 2)
        offsets = np.vstack([offsets, -offsets])

    def along(variables: Array) -> tuple[Array, Callable[[], Array]]:
        points = (placed(variables)[:, None] + offsets).reshape(-1, len(active))
        logs, gradient = score(axes.rows(points, leaders[0]))
        logs = logs.reshape(len(variables), len(offsets))
        mean = np.logaddexp.reduce(logs, axis=1)

        def by_variables() -> Array:
            each = (gradient()[:, axes.indices] / axes.scales @ spans.T).reshape(*logs.shape, -1)
            return np.asarray(np.einsum("mo,mov->mv", np.exp(logs - mean[:, None]), each))

        return mean - np.log(len(offsets)), by_variables

    starts = _screen(variables_of(axes.samples), variables_of(axes(leaders)), generator)
    free = np.ones(len(spans), dtype=bool)
    if search == "monte_carlo":
        free = active
        starts[:, ~free] = variables_of(inactive(len(starts)))[:, ~free]

    def margins(variables: Array) -> Array:
        return axes.nearness(placed(variables))

    def best_first(variables: Array) -> Array:
        outside = np.maximum(-margins(variables)[:, 0] - 1e-4, 0) if near else 0 * variables[:, 0]
        return variables[np.lexsort([-along(variables)[0], outside])]

    starts = best_first(starts)[:CLIMBERS]
    lower, upper = np.where(free, 0, starts), np.where(free, 1, starts)
    summits = climb(along, starts, lower, upper, ITERATIONS, margins if near else None)
    return placed(best_first(np.vstack([summits, starts])))


def _unit_box(directions: Array, axes: Axes) -> tuple[Array, Array]:
    """An origin and spans that map the unit box to as much of each direction as is in bounds."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ends = np.sort([axes.lower / directions, axes.upper / directions], axis=0)
    moves = directions != 0
    first = np.max(ends[0], axis=1, where=moves, initial=-np.inf)
    last = np.min(ends[1], axis=1, where=moves, initial=np.inf)
    return first @ directions, np.maximum(last - first, 1e-12)[:, None] * directions


def _screen(samples: Array, leaders: Array, generator: np.random.Generator) -> Array:
    """Points of the unit box: anywhere, at real shapes, and at many distances from the best."""
    shape = (SCREENED // 2, samples.shape[1])
    steps = generator.normal(size=shape) * np.exp(generator.uniform(-5, -1, (shape[0], 1)))
    return np.vstack(
        [
            generator.random((SCREENED // 4, shape[1])),
            generator.choice(samples, SCREENED // 4),
            np.clip(generator.choice(leaders, shape[0]) + steps, 0, 1),
        ]
    )
