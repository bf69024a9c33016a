"""Plots of shapes. Each has a budget of nodes, which keeps a page small enough to mail."""

from collections.abc import Mapping

import numpy as np

from eigenshape.arrays import Array
from eigenshape.geometry import Geometry
from eigenshape.report.drawing import beads, placed, scene, trace
from eigenshape.report.figure import BLUE, GREY, INK, ORANGE, Figure, Trace
from eigenshape.shapes.basis import Eigenbasis

VISIBLE = 0.012
"""An eigenshape is magnified until it moves the surface by about this share of the shape's size."""


def overlay(shapes: Mapping[str, Geometry], other: Geometry | None, other_name: str) -> Figure:
    """One shape, or several in turn, over the one that they are compared with."""
    (name, first), most = next(iter(shapes.items())), min(5000, 22_000 // len(shapes))
    data, frames = [trace(first, BLUE, most, name=name if len(shapes) == 1 else "picked")], {}
    if other is not None:
        data.insert(0, trace(other, GREY, max(most, 2000), faint=True, name=other_name))
    if len(shapes) > 1:
        frames = {label: placed(shape, most) for label, shape in shapes.items()}
    drawn = [*shapes.values(), other or first]
    description = " over ".join(each["name"] for each in data[::-1]).capitalize()
    return scene(data, drawn, description, axes=True, frames=frames)


def samples(shapes: list[Geometry]) -> Figure:
    """Outlines all at once, and surfaces one at a time."""
    most = min(2500, 20_000 // len(shapes))
    data = [
        trace(s, GREY, most, opacity=0.3, line={"color": GREY, "width": 1})
        for s in shapes
        if not s.is_mesh
    ]
    frames = {f"design {index + 1}": placed(shape, most) for index, shape in enumerate(shapes)}
    data.append(trace(shapes[0], BLUE, most))
    return scene(data, shapes, "Sample shapes", axes=True, frames=frames)


def eigenshapes(basis: Eigenbasis, weights: Array) -> dict[int, Figure]:
    """By mode: the largest, and the weightiest. A browser allows only a few 3-D views."""
    shape = basis.shape(0 * basis.variances)
    most = 4 if shape is not None and shape.dimension == 3 else 6
    ranked = dict.fromkeys([*range(len(weights))[: most // 2], *np.argsort(-weights).tolist()])
    return {m: figure for m in sorted(list(ranked)[:most]) if (figure := eigenshape(basis, m))}


def eigenshape(basis: Eigenbasis, mode: int) -> Figure | None:
    """The mean shape, moved along one mode. None if the features cannot be drawn."""
    step = np.sqrt(basis.variances) * (np.arange(len(basis.variances)) == mode)
    if (mean := basis.shape(0 * step)) is None:
        return None
    motion = 2 * np.abs(step @ basis.outward(mean)).max()
    wanted = 2 * VISIBLE * mean.extent / motion if motion else 1
    factor = max(each for each in (1, 2, 5, 10, 20, 50, 100, 1000) if each <= max(wanted, 1))
    positions = np.linspace(-2, 2, 5 if mean.is_mesh else 9)
    moved = {f"{k:+g} sd" if k else "mean": basis.shape(k * factor * step) for k in positions}
    shapes = {label: shape for label, shape in moved.items() if shape is not None}
    most = 900 if mean.is_mesh else 500
    return scene(
        [trace(mean, GREY, most, faint=True), trace(mean, BLUE, most)],
        list(shapes.values()),
        f"Eigenshape {mode + 1}" + (f", magnified {factor} times" if factor > 1 else ""),
        axes=False,
        frames={label: placed(shape, most) for label, shape in shapes.items()},
        start=len(shapes) - 1,
    )


def surface_map(shape: Geometry, gain: Array, scale: float, description: str, most: int) -> Figure:
    """`gain` (nodes,) is positive where moving outward helps. Its colour is full at `scale`."""
    colours = {
        "colorscale": [[0, ORANGE], [0.5, "#e9ecf0"], [1, BLUE]],
        "cmin": -1,
        "cmax": 1,
        "showscale": False,
    }
    intensity = gain / (scale or 1)
    if shape.is_mesh:
        data: list[Trace] = [trace(shape, GREY, most) | placed(shape, most, intensity) | colours]
    else:
        fields = beads(shape, intensity, 700)
        marker = colours | {"color": fields.pop("intensity"), "size": 13 - 3 * shape.dimension}
        outline = trace(shape, INK, 400, line={"color": GREY, "width": 1})
        data = [outline, outline | fields | {"mode": "markers", "marker": marker}]
    return scene(data, [shape], description, axes=False)
