"""A shape function with its bounds and basis, which stands in for a study."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError, ShapeError
from eigenshape.goals import Goals
from eigenshape.search.designs import Designs
from eigenshape.search.published import preimage as solver
from eigenshape.search.published.axes import Axes
from eigenshape.search.situation import Built, Situation
from eigenshape.shapes.basis import Eigenbasis
from eigenshape.shapes.function import shape_from
from eigenshape.space import Space, as_vector
from eigenshape.threads import one_thread
from eigenshape.trial import Params, Trial


class FunctionWorkshop:
    """`shape` takes a dict if `bounds` is one, and else a 1-D array."""

    def __init__(self, shape: Callable[[Any], Any] | None, bounds: Any, basis: Any) -> None:
        self.named = isinstance(bounds, Mapping)
        self.space = Space(bounds) if self.named else Space.from_bounds(bounds)
        if not self.space.columns:
            raise EigenshapeError("Every parameter is fixed. Give at least one a range.")
        if not isinstance(basis, Eigenbasis | None):
            raise EigenshapeError(f"`basis` takes an es.Eigenbasis, not {basis!r:.80}.")
        if basis is not None and not callable(shape):
            raise EigenshapeError("A `basis` needs the `shape` function that it was fitted to.")
        if basis is not None and basis.sample_points.shape[1] != self.space.columns:
            raise EigenshapeError(
                "The basis was fitted to other parameters. Fit it with these bounds."
            )
        self._shape = shape
        self.basis: Eigenbasis | None = (
            Eigenbasis.fit(shape, bounds) if basis is None and shape is not None else basis
        )

    def build(self, params: Params, /) -> Built:
        if self.basis is None:
            return Built(np.empty(0), {})
        try:
            return Built(self.basis.coordinates(shape_from(self._outline, params)), {})
        except ShapeError as error:
            raise ShapeError(f"Cannot build {params!r:.200}. {error}") from error

    def _outline(self, params: Params) -> Any:
        assert self._shape is not None
        return self._shape(params if self.named else as_vector(params))

    sketch = build

    def coordinates(self, trial: Trial, /) -> Array:
        return self.build(trial.params).coordinates

    def situation(self, trials: Sequence[Trial] = ()) -> Situation:
        """Of a study that minimises the output "y"."""
        return Situation(self.space, Goals(minimize="y"), trials, self)

    def rows(self, designs: Sequence[Params]) -> Array:
        return np.array([np.r_[self.space.encode(p), self.build(p).coordinates] for p in designs])


def preimage(coordinates: Any, shape: Callable[[Any], Any], bounds: Any, basis: Eigenbasis) -> Any:
    """The design within `bounds` whose coordinates in `basis` are nearest to the given ones.

    Coordinates left out at the end count as zero, and parameters that the shape does not show
    stay at their middle. The design is a dict if `bounds` is one, and else an array.
    """
    workshop, given = FunctionWorkshop(shape, bounds, basis), np.asarray(coordinates)
    modes = 0 if workshop.basis is None else len(workshop.basis.variances)
    is_row = given.dtype.kind in "iuf" and given.ndim == 1 and len(given) <= modes
    if not (is_row and np.isfinite(given).all()):
        raise EigenshapeError(
            f"Give up to {modes} coordinates, one number for each mode, not {coordinates!r:.80}."
        )
    axes = Axes(workshop.basis, workshop.space.columns, modes)
    row = np.r_[np.full(workshop.space.columns, 0.5), given, np.zeros(modes - len(given))]
    with one_thread():
        designs = Designs(workshop.situation())
        found = solver.preimage(designs, axes, axes(row), np.random.default_rng(0))
    if found is None:
        raise ShapeError(
            "The basis's own designs cannot be built. Is it the basis of this shape function?"
        )
    return found[0].params if workshop.named else as_vector(found[0].params)
