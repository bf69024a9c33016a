"""Shapes as Python gives them: arrays, lists, dicts, shapely geometries, meshes and paths."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from eigenshape.formats.geometry.files import read_geometry
from eigenshape.geometry import Geometry, Part, checked_nodes, mesh_part


def as_geometry(shape: Any) -> Geometry:
    """The normal form of a shape. It shares no memory with arrays that the caller may reuse."""
    return shape if isinstance(shape, Geometry) else Geometry.of(_parts(shape, ""))


def _parts(shape: Any, label: str) -> Iterator[Part]:
    if isinstance(shape, np.ndarray) and shape.ndim != 3:
        yield Part(checked_nodes(shape), label=label)
    elif isinstance(shape, Geometry):
        yield from (replace(part, label=label or part.label) for part in shape.parts)
    elif isinstance(shape, str | os.PathLike):
        yield from _parts(read_geometry(shape), label)
    elif isinstance(shape, Mapping):
        for name, piece in shape.items():
            yield from _parts(piece, str(name))
    elif hasattr(shape, "geom_type"):
        yield from _shapely_parts(shape, label)
    elif hasattr(shape, "vertices") and hasattr(shape, "faces"):
        yield mesh_part(shape.vertices, shape.faces, label)
    elif hasattr(shape, "geometry") and hasattr(shape, "dump"):  # a trimesh scene
        yield from _parts(list(shape.dump()), label)
    elif _is_vertices_and_faces(shape):
        yield mesh_part(shape[0], shape[1], label)
    elif isinstance(shape, list | tuple | np.ndarray) and not (len(shape) and _is_flat(shape[0])):
        for piece in shape:
            yield from _parts(piece, label)
    else:
        yield Part(checked_nodes(shape), label=label)


def _is_flat(item: Any) -> bool:
    """Whether an item of a list is a number or a node, not a part."""
    if isinstance(item, list | tuple) or np.ndim(item) == 1:
        return len(item) > 0 and np.isscalar(item[0])
    return np.isscalar(item) and not isinstance(item, str)


def _is_vertices_and_faces(shape: Any) -> bool:
    if not isinstance(shape, list | tuple) or len(shape) != 2:
        return False
    try:
        vertices, faces = np.asarray(shape[0]), np.asarray(shape[1])
    except ValueError:
        return False
    return (
        vertices.shape[1:] == (3,) and faces.shape[1:] in [(3,), (4,)] and faces.dtype.kind in "iu"
    )


def _shapely_parts(shape: Any, label: str) -> Iterator[Part]:
    if shape.is_empty:
        return
    if hasattr(shape, "geoms"):
        for piece in shape.geoms:
            yield from _shapely_parts(piece, label)
    elif shape.geom_type == "Polygon":
        for ring in [shape.exterior, *shape.interiors]:
            yield from _shapely_parts(ring, label)
    else:
        yield Part(checked_nodes(shape.coords), label=label, open=not shape.is_closed)
