"""Building blocks of the outlines."""

import numpy as np
from scipy.interpolate import BSpline

from benchmarks.case import Array

ALONG = np.linspace(0, 1, 97)


def bumps(t: Array, count: int, width: float, start: float = 0.0, stop: float = 1.0) -> Array:
    """Gaussian bumps evenly spread over [start, stop], one per column."""
    return np.exp(-0.5 * ((t[:, None] - np.linspace(start, stop, count)) / width) ** 2)


def spline_basis(t: Array, count: int) -> Array:
    """Clamped cubic B-splines on [0, 1], one per column."""
    knots = np.r_[0, 0, 0, np.linspace(0, 1, count - 2), 1, 1, 1]
    return BSpline.design_matrix(t, knots, 3).toarray()


def swept_area(curve: Array) -> float:
    """The area that a line from the origin sweeps as it follows the curve anticlockwise."""
    return 0.5 * np.sum(curve[:-1, 0] * curve[1:, 1] - curve[:-1, 1] * curve[1:, 0])


def segment_lengths(curve: Array) -> Array:
    return np.linalg.norm(np.diff(curve, axis=0), axis=1)


def midpoints(values: Array) -> Array:
    return (values[1:] + values[:-1]) / 2
