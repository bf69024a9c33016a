"""Each mistake is named before any solver run, through `minimize` and through `Study`."""

import math

import numpy as np
import pytest
from study import oval

import eigenshape as es


@pytest.fixture(params=["minimize", "Study"])
def start(request, tmp_path):
    def minimize(bounds=((1, 2),), shape=None, budget=5, **options):
        es.minimize(oval.never, bounds, shape=shape, budget=budget, **options)

    def study(bounds=((1, 2),), shape=None, budget=5, **options):
        outline = (lambda p: shape([*p.values()])) if callable(shape) else shape
        parameters = {f"x{i}": pair for i, pair in enumerate(bounds)}
        problem = es.Problem(parameters, shape=outline, minimize="y")
        es.Study(tmp_path / "study", problem, **options).run(oval.never, budget)

    return minimize if request.param == "minimize" else study


def growing(x):
    angles = np.linspace(0, 6, int(10 * x[0]))
    return np.column_stack([np.cos(angles), np.sin(angles)])


MISTAKES = [
    ({"bounds": [(0, 1), (2, 1)]}, "'x1'.*reversed"),
    ({"bounds": [(0, math.inf)]}, "'x0'.*finite"),
    ({"bounds": [(math.nan, 1)]}, "'x0'.*finite"),
    ({"bounds": [(0, None)]}, "'x0'.*finite"),
    ({"bounds": []}, "parameter"),
    ({"shape": lambda x: np.full((5, 2), math.nan)}, "NaN|finite"),
    ({"shape": lambda x: np.arange(6.0) * x[0]}, r"\(m, 2\)"),
    ({"shape": lambda x: np.ones((2, 3, 4, 5))}, r"\(m, 2\)"),
    ({"shape": lambda x: None}, "None"),
    ({"shape": lambda x: x[7]}, "IndexError"),
    ({"shape": np.ones((5, 2))}, "must be a function"),
    ({"shape": lambda x: np.full((5, 2), math.nan), "method": "parameters"}, "NaN|finite"),
    ({"budget": 0}, "budget.*at least 1"),
    ({"budget": 1.5}, "budget.*whole"),
    ({"budget": None}, "budget.*whole"),
    ({"seed": -1}, "seed"),
    ({"seed": 0.5}, "seed"),
    ({"method": "parameter"}, "Did you mean 'parameters'"),
]


@pytest.mark.parametrize(("options", "message"), MISTAKES)
def test_a_mistake_is_named(start, options, message):
    with pytest.raises(es.EigenshapeError, match=message):
        start(**options)


def test_the_contour_map_refuses_a_size_that_changes(tmp_path):
    problem = es.Problem(
        {"x": (1, 2)}, shape=lambda p: growing([p["x"]]), minimize="y", features="contour"
    )
    with pytest.raises(es.EigenshapeError, match="nodes"):
        es.Study(tmp_path, problem).run(oval.never, 5)
    with pytest.raises(es.EigenshapeError, match="nodes"):
        es.minimize(oval.never, [(1, 2)], shape=growing, features="contour")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fun": 3}, "`fun` must be a function"),
        ({"bounds": (0, 1)}, "pair for each"),
        ({"bounds": {"x": (0, 1)}}, "pair for each"),
        ({"bounds": [es.Choice("a", "b")]}, "es.Problem"),
        ({"x0": [0, 0]}, "x0 needs 1"),
        ({"x0": [2]}, "x0 must lie within"),
        ({"fun": lambda x: np.ones(3)}, "3 values, not one"),
        ({"fun": lambda x: "low"}, "low"),
    ],
)
def test_a_mistake_in_minimize_is_named(options, message):
    with pytest.raises(es.EigenshapeError, match=message):
        es.minimize(**{"fun": oval.never, "bounds": [(0, 1)]} | options)


def test_a_mistake_in_a_study_is_named_and_leaves_no_folder(tmp_path):
    for arguments, message in [
        ((oval.problem(), tmp_path / "a"), "needs an es.Problem"),
        ((None, oval.problem()), "named by its folder"),
        ((tmp_path / "a", oval.problem(), -1), "seed"),
        ((tmp_path / "a", oval.problem(), 0, "best"), "no method"),
    ]:
        with pytest.raises(es.EigenshapeError, match=message):
            es.Study(*arguments)
    assert not list(tmp_path.iterdir())
    (tmp_path / "file").touch()
    with pytest.raises(es.EigenshapeError, match="Name a folder"):
        es.Study(tmp_path / "file", oval.problem())


def test_cheap_constraints_that_no_design_meets_are_an_error(tmp_path):
    with pytest.raises(es.EigenshapeError, match=r"a \+ b >= 4"):
        es.Study(tmp_path, oval.problem(shape=None, constraints="a + b >= 4")).run(oval.never, 5)
