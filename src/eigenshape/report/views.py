"""Plots of shapes."""

import numpy as np

from eigenshape.report.drawing import placed, scene, trace
from eigenshape.report.figure import BLUE, GREY, Figure
from eigenshape.shapes.basis import Eigenbasis
from eigenshape.shapes.geometry import Geometry

DEVIATIONS = [-2, -1.5, -1, -0.5, 0, 0.5, 1, 1.5, 2]
VISIBLE = 0.012
"""An eigenshape is magnified until it moves the surface by about this share of the shape's size."""


def overlay(shape: Geometry, name: str, other: Geometry | None, other_name: str) -> Figure:
    """A shape over the one that it is compared with."""
    most, shapes = 6000 if shape.is_mesh else 3000, [shape]
    data = [trace(shape, BLUE, most, name=name)]
    if other is not None:
        shapes.append(other)
        data.insert(0, trace(other, GREY, most, faint=True, name=other_name))
    return scene(data, shapes, " over ".join(each["name"] for each in data[::-1]), axes=True)


def magnification(basis: Eigenbasis, mode: int) -> int:
    size = basis.feature_map.reference.extent
    wanted = VISIBLE * size / (2 * np.sqrt(basis.variances[mode]))
    return max(factor for factor in (1, 2, 5, 10, 20, 50, 100, 1000) if factor <= max(wanted, 1))


def eigenshape(basis: Eigenbasis, mode: int) -> Figure:
    """The mean shape, moved along one mode by so many standard deviations."""
    factor = magnification(basis, mode)
    step = factor * np.sqrt(basis.variances) * (np.arange(len(basis.variances)) == mode)
    reference = basis.feature_map.reference
    shapes = {f"{k:+g} sd": reference.moved(basis.inverse_transform(k * step)) for k in DEVIATIONS}
    mean = shapes["+0 sd"]
    return scene(
        [trace(mean, GREY, 600, faint=True), trace(mean, BLUE, 600)],
        list(shapes.values()),
        f"Eigenshape {mode + 1}" + (f", magnified {factor} times" if factor > 1 else ""),
        axes=False,
        frames={label: placed(shape, 600) for label, shape in shapes.items()},
        start=len(shapes) - 1,
    )
