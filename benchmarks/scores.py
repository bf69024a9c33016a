"""How runs are compared: by the solver runs that their median curves need to reach a level."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from benchmarks.case import Array
from benchmarks.optimisers import PEERS
from benchmarks.problems import CASES
from benchmarks.results import Run


def hypervolume(costs: Array, worst: tuple[float, float]) -> float:
    """The area between the reference point and the (n, 2) costs."""
    first, second = np.minimum(costs[np.argsort(costs[:, 0])], worst).T
    return float(np.diff(first, append=worst[0]) @ (worst[1] - np.minimum.accumulate(second)))


def progress(run: Run, budget: int) -> Array:
    """The least feasible cost after each solver run, or minus the hypervolume."""
    worst = CASES[run.problem].worst_costs
    values = (run.values + [None] * budget)[:budget]
    if worst is None:
        return np.minimum.accumulate([np.inf if value is None else value for value in values])
    costs = np.array([value or worst for value in values])
    return -np.array([hypervolume(costs[: n + 1], worst) for n in range(budget)])


def runs_to_reach(curve: Array, level: float) -> int | None:
    reached = (curve <= level) & np.isfinite(curve)
    return int(np.argmax(reached)) + 1 if reached.any() else None


def saving(ours: Array, theirs: Array) -> float:
    """The budget over the runs that we need for their final result. If we lose, the reverse."""
    if runs := runs_to_reach(ours, theirs[-1]):
        return len(theirs) / runs
    return (runs_to_reach(theirs, ours[-1]) or len(ours)) / len(ours)


def geometric_mean(savings: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(savings)))))


@dataclass(frozen=True)
class Series:
    """One optimiser's runs on one problem. `curves` has a row for each seed."""

    optimiser: str
    runs: list[Run]
    curves: Array

    @property
    def median(self) -> Array:
        return np.median(self.curves, axis=0)

    @property
    def is_peer(self) -> bool:
        return self.optimiser in PEERS

    @property
    def is_ours_in_series(self) -> bool:
        """Only such runs of ours compare with the peers', which have one worker."""
        return not self.is_peer and "_workers" not in self.optimiser

    def __str__(self) -> str:
        return f"{self.optimiser} ({len(self.runs)})"


def gather(runs: list[Run], problem: str, budget: int) -> dict[str, Series]:
    """By optimiser, the runs that had at least this budget. Of two with one seed, the later."""
    by_seed: dict[str, dict[int, Run]] = {}
    for run in runs:
        if run.problem == problem and run.budget >= budget:
            by_seed.setdefault(run.optimiser, {})[run.seed] = run
    return {
        name: Series(name, [*kept.values()], np.array([progress(r, budget) for r in kept.values()]))
        for name, kept in by_seed.items()
    }


def best_peer(found: dict[str, Series]) -> Series | None:
    peers = [series for series in found.values() if series.is_peer]
    return min(peers, key=lambda series: series.median[-1], default=None)
