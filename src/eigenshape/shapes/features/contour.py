"""The nodes themselves, for shapes whose nodes correspond from design to design."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from eigenshape.arrays import Array, Indices
from eigenshape.shapes.energies import chain
from eigenshape.shapes.features.base import FeatureMap
from eigenshape.shapes.geometry import Geometry, MalformedShape, Part, as_geometry


@dataclass(frozen=True, eq=False)
class Contour(FeatureMap):
    """Each node counts for the length or area around it, so that density chooses no mode."""

    name = "contour"
    reference: Geometry

    @classmethod
    def fit(cls, shapes: Sequence[Geometry]) -> Self:
        reference = shapes[0]
        for shape in shapes:
            _check_sizes(shape, reference)
        starts = np.cumsum([0, *reference.sizes[:-1]])
        edges = [_edges(p) + start for p, start in zip(reference.parts, starts, strict=True)]
        weights = sum(np.concatenate([_shares(p) for p in shape.parts]) for shape in shapes)
        weights = np.maximum(weights, 1e-9 * np.max(weights) or 1.0)
        return cls(weights / weights.sum(), np.concatenate(edges), reference)

    def __call__(self, shape: Any) -> Array:
        geometry = as_geometry(shape)
        _check_sizes(geometry, self.reference)
        return geometry.nodes


def _check_sizes(shape: Geometry, reference: Geometry) -> None:
    if shape.sizes != reference.sizes or shape.dimension != reference.dimension:
        sizes = [[part.nodes.shape for part in each.parts] for each in (reference, shape)]
        raise MalformedShape(
            f"The contour map needs the same nodes in every design, but their size changed from "
            f"{sizes[0]!s:.80} to {sizes[1]!s:.80}. Return matching nodes, or leave `features` unset."
        )


def _edges(part: Part) -> Indices:
    # A last node that repeats the first is left out of the chain.
    steps = np.linalg.norm(np.diff(part.nodes, axis=0, append=part.nodes[:1]), axis=1)
    repeats = part.closed and steps[-1] <= 1e-9 * steps.max()
    return chain(len(part.nodes) - int(repeats), part.closed)


def _shares(part: Part) -> Array:
    steps = np.linalg.norm(np.diff(part.nodes, axis=0, append=part.nodes[:1]), axis=1)
    steps[-1] *= part.closed
    return np.asarray(steps + np.roll(steps, 1)) / 2
