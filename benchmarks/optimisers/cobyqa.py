"""SciPy's COBYQA, a deterministic trust-region method on quadratic models."""

import numpy as np
from scipy.optimize import minimize

from benchmarks.solver import Solver


def run(solver: Solver, budget: int, seed: int, radius: float = 0.25) -> None:
    dimension = len(solver.case.lower)
    minimize(
        lambda u: solver.outcome(u).costs[0],
        np.full(dimension, 0.5),
        method="COBYQA",
        bounds=[(0, 1)] * dimension,
        options={"maxfev": budget, "initial_tr_radius": radius},
    )
