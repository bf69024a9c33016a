"""Limits met to the last digit, excluded designs, and slips in calling a study."""

import numpy as np
import pytest
from search.toys import SQUARE, new_study, solved

import eigenshape as es

TENTHS = dict.fromkeys("xy", es.Real(0.1, 0.4, step=0.1))


@pytest.mark.parametrize(
    ("limit", "allowed"),
    [
        ("x + y <= 0.3", {(0.1, 0.1), (0.1, 0.2), (0.2, 0.1)}),
        ("x - y >= 0.2", {(0.3, 0.1), (0.4, 0.1), (0.4, 0.2)}),
        ("3 * x <= y", {(0.1, 0.3), (0.1, 0.4)}),
        ("x + y < 0.3", {(0.1, 0.1)}),
    ],
)
def test_steps_that_meet_a_limit_on_paper_are_run(limit, allowed, tmp_path):
    study = solved(tmp_path, TENTHS, lambda p: p["x"], 9, minimize="f", constraints=limit)
    assert {tuple(trial.params.values()) for trial in study.trials} == allowed
    assert all(study.is_feasible(t) and study.is_admissible(t) for t in study.trials)


def test_only_round_numbers_are_forgiven_their_round_off(tmp_path):
    study = new_study(tmp_path, SQUARE, minimize="f", constraints="x + y <= 0.3")
    assert study.is_feasible(study.add({"x": 0.1, "y": 0.2}, 1.0))
    assert not study.is_feasible(study.add({"x": 0.1, "y": 0.20000000000000004}, 1.0))
    assert not study.is_feasible(study.add({"x": 0.1, "y": 0.20000001}, 1.0))


def test_excluded_designs_are_run_again_with_a_mended_solver(tmp_path):
    study = solved(tmp_path, {"n": es.Integer(1, 3)}, lambda p: p["n"], 9, minimize="f")
    for trial in study.trials:
        study.exclude(trial.id)
    assert study.run(lambda p: -p["n"], 9) == "exhausted"
    assert (study.spent, study.best.params) == (6, {"n": 3})


def test_no_prediction_is_made_for_another_value_of_a_fixed_parameter(tmp_path):
    study = solved(tmp_path, SQUARE | {"load": 2.0}, lambda p: p["x"], 4, minimize="f")
    assert study.predict({"x": 0.5, "y": 0.5})["f"].mean == pytest.approx(0.5, abs=0.01)
    with pytest.raises(es.EigenshapeError, match="'load' is fixed"):
        study.predict({"x": 0.5, "y": 0.5, "load": 5.0})


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda study: study.predict(study.trial(0)), "dict of named values"),
        (lambda study: study.tell_many([(0, 1.0)]), "id, outputs, params"),
        (lambda study: study.add_many([{"x": 0.5, "y": 0.5}]), "params, outputs"),
        (lambda study: study.objective_values(study.trial(0)), "it is pending"),
        (lambda study: study.objective_values(0), "Expected a trial"),
        (lambda study: study.is_feasible(0), "Expected a trial"),
    ],
)
def test_a_slip_is_named(slip, message, tmp_path):
    study = new_study(tmp_path, SQUARE, minimize="f")
    study.ask()
    with pytest.raises(es.EigenshapeError, match=message):
        slip(study)


def test_a_fraction_is_not_the_best_of_a_parameter_that_became_whole(tmp_path):
    study = new_study(tmp_path, {"n": (1, 4)}, minimize="f")
    study.add_many([({"n": 2.5}, 0.0), ({"n": 2}, 1.0)])
    assert new_study(tmp_path, {"n": es.Integer(1, 4)}, minimize="f").best.params == {"n": 2}


@pytest.mark.parametrize("failure", [None, 1e30])
def test_a_solver_that_works_only_near_the_baseline(failure, tmp_path):
    def solve(p):
        return p["x"] if max(abs(p["x"] - 0.5), abs(p["y"] - 0.5)) < 0.15 else failure

    assert solved(tmp_path, SQUARE, solve, 16, minimize="f").best.outputs["f"] < 0.48


def test_while_all_fails_the_inside_of_the_box_is_tried_too(tmp_path):
    study = new_study(tmp_path, SQUARE, minimize="f")
    for _ in range(14):
        study.fail(study.ask().id)
    assert any(max(abs(v - 0.5) for v in t.params.values()) < 0.3 for t in study.trials[1:])


def test_results_that_meet_a_limit_on_paper_are_feasible(tmp_path):
    study = new_study(tmp_path, SQUARE, minimize="c", constraints=["a + b <= 0.3"])
    study.add({"x": 0.5, "y": 0.5}, {"a": 0.1, "b": 0.2, "c": 1})
    study.add({"x": 0.6, "y": 0.5}, {"a": 0.1, "b": 0.20001, "c": 0})
    assert study.best.id == 0


def test_a_corrected_result_is_fitted_again(tmp_path):
    study = new_study(tmp_path, SQUARE, minimize="c")
    for index, (x, y) in enumerate(np.random.default_rng(0).random((40, 2))):
        study.add({"x": x, "y": y}, {"c": (x - 0.3) ** 2 + y**2 + 0.2 * (index == 5)})
    study.cancel(study.ask().id)
    with_typo = study.situation().state["fit"]["fits"]["c"]["theta"]
    study.cancel(study.ask().id)
    assert study.situation().state["fit"]["fits"]["c"]["theta"] == with_typo
    study.tell(5, {"c": study.trials[5].outputs["c"] - 0.2}, correct=True)
    study.ask()
    assert study.situation().state["fit"]["fits"]["c"]["theta"] != with_typo
