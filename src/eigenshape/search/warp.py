"""Monotone changes of scale that keep heavy tails from ruling a model."""

from typing import NamedTuple, Self

import numpy as np

from eigenshape.arrays import Array


class Warp(NamedTuple):
    """Linear within `band` of `centre`, and logarithmic beyond."""

    centre: Array
    band: float

    @classmethod
    def around(cls, y: Array, leaders: Array, *, tight: bool) -> Self:
        """For values (n, k), of which `leaders` are the best designs' and stay in the linear part.

        A wide warp bends only outliers. A tight one suits values that span orders of magnitude.
        """
        centre = np.median(leaders, axis=0)
        gaps = np.abs(y - centre).max(axis=1)
        gaps = gaps[gaps > 0]
        if not len(gaps):
            return cls(centre, float(np.abs(centre).max()) or 1.0)
        # Late designs crowd round the best: the first ones remember the scale of the problem.
        typical = max(np.median(gaps[:end]) for end in (4, 10, None))
        band = np.median(gaps) / 2 if tight else 50 * typical
        return cls(centre, float(max(band, np.abs(leaders - centre).max())))

    @classmethod
    def logarithmic(cls, y: Array) -> Self | None:
        """The logarithm, if the values (n, k) keep clear of zero. A limit past it stays finite."""
        least = float((y * np.sign(y[0, 0])).min())
        return cls(np.zeros(y.shape[1]), least / 10) if least > 1e-6 * np.abs(y).max() else None

    def __call__(self, y: Array) -> Array:
        t = (y - self.centre) / self.band
        size = np.abs(t)
        warped: Array = np.copysign(np.minimum(size, 1) + np.log(np.maximum(size, 1)), t)
        return warped

    def inverse(self, warped: Array) -> tuple[Array, Array]:
        """The values, and their derivatives by the warped ones."""
        slope = self.band * np.exp(np.clip(np.abs(warped) - 1, 0, 50))
        return self.centre + np.clip(warped, -1, 1) * slope, slope
