"""The loop, mostly with a function called in place."""

import io
import math
import os
import sys
import threading
from datetime import timedelta
from pathlib import Path

import pytest
from evaluate.stand_ins import open_study, states

import eigenshape as es
from eigenshape.evaluate.duration import seconds
from eigenshape.search.evidence import PAUSE_AFTER


def scripted(*acts):
    """A solver that raises or returns each act in turn, and then answers properly."""

    def solve(params):
        solve.calls.append(params)
        act = next(remaining, {"y": params["x"]})
        if isinstance(act, BaseException):
            raise act
        return act

    remaining, solve.calls = iter(acts), []
    return solve


def test_a_function_runs_in_place_and_the_budget_is_a_total(study):
    solve = scripted()
    assert study.run(solve, budget=3) == "budget"
    study.run(solve, budget=3)
    study.run(solve, budget=4)
    assert solve.calls == [trial.params for trial in study.trials]
    assert states(study) == ["done"] * 4
    assert not study.trial_folder(0).exists()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_function_gets_a_fresh_folder_with_one_worker_as_with_many(study, home, workers):
    def solve(params):
        Path(os.environ["EIGENSHAPE_FOLDER"], "mesh").mkdir()
        if not (home / "once").exists():
            (home / "once").touch()
            raise es.TryAgain
        return {"y": int(os.environ["EIGENSHAPE_TRIAL"])}

    study.run(solve, budget=1, workers=workers)
    assert study.best.outputs == {"y": 0} and (study.trial_folder(0) / "mesh").exists()
    assert "EIGENSHAPE_FOLDER" not in os.environ


def test_an_exception_or_a_nan_is_a_failed_trial(study):
    study.run(scripted(ValueError("no mesh"), {"y": math.nan}, {"y": math.inf}), budget=4)
    assert states(study) == ["failed", "failed", "failed", "done"]
    assert study.trials[0].reason == "ValueError: no mesh"


@pytest.mark.parametrize("interrupt", [KeyboardInterrupt, SystemExit])
def test_an_interrupted_design_is_the_first_to_run_next_time(study, interrupt):
    solve = scripted({"y": 1.0}, interrupt())
    with pytest.raises(interrupt):
        study.run(solve, budget=3)
    assert states(study) == ["done", "pending"]
    study.run(solve, budget=1)
    assert len(solve.calls) == 2
    study.run(solve, budget=3)
    assert solve.calls[1] == solve.calls[2]
    assert states(study) == ["done"] * 3


def test_ctrl_c_while_a_result_is_being_stored_keeps_it(study, monkeypatch):
    def interrupted(*_):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(type(study), "record", interrupted)
    with pytest.raises(KeyboardInterrupt):
        study.run(scripted({"y": 7.0}), budget=2)
    assert [trial.outputs for trial in study.trials] == [{"y": 7.0}]


def test_a_missing_output_is_an_error_at_once(study):
    solve = scripted({"Y": 1.0})
    with pytest.raises(es.EigenshapeError, match="no output 'y'"):
        study.run(solve, budget=5)
    assert len(solve.calls) == 1
    assert study.trials[0].outputs == {"Y": 1.0}


def test_failures_from_the_start_pause_the_study_until_the_solver_is_mended(study):
    solve = scripted(*[KeyError("licence")] * PAUSE_AFTER)
    with pytest.raises(es.StudyPaused, match="KeyError: 'licence'"):
        study.run(solve, budget=50)
    assert len(solve.calls) == PAUSE_AFTER
    study.retry(0)
    study.run(solve, budget=PAUSE_AFTER + 1)
    assert states(study) == ["done", *["failed"] * (PAUSE_AFTER - 1), "done"]


def test_failures_after_a_success_do_not_pause(study):
    study.run(scripted({"y": 1.0}, *[ValueError()] * PAUSE_AFTER), budget=PAUSE_AFTER + 2)
    assert study.trials[-1].state == "done"


def test_try_again_repeats_the_design_and_pauses_when_it_never_ends(study):
    solve = scripted(*[es.TryAgain("no licence")] * 4)
    with pytest.raises(es.StudyPaused, match="no licence"):
        study.run(solve, budget=2, retries=2)
    assert states(study) == ["pending"]
    study.run(solve, budget=1)
    assert solve.calls == [study.best.params] * 5


