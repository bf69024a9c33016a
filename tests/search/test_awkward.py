"""Problems on which the baseline or the shape misleads."""

import numpy as np
import pytest

import eigenshape as es

ALONG = np.linspace(0, 1, 61)


def polyline(heights):
    return np.c_[ALONG, np.interp(ALONG, np.linspace(0, 1, len(heights) + 2), [0, *heights, 0])]


@pytest.mark.parametrize("seed", range(2))
def test_a_rippled_wire_is_pulled_straight_within_a_few_runs(seed):
    ripples = 0.03 * np.random.default_rng(seed).uniform(-1, 1, 19)

    def slack(x):
        return np.linalg.norm(np.diff(polyline(x + ripples), axis=0), axis=1).sum() - 1

    bounds = [(-0.1, 0.1)] * 19
    result = es.minimize(slack, bounds, shape=lambda x: polyline(x + ripples), budget=8, seed=seed)
    assert result.fun < 0.05 * slack(np.zeros(19))


@pytest.mark.parametrize("seed", range(2))
def test_a_deeper_basin_far_from_the_baseline_is_found(seed):
    arch = np.sin(np.pi * np.arange(1, 6) / 6)

    def cost(x):
        return min(np.mean((x - 0.1 * arch) ** 2) + 0.05, np.mean((x + 0.7 * arch) ** 2))

    assert es.minimize(cost, [(-1, 1)] * 5, shape=polyline, budget=50, seed=seed).fun < 0.01


def test_a_shape_that_says_nothing_does_not_hide_a_plain_bowl():
    target = np.random.default_rng(0).uniform(-0.6, 0.6, 10)

    def cost(x):
        return np.linspace(0.3, 2, 10) @ (x - target) ** 2

    assert es.minimize(cost, [(-1, 1)] * 10, shape=polyline, budget=40, seed=0).fun < 1e-3
