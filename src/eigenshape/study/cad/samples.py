"""The designs that slow CAD builds at the start."""

from collections.abc import Sequence

import numpy as np

from eigenshape.arrays import Array
from eigenshape.problem import Problem
from eigenshape.shapes.sampling import sampled
from eigenshape.space import Space
from eigenshape.store import Build
from eigenshape.threads import one_thread
from eigenshape.trial import Params


def slow_designs(problem: Problem, seed: int) -> list[Params]:
    """The baseline and the samples, each once."""
    space = problem.space
    count = problem.builds.samples or 5 * len(space.free) + 50
    if problem.designs is None:
        samples = list(map(space.decode, _balanced(count - 1, space.columns, seed)))
    else:
        samples = [params for _, params in sampled(space, count - 1, seed, problem.designs)]
    return list({space.key(params): params for params in [space.baseline, *samples]}.values())


def _balanced(count: int, columns: int, seed: int) -> Array:
    """A Latin hypercube whose columns are all but uncorrelated.

    Among so few random designs, chance correlations would mix the modes and skew their variances.
    """
    points = np.random.default_rng(seed).random((count, columns))
    with one_thread():
        for _round in range(5):
            left, _, right = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
            points = (np.argsort(np.argsort(left @ right, axis=0), axis=0) + 0.5) / count
    return points


def reusing(
    designs: list[Params], earlier: Sequence[Build], before: Space, now: Space
) -> list[Params]:
    """Samples within the earlier bounds give way to earlier samples, so all stay uniform."""
    spare = [b.params for b in earlier[:0:-1] if now.contains(b.params)]
    kept = [spare.pop() if spare and before.contains(p) else p for p in designs[1:]]
    return list({now.key(params): now.checked(params) for params in [designs[0], *kept]}.values())
