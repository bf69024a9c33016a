"""Whether a solver is noisy, as told by runs of nearly the same design."""

import numpy as np

from eigenshape.arrays import Array
from eigenshape.gp.kernels import squared_distances

TWIN_GAP = 1e-4
"""Designs whose columns of u differ by less, as a root mean square, are twins."""

STEEPEST = 30
"""Twins disagree if the cost changes between them so many times faster than between others."""


def twins_disagree(points: Array, costs: Array) -> bool | None:
    """For results at points (n, columns) with costs (n,). None if there are no twins to judge by."""
    gaps = np.sqrt(squared_distances(points, points) / max(points.shape[1], 1))
    changes = np.abs(costs[:, None] - costs)
    are_twins = np.triu(gaps < TWIN_GAP, k=1)
    if not are_twins.any() or (gaps < TWIN_GAP).all():
        return None
    # Noise steepens the slope between close designs too, so only distant ones set the scale.
    apart = gaps >= min(100 * TWIN_GAP, gaps.max())
    slope = np.quantile(changes[apart] / gaps[apart], 0.9)
    return bool(np.median(changes[are_twins]) > STEEPEST * slope * np.median(gaps[are_twins]))
