"""A Gaussian process that has seen data."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from eigenshape.arrays import Array
from eigenshape.gp.kernels import Kernel
from eigenshape.gp.likelihood import factor


class Moments(NamedTuple):
    """Means (m, k), and variances (m,) in units of each output's `Posterior.variance`."""

    mean: Array
    spread: Array
    pull: Callable[[Array, Array], Array]


class Posterior:
    """Ordinary kriging of y (n, k), with noise variances (n,) in the kernel's units.

    The prior mean is an unknown constant plus x times `trend` (columns,). `residuals` (n, k) are
    the whitened data: their mean products are the outputs' covariance.
    """

    def __init__(
        self,
        kernel: Kernel,
        theta: Array,
        x: Array,
        y: Array,
        noise: Array,
        trend: Array | None = None,
    ) -> None:
        self.kernel, self.theta, self.x, self.y, self.noise = kernel, theta, x, y, noise
        self._trend = np.zeros((x.shape[1], 1)) if trend is None else trend.reshape(-1, 1)
        y = y - x @ self._trend
        covariance = kernel.gram(x)(theta)[0] + np.diag(noise)
        self._whitener, self._averager, self._mean_variance, _ = factor(covariance)
        self._cross = kernel.cross(theta, x)
        self.constant = y[0] + self._averager @ (y - y[0])
        whitened = self._whitener @ (y - self.constant)
        self._weights = self._whitener.T @ whitened
        self.residuals = whitened / np.sqrt(max(len(y) - 1, 1))
        self.variance = np.einsum("ij,ij->j", self.residuals, self.residuals)

    def predict(self, x: Array) -> Moments:
        """The function without its noise, at points (m, columns)."""
        between, own, pull_kernel = self._cross(x)
        whitened = between @ self._whitener.T
        explained = np.einsum("ij,ij->i", whitened, whitened) + 2 * between @ self._averager
        spread = own + self._mean_variance - explained
        # The difference above has no digits left below this.
        floor = 1e-14 * own + 1e-30

        def pull(by_mean: Array, by_spread: Array) -> Array:
            by_spread = by_spread * (spread > floor)
            by_explained = -2 * by_spread[:, None] * (whitened @ self._whitener + self._averager)
            by_x = pull_kernel(by_mean @ self._weights.T + by_explained, by_spread)
            return by_x + by_mean[:, :1] * self._trend.T

        mean = self.constant + x @ self._trend + between @ self._weights
        return Moments(mean, np.maximum(spread, floor), pull)

    def leave_one_out(self) -> tuple[Array, Array]:
        """Each point as the others predict it: means (n, k), and spreads (n,) with its noise."""
        precision = np.einsum("ij,ij->j", self._whitener, self._whitener) + 1e-100
        return self.y - self._weights / precision[:, None], 1 / precision

    def believing(self, x: Array) -> Posterior:
        """As if the points had been run and had come out as predicted: the mean is unchanged."""
        believer = Posterior(
            self.kernel,
            self.theta,
            np.vstack([self.x, x]),
            np.vstack([self.y, self.predict(x).mean]),
            np.concatenate([self.noise, np.full(len(x), self.noise.min())]),
            self._trend,
        )
        believer.residuals, believer.variance = self.residuals, self.variance
        return believer
