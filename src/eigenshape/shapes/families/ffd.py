"""Free-form deformation: a shape follows the control points of a box around it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError
from eigenshape.formats.geometry import as_geometry
from eigenshape.geometry import Geometry
from eigenshape.shapes.families.airfoils import as_airfoil
from eigenshape.shapes.families.base import Family, bernstein, checked_reach
from eigenshape.shapes.sampling import check_count
from eigenshape.space import MAX_COLUMNS


class FFD(Family):
    """`lattice` counts the control points along each axis, and `axes` says which ways they move.

    The parameter y_2_1 moves the second point along x and first along y, in y, by a share of the
    box's height within `reach`. With a `box` (lower and upper corner) that cuts the shape, the rest
    stays as it is, and the control points on the cut are held.
    """

    def __init__(
        self,
        baseline: Any,
        lattice: Sequence[int] | None = None,
        axes: str | None = None,
        reach: float = 0.15,
        box: Any = None,
    ) -> None:
        self._baseline = shape = as_geometry(baseline)
        letters, reach = "xyz"[: shape.dimension], checked_reach(reach)
        is_airfoil = as_airfoil(shape) is not None
        if lattice is None:
            lattice = (8, 2) if is_airfoil else (4, 4) if shape.dimension == 2 else (3, 3, 3)
        if np.shape(lattice) != (shape.dimension,):
            raise EigenshapeError(
                f"`lattice` needs a count for each of {', '.join(letters)}, not {lattice!r:.80}."
            )
        for count in lattice:
            check_count(count, "lattice", 2, 100)
        axes = "y" if is_airfoil and axes is None else axes or letters
        if not (isinstance(axes, str) and set(axes.lower()) <= set(letters)):
            raise EigenshapeError(f"`axes` takes some of the letters {letters}, not {axes!r:.80}.")
        lower, upper = _corners(shape, box)
        # A flat shape can still be bent out of its plane.
        self._sizes = np.where(upper - lower > 1e-9 * shape.extent, upper - lower, shape.extent / 4)
        places = (shape.nodes - lower) / self._sizes
        self._within = ((places >= 0) & (places <= 1)).all(axis=1)
        self._free = np.zeros((shape.dimension, *lattice), dtype=bool)
        self._free[[letters.index(letter) for letter in axes.lower()]] = True
        for axis in range(shape.dimension):
            layers = np.moveaxis(self._free, axis + 1, 0)
            layers[0] &= places[:, axis].min() >= 0
            layers[-1] &= places[:, axis].max() <= 1
            layers[1:] &= places[:, axis].max() > 1e-9
        if not (self._within.any() and 0 < self._free.sum() <= MAX_COLUMNS):
            raise EigenshapeError(
                f"The box holds {self._within.sum()} of the shape's nodes and {self._free.sum()} "
                f"parameters. Change `box` or `lattice`, for 1 to {MAX_COLUMNS:,} parameters."
            )
        self._blends = list(map(bernstein, places[self._within].T, lattice, strict=True))
        names = [
            "_".join([letters[a], *map(str, np.add(i, 1))]) for a, *i in np.argwhere(self._free)
        ]
        super().__init__(dict.fromkeys(names, (-reach, reach)))

    def _shape(self, values: Array) -> Geometry:
        moves = np.zeros(self._free.shape)
        moves[self._free] = values
        field = np.tensordot(self._blends[-1], moves, axes=(1, -1))
        for blend in self._blends[-2::-1]:
            field = np.einsum("n...k,nk->n...", field, blend)
        nodes = self._baseline.nodes.copy()
        nodes[self._within] += field * self._sizes
        return self._baseline.moved(nodes)


def _corners(shape: Geometry, box: Any) -> Array:
    if box is None:
        return np.array([shape.nodes.min(axis=0), shape.nodes.max(axis=0)])
    try:
        corners = np.array(box, dtype=float).reshape(2, shape.dimension)
    except TypeError, ValueError:
        corners = np.full((2, 1), np.nan)
    if not (np.isfinite(corners).all() and (corners[0] < corners[1]).all()):
        raise EigenshapeError(f"`box` takes a lower and an upper corner, not {box!r:.80}.")
    return corners
