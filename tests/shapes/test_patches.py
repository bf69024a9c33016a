"""Patches of a surface, on displacements whose bends are known."""

import numpy as np
import pytest

from eigenshape.shapes.energies import chain
from eigenshape.shapes.patches import MOST_EDGES, MOST_PATCHES, patch_bends


def bump(along, centre):
    return np.exp(-(((along - centre) / 0.02) ** 2))


def bends(*moves, closed=False):
    """What each patch (rows) sees of each move (columns)."""
    grams = patch_bends(np.array(moves).T[:, None], chain(len(moves[0]), closed))
    return grams.diagonal(axis1=1, axis2=2)


@pytest.mark.parametrize("sites", [200, 3 * MOST_EDGES])
@pytest.mark.parametrize("closed", [False, True])
def test_every_place_is_seen_and_no_patch_sees_two_that_are_far_apart(sites, closed):
    along = np.linspace(0, 1, sites)
    seen = bends(*(bump(along, centre) for centre in np.arange(0.05, 1, 0.1)), closed=closed)
    assert len(seen) == MOST_PATCHES
    assert seen.max(axis=0).min() > 0.3 * seen.max()
    assert np.minimum(seen[:, 2], seen[:, 7]).max() < 0.02 * seen.max()


def test_a_shift_and_a_tilt_bend_nothing():
    along = np.linspace(0, 1, 100)
    seen = bends(np.ones(100), along, along**2)
    assert seen[:, :2].max() < 1e-20 < seen[:, 2].min()
    assert not len(bends(np.ones(100), along))


def test_patches_are_spent_where_the_surface_moves():
    along = np.linspace(0, 1, 1000)
    seen = bends(bump(along, 0.5))
    assert len(seen) == MOST_PATCHES
    assert seen.min() > 1e-3 * seen.max()


def test_parts_that_do_not_touch_share_no_patch():
    wave = np.sin(np.linspace(0, 9, 50))
    moves = np.kron(np.eye(2), wave).T[:, None]
    grams = patch_bends(moves, np.r_[chain(50, False), 50 + chain(50, False)])
    seen = grams.diagonal(axis1=1, axis2=2) > 0
    assert seen.any(axis=0).all()
    assert not seen.all(axis=1).any()


def test_features_without_neighbours_have_no_patches():
    assert patch_bends(np.ones((5, 1, 2)), np.empty((0, 2), int)).shape == (0, 2, 2)
