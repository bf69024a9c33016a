"""What a normal prediction promises, as logarithms that stay finite far into the tails.

Each function returns its value, then the derivatives by the mean and by the deviation.
"""

import math

import numpy as np
import scipy

from eigenshape.arrays import Array

_LOG_ROOT_TWO_PI = 0.5 * math.log(2 * math.pi)


def log_improvement(gap: Array, deviation: Array) -> tuple[Array, Array, Array]:
    """log E[max(level - y, 0)], where `gap` is the level minus the mean of y."""
    z = gap / deviation
    size = np.abs(z)
    mills = math.sqrt(math.pi / 2) * scipy.special.erfcx(size / math.sqrt(2))
    # The expectation at -|z| over the density there. The exact form cancels in the far tail.
    tail = np.where(size < 1e4, 1 - size * mills, 1 / np.maximum(size, 1) ** 2)
    log_density = -0.5 * z**2 - _LOG_ROOT_TWO_PI
    density = np.exp(log_density)
    ahead = z > 0
    # Behind the level, the density is divided out of everything so that nothing underflows.
    expected = np.where(ahead, z + density * tail, tail) * deviation
    value = np.log(expected) + np.where(ahead, 0, log_density)
    by_mean = -np.where(ahead, 1 - density * mills, mills) / expected
    return value, by_mean, np.where(ahead, density, 1) / expected


def log_volume_improvement(
    mean: Array, deviation: Array, lower: Array, upper: Array
) -> tuple[Array, Array, Array]:
    """The log expected volume that predictions (m, objectives) dominate in (boxes, objectives).

    With one objective there is one box, and this is the log expected improvement.
    """
    if upper.size == 1:
        value, by_mean, by_deviation = log_improvement(upper - mean, deviation)
        return value[:, 0], by_mean, by_deviation
    mean, deviation, bounded = mean[:, None], deviation[:, None], np.isfinite(lower)
    high, *high_slopes = log_improvement(upper - mean, deviation)
    low, *low_slopes = log_improvement(np.where(bounded, lower, upper) - mean, deviation)
    ratio = bounded * np.exp(np.minimum(low - high, -1e-12))
    volumes = (high + np.log1p(-ratio)).sum(axis=2)
    peak = volumes.max(axis=1, keepdims=True)
    shares = np.exp(volumes - peak)
    total = shares.sum(axis=1, keepdims=True)
    weights = (shares / total)[:, :, None] / (1 - ratio)
    by_mean, by_deviation = (
        (weights * (above - ratio * below)).sum(axis=1)
        for above, below in zip(high_slopes, low_slopes, strict=True)
    )
    return (peak + np.log(total))[:, 0], by_mean, by_deviation


def log_within(
    mean: Array, deviation: Array, lower: float, upper: float
) -> tuple[Array, Array, Array]:
    """log P(lower <= y <= upper). One of the limits may be infinite."""
    to_lower, to_upper = (mean - lower) / deviation, (upper - mean) / deviation
    # Mirrored so that the probability is a difference of two lower tails, which keeps its digits.
    near, side = np.minimum(to_lower, to_upper), np.where(to_lower < to_upper, 1.0, -1.0)
    value, hazard = scipy.special.log_ndtr(near), _hazard(near)
    if not math.isfinite(upper - lower):
        return value, side * hazard / deviation, -near * hazard / deviation
    far = -np.maximum(to_lower, to_upper)
    ratio = np.exp(np.minimum(scipy.special.log_ndtr(far) - value, -1e-12))
    by_near, by_far = (part / ((1 - ratio) * deviation) for part in (hazard, ratio * _hazard(far)))
    return value + np.log1p(-ratio), side * (by_near - by_far), far * by_far - near * by_near


def _hazard(z: Array) -> Array:
    """The normal density over the normal distribution function."""
    ratio: Array = math.sqrt(2 / math.pi) / scipy.special.erfcx(-np.minimum(z, 30) / math.sqrt(2))
    return ratio
