"""A small problem with a shape."""

import numpy as np

import eigenshape as es

BOUNDS = {"a": (1.0, 2.0), "b": (0.5, 1.5), "lean": (-0.3, 0.3)}
_ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)


def outline(p):
    x, y = p["a"] * np.cos(_ANGLES), p["b"] * np.sin(_ANGLES)
    return np.column_stack([x + p["lean"] * y, y])


def solve(p):
    drag = (p["a"] - 1.7) ** 2 + (p["b"] - 0.8) ** 2 + (p["lean"] - 0.1) ** 2
    return {"drag": drag, "lift": p["a"] * p["b"], "stress": [p["a"], 2 * p["b"], 1 + p["lean"]]}


def problem(parameters=BOUNDS, **options):
    defaults = {"shape": outline, "minimize": "drag", "builds": es.Builds(samples=40)}
    return es.Problem(parameters, **defaults | options)


def never(_):
    """Not an Exception, which would only fail the trial."""
    raise SystemExit("The solver must not run.")
