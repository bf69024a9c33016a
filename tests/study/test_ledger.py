"""Asking, telling and amending."""

import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from study import oval

import eigenshape as es

DESIGN = {"a": 1.2, "b": 1.0, "lean": 0.0}


@pytest.fixture
def study(tmp_path):
    return es.Study(tmp_path / "study", oval.problem(shape=None))


def stored(study):
    return es.Study.open(study.folder).trials


def test_ask_and_tell_commit_before_they_return_and_tell_never_proposes(study):
    trial = study.ask()
    assert stored(study) == [trial] and trial.state == "pending"
    study.method = study.workshop = None
    told = study.tell(trial.id, {"drag": np.float32(0.5), "field": np.arange(2), "note": "ok"})
    assert stored(study) == [told]
    assert told.outputs == {"drag": 0.5, "field": [0, 1], "note": "ok"}


def test_the_same_result_twice_is_harmless_and_another_needs_a_correction(study):
    study.ask()
    first = study.tell(0, {"drag": 1, "spare": math.nan})
    assert study.tell(0, {"spare": math.nan, "drag": 1.0}).finished == first.finished
    for change in (lambda: study.tell(0, {"drag": 2}), lambda: study.fail(0, "no")):
        with pytest.raises(es.EigenshapeError, match="correct=True"):
            change()
    assert study.best.outputs["drag"] == 1 and not study.history(0)
    study.tell(0, {"drag": 2}, correct=True)
    study.fail(0, "mesh", correct=True)
    assert study.fail(0, "bad mesh", correct=True).reason == stored(study)[0].reason == "bad mesh"
    assert [was.outputs["drag"] for was in study.history(0)] == [1, 2]
    assert study.best is None


@pytest.mark.parametrize(
    ("trial_id", "outputs", "message"),
    [
        (0, {"Drag": 1}, "no output 'drag'.*Did you mean 'Drag'"),
        (0, {"drag": "low"}, "as a number"),
        (0, {"drag": [1, 2]}, "Reduce it"),
        (0, {"drag": []}, "as a number"),
        (0, "0.3", "dict of named values"),
        (1, {"drag": 1}, "from 0 to 0"),
        (-1, {"drag": 1}, "no trial -1"),
        ("0", {"drag": 1}, "trial.id"),
    ],
)
def test_a_refused_tell_changes_nothing(study, trial_id, outputs, message):
    trial = study.ask()
    with pytest.raises(es.EigenshapeError, match=message):
        study.tell(trial_id, outputs)
    assert stored(study) == [trial]


@pytest.mark.parametrize("value", [math.nan, -math.inf, None])
def test_a_result_that_is_no_number_fails_the_trial_and_is_kept(study, value):
    trial = study.tell(study.ask().id, {"drag": value, "lift": 3})
    assert (trial.state, trial.reason) == ("failed", "drag is not a finite number.")
    assert stored(study)[0].outputs["lift"] == 3


def test_a_design_may_have_been_built_a_little_otherwise(tmp_path):
    study = es.Study(tmp_path, oval.problem(measures=lambda p: {"span": 2 * p["a"]}))
    study.run(oval.solve, budget=8)
    asked = study.ask()
    built = asked.params | {"a": 1.25}
    for _ in range(2):
        told = study.tell(8, oval.solve(built), params={"a": 1.25})
    assert (told.params, told.measures) == (built, {"span": 2.5})
    np.testing.assert_allclose(study.shape_of(8).nodes, oval.outline(built))
    with pytest.raises(es.EigenshapeError, match="correct=True"):
        study.tell(8, oval.solve(built), params=asked.params)
    # The model sees the trial where it was built, here as in a study opened afresh.
    reopened = es.Study(tmp_path, oval.problem(measures=lambda p: {"span": 2 * p["a"]}))
    assert study.predict(DESIGN) == reopened.predict(DESIGN)


def test_many_results_are_told_all_or_none(study):
    asked = study.ask(2)
    told = [(0, {"drag": 1}, DESIGN), (1, "no mesh", None)]
    for mistake in [(1, {"drag": 2}, None), (2, 1, None), (1, "no mesh", {"c": 1})]:
        with pytest.raises(es.EigenshapeError):
            study.tell_many([*told, mistake])
        assert study.trials == asked
    assert study.tell_many(told) == stored(study)
    assert (study.best.params, study.trials[1].reason) == (DESIGN, "no mesh")


def test_a_batch_is_distinct_and_its_results_come_in_any_order(study):
    study.run(oval.solve, budget=8)
    batch = study.ask(4)
    assert len({tuple(t.params.values()) for t in study.trials}) == 12
    for trial in reversed(batch):
        study.tell(trial.id, oval.solve(trial.params))
    assert all(trial.outputs == oval.solve(trial.params) for trial in stored(study))


def test_changing_a_returned_trial_does_not_change_the_study(study):
    study.ask().params["a"] = 99
    study.tell(0, {"drag": 1, "field": [1]}).outputs["field"].append(2)
    for trial in (study.best, *study.front, *study.trials, study.trial(0)):
        trial.params.clear()
        trial.outputs["field"].append(2)
    assert study.trials == stored(study)


