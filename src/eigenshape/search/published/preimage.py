"""The pre-image problem: the design whose point is nearest to a wanted one."""

from collections.abc import Callable

import numpy as np
import scipy

from eigenshape.arrays import Array, Mask
from eigenshape.gp.kernels import squared_distances
from eigenshape.search.admission import linear_margins, repaired, retreated
from eigenshape.search.ascent import climb
from eigenshape.search.designs import Design, Designs, Tangent
from eigenshape.search.published.axes import Axes

ROUNDS = 6
DAMPING = 1e-4
"""A pull towards the box's centre, against the steepest axis. It chooses among equal shapes."""


def preimage(
    designs: Designs, axes: Axes, wanted: Array, generator: np.random.Generator
) -> tuple[Design, Array] | None:
    """By Gauss-Newton steps from the nearest sample, within the bounds and the cheap constraints.

    With the design comes the wanted point, its interchangeable parts numbered as the design's.
    """
    images = axes.symmetries @ wanted
    gaps = squared_distances(axes.samples, images)
    starts = np.argsort(gaps.min(axis=1), kind="stable")[:20]
    start = next(((i, d) for i in starts if (d := repaired(designs, axes.sample_u[i]))), None)
    if start is None:
        return None
    wanted, best, space = images[np.argmin(gaps[start[0]])], start[1], designs.space

    def miss(design: Design | None) -> float:
        return np.inf if design is None else float(np.linalg.norm(axes.gaps(design.row, wanted)))

    for attempt in range(ROUNDS):
        tangent = designs.tangent(best.u, best.row)
        # Rounding spoils a step, so after the first the stepped parameters stay where they fell.
        free = space.continuous if attempt else np.ones(space.columns, dtype=bool)
        u = _least_squares(designs, axes, tangent, wanted, free)
        moved = repaired(designs, u, tangent)
        if moved and np.linalg.norm(axes(moved.row) - axes(tangent(u))) < 1e-3 * max(
            miss(moved), axes.resolution
        ):
            # The linear model was right, so another step would end here too.
            return min(best, moved, key=miss), wanted
        if miss(moved) >= miss(best):
            shorter = [repaired(designs, best.u + (u - best.u) / k, tangent) for k in (2, 8)]
            moved = min(shorter, key=miss) or retreated(designs, u, best.u, generator)
        before, best = miss(best), min(best, moved or best, key=miss)
        if attempt and miss(best) > 0.99 * before:
            break
    return best, wanted


def _least_squares(
    designs: Designs, axes: Axes, tangent: Tangent, wanted: Array, free: Mask
) -> Array:
    u = tangent.u.copy()
    if not free.any():
        return u
    gaps = axes.gaps(tangent.row, wanted)
    slopes = axes.gaps(tangent.row + tangent.slopes, wanted) - gaps
    damping = DAMPING * (np.abs(slopes).max() or 1)
    u[free] += scipy.optimize.lsq_linear(
        np.vstack([slopes[free].T, damping * np.eye(free.sum())]),
        np.r_[-gaps, damping * (0.5 - u[free])],
        bounds=(-u[free], 1 - u[free]),
        method="bvls",
    ).x
    margins = linear_margins(designs, tangent)
    if margins is None or (margins(u[None]) >= 0).all():
        return u

    def closeness(points: Array) -> tuple[Array, Callable[[], Array]]:
        left = 100 * axes.gaps(tangent(points), wanted)
        return -(left**2).sum(axis=1), lambda: -200 * left @ slopes.T

    lower, upper = np.where(free, 0, u), np.where(free, 1, u)
    nearest: Array = climb(closeness, tangent.u[None], lower, upper, 50, margins)[0]
    return nearest
