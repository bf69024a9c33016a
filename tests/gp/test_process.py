"""The Gaussian process against scikit-learn, and its gradients against finite differences."""

import numpy as np
import pytest
from differences import numerical_gradient
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as theirs

from eigenshape.gp.classifier import classify
from eigenshape.gp.kernels import Blend, Linear, Matern, Normal, Sum, matern12
from eigenshape.gp.model import Model
from eigenshape.gp.patches import Patches
from eigenshape.gp.shared import Shared

FLAT = Normal(0.0, 1e6)
UNIT = Normal(0.0, 1.0)
VAGUE = 1e6
"""A constant of this variance stands in for one that is integrated out."""


def data(seed, n=15, k=1):
    generator = np.random.default_rng(seed)
    x = generator.random((n, 4))
    return x, np.sin(3 * x @ generator.normal(size=(4, k))) + 5, generator


def paired(seed):
    """The same model twice, at random hyperparameters, and the variance that we profile out."""
    x, y, generator = data(seed)
    kernel = Sum(
        Matern(slice(0, 4), np.ones(4), weight=None, shared=FLAT, each=FLAT),
        Linear([(np.eye(4), FLAT)]),
    )
    model = Model(kernel, x, y, FLAT)
    theta = np.r_[generator.normal(0, 0.5, 6), -4]
    variance = model.condition(theta).variance[0]
    shape = theirs.Matern(np.exp(-theta[0] - theta[1:5]), nu=2.5)
    shape += np.exp(theta[5]) * theirs.DotProduct(0.0, "fixed")
    other = GaussianProcessRegressor(
        variance * shape + theirs.ConstantKernel(VAGUE), alpha=variance * np.exp(-4), optimizer=None
    )
    return model, theta, other.fit(x, y[:, 0])


