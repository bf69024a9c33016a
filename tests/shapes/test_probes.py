import numpy as np
import pytest
import shapely
import trimesh
from shapes.specimens import airfoil, box, circle, ellipsoid, fit_error, remeshed

import eigenshape as es
from eigenshape.shapes.measures import area, volume
from eigenshape.space import Space


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def fit(outline, bounds, samples=30, **options):
    return es.Eigenbasis.fit(outline, bounds, samples=samples, **options)


def from_samples(outline, bounds, samples=30):
    space = Space.from_bounds(bounds)
    points = np.random.default_rng(1).random((samples, len(bounds)))
    shapes = [outline(np.array(list(space.decode(u).values()))) for u in points]
    return es.Eigenbasis.from_samples(zip(points, shapes, strict=True), space)


def recovery(basis):
    return fit_error(basis.sample_points, basis.sample_coordinates)


@pytest.mark.parametrize("make", [fit, from_samples])
@pytest.mark.parametrize("change", ["count", "jitter", "phase", "start", "direction", "order"])
def test_equal_counts_do_not_prove_correspondence(make, change, rng):
    def outline(x):
        ring = circle(x[0], count=100) * [1, x[1]]
        return {
            "count": lambda: remeshed(ring, rng),
            "jitter": lambda: remeshed(np.r_[ring, ring[:1]], rng, closed=False, count=90),
            "phase": lambda: circle(x[0], count=100, phase=0.06 * rng.random()) * [1, x[1]],
            "start": lambda: np.roll(ring, 50 * (x[0] > 1.2), axis=0),
            "direction": lambda: ring[:: 1 if x[1] > 1.5 else -1],
            "order": lambda: [ring, circle(0.3, count=100) + 5][:: 1 if x[0] > 1.5 else -1],
        }[change]()

    basis = make(outline, [(1, 2), (1, 2)])
    assert (basis.feature_map.name, basis.noisy) == ("probes", True)


@pytest.mark.parametrize("make", [fit, from_samples])
def test_matching_nodes_are_kept_under_a_curved_map(make):
    def outline(x):
        along = np.linspace(0, 1, 80)
        return np.column_stack([along, 0.2 * x[0] * np.exp(-(((along - x[1]) / 0.1) ** 2))])

    assert make(outline, [(-1, 1), (0, 1)]).feature_map.name == "contour"


def test_large_motions_stay_linear_and_noise_is_no_mode(rng):
    basis = fit(
        lambda x: remeshed(circle(x[0], x[1:3]), rng),
        [(0.5, 2), (-5, 5), (-5, 5)] + [(0, 1)] * 4,
        40,
    )
    assert len(basis.modes) == 3
    assert basis.hidden.tolist() == [0, 0, 0, 1, 1, 1, 1]
    assert fit_error(basis.sample_points[:, :3], basis.sample_coordinates) < 0.002
    drawn = basis.shape(basis.coordinates(circle(0.7, (4, -3))))
    assert np.linalg.norm(drawn.nodes - [4, -3], axis=1) == pytest.approx(0.7, abs=0.02)


def test_tessellation_alone_gives_no_mode(rng):
    assert not len(fit(lambda x: remeshed(airfoil(), rng), [(0, 1)] * 3).modes)
    assert not len(fit(lambda x: ellipsoid([1, 2, 3], rng), [(0, 1)] * 2, 14).modes)


@pytest.mark.parametrize("scale", [1e-6, 1, 1e4])
def test_a_thin_airfoil_that_bends_by_more_than_its_thickness(scale, rng):
    basis = fit(lambda x: scale * remeshed(airfoil(*x) + 9, rng), [(-0.08, 0.08), (0.04, 0.08)])
    assert recovery(basis) < 0.05


def test_an_open_curve_with_steep_waves_and_a_free_length(rng):
    def outline(x):
        along = np.linspace(0, 1, 300)
        wall = np.column_stack([x[0] * along, x[1] * np.sin(6 * np.pi * along)])
        return remeshed(wall, rng, closed=False)

    assert recovery(fit(outline, [(0.8, 1.3), (-0.06, 0.06)])) < 0.05


def test_curves_in_space(rng):
    def outline(x):
        return [remeshed(np.c_[circle(r), np.full(64, z)], rng) for r, z in [(1, 0), x]]

    assert recovery(fit(outline, [(0.5, 1), (2, 3)])) < 0.05


def test_a_hole_that_the_baseline_lacks_is_seen(rng):
    def plate(x):
        holes = [remeshed(circle(x[0] - 0.55), rng)] if x[0] > 0.6 else []
        return [remeshed(circle(2), rng), *holes]

    basis = fit(plate, [(0, 1)])
    none, small, large = basis.transform([plate([x]) for x in (0.2, 0.7, 0.95)])[:, 0]
    assert np.sign(large - small) == np.sign(small - none)
    assert abs(large - small) > 0.1 * np.sqrt(basis.variances[0])


