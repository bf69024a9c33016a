"""Geometry files."""

import os
from typing import Any

import numpy as np


def read_shape(path: str | os.PathLike[str]) -> Any:
    return np.loadtxt(path, skiprows=1)
