"""A model as the acquisition reads it: normal predictions, with their gradients."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, Self

import numpy as np

from eigenshape.arrays import Array
from eigenshape.gp.posterior import Moments, Posterior
from eigenshape.search.warp import Warp


class Points:
    """Designs as rows and as a kernel's inputs, with the gradients that are added up for each."""

    def __init__(self, rows: Array, x: Array) -> None:
        self.rows, self.x = rows, x
        self.by_rows, self.by_x = np.zeros(rows.shape), np.zeros(x.shape)


class Belief(NamedTuple):
    """Normal predictions (m,). `back` adds the gradients by these two to those of the points."""

    mean: Array
    deviation: Array
    back: Callable[[Array, Array], None]


class Response(Protocol):
    def __call__(self, points: Points) -> Belief: ...

    def scaled(self, values: Array) -> Array:
        """Values of the quantity in the units of its beliefs."""

    def believing(self, x: Array) -> Self:
        """As if these points had been run, and had come out as predicted."""

    def as_measured(self) -> Self:
        """With beliefs about what a run will give, noise included."""


@dataclass(frozen=True)
class Modelled:
    """A quantity (n, k) with a process of its own. Beliefs are in warped units."""

    posterior: Posterior
    warp: Warp
    noise: float = 0.0

    def predict(self, x: Array) -> Moments:
        mean, spread, pull = self.posterior.predict(x)
        return Moments(mean, spread + self.noise, pull)

    def __call__(self, points: Points) -> Belief:
        mean, spread, pull = self.predict(points.x)
        # Constant data have no variance; any scale then leads the search to the largest spread.
        deviation = np.sqrt(spread * (self.posterior.variance[0] or 1e-20))

        def back(by_mean: Array, by_deviation: Array) -> None:
            points.by_x += pull(by_mean[:, None], by_deviation * deviation / (2 * spread))

        return Belief(mean[:, 0], deviation, back)

    def scaled(self, values: Array) -> Array:
        return self.warp(values)

    def believing(self, x: Array) -> Self:
        return replace(self, posterior=self.posterior.believing(x))

    def as_measured(self) -> Self:
        return replace(self, noise=float(self.posterior.noise.min()))

    def moments(self, x: Array) -> tuple[Array, Array]:
        return self._unwarped(*self.posterior.predict(x)[:2])

    def leave_one_out(self) -> tuple[Array, Array]:
        return self._unwarped(*self.posterior.leave_one_out())

    def _unwarped(self, mean: Array, spread: Array) -> tuple[Array, Array]:
        """In the quantity's own units (m, k): the median, and half of the central 68% interval."""
        deviation = np.sqrt(np.outer(spread, self.posterior.variance))
        low, median, high = (self.warp.inverse(mean + k * deviation)[0] for k in (-1, 0, 1))
        return median, (high - low) / 2

    def draws(self, normals: Array) -> Array:
        """From independent normals (draws, n), deviations (draws, k) for a spread of 1."""
        residuals = self.posterior.residuals
        if residuals.shape[1] == 1:
            residuals = np.sqrt(self.posterior.variance)[None]
        deviations: Array = normals[:, : len(residuals)] @ residuals
        return deviations
