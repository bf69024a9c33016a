"""Geometry as traces: outlines in the plane, curves and surfaces in space."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from eigenshape.arrays import Array, Indices
from eigenshape.geometry import Geometry
from eigenshape.report.figure import Figure, Trace, axis, layout

SURFACE = "#5b9fe3"
"""Lighter than a line's blue, so that shading shows."""


def trace(shape: Geometry, colour: str, most: int, *, faint: bool = False, **more: Any) -> Trace:
    """A `faint` shape is the one to compare with: dashed, or seen through."""
    style: Trace = {"hoverinfo": "skip"}
    if shape.is_mesh:
        style |= {
            "type": "mesh3d",
            "color": colour if faint else SURFACE,
            "opacity": 0.35 if faint else 1,
            "flatshading": True,
            "lighting": {"ambient": 0.42, "diffuse": 0.55, "specular": 0, "facenormalsepsilon": 0},
            "lightposition": {"x": 0, "y": 0, "z": -1e5},
            "showlegend": "name" in more,
        }
    else:
        width = (1.5 if faint else 2.2) * (shape.dimension - 1)
        style |= {
            "type": "scatter" if shape.dimension == 2 else "scatter3d",
            "mode": "lines",
            "line": {"color": colour, "width": width, "dash": "dot" if faint else "solid"},
        }
        if shape.dimension == 2:
            style["line"]["simplify"] = False
    return style | placed(shape, most) | more


def placed(shape: Geometry, most: int, values: Array | None = None) -> Trace:
    """The fields that say where a shape is, by about `most` nodes, with `values` as intensity."""
    columns = shape.nodes if values is None else np.column_stack([shape.nodes, values])
    fields: Trace = {}
    if shape.is_mesh:
        columns, faces = _coarse_surface(columns, shape.faces, most)
        fields = dict(zip("ijk", faces.T.astype(np.uint16), strict=True))
    else:
        columns = _coarse_curves(columns, shape, most)
    return fields | _named(columns, shape.dimension)


def beads(shape: Geometry, values: Array, count: int) -> Trace:
    """As `placed`, for points spread evenly along curves, so that they read as a band."""
    columns = _coarse_curves(np.column_stack([shape.nodes, values]), shape, len(values))
    lengths = np.nan_to_num(np.linalg.norm(np.diff(columns[:, :-1], axis=0), axis=1))
    along = np.r_[0, lengths.cumsum()]
    spots = (np.arange(count) + 0.5) / count * along[-1]
    return _named(np.column_stack([np.interp(spots, along, c) for c in columns.T]), shape.dimension)


def _named(columns: Array, dimension: int) -> Trace:
    names = [*"xyz"[:dimension], "intensity"]
    return dict(zip(names, columns.T.astype(np.float32), strict=False))


def _coarse_curves(columns: Array, shape: Geometry, most: int) -> Array:
    """The curves one after another, with a row of NaN between them."""
    share, pieces = min(most / len(columns), 1), []
    for part, rows in zip(shape.parts, np.split(columns, np.cumsum(shape.sizes)), strict=False):
        count = min(len(rows), max(round(share * len(rows)), 16))
        kept = rows[np.linspace(0, len(rows) - 1, count).round().astype(int)]
        pieces += [kept, kept[: int(part.closed)], np.full_like(kept[:1], np.nan)]
    return np.concatenate(pieces[:-1])


def _coarse_surface(columns: Array, faces: Indices, most: int) -> tuple[Array, Indices]:
    """Nodes that share a cell of a grid become one. The cells are as flat as the shape is."""
    if len(columns) <= most:
        return columns, faces
    nodes = columns[:, :3]
    unit = (nodes - nodes.min(axis=0)) / np.maximum(np.ptp(nodes, axis=0), 1e-300)
    cells = 2 * most**0.5
    while True:
        keys = (unit * cells).round() @ [1, 2**16, 2**32]
        _, merged, counts = np.unique(keys, return_inverse=True, return_counts=True)
        if len(counts) <= most:
            break
        cells *= 0.95 * (most / len(counts)) ** 0.5
    means = np.column_stack([np.bincount(merged, column) / counts for column in columns.T])
    corners = merged[faces]
    corners = corners[(corners != np.roll(corners, 1, axis=1)).all(axis=1)]
    return means, corners[np.unique(np.sort(corners, axis=1), axis=0, return_index=True)[1]]


def scene(
    data: list[Trace], shapes: Sequence[Geometry], description: str, *, axes: bool, **more: Any
) -> Figure:
    """True to scale, and with room for all the `shapes`, so that the view stays put."""
    low = np.min([shape.nodes.min(axis=0) for shape in shapes], axis=0)
    high = np.max([shape.nodes.max(axis=0) for shape in shapes], axis=0)
    room = 0.03 * (float((high - low).max()) or 1)
    ranges, sizes = np.column_stack([low - room, high + room]).tolist(), high - low + 2 * room
    settings: dict[str, Any] = {"showlegend": any("name" in each for each in data)}
    if len(sizes) == 2:
        aspect = float(np.clip(sizes[0] / sizes[1], 1.3, 3.2))
        settings["xaxis"] = axis(range=ranges[0], visible=axes)
        settings["yaxis"] = axis(range=ranges[1], visible=axes, scaleanchor="x")
    else:
        aspect, ratios = 1.4, ((1.7 if axes else 1.85) * sizes / np.linalg.norm(sizes)).tolist()
        settings["uirevision"] = "kept"
        settings["scene"] = {
            f"{name}axis": {"range": ends, "visible": axes, "nticks": 5, "showspikes": False}
            for name, ends in zip("xyz", ranges, strict=True)
        } | {
            "aspectmode": "manual",
            "aspectratio": dict(zip("xyz", ratios, strict=True)),
            "camera": {
                "eye": dict(zip("xyz", [1.1, -1.35, 0.85], strict=True)),
                "center": {"x": 0, "y": 0, "z": -0.15 * axes},
            },
        }
    return Figure(data, layout(**settings), description, aspect, **more)
