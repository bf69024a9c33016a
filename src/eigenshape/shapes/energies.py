"""How far, how steeply and how wavily a displacement moves the surface."""

import numpy as np
import scipy

from eigenshape.arrays import Array, Indices


def energy_matrices(displacements: Array, edges: Indices) -> Array:
    """Gram matrices (3, q, q) of the 0th, 1st and 2nd differences of q displacements.

    `displacements` is (sites, width, q), and `edges` (e, 2) joins neighbouring sites. The second
    difference is the graph Laplacian, left out at the free ends of a curve.
    """
    sites, width, count = displacements.shape
    slopes = displacements[edges[:, 1]] - displacements[edges[:, 0]]
    bends = np.zeros_like(displacements)
    np.add.at(bends, edges[:, 0], slopes)
    np.subtract.at(bends, edges[:, 1], slopes)
    inner = np.bincount(edges.ravel(), minlength=sites) > 1
    tables = [d.reshape(len(d) * width, count) for d in (displacements, slopes, bends[inner])]
    return np.array([table.T @ table for table in tables])


def chain(count: int, closed: bool) -> Indices:
    """The edges along a curve of `count` sites."""
    first = np.arange(count if closed else count - 1)
    return np.column_stack([first, (first + 1) % count])


def smoothed(field: Array, edges: Indices, steps: int) -> Array:
    """A field (sites, k) after `steps` rounds of averaging with its neighbours."""
    count = len(field)
    links = scipy.sparse.csr_array((np.ones(len(edges)), edges.T), (count, count))
    links = links + links.T
    degrees = np.maximum(links.sum(axis=1), 1)[:, None]
    laplacian = scipy.sparse.csgraph.laplacian(links).tocsr()
    for _ in range(steps):
        field = field - laplacian @ field / (2 * degrees)
    return field
