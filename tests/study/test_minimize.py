import math
import re
import tempfile

import numpy as np
import pytest
import scipy.optimize
from study import oval

import eigenshape as es

BOUNDS = list(oval.BOUNDS.values())


def drag(x):
    return oval.solve(dict(zip(oval.BOUNDS, x, strict=True)))["drag"]


def outline(x):
    return oval.outline(dict(zip(oval.BOUNDS, x, strict=True)))


def troubled(**acts):
    """`drag`, except that call n raises or returns the act named `at<n>`."""

    def fun(x):
        fun.calls.append(x.copy())
        act = acts.get(f"at{len(fun.calls)}", drag(x))
        x[:] = 0  # The array is the function's own.
        if isinstance(act, BaseException):
            raise act
        return act

    fun.calls = []
    return fun


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("shape", [outline, None])
def test_it_finds_the_minimum_and_accounts_for_every_call(shape, scratch):
    fun = troubled()
    result = es.minimize(fun, BOUNDS, shape=shape, budget=25, x0=[1.1, 1.4, 0])
    assert isinstance(result, scipy.optimize.OptimizeResult) and result.success
    np.testing.assert_allclose(result.x, [1.7, 0.8, 0.1], atol=0.05)
    np.testing.assert_array_equal(result.x_iters, fun.calls)
    np.testing.assert_array_equal(result.x_iters[0], [1.1, 1.4, 0])
    np.testing.assert_array_equal(result.func_vals, list(map(drag, fun.calls)))
    assert (result.nfev, result.fun) == (25, drag(result.x))
    assert not list(scratch.iterdir())


def test_it_makes_the_same_designs_as_a_study(tmp_path):
    study = es.Study(tmp_path / "study", oval.problem(builds=None), seed=2)
    study.run(oval.solve, budget=10)
    result = es.minimize(drag, BOUNDS, shape=outline, budget=10, seed=2)
    np.testing.assert_array_equal(result.x_iters, [[*t.params.values()] for t in study.trials])


def test_failed_calls_are_nan_and_the_search_goes_on():
    fun = troubled(at1=ValueError(), at3=math.nan, at4=None, at5=[1, 2], at6=np.array([0.5]))
    result = es.minimize(fun, BOUNDS, budget=10)
    assert list(np.flatnonzero(np.isnan(result.func_vals))) == [0, 2, 3, 4]
    assert result.success and result.fun == np.nanmin(result.func_vals)


def test_with_no_success_the_result_says_why():
    result = es.minimize(lambda x: math.sqrt(-1), BOUNDS, budget=2)
    assert not result.success and math.isnan(result.fun) and "ValueError" in result.message


def test_ctrl_c_returns_what_has_finished():
    result = es.minimize(troubled(at4=KeyboardInterrupt()), BOUNDS)
    assert (result.nfev, result.success, result.fun) == (3, False, min(result.func_vals))
    with pytest.raises(KeyboardInterrupt):
        es.minimize(troubled(at1=KeyboardInterrupt()), BOUNDS)


def test_an_error_does_not_take_the_finished_runs_with_it():
    fun = troubled(at4=SystemExit())
    with pytest.raises(SystemExit) as caught:
        es.minimize(fun, BOUNDS, budget=8)
    [folder] = re.findall("folder='(.*)'", caught.value.__notes__[0])
    resumed = es.minimize(fun, BOUNDS, budget=8, folder=folder)
    assert len(fun.calls) == 9
    np.testing.assert_array_equal(resumed.x_iters, es.minimize(drag, BOUNDS, budget=8).x_iters)


def test_it_stops_at_a_target_or_when_no_design_is_left():
    result = es.minimize(drag, BOUNDS, target=0.05)
    assert result.func_vals[-1] <= 0.05 < min(result.func_vals[:-1])
    result = es.minimize(lambda x: -x[0], [es.Integer(1, 4), (2, 2)])
    assert (result.nfev, list(result.x), result.success) == (4, [4, 2], True)
    assert es.minimize(sum, [(2, 2)]).nfev == 1


def test_calls_may_go_on_side_by_side():
    result = es.minimize(lambda x: x @ x, BOUNDS, budget=2, workers=2)
    np.testing.assert_allclose(result.func_vals, (result.x_iters**2).sum(axis=1))
