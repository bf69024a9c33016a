"""Which modes are selected on the heart-rectangle, whose cost ignores where the shape sits."""

from functools import partial

import numpy as np

import eigenshape as es
from benchmarks.case import Array
from benchmarks.problems.analytic import HEART40, heart40_cost
from benchmarks.published.page import Report, rounded, table

SIZES, REPEATS = (20, 50, 100), 10
BOUNDS = list(zip(HEART40.lower, HEART40.upper, strict=True))


def centred(x: Array) -> Array:
    """The first two parameters place the rectangle's centre, not its corner."""
    return HEART40.shape(x) - x[2:4] / 2


SHAPES = {"centre": centred, "corner": HEART40.shape}


def selected(anchor: str) -> dict:
    basis = es.Eigenbasis.fit(SHAPES[anchor], BOUNDS, samples=5000)
    model = es.Regressor("active", shape=SHAPES[anchor], bounds=BOUNDS, basis=basis)
    active = []
    for size in SIZES:
        units = np.random.default_rng([1, size]).random((REPEATS, size, len(BOUNDS)))
        fits = (model.fit(x, [*map(heart40_cost, x)]) for x in HEART40.from_unit(units))
        active.append([fit.active_.tolist() for fit in fits])
    links = np.corrcoef(basis.sample_points[:, 2:4], basis.sample_coordinates[:, :2], rowvar=False)
    return {
        "variance": rounded(basis.variances[:2].sum() / basis.total_variance),
        "size": rounded((links[:2, 2:] ** 2).sum() / 2),
        "active": active,
    }


JOBS = {anchor: partial(selected, anchor) for anchor in SHAPES}


def report(results: dict) -> Report:
    rows = [
        [
            anchor,
            f"{results[anchor]['variance']:.1%}",
            f"{results[anchor]['size']:.1%}",
            size,
            *(sum(mode in modes for modes in repeats) for mode in range(4)),
            f"{np.mean([sum(mode >= 4 for mode in modes) for modes in repeats]):.1f}",
        ]
        for anchor in SHAPES
        for size, repeats in zip(SIZES, results[anchor]["active"], strict=True)
    ]
    header = ["Placed by its", "Variance in modes 1-2", "Width and height that they explain", "n"]
    return {"selection": table([*header, "Mode 1", "2", "3", "4", "Other modes, mean"], rows)}
