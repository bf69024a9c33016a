"""How many modes a circle of few parameters needs under each feature map."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

import eigenshape as es
from benchmarks.case import Array
from benchmarks.problems.analytic import ANGLE, CIRCLE39
from benchmarks.published.page import Report, rounded, table

MAPS = {
    "indicator": "Characteristic function",
    "signed_distance": "Signed distance",
    "contour": "Contour",
}
PARAMETERS = (1, 2, 3, 39)
RING = np.column_stack([np.cos(ANGLE), np.sin(ANGLE)])


def circle(x: Array) -> Array:
    """The radius, and then as much of the centre as is given."""
    return np.pad(x[1:], (0, 3 - len(x))) + x[0] * RING


def spectrum(features: str, parameters: int) -> dict:
    shape, bounds = circle, [(0.5, 1.5), (-0.5, 0.5), (-0.5, 0.5)][:parameters]
    if parameters == 39:
        shape, bounds = CIRCLE39.shape, list(zip(CIRCLE39.lower, CIRCLE39.upper, strict=True))
    basis = es.Eigenbasis.fit(shape, bounds, features, explained=0.9999, max_modes=100)
    leading = basis.sample_coordinates[:200, :3]
    points = np.column_stack([basis.sample_points[:200, 0], leading])
    return {
        "modes": len(basis.variances),
        "kept": rounded(basis.variances.sum() / basis.total_variance),
        "shares": rounded(basis.spectrum[:20] / basis.total_variance),
        "points": rounded(np.pad(points, ((0, 0), (0, 3 - leading.shape[1]))), 3),
    }


JOBS = {f"{name} {d}": partial(spectrum, name, d) for name in MAPS for d in PARAMETERS}


def report(results: dict) -> Report:
    def cell(result: dict) -> str:
        return f"{'' if result['kept'] >= 0.9999 else 'over '}{result['modes']}"

    rows = [[title, *(cell(results[f"{m} {d}"]) for d in PARAMETERS)] for m, title in MAPS.items()]
    spectra = Figure(figsize=(9, 2.6), layout="constrained")
    clouds = Figure(figsize=(7.5, 7), layout="constrained")
    panels = spectra.subplots(1, 3, sharey=True)
    for column, (name, title) in enumerate(MAPS.items()):
        for row, d in enumerate(PARAMETERS):
            result = results[f"{name} {d}"]
            shares = np.array([share for share in result["shares"] if share > 1e-12])
            panels[column].semilogy(1 + np.arange(len(shares)), shares, ".-", label=f"d = {d}")
            if d <= 3:
                radius, *coordinates = np.transpose(result["points"])
                axes = clouds.add_subplot(3, 3, 3 * row + column + 1, projection="3d")
                axes.scatter(*coordinates, c=radius, s=6, depthshade=False)
                axes.set(xticks=[], yticks=[], zticks=[])
                axes.set_title(f"{title}, d = {d}", fontsize="medium")
        panels[column].set(title=title, xlabel="mode", xlim=(0, 21), xticks=[1, 5, 10, 15, 20])
    panels[0].set_ylabel("share of the variance")
    panels[-1].legend(frameon=False)
    header = ["Map", *(f"d = {d}" for d in PARAMETERS)]
    return {"circles": table(header, rows), "spectra": spectra, "coordinates": clouds}
