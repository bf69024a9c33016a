"""Convergence plots: the median over seeds, with a band from the best seed to the worst."""

import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.problems import CASES
from benchmarks.results import Run
from benchmarks.scores import Series, gather

COLUMNS = 3
FAMILY_COLOURS = {"botorch": "C1", "optuna": "C2", "egobox": "C4", "cmaes": "C5", "cobyqa": "C7"}
OUR_COLOURS = ["C0", "C9", "C3", "C6", "C8"]


def worth_drawing(found: dict[str, Series]) -> list[tuple[Series, str]]:
    """Ours, and each peer at its best setting, with their colours."""
    best_of_family: dict[str, Series] = {}
    for series in sorted(found.values(), key=lambda series: series.median[-1]):
        if series.is_peer:
            best_of_family.setdefault(series.optimiser.split("_")[0], series)
    ours = [s for s in found.values() if s.is_ours_in_series]
    return [
        *((series, OUR_COLOURS[i % len(OUR_COLOURS)]) for i, series in enumerate(ours)),
        *((series, FAMILY_COLOURS[family]) for family, series in best_of_family.items()),
    ]


def draw_problem(axes: Axes, problem: str, found: dict[str, Series]) -> None:
    is_front = CASES[problem].worst_costs is not None
    sign = -1 if is_front else 1
    for series, colour in worth_drawing(found):
        spent = 1 + np.arange(len(series.median))
        ends = sign * series.curves.min(axis=0), sign * series.curves.max(axis=0)
        axes.fill_between(spent, *ends, color=colour, alpha=0.15, linewidth=0)
        width = 1 if series.is_peer else 2
        axes.plot(spent, sign * series.median, color=colour, linewidth=width, label=str(series))
    axes.set(title=problem, xlabel="solver runs", ylabel="hypervolume" if is_front else "best cost")
    lowest, highest = axes.dataLim.intervaly
    if not is_front and 0 < 10 * lowest < highest:
        axes.set_yscale("log")
    axes.legend(fontsize="x-small", frameon=False)


def draw(runs: list[Run], problems: list[str], budget: int, path: Path) -> bool:
    """A panel for each problem that has runs. False, and no file, if none has."""
    panels = {name: found for name in problems if (found := gather(runs, name, budget))}
    if not panels:
        return False
    rows = math.ceil(len(panels) / COLUMNS)
    figure = Figure(figsize=(4 * COLUMNS, 3 * rows), layout="constrained")
    for index, (problem, found) in enumerate(panels.items(), 1):
        draw_problem(figure.add_subplot(rows, COLUMNS, index), problem, found)
    figure.savefig(path, dpi=110)
    return True
