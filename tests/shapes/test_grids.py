import numpy as np
import pytest
import shapely
from shapes.specimens import box, circle

import eigenshape as es
from eigenshape.shapes.measures import area, volume
from eigenshape.shapes.skin import PIECES


def fit(outline, features, bounds=((1, 2),), samples=10):
    return es.Eigenbasis.fit(outline, bounds, features, samples)


@pytest.mark.parametrize("seed", range(3))
def test_fields_agree_with_shapely(seed):
    star = circle(count=15) * np.random.default_rng(seed).uniform(0.5, 1.5, (15, 1))
    plate = shapely.Polygon(star, [circle(0.3, count=4)])
    distance, indicator = (
        fit(lambda x: star * x[0] ** 0.1, name, samples=3)
        for name in ("signed_distance", "indicator")
    )
    points = shapely.points(distance.feature_map.sites)
    inside = shapely.contains(plate, points)
    truth = np.where(inside, -1, 1) * shapely.distance(plate.boundary, points)
    errors = np.abs(distance.features(plate)[:, 0] - truth)
    assert np.quantile(errors, 0.99) < 1e-12
    assert errors.max() < plate.length / PIECES / 2
    assert np.array_equal(indicator.features(plate)[:, 0], inside)


@pytest.mark.parametrize("damage", ["none", "inside out", "some flipped", "loose triangles"])
def test_distance_to_a_box(damage):
    basis = fit(lambda x: box((x[0], 1, 1)), "signed_distance", samples=3)
    nodes, faces = box((1.5, 1, 1))
    if damage != "none":
        turned = slice(None) if damage == "inside out" else [0, 3, 4, 7, 9]
        faces[turned] = faces[turned, ::-1]
    if damage == "loose triangles":
        nodes, faces = nodes[faces.ravel()], np.arange(36).reshape(12, 3)
    excess = np.abs(basis.feature_map.sites) - [0.75, 0.5, 0.5]
    truth = np.linalg.norm(np.maximum(excess, 0), axis=1) + np.minimum(excess.max(axis=1), 0)
    assert basis.features((nodes, faces))[:, 0] == pytest.approx(truth, abs=1e-9)


def test_an_open_mesh_is_diagnosed():
    with pytest.raises(es.ShapeError, match="mesh is open"):
        fit(lambda x: (box((x[0], 1, 1))[0], box()[1][:4]), "indicator")


def test_only_the_contour_is_linear_in_a_circle():
    def share(features):
        basis = fit(lambda x: circle(x[0], x[1:]), features, [(1, 2), (0, 1), (0, 1)], 60)
        return basis.variances[:3].sum() / basis.variances.sum()

    assert share("indicator") < 0.7 < share("signed_distance") < 0.999 < share("contour")


@pytest.mark.parametrize("features", ["signed_distance", "indicator"])
def test_coordinates_are_drawn_as_a_level_set(features):
    discs = fit(lambda x: circle(x[0]), features, samples=40)
    assert discs.inverse_transform(np.zeros((2, 1))).shape == (2, 64, 64)
    assert area(discs.shape(discs.coordinates(circle(1.3)))) == pytest.approx(5.3, rel=0.04)
    boxes = fit(lambda x: box((x[0], 1, 1)), features)
    assert volume(boxes.shape(boxes.coordinates(box((1.5, 1, 1))))) == pytest.approx(1.5, rel=0.15)


def test_each_region_has_a_field():
    basis = fit(lambda x: {"iron": circle(3), "magnet": circle(x[0])}, "indicator")
    assert basis.inverse_transform([0]).shape == (64, 64, 2)
    assert np.abs(basis.modes[0, :, 0]).max() < 1e-9 < np.abs(basis.modes[0, :, 1]).max()
