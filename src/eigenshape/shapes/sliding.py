"""Nodes that slide along a smooth curve, as a NURBS curve's do when its weights change.

Sliding changes the nodes but not the shape, so such a curve is resampled by arc length.
"""

from collections.abc import Sequence

import numpy as np

from eigenshape.arrays import Array
from eigenshape.geometry import Geometry

MOST_KEPT = 2 / 3
"""Curves are resampled if that leaves at most this share of their variance."""

LEADING_MODES = 3

SHARPEST_TURN = np.radians(30)


def fractions(nodes: Array) -> Array:
    """How far along the curve each node lies, from 0 to 1."""
    lengths = np.r_[0, np.cumsum(np.linalg.norm(np.diff(nodes, axis=0), axis=1))]
    return np.asarray(lengths / (lengths[-1] or 1))


def resampled(nodes: Array, stations: Array) -> Array:
    along = fractions(nodes)
    return np.column_stack([np.interp(stations, along, column) for column in nodes.T])


def stations_for(shapes: Sequence[Geometry]) -> Array:
    """The fractions at which to resample shapes with matching nodes; none if they do not slide."""
    if shapes[0].is_mesh or len(shapes[0].parts) > 1 or len(shapes) <= 2 * LEADING_MODES:
        return np.empty(0)
    curves = np.array([shape.nodes for shape in shapes])
    stations = np.mean([fractions(curve) for curve in curves], axis=0)
    before, after = map(_variances, (curves, np.array([resampled(c, stations) for c in curves])))
    # A bump that travels along the curve loses variance too, but spreads it over more modes.
    is_simpler = all(
        after[first:].sum() < MOST_KEPT * before[first:].sum() for first in (0, LEADING_MODES)
    )
    # If nothing else changes, the sliding must be what matters.
    is_left = after.sum() > 1e-4 * before.sum()
    is_smooth = not _has_corner(curves.mean(axis=0))
    return stations if is_simpler and is_left and is_smooth else np.empty(0)


def _variances(curves: Array) -> Array:
    table = (curves - curves.mean(axis=0)).reshape(len(curves), -1)
    return np.linalg.eigvalsh(table @ table.T)[::-1]


def _has_corner(nodes: Array) -> bool:
    """Resampling would cut it off."""
    steps = np.diff(nodes, axis=0)
    lengths = np.linalg.norm(steps, axis=1)
    ahead = np.sum(steps[1:] * steps[:-1], axis=1)
    return bool(np.any(ahead <= np.cos(SHARPEST_TURN) * lengths[1:] * lengths[:-1]))
