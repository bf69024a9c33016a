"""Fields on a regular grid: the signed distance, and the indicator of the inside."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import scipy

from eigenshape.arrays import Array, Indices
from eigenshape.geometry import Geometry, MalformedShape, Part
from eigenshape.shapes.features.base import FeatureMap
from eigenshape.shapes.features.layout import check_kind, region_names, regions
from eigenshape.shapes.skin import Skin

CELLS = {2: 64, 3: 20}
MARGIN = 0.1


@dataclass(frozen=True, eq=False)
class Grid(FeatureMap):
    """`ticks` (dimension, cells) span the sampled shapes. Each region has a field of its own."""

    ticks: Array
    names: Indices

    @classmethod
    def fit(cls, shapes: Sequence[Geometry]) -> Self:
        reference = shapes[0]
        if reference.dimension == 3 and not reference.is_mesh:
            raise MalformedShape(
                f"The {cls.name} map needs 2-D outlines or a mesh. For 3-D curves, leave "
                "`features` unset."
            )
        for shape in shapes:
            check_kind(shape, reference)
        if reference.is_mesh:
            skin = Skin.of(reference)
            points, cells = skin.scatter(200)
            if np.median(skin.sides(points, skin.normals[cells])[0]) < 0.8:
                raise MalformedShape(
                    f"The {cls.name} map needs an inside, and this mesh is open. Export a closed "
                    "solid, or leave `features` unset."
                )
        lower = np.min([shape.nodes.min(axis=0) for shape in shapes], axis=0)
        upper = np.max([shape.nodes.max(axis=0) for shape in shapes], axis=0)
        margin = MARGIN * np.maximum(upper - lower, 1e-3 * reference.extent)
        ticks = np.linspace(lower - margin, upper + margin, CELLS[len(lower)], axis=1)
        index = np.arange(ticks.shape[1] ** len(ticks)).reshape([ticks.shape[1]] * len(ticks))
        lines = [np.moveaxis(index, axis, 0) for axis in range(index.ndim)]
        edges = np.concatenate([np.c_[line[:-1].ravel(), line[1:].ravel()] for line in lines])
        weights = np.full(index.size, 1 / index.size)
        return cls(weights, edges, reference, ticks, np.array(region_names(reference, shapes)))

    @cached_property
    def sites(self) -> Array:
        return np.stack(np.meshgrid(*self.ticks, indexing="ij"), -1).reshape(-1, len(self.ticks))

    @property
    def _counts(self) -> list[int]:
        return [self.ticks.shape[1]] * len(self.ticks)

    def __call__(self, shape: Geometry) -> Array:
        check_kind(shape, self.reference)
        found = regions(shape, self.names.tolist())
        skins = [Skin.of(region, close=True) if region else None for region in found]
        return np.column_stack([self._field(skin) for skin in skins])

    @abstractmethod
    def _field(self, skin: Skin | None) -> Array:
        """Of a region, or of one that this shape lacks."""

    @abstractmethod
    def _depth(self, features: Array) -> Array:
        """Affine in the features: positive inside, and near the surface roughly a length."""

    def presented(self, features: Array) -> Array:
        fields = features.reshape(*self._counts, -1)
        return fields if len(self.names) > 1 else fields[..., 0]

    def shape(self, features: Array) -> Geometry | None:
        trace = _level_curves if len(self.ticks) == 2 else _level_surface
        parts = [
            Part(nodes, faces, name)
            for name, depth in zip(self.names.tolist(), self._depth(features).T, strict=True)
            for nodes, faces in trace(self.ticks, depth.reshape(self._counts))
        ]
        return Geometry(tuple(parts)) if parts else None

    def outward(self, modes: Array, mean: Array, shape: Geometry) -> Array:
        names = self.names.tolist()
        own = [names.index(p.label) if p.label in names else 0 for p in shape.parts]
        near = scipy.spatial.cKDTree(self.sites).query(shape.nodes)[1]
        return (self._depth(mean + modes) - self._depth(mean))[:, near, np.repeat(own, shape.sizes)]


class SignedDistance(Grid):
    name = "signed_distance"

    def _field(self, skin: Skin | None) -> Array:
        if skin is None:
            return np.full(len(self.sites), np.ptp(self.ticks, axis=1).max() / 2)
        return skin.signed_distance(self.sites)

    def _depth(self, features: Array) -> Array:
        return -features


class Indicator(Grid):
    name = "indicator"

    def _field(self, skin: Skin | None) -> Array:
        return skin.inside(self.sites).astype(float) if skin else np.zeros(len(self.sites))

    def _depth(self, features: Array) -> Array:
        return (features - 0.5) * float(np.diff(self.ticks).mean())


def _level_curves(ticks: Array, depth: Array) -> list[tuple[Array, Indices | None]]:
    from contourpy import contour_generator

    lines = contour_generator(ticks[0], ticks[1], depth.T).lines(0.0)
    return [(np.asarray(line, dtype=float), None) for line in lines]


def _level_surface(ticks: Array, depth: Array) -> list[tuple[Array, Indices | None]]:
    """The walls between the cells that are inside and those that are not."""
    filled, squares = np.pad(depth > 0, 1).astype(int), []
    for axis in range(3):
        change = np.diff(filled, axis=axis)
        first, second = np.eye(3)[[(axis + 1) % 3, (axis + 2) % 3]]
        for sign in (1, -1):
            centres = np.argwhere(change == -sign) - 1 + np.eye(3)[axis] / 2
            corners = np.array([-first - second, first - second, first + second, second - first])
            squares.append(centres[:, None] + corners[::sign] / 2)
    nodes = ticks[:, 0] + np.concatenate(squares).reshape(-1, 3) * (ticks[:, 1] - ticks[:, 0])
    faces = np.arange(len(nodes)).reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return [(nodes, faces)] if len(nodes) else []
