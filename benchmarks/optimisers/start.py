"""The peers' first designs."""

import numpy as np
from scipy.stats import qmc

from benchmarks.case import Array

START_SIZE = 10
NEAR = 0.3


def first_designs(dimension: int, seed: int, width: float) -> Array:
    """The centre of the unit cube, then Sobol points in a cube of that width around it."""
    sobol = qmc.Sobol(dimension, rng=seed).random(16)[: START_SIZE - 1]
    return 0.5 + width * np.r_[np.zeros((1, dimension)), sobol - 0.5]
