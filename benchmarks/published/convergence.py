"""The optimisers on three problems, and how wavy their airfoils are."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

import eigenshape as es
from benchmarks.case import Array
from benchmarks.problems import CASES
from benchmarks.published.page import Report, rounded, table
from eigenshape.examples.naca import CHORD, section

BUDGET, SEEDS = 80, 5
PROBLEMS = {"heart40": "Heart-rectangle", "catenoid29": "Catenoid", "naca22": "NACA 22 drag"}
METHODS = {
    "replicate": es.Published(),
    "ignore": es.Published(manifold="ignore"),
    "near": es.Published(manifold="near"),
    "plain": es.Published("anisotropic", "parameters", uses_shape=False),
    "auto": es.Auto(),
}
TITLES = {
    "replicate": "Published, with replication",
    "ignore": "Published, without",
    "near": "Published, near the manifold",
    "plain": "Plain EI on the parameters",
    "auto": "Default method",
}


def bending(x: Array) -> Array:
    """y'' of both sides (2, 81) between 10% and 90% of the chord."""
    height = section(x)[:, 1]
    sides = np.array([height[len(CHORD) - 1 :: -1], height[len(CHORD) - 1 :]])
    second = np.gradient(np.gradient(sides, CHORD, axis=1), CHORD, axis=1)
    return np.array([np.interp(np.linspace(0.1, 0.9, 81), CHORD, side) for side in second])


def waviness(x: Array) -> float:
    """The total variation of y'', which is zero for a parabola."""
    return float(np.abs(np.diff(bending(x))).sum(axis=1).mean())


def optimised(problem: str, method: str, seed: int) -> dict:
    case = CASES[problem]
    result = es.minimize(
        lambda x: case.solve(x)["cost"],
        list(zip(case.lower, case.upper, strict=True)),
        shape=case.shape,
        budget=BUDGET,
        seed=seed,
        method=METHODS[method],
        progress=False,
    )
    kept = {"best": rounded(np.minimum.accumulate(result.func_vals), 6)}
    if problem == "naca22":
        proposed = np.mean([waviness(x) for x in result.x_iters[10:]])
        kept |= {"x": rounded(result.x), "waviness": rounded(proposed)}
    return kept


JOBS = {
    f"{problem} {method} {seed}": partial(optimised, problem, method, seed)
    for method in METHODS
    for problem in PROBLEMS
    for seed in range(SEEDS)
}


def report(results: dict) -> Report:
    def gathered(problem: str, method: str, field: str) -> Array:
        return np.array([results[f"{problem} {method} {seed}"][field] for seed in range(SEEDS)])

    def summary(values: Array, form: str) -> str:
        return f"{np.median(values):{form}} ({min(values):{form}} to {max(values):{form}})"

    curves = Figure(figsize=(10, 3.4), layout="constrained")
    for axes, (problem, title) in zip(curves.subplots(1, 3), PROBLEMS.items(), strict=True):
        for method in METHODS:
            median = np.median(gathered(problem, method, "best"), axis=0)
            axes.plot(1 + np.arange(BUDGET), median, label=TITLES[method])
        axes.set(title=title, xlabel="solver runs")
    curves.axes[0].set(yscale="log", ylabel="best cost")
    curves.legend(handles=curves.axes[0].lines, loc="outside lower center", ncols=3, frameon=False)

    airfoils = Figure(figsize=(10, 3.6), layout="constrained")
    panels = airfoils.subplots(2, 3, sharex=True, sharey=True).ravel()
    baseline = CASES["naca22"].baseline
    drawn = {TITLES[method]: gathered("naca22", method, "x") for method in METHODS}
    for index, (title, designs) in enumerate((drawn | {"Baseline": [baseline]}).items()):
        for x in designs:
            panels[index].plot(*section(x).T, color=f"C{index}", linewidth=0.8)
        panels[index].set_title(title, fontsize="medium")

    forms = {"heart40": ".3g", "catenoid29": ".3f", "naca22": ".1f"}
    costs = [
        [TITLES[m], *(summary(gathered(p, m, "best")[:, -1], forms[p]) for p in PROBLEMS)]
        for m in METHODS
    ]
    waves = [
        [
            TITLES[method],
            summary([waviness(x) for x in gathered("naca22", method, "x")], ".1f"),
            summary(gathered("naca22", method, "waviness"), ".1f"),
        ]
        for method in METHODS
    ]
    waves.append(["Baseline", f"{waviness(baseline):.1f}", ""])
    return {
        "costs": table(["Method", *PROBLEMS.values()], costs),
        "waviness": table(["Method", "Best airfoil", "Mean of runs 11 to 80"], waves),
        "convergence": curves,
        "airfoils": airfoils,
    }
