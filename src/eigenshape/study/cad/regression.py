"""A smooth map from the unit box to many values, learnt from a few hundred noisy builds.

Notation: n builds, d columns of u, k values. The values share one kernel: a linear trend, the
squares of u, and a Gaussian term with a length for each column. Each has its own noise.
"""

from typing import NamedTuple, Self

import numpy as np
import scipy

from eigenshape.arrays import Array
from eigenshape.gp.kernels import squared_distances
from eigenshape.gp.likelihood import negative_log_likelihood

TREND = 1e3
"""The variance of the linear trend against that of the Gaussian term: all but a flat prior."""

NOISES = 10.0 ** np.arange(-7, 5, 0.6)
MOST_FITTED = 400


class Smoothness(NamedTuple):
    """The inverse lengths (d,) of the Gaussian term, and the weight of the squares."""

    scales: Array
    squares: float

    @classmethod
    def fit(cls, points: Array, values: Array) -> Self:
        """The most probable, for values (n, k) in one unit."""
        x, y = points[:MOST_FITTED] - 0.5, values[:MOST_FITTED]
        count, columns = x.shape
        prior = np.r_[np.full(columns, -np.log(columns) / 2), 0, -2, -6]
        deviations = np.r_[np.ones(columns), 1, 3, 4]
        if count < columns + 10 or not np.ptp(y, axis=0).any():
            return cls(np.exp(prior[:columns]), float(np.exp(prior[-2])))
        y = (y - y.mean(axis=0)) / y.std(axis=0).max()
        trend, squares = _trend(x, x), _trend(x * x, x * x) / TREND

        def loss(steps: Array) -> tuple[float, Array]:
            theta = prior + deviations * steps
            scaled, (weight, noise) = x * np.exp(theta[:-3] + theta[-3]), np.exp(theta[-2:])
            gaussian = np.exp(-squared_distances(scaled, scaled) / 2)
            covariance = trend + weight * squares + gaussian + noise * np.eye(count)
            value, by, *_ = negative_log_likelihood(covariance, y)
            pulled = by * gaussian
            each = 2 * (np.sum(scaled * (pulled @ scaled), axis=0) - pulled.sum(axis=0) @ scaled**2)
            gradient = np.r_[each, each.sum(), weight * np.vdot(by, squares), noise * by.trace()]
            outputs = min(y.shape[1], 3)
            value = outputs * value + float(steps @ steps) / 2
            return value, outputs * gradient * deviations + steps

        found = scipy.optimize.minimize(
            loss,
            np.zeros(len(prior)),
            jac=True,
            method="L-BFGS-B",
            bounds=[(-3.5, 3.5)] * len(prior),
            options={"maxiter": 25, "maxfun": 35},
        )
        theta = prior + deviations * found.x
        return cls(np.exp(theta[:-3] + theta[-3]), float(np.exp(theta[-2])))


def _trend(first: Array, second: Array) -> Array:
    return np.asarray(TREND * (1 + first @ second.T * (12 / first.shape[1])))


class Regression:
    """`misses` (n, k) is how far off each build would have been predicted from the others."""

    def __init__(self, points: Array, values: Array, smoothness: Smoothness) -> None:
        self._scales, self._mean = smoothness.scales, values.mean(axis=0)
        x, share = points - 0.5, smoothness.squares / TREND
        self._scaled = x * self._scales
        gaussian = np.exp(-squared_distances(self._scaled, self._scaled) / 2)
        sizes, vectors = np.linalg.eigh(_trend(x, x) + share * _trend(x * x, x * x) + gaussian)
        # One decomposition serves every level of noise. Each value takes the one that misses least.
        turned = vectors.T @ (values - self._mean)
        inverses = 1 / (np.maximum(sizes, 0) + NOISES[:, None])
        weights = vectors @ (inverses[:, :, None] * turned)
        misses = weights / (inverses @ (vectors**2).T)[:, :, None]
        chosen = np.argmin((misses**2).sum(axis=1), axis=0), slice(None), range(values.shape[1])
        self._weights, self.misses = weights[chosen].T, misses[chosen].T
        self._mean = self._mean + TREND * (1 + share) * self._weights.sum(axis=0)
        self._slopes = np.hstack([x, share * x * x]).T @ self._weights * (12 * TREND / x.shape[1])

    def __call__(self, u: Array) -> Array:
        x = u - 0.5
        gaps = self._scaled - x * self._scales
        gaussian = np.exp(-np.einsum("ij,ij->i", gaps, gaps) / 2)
        trend = self._mean + np.concatenate([x, x * x]) @ self._slopes
        return np.asarray(trend + gaussian @ self._weights)
