"""The nodes themselves, for shapes whose nodes correspond from design to design."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from eigenshape.arrays import Array, Indices
from eigenshape.geometry import Geometry, MalformedShape, Part
from eigenshape.shapes import sliding
from eigenshape.shapes.energies import chain
from eigenshape.shapes.features.base import FeatureMap
from eigenshape.shapes.features.probes import Probes
from eigenshape.shapes.skin import Skin
from eigenshape.shapes.surfaces import area_vectors, edge_keys, sides


@dataclass(frozen=True, eq=False)
class Contour(FeatureMap):
    """Each node counts for the length or area around it, so that density chooses no mode.

    Unless the user asked for this map (`strict`), a stray shape with other nodes is no error: the
    reference's nodes are moved onto it. And a curve whose nodes slide is resampled, at the
    fractions `stations` of its length.
    """

    name = "contour"
    strict: bool
    stations: Array = field(default_factory=lambda: np.empty(0))

    @classmethod
    def fit(cls, shapes: Sequence[Geometry], strict: bool) -> Self:
        # Ends that come near in some designs are still free, whichever design was drawn first.
        reference = min(shapes, key=lambda shape: sum(part.closed for part in shape.parts))
        for shape in shapes:
            if not same_nodes(shape, reference):
                raise _changed(shape, reference)
        starts = np.cumsum([0, *reference.sizes[:-1]])
        edges = [_edges(p) + start for p, start in zip(reference.parts, starts, strict=True)]
        weights = sum(np.concatenate([_shares(p) for p in shape.parts]) for shape in shapes)
        weights = np.maximum(weights, 1e-9 * np.max(weights) or 1.0)
        stations = np.empty(0) if strict else sliding.stations_for(shapes)
        return cls(weights / np.sum(weights), np.concatenate(edges), reference, strict, stations)

    def __call__(self, shape: Geometry) -> Array:
        nodes = self._nodes(shape)
        return sliding.resampled(nodes, self.stations) if len(self.stations) else nodes

    def _nodes(self, shape: Geometry) -> Array:
        bare = len(shape.parts) == 1 and not shape.is_mesh  # as `inverse_transform` gives them
        if (bare and shape.nodes.shape == self.reference.nodes.shape) or (
            same_nodes(shape, self.reference)
        ):
            return shape.nodes
        if self.strict:
            raise _changed(shape, self.reference)
        return self.reference.nodes + self._probes.motion(self._probes(shape), self.reference)

    @cached_property
    def _probes(self) -> Probes:
        return Probes.fit(self.reference, [])

    def shape(self, features: Array) -> Geometry:
        return self.reference.moved(features)

    def presented(self, features: Array) -> Array:
        return features

    def outward(self, modes: Array, mean: Array, shape: Geometry) -> Array:
        if not same_nodes(shape, self.reference):
            modes = modes[:, scipy.spatial.cKDTree(mean).query(shape.nodes)[1]]
        elif len(self.stations):
            places = np.interp(sliding.fractions(shape.nodes), self.stations, np.arange(len(mean)))
            modes = modes[:, places.round().astype(int)]
        return np.asarray(np.einsum("qij,ij->qi", modes, Skin.of(shape).node_normals()))


def same_nodes(shape: Geometry, reference: Geometry) -> bool:
    """Whether the two have the same parts, counts of nodes and faces."""
    return all(
        one.nodes.shape == other.nodes.shape
        and one.label == other.label
        and (one.faces is other.faces or np.array_equal(one.faces, other.faces))  # type: ignore[arg-type]
        for one, other in zip(shape.parts, reference.parts, strict=False)
    ) and len(shape.parts) == len(reference.parts)


def _changed(shape: Geometry, reference: Geometry) -> MalformedShape:
    before, now = (str([p.nodes.shape for p in each.parts])[:80] for each in (reference, shape))
    change = f"size changed from {before} to {now}" if before != now else "faces or labels changed"
    return MalformedShape(
        f"The contour map needs the same nodes in every design, but their {change}. Return "
        "matching nodes, or leave `features` unset."
    )


def _steps(part: Part) -> Array:
    return np.asarray(np.linalg.norm(np.diff(part.nodes, axis=0, append=part.nodes[:1]), axis=1))


def _edges(part: Part) -> Indices:
    if part.faces is not None:
        edges = np.sort(sides(part.faces), axis=1)
        return edges[np.unique(edge_keys(edges), return_index=True)[1]]
    # A last node that repeats the first is left out of the chain.
    steps = _steps(part)
    repeats = part.closed and steps[-1] <= 1e-9 * steps.max()
    return chain(len(part.nodes) - int(repeats), part.closed)


def _shares(part: Part) -> Array:
    if part.faces is not None:
        areas = np.linalg.norm(area_vectors(part.nodes, part.faces), axis=1)
        return np.bincount(part.faces.ravel(), np.repeat(areas, 3), len(part.nodes)) / 3
    steps = _steps(part)
    steps[-1] *= part.closed
    return np.asarray((steps + np.roll(steps, 1)) / 2)
