"""A bracket that is welded to a wall at x = 0: spline edges, a spline taper and three holes."""

from pathlib import Path
from tempfile import TemporaryDirectory

import build123d as cad

import eigenshape as es

LENGTH = 120.0  # mm
THINNEST = 2.0  # mm of steel beside a hole


def strip(upper, lower):
    """The face between two splines through evenly spaced stations."""
    stations = [LENGTH * i / (len(upper) - 1) for i in range(len(upper))]
    above, below = (list(zip(stations, side, strict=True)) for side in (upper, lower))
    ends = [cad.Line(above[end], below[end]) for end in (0, -1)]
    return cad.Face(cad.Wire([cad.Spline(above), ends[1], cad.Spline(below), ends[0]]))


def bracket(p):
    """The shape as its STL file gives it, with other triangles for every design."""
    side = strip([p[f"top{i}"] for i in range(4)], [-p[f"bottom{i}"] for i in range(4)])
    for i in range(3):
        hole = cad.Pos(p[f"hole{i}_x"], 0) * cad.Circle(p[f"hole{i}_radius"])
        if min(wire.distance_to(hole.wire()) for wire in side.wires()) < THINNEST:
            raise ValueError(f"Hole {i} leaves less than {THINNEST} mm of steel.")
        side = (side - hole).face()
    half = [p[f"width{i}"] / 2 for i in range(4)]
    plan = cad.Plane.XZ * strip(half, [-h for h in half])
    solid = cad.extrude(side, 20, both=True) & cad.extrude(plan, 50, both=True)
    with TemporaryDirectory() as folder:
        path = Path(folder, "bracket.stl")
        cad.export_stl(solid, path, tolerance=0.01, angular_tolerance=0.25)
        return es.read_shape(path)
