import itertools

import numpy as np
import pytest
from published.shapes import CIRCLES, circles, crowding, uniform

import eigenshape as es
from eigenshape.gp.invariant import Averaged
from eigenshape.gp.kernels import Linear, Matern, Normal, Sum
from eigenshape.search import invariant
from eigenshape.search.acquisition import Acquisition
from eigenshape.search.surrogate import Surrogate

ORDERS = list(itertools.permutations(range(3)))


def relabelled(x, order):
    return x.reshape(-1, 3, 3)[:, order].reshape(-1, 9)


def differences(function, x, step=1e-6):
    steps = step * np.eye(x.size).reshape(-1, *x.shape)
    return np.reshape([function(x + s) - function(x - s) for s in steps], x.shape) / (2 * step)


@pytest.fixture(scope="module")
def basis():
    return es.Eigenbasis.fit(circles, CIRCLES, "contour", 200, interchangeable=[0, 1, 2])


def test_the_averaged_kernel_is_a_mean_over_pairs_and_has_true_gradients():
    rng, prior = np.random.default_rng(0), Normal(0, 1)
    plain = Sum(
        Matern(slice(None), np.ones(2), weight=prior, shared=prior, each=prior),
        Linear([(np.eye(2), prior)]),
    )
    kernel, theta = Averaged(plain, 3), rng.normal(size=5) / 2
    data, x = rng.random((4, 6)), rng.random((45, 6))
    images = np.split(data, 3, axis=1)
    expected = np.mean([plain.cross(theta, b)(a)[0] for a in images for b in images], axis=0)
    gram, pull = kernel.gram(data)(theta)
    between, own, _ = kernel.cross(theta, data)(data)
    assert gram == pytest.approx(expected)
    assert between == pytest.approx(expected)
    assert own == pytest.approx(expected.diagonal())

    by_gram = np.cov(rng.normal(size=(4, 4)))
    slopes = differences(lambda t: np.vdot(by_gram, kernel.gram(data)(t)[0]), theta)
    assert pull(by_gram) == pytest.approx(slopes, abs=1e-6)

    cross, by_cross, by_own = kernel.cross(theta, data), rng.random((45, 4)), rng.random(45)
    slopes = differences(lambda x: np.vdot(by_cross, (c := cross(x))[0]) + by_own @ c[1], x)
    assert cross(x)[2](by_cross, by_own) == pytest.approx(slopes, abs=1e-5)


@pytest.mark.parametrize("most_images", [1000, 0], ids=["averaged", "renumbered"])
@pytest.mark.parametrize("model", ["auto", "modes", "additive"])
def test_relabelling_changes_no_prediction(basis, model, most_images, monkeypatch):
    monkeypatch.setattr(invariant, "MOST_IMAGES", most_images)
    x, new = uniform(CIRCLES, 15), uniform(CIRCLES, 5, seed=1)
    regressor = es.Regressor(model, shape=circles, bounds=CIRCLES, basis=basis)
    expected = np.array(regressor.fit(x, [*map(crowding, x)]).predict(new, return_std=True))
    assert np.ptp(expected[0]) > 0.01
    for order in ORDERS:
        predicted = regressor.predict(relabelled(new, order), return_std=True)
        assert np.array(predicted) == pytest.approx(expected, abs=1e-6)


def test_the_default_model_is_invariant_under_probes_too():
    basis = es.Eigenbasis.fit(circles, CIRCLES, "probes", 60, interchangeable=[0, 1, 2])
    x = uniform(CIRCLES, 15)
    regressor = es.Regressor(shape=circles, bounds=CIRCLES, basis=basis).fit(x, [*map(crowding, x)])
    assert regressor.predict(relabelled(x, [2, 0, 1])) == pytest.approx(regressor.predict(x))


@pytest.mark.parametrize("model", ["auto", "modes"])
def test_the_invariant_kernel_is_more_accurate(basis, model):
    x = uniform(CIRCLES, 130)
    y = np.array([*map(crowding, x)])
    plain = es.Eigenbasis.fit(circles, CIRCLES, "contour", 200)
    regressors = [
        es.Regressor(model, shape=circles, bounds=CIRCLES, basis=b) for b in (plain, basis)
    ]
    before, after = (1 - r.fit(x[:30], y[:30]).score(x[30:], y[30:]) for r in regressors)
    assert after < before / 2


def circles_study(folder, method):
    problem = es.Problem(
        {f"x{index}": pair for index, pair in enumerate(CIRCLES)},
        shape=lambda p: circles(list(p.values())),
        minimize="cost",
        features="contour",
        interchangeable=[0, 1, 2],
        builds=es.Builds(samples=200),
    )
    return es.Study(folder, problem, method=method)


@pytest.mark.parametrize("method", ["auto", "published"])
def test_both_methods_optimise_interchangeable_parts(tmp_path, method):
    study = circles_study(tmp_path, method)
    study.run(lambda p: {"cost": crowding(list(p.values()))}, 20, progress=False)
    assert study.best.outputs["cost"] < study.trials[0].outputs["cost"] / 2


def test_the_acquisition_has_a_true_gradient(tmp_path):
    study = circles_study(tmp_path, "auto")
    for x in uniform(CIRCLES, 8):
        study.add(dict(zip(study.space.names, x, strict=True)), {"cost": crowding(x)})
    surrogate = Surrogate.fit(study.situation())
    score, rows = Acquisition(surrogate), surrogate.evidence.rows
    rows = (rows[:2] + rows[2:4]) / 2
    slopes = differences(lambda rows: score(rows)[0].sum(), rows, 1e-5)
    assert score(rows)[1]() == pytest.approx(slopes, abs=1e-3 * np.abs(slopes).max())
