"""Validation R2 of each regression model on the lift of NACA 22."""

from functools import cache, partial

import numpy as np

import eigenshape as es
from benchmarks.case import Array
from benchmarks.problems.airfoils import NACA22, naca22_solve
from benchmarks.published.page import Report, rounded, table

SIZES, REPEATS, VALIDATION = (20, 50, 100, 200), 10, 500
BOUNDS = list(zip(NACA22.lower, NACA22.upper, strict=True))

# The options of each model, and its published R2 at each size.
MODELS = {
    "parameters": ({"model": "parameters"}, (None, 0.956, 0.975, 0.987)),
    "modes 1-20": ({"model": "modes", "modes": 20}, (None, 0.973, 0.989, 0.995)),
    "modes 1-2": ({"model": "modes", "modes": 2}, (0.857, 0.714, 0.708, 0.515)),
    "modes 1-3": ({"model": "modes", "modes": 3}, (0.907, 0.935, 0.938, 0.954)),
    "modes 1-6": ({"model": "modes", "modes": 6}, (0.930, 0.950, 0.962, 0.968)),
    "active": ({"model": "active"}, (0.935, 0.970, 0.981, 0.993)),
    "additive": ({"model": "additive"}, (0.957, 0.984, 0.992, 0.996)),
    "pls": ({"model": "pls"}, (None,) * 4),
    "auto": ({"model": "auto"}, (None,) * 4),
}


@cache
def basis(default: bool) -> es.Eigenbasis:
    options = {} if default else {"samples": 5000, "explained": 1, "max_modes": 20}
    return es.Eigenbasis.fit(NACA22.shape, BOUNDS, **options)


@cache
def solved(count: int, seed: int) -> tuple[Array, Array]:
    x = NACA22.from_unit(np.random.default_rng([1, seed]).random((count, len(BOUNDS))))
    return x, np.array([naca22_solve(design)["cl"] for design in x])


def scores(name: str) -> list:
    """R2 (sizes, repeats). A repeat's smaller sets are the first designs of its largest."""
    model = es.Regressor(
        shape=NACA22.shape, bounds=BOUNDS, basis=basis(name == "auto"), **MODELS[name][0]
    )
    sets, held_out = [solved(SIZES[-1], s) for s in range(REPEATS)], solved(VALIDATION, REPEATS)
    return rounded([[model.fit(x[:n], y[:n]).score(*held_out) for x, y in sets] for n in SIZES])


JOBS = {name: partial(scores, name) for name in MODELS}


def report(results: dict) -> Report:
    means = {name: np.mean(results[name], axis=1) for name in MODELS}

    def cells(name: str) -> list[str]:
        pairs = zip(means[name], MODELS[name][1], strict=True)
        return [f"{ours:.4f}" + (f" ({theirs:.3f})" if theirs else "") for ours, theirs in pairs]

    wins = np.greater(results["additive"], results["parameters"]).sum(axis=1)
    verdicts = np.where(means["additive"] > means["parameters"], "yes", "no")
    reached = np.where(means["auto"] >= MODELS["additive"][1], "yes", "no")
    rows = [
        *([name, *cells(name)] for name in MODELS),
        [
            "*additive beats parameters (repeats won)*",
            *(f"{word} ({won})" for word, won in zip(verdicts, wins, strict=True)),
        ],
        ["*auto reaches the published additive*", *reached],
    ]
    return {"accuracy": table(["Model", *(f"n = {n}" for n in SIZES)], rows)}
