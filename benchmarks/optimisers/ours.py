"""eigenshape, through its public interface alone."""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import eigenshape as es
from benchmarks.case import Array, Case
from benchmarks.optimisers import is_plain
from benchmarks.solver import Solver

METHODS = {"auto": es.Auto(), "parameters": es.Auto(uses_shape=False), "published": es.Published()}


def as_vector(params: dict[str, float]) -> Array:
    return np.array([params[f"x{i}"] for i in range(len(params))])


def as_params(x: Array) -> dict[str, float]:
    return {f"x{i}": value for i, value in enumerate(x.tolist())}


def as_problem(case: Case) -> es.Problem:
    lower, upper = as_params(case.lower), as_params(case.upper)
    return es.Problem(
        {name: (lower[name], upper[name]) for name in lower},
        shape=lambda params: case.shape(as_vector(params)),
        minimize=list(case.minimize),
        maximize=list(case.maximize),
        constraints=list(case.constraints),
        measures=case.measures and (lambda params: case.measures(as_vector(params))),
    )


def run_round(study: es.Study, solver: Solver, size: int) -> None:
    """Ask for `size` designs before any of them is solved."""
    for trial in study.ask(size):
        outputs = solver.outputs(as_vector(trial.params))
        if outputs is None:
            study.fail(trial.id, "the solver failed")
        else:
            study.tell(trial.id, outputs)


def run(
    solver: Solver, budget: int, seed: int, method: str = "auto", batch: int = 1, **options: object
) -> None:
    """`options` are fields of the method's options object."""
    case = solver.case
    chosen = replace(METHODS[method], **options)
    if is_plain(case) and case.minimize == ("cost",) and batch == 1:
        es.minimize(
            lambda x: solver.outputs(x)["cost"],
            list(zip(case.lower, case.upper, strict=True)),
            shape=case.shape,
            budget=budget,
            method=chosen,
            seed=seed,
        )
        return
    with tempfile.TemporaryDirectory() as folder:
        study = es.Study(Path(folder, "study"), as_problem(case), seed=seed, method=chosen)
        while left := budget - len(solver.outcomes):
            run_round(study, solver, min(batch, left))
