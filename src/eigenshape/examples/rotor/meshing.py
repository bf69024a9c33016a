"""A quarter of the machine, meshed by gmsh. Rotor and stator share no node, so one can turn."""

import itertools

import gmsh
import numpy as np
from rotor import RADIUS, SHAFT, direction

BORE, YOKE, OUTSIDE = 50.5, 68.0, 82.0  # mm
SLIDE = (RADIUS + BORE) / 2
SLOTS, OPENING = 6, 5.0  # in a pole, and their width in degrees
STEPS = 90  # mesh segments along the circle where the rotor slides
SIZE = 3.5  # mm, away from the air gap


def meshed(regions):
    """Nodes (n, 2) in mm, triangles (m, 3), and each triangle's region, such as "slot 3"."""
    gmsh.initialize(interruptible=False)
    try:
        gmsh.option.setNumber("General.Terminal", 0)
        surfaces = _rotor(regions) | _stator()
        gmsh.model.geo.synchronize()
        gmsh.model.mesh.generate(2)
        tags, xyz, _ = gmsh.model.mesh.getNodes()
        corners = [gmsh.model.mesh.getElementsByType(2, tag)[1] for tag in surfaces.values()]
    finally:
        gmsh.finalize()
    used, triangles = np.unique(np.concatenate(corners), return_inverse=True)
    order = np.argsort(tags)
    nodes = xyz.reshape(-1, 3)[order[np.searchsorted(tags, used, sorter=order)], :2]
    return nodes, triangles.reshape(-1, 3), np.repeat([*surfaces], [len(c) // 3 for c in corners])


class _Sketch:
    """Faces through shared corners. A side between two equal radii is an arc."""

    def __init__(self):
        self.geo, self.points, self.curves = gmsh.model.geo, {}, {}
        self.centre = self.geo.addPoint(0, 0, 0)

    def point(self, corner):
        if corner not in self.points:
            size = min(SIZE, 0.8 + 0.2 * abs(np.hypot(*corner) - SLIDE))
            self.points[corner] = self.geo.addPoint(*corner, 0, size)
        return self.points[corner]

    def curve(self, start, end):
        if (end, start) in self.curves:
            return -self.curves[end, start]
        if (start, end) not in self.curves:
            first, last, radii = self.point(start), self.point(end), np.hypot(*np.c_[start, end])
            if np.isclose(*radii):
                tag = self.geo.addCircleArc(first, self.centre, last)
                if np.isclose(radii[0], SLIDE):
                    self.geo.mesh.setTransfiniteCurve(tag, STEPS + 1)
            else:
                tag = self.geo.addLine(first, last)
            self.curves[start, end] = tag
        return self.curves[start, end]

    def loop(self, corners):
        ring = [tuple(np.round(corner, 9)) for corner in [*corners, corners[0]]]
        return self.geo.addCurveLoop([self.curve(*side) for side in itertools.pairwise(ring)])

    def face(self, *outlines):
        return self.geo.addPlaneSurface([self.loop(corners) for corners in outlines])


def _sector(inner, outer, start=-45, end=45):
    return [
        r * direction(a) for r, a in [(inner, start), (outer, start), (outer, end), (inner, end)]
    ]


def _rotor(regions):
    sketch = _Sketch()
    outlines = {
        f"{label} {index}": np.array(polygon.exterior.coords[:-1])
        for label, polygons in regions.items()
        for index, polygon in enumerate(polygons)
    }
    faces = {name: sketch.face(corners) for name, corners in outlines.items()}
    pockets = [m.union(a).exterior.coords[:-1] for m, a in zip(*regions.values(), strict=True)]
    faces["rotor"] = sketch.face(_sector(SHAFT, RADIUS), *pockets)
    return faces | {"gap": sketch.face(_sector(RADIUS, SLIDE))}


def _stator():
    sketch = _Sketch()
    middles = -45 + 90 * (np.arange(SLOTS) + 0.5) / SLOTS
    slots = [_sector(BORE, YOKE, a - OPENING / 2, a + OPENING / 2) for a in middles]
    faces = {f"slot {index}": sketch.face(slot) for index, slot in enumerate(slots)}
    start, *back, end = _sector(BORE, OUTSIDE)
    faces["stator"] = sketch.face([end, *back[::-1], start, *itertools.chain(*slots)])
    mouths = [corner for slot in slots for corner in (slot[0], slot[3])]
    ends = [SLIDE * direction(45), SLIDE * direction(-45)]
    return faces | {"stator gap": sketch.face([start, *mouths, end, *ends])}
