"""From a wanted point to a design that can be built, meets the cheap constraints, and is new."""

import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np
import scipy

from eigenshape.arrays import Array, Mask
from eigenshape.errors import SearchExhausted
from eigenshape.search.ascent import Margins
from eigenshape.search.designs import Design, Designs, Tangent
from eigenshape.trial import Params

MOST_LISTED = 100_000
"""A finite space of up to so many designs is searched to the last one."""

MOST_REPAIRED, MOST_DRAWN, MOST_BUILT = 30, 5000, 50


def linear_margins(designs: Designs, tangent: Tangent) -> Margins | None:
    if not designs.cheap:
        return None

    def margins(points: Array) -> Array:
        values = designs.values(tangent(points))
        each = np.concatenate([constraint.margins(values) for constraint in designs.cheap], axis=1)
        return np.nan_to_num(each, nan=0.0, posinf=0.0, neginf=0.0)

    return margins


def repaired(designs: Designs, u: Array, tangent: Tangent | None = None) -> Design | None:
    """An admissible design near u, by Newton steps on the constraints that it breaks."""
    design, space = designs.at(u), designs.space
    for attempt in range(8):
        if design is None or design.admissible:
            return design
        if tangent is None or attempt % 3 == 2:
            tangent = designs.tangent(design.u, design.row)
        # Rounding spoils a step, so after the first the stepped parameters stay where they fell.
        free = space.continuous if attempt else np.arange(space.columns) < space.ordered
        moved = _newton_step(designs, tangent.through(design), free)
        if attempt and np.array_equal(moved, design.u):
            break
        design = designs.at(moved)
    return design if design and design.admissible else None


def _newton_step(designs: Designs, tangent: Tangent, free: Mask) -> Array:
    values, u = designs.values(tangent.row), tangent.u
    margins = linear_margins(designs, tangent)
    assert margins is not None
    # Aim a little inside, since a curved limit or round-off would leave the step just outside.
    inside = np.concatenate(
        [
            np.minimum(
                0.05 * np.maximum(-gaps, 0) + 1e-11 * _size(c.formula(values)),
                (c.upper - c.lower) / 2,
            )
            for c in designs.cheap
            for gaps in [np.nan_to_num(c.margins(values))]
        ]
    )
    slopes = (margins(u + 1e-6 * np.eye(len(u))[free]) - margins(u[None])).T / 1e-6
    sizes = np.linalg.norm(slopes, axis=1)
    movable = sizes > 0
    if not movable.any():
        return u
    needed = (inside - margins(u[None])[0])[movable] / sizes[movable]
    box = np.eye(free.sum())
    normals = np.vstack([slopes[movable] / sizes[movable, None], box, -box])
    moved = u.copy()
    moved[free] += _shortest_step(normals, np.r_[needed, -u[free], u[free] - 1])
    return moved


def _size(values: Array) -> float:
    return float(np.nan_to_num(np.abs(values)).max())


def _shortest_step(normals: Array, needed: Array) -> Array:
    """The least step with normals @ step >= needed, or none (Lawson and Hanson, chapter 23)."""
    scale = max(needed.max(), 1e-300)
    system = np.vstack([normals.T, np.maximum(needed / scale, -1e6)])
    target = np.eye(len(system))[-1]
    residual = system @ scipy.optimize.nnls(system, target, maxiter=50 * len(needed))[0] - target
    step: Array = residual[:-1] * (-scale / residual[-1] if residual[-1] < -1e-12 else 0)
    return step


def retreated(
    designs: Designs, u: Array, safe: Array, generator: np.random.Generator
) -> Design | None:
    """As far from `safe` towards u as is admissible, where the limit has no slope to follow."""
    best, reached = None, safe
    for attempt in range(24):
        # First all columns move together; then a few at a time, which slides along the limit.
        share = 0.5 ** (attempt + 1) if attempt < 4 else generator.random(len(u)) < 0.3
        point = reached + share * (u - (safe if attempt < 4 else reached))
        if (design := designs.at(point)) and design.admissible:
            best, reached = design, point
    return best


def anywhere(designs: Designs, generator: np.random.Generator) -> Iterator[Design | None]:
    """The last resort: designs from the whole space, for a bounded time."""
    space = designs.space
    for u in generator.random((MOST_REPAIRED, space.columns)):
        design = repaired(designs, u)
        if design is None and len(designs.tried):
            design = retreated(designs, u, generator.choice(designs.tried), generator)
        yield design
    if space.size <= MOST_LISTED:
        yield from map(designs.of, space.every_design())
    else:
        yield from (designs.at(generator.random(space.columns)) for _ in range(MOST_DRAWN))


def first_admitted(designs: Designs, ranked: Iterable[Design | None]) -> Params:
    fresh = (d for d in ranked if d is not None and d.admissible and designs.is_new(d.u))
    for design in itertools.islice(fresh, MOST_BUILT):
        if designs.holds(design):
            return design.params
    limits = "; ".join(dict.fromkeys(constraint.text for constraint in designs.cheap))
    if not limits and math.isfinite(designs.space.size) and len(designs.tried):
        raise SearchExhausted("Every design that can be built has been tried.")
    raise SearchExhausted(
        "No new design was found that can be built"
        + (f" and meets the cheap constraints ({limits})" if limits else "")
        + ". Widen the bounds or relax the limits, or give a baseline that meets them."
    )
