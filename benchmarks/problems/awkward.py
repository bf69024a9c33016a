"""Problems that work against a search that starts at the baseline and trusts the shape."""

from collections.abc import Callable

import numpy as np

from benchmarks.case import Array, box, scalar_case
from benchmarks.problems.curves import ALONG, midpoints, segment_lengths, spline_basis

# Lubrication: a poor, rough baseline ------------------------------------------------------------

PAD_BASIS = spline_basis(ALONG, 22)
SCORES = 0.35 * np.sin(2.1 * np.arange(22))


def bearing22_shape(x: Array) -> Array:
    """The oil film under a thrust pad, 1 at its thinnest. The baseline is flat and scored."""
    film = PAD_BASIS @ (SCORES + x)
    return np.c_[20 * ALONG, 1 + film - film.min()]


def bearing_load(film: Array) -> float:
    """The load by Reynolds' equation, (h^3 p')' = 6 h'. The oil cannot bear suction."""
    h = midpoints(film)
    flow = np.sum(h**-2) / np.sum(h**-3)
    pressure = np.r_[0, np.cumsum(6 * (h - flow) / h**3) * ALONG[1]]
    return float(np.trapezoid(np.maximum(pressure, 0), ALONG))


def bearing22_cost(x: Array) -> float:
    """Minus the load."""
    return -bearing_load(bearing22_shape(x)[:, 1])


# Seismology: several basins, the best far from the baseline -------------------------------------

RAY_BASIS = spline_basis(ALONG, 21)[:, 1:-1]
SAG = 1 - (2 * ALONG - 1) ** 6
FAST_BEDS = np.array([[0.08, 0.1, 0.15], [0.55, 0.12, 0.45], [-0.75, 0.15, 1.2]])


def ray20_shape(x: Array) -> Array:
    """A path between two boreholes: an overall sag and a 19-point spline."""
    return np.c_[4 * ALONG, x[0] * SAG + RAY_BASIS @ x[1:]]


def rock_speed(height: Array) -> Array:
    level, thickness, gain = FAST_BEDS.T
    return 1 + np.exp(-0.5 * ((height[:, None] - level) / thickness) ** 2) @ gain


def travel_time(path: Array, speed: Callable[[Array], Array] = rock_speed) -> float:
    """By Fermat's principle each local minimum is a ray; each fast bed guides one."""
    return float(np.sum(segment_lengths(path) / speed(midpoints(path[:, 1]))))


# Circuits: the shape says nothing about the cost ------------------------------------------------

ORDER = 11
FREQUENCIES = np.linspace(0.05, 2, 40)
HOUSING_BASIS = spline_basis(ALONG, 9)


def filter20_shape(x: Array) -> Array:
    """The lid of the filter's housing, which the circuit does not feel."""
    return np.c_[4 * ALONG, HOUSING_BASIS @ x[ORDER:]]


def transmission(elements: Array) -> Array:
    """The share of power that passes a ladder of inductors and capacitors between 1-ohm ends."""
    voltage = current = np.ones(len(FREQUENCIES), complex)
    for index, element in enumerate(elements):
        if index % 2:
            current = current + 1j * FREQUENCIES * element * voltage
        else:
            voltage = voltage + 1j * FREQUENCIES * element * current
    return 4 / np.abs(voltage + current) ** 2


def filter20_cost(x: Array) -> float:
    """The root-mean-square distance from Butterworth's response; x holds log element values."""
    wanted = 1 / (1 + FREQUENCIES ** (2 * ORDER))
    return float(np.sqrt(np.mean((transmission(np.exp(x[:ORDER])) - wanted) ** 2)))


BEARING22 = scalar_case("bearing22", box((22, -0.8, 0.8)), bearing22_shape, bearing22_cost)
RAY20 = scalar_case(
    "ray20", box((1, -1, 1), (19, -0.2, 0.2)), ray20_shape, lambda x: travel_time(ray20_shape(x))
)
FILTER20 = scalar_case(
    "filter20", box((ORDER, -1.4, 1.0), (9, 0.5, 1.5)), filter20_shape, filter20_cost
)
