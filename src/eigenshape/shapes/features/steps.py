"""Estimates of how far points must go along their normals to reach a skin.

Only a solid has a sign. On a sheet or an open curve, the side is that of the nearest point.
"""

from collections.abc import Callable

import numpy as np

from eigenshape.arrays import Array
from eigenshape.shapes.skin import Skin

type Step = Callable[[Skin, Array, Array, bool], Array]

STEEPEST = 0.35
"""The least cosine between a probe and the surface that Newton's steps allow for."""


def towards(skin: Skin, points: Array, normals: Array, solid: bool) -> Array:
    return np.asarray(np.einsum("ij,ij->i", skin.nearest(points) - points, normals))


def by_sign(skin: Skin, points: Array, normals: Array, solid: bool) -> Array:
    return -skin.signed_distance(points) if solid else towards(skin, points, normals, solid)


def to_surface(skin: Skin, points: Array, normals: Array, solid: bool) -> Array:
    """To where the normal meets the skin. Where it passes by, this fades into `by_sign`."""
    estimates: list[Array] = []
    offsets = far = np.zeros(len(points))
    for _ in range(3):
        moved = points + offsets[:, None] * normals
        gaps = skin.nearest(moved) - moved
        near, along = np.linalg.norm(gaps, axis=1), np.einsum("ij,ij->i", gaps, normals)
        cosines = np.maximum(np.abs(along) / (near + 1e-300), STEEPEST)
        # The sign is dear on a mesh, and a point that has all but arrived needs none.
        if (signed := solid & (near > 0.1 * far)).any():
            along[signed] = np.where(skin.inside(moved[signed]), 1, -1) * near[signed]
        far = far if estimates else near
        estimates.append(offsets + along)
        offsets = offsets + along / np.where(signed, cosines, cosines**2)
    first, last = estimates[0], estimates[-1]
    return np.asarray(first + (last - first) * np.clip(1.5 - 2 * near / (far + 1e-300), 0, 1))
