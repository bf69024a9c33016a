"""Hansen's CMA-ES, started at the baseline."""

import cma
import numpy as np

from benchmarks.solver import Solver


def run(solver: Solver, budget: int, seed: int, step: float = 0.25) -> None:
    centre = np.full(len(solver.case.lower), 0.5)
    solver.outcome(centre)
    # cma reads a seed of 0 as "use the clock".
    options = {"bounds": [0, 1], "seed": seed + 1, "verbose": -9}
    strategy = cma.CMAEvolutionStrategy(centre, step, options)
    while left := budget - len(solver.outcomes):
        designs = strategy.ask()
        costs = [solver.outcome(u).costs[0] for u in designs[:left]]
        if len(costs) == len(designs):
            strategy.tell(designs, costs)
