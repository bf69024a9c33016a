"""Dominance among costs (n, objectives), where less is better."""

import numpy as np

from eigenshape.arrays import Array, Indices


def front(costs: Array) -> Indices:
    """The rows that no other row dominates, by rising first cost. Of equal rows, the first."""
    left, kept = np.lexsort(costs.T[::-1]), []
    while len(left):
        kept.append(left[0])
        left = left[(costs[left] < costs[left[0]]).any(axis=1)]
    return np.array(kept, dtype=np.intp)


def free_boxes(costs: Array, reference: Array) -> tuple[Array, Array]:
    """The corners of disjoint boxes that fill what is below `reference` and undominated."""
    lower, upper = np.full((1, len(reference)), -np.inf), reference[None].copy()
    for point in costs[front(costs)]:
        hit = (point < upper).all(axis=1)
        pieces = [(lower[~hit], upper[~hit])]
        low, high = lower[hit], upper[hit]
        for axis, level in enumerate(point):
            below = low[:, axis] < level
            slab = high[below]
            slab[:, axis] = level
            pieces.append((low[below], slab))
            low[:, axis] = np.maximum(low[:, axis], level)
        lower, upper = (np.concatenate(corners) for corners in zip(*pieces, strict=True))
    return lower, upper
