import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from published.shapes import OVAL, RING, oval, solve, uniform
from sklearn.base import clone, is_regressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import GridSearchCV

import eigenshape as es
from eigenshape.standalone.predictors import pls_directions

MODELS = ["auto", "parameters", "modes", "active", "additive", "pls"]
X = uniform(OVAL, 90)
FRAME = pd.DataFrame(X, columns=list(OVAL))
Y = np.array([solve(params)["drag"] for params in FRAME.to_dict("records")])


@pytest.fixture(scope="module")
def basis():
    return es.Eigenbasis.fit(oval, OVAL, samples=300)


def fitted(model, basis, **options):
    return es.Regressor(model, shape=oval, bounds=OVAL, basis=basis, **options).fit(X[:40], Y[:40])


@pytest.mark.parametrize("model", MODELS)
def test_every_model_predicts_and_knows_its_error(basis, model):
    regressor = fitted(model, basis)
    mean, std = regressor.predict(X[40:], return_std=True)
    assert regressor.score(X[40:], Y[40:]) == pytest.approx(r2_score(Y[40:], mean))
    assert r2_score(Y[40:], mean) > 0.95
    assert np.mean(np.abs(mean - Y[40:]) < 3 * std) > 0.8
    assert std.mean() < Y.std() / 3
    left_out = regressor.leave_one_out().mean
    assert r2_score(Y[:40], left_out) > 0.95
    assert np.std(left_out - Y[:40]) > np.std(regressor.predict(X[:40]) - Y[:40])


def test_the_leading_modes_are_dropped_where_they_do_not_matter():
    # On a grid the position's modes hold no trace of the size, as they do by chance in a sample.
    grid = list(itertools.product(*(np.linspace(*pair, 3) for pair in OVAL.values())))
    basis = es.Eigenbasis.fit(oval, OVAL, designs=grid)
    assert 2 in (active := fitted("active", basis).active_.tolist())
    assert not {0, 1} & set(active)
    assert fitted("modes", basis, modes=2).score(X[40:], Y[40:]) < 0.2


def test_pls_scores_are_those_of_scikit_learn():
    scores = (X - X.mean(axis=0)) @ pls_directions(X, Y, 3)
    expected = PLSRegression(3, scale=False).fit(X, Y).transform(X)
    assert np.abs(scores) == pytest.approx(np.abs(expected))


def test_it_works_in_scikit_learn(basis):
    regressor = es.Regressor("modes", shape=oval, bounds=OVAL, basis=basis)
    assert is_regressor(regressor)
    assert not hasattr(clone(regressor.fit(X[:20], Y[:20])), "active_")
    search = GridSearchCV(regressor, {"modes": [2, 4]}, cv=2, error_score="raise").fit(FRAME, Y)
    assert search.best_params_ == {"modes": 4}


@pytest.mark.parametrize("model", ["auto", "additive"])
def test_a_pickled_model_predicts_the_same(basis, model):
    regressor = fitted(model, basis)
    assert (pickle.loads(pickle.dumps(regressor)).predict(X) == regressor.predict(X)).all()


def test_columns_are_matched_by_name_with_or_without_bounds(basis):
    for regressor in (fitted("modes", basis), es.Regressor().fit(FRAME[:40], Y[:40])):
        expected = regressor.predict(X)
        assert r2_score(Y, expected) > 0.95
        assert regressor.predict(FRAME.iloc[:, ::-1]) == pytest.approx(expected)
        assert regressor.predict(FRAME.to_dict("records")) == pytest.approx(expected)
        assert regressor.predict([]).shape == (0,)


@pytest.mark.parametrize("model", MODELS)
def test_constant_data_and_repeated_designs_are_fitted(model):
    x = np.column_stack([X[[0, 0, 1, 2, 3]], np.ones(5)])
    assert es.Regressor(model).fit(x, np.full(5, 7.0)).predict(x + 0.1) == pytest.approx(7)


@pytest.mark.parametrize("model", ["auto", "additive", "pls"])
def test_a_failure_marker_is_left_out(model):
    regressor = es.Regressor(model).fit(X[:40], np.where(np.arange(40) == 7, 1e30, Y[:40]))
    assert np.flatnonzero(np.isnan(regressor.leave_one_out().mean)).tolist() == [7]
    assert regressor.score(X[40:], Y[40:]) > 0.8


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: es.Regressor("aditive").fit(X, Y), "Did you mean 'additive'"),
        (lambda: es.Regressor(modes=0).fit(X, Y), "`modes` is a whole number"),
        (lambda: es.Regressor().set_params(mode=2), "Did you mean 'mode"),
        (lambda: es.Regressor().predict(X), "Call `fit` first"),
        (lambda: es.Regressor().fit(X, Y[:5]), "each of the 90 designs"),
        (lambda: es.Regressor().fit(X, Y * np.nan), "no NaN"),
        (lambda: es.Regressor().fit(X[:2], Y[:2]), "3 to 1,000 designs"),
        (lambda: es.Regressor().fit(X[:, 0], Y), "a row for each design"),
        (lambda: es.Regressor(bounds=OVAL).fit(X[:, :4], Y), "needs 5 values"),
        (lambda: es.Regressor(bounds=OVAL | {"x": (1, 1)}).fit(X, Y), "do not allow"),
        (lambda: es.Regressor(shape=oval).fit(X, Y), "needs `bounds`"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(es.EigenshapeError, match=message):
        mistake()


def test_the_preimage_of_a_real_shape_is_its_design(basis):
    for params in FRAME[:5].to_dict("records"):
        found = es.preimage(basis.transform(oval(params)), oval, OVAL, basis)
        assert found == pytest.approx(params, abs=1e-3)


def test_the_preimage_of_an_impossible_shape_is_the_nearest_real_one():
    def circle(x):
        return [x[0], 0] + x[1] ** 3 * RING

    bounds = [(0, 1), (1, 2)]
    basis = es.Eigenbasis.fit(circle, bounds, samples=50)
    found = es.preimage(basis.transform(circle([3, 1.5])), circle, bounds, basis)
    assert found == pytest.approx([1, 1.5], abs=1e-3)
    with pytest.raises(es.EigenshapeError, match="up to 2 coordinates"):
        es.preimage([0, 0, 0], circle, bounds, basis)
