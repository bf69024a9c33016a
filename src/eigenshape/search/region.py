"""The trust region: a box round the best designs, which grows on success and shrinks on failure."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenshape.arrays import Array
from eigenshape.search.evidence import Evidence
from eigenshape.space import Space

GROWTH, SMALLEST = 1.5, 0.04


def first_radius(space: Space) -> float:
    """A step of the same length in any dimension: in many, a uniform design is wavy and poor."""
    return 0.5 / math.sqrt(max(space.ordered, 1))


def least_radius(space: Space, evidence: Evidence, *, is_noisy: bool) -> float:
    """Where a run may gain nothing however good the model, steps must not dwindle."""
    if len(evidence.objectives) > 1:
        return max(2 * first_radius(space), 0.5)
    is_limited = not all(constraint.cheap for constraint in evidence.constraints)
    return 2 * first_radius(space) if is_noisy or is_limited else 0


def radius(space: Space, evidence: Evidence, start: int, parallel: int) -> float:
    """Replays the trials after the first `start`, so that it needs no state.

    Runs made in `parallel` cannot learn from each other, so each one's failure counts for less.
    """
    costs, violation = evidence.costs, evidence.violation
    earlier = np.tri(len(costs), k=-1, dtype=bool)
    as_good = np.where(
        violation[:, None] > 0,
        violation <= violation[:, None],
        (violation == 0) & (costs <= costs[:, None]).all(axis=2),
    )
    is_gain = ~(as_good & earlier).any(axis=1)
    path = evidence.rows[is_gain, : space.columns]
    lengths = np.abs(np.diff(path, axis=0, prepend=path[:1])).max(axis=1)
    steps = dict(zip(evidence.ids[is_gain], lengths, strict=True))
    size, growth = first_radius(space), GROWTH ** (1 / math.sqrt(parallel))
    for trial_id in sorted([*evidence.ids, *evidence.failed_ids])[start:]:
        if trial_id in steps:
            # A short step's gain says nothing for long ones.
            size = min(size * growth, max(size, 2 * steps[trial_id]))
        else:
            size /= math.sqrt(growth)
        size = min(max(size, SMALLEST), 1.0)
    return size


@dataclass(frozen=True)
class Region:
    """A box in u that holds the `centres` (k, columns). Choices may take any option."""

    space: Space
    centres: Array
    radius: float
    lower: Array
    upper: Array

    @classmethod
    def around(cls, space: Space, centres: Array, radius: float) -> Self:
        centres = np.clip(centres, 0, 1)
        reach = np.maximum(radius, 1.01 * space.spacing(centres[0]))
        lower, upper = centres.min(axis=0) - reach, centres.max(axis=0) + reach
        return cls(space, centres, radius, np.maximum(lower, 0), np.minimum(upper, 1))

    def sample(self, origins: Array, smoother: Array, generator: np.random.Generator) -> Array:
        """An allowed design near each origin: steps of many sizes, smooth or in a few columns."""
        count, columns = origins.shape
        steps = generator.normal(size=origins.shape)
        steps[::2] = steps[::2] @ smoother
        steps[1::2] *= generator.random(steps[1::2].shape) < max(0.2, 2 / columns)
        points = origins + steps * self.radius * np.exp(generator.uniform(-4, 0, (count, 1)))
        discrete = ~self.space.continuous
        if discrete.any():
            jumps = discrete & (generator.random(origins.shape) < 1 / (1 + discrete.sum()))
            anywhere = generator.uniform(self.lower, self.upper, origins.shape)
            anywhere[:, self.space.ordered :] += 1
            points = np.where(jumps, anywhere, points)
        ordered = slice(self.space.ordered)
        points[:, ordered] = np.clip(points, self.lower, self.upper)[:, ordered]
        for options in self.space.choices.values():
            points[:, options] = points[:, options] == points[:, options].max(axis=1, keepdims=True)
        return self.space.snap(points)
