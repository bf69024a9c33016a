"""Where the probes go: on the reference's surface, and where other shapes leave it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from eigenshape.arrays import Array, Indices, Mask
from eigenshape.geometry import Geometry, MalformedShape
from eigenshape.shapes.skin import Skin, unit

SURFACE, RIM, SPARE = range(3)
"""The roles of a probe: on the reference, at its free edge, or where only other shapes are."""

RIM_SHARE = 0.05
FEWEST = 24


class Sites(NamedTuple):
    """Each probe's position, direction, length or area, index of its region, and role."""

    points: Array
    normals: Array
    shares: Array
    regions: Indices
    roles: Indices

    @staticmethod
    def joined(pieces: Sequence[Sites]) -> Sites:
        return Sites(*map(np.concatenate, zip(*pieces, strict=True)))

    def at(self, chosen: np.ndarray) -> Sites:
        return Sites._make(column[chosen] for column in self)


def _kind(shape: Geometry) -> str:
    return "a mesh" if shape.is_mesh else f"{shape.dimension}-D curves"


def check_kind(shape: Geometry, reference: Geometry) -> None:
    if _kind(shape) != _kind(reference):
        raise MalformedShape(
            f"One shape is {_kind(reference)} and another is {_kind(shape)}. Give the same kind "
            "for every design."
        )


def region_names(reference: Geometry, shapes: Sequence[Geometry]) -> list[str]:
    """The labels to tell apart. Ones that CAD makes up anew at each export mean nothing."""
    names = {label for shape in [reference, *shapes] for label in shape.labels}
    if any(not set(shape.labels) & set(reference.labels) for shape in shapes) or len(names) == 1:
        return [""]
    return sorted(names)


def regions(shape: Geometry, names: list[str]) -> list[Geometry | None]:
    if len(names) == 1:
        return [shape.relabelled(dict.fromkeys(shape.labels, ""))]
    if not set(shape.labels) & set(names):
        raise MalformedShape(
            f"This shape has the labels {shape.labels}, where the others have {names}. Keep the "
            "names of layers and bodies the same in every export."
        )
    return [shape.region(name) if name in shape.labels else None for name in names]


def is_solid(shapes: Sequence[Geometry]) -> bool:
    """Whether a region has an inside: most of its outlines close, or its mesh all but does."""
    if not shapes[0].is_mesh:
        closed = [all(part.closed for part in shape.parts) for shape in shapes]
        return shapes[0].dimension == 2 and bool(np.mean(closed) >= 0.5)
    skin = Skin.of(shapes[0])
    points, cells = skin.scatter(400)
    windings = skin.sides(points, skin.normals[cells])[0]
    return bool(np.mean(np.abs(windings - np.round(windings)) < 0.1) > 0.95)


def scattered(shape: Geometry, names: list[str], solid: Mask, count: int, role: int) -> Sites:
    skins = {
        index: Skin.of(region, close=bool(solid[index]))
        for index, region in enumerate(regions(shape, names))
        if region
    }
    total, pieces = sum(skin.sizes.sum() for skin in skins.values()) or 1, []
    for index, skin in skins.items():
        own = max(round(count * skin.sizes.sum() / total), FEWEST)
        pieces.append(_on_surface(skin, own, index, role))
        if role == SURFACE and not solid[index]:
            pieces += _on_rim(skin, max(own // 40, 8), index)
    return Sites.joined(pieces)


def _on_surface(skin: Skin, count: int, region: int, role: int) -> Sites:
    points, cells = skin.scatter(count)
    normals = skin.normals[cells]
    if skin.nodes.shape[1] == 3 and not skin.is_mesh:
        points = np.concatenate([points, points])
        normals = np.concatenate([normals, np.cross(unit(skin.axes[cells]), normals)])
    return _sites(points, normals, skin.sizes.sum(), region, role)


def _on_rim(skin: Skin, count: int, region: int) -> list[Sites]:
    if (found := skin.rim()) is None:
        return []
    rim, away = found
    if skin.is_mesh:
        points, cells = rim.scatter(count)
    else:
        points, cells = rim.nodes[rim.cells[:, 0]], np.arange(len(away))
    return [_sites(points, away[cells], RIM_SHARE * skin.sizes.sum(), region, RIM)]


def _sites(points: Array, normals: Array, total: float, region: int, role: int) -> Sites:
    same = np.ones(len(points), dtype=np.intp)
    return Sites(points, normals, same * (total or 1) / len(points), same * region, same * role)


def thinned(sites: Sites, density: Array, count: int) -> Sites:
    """About `count` of the sites, by `density`. They take over the shares of the others."""
    chances = np.minimum(density * count / density.sum(), 1)
    kept = np.diff(np.floor(np.cumsum(chances) + 0.5), prepend=0) > 0
    return sites._replace(shares=sites.shares / chances).at(kept)


def neighbours(sites: Sites, is_mesh: bool) -> Indices:
    """Pairs of sites that are among each other's nearest. None crosses a corner or a thin wall."""
    count, width = len(sites.points), min(len(sites.points), 9 if is_mesh else 3)
    spacing = np.median(sites.shares) ** (0.5 if is_mesh else 1)
    kinds = sites.regions * 3 + sites.roles
    apart = 10 * np.ptp(sites.points, axis=0).sum() * kinds
    places = np.column_stack([sites.points, 2 * spacing * sites.normals, apart])
    near = scipy.spatial.cKDTree(places).query(places, k=width)[1].reshape(count, -1)
    first, second = np.repeat(np.arange(count), width), near.ravel()
    mutual = (near[second] == first[:, None]).any(axis=1) & (first < second)
    facing = np.einsum("ij,ij->i", sites.normals[first], sites.normals[second]) > 0.7
    # Spare probes come from many shapes, and form no surface.
    alike = (kinds[first] == kinds[second]) & (sites.roles[first] != SPARE)
    joined = np.flatnonzero(mutual & facing & alike)
    return np.column_stack([first[joined], second[joined]])
