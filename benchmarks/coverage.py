"""How often the 95% intervals of `study.predict` hold the truth."""

import tempfile
from collections.abc import Iterator

import numpy as np

import eigenshape as es
from benchmarks.optimisers.ours import as_problem, as_vector, run_round
from benchmarks.problems import CASES
from benchmarks.solver import Solver
from benchmarks.tables import Row

CHECKPOINTS, FRESH = (20, 50, 100), 50


def covered(study: es.Study, solver: Solver, generator: np.random.Generator) -> float:
    """Among random designs as far from the best as the study's median run is."""
    points = np.array([study.space.encode(trial.params) for trial in study.trials])
    best = study.space.encode(study.best.params)
    reach = np.median(np.sqrt(np.mean((points - best) ** 2, axis=1)))
    steps = reach * generator.uniform(-1, 1, (FRESH, len(best)))
    fresh = [study.space.decode(np.clip(best + step, 0, 1)) for step in steps]
    mean, std = study.predict(fresh)["cost"]
    truth = [solver.case.solve(as_vector(params))["cost"] for params in fresh]
    return float(np.mean(np.abs(truth - mean) <= 1.96 * std))


def coverage_rows(problems: list[str]) -> Iterator[Row]:
    table = []
    for name in problems:
        solver, generator, shares = Solver(CASES[name]), np.random.default_rng(0), []
        with tempfile.TemporaryDirectory() as folder:
            study = es.Study(folder, as_problem(solver.case), seed=0)
            for runs in CHECKPOINTS:
                while len(solver.outcomes) < runs:
                    run_round(study, solver, 1)
                shares.append(covered(study, solver, generator))
        table.append(shares)
        yield name, *(f"{share:.0%}" for share in shares)
    yield "All", *(f"{share:.0%}" for share in np.mean(table, axis=0))
