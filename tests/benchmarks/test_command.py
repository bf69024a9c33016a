import numpy as np
import pytest
from filelock import FileLock
from typer.testing import CliRunner

from benchmarks import jobs, results
from benchmarks.__main__ import app
from benchmarks.problems import CASES
from benchmarks.solver import Solver


def bench(folder, words):
    return CliRunner().invoke(app, [*words.split(), "--results", str(folder)])


def test_a_rerun_adds_only_what_is_missing(tmp_path):
    for problems in ("column20", "column20,ray20,choke16"):
        assert bench(tmp_path, f"run cobyqa --problems {problems} --budget 12").exit_code == 0
    runs = results.read(tmp_path)
    assert [(run.problem, len(run.values)) for run in runs] == [("column20", 12), ("ray20", 12)]
    assert list(runs[0].versions) == ["scipy"]


def test_a_job_that_another_process_holds_is_left_to_it(tmp_path):
    job = jobs.Job("cobyqa", "column20", 0, 10)
    with FileLock(tmp_path / ".locks" / "cobyqa-column20-0"):
        jobs.complete(job, tmp_path)
    assert not job.is_done(tmp_path)
    jobs.complete(job, tmp_path)
    assert job.is_done(tmp_path)


def test_options_rename_our_runs_and_leave_the_peers_alone():
    planned = jobs.plan(["auto_4_workers", "optuna"], ["ray20"], range(1), 100, {"a": False}, "v2")
    assert [(job.label, job.budget) for job in planned] == [
        ("auto_4_workers,v2,a=False", 160),
        ("optuna", 100),
    ]


@pytest.mark.parametrize("words", ["run nobody", "run --problems nothing", "run --option a"])
def test_a_mistake_is_refused_before_any_run(tmp_path, words):
    assert bench(tmp_path, words).exit_code == 2
    assert not list(tmp_path.iterdir())


def test_a_design_out_of_bounds_is_not_solved():
    solver = Solver(CASES["column20"])
    with pytest.raises(ValueError, match="out of bounds"):
        solver.outputs(np.nextafter(solver.case.upper, np.inf))
    assert not solver.outcomes
