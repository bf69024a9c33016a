"""The plain and the invariant kernel on three interchangeable circles."""

import itertools
from functools import partial

import numpy as np

import eigenshape as es
from benchmarks.case import Array
from benchmarks.published.circles import RING
from benchmarks.published.page import Report, rounded, table

SIZES, REPEATS, VALIDATION = (20, 40, 80), 5, 200
BOUNDS = [(-1, 1), (-1, 1), (0.1, 0.5)] * 3


def circles(x: Array) -> list[Array]:
    return [circle[:2] + circle[2] * RING for circle in x.reshape(3, 3)]


def cost(x: Array) -> float:
    """The circles' moment of inertia about a point, plus a repulsion between each pair."""
    centres, radii = x.reshape(3, 3)[:, :2], x[2::3]
    gaps = ((centres - np.roll(centres, 1, axis=0)) ** 2).sum(axis=1)
    inertia = radii**2 @ ((centres - [0.3, -0.2]) ** 2).sum(axis=1)
    return float(4 * inertia + np.exp(-gaps) @ (radii + np.roll(radii, 1)))


def solved(count: int, seed: int) -> tuple[Array, Array]:
    x = np.random.default_rng([1, seed]).uniform(*np.transpose(BOUNDS), (count, len(BOUNDS)))
    return x, np.array([cost(design) for design in x])


def scores(model: str, kernel: str) -> dict:
    parts = [0, 1, 2] if kernel == "invariant" else None
    basis = es.Eigenbasis.fit(circles, BOUNDS, "contour", interchangeable=parts)
    regressor = es.Regressor(model, shape=circles, bounds=BOUNDS, basis=basis)
    x, y = solved(VALIDATION, REPEATS)
    r2 = [[regressor.fit(*solved(n, seed)).score(x, y) for seed in range(REPEATS)] for n in SIZES]
    orders = itertools.permutations(range(3))
    predicted = [regressor.predict(x.reshape(-1, 3, 3)[:, o].reshape(-1, 9)) for o in orders]
    return {"r2": rounded(r2), "change": rounded(np.ptp(predicted, axis=0).max() / y.std())}


JOBS = {
    f"{model} {kernel}": partial(scores, model, kernel)
    for model in ("modes", "auto")
    for kernel in ("plain", "invariant")
}


def report(results: dict) -> Report:
    rows = [
        [
            *key.split(),
            *(f"{mean:.3f}" for mean in np.mean(results[key]["r2"], axis=1)),
            f"{results[key]['change']:.1g}",
        ]
        for key in JOBS
    ]
    header = ["Model", "Kernel", *(f"n = {n}" for n in SIZES), "Largest change"]
    return {"relabelling": table(header, rows)}
