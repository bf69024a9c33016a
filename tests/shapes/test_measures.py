import numpy as np
import pytest
import shapely
import trimesh
from shapes.specimens import airfoil, box, circle

import eigenshape as es
from eigenshape.formats.geometry import as_geometry
from eigenshape.shapes import measures

SQUARE = [(0, 0), (2, 0), (2, 2), (0, 2)]


@pytest.mark.parametrize(
    "shape",
    [
        SQUARE,
        np.array(SQUARE[::-1]),
        [np.array(SQUARE)],
        {"plate": SQUARE},
        shapely.Polygon(SQUARE),
        shapely.MultiPolygon([shapely.Polygon(SQUARE)]),
        [SQUARE, SQUARE[::-1]],
    ],
)
def test_every_form_of_an_outline(shape):
    assert measures.area(shape) == 4


def test_every_form_of_a_mesh():
    mesh = trimesh.creation.box((1, 2, 3))
    for shape in [mesh, trimesh.Scene(mesh), box((1, 2, 3)), [box((1, 2, 1)), box((1, 2, 2))]]:
        assert measures.volume(shape) == pytest.approx(6)
    assert measures.area(mesh) == pytest.approx(22)


def test_holes_and_islands():
    assert measures.area([circle(r, count=4) for r in (1, 3, 2)]) == pytest.approx(2 * (9 - 4 + 1))
    assert measures.perimeter(shapely.box(0, 0, 3, 3) - shapely.box(1, 1, 2, 2)) == 16


def test_a_cavity_and_flipped_faces():
    (outer, faces), (inner, _) = box((2, 2, 2)), box()
    both = np.r_[faces, 8 + faces[:, ::-1]]
    both[[1, 15]] = both[[1, 15], ::-1]
    assert measures.volume((np.r_[outer, inner], both)) == pytest.approx(7)
    with pytest.raises(es.ShapeError, match="holes"):
        measures.volume((outer, faces[1:]))


def test_thickness_curvature_and_crossings():
    assert measures.thickness(airfoil(0.05, 0.12, 200)) == pytest.approx(0.12, rel=1e-3)
    assert measures.curvature(circle(4)) == pytest.approx(0.25)
    assert measures.self_intersections(airfoil()) == 0
    assert measures.self_intersections([(0, 0), (1, 1), (1, 0), (0, 1)]) == 1
    assert measures.self_intersections([circle(), circle(centre=(1, 0.01))]) == 2


def test_stored_arrays_give_the_same_geometry():
    for shape in [{"a": shapely.LineString(SQUARE), "b": circle()}, [box(), box((2, 2, 2))]]:
        geometry = as_geometry(shape)
        assert es.Geometry.from_arrays(geometry.to_arrays()).digest() == geometry.digest()


def test_holes_and_islands_in_any_order_and_some_drawn_twice():
    unit = measures.area(circle())
    holes = [circle(r, (3 * i, 3 * j)) for i in range(5) for j in range(5) for r in (0.5, 1)]
    assert measures.area([*holes, circle(30), circle(30), holes[1]]) == pytest.approx(
        unit * (900 - 25 * 0.75)
    )


@pytest.mark.parametrize(
    ("cubes", "expected"),
    [
        ([(2, 0), (-1, 5)], 9),
        ([(-2, 0), (1, 5)], 9),
        ([(2, 0), (-1, 0)], 7),
        ([(3, 0), (-2, 5), (1, 5)], 34),
        ([(3, 0), (-2, 0), (1, 0)], 20),
    ],
)
def test_a_shell_that_is_inside_out_is_a_cavity_only_within_another(cubes, expected):
    shells = []
    for side, x in cubes:
        shells.append(trimesh.creation.box([abs(side)] * 3).apply_translation([x, 0, 0]))
        if side < 0:
            shells[-1].invert()
    assert measures.volume(trimesh.util.concatenate(shells)) == pytest.approx(expected)


def test_a_mirrored_body_in_the_hole_of_a_ring_adds_up():
    ring, cube = trimesh.creation.annulus(2, 3, 2), trimesh.creation.box()
    cube.invert()
    assert measures.volume(ring + cube) == pytest.approx(ring.volume + 1)


def touching_cubes(shift, *, mirrored):
    first, second = trimesh.creation.box([2, 2, 2]), trimesh.creation.box([2, 2, 2])
    nodes = second.vertices * [-1 if mirrored else 1, 1, 1] + shift
    return first + trimesh.Trimesh(nodes, second.faces)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("shift", [[2, 2, 0], [2, 2, 2]])
def test_bodies_that_touch_at_an_edge_or_a_corner_add_up(shift, mirrored):
    assert measures.volume(touching_cubes(shift, mirrored=mirrored)) == pytest.approx(16)


def test_bodies_that_share_a_face_add_up_or_are_refused():
    assert measures.volume(touching_cubes([2, 0, 0], mirrored=False)) == pytest.approx(16)
    with pytest.raises(es.ShapeError, match="mirrored copy"):
        measures.volume(touching_cubes([2, 0, 0], mirrored=True))
    pair = touching_cubes([2, 0, 0], mirrored=False)
    with pytest.raises(es.ShapeError, match="mirrored copy"):
        measures.volume(trimesh.Trimesh(pair.vertices, [*pair.faces[:12], *pair.faces[12:, ::-1]]))
