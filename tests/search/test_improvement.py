"""Expected improvement and its relatives against quadrature, sampling and finite differences."""

import itertools

import numpy as np
import pytest
from differences import numerical_gradient
from scipy.integrate import quad
from scipy.stats import norm

from eigenshape.search import pareto
from eigenshape.search.improvement import log_improvement, log_volume_improvement, log_within


@pytest.mark.parametrize("z", [5, 0.5, 0, -1, -8, -40, -1e3, -1e6])
def test_log_improvement_keeps_its_digits_in_the_tail(z):
    # With the density at z divided out, the integrand is of order one.
    scale = 1 / max(1, -z)
    integral = quad(lambda t: t * np.exp(z * scale * t - (scale * t) ** 2 / 2), 0, 60)[0]
    expected = np.log(2 * integral * scale**2) + norm.logpdf(z)
    assert log_improvement(np.array(2.0 * z), np.array(2.0))[0] == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("limits", [(-np.inf, 0.3), (0.3, np.inf), (0.2, 0.5)])
def test_the_chance_of_lying_within_limits(limits):
    mean, deviation = np.array([-9.0, 0.1, 0.4, 2.0]), np.array([0.5, 1.0, 0.1, 0.3])
    value, by_mean, by_deviation = log_within(mean, deviation, *limits)
    law = norm(mean, deviation)
    chance = np.maximum(
        np.diff(law.cdf(np.c_[list(limits)]), axis=0), -np.diff(law.sf(np.c_[list(limits)]), axis=0)
    )
    np.testing.assert_allclose(np.exp(value), chance[0], rtol=1e-8)
    expected = numerical_gradient(
        lambda v: log_within(*v, *limits)[0].sum(), np.array([mean, deviation])
    )
    np.testing.assert_allclose([by_mean, by_deviation], expected, rtol=1e-5, atol=1e-6)


def volume(costs, reference):
    """Of the union of the boxes that (..., n, objectives) dominate, by inclusion and exclusion."""
    rows = range(costs.shape[-2])
    subsets = (s for size in rows for s in itertools.combinations(rows, size + 1))
    return sum(
        (-1) ** (len(s) + 1)
        * np.maximum(reference - costs[..., s, :].max(axis=-2), 0).prod(axis=-1)
        for s in subsets
    )


@pytest.mark.parametrize("objectives", [1, 2, 3, 4])
def test_the_expected_gain_in_hypervolume(objectives):
    generator = np.random.default_rng(objectives)
    reached, reference = generator.random((4, objectives)), np.full(objectives, 1.2)
    boxes = pareto.free_boxes(reached, reference)
    moments = np.array([np.full((1, objectives), 0.4), np.full((1, objectives), 0.3)])
    value, *slopes = log_volume_improvement(*moments, *boxes)
    draws = generator.normal(0.4, 0.3, (50_000, 1, objectives))
    joined = np.concatenate([np.broadcast_to(reached, (len(draws), *reached.shape)), draws], axis=1)
    gain = volume(joined, reference).mean() - volume(reached, reference)
    assert np.exp(value[0]) == pytest.approx(gain, rel=0.03)
    expected = numerical_gradient(lambda m: log_volume_improvement(*m, *boxes)[0].sum(), moments)
    np.testing.assert_allclose(slopes, expected, rtol=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_the_front_is_what_nothing_dominates(seed):
    costs = np.random.default_rng(seed).integers(0, 5, (40, 3)).astype(float)
    undominated = {
        tuple(a) for a in costs if not any((b <= a).all() and (b < a).any() for b in costs)
    }
    assert list(map(tuple, costs[pareto.front(costs)])) == sorted(undominated)