def test_regions_stay_distinct(rng):
    def rotor(x, first="magnet", second="air"):
        slots = [remeshed(circle(r, (s, 0)), rng) for r, s in zip(x, (-1, 1), strict=True)]
        return {"iron": circle(3), first: slots[0], second: slots[1]}

    basis = fit(rotor, [(0.3, 0.6)] * 2)
    assert recovery(basis) < 0.02
    assert basis.distance(rotor([0.4, 0.4]), rotor([0.4, 0.4], "air", "magnet")) > 0.3
    drawn = basis.shape(basis.coordinates(rotor([0.55, 0.35])))
    assert area(drawn.region("magnet")) == pytest.approx(np.pi * 0.55**2, rel=0.05)
    with pytest.raises(es.ShapeError, match="has the labels"):
        basis.coordinates({"Body7": circle()})


def test_probes_gather_where_shapes_vary(rng):
    basis = fit(lambda x: [remeshed(circle(1), rng), circle(x[0], (4, 0))], [(0.8, 1.2)])
    moving = basis.feature_map.points[:, 0] > 2
    assert moving.mean() > 0.8
    assert basis.feature_map.weights[moving].sum() == pytest.approx(0.5, abs=0.03)


@pytest.fixture(scope="module")
def solids():
    rng = np.random.default_rng(0)
    return fit(lambda x: ellipsoid(x[:3], rng), [(1, 2), (0.8, 1.2), (0.4, 0.6), (0, 1)], 24)


def test_meshes_that_are_tessellated_anew(solids, rng):
    assert (solids.feature_map.name, solids.hidden.tolist()) == ("probes", [0, 0, 0, 1])
    assert fit_error(solids.sample_points[:, :3], solids.sample_coordinates) < 0.05
    drawn = solids.shape(solids.coordinates(ellipsoid([1.8, 0.9, 0.55], rng)))
    assert volume(drawn) == pytest.approx(4.16 * 1.8 * 0.9 * 0.55, rel=0.03)


@pytest.mark.parametrize("damage", ["inside out", "flipped", "holes", "shuffled and loose"])
def test_damage_to_a_mesh_changes_no_coordinate(solids, damage, rng):
    nodes, faces = ellipsoid([1.2, 1.1, 0.45], rng)
    clean, chosen = solids.coordinates((nodes, faces)), rng.random(len(faces))
    if damage == "holes":
        faces = faces[chosen > 0.01]
    else:
        faces = np.where(
            chosen[:, None] < (1 if damage == "inside out" else 0.45), faces[:, ::-1], faces
        )
    if damage == "shuffled and loose":
        nodes, faces = nodes[rng.permutation(faces).ravel()], np.arange(faces.size).reshape(-1, 3)
    assert solids.coordinates((nodes, faces)) == pytest.approx(clean, abs=1e-3)


def test_an_open_duct_shows_its_radius_and_length(rng):
    def duct(x):
        mesh = trimesh.creation.cylinder(x[0], x[1], sections=rng.integers(40, 60))
        wall = mesh.faces[np.abs(mesh.face_normals[:, 2]) < 0.5]
        return mesh.vertices, wall[:, :: rng.choice([1, -1])]

    assert recovery(fit(duct, [(0.8, 1.2), (2, 3)], 14)) < 0.02


def test_a_thin_plate_far_from_the_origin(rng):
    def plate(x):
        nodes, faces = box((x[0], 50, x[1]), (1e6, 0, x[2]))
        return nodes, rng.permutation(faces)

    assert recovery(fit(plate, [(80, 120), (1, 3), (-5, 5)], 16)) < 0.02


def test_holes_that_move_and_grow(rng):
    def plate(x):
        holes = [circle(radius, (at, 0)) for at, radius in np.reshape(x, (2, 2))]
        return [[(0, -20), (100, -20), (100, 20), (0, 20)], *(remeshed(h, rng) for h in holes)]

    assert recovery(fit(plate, [(18, 30), (4, 13), (60, 72), (3, 9)])) < 0.05


def test_a_study_on_an_outline_that_is_sampled_anew(rng):
    result = es.minimize(
        lambda x: np.sum((x - [1.2, 0.3, 0.8]) ** 2),
        [(0.5, 1.5), (0, 1), (0, 1)],
        shape=lambda x: remeshed(circle(x[0], x[1:]), rng),
        budget=20,
    )
    assert result.fun < 1e-3


def test_small_motions_are_the_plain_signed_distance(rng):
    basis = fit(lambda x: remeshed(airfoil(*x, count=200), rng), [(0.01, 0.03), (0.1, 0.14)])
    wing, points = (
        shapely.Polygon(airfoil(0.025, 0.13, 200)),
        shapely.points(basis.feature_map.points),
    )
    depths = np.where(wing.contains(points), 1, -1) * wing.boundary.distance(points)
    assert basis.features(wing)[:, 0] == pytest.approx(depths, abs=1e-4)
