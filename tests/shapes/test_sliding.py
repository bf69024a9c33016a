import numpy as np
import pytest

import eigenshape as es

ALONG = np.linspace(0, 1, 81)
WAVES = np.sin(np.pi * np.outer(ALONG, np.arange(1, 7)))
BOUNDS = [(0.9, 1.1)] + [(-0.025, 0.025)] * 6


def arc(x):
    """A quarter circle of radius x[0]. The other parameters only move its nodes along it."""
    angle = np.pi / 2 * (ALONG + WAVES @ (2 * np.asarray(x[1:]) / np.arange(1, 7)))
    return (1 + (x[0] - 1) / 5) * np.c_[np.cos(angle), np.sin(angle)]


def test_nodes_that_slide_do_not_change_the_shape(tmp_path):
    es.Eigenbasis.fit(arc, BOUNDS, samples=100).save(tmp_path / "basis.npz")
    basis = es.Eigenbasis.load(tmp_path / "basis.npz")
    plain, slid, larger = arc([1] + [0] * 6), arc([1] + [0.02] * 6), arc([1.1] + [0.02] * 6)
    assert basis.distance(plain, slid) < 1e-4
    assert basis.distance(plain, larger) == pytest.approx(0.02, rel=0.01)
    assert np.abs(basis.outward(slid)[0]) == pytest.approx(1, abs=0.02)


def test_the_contour_map_keeps_the_nodes_when_it_is_asked_for():
    basis = es.Eigenbasis.fit(arc, BOUNDS, "contour", samples=100)
    assert np.array_equal(basis.features(slid := arc([1] + [0.02] * 6)), slid)


def travelling_bump(x):
    along = ALONG + 8 * x[1] * WAVES[:, 0]
    return np.c_[along, 0.05 * np.exp(-(((ALONG - 0.5) / 0.08) ** 2)) + 0.03 * WAVES[:, 1:] @ x[2:]]


def bent_wire(x):
    nodes = arc(x)
    return np.r_[nodes, nodes[-1:] * 0.99]


@pytest.mark.parametrize("outline", [travelling_bump, bent_wire])
def test_features_that_travel_and_corners_keep_their_nodes(outline):
    basis = es.Eigenbasis.fit(outline, BOUNDS, samples=100)
    assert np.array_equal(basis.features(shape := outline(np.r_[1, [0.02] * 6])), shape)


def test_nodes_are_kept_where_sliding_is_all_that_changes():
    basis = es.Eigenbasis.fit(lambda x: arc([1, *x]), BOUNDS[1:], samples=100)
    assert np.array_equal(basis.features(shape := arc([1] + [0.02] * 6)), shape)
