"""The part of the plane that outlines enclose."""

from itertools import compress
from typing import Any

from eigenshape.geometry import Geometry


def enclosed(shape: Geometry) -> Any:
    """A shapely geometry, with each open curve closed by its chord.

    Under one label, an outline wholly inside another is a hole, and outlines that overlap merge.
    """
    import shapely

    regions = []
    for label in shape.labels:
        paths = [part.path[:, :2] for part in shape.region(label).parts if len(part.path) > 2]
        rings = [shapely.make_valid(shapely.polygons(path)) for path in paths]
        region = shapely.Polygon()
        seen: list[Any] = []
        for ring in sorted(rings, key=lambda ring: -ring.area):
            around = list(compress(seen, shapely.covers(seen, ring))) if seen else []
            if any(map(ring.covers, around)):
                continue  # a line drawn twice
            is_hole = len(around) % 2
            region = region.difference(ring) if is_hole else region.union(ring) if seen else ring
            seen.append(ring)
        regions.append(region)
    return regions[0] if len(regions) == 1 else shapely.union_all(regions)
