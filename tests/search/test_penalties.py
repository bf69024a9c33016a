"""Which huge results are a solver's way to fail, and which are real."""

import sys

import numpy as np
import pytest
from search.toys import SQUARE, new_study

import eigenshape as es
from eigenshape.search.designs import Designs
from eigenshape.search.evidence import Evidence

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ORDINARY = [1.3, 1.7, 1.1, 1.9, 1.4, 1.6, 1.2]


def told(folder, values, **goals):
    """A study in which x falls from run to run."""
    study, places = new_study(folder, SQUARE, **goals), np.linspace(1, 0, len(values))
    study.add_many(({"x": x, "y": x * x}, f) for x, f in zip(places, values, strict=True))
    return study


def taken_for_failures(study):
    situation = study.situation()
    return Evidence.gather(situation, Designs(situation)).failed_ids.tolist()


@pytest.mark.parametrize("penalty", [1e30, 9.99e99, np.finfo("f4").max, sys.float_info.max])
@pytest.mark.parametrize("goals", [{"minimize": "x", "constraints": "f >= 1"}, {"maximize": "f"}])
def test_a_stand_in_for_infinity_is_never_the_best(penalty, goals, tmp_path):
    study = told(tmp_path, [*(f / 10 + 1 for f in ORDINARY), penalty], **goals)
    assert study.best.outputs["f"] < 2
    assert taken_for_failures(study) == [7]
    assert study.ask().id == 8


@pytest.mark.parametrize("penalties", [[1e30], [1e10], [9999, 9999]])
def test_a_penalty_is_not_on_the_front(penalties, tmp_path):
    study = told(tmp_path, ORDINARY + penalties, minimize=["x", "f"])
    assert [trial.id for trial in study.front] == [6, 2]


def test_a_solver_that_only_overflows_has_no_best(tmp_path):
    study = told(tmp_path, [sys.float_info.max] * 6, minimize="f")
    assert study.best is None
    assert study.ask().id == 6


@pytest.mark.parametrize("values", [[1e30], [1e30, 9.99e99]])
def test_a_stand_in_for_infinity_needs_no_other_result_to_be_known(values, tmp_path):
    assert told(tmp_path, values, maximize="f").best is None


def test_a_solver_that_only_gives_penalties_pauses_the_study(tmp_path):
    study = new_study(tmp_path, SQUARE, maximize="f")
    with pytest.raises(es.StudyPaused, match=r"f has the size 1e\+30"):
        study.run(lambda _: 1e30, budget=30, target=0.99)
    assert len(study.trials) == 8
    assert taken_for_failures(study) == []
    for trial in study.trials:
        study.retry(trial.id)
    study.run(lambda p: p["x"], budget=20, target=0.99)
    assert study.best.params["x"] >= 0.99
    assert study.trials[0].outputs == {"f": 0.5}


@pytest.mark.parametrize(
    "goals", [{"minimize": "max(f)"}, {"minimize": "x", "constraints": "max(f) <= 1.5"}]
)
def test_a_penalty_in_place_of_a_field_leaves_the_field_modelled(goals, tmp_path):
    study = told(tmp_path, [{"f": 1e30}, *({"f": [f, 1 / f, 1]} for f in ORDINARY)], **goals)
    mean, _ = study.predict([study.trials[2].params])["f"]
    np.testing.assert_allclose(mean, [[1.7, 1 / 1.7, 1]], rtol=0.05)


def test_a_field_that_is_too_short_for_new_goals_goes_unused(tmp_path):
    results = [{"f": f, "s": [1, 2, f][: 3 if f > 1.1 else 1]} for f in ORDINARY]
    told(tmp_path, results, minimize="f")
    study = new_study(tmp_path, SQUARE, minimize="f", constraints="s[2] <= 5")
    assert study.best.outputs["f"] == 1.2
    assert study.ask().id == len(ORDINARY)


@pytest.mark.parametrize(
    "goals",
    [{"minimize": "sum(s[3:6])"}, {"minimize": "s"}, {"constraints": "norm(s[3:]) <= 1"}],
)
def test_a_stored_field_that_gives_new_goals_no_number_is_never_the_best(goals, tmp_path):
    told(tmp_path, [{"s": [1, 2, f]} for f in ORDINARY], minimize="max(s)")
    study = new_study(tmp_path, SQUARE, **({"minimize": "x"} | goals))
    assert study.best is None
    assert study.retry(0).state == "pending"


