"""EGObox's log EI, with KPLS to reduce the dimension and TREGO's trust region."""

import egobox
import numpy as np

from benchmarks.case import Array
from benchmarks.optimisers.start import NEAR, first_designs
from benchmarks.solver import Solver

PLS_COMPONENTS = 3


def run(solver: Solver, budget: int, seed: int, near: bool = False) -> None:
    def costs(designs: Array) -> Array:
        return np.array([solver.outcome(u).costs for u in designs])

    dimension = len(solver.case.lower)
    start = first_designs(dimension, seed, NEAR if near else 1.0)[:budget]
    optimiser = egobox.Egor(
        [[0.0, 1.0]] * dimension,
        gp_config=egobox.GpConfig(kpls_dim=PLS_COMPONENTS),
        x_doe=start,
        y_doe=costs(start),
        infill_optimizer=egobox.InfillOptimizer.SLSQP,
        trego=True,
    )
    optimiser.minimize(costs, max_iters=budget - len(start), seed=seed, stop_on_error=True)
