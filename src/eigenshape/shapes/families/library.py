"""The shapes that existing ones span."""

from typing import Any

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError
from eigenshape.geometry import Geometry
from eigenshape.shapes.basis import Eigenbasis
from eigenshape.shapes.families.airfoils import as_airfoil, resampled
from eigenshape.shapes.families.base import Family
from eigenshape.shapes.library import library_shapes
from eigenshape.shapes.sampling import check_count

STATIONS = (1 - np.cos(np.linspace(0, np.pi, 101))) / 2


class Library(Family):
    """The mean of a list or a folder of shapes, plus up to `count` of their leading modes.

    The parameters mode_1, ... are in standard deviations. Their bounds hold 95% of the library.
    """

    def __init__(self, shapes: Any, count: int = 10) -> None:
        check_count(count, "count", 1, 100)
        listed: list[Any] = list(library_shapes(shapes))
        airfoils = [nodes for shape in listed if (nodes := as_airfoil(shape)) is not None]
        features = None
        if len(airfoils) == len(listed):
            listed, features = [resampled(nodes, STATIONS) for nodes in airfoils], "contour"
        self.basis = Eigenbasis.from_shapes(listed, features, max_modes=count)
        if not len(self.basis.modes):
            raise EigenshapeError("The library's shapes are all the same. Add some that differ.")
        self._deviations = np.sqrt(self.basis.variances)
        scores = self.basis.sample_coordinates / self._deviations
        lower, upper = np.quantile(scores, [0.025, 0.975], axis=0)
        pairs = zip(np.minimum(lower, -0.5), np.maximum(upper, 0.5), strict=True)
        super().__init__({f"mode_{index + 1}": pair for index, pair in enumerate(pairs)})

    def _shape(self, values: Array) -> Geometry:
        shape = self.basis.shape(values * self._deviations)
        assert shape is not None
        return shape