def test_a_small_space_is_solved_once_and_then_stops(tmp_path):
    study = es.Study(tmp_path, es.Problem({"x": es.Integer(1, 3)}, minimize="y"))
    assert study.run(scripted(), budget=10) == "exhausted"
    assert sorted(trial.params["x"] for trial in study.trials) == [1, 2, 3]


@pytest.mark.parametrize(("role", "sign"), [("minimize", -1), ("maximize", 1)])
def test_only_a_feasible_design_reaches_the_target(home, role, sign):
    study = open_study(home, **{role: "y"}, constraints=["g <= 0"])
    solve = scripted(*({"y": sign * y, "g": g} for y, g in [(1, -1), (9, 1), (5, -1)]))
    assert study.run(solve, budget=10, target=sign * 5) == "target"
    assert study.run(solve, budget=10, target=sign * 5) == "target"
    assert len(solve.calls) == 3


def test_progress_and_a_distant_target_cost_no_fit(study, monkeypatch):
    monkeypatch.setattr(type(study), "best", property(lambda _: pytest.fail("It may fit a model.")))
    assert study.run(scripted(), budget=3, target=-1, progress=True) == "budget"


def test_the_run_under_way_at_the_time_limit_is_kept(study, monkeypatch):
    def solve(params):
        clock[0] += 40
        return {"y": 1.0}

    clock = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: clock[0])
    assert study.run(solve, budget=10, time_limit="1m") == "time_limit"
    assert states(study) == ["done", "done"]


def test_a_design_handed_to_a_person_is_left_to_them(study):
    study.ask()
    study.run(scripted(), budget=2)
    assert states(study) == ["pending", "done"]


@pytest.mark.parametrize(
    "options",
    [
        {"budget": 0},
        {"budget": 2.5},
        {"budget": "10"},
        {"workers": 0},
        {"retries": -1},
        {"timeout": "soon"},
        {"timeout": 0},
        {"time_limit": math.nan},
        {"target": math.nan},
        {"backend": "slurm"},
    ],
    ids=str,
)
def test_a_bad_option_is_named_before_any_run(study, options):
    with pytest.raises(es.EigenshapeError, match=next(iter(options))):
        study.run(scripted(), **{"budget": 3} | options)
    assert not study.trials


@pytest.mark.parametrize("text", [5400, "5400", "90m", "1.5 H", "1h 30min", "01:30:00"])
def test_a_duration_is_read_as_people_write_it(text):
    assert seconds(text, "timeout") == seconds(timedelta(minutes=90), "timeout") == 5400


def test_a_function_that_cannot_be_pickled_is_refused_before_any_run(study):
    lock = threading.Lock()
    with pytest.raises(es.EigenshapeError, match="workers=1"):
        study.run(lambda p: {"y": lock.locked()}, budget=2, workers=2)
    assert not study.trials


def test_a_function_that_raises_or_crashes_in_a_worker_fails_its_trial_alone(study):
    def solve(params):
        trial = int(os.environ["EIGENSHAPE_TRIAL"])
        return os._exit(9) if trial == 1 else {"y": 1 / trial}

    study.run(solve, budget=3, workers=2)
    assert states(study) == ["failed", "failed", "done"]
    assert "Traceback" in (study.trial_folder(0) / "solver.log").read_text()


def test_progress_stays_out_of_a_pipe_unless_asked_for(study, capfd):
    study.run(scripted(), budget=1)
    assert capfd.readouterr() == ("", "")
    study.run(scripted({"y": -2.5}), budget=2, progress=True)
    assert capfd.readouterr().err.splitlines()[-1] == "2/2 best y = -2.5"


def test_progress_shows_on_a_terminal(study, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    study.run(scripted({"y": -2.5}), budget=2)
    assert "2/2" in terminal.getvalue() and "best y = -2.5" in terminal.getvalue()


def test_a_notebook_shows_progress_and_its_functions_run_in_workers(tmp_path):
    import nbclient
    from nbformat.v4 import new_code_cell, new_notebook

    code = """
import eigenshape as es
def drag(p): return {"y": -2.5}
es.Study("study", es.Problem({"x": (0, 1)}, minimize="y")).run(drag, budget=2, workers=2);
"""
    notebook = new_notebook(cells=[new_code_cell(code)])
    nbclient.execute(notebook, cwd=str(tmp_path), startup_timeout=300)
    [output] = notebook.cells[0].outputs
    assert output.data["text/plain"].endswith("2/2 best y = -2.5")
