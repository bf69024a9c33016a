"""What the optimiser itself costs, in CPU time and memory."""

import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import eigenshape as es
from benchmarks.case import Array, Case, Outputs, box
from benchmarks.jobs import Job
from benchmarks.optimisers.ours import as_params, as_problem, run_round
from benchmarks.problems.curves import spline_basis
from benchmarks.solver import Solver
from benchmarks.tables import Row

TIMED_PROPOSALS = 10


def cpu_rows(problems: list[str], budget: int) -> Iterator[Row]:
    """Both optimisers in turn in this process. Ours includes its basis and its store."""
    for problem in problems:
        ours, theirs = (
            Job(name, problem, 0, budget).run().cpu_s_per_proposal for name in ("auto", "optuna")
        )
        yield problem, ours, theirs, f"{ours / theirs:.2f}"


def curve_case(dimension: int, constraints: int) -> Case:
    """A spline of any size to be fitted to a wave, with simulated limits on its moments."""
    along = np.linspace(0, 1, 4 * dimension)
    basis = spline_basis(along, dimension)

    def solve(x: Array) -> Outputs:
        height = basis @ x
        misfit = np.mean(np.hypot(0.1, height - 0.3 * np.sin(7 * along)))
        return {"misfit": misfit} | {f"m{k}": np.mean(np.tanh(height) * along**k) for k in range(3)}

    return Case(
        "curve",
        *box((dimension, -1, 1)),
        lambda x: np.c_[10 * along, basis @ x],
        solve,
        minimize=("misfit",),
        constraints=tuple(f"m{k} >= 0" for k in range(constraints)),
    )


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def time_proposals(trials: int, dimension: int, constraints: int) -> list[float]:
    """Consecutive proposals, after so many random runs were brought in."""
    case = curve_case(dimension, constraints)
    designs = np.random.default_rng(0).uniform(-0.3, 0.3, (trials, dimension))
    with tempfile.TemporaryDirectory() as folder:
        study = es.Study(Path(folder, "study"), as_problem(case), seed=0)
        for x in designs:
            study.add(as_params(x), case.solve(x))
        one_round = partial(run_round, study, Solver(case), 1)
        return [cpu_seconds(one_round) for _ in range(1 + TIMED_PROPOSALS)]


def time_basis(shapes: int, features: int) -> list[float]:
    along = np.linspace(0, 1, features // 2)
    basis = spline_basis(along, 30)

    def outline(x: Array) -> Array:
        return np.c_[along, 0.1 * np.tanh(basis @ x)]

    bounds = [(-1.0, 1.0)] * basis.shape[1]
    return [cpu_seconds(lambda: es.Eigenbasis.fit(outline, bounds, "contour", samples=shapes))]


SIZES = {
    "small": ("100 trials, 30 parameters", partial(time_proposals, 100, 30, 0)),
    "limits": ("200 trials, 50 parameters, 3 constraints", partial(time_proposals, 200, 50, 3)),
    "wide": ("200 trials, 300 parameters", partial(time_proposals, 200, 300, 0)),
    "long": ("1,000 trials, 100 parameters", partial(time_proposals, 1000, 100, 0)),
    "basis": ("A basis of 5,000 shapes, 100,000 features", partial(time_basis, 5000, 100_000)),
}


def size_row(name: str) -> Row:
    title, measure = SIZES[name]
    with threadpool_limits(1):
        first, *later = measure()
    bytes_a_unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_a_unit
    times = [f"{np.median(later):.3g}", f"{max(later):.3g}"] if later else ["", ""]
    return title, f"{first:.3g}", *times, f"{peak / 1e6:.0f}"


def size_rows(names: list[str]) -> Iterator[Row]:
    """Each in a fresh process, so that the peak memory is its own."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        yield from pool.map(size_row, names)