def test_what_spends_the_budget(study):
    study.add(DESIGN, {"drag": 1})
    study.ask(3)
    study.cancel(1)
    study.fail(2, "mesh")
    study.tell(3, 0.5)
    study.run(oval.solve, budget=3)
    assert [t.state for t in study.trials] == ["done", "cancelled", "failed", "done", "done"]


def test_a_result_is_not_cancelled_or_retried_and_a_late_one_is_taken(study):
    study.cancel(study.ask().id)
    assert study.tell(0, {"drag": 1}).state == "done"
    for action, remedy in [(study.cancel, "exclude"), (study.retry, "correction")]:
        with pytest.raises(es.EigenshapeError, match=remedy):
            action(0)


def test_an_excluded_trial_teaches_nothing_and_is_never_the_best(tmp_path):
    proposals = []
    for outlier in (-5.0, 1e6):
        study = es.Study(tmp_path / str(outlier), oval.problem(shape=None))
        study.run(oval.solve, budget=8)
        study.exclude(study.add(DESIGN, {"drag": outlier}).id)
        assert study.best.id != 8
        proposals.append(study.ask().params)
        assert (study.include(8) == study.best) == (outlier < 0)
    assert proposals[0] == proposals[1]


def test_runs_from_elsewhere_are_stored_all_or_none_and_once(study):
    runs = [(DESIGN, {"drag": 2}), (DESIGN, {"drag": 3}), (DESIGN | {"a": 9}, 1), (DESIGN, "mesh")]
    with pytest.raises(es.EigenshapeError, match="no output 'drag'"):
        study.add_many([*runs, (DESIGN, {"lift": 1})])
    assert not study.trials
    assert study.add_many(runs) == study.add_many(runs) == stored(study)
    assert study.trials[3].reason == "mesh"
    assert study.best.id == 0  # Trial 2 is better, but out of bounds.


def test_a_run_from_elsewhere_is_kept_though_its_shape_cannot_be_built(tmp_path):
    study = es.Study(tmp_path, oval.problem(shape=lambda p: oval.outline(p) * math.sqrt(p["a"])))
    study.add(DESIGN | {"a": -1}, {"drag": 0})
    study.run(oval.solve, budget=8)
    assert [trial.state for trial in study.trials] == ["done"] * 9


def test_the_front_holds_the_feasible_trials_that_none_beats(tmp_path):
    study = es.Study(tmp_path, oval.problem(shape=None, maximize="lift", constraints="g <= 0"))
    for drag, lift, g in [(2, 5, 0), (1, 1, 0), (3, 4, 0), (0, 9, 1)]:
        study.add(DESIGN, {"drag": drag, "lift": lift, "g": g})
    assert [trial.id for trial in study.front] == [1, 0]
    assert study.objective_values(study.best) == [1, 1]


def test_predictions_pass_through_the_results_and_widen_away_from_them(tmp_path):
    study = es.Study(tmp_path, oval.problem(constraints="max(stress) <= 9"))
    with pytest.raises(es.EigenshapeError):
        study.predict(DESIGN)
    study.run(oval.solve, budget=15)
    best, corner = study.best, {"a": 1.0, "b": 1.5, "lean": -0.3}
    one, both = study.predict(best.params), study.predict([best.params, corner])
    assert one["drag"].mean == pytest.approx(best.outputs["drag"], abs=0.01)
    assert one["stress"].mean == pytest.approx(best.outputs["stress"], abs=0.05)
    assert both["drag"].std[0] < both["drag"].std[1]
    with pytest.raises(es.EigenshapeError, match="no value for 'b'"):
        study.predict({"a": 1, "lean": 0})


def test_asks_run_out_with_the_designs(tmp_path):
    study = es.Study(tmp_path, es.Problem({"n": es.Integer(1, 3)}, minimize="y"))
    assert sorted(trial.params["n"] for trial in study.ask(5)) == [1, 2, 3]
    with pytest.raises(es.SearchExhausted):
        study.ask()
    with pytest.raises(es.EigenshapeError, match="at most 10,000"):
        study.ask(10**9)


_TELLERS = """
import os, sys
import eigenshape as es

study = es.Study.open(sys.argv[1])
gate, opener = os.pipe()
for trial_id in range(32):
    if not os.fork():
        os.close(opener)
        os.read(gate, 1)
        es.Study.open(sys.argv[1]).tell(trial_id, {"drag": trial_id})
        os._exit(0)
os.close(opener)
sys.exit(any([os.wait()[1] for _ in range(32)]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="forks")
def test_32_processes_that_tell_at_the_same_moment_all_land(study):
    study.ask(32)
    subprocess.run([sys.executable, "-c", _TELLERS, study.folder], check=True)
    assert [trial.outputs for trial in study.trials] == [{"drag": n} for n in range(32)]


def test_simultaneous_askers_get_their_own_trials(study):
    def work(_):
        trial = study.ask()
        return study.tell(trial.id, oval.solve(trial.params))

    with ThreadPoolExecutor(4) as pool:
        told = sorted(pool.map(work, range(12)), key=lambda trial: trial.id)
    assert told == stored(study)
    assert len({tuple(trial.params.values()) for trial in told}) == 12
