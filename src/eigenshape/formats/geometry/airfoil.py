"""Airfoils in Selig order: from the trailing edge over the top, and back underneath."""

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import ShapeError

FEWEST_POINTS = 8


def from_two_sides(rows: Array) -> Array | None:
    """One loop from two sides that are listed the same way, as in Lednicer's format, or None."""
    if rows.shape[1] != 2 or len(rows) < FEWEST_POINTS:
        return None
    counts, rest = rows[0], rows[1:]
    if not (counts % 1).any() and counts.min() > 1:
        if counts.sum() == len(rest) and (joined := _joined(rest)) is not None:
            return joined
        if counts.min() > 2 * np.abs(rest).max() and _joined(rest) is not None:
            raise ShapeError(
                f"The file announces {counts[0]:.0f} and {counts[1]:.0f} points, and has "
                f"{len(rest)} in all. Restore the missing ones, or mend the counts."
            )
    return _joined(rows)


def _joined(nodes: Array) -> Array | None:
    chord = np.ptp(nodes[:, 0])
    steps = np.diff(nodes[:, 0])
    jump = int(np.argmax(np.abs(steps)))
    first, second = nodes[: jump + 1], nodes[jump + 1 :]
    if min(len(first), len(second)) < 3 or abs(steps[jump]) < 0.8 * chord:
        return None
    if steps[jump] > 0:
        first, second = first[::-1], second[::-1]
    gaps = np.linalg.norm(first[[0, -1]] - second[[0, -1]], axis=1)
    if gaps[0] > 0.03 * chord or gaps[1] > 0.25 * chord:
        return None
    return np.concatenate([first[::-1], second[1:] if gaps[0] == 0 else second])


def is_slender_loop(nodes: Array) -> bool:
    """Whether x runs once to the far end and once back, around a shape wider than it is high."""
    if nodes.shape[1] != 2 or len(nodes) < FEWEST_POINTS:
        return False
    chord, height = np.ptp(nodes, axis=0)
    travel = np.abs(np.diff(nodes[:, 0])).sum()
    return bool(height < 0.8 * chord and 1.5 * chord < travel < 2.2 * chord)


def in_selig_order(nodes: Array, is_airfoil_file: bool) -> Array:
    """Other outlines stay as they are. In a general table, a unit chord tells an airfoil."""
    nose, tail = nodes[:, 0].min(), nodes[:, 0].max()
    has_unit_chord = abs(nose) < 0.02 and abs(tail - 1) < 0.02
    if not (is_slender_loop(nodes) and (is_airfoil_file or has_unit_chord)):
        return nodes
    ends = (nodes[[0, -1], 0] - nose) / (tail - nose)
    if has_unit_chord and ends.max() > 0.98 and ends.min() < 0.9:
        raise ShapeError(
            f"One side of the airfoil stops at x = {nodes[[0, -1], 0].min():.3f}, short of the "
            "trailing edge. Add the missing points."
        )
    x, y = nodes.T
    if x @ np.roll(y, -1) < y @ np.roll(x, -1):
        nodes = nodes[::-1]
    if ends.max() < 0.1:
        loop = nodes[:-1] if np.array_equal(nodes[0], nodes[-1]) else nodes
        last = np.flatnonzero(loop[:, 0] == tail)
        nodes = np.concatenate([loop[last[-1] :], loop[: last[0] + 1]])
        if len(last) == 1 and _has_blunt_edge(nodes):
            nodes = nodes[1:] if _is_steep(nodes[1] - nodes[0]) else nodes[:-1]
    return nodes


def _has_blunt_edge(nodes: Array) -> bool:
    return _is_steep(nodes[1] - nodes[0]) != _is_steep(nodes[-1] - nodes[-2])


def _is_steep(step: Array) -> bool:
    return bool(abs(step[1]) > 2 * abs(step[0]))
