"""Airfoils, solved by NeuralFoil."""

import numpy as np
from scipy.stats import binom

from benchmarks.case import Array, Case, Outputs, box, scalar_case
from eigenshape.examples.naca import BOUNDS, CHORD, cruise, naca, polar
from eigenshape.examples.naca import section as naca22_shape

NACA22_BOX = box(*((1, lower, upper) for lower, upper in BOUNDS.values()))


def naca22_solve(x: Array) -> dict[str, float]:
    return cruise(naca22_shape(x))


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
