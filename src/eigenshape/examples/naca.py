"""An airfoil of 22 parameters, solved by NeuralFoil: a four-digit NACA section with 19 bumps."""

import numpy as np

from eigenshape.arrays import Array
from eigenshape.problem import Problem
from eigenshape.space import as_vector
from eigenshape.trial import Params

CHORD = 0.5 * (1 - np.cos(np.linspace(0, np.pi, 81)))

BOUNDS = {
    "camber": (0.0, 0.06),
    "camber_position": (0.25, 0.6),
    "max_thickness": (0.1, 0.18),
    **{f"top_{number}": (-0.005, 0.005) for number in range(1, 11)},
    **{f"bottom_{number}": (-0.005, 0.005) for number in range(1, 10)},
}


def _bumps(count: int, width: float) -> Array:
    """One a column, from nose to tail, tapered so that both edges stay where they are."""
    offsets = CHORD[:, None] - np.linspace(0.05, 0.85, count)
    taper = np.sqrt(4 * CHORD * (1 - CHORD))[:, None]
    return np.asarray(np.exp(-0.5 * (offsets / width) ** 2) * taper)


TOP_BUMPS, BOTTOM_BUMPS = _bumps(10, 0.08), _bumps(9, 0.09)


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
    return np.column_stack([np.r_[x[::-1], x[1:]], np.r_[upper[::-1], lower[1:]]])


def section(x: Array) -> Array:
    """The outline (161, 2) for values in the order of `BOUNDS`."""
    return naca(x[0], x[1], x[2], TOP_BUMPS @ x[3:13], BOTTOM_BUMPS @ x[13:])


def polar(nodes: Array, alpha: float, reynolds: float) -> dict[str, float]:
    import neuralfoil

    aero = neuralfoil.get_aero_from_coordinates(nodes, alpha, reynolds, model_size="xlarge")
    return {name: float(aero[name.upper()][0]) for name in ("cl", "cd", "cm")}


def cruise(nodes: Array) -> dict[str, float]:
    """Lift, moment, and drag in counts, at 4 degrees and Re = 1e6."""
    aero = polar(nodes, 4.0, 1e6)
    return aero | {"cd": 1e4 * aero["cd"]}


def outline(params: Params) -> Array:
    return section(as_vector({name: params[name] for name in BOUNDS}))


def solve(params: Params) -> dict[str, float]:
    return cruise(outline(params))


def problem() -> Problem:
    return Problem(BOUNDS, shape=outline, minimize="cd")
