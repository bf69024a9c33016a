"""Triangle surfaces as CAD exports them: unwelded, with holes, or with faces turned over."""

import numpy as np
import scipy

from eigenshape.arrays import Array, Indices


def area_vectors(nodes: Array, faces: Indices) -> Array:
    """Each face's normal (f, 3), as long as the face is large."""
    first, second, third = nodes[faces.T]
    return np.cross(second - first, third - first) / 2


def sides(faces: Indices) -> Indices:
    """The directed edges (3f, 2), three to a face."""
    return faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def paired(keys: Indices) -> tuple[Indices, Indices]:
    """The two places of each key that occurs exactly twice."""
    order = np.argsort(keys)
    same = np.concatenate([[False], np.diff(keys[order]) == 0, [False]])
    pairs = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])
    return order[pairs], order[pairs + 1]


def edge_keys(edges: Indices) -> Indices:
    """Equal for an edge and its reverse."""
    start, stop = edges.T
    return np.asarray(np.minimum(start, stop) * (edges.max() + 1) + np.maximum(start, stop))


def oriented(nodes: Array, faces: Indices) -> Indices:
    """Faces turned to agree with their neighbours. In each shell the larger area has its way."""
    edges = sides(faces)
    # Only an edge of exactly two faces says how they must turn.
    left, right = paired(edge_keys(edges))
    clash = edges[left, 0] == edges[right, 0]
    if not clash.any():
        return faces
    # Each face is there twice, as it is and turned: a shell falls into two mirror components.
    count = len(faces)
    rows = np.concatenate([left // 3, left // 3 + count])
    columns = np.concatenate([right // 3 + count * clash, right // 3 + count * ~clash])
    links = scipy.sparse.coo_array((np.ones(len(rows)), (rows, columns)), (2 * count, 2 * count))
    total, component = scipy.sparse.csgraph.connected_components(links, directed=False)
    areas = np.linalg.norm(area_vectors(nodes, faces), axis=1)
    support = np.bincount(component[:count], areas, minlength=total)
    rank = np.argsort(np.argsort(support))
    turn = rank[component[count:]] > rank[component[:count]]
    return np.where(turn[:, None], faces[:, ::-1], faces)
