"""Small problems with known answers."""

import numpy as np

import eigenshape as es

ALONG = np.linspace(0, 1, 31)
HEIGHTS = {f"h{i}": (-0.5, 0.5) for i in range(6)}
SQUARE = {"x": (0.0, 1.0), "y": (0.0, 1.0)}


def wire(p):
    """A wire between two pegs, through six free heights."""
    heights = [0, *(p[name] for name in HEIGHTS), 0]
    return np.c_[ALONG, np.interp(ALONG, np.linspace(0, 1, 8), heights)]


def sag(p):
    """Elastic and potential energy, and the height along the wire."""
    height = wire(p)[:, 1]
    stretch = float(np.mean((np.diff(height) / ALONG[1]) ** 2))
    return {"stretch": stretch, "level": float(height.mean()), "height": height}


def new_study(folder, parameters, seed=0, **goals):
    study = es.Study(folder, es.Problem(parameters, **goals), seed=seed)
    study.store.database.durable = False
    return study


def solved(folder, parameters, solve, budget, **goals):
    study = new_study(folder, parameters, **goals)
    study.run(solve, budget)
    return study


def designs(study):
    return np.array([list(trial.params.values()) for trial in study.trials], dtype=float)
