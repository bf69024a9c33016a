"""The pole of a dipole magnet, with the field in its gap by boundary elements. Lengths in mm."""

import numpy as np

from benchmarks.case import Array, box, scalar_case
from benchmarks.problems.curves import ALONG, midpoints, spline_basis

HALF_GAP, HALF_WIDTH, BACK = 25.0, 65.0, 125.0
FACE_BASIS = spline_basis(ALONG, 18)
# The side's panels shrink towards the pole's edge, where the flux gathers.
SIDE = np.linspace(0, 1, 17)[1:] ** 2
ANGLE = np.linspace(0, np.pi / 2, 25)
GOOD_FIELD_RIM = 45 * np.cos(ANGLE) + 15j * np.sin(ANGLE)


def pole18_shape(x: Array) -> Array:
    """Half of the upper pole's face: flat, with a spline of shims."""
    return np.c_[HALF_WIDTH * ALONG, HALF_GAP + FACE_BASIS @ x]


def whole_outline(face: Array) -> Array:
    """The face, the side and the back, as x + iy."""
    nodes = face @ [1, 1j]
    side = nodes[-1] + 1j * (BACK - nodes[-1].imag) * SIDE
    return np.r_[nodes, side, np.linspace(HALF_WIDTH, 0, 7)[1:] + 1j * BACK]


def gap_field(outline: Array, points: Array) -> Array:
    """Hx + iHy between poles of unsaturated iron, at scalar potentials of 1 above and -1 below.

    The outline is the right half of the upper pole. Each panel bears an even magnetic charge.
    """
    quarters = np.array([outline, -outline.conj(), outline.conj(), -outline])
    signs = np.array([1, 1, -1, -1])
    steps = np.diff(quarters)
    tangents = steps / np.abs(steps)

    def from_panel_ends(z: Array) -> tuple[Array, Array]:
        start = (z[:, None, None] - quarters[:, :-1]) / tangents
        return start, start - np.abs(steps)

    # The integral of log distance along a panel, less a constant that the images cancel.
    start, end = from_panel_ends(midpoints(outline))
    potentials = signs @ (start * np.log(start) - end * np.log(end)).real
    charges = np.linalg.solve(potentials, np.ones(len(potentials)))
    start, end = from_panel_ends(points)
    return -(signs @ (np.log(start / end) / tangents) @ charges).conj()


def pole18_cost(x: Array) -> float:
    """The root-mean-square field error around the beam's 90 x 30 ellipse, in parts in 10,000."""
    field = gap_field(whole_outline(pole18_shape(x)), np.r_[0, GOOD_FIELD_RIM])
    return float(1e4 * np.sqrt(np.mean(np.abs(field[1:] / field[0] - 1) ** 2)))


POLE18 = scalar_case("pole18", box((18, -2, 2)), pole18_shape, pole18_cost)
