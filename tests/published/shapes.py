"""Small shapes whose best designs are known."""

import numpy as np

import eigenshape as es

ANGLES = np.linspace(0, 2 * np.pi, 16, endpoint=False)
RING = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])

# The position has most of the variance and no effect. The sizes add up, so most of the box of
# their coordinates holds no real shape.
OVAL = {"x": (-3, 3), "y": (-2, 2), "size": (1, 2), "extra": (0, 0.3), "wave": (-0.05, 0.05)}


def oval(p):
    radii = np.array([p["size"] + p["extra"], p["size"]])
    return [p["x"], p["y"]] + RING * radii * (1 + p["wave"] * np.cos(3 * ANGLES))[:, None]


def solve(p):
    drag = (p["size"] - 1.3) ** 2 + (p["size"] + p["extra"] - 1.4) ** 2
    return {"drag": drag, "lift": p["size"]}


def problem(parameters=OVAL, **options):
    defaults = {"shape": oval, "minimize": "drag", "builds": es.Builds(samples=200)}
    return es.Problem(parameters, **defaults | options)


CIRCLES = [(-1, 1), (-1, 1), (0.1, 0.5)] * 3


def circles(x):
    return [circle[:2] + circle[2] * RING for circle in np.reshape(x, (-1, 3))]


def crowding(x):
    parts = np.reshape(x, (-1, 3))
    return float(np.sum(parts[:, 2] * ((parts[:, :2] - 0.3) ** 2).sum(axis=1)))


def uniform(bounds, count, seed=0):
    lower, upper = np.transpose(list(bounds.values()) if isinstance(bounds, dict) else bounds)
    return np.random.default_rng(seed).uniform(lower, upper, (count, len(lower)))
