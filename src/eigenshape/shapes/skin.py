"""A shape's curves or surfaces as bare cells: where they are, and which way they face."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy

from eigenshape.arrays import Array, Indices, Mask
from eigenshape.errors import EigenshapeError
from eigenshape.geometry import Geometry, welded
from eigenshape.shapes.energies import chain
from eigenshape.shapes.regions import enclosed
from eigenshape.shapes.surfaces import area_vectors, connected, edge_keys, oriented, paired, sides

CORNER = 0.6
"""A bend with a smaller cosine is a corner of the shape, not of its tessellation."""
PIECES = 400
"""Curves are cut into at least so many pieces, of which the nearest few are measured exactly."""


def libigl() -> Any:
    """The module, or an error that names the extra."""
    try:
        import igl
    except ImportError as error:
        raise EigenshapeError(
            "Distances to a mesh need libigl: pip install 'eigenshape[mesh]'."
        ) from error
    return igl


def unit(vectors: Array) -> Array:
    lengths: Array = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-300)


@dataclass(frozen=True, eq=False)
class Skin:
    """`cells` are segments (c, 2) or triangles (c, 3), as rows of `nodes`."""

    nodes: Array
    cells: Indices
    source: Geometry | None = None

    @classmethod
    def of(cls, shape: Geometry, close: bool = False) -> Self:
        """With `close`, every curve returns to its start. Its nodes are the shape's, in order."""
        if shape.is_mesh:
            return cls(shape.nodes, shape.faces, shape)
        starts = np.cumsum([0, *shape.sizes[:-1]])
        chains = [chain(len(p.nodes), p.closed or (close and not p.open)) for p in shape.parts]
        cells = np.concatenate([c + start for c, start in zip(chains, starts, strict=True)])
        return cls(shape.nodes, cells, shape)

    @property
    def is_mesh(self) -> bool:
        return bool(self.cells.shape[1] == 3)

    @cached_property
    def axes(self) -> Array:
        """A segment's vector, or a triangle's normal, as long as the cell is large."""
        if self.is_mesh:
            return area_vectors(self.nodes, self.cells)
        return self.nodes[self.cells[:, 1]] - self.nodes[self.cells[:, 0]]

    @cached_property
    def sizes(self) -> Array:
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", self.axes, self.axes)))

    def moments(self) -> tuple[Array, Array]:
        """The centre, and the variance along each axis. Neither depends on the tessellation."""
        corners, count = self.nodes[self.cells.T] - self.nodes[0], self.cells.shape[1]
        shares, sums = self.sizes / (self.sizes.sum() or 1), corners.sum(axis=0)
        centre = shares @ sums / count
        squares = shares @ (sums**2 + (corners**2).sum(axis=0)) / (count * (count + 1))
        return centre + self.nodes[0], np.maximum(squares - centre**2, 0)

    def nearest(self, points: Array) -> Array:
        """The nearest point of the skin to each of `points`."""
        if self.is_mesh:
            return np.asarray(self._boxes.squared_distance(self.nodes, self.cells, points)[2])
        tree, starts, steps = self._pieces
        near = tree.query(points, k=min(4, len(starts)))[1].reshape(len(points), -1)
        gaps, along = points[:, None] - starts[near], steps[near]
        shares = np.einsum("ijk,ijk->ij", gaps, along) / (
            np.einsum("ijk,ijk->ij", along, along) + 1e-300
        )
        gaps -= np.clip(shares, 0, 1)[..., None] * along
        best = np.einsum("ijk,ijk->ij", gaps, gaps).argmin(axis=1)
        return np.asarray(points - gaps[np.arange(len(points)), best])

    @cached_property
    def _boxes(self) -> Any:
        boxes = libigl().AABB()
        boxes.init(self.nodes, self.cells)
        return boxes

    @cached_property
    def _pieces(self) -> tuple[Any, Array, Array]:
        cuts = np.maximum(np.ceil(PIECES * self.sizes / (self.sizes.sum() or 1)), 1).astype(int)
        cell = np.repeat(np.arange(len(cuts)), cuts)
        steps = (self.axes / cuts[:, None])[cell]
        index = np.arange(len(cell)) - (np.cumsum(cuts) - cuts)[cell]
        starts = self.nodes[self.cells[cell, 0]] + index[:, None] * steps
        return scipy.spatial.cKDTree(starts + steps / 2), starts, steps

    def winding(self, points: Array) -> Array:
        """1 inside and 0 outside. Near a hole in a mesh, or around a sheet, it is in between."""
        if self.is_mesh:
            # libigl works in single precision here.
            return np.asarray(np.abs(self._windings.winding_number(points - self.nodes[0])))
        import shapely

        return np.asarray(shapely.contains_xy(self._region, *points.T), dtype=float)

    @cached_property
    def _region(self) -> Any:
        assert self.source is not None
        return enclosed(self.source)

    @cached_property
    def _windings(self) -> Any:
        tree = libigl().FastWindingNumberBVH()
        tree.init(self._welded[0] - self.nodes[0], oriented(*self._welded))
        return tree

    @cached_property
    def _welded(self) -> tuple[Array, Indices]:
        # A surface that shares its vertices has about half as many as it has faces.
        if len(self.nodes) <= len(self.cells) // 2 + 2:
            return self.nodes, self.cells
        return welded(self.nodes, self.cells)

    def inside(self, points: Array) -> Mask:
        return np.asarray(self.winding(points) > 0.5)

    def signed_distance(self, points: Array) -> Array:
        """Negative inside."""
        distances: Array = np.linalg.norm(self.nearest(points) - points, axis=1)
        return np.where(self.inside(points), -distances, distances)

    def rim(self) -> tuple[Skin, Array] | None:
        """The free edges or ends, with the direction in which each would extend the skin."""
        if not self.is_mesh:
            cells, axes = self.cells, self.axes
            free = np.bincount(cells.ravel())[cells] == 1
            ends, away = cells[free], np.stack([-axes, axes], axis=1)[free]
            return (Skin(self.nodes, np.c_[ends, ends]), unit(away)) if len(ends) else None
        nodes, faces = self._welded
        edges = sides(faces)
        _, first, uses = np.unique(edge_keys(edges), return_index=True, return_counts=True)
        if not (lone := first[uses == 1]).size:
            return None
        rim = Skin(nodes, edges[lone])
        return rim, unit(np.cross(rim.axes, self.axes[lone // 3]))

    def sag(self) -> float:
        """Roughly the root mean square gap between the cells and the smooth skin they stand for."""
        if self.is_mesh:
            nodes, faces = self._welded
            edges = sides(faces)
            left, right = paired(edge_keys(edges))
            hinges = np.linalg.norm(np.diff(nodes[edges[left]], axis=1)[:, 0], axis=1) / 2 + 1e-300
        else:
            (left, right), hinges = paired(self.cells.ravel()), np.ones(1)
        left, right = left // self.cells.shape[1], right // self.cells.shape[1]
        directions, sizes = unit(self.axes), np.minimum(self.sizes[left], self.sizes[right])
        cosines = np.abs(np.einsum("ij,ij->i", directions[left], directions[right]))
        sags = np.arccos(np.minimum(cosines, 1)) * (cosines > CORNER) * sizes / hinges / 8
        return float(np.sqrt(sizes @ sags**2 / (self.sizes.sum() or 1)))

    def scatter(self, count: int) -> tuple[Array, Indices]:
        """Points spread evenly, and the cells they lie in."""
        ends = np.cumsum(masses := self.sizes + 1e-300)
        marks = (np.arange(count) + 0.5) / count * ends[-1]
        cell = np.searchsorted(ends, marks)
        along = (1 - (ends[cell] - marks) / masses[cell]).clip(0, 1)[:, None]
        first, second, *third = self.nodes[self.cells[cell].T]
        if third:
            across = (np.arange(count)[:, None] * (np.sqrt(5) - 1) / 2 + 0.5) % 1
            along, second = np.sqrt(along), second + across * (third[0] - second)
        return first + along * (second - first), cell

    @cached_property
    def normals(self) -> Array:
        """Of each cell: outward, where the skin has an inside. A 3-D curve gets one of its many."""
        if self.is_mesh:
            normals = unit(area_vectors(self._welded[0], oriented(*self._welded)))
        elif self.nodes.shape[1] == 2:
            normals = unit(self.axes[:, ::-1] * [1, -1])
        else:
            return unit(np.cross(self.axes, np.linalg.eigh(self.axes.T @ self.axes)[1][:, 0]))
        # Each connected piece is turned as a whole, by the vote of some of its cells.
        nodes, cells = self._welded if self.is_mesh else (self.nodes, self.cells)
        piece = connected(nodes, cells)
        voters = np.union1d(self.scatter(300)[1], np.unique(piece, return_index=True)[1])
        behind, ahead = self.sides(self.nodes[self.cells[voters]].mean(axis=1), normals[voters])
        votes = np.bincount(piece[voters], behind - ahead)
        return np.where(votes[piece, None] < 0, -normals, normals)

    def sides(self, points: Array, normals: Array) -> tuple[Array, Array]:
        """The winding numbers just behind and just ahead of points of the skin."""
        step = 1e-4 * np.ptp(self.nodes, axis=0).max() * normals
        return self.winding(points - step), self.winding(points + step)

    def node_normals(self) -> Array:
        sums = np.zeros_like(self.nodes)
        np.add.at(sums, self.cells, (self.normals * self.sizes[:, None])[:, None])
        return unit(sums)
