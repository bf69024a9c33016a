"""Whether a node is the same point of the shape in every design. Equal counts do not prove it."""

from collections.abc import Sequence

import numpy as np
import scipy

from eigenshape.arrays import Array
from eigenshape.geometry import Geometry
from eigenshape.shapes.dependence import Polynomial
from eigenshape.shapes.features.contour import same_nodes
from eigenshape.shapes.skin import Skin, unit

CELLS = 500
"""How many segments or faces are looked at."""


def corresponds(points: Array, shapes: Sequence[Geometry], nudged: Geometry | None) -> bool:
    """`nudged` is the first design built again with the slightest change, if it can be."""
    first = shapes[0]
    if not all(same_nodes(shape, first) for shape in [*shapes, nudged or first]):
        return False
    if nudged and np.abs(nudged.nodes - first.nodes).max() > 1e-4 * first.extent:
        return False
    cells = Skin.of(first).cells
    if first.is_mesh and len(first.nodes) >= cells.size > 3:
        return False  # loose triangles, which may come in any order
    cells = cells[:: -(-len(cells) // CELLS)]
    corners = np.array([shape.nodes[cells] for shape in shapes])
    regression = Polynomial(points)
    if regression.is_possible:
        left = regression.residuals(corners.reshape(len(shapes), -1)).reshape(corners.shape)
        is_erratic = bool(np.mean(left**2) > 0.1 * corners.var(axis=0).mean())
    else:
        left, is_erratic = _beyond_affine(corners), nudged is None
    steps = corners[:, :, 1] - corners[:, :, 0]
    if is_erratic and (_turns_about(steps) or _parts_change_places(shapes)):
        return False
    return bool(nudged or first.is_mesh or not _slides(steps, left))


def _beyond_affine(corners: Array) -> Array:
    """What is left of each shape after the best affine image of their mean."""
    nodes = corners.reshape(len(corners), -1, corners.shape[-1])
    nodes = nodes - nodes.mean(axis=1, keepdims=True)
    mean = nodes.mean(axis=0)
    return np.asarray(nodes - mean @ (np.linalg.pinv(mean) @ nodes)).reshape(corners.shape)


def _turns_about(steps: Array) -> bool:
    """As when an outline starts at another node, or runs the other way."""
    directions = unit(steps)
    agreement = np.einsum("nci,ci->nc", directions, unit(np.median(directions, axis=0)))
    real = np.linalg.norm(steps, axis=2) > 0
    return bool(np.any(((agreement < 0.3) & real).mean(axis=1) > 0.3))


def _parts_change_places(shapes: Sequence[Geometry]) -> bool:
    places = np.array([[np.r_[p.nodes.min(0), p.nodes.max(0)] for p in s.parts] for s in shapes])
    usual = np.quantile(places, 0.5, axis=0, method="lower")
    nearest = scipy.spatial.cKDTree(usual).query(places)[1]
    return bool((nearest != np.arange(len(usual))).any())


def _slides(steps: Array, left: Array) -> bool:
    """Whether what the parameters leave unexplained is mostly a shift along the curve."""
    lengths = np.linalg.norm(steps, axis=2).mean(axis=0) + 1e-300
    for shift in (left[:, :, 0], left[:, :, 1] - left[:, :, 0]):
        along = np.mean(np.einsum("nci,nci->nc", shift, unit(steps)) ** 2, axis=0)
        across = np.mean(np.sum(shift**2, axis=2), axis=0) - along
        if np.median(np.sqrt(along) / lengths) > 0.05 and np.mean(along > 4 * across) > 0.5:
            return True
    return False
