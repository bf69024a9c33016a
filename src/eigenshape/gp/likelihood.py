"""The likelihood of the data, with the constant mean integrated out and the variance profiled."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from eigenshape.arrays import Array

JITTERS = (1e-13, 1e-10, 1e-7, 1e-4, 1e-1)
"""Shares of the diagonal to add. The first is near round-off, so that it sets no floor."""


class Factored(NamedTuple):
    """A covariance K of n points, with the constant mean eliminated.

    `whitener` (n, n) maps data to independent residuals about the best constant, which is
    `averager` (n,) times the data, and whose variance is `mean_variance`.
    """

    whitener: Array
    averager: Array
    mean_variance: float
    log_determinant: float


def factor(covariance: Array) -> Factored:
    lapack = scipy.linalg.lapack
    for jitter in JITTERS:
        padded = covariance.copy()
        padded.ravel()[:: len(padded) + 1] *= 1 + jitter
        lower, failed = lapack.dpotrf(padded.T, lower=True, overwrite_a=True)
        if not failed:
            break
    else:
        raise np.linalg.LinAlgError("The covariance is not positive definite.")
    log_determinant = 2 * np.log(lower.diagonal()).sum()
    inverse = lapack.dtrtri(lower, lower=True, overwrite_c=True)[0]
    ones = inverse.sum(axis=1)
    precision = ones @ ones
    averager = ones @ inverse / precision
    whitener = inverse - ones[:, None] * averager
    return Factored(whitener, averager, 1 / precision, log_determinant + math.log(precision))


def negative_log_likelihood(covariance: Array, y: Array) -> tuple[float, Array, Array]:
    """The restricted likelihood for each column of y (n, k), which share one variance.

    With it come its gradients by the covariance and by y.
    """
    whitener, _, _, log_determinant = factor(covariance)
    freedom = max(len(y) - 1, 1)
    residuals = whitener @ y
    # The floor keeps constant data finite.
    squares = np.vdot(residuals, residuals) + 1e-100
    weights = whitener.T @ residuals
    gradient = 0.5 * (whitener.T @ whitener - (freedom / squares * weights) @ weights.T)
    variance = squares / (freedom * y.shape[1])
    value = 0.5 * (freedom * (math.log(2 * math.pi * variance) + 1) + log_determinant)
    return value, gradient, freedom / squares * weights
