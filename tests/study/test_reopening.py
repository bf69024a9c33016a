"""A study opened again: unchanged, or with another problem."""

import math
import shutil

import numpy as np
import pytest
from study import oval

import eigenshape as es


def fragile(p):
    if p["a"] + p["b"] > 2.55:
        raise ValueError("no mesh")
    return oval.solve(p)


MIXED = oval.BOUNDS | {"ribs": es.Integer(1, 5), "alloy": es.Choice("al", "ti")}
SCENARIOS = {
    "shape": ({}, oval.solve),
    "no shape": ({"shape": None}, oval.solve),
    "failures and constraints": (
        {"constraints": ["lift >= 1.5", "stress <= 2.4", "area <= 5"], "measures": ["area"]},
        fragile,
    ),
    "mixed, two objectives": ({"parameters": MIXED, "maximize": "lift * ribs"}, oval.solve),
}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_reopening_after_every_step_changes_no_proposal(tmp_path, scenario):
    options, solve = SCENARIOS[scenario]
    whole = es.Study(tmp_path / "whole", oval.problem(**options), seed=3)
    whole.run(solve, budget=16, progress=True)
    for budget in range(1, 17):
        pieces = es.Study(tmp_path / "pieces", oval.problem(**options), seed=3)
        if budget % 2:
            pieces.ask(origin="run")  # As if it had been killed during the run.
            pieces = es.Study(tmp_path / "pieces", oval.problem(**options))
        pieces.run(solve, budget=budget)
    assert pieces.trials == whole.trials
    assert any(trial.state == "failed" for trial in whole.trials) == (solve is fragile)


def test_the_seed_decides_the_designs_and_global_randomness_is_left_alone(tmp_path):
    def designs(name, seed):
        return [t.params for t in es.Study(tmp_path / name, oval.problem(), seed=seed).ask(3)]

    before = np.random.get_state()[1].copy()  # noqa: NPY002
    assert designs("a", 1) == designs("b", 1) != designs("c", 2)
    np.testing.assert_array_equal(np.random.get_state()[1], before)  # noqa: NPY002


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    study = es.Study(tmp_path_factory.mktemp("original"), oval.problem())
    study.run(oval.solve, budget=10)
    return study


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original.folder, tmp_path / "moved ?#%20")


def test_reading_needs_none_of_the_users_code(original, folder):
    study = es.Study.open(folder)
    assert (study.trials, study.best) == (original.trials, original.best)
    np.testing.assert_array_equal(study.basis.variances, original.basis.variances)
    np.testing.assert_allclose(study.shape_of(3).nodes, oval.outline(study.trials[3].params))
    with pytest.raises(es.EigenshapeError, match=r"es.Study\(folder, problem\)"):
        study.ask()


def test_the_basis_is_stored_and_not_fitted_again(folder):
    built = []
    es.Study(folder, oval.problem(shape=lambda p: built.append(p) or oval.outline(p)))
    assert len(built) < 10


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"parameters": oval.BOUNDS | {"c": (0, 1)}}, "'c' is new"),
        ({"parameters": {"a": (1, 2), "b": (0.5, 1.5)}}, "'lean' is gone"),
        ({"parameters": oval.BOUNDS | {"lean": es.Choice(0, 0.1)}}, "another kind"),
        ({"shape": lambda p: 1000 * oval.outline(p)}, "geometry has changed"),
        ({"shape": lambda p: oval.outline(p | {"lean": -p["lean"]})}, "geometry has changed"),
        ({"shape": lambda p: 1 / 0}, "ZeroDivisionError"),
    ],
)
def test_another_problem_is_refused_and_the_study_is_unharmed(original, folder, change, message):
    with pytest.raises(es.EigenshapeError, match=message):
        es.Study(folder, oval.problem(**change))
    assert es.Study(folder, oval.problem()).trials == original.trials


