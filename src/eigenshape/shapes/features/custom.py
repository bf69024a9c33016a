"""Features that the user computes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError
from eigenshape.geometry import Geometry, MalformedShape
from eigenshape.shapes.features.base import FeatureMap


@dataclass(frozen=True, eq=False)
class Custom(FeatureMap):
    """Nothing says which features are neighbours, so only their size counts as an energy."""

    name = "custom"
    function: Callable[[Any], Any] | None = field(default=None, compare=False)

    @classmethod
    def fit(cls, function: Callable[[Any], Any], reference: Geometry) -> Self:
        count = len(_called(function, reference))
        return cls(np.full(count, 1 / count), np.empty((0, 2), np.intp), reference, function)

    def __call__(self, shape: Geometry) -> Array:
        if self.function is None:
            raise EigenshapeError("This basis needs its feature function: pass it as `features`.")
        values = _called(self.function, shape)
        if len(values) != len(self.weights):
            raise MalformedShape(
                f"The size of what `features` returns changed from {len(self.weights)} to "
                f"{len(values)}. It must be the same for every shape."
            )
        return values


def _called(function: Callable[[Any], Any], shape: Geometry) -> Array:
    try:
        values = np.array(function(shape.moved(shape.nodes.copy()).plain()), dtype=float)
    except Exception as error:
        raise MalformedShape(
            f"`features` must turn a shape into numbers, but: {type(error).__name__}: {error}"
        ) from error
    if not (values.size and np.isfinite(values).all()):
        raise MalformedShape("`features` returned nothing, NaN or infinity. Return finite numbers.")
    return values.reshape(-1, 1)
