"""Ripples in the mean shape that the parameters can iron out, as in a scanned or worn baseline."""

import numpy as np
import scipy

from eigenshape.arrays import Array, Indices
from eigenshape.shapes.energies import second_differences

KEPT_WAVES = 5
"""So many of the longest waves are taken to be meant."""

LEAST_RIPPLES = 0.01
"""Of the waviness of a random design's displacement."""


def ironed(
    mean: Array, modes: Array, variances: Array, edges: Indices, samples: int
) -> Array | None:
    """The coordinates (q,) of the mean shape (sites, width) less its ripples. None if it has none.

    Waviness is the square of third differences, which an arc or a parabola hardly has.
    """
    if len(modes) <= KEPT_WAVES:
        return None
    spreads = np.sqrt(variances)
    moves = np.moveaxis(modes, 0, -1) * spreads
    of_moves, of_mean = (_third_differences(field, edges) for field in (moves, mean))
    if not (usual := np.sum(of_moves**2)):
        return None
    # A nose or a corner stands out from the rest, or is beyond what the parameters can move.
    share = np.linalg.norm(of_mean, axis=1) / (np.linalg.norm(of_moves, axis=(1, 2)) + 1e-100)
    ripples = (of_mean * (share < min(4 * np.median(share), 1.5))[:, None]).ravel()
    effects, moves = (table.reshape(-1, len(modes)) for table in (of_moves, moves))
    waviness, size = effects.T @ effects, moves.T @ moves
    knee = scipy.linalg.eigh(waviness, size, eigvals_only=True)[KEPT_WAVES - 1]
    stiffness = max(knee, 0) * size + 1e-3 * usual / len(modes) * np.eye(len(modes))
    shift = -np.linalg.solve(waviness + stiffness, ripples @ effects)
    removed = ripples @ ripples - np.sum((ripples + effects @ shift) ** 2)
    # The mean of random shapes has some ripples by chance.
    least = max(ripples @ ripples / 2, max(LEAST_RIPPLES, 5 / samples) * usual)
    return shift * spreads if removed > least else None


def _third_differences(field: Array, edges: Indices) -> Array:
    bends, inner = second_differences(field, edges)
    first, second = edges[inner[edges].all(axis=1)].T
    return np.asarray(bends[second] - bends[first])
