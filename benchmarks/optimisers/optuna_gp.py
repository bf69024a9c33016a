"""Optuna's GPSampler: log EI, with constraints or by hypervolume as the problem needs."""

import warnings

import numpy as np
import optuna
import torch  # noqa: F401  Optuna would load it inside the first timed proposal.

from benchmarks.case import Outcome
from benchmarks.optimisers.start import NEAR, START_SIZE, first_designs
from benchmarks.solver import Solver


def run(
    solver: Solver, budget: int, seed: int, near: bool = False, flag_failures: bool = False
) -> None:
    case = solver.case
    names = [f"x{i:03}" for i in range(len(case.lower))]
    space = dict.fromkeys(names, optuna.distributions.FloatDistribution(0, 1))
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
        sampler = optuna.samplers.GPSampler(
            seed=seed, n_startup_trials=START_SIZE, deterministic_objective=True
        )
    study = optuna.create_study(sampler=sampler, directions=["minimize"] * case.objective_count)
    for u in first_designs(len(names), seed, NEAR)[: START_SIZE if near else 1]:
        study.enqueue_trial(dict(zip(names, u.tolist(), strict=True)))

    for _ in range(budget):
        trial = study.ask(space)
        outcome = solver.outcome(np.array([trial.params[name] for name in names]))
        if flag_failures:
            trial.set_constraint("failed", 1 if outcome is None else -1)
        if outcome is None:
            # GPSampler ignores failed trials and would propose the same design for ever.
            costs = [done.costs for done in solver.outcomes if done]
            outcome = Outcome((np.median if flag_failures else np.max)(costs, axis=0).tolist(), [])
        for constraint, excess in zip(case.constraints, outcome.excesses, strict=True):
            trial.set_constraint(constraint, excess)
        study.tell(trial, outcome.costs)
