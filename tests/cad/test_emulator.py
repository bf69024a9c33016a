"""The emulator's parts, against maps and regions that are known."""

import numpy as np
import pytest

from eigenshape.study.cad.regression import Regression, Smoothness
from eigenshape.study.cad.validity import Validity


def truth(u):
    return np.column_stack([u @ np.arange(20) / 10, np.sin(3 * u[:, 0]) * u[:, 1] + u[:, 5]])


@pytest.mark.parametrize("noise", [0, 0.02])
def test_a_map_is_learnt_within_the_budget_and_knows_its_misses(noise):
    rng = np.random.default_rng(0)
    points, fresh = rng.random((150, 20)), rng.random((300, 20))
    values = truth(points) + noise * rng.normal(size=(150, 2))
    regression = Regression(points, values, Smoothness.fit(points, values))
    errors = np.array([regression(u) for u in fresh]) - truth(fresh)
    sizes = np.sqrt(np.mean(errors**2, axis=0))
    assert (sizes < 0.005 + noise).all()
    claimed = np.sqrt(np.mean(regression.misses[:, 1] ** 2))
    assert claimed == pytest.approx(np.hypot(sizes[1], noise), rel=0.6)


def test_a_few_sparse_causes_of_failure_are_found():
    def is_valid(u):
        return (u[:, 3] - u[:, 7] < 0.45) & (u[:, 11] > 0.12) & (u[:, 0] + u[:, 1] < 1.55)

    rng, scores = np.random.default_rng(0), []
    for _ in range(4):
        points, fresh = rng.random((150, 20)), rng.random((300, 20))
        validity = Validity(points, is_valid(points))
        bold, careful = (np.array([validity.allows(u, c) for u in fresh]) for c in (0, 2))
        scores.append(
            [np.mean(bold == is_valid(fresh)), careful.mean(), is_valid(fresh[careful]).mean()]
        )
    assert (np.mean(scores, axis=0) > [0.88, 0.25, 0.96]).all()


def test_random_failures_shut_off_little():
    rng = np.random.default_rng(0)
    validity = Validity(rng.random((150, 20)), rng.random(150) > 0.1)
    assert np.mean([validity.allows(u, 0) for u in rng.random((500, 20))]) > 0.88
