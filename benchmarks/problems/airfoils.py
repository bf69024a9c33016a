"""Airfoils, solved by NeuralFoil."""

import numpy as np
from scipy.stats import binom

from benchmarks.case import Array, Case, Outputs, box, scalar_case
from benchmarks.problems.curves import bumps

CHORD = 0.5 * (1 - np.cos(np.linspace(0, np.pi, 81)))


def naca(camber: float, position: float, thickness: float, top: Array, bottom: Array) -> Array:
    """A four-digit section in Selig order, with each side pushed out by `top` and `bottom`."""
    x = CHORD
    profile = 0.2969 * np.sqrt(x) - 0.126 * x - 0.3516 * x**2 + 0.2843 * x**3 - 0.1015 * x**4
    half = 5 * thickness * profile
    mean = np.where(
        x < position,
        camber / position**2 * (2 * position * x - x**2),
        camber / (1 - position) ** 2 * (1 - 2 * position + 2 * position * x - x**2),
    )
    upper, lower = mean + half + top, mean - half - bottom
    return np.c_[np.r_[x[::-1], x[1:]], np.r_[upper[::-1], lower[1:]]]


def polar(outline: Array, alpha: float, reynolds: float) -> dict[str, float]:
    import neuralfoil

    aero = neuralfoil.get_aero_from_coordinates(outline, alpha, reynolds, model_size="xlarge")
    return {name: float(aero[name.upper()][0]) for name in ("cl", "cd", "cm")}


TAPER = np.sqrt(4 * CHORD * (1 - CHORD))[:, None]
TOP_BUMPS = bumps(CHORD, 10, 0.08, 0.05, 0.85) * TAPER
BOTTOM_BUMPS = bumps(CHORD, 9, 0.09, 0.05, 0.85) * TAPER
NACA22_BOX = box((1, 0, 0.06), (1, 0.25, 0.6), (1, 0.1, 0.18), (19, -0.005, 0.005))


def naca22_shape(x: Array) -> Array:
    return naca(x[0], x[1], x[2], TOP_BUMPS @ x[3:13], BOTTOM_BUMPS @ x[13:])


def naca22_solve(x: Array) -> dict[str, float]:
    """Lift, moment, and drag in counts, at 4 degrees and Re = 1e6."""
    aero = polar(naca22_shape(x), 4.0, 1e6)
    return aero | {"cd": 1e4 * aero["cd"]}


def naca22_measures(x: Array) -> Outputs:
    height = naca22_shape(x)[:, 1]
    return {"thickness": float(np.max(height - height[::-1]))}


FFD_BASE = naca(0.02, 0.4, 0.12, 0 * CHORD, 0 * CHORD)
FFD_WEIGHTS = np.einsum(
    "pi,pj->pij",
    binom.pmf(np.arange(17), 16, FFD_BASE[:, :1])[:, 1:-1],
    binom.pmf(np.arange(4), 3, (FFD_BASE[:, 1:] + 0.05) / 0.14),
).reshape(len(FFD_BASE), 60)


def ffd60_shape(x: Array) -> Array:
    """NACA 2412 in a 15 x 4 free-form deformation cage whose points move vertically."""
    return FFD_BASE + np.outer(FFD_WEIGHTS @ x, [0, 1])


def ffd60_glide(x: Array) -> float:
    """Minus the lift-to-drag ratio at 5 degrees, Re = 5e5."""
    aero = polar(ffd60_shape(x), 5.0, 5e5)
    return -aero["cl"] / aero["cd"]


NACA22 = scalar_case("naca22", NACA22_BOX, naca22_shape, lambda x: naca22_solve(x)["cd"])
FFD60 = scalar_case("ffd60", box((60, -0.05, 0.05)), ffd60_shape, ffd60_glide)
NACA22_LIMITS = Case(
    "naca22_limits",
    *NACA22_BOX,
    naca22_shape,
    naca22_solve,
    minimize=("cd",),
    constraints=("cl >= 0.9", "cm >= -0.08", "thickness >= 0.13"),
    measures=naca22_measures,
)
NACA22_FRONT = Case(
    "naca22_front",
    *NACA22_BOX,
    naca22_shape,
    naca22_solve,
    minimize=("cd",),
    maximize=("cl",),
    worst_costs=(100.0, -0.5),
)
