"""Overlapping patches of the surface, and how a displacement bends each."""

import numpy as np
import scipy

from eigenshape.arrays import Array, Indices
from eigenshape.shapes.energies import adjacency

MOST_PATCHES = 8

WIDTH = 3.0
"""Of a patch, in mean distances to the nearest centre."""

MOST_EDGES = 4000
"""Of more, an even sample is used."""

STILL = 1e-3
"""An edge whose slope varies by less than this share of the usual variance is left out."""


def patch_bends(displacements: Array, edges: Indices) -> Array:
    """Gram matrices (patches, q, q) of displacements (sites, width, q): of their slopes in each
    patch, less the mean slope there, which only tilts it.

    The patches' centres lie far apart along the surface, so that two sides of a thin part, which
    are close in space, get patches of their own.
    """
    sites, _, count = displacements.shape
    links = adjacency(sites, edges)
    edges = edges[:: 1 + len(edges) // MOST_EDGES]
    slopes = displacements[edges[:, 1]] - displacements[edges[:, 0]]
    variances = np.einsum("ijk,ijk->i", slopes, slopes)
    least = 1e-20 * np.vdot(displacements, displacements)
    if variances.sum() <= least:
        return np.empty((0, count, count))
    moving = variances > STILL * variances.mean()
    slopes, starts = slopes[moving], edges[moving, 0]
    hops: list[Array] = []
    nearest = np.full(len(starts), np.inf)
    while len(hops) < MOST_PATCHES and nearest.any():
        centre = starts[np.argmax(nearest)]
        hops.append(scipy.sparse.csgraph.dijkstra(links, indices=centre)[starts])
        nearest = np.minimum(nearest, hops[-1])
    width = max(WIDTH * nearest[np.isfinite(nearest)].mean(), 1)
    grams = []
    for distances in hops:
        weights = np.exp(-((distances / width) ** 2))
        tilt = np.tensordot(weights / weights.sum(), slopes, axes=1)
        table = ((slopes - tilt) * np.sqrt(weights)[:, None, None]).reshape(-1, count)
        grams.append(table.T @ table)
    return np.reshape([gram for gram in grams if gram.trace() > least], (-1, count, count))
