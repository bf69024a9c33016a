"""Drawings keep an outline as loose lines and arcs, in any order. This joins them."""

import numpy as np
import scipy

from eigenshape.arrays import Array
from eigenshape.geometry import Part, checked_nodes

TOUCHING = 1e-4
"""Ends this close, as a share of the drawing's size, are one point."""


def outlines(strokes: list[tuple[str, Array]]) -> list[Part]:
    """Parts from labelled runs of points. A closed part ends on its first node."""
    strokes = [
        (label, nodes) for label, nodes in strokes if len(nodes) > 1 and np.ptp(nodes, 0).any()
    ]
    if not strokes:
        return []
    reach = TOUCHING * np.ptp(np.concatenate([nodes for _, nodes in strokes]), axis=0).max()
    parts = []
    for label in dict.fromkeys(label for label, _ in strokes):
        own = [checked_nodes(nodes) for name, nodes in strokes if name == label]
        loose = [nodes for nodes in own if not _is_closed(nodes)]
        curves = [nodes for nodes in own if _is_closed(nodes)] + _chained(loose, reach)
        parts += [Part(nodes, label=label, open=not _is_closed(nodes)) for nodes in curves]
    return parts


def _is_closed(nodes: Array) -> bool:
    return np.array_equal(nodes[0], nodes[-1])


def _chained(strokes: list[Array], reach: float) -> list[Array]:
    import shapely

    if not strokes:
        return []
    ends = np.concatenate([nodes[[0, -1]] for nodes in strokes])
    near = scipy.spatial.KDTree(ends).query_pairs(reach, output_type="ndarray")
    links = scipy.sparse.coo_array((np.ones(len(near)), near.T), (len(ends), len(ends)))
    joint = scipy.sparse.csgraph.connected_components(links, directed=False)[1]
    snapped = ends[np.unique(joint, return_index=True)[1]][joint].reshape(len(strokes), 2, -1)
    lines = {}
    for nodes, pair in zip(strokes, snapped, strict=True):
        nodes[[0, -1]] = pair
        if np.ptp(nodes, axis=0).any():
            # A line drawn twice would make a junction of each of its ends.
            lines[min(nodes.tobytes(), nodes[::-1].tobytes())] = nodes
    merged = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(list(lines.values()))))
    return [np.array(line.coords) for line in merged]