@pytest.mark.parametrize("shape", [oval.outline, None])
@pytest.mark.parametrize("a", [(0.5, 3.0), (1.0, 1.55), (1.9, 2.5), 1.5, es.Integer(1, 2)], ids=str)
def test_other_bounds_just_work(original, folder, a, shape):
    study = es.Study(folder, oval.problem(oval.BOUNDS | {"a": a}, shape=shape))
    study.run(oval.solve, budget=14)
    allows = study.space.parameters["a"].allows
    assert study.trials[:10] == original.trials
    assert all(trial.state == "done" and allows(trial.params["a"]) for trial in study.trials[10:])
    assert study.space.contains(study.best.params)


def test_parameters_may_be_listed_in_another_order(original, folder):
    study = es.Study(folder, oval.problem(dict(reversed(oval.BOUNDS.items()))))
    predicted = study.predict(original.best.params)["drag"].mean
    assert predicted == pytest.approx(original.best.outputs["drag"], abs=0.01)


@pytest.mark.parametrize(
    "change", [{"parameters": oval.BOUNDS | {"a": (1, 1.2)}}, {"constraints": "a <= 1.2"}]
)
def test_a_waiting_design_is_not_solved_outside_new_limits(tmp_path, change):
    es.Study(tmp_path, oval.problem()).ask(origin="run")
    study = es.Study(tmp_path, oval.problem(**change))
    study.run(oval.solve, budget=1)
    assert [trial.state for trial in study.trials] == ["cancelled", "done"]
    assert study.best.params["a"] <= 1.2


def test_other_goals_are_judged_on_the_stored_outputs(original, folder):
    goals = {"minimize": None, "maximize": "lift / area", "constraints": "max(stress) <= 2"}
    study = es.Study(folder, oval.problem(**goals, measures=lambda p: {"area": p["a"] ** 2}))
    study.run(oval.never, budget=10)
    feasible = [t for t in original.trials if max(t.outputs["stress"]) <= 2]
    expected = max(feasible, key=lambda t: t.params["b"] / t.params["a"])
    assert study.best.id == es.Study.open(folder).best.id == expected.id
    study.run(oval.solve, budget=14)
    assert study.objective_values(study.best)[0] > expected.params["b"] / expected.params["a"]


def test_goals_may_come_to_need_an_output_that_earlier_runs_lack(folder):
    study = es.Study(folder, oval.problem(constraints="moment <= 1"))
    assert study.best is None
    study.retry(0)
    study.run(lambda p: oval.solve(p) | {"moment": 0}, budget=12)
    assert [t.id for t in study.trials if study.is_feasible(t)] == [0, 10, 11]


def test_a_misspelt_output_costs_no_run(tmp_path):
    with pytest.raises(es.MissingOutput, match="Did you mean 'drag'"):
        es.Study(tmp_path, oval.problem(minimize="darg")).run(oval.solve, budget=5)
    study = es.Study(tmp_path, oval.problem())
    study.run(oval.never, budget=1)
    assert study.best.id == 0


@pytest.mark.parametrize("is_excluded", [True, False])
def test_a_broken_solver_pauses_a_study_whose_results_do_not_count(is_excluded, tmp_path):
    study = es.Study(tmp_path, oval.problem(shape=None))
    study.run(oval.solve, budget=2)
    if is_excluded:
        for trial in study.trials:
            study.exclude(trial.id)
    else:
        study = es.Study(tmp_path, oval.problem(shape=None, minimize="noise"))
    with pytest.raises(es.StudyPaused, match="division by zero"):
        study.run(lambda _: 1 / 0, budget=40)
    assert study.spent == 10


def test_a_result_that_failed_only_under_earlier_goals_counts_again(tmp_path):
    study = es.Study(tmp_path, oval.problem(shape=None, constraints="moment <= 1"))
    assert study.tell(study.ask().id, {"drag": 1, "moment": math.nan}).state == "failed"
    assert es.Study(tmp_path, oval.problem(shape=None)).best.id == 0
    study = es.Study(tmp_path, oval.problem(shape=None, constraints="moment <= 1"))
    assert study.best is None
    study.run(lambda p: oval.solve(p) | {"moment": 0}, budget=9)
    assert study.best.id > 0
