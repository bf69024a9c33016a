"""Shapes whose cost is a formula."""

import numpy as np

from benchmarks.case import Array, Case, Outputs, box, scalar_case
from benchmarks.problems.curves import bumps, segment_lengths, swept_area

ANGLE = np.linspace(0, 2 * np.pi, 64, endpoint=False)


def circle39_shape(x: Array) -> Array:
    """A circle whose centre and radius are each the sum of 13 parameters."""
    s, t, r = x.reshape(3, 13).sum(axis=1)
    return np.c_[s + r * np.cos(ANGLE), t + r * np.sin(ANGLE)]


def circle39_cost(x: Array) -> float:
    s, t, r = x.reshape(3, 13).sum(axis=1)
    return float((np.pi * r**2 - 5.0) ** 2 / 10 + np.hypot(s - 3.1, t - 1.9))


def heart40_shape(x: Array) -> Array:
    """A rectangle (corner, width, height) with 9 nodes a side pushed along the normal."""
    corners = x[:2] + np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * x[2:4]
    normals = np.array([[0, -1], [1, 0], [0, 1], [-1, 0]])
    along = np.linspace(0, 1, 10, endpoint=False)[None, :, None]
    sides = corners[:, None] * (1 - along) + np.roll(corners, -1, axis=0)[:, None] * along
    push = np.c_[np.zeros(4), x[4:].reshape(4, 9)]
    return (sides + push[:, :, None] * normals[:, None]).reshape(40, 2)


ARCH = np.sin(np.pi * np.arange(1, 10) / 10)
HEART = heart40_shape(np.r_[0, 0, 2.2, 1.8, -0.03 * ARCH, 0.09 * ARCH, 0.09 * ARCH, -0.03 * ARCH])


def heart40_cost(x: Array) -> float:
    """Squared nodal distance to the target, wherever the shape sits."""
    return float(((heart40_shape(x) - x[:2] - HEART) ** 2).sum())


AXIS = np.linspace(0, 1, 101)
AXIS_BUMPS = bumps(AXIS, 29, 0.06) * np.sqrt(4 * AXIS * (1 - AXIS))[:, None]


def catenoid29_shape(x: Array) -> Array:
    return np.c_[AXIS, 1 + AXIS_BUMPS @ x]


def catenoid29_area(x: Array) -> float:
    """Area of the surface of revolution between two unit rings one unit apart."""
    curve = catenoid29_shape(x)
    return float(np.pi * (curve[1:, 1] + curve[:-1, 1]) @ segment_lengths(curve))


LOBE_ANGLES = np.linspace(0, 2 * np.pi, 14, endpoint=False)
LOBES = np.exp(12 * (np.cos(ANGLE[:, None] - LOBE_ANGLES) - 1))
CHOKE_AREA = 2.97  # a third of the box lies below it


def choke16_shape(x: Array) -> Array:
    """A duct's section: an ellipse with 14 lobes, which the baseline sets to a three-fold wave."""
    radius = 1 + LOBES @ (x[2:] + 0.05 * np.cos(3 * LOBE_ANGLES))
    return radius[:, None] * np.c_[x[0] * np.cos(ANGLE), x[1] * np.sin(ANGLE)]


def choke16_solve(x: Array) -> Outputs | None:
    """The wetted perimeter. Too small a section chokes the flow, and the run fails."""
    wall = choke16_shape(x)[np.r_[: len(ANGLE), 0]]
    if swept_area(wall) < CHOKE_AREA:
        return None
    return {"perimeter": float(segment_lengths(wall).sum())}


CIRCLE39 = scalar_case(
    "circle39", box((26, 0, 0.4), (13, 0.02, 0.25)), circle39_shape, circle39_cost
)
HEART40 = scalar_case(
    "heart40", box((2, -1, 1), (2, 1.5, 2.5), (36, -0.1, 0.1)), heart40_shape, heart40_cost
)
CATENOID29 = scalar_case("catenoid29", box((29, -0.1, 0.1)), catenoid29_shape, catenoid29_area)
CHOKE16 = Case(
    "choke16",
    *box((1, 0.8, 1.8), (1, 0.5, 1.3), (14, -0.1, 0.1)),
    choke16_shape,
    choke16_solve,
    minimize=("perimeter",),
    can_fail=True,
    # Of all polygons with so many sides and this area, the regular one is the shortest.
    optimum=float(np.sqrt(4 * len(ANGLE) * np.tan(np.pi / len(ANGLE)) * CHOKE_AREA)),
)
