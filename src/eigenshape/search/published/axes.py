"""The space that the published method searches, and where real shapes lie in it."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np
import scipy

from eigenshape.arrays import Array
from eigenshape.gp.kernels import Kernel, squared_distances

if TYPE_CHECKING:
    from eigenshape.shapes.basis import Eigenbasis

EXPLAINED = 0.9999
MOST_SAMPLES = 5000


class Axes:
    """Modes keep their proportions, in a unit that makes the first as wide as a unit uniform.

    `indices` (k,) are the axes' places in a row, and `samples` (N, k) the points of the designs
    `sample_u` (N, columns). With no basis, the axes are the columns of u.
    """

    def __init__(self, basis: Eigenbasis | None, columns: int, modes: int) -> None:
        if basis is None or not modes:
            hidden, unit = np.arange(columns), 1.0
            rows = np.random.default_rng(0).random((1000, columns))
            self.symmetries = np.eye(columns)[None]
        else:
            # Modes that turn into each other when parts are renumbered stay together.
            while np.abs(basis.symmetries[:, :modes, modes:]).max(initial=0) > 1e-4:
                modes += 1
            hidden, unit = np.flatnonzero(basis.hidden), float(np.sqrt(12 * basis.variances[0]))
            rows = np.hstack([basis.sample_points, basis.sample_coordinates])[:MOST_SAMPLES]
            rest = np.eye(len(hidden))
            self.symmetries = np.array(
                [scipy.linalg.block_diag(turn[:modes, :modes], rest) for turn in basis.symmetries]
            )
        self.modes, self._unit = modes, unit
        self._dropped = slice(columns + modes, rows.shape[1])
        self.indices = np.r_[columns + np.arange(modes), hidden]
        self.scales = np.r_[np.full(modes, 1 / unit), np.ones(len(hidden))]
        self._centre = np.r_[np.zeros(modes), np.full(len(hidden), 0.5)]
        self.sample_u, self.samples = rows[:, :columns], self(rows)
        self.deviations: Array = self.samples.std(axis=0)
        # Users' own designs may leave a parameter untouched; its bounds still count.
        reach = np.r_[np.zeros(modes), np.full(len(hidden), 0.5)]
        self.lower: Array = np.minimum(self.samples.min(axis=0), -reach)
        self.upper: Array = np.maximum(self.samples.max(axis=0), reach)

    def __call__(self, rows: Array) -> Array:
        return np.asarray((rows[..., self.indices] - self._centre) * self.scales)

    def gaps(self, rows: Array, wanted: Array) -> Array:
        """From a point to rows. The modes that are no axes follow, and are wanted at zero."""
        return np.concatenate([self(rows) - wanted, rows[..., self._dropped] / self._unit], axis=-1)

    def rows(self, points: Array, like: Array) -> Array:
        """Rows for points (m, k). What is no axis is taken from the row or rows `like`."""
        rows = np.array(np.broadcast_to(like, (len(points), like.shape[-1])))
        rows[:, self.indices] = points / self.scales + self._centre
        return rows

    @cached_property
    def _spacings(self) -> Array:
        distinct = np.unique(self.samples, axis=0)
        spacings: Array = scipy.spatial.KDTree(distinct).query(distinct, k=2)[0][:, 1]
        return spacings

    @property
    def resolution(self) -> float:
        """The least distance between two samples. Points that are closer count as one shape."""
        return float(self._spacings.min())

    def nearness(self, points: Array) -> Array:
        """Margins (m, 1), positive where a sample is as near as 95% of the samples have one."""
        nearest = squared_distances(points, self.samples).min(axis=1, keepdims=True)
        margins: Array = self._reach - np.sqrt(nearest)
        return margins

    @cached_property
    def _reach(self) -> float:
        return float(np.percentile(self._spacings, 95))


@lru_cache(maxsize=2)
def axes_of(basis: Eigenbasis | None, columns: int, explained: float = EXPLAINED) -> Axes:
    """With the fewest modes that explain this share of the variance."""
    if basis is None or not len(basis.variances):
        return Axes(None, columns, 0)
    shares = np.cumsum(basis.variances) / basis.total_variance
    return Axes(basis, columns, min(int(np.searchsorted(shares, explained)) + 1, len(shares)))


class AxesEmbedding:
    """x is a design's point."""

    def __init__(self, axes: Axes, kernel: Kernel) -> None:
        self._axes, self.kernel, self.local_kernel = axes, kernel, kernel
        self._size = float(np.linalg.norm(axes.deviations))
        self.walls = np.eye(len(axes.indices)) / self._size
        self.bowls = np.empty((0, len(axes.indices)))

    def __call__(self, rows: Array) -> tuple[Array, Callable[[Array], Array]]:
        def pull(by_x: Array) -> Array:
            by_rows = np.zeros(rows.shape)
            by_rows[:, self._axes.indices] = by_x * self._axes.scales
            return by_rows

        return self._axes(rows), pull

    def distances(self, rows: Array, others: Array) -> Array:
        return squared_distances(self._axes(rows), self._axes(others)) / (12 * self._size**2)