@pytest.mark.parametrize("seed", range(3))
def test_the_posterior_is_that_of_scikit_learn(seed):
    model, theta, other = paired(seed)
    points = np.random.default_rng(9).random((20, 4))
    posterior = model.condition(theta)
    mean, spread, _ = posterior.predict(points)
    their_mean, their_deviation = other.predict(points, return_std=True)
    np.testing.assert_allclose(mean[:, 0], their_mean, rtol=1e-5)
    np.testing.assert_allclose(np.sqrt(spread * posterior.variance), their_deviation, rtol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_the_likelihood_is_that_of_scikit_learn(seed):
    model, theta, other = paired(seed)
    # The vague constant's density is all that the restricted likelihood leaves out.
    expected = -other.log_marginal_likelihood_value_ - np.log(2 * np.pi * VAGUE) / 2
    assert model.loss()(theta)[0] == pytest.approx(expected, abs=1e-3)


def test_patches_are_a_sum_of_scikit_learns_kernels():
    x, _, generator = data(0)
    points, theta = generator.random((5, 4)), generator.normal(size=3)

    def expected(a):
        one = theirs.Matern(nu=1.5)
        halves = one(a[:, :2], x[:, :2]), one(a[:, 2:], x[:, 2:])
        return np.tensordot(np.exp(theta[0] + theta[1:]), halves, axes=1)

    kernel = Patches(slice(0, 4), 2, weight=UNIT, each=UNIT)
    between, own, _ = kernel.cross(theta, x)(points)
    np.testing.assert_allclose(kernel.gram(x)(theta)[0], expected(x))
    np.testing.assert_allclose(between, expected(points))
    np.testing.assert_allclose(own, expected(x)[0, 0])


def full_model(seed, k=1):
    x, y, generator = data(seed, k=k)
    kernel = Sum(
        Matern(slice(0, 3), np.array([1, 2, 0.5]), weight=None, shared=UNIT, each=UNIT),
        Matern(np.array([1, 3]), np.ones(2), weight=UNIT, shared=UNIT),
        Matern(slice(1, 3), np.ones(2), weight=UNIT, shared=UNIT, each=UNIT, profile=matern12),
        Linear([(generator.normal(size=(4, 2)), UNIT), (np.eye(4)[:, :1], UNIT)]),
        Blend(slice(2, 4), [UNIT] * 2),
        Patches(slice(0, 4), 2, weight=UNIT, each=UNIT),
    )
    leanings = list(np.eye(4)[:2]) if k == 1 else []
    model = Model(kernel, x, y, Normal(-4, 1), leanings, [UNIT] * len(leanings))
    return model, model.priors[0] + generator.normal(0, 0.5, model.priors.shape[1])


@pytest.mark.parametrize("outputs", [1, 3, 40])
def test_the_gradient_of_the_loss(outputs):
    model, theta = full_model(0, outputs)
    loss = model.loss()
    expected = numerical_gradient(lambda t: loss(t)[0], theta)
    np.testing.assert_allclose(loss(theta)[1], expected, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("outputs", [1, 3])
def test_the_gradient_of_a_prediction(outputs):
    model, theta = full_model(1, outputs)
    posterior, generator = model.condition(theta), np.random.default_rng(2)
    points, by_mean = generator.random((5, 4)), generator.normal(size=(5, outputs))
    by_spread = generator.normal(size=5)

    def total(x):
        mean, spread, _ = posterior.predict(x)
        return np.vdot(by_mean, mean) + by_spread @ spread

    found = posterior.predict(points).pull(by_mean, by_spread)
    np.testing.assert_allclose(found, numerical_gradient(total, points), rtol=1e-5, atol=1e-6)


def test_leaving_one_out_equals_conditioning_on_the_rest():
    model, theta = full_model(2)
    whole = model.condition(theta)
    means, spreads = whole.leave_one_out()
    for row in (0, 7):
        kept = np.arange(len(model.x)) != row
        fields = {"x": model.x[kept], "y": model.y[kept]}
        rest = Model(**vars(model) | fields)
        mean, spread, _ = rest.condition(theta).predict(model.x[[row]])
        assert means[row] == pytest.approx(mean[0])
        assert spreads[row] == pytest.approx(spread[0] + whole.noise[row])


def test_believing_keeps_the_mean_and_removes_the_doubt():
    model, theta = full_model(3)
    posterior, points = model.condition(theta), 2 * np.random.default_rng(0).random((6, 4))
    before, after = posterior.predict(points), posterior.believing(points[:2]).predict(points)
    np.testing.assert_allclose(after.mean, before.mean, rtol=1e-8)
    assert (after.spread[:2] <= posterior.noise.min()).all()
    assert (after.spread <= before.spread).all()


def test_a_fit_recovers_the_noise_and_the_column_that_matters():
    generator = np.random.default_rng(0)
    x = generator.random((80, 3))
    y = np.sin(6 * x[:, :1]) + 0.1 * generator.normal(size=(80, 1))
    kernel = Matern(slice(0, 3), np.ones(3), weight=None, shared=UNIT, each=Normal(0, 2))
    model = Model(kernel, x, y, Normal(-8, 4))
    theta, _ = model.fit([(model.priors[0], 100)])
    posterior, inverse_lengths = model.condition(theta), kernel.inverse_lengths(theta[:-1])
    assert np.sqrt(posterior.noise[0] * posterior.variance[0]) == pytest.approx(0.1, rel=0.25)
    assert inverse_lengths[0] > 5 * inverse_lengths[1:].max()


def test_a_fit_is_given_up_only_if_it_cannot_beat_its_rival():
    x, y, _ = data(0, n=40)
    kernel = Matern(slice(0, 4), np.ones(4), weight=None, shared=UNIT, each=Normal(0, 2))
    model = Model(kernel, x, y, Normal(-8, 4))
    starts = [(model.priors[0], 30)]
    _, least = model.fit(starts)
    assert model.fit(starts, rival=least + 1)[1] == least
    assert model.fit(starts, rival=least - 1e4)[1] > least


def test_a_shared_kernel_follows_the_points_that_it_is_given():
    kernel = Sum(Linear([(np.eye(4), UNIT)]), Patches(slice(0, 4), 2, weight=UNIT, each=UNIT))
    shared, theta = Shared(kernel), np.linspace(-1, 1, 4)
    for seed, n in [(0, 15), (0, 15), (1, 15), (1, 9), (0, 15)]:
        x, y, _ = data(seed, n)
        losses = (Model(k, x, y, UNIT).loss()(np.r_[theta, -1]) for k in (shared, kernel))
        np.testing.assert_equal(*losses)


def test_the_classifier_gives_the_orthant_probability():
    generator = np.random.default_rng(0)
    x, labels = generator.random((5, 2)), np.array([True, False, True, True, False])
    kernel, theta, blur = Matern(slice(0, 2), np.ones(2), weight=None, shared=UNIT), np.ones(1), 0.1
    posterior, _ = classify(kernel, theta, x[:4], labels[:4], blur)
    mean, spread, _ = posterior.predict(x[4:])
    ours = multivariate_normal.cdf(mean[0, 0] / np.sqrt(spread[0] + blur))
    signs = np.where(np.r_[labels[:4], True], 1.0, -1.0)
    covariance = (kernel.gram(x)(theta)[0] + 100 + blur * np.eye(5)) * np.outer(signs, signs)
    draws = generator.multivariate_normal(np.zeros(5), covariance, 2_000_000) > 0
    assert ours == pytest.approx(draws[draws[:, :4].all(axis=1), 4].mean(), abs=0.04)
