"""How far, how steeply and how wavily a displacement moves the surface."""

import numpy as np
import scipy

from eigenshape.arrays import Array, Indices, Mask


def energy_matrices(displacements: Array, edges: Indices) -> Array:
    """Gram matrices (3, q, q) of the 0th, 1st and 2nd differences of q displacements.

    `displacements` is (sites, width, q), and `edges` (e, 2) joins neighbouring sites.
    """
    _, width, count = displacements.shape
    slopes = displacements[edges[:, 1]] - displacements[edges[:, 0]]
    bends, inner = second_differences(displacements, edges)
    tables = [d.reshape(len(d) * width, count) for d in (displacements, slopes, bends[inner])]
    return np.array([table.T @ table for table in tables])


def second_differences(field: Array, edges: Indices) -> tuple[Array, Mask]:
    """Of a field (sites, ...), and where they hold: not at the free ends of a curve."""
    operator = _laplacian(len(field), edges)
    bends = -(operator @ field.reshape(len(field), -1))
    return bends.reshape(field.shape), operator.diagonal() > 1


def chain(count: int, closed: bool) -> Indices:
    """The edges along a curve of `count` sites."""
    first = np.arange(count if closed else count - 1)
    return np.column_stack([first, (first + 1) % count])


def smoothed(field: Array, edges: Indices, steps: int) -> Array:
    """A field (sites, k) after `steps` rounds of averaging with its neighbours."""
    operator = _laplacian(len(field), edges)
    degrees = np.maximum(operator.diagonal(), 1)[:, None]
    for _ in range(steps):
        field = field - operator @ field / (2 * degrees)
    return field


def adjacency(sites: int, edges: Indices) -> scipy.sparse.csr_array:
    links = scipy.sparse.csr_array((np.ones(len(edges)), edges.T), (sites, sites))
    return links + links.T


def _laplacian(sites: int, edges: Indices) -> scipy.sparse.csr_array:
    return scipy.sparse.csgraph.laplacian(adjacency(sites, edges)).tocsr()