@pytest.mark.parametrize("endless", [1e30, sys.float_info.max, np.inf])
@pytest.mark.parametrize("always", [True, False])
@pytest.mark.parametrize("limit", ["min(life) >= 1e5", "life >= 1e5", "life[:2] >= 1e5"])
def test_an_endless_entry_that_no_goal_feels_is_no_penalty(limit, always, endless, tmp_path):
    def solve(p):
        unloaded = endless if always or p["y"] < 0.4 else 1e9
        return {"life": [10 ** (4 + 3 * p["x"]), 10 ** (4.8 + p["y"]), unloaded]}

    study = new_study(tmp_path, SQUARE, minimize="x + y", constraints=limit)
    study.run(solve, budget=22)
    assert not study.failures()
    assert study.predict(study.best.params)["life"].mean.shape == (3,)
    assert study.objective_values(study.best)[0] == pytest.approx(1 / 3 + 0.2, rel=0.1)


@pytest.mark.parametrize("entry", [1e30, np.inf, np.nan])
@pytest.mark.parametrize("objective", ["max(f)", "mean(f)", "f[1]", "1 / sum(f)"])
def test_an_endless_entry_that_a_goal_feels_is_a_failure(objective, entry, tmp_path):
    results = [*({"f": [1, f]} for f in ORDINARY), {"f": [1, entry]}]
    assert taken_for_failures(told(tmp_path, results, minimize=objective)) == [7]


@pytest.mark.parametrize("endless", [1e30, np.inf])
@pytest.mark.parametrize("limit", ["s <= allowed", "max(s / allowed) <= 1"])
def test_an_entry_may_have_no_limit(limit, endless, tmp_path):
    results = [{"s": [f, 30], "allowed": [1.5, endless]} for f in ORDINARY]
    study = told(tmp_path, results, minimize="x", constraints=limit)
    assert [study.is_feasible(trial) for trial in study.trials] == [f < 1.5 for f in ORDINARY]
    assert study.ask().id == len(ORDINARY)


def test_a_lone_penalty_has_no_entry_to_pick_and_fails_the_run(tmp_path):
    study = new_study(tmp_path, SQUARE, minimize="s[1]")
    study.run(lambda p: {"s": 1e30 if p["x"] == 0.5 else [p["x"], p["y"]]}, budget=6)
    assert study.failures() == {0: "s has the size 1e+30, which stands for no result."}


@pytest.mark.parametrize("penalties", [[1e30], [1e10], [9999] * 3])
def test_a_penalty_is_not_feasible_and_can_be_retried(penalties, tmp_path):
    study = told(tmp_path, ORDINARY + penalties, minimize="f")
    failed = list(study.failures())
    assert failed == list(range(7, 7 + len(penalties)))
    assert study.to_dataframe()["feasible"].tolist() == [True] * 7 + [False] * len(penalties)
    assert [study.retry(key).state for key in failed] == ["pending"] * len(penalties)
    assert not study.failures()
    with pytest.raises(es.EigenshapeError, match="has a result"):
        study.retry(0)


def test_a_diverged_run_is_a_failure(tmp_path):
    assert taken_for_failures(told(tmp_path, [*ORDINARY, 3.1416e12], minimize="f")) == [7]


@pytest.mark.parametrize(
    ("values", "goals"),
    [
        ([2, 300, 2, 300, 2, 3, 3], {"minimize": ["x", "f"]}),
        ([*ORDINARY, 900, 900], {"minimize": "y", "constraints": "f <= 1000"}),
        ([*ORDINARY, 1e9, 1e9], {"minimize": "x", "constraints": "f >= 1.5"}),
        ([*ORDINARY, 2.345e7, 4.567e9, 1.234e22], {"maximize": "f"}),
        ([*(f * 1e-16 for f in ORDINARY), 0.25], {"minimize": "x", "constraints": "f <= 0.1"}),
        ([*(f * 1.2345e30 for f in ORDINARY), 2e30], {"minimize": "f"}),
    ],
    ids=["prices", "within its limit", "capped life", "steep gains", "round-off", "astronomical"],
)
def test_a_real_result_is_no_penalty(values, goals, tmp_path):
    assert taken_for_failures(told(tmp_path, values, **goals)) == []
