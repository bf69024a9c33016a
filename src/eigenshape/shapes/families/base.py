"""What every family of shapes offers."""

import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError
from eigenshape.geometry import Geometry
from eigenshape.parameters import Real


class Family(ABC):
    """A shape function with its own `parameters`. With all of them zero, it gives the baseline.

    It takes a dict, in which other names are ignored, or an array in the order of `bounds`.
    """

    def __init__(self, bounds: Mapping[str, tuple[float, float]]) -> None:
        self.bounds = [(float(lower), float(upper)) for lower, upper in bounds.values()]
        self.parameters = {
            name: Real(*pair, baseline=0.0) for name, pair in zip(bounds, self.bounds, strict=True)
        }

    def __call__(self, design: Any) -> Any:
        if isinstance(design, Mapping):
            if missing := [name for name in self.parameters if name not in design]:
                raise EigenshapeError(
                    f"The design has no {missing[0]!r}. Give the problem all of this "
                    f"{type(self).__name__}'s `parameters`."
                )
            design = [design[name] for name in self.parameters]
        try:
            values = np.asarray(design, dtype=float)
        except TypeError, ValueError:
            values = np.empty(0)
        if values.shape != (len(self.bounds),):
            raise EigenshapeError(
                f"This {type(self).__name__} takes {len(self.bounds)} values, not {design!r:.80}."
            )
        return self._shape(values).plain()

    @abstractmethod
    def _shape(self, values: Array) -> Geometry: ...


def checked_reach(reach: Any) -> float:
    if not (isinstance(reach, numbers.Real) and 0 < float(reach) < math.inf):
        raise EigenshapeError(f"`reach` must be a positive number, not {reach!r:.80}.")
    return float(reach)


def bernstein(t: Array, count: int) -> Array:
    """The `count` polynomials that sum to 1, a column each."""
    powers = np.arange(count)
    choices = np.array([math.comb(count - 1, power) for power in range(count)], dtype=float)
    return np.asarray(choices * t[:, None] ** powers * (1 - t[:, None]) ** powers[::-1])
