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


def oriented(nodes: Array, faces: Indices) -> Indices:
    """Faces turned to agree with their neighbours. In each shell the larger area has its way."""
    start, stop = sides(faces).T
    keys = np.minimum(start, stop) * len(nodes) + np.maximum(start, stop)
    order = np.argsort(keys)
    same = np.concatenate([[False], np.diff(keys[order]) == 0, [False]])
    # Only an edge of exactly two faces says how they must turn.
    pairs = np.flatnonzero(same[1:-1] & ~same[:-2] & ~same[2:])
    left, right = order[pairs], order[pairs + 1]
    clash = start[left] == start[right]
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
