"""The trust region: a box round the best designs, which grows on success and shrinks on failure."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from eigenshape.arrays import Array
from eigenshape.search.designs import Designs, Tangent
from eigenshape.search.evidence import Evidence
from eigenshape.knobs import K
from eigenshape.space import Space


GROWTH = K("growth", 1.5)


def first_radius(space: Space) -> float:
    """A step of the same length in any dimension: in many, a uniform design is wavy and poor."""
    return min(0.5, K("first", 0.6) / math.sqrt(max(space.ordered, 1)))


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
    gains = dict(zip(evidence.ids, ~(as_good & earlier).any(axis=1), strict=True))
    size = first_radius(space) * K("r0", 1)
    for trial_id in sorted([*evidence.ids, *evidence.failed_ids])[start:]:
        size *= GROWTH ** ((1 if gains.get(trial_id) else -K("shrink", 0.5)) / math.sqrt(parallel))
        size = min(max(size, K("least", 0.05)), 1.0)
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


def bold_steps(designs: Designs, tangent: Tangent, count: int) -> Array:
    """A projection (columns, columns) on the steps in u that move the shape far and smoothly."""
    basis = designs.workshop.basis
    assert basis is not None
    slopes = (
        tangent.slopes[:, designs.coordinates] @ smoother(designs, tangent).shape[0]
        if False
        else smoother(designs, tangent) @ tangent.slopes[:, designs.coordinates]
    )
    vectors = smoother(designs, tangent) @ np.linalg.svd(slopes, full_matrices=False)[0][:, :count]
    return vectors @ vectors.T + np.diag(basis.hidden * 1.0)


def smoother(designs: Designs, tangent: Tangent) -> Array:
    """A filter (columns, columns) that damps the steps in u which would make the shape wavy.

    It keeps the mean length of a random step.
    """
    basis, columns = designs.workshop.basis, designs.space.columns
    roughness = np.zeros((columns, columns))
    if basis is not None:
        slopes = tangent.slopes[:, designs.coordinates]
        for form in basis.energies[1:]:
            energy = slopes @ form @ slopes.T
            roughness += energy / (np.trace(energy) or 1)
    values, vectors = np.linalg.eigh(roughness)
    gains = (1 + K("damp", 10) * columns * np.maximum(values, 0)) ** -0.5
    filtered: Array = vectors * (gains / np.sqrt(np.mean(gains**2))) @ vectors.T
    return filtered
