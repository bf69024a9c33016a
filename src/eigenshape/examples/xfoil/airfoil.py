"""An airfoil from the weights of Kulfan's class-shape transformation."""

from math import comb

import numpy as np
from numpy.typing import NDArray

X = (1 - np.cos(np.linspace(0, np.pi, 81))) / 2
TERMS = np.array([comb(7, i) * X ** (i + 0.5) * (1 - X) ** (8 - i) for i in range(8)])
TRAILING_EDGE = 0.002  # XFOIL converges more readily on a blunt one.


def outline(params: dict[str, float]) -> NDArray[np.float64]:
    """From the trailing edge over the top, and back underneath."""
    top = [params[f"top{i}"] for i in range(8)] @ TERMS + X * TRAILING_EDGE / 2
    bottom = [params[f"bottom{i}"] for i in range(8)] @ TERMS - X * TRAILING_EDGE / 2
    return np.column_stack([np.r_[X[::-1], X[1:]], np.r_[top[::-1], bottom[1:]]])
