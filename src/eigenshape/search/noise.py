"""Whether a solver is noisy, as told by runs of nearly the same design."""

import numpy as np

from eigenshape.arrays import Array
from eigenshape.gp.kernels import squared_distances

TWIN_GAP = 1e-4
"""Designs whose columns of u differ by less, as a root mean square, are twins."""

STEEPEST = 30
"""Twins disagree if a result changes between them so many times faster than between others."""

MOST_COMPARED = 1000


class Twins:
    """The pairs of twins among the latest of the points (n, columns)."""

    def __init__(self, points: Array) -> None:
        points = points[-MOST_COMPARED:] - points[-1]
        self._gaps = gaps = np.sqrt(squared_distances(points, points) / max(points.shape[1], 1))
        self._pairs = np.nonzero(np.triu(gaps < TWIN_GAP, k=1))
        # Noise steepens the slope between close designs too, so only distant ones set the scale.
        self._distant = np.nonzero(gaps[:30] >= 100 * TWIN_GAP)

    def __bool__(self) -> bool:
        return bool(len(self._pairs[0]))

    def disagree(self, y: Array) -> bool | None:
        """For results (n, k). None if there are no twins to judge by."""
        if not self or not len(self._distant[0]):
            return None
        y = y[-MOST_COMPARED:, :: max(y.shape[1] // 20, 1)]
        near, far = (np.abs(y[a] - y[b]).max(axis=1) for a, b in (self._pairs, self._distant))
        slope = np.quantile(far / self._gaps[self._distant], 0.75)
        # Twins on either side of a jump disagree too, but their neighbours on one side do not.
        excess = near - STEEPEST * slope * self._gaps[self._pairs]
        return bool(np.quantile(excess, 0.2, method="lower") > 0)
