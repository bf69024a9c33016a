"""Cheap, exact quantities of a shape, for objectives and constraints."""

from collections.abc import Callable
from typing import Any

import numpy as np

from eigenshape.errors import ShapeError
from eigenshape.formats.geometry import as_geometry
from eigenshape.geometry import Geometry, MalformedShape, welded
from eigenshape.shapes.regions import enclosed
from eigenshape.shapes.surfaces import area_vectors, oriented, sides, solid_volume


def area(shape: Any) -> float:
    """The area inside 2-D outlines, less their holes, or the surface area of a mesh."""
    geometry = as_geometry(shape)
    if geometry.is_mesh:
        return float(np.linalg.norm(area_vectors(geometry.nodes, geometry.faces), axis=1).sum())
    return float(enclosed(_curves(geometry, "area", planar=True)).area)


def perimeter(shape: Any) -> float:
    """The length of all the curves, holes included."""
    parts = _curves(shape, "perimeter", planar=False).parts
    return float(sum(np.linalg.norm(np.diff(part.path, axis=0), axis=1).sum() for part in parts))


def volume(shape: Any) -> float:
    """The volume inside a closed mesh, less its cavities. Separate parts add up."""
    geometry = as_geometry(shape)
    if not geometry.is_mesh:
        raise MalformedShape("`volume` needs a mesh. For an outline, use `area`.")
    total = 0.0
    for part in geometry.parts:
        assert part.faces is not None
        nodes, faces = welded(part.nodes - part.nodes.mean(axis=0), part.faces)
        faces = oriented(nodes, faces)
        total += solid_volume(nodes, faces)
        # Each edge of a closed surface is walked once each way. Cracks cancel too; holes don't.
        start, stop = nodes[sides(faces).T]
        moments = np.cross(start, stop).T @ np.column_stack([start + stop, np.ones(len(start))])
        size = np.ptp(nodes, axis=0).max()
        if np.abs(moments / [size**3, size**3, size**3, size**2]).max() > 1e-4:
            raise ShapeError("The mesh has holes, so it has no volume. Export a closed solid.")
    return float(total)


def thickness(shape: Any) -> float:
    """The greatest height of a 2-D shape at any one x, as for an airfoil."""
    paths = [part.path for part in _curves(shape, "thickness", planar=True).parts]
    start, stop = np.concatenate([p[:-1] for p in paths]), np.concatenate([p[1:] for p in paths])
    stations, at = np.unique(np.concatenate([start[:, 0], stop[:, 0]]), return_inverse=True)
    first, last = np.sort(at.reshape(2, -1), axis=0)
    # Every node, and every crossing of a segment with a station strictly between its ends.
    counts = np.maximum(last - first - 1, 0)
    segment = np.repeat(np.arange(len(start)), counts)
    crossed = np.arange(counts.sum()) + (first + 1 - np.cumsum(counts) + counts)[segment]
    origin, step = start[segment], (stop - start)[segment]
    crossings = origin[:, 1] + (stations[crossed] - origin[:, 0]) / step[:, 0] * step[:, 1]
    where = np.concatenate([at, crossed])
    heights = np.concatenate([start[:, 1], stop[:, 1], crossings])
    top, bottom = np.full(len(stations), -np.inf), np.full(len(stations), np.inf)
    np.maximum.at(top, where, heights)
    np.minimum.at(bottom, where, heights)
    return float((top - bottom).max(initial=0))


def curvature(shape: Any) -> float:
    """The greatest curvature of a circle through three nodes in a row.

    The first and last nodes are left out, since an outline usually starts at a corner such as a
    trailing edge.
    """
    greatest = 0.0
    for part in _curves(shape, "curvature", planar=False).parts:
        path = part.path[:-1] if part.closed else part.path
        steps = np.diff(np.pad(path, [(0, 0), (0, 3 - path.shape[1])]), axis=0)
        before, after = steps[:-1], steps[1:]
        lengths = np.linalg.norm([before, after, before + after], axis=2).prod(axis=0)
        turns = 2 * np.linalg.norm(np.cross(before, after), axis=1)
        greatest = (turns[lengths > 0] / lengths[lengths > 0]).max(initial=greatest)
    return float(greatest)


def self_intersections(shape: Any) -> float:
    """At how many places 2-D outlines cross or touch themselves or each other."""
    import shapely

    paths = [part.path for part in _curves(shape, "self_intersections", planar=True).parts]
    lines = shapely.MultiLineString([path for path in paths if len(path) > 1])
    if lines.is_simple:
        return 0.0
    pieces = shapely.get_parts(shapely.node(lines))
    ends = shapely.get_coordinates([shapely.get_point(pieces, 0), shapely.get_point(pieces, -1)])
    _, meeting = np.unique(ends, axis=0, return_counts=True)
    return max(1.0, float(np.count_nonzero(meeting > 2)))


def _curves(shape: Any, measure: str, *, planar: bool) -> Geometry:
    geometry = as_geometry(shape)
    if geometry.is_mesh or (planar and geometry.dimension == 3):
        raise MalformedShape(
            f"`{measure}` needs {'2-D outlines' if planar else 'curves'}. For this shape, compute "
            "it in a measure function of your own."
        )
    return geometry


BUILT_IN: dict[str, Callable[[Any], float]] = {
    measure.__name__: measure
    for measure in (area, perimeter, volume, thickness, curvature, self_intersections)
}
