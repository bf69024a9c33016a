"""Quick problems from five more fields, to check that a method carries over."""

import numpy as np
from scipy.linalg import eigh_tridiagonal, solveh_banded

from benchmarks.case import Array, box, scalar_case
from benchmarks.problems.curves import ALONG, midpoints, segment_lengths, spline_basis

# Buckling ---------------------------------------------------------------------------------------

COLUMN_BASIS = spline_basis(ALONG, 20)


def column20_shape(x: Array) -> Array:
    """The radius along a round column, scaled to a fixed volume."""
    radius = COLUMN_BASIS @ x
    return np.c_[ALONG, 0.05 * radius / np.sqrt(np.trapezoid(radius**2, ALONG))]


def buckling_load(radius: Array) -> float:
    """The least P with radius^4 w'' + P w = 0 between pinned ends, over pi^2."""
    root = radius[1:-1] ** 2 / ALONG[1]
    least = eigh_tridiagonal(2 * root**2, -root[1:] * root[:-1], True, "i", (0, 0))
    return float(least[0] / np.pi**2)


def column20_cost(x: Array) -> float:
    """Minus the load over a cylinder's. Clausen's column, the best there is, gives -4/3."""
    return -buckling_load(column20_shape(x)[:, 1] / 0.05)


# Acoustics --------------------------------------------------------------------------------------

HORN_BASIS = spline_basis(ALONG, 26)[:, 1:-1]
HORN_LENGTH, THROAT, MOUTH = 0.5, 0.025, 0.2
HORN_WAVENUMBERS = 2 * np.pi * np.linspace(400, 1000, 13) / 343


def horn24_shape(x: Array) -> Array:
    """A cone from a fixed throat to a fixed mouth, with a spline on the log of its radius."""
    return np.c_[HORN_LENGTH * ALONG, (THROAT + (MOUTH - THROAT) * ALONG) * np.exp(HORN_BASIS @ x)]


def reflection(wall: Array, k: Array) -> Array:
    """The share of power sent back to the throat, by plane waves in short cylinders."""
    size = k * wall[-1, 1]
    # The mouth radiates like a pulsating sphere. Impedances are over density times sound speed.
    impedance = 1j * size / (1 + 1j * size) / wall[-1, 1] ** 2
    for length, radius in zip(np.diff(wall[:, 0])[::-1], midpoints(wall[:, 1])[::-1], strict=True):
        own, turn = radius**-2, 1j * np.tan(k * length)
        impedance = own * (impedance + own * turn) / (own + impedance * turn)
    throat = wall[0, 1] ** -2
    return np.abs((impedance - throat) / (impedance + throat)) ** 2


def horn24_cost(x: Array) -> float:
    """Reflected power in per cent, averaged from 400 to 1,000 Hz."""
    return float(100 * reflection(horn24_shape(x), HORN_WAVENUMBERS).mean())


# Heat transfer ----------------------------------------------------------------------------------

FIN_BASIS = spline_basis(ALONG, 16)
FIN_LENGTH = 0.06


def fin20_shape(x: Array) -> Array:
    """Half of a fin's section, in mm. It does not show x[16:]."""
    return np.c_[1e3 * FIN_LENGTH * ALONG, FIN_BASIS @ x[:16]]


def fin_conductance(half_thickness: Array, conductivity: float, film: float) -> float:
    """The heat that a fin with an insulated tip sheds, in W per kelvin and metre of width."""
    step = FIN_LENGTH * ALONG[1]
    links = 2 * conductivity * midpoints(half_thickness) / step
    losses = 2 * film * step * np.r_[0.5, np.ones(len(ALONG) - 2), 0.5]
    bands = np.array([-links, links + np.r_[links[1:], 0] + losses[1:]])
    excess = solveh_banded(bands, np.r_[links[0], np.zeros(len(links) - 1)])
    return float(losses @ np.r_[1, excess])


def fin20_cost(x: Array) -> float:
    """Minus the W/K per kg of a heat sink in still air, 50 K above it, with a 4 mm base."""
    half_thickness = 1e-3 * fin20_shape(x)[:, 1]
    gap, height, copper, emissivity = 1e-3 * x[16], 1e-3 * x[17], x[18], x[19]
    # Bar-Cohen and Rohsenow's correlation for isothermal vertical plates.
    elenbaas = 3.5e9 * gap**4 / height
    convection = 0.028 / gap / np.sqrt(576 / elenbaas**2 + 2.873 / np.sqrt(elenbaas))
    radiation = 7.5 / (1 / emissivity - 1 + (2 * FIN_LENGTH + gap) / gap)
    conductance = fin_conductance(half_thickness, 200 + 190 * copper, convection + radiation)
    section = 2 * FIN_LENGTH * np.trapezoid(half_thickness, ALONG)
    pitch = gap + 2 * half_thickness[0]
    # Mounting rails weigh 0.4 kg for each metre of wall, whatever the height.
    mass = (2700 + 6260 * copper) * section + pitch * (2700 * 0.004 + 0.4 / height)
    return -conductance / mass


# Dynamics ---------------------------------------------------------------------------------------

SLIDE_BASIS = spline_basis(ALONG, 10)
SLIDE_END = np.array([np.pi, -2.0])
STRAIGHT = np.linspace(0, 1, 10)[1:-1]


def slide24_shape(x: Array) -> Array:
    """A NURBS curve with 8 free points: their shifts, log depths and log weights."""
    shift, depth, weight = x.reshape(3, 8)
    free = SLIDE_END * np.c_[STRAIGHT + shift, STRAIGHT * np.exp(depth)]
    blend = SLIDE_BASIS * np.exp(np.r_[0, weight, 0])
    return blend @ np.vstack([[0, 0], free, SLIDE_END]) / blend.sum(axis=1, keepdims=True)


def descent_time(curve: Array) -> float:
    """The time that a bead takes from rest at the origin, under unit gravity."""
    return float(np.sum(segment_lengths(curve) / midpoints(np.sqrt(-2 * curve[:, 1]))))


# Optics -----------------------------------------------------------------------------------------


def grating24_shape(x: Array) -> Array:
    """One period of a mirror's relief, 24 straight facets, in wavelengths."""
    return np.c_[20 * ALONG, np.interp(ALONG, np.arange(24) / 24, x, period=1)]


def efficiency(relief: Array, order: int) -> float:
    """The share of light reflected into an order, by scalar diffraction from straight facets."""
    phase = 4 * np.pi * relief[:, 1] - 2 * np.pi * order * ALONG
    facets = np.exp(1j * midpoints(phase)) * np.sinc(np.diff(phase) / (2 * np.pi))
    return float(np.abs(facets.mean()) ** 2)


def grating24_cost(x: Array) -> float:
    """Minus the third order's efficiency. The best relief is a saw with three teeth."""
    return -efficiency(grating24_shape(x), 3)


COLUMN20 = scalar_case("column20", box((20, 0.4, 1.4)), column20_shape, column20_cost)
HORN24 = scalar_case("horn24", box((24, -0.7, 0.7)), horn24_shape, horn24_cost)
FIN20 = scalar_case(
    "fin20",
    box((16, 0.1, 0.6), (1, 2, 30), (1, 20, 400), (1, 0, 1), (1, 0.05, 0.95)),
    fin20_shape,
    fin20_cost,
)
SLIDE24 = scalar_case(
    "slide24",
    box((8, -0.12, 0.12), (8, -0.8, 0.8), (8, -2, 2)),
    slide24_shape,
    lambda x: descent_time(slide24_shape(x)),
)
GRATING24 = scalar_case("grating24", box((24, -0.25, 0.25)), grating24_shape, grating24_cost)
