"""The smoothest motion of space that moves some points by given amounts along their normals."""

from functools import cached_property

import numpy as np
import scipy

from eigenshape.arrays import Array, Indices

# In units of the reference's radius, and against a stretch of size 1. With less slack, the
# probes slide along a surface wherever nothing but its waves holds them.
SHIFT, REACH, BENDING, SLACK = 5.0, 0.5, 0.45, 0.5


class Warp:
    """Kernel regression on the `guides`, which are some of the sites."""

    def __init__(self, points: Array, normals: Array, guides: Indices) -> None:
        self.guides, self._points, self._normals = guides, points, normals[guides]
        self._centre = points[guides].mean(axis=0)
        self._radius = np.linalg.norm(points[guides] - self._centre, axis=1).max() or 1
        kernel = self._kernel(points[guides])
        values, vectors = np.linalg.eigh(kernel * (self._normals @ self._normals.T))
        # Sharper than a ridge: a motion that many guides feel is followed in full.
        self._inverse = vectors * (values / (values**2 + SLACK**4)) @ vectors.T
        # Takes the guides' offsets to their motion: (guides, dimension, guides).
        self.at_guides: Array = (kernel[:, None] * self._normals.T) @ self._inverse

    def _kernel(self, points: Array) -> Array:
        first, second = (
            (p - self._centre) / self._radius for p in (points, self._points[self.guides])
        )
        squares = scipy.spatial.distance.cdist(first, second, "sqeuclidean")
        bends = BENDING**2 * np.exp(-squares / (2 * REACH**2))
        return np.asarray(SHIFT**2 + first @ second.T + bends)

    @cached_property
    def _at_sites(self) -> Array:
        return self._kernel(self._points)

    def _loads(self, offsets: Array) -> Array:
        return np.asarray((offsets @ self._inverse)[..., None] * self._normals)

    def from_guides(self, offsets: Array) -> Array:
        """The motion (..., sites, dimension) of all the sites, from the offsets of the guides."""
        return np.asarray(self._at_sites @ self._loads(offsets))

    def at(self, points: Array, offsets: Array) -> Array:
        """The motion (..., points, dimension) anywhere, from offsets (..., sites)."""
        loads = self._loads(offsets[..., self.guides])
        chunks = np.array_split(points, len(points) // 20_000 + 1)
        return np.concatenate([self._kernel(chunk) @ loads for chunk in chunks], axis=-2)
