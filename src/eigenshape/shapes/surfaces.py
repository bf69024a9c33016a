"""Triangle surfaces as CAD exports them: unwelded, with holes, or with faces turned over."""

import numpy as np
import scipy

from eigenshape.arrays import Array, Indices
from eigenshape.errors import ShapeError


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
    component = _components(2 * count, rows, columns)
    areas = np.linalg.norm(area_vectors(nodes, faces), axis=1)
    support = np.bincount(component[:count], areas, minlength=component.max() + 1)
    rank = np.argsort(np.argsort(support))
    turn = rank[component[count:]] > rank[component[:count]]
    return np.where(turn[:, None], faces[:, ::-1], faces)


def connected(nodes: Array, cells: Indices) -> Indices:
    """A number for each segment or triangle, which is equal for those that hang together."""
    return _components(len(nodes), cells.ravel(), np.roll(cells, 1, axis=1).ravel())[cells[:, 0]]


def _components(count: int, starts: Indices, stops: Indices) -> Indices:
    """A number for each of `count` items, which is equal for those that these links join."""
    links = scipy.sparse.coo_array((np.ones(len(starts)), (starts, stops)), (count, count))
    component: Indices = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
    return component


def solid_volume(nodes: Array, faces: Indices) -> float:
    """Of oriented faces. A shell that is inside out is a cavity only if another holds it."""
    cones = np.einsum("ij,ij->i", nodes[faces[:, 0]], area_vectors(nodes, faces)) / 3
    shell = _shells(nodes, faces)
    volumes = np.bincount(shell, cones)
    # The pieces of a cracked surface have no volumes of their own.
    if volumes.min() * volumes.max() >= 0 or _is_cracked(faces):
        return abs(float(volumes.sum()))
    bodies: list[tuple[Array, Array, Array, float]] = []
    for index in np.argsort(-np.abs(volumes))[: np.count_nonzero(volumes)]:
        corners = nodes[faces[shell == index]]
        low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
        for outer, lowest, highest, sign in bodies:
            fits = (lowest <= low).all() and (high <= highest).all()
            if fits and _surrounds(outer, corners[0].mean(axis=0)):
                volumes[index] *= sign
                break
        else:
            bodies.append((corners, low, high, np.sign(volumes[index])))
            volumes[index] = abs(volumes[index])
    return abs(float(volumes.sum()))


def _shells(nodes: Array, faces: Indices) -> Indices:
    """A number for each face. Bodies that touch at edges or corners alone are kept apart."""
    left, right = paired(edge_keys(sides(faces)))
    shell = _components(len(faces), left // 3, right // 3)
    if 2 * len(left) == faces.size:
        return shell
    if _overlaps(nodes, faces):
        raise ShapeError(
            "The mesh has faces that lie on each other: bodies overlap, or one touches a mirrored "
            "copy that is inside out. Unite the bodies, and export them again."
        )
    apart = np.unique(faces + len(nodes) * shell[:, None].astype(np.intp), return_inverse=True)[1]
    return connected(nodes, faces) if _is_cracked(apart.reshape(-1, 3)) else shell


def _overlaps(nodes: Array, faces: Indices) -> bool:
    """Whether two faces leave an edge on the same side, facing the same way."""
    edges = sides(faces)
    pairs = np.array(paired(edges[:, 0] * len(nodes) + edges[:, 1])) // 3
    first, second = (area_vectors(nodes, faces[side]) for side in pairs)
    sizes = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return bool((np.vecdot(first, second) > (1 - 1e-9) * sizes).any())


def _is_cracked(faces: Indices) -> bool:
    return bool((np.unique(edge_keys(sides(faces)), return_counts=True)[1] % 2).any())


def _surrounds(corners: Array, point: Array) -> bool:
    """Whether triangles (f, 3, 3) fill the point's sky, by the sum of their solid angles."""
    rays = (corners - point).swapaxes(0, 1)
    a, b, c = rays / np.maximum(np.linalg.norm(rays, axis=2, keepdims=True), 1e-300)
    halves = np.arctan2(np.vecdot(a, np.cross(b, c)), 1 + (a * b + b * c + c * a).sum(axis=1))
    return bool(abs(halves.sum()) > np.pi)
