"""A small CAD model that counts its builds, and can misbehave as real ones do."""

import numpy as np

import eigenshape as es

BOUNDS = {"width": (1.0, 2.0), "height": (0.6, 1.4), "lean": (-0.3, 0.3)} | {
    f"lobe{k}": (-0.08, 0.08) for k in (3, 4, 5)
}
START = 5 * len(BOUNDS) + 50
ANGLES = np.linspace(0, 2 * np.pi, 60, endpoint=False)


def outline(p, angles=ANGLES):
    radius = 1 + sum(p[f"lobe{k}"] * np.cos(k * angles) for k in (3, 4, 5))
    x, y = p["width"] * radius * np.cos(angles), p["height"] * radius * np.sin(angles)
    return np.column_stack([x + p["lean"] * y, y])


def resampled(p):
    """Other nodes for every design, from another start."""
    rng = np.random.default_rng(np.array([p[name] for name in BOUNDS], float).view(np.uint64))
    count = rng.integers(80, 120)
    return outline(p, 2 * np.pi * (rng.random() + (np.arange(count) + rng.random(count)) / count))


def area(p):
    x, y = outline(p).T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


TARGET = {"width": 1.7, "height": 0.8, "lean": 0.1, "lobe3": 0.04, "lobe4": -0.03, "lobe5": 0.0}


def solve(p):
    return {"misfit": float(np.mean((outline(p) - outline(TARGET)) ** 2))}


class Cad:
    """It raises where `fails`, and gives its previous shape where `sticks`."""

    def __init__(self, shape=outline, fails=lambda p: False, sticks=lambda p: False):
        self.shape, self.fails, self.sticks = shape, fails, sticks
        self.built, self.previous = [], None

    def __call__(self, p):
        self.built.append(p)
        if self.fails(p):
            raise ValueError("the fillet does not fit")
        if self.previous is None or not self.sticks(p):
            self.previous = self.shape(p)
        return self.previous


def problem(shape, parameters=BOUNDS, **options):
    defaults = {"minimize": "misfit", "builds": es.Builds(slow=True)}
    return es.Problem(parameters, shape=shape, **defaults | options)


def builds_by_proposal(study, cad, runs):
    counts = []
    for _ in range(runs):
        before = len(cad.built)
        trial = study.ask()
        counts.append(len(cad.built) - before)
        study.tell(trial.id, solve(trial.params))
    return counts
