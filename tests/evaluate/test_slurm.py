"""What is particular to Slurm, against a real one."""

import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from evaluate.clusters import wait_until
from evaluate.stand_ins import ANSWER, GATE, alive, driver_process, noted, shell, states

import eigenshape as es
from eigenshape.evaluate.attempt import Attempt


def job_of(study, trial_id):
    attempt = wait_until(lambda: Attempt.latest(study.trial_folder(trial_id)))
    return wait_until(lambda: attempt.job("slurm"))


def beside(action, run):
    with ThreadPoolExecutor() as pool:
        acting = pool.submit(action)
        run()
        acting.result()


def test_a_queued_job_is_awaited_after_ctrl_c_and_its_wait_is_not_timed(study, home, slurm):
    def partition(state):
        subprocess.run(["scontrol", "update", "PartitionName=main", f"State={state}"], check=True)

    partition("DOWN")
    try:
        with driver_process(home, slurm, [ANSWER], budget=1, timeout=2) as driver:
            job = job_of(study, 0)
            driver.send_signal(signal.SIGINT)
            assert driver.wait() == 130
        beside(
            lambda: (time.sleep(3), partition("UP")),
            lambda: study.run(shell(home, ANSWER), budget=1, backend=slurm, timeout=2),
        )
    finally:
        partition("UP")
    assert states(study) == ["done"]
    assert job_of(study, 0) == job


def test_a_job_cancelled_from_outside_is_retried_though_its_solver_exits_with_0(study, home, slurm):
    first = """
    if mkdir "$HOME_FOLDER/once"; then
        echo '{"y": 99}' > outputs.json; trap 'sleep 1; exit 0' TERM
        sleep 600 & echo $! > "$HOME_FOLDER/pids"; wait; sleep 600
    fi
    """

    def cancel():
        wait_until(lambda: noted(home, "pids"))
        subprocess.run(["scancel", job_of(study, 0)], check=True)

    beside(cancel, lambda: study.run(shell(home, first, ANSWER), budget=1, backend=slurm))
    assert study.trials[0].outputs == {"y": study.trials[0].params["x"]}
    assert not alive(noted(home, "pids"))


def test_a_job_cancelled_in_the_queue_is_noticed(study, home, slurm):
    def run():
        with pytest.raises(es.StudyPaused, match="before it began to run"):
            study.run(shell(home, ANSWER), budget=1, backend=es.Slurm("--hold"), retries=0)

    beside(lambda: subprocess.run(["scancel", job_of(study, 0)], check=True), run)
    assert states(study) == ["pending"]


def test_a_cancelled_trial_leaves_the_queue(study, home, slurm):
    def cancel():
        jobs.append(job_of(study, 0))
        es.Study.open(study.folder).cancel(0)
        subprocess.run(["scontrol", "release", job_of(study, 1)], check=True)

    jobs = []
    beside(cancel, lambda: study.run(shell(home, ANSWER), budget=1, backend=es.Slurm("--hold")))
    assert noted(home, "started") == [1]
    assert jobs[0] not in subprocess.check_output(["squeue", "-ho%A"], text=True).split()


def test_options_and_setup_reach_the_job(study, slurm):
    backend = es.Slurm("-c 2", "--comment=two words", setup=["export MODULE=40  # loaded"])
    script = """echo "{\\"y\\": $((MODULE + SLURM_CPUS_PER_TASK))}" > outputs.json"""
    study.run(es.Command(["sh", "-c", script]), budget=1, backend=backend)
    assert study.best.outputs == {"y": 42}


def test_a_driver_that_is_a_job_keeps_its_allocation_to_itself(study, home, slurm, monkeypatch):
    monkeypatch.setenv("SLURM_JOB_ID", "999")
    monkeypatch.setenv("SLURM_MEM_PER_GPU", "1")
    study.run(shell(home, '[ -z "$SLURM_MEM_PER_GPU" ] || exit 1', ANSWER), 1, backend=slurm)
    assert states(study) == ["done"]


def test_a_failing_setup_pauses_the_study_with_its_words(study, home, slurm):
    with pytest.raises(es.StudyPaused, match="no_such_module"):
        study.run(shell(home, ANSWER), 1, backend=es.Slurm(setup="no_such_module"), retries=0)
    assert not noted(home, "started")


@pytest.mark.parametrize("option", ["--partition=none", "--no-such-option", "--time=soon"])
def test_a_wrong_option_is_reported_and_costs_no_trial(study, home, slurm, option):
    with pytest.raises(es.EigenshapeError, match="Correct the sbatch options"):
        study.run(shell(home, ANSWER), budget=3, backend=es.Slurm(option))
    assert states(study) == ["pending"]


@pytest.mark.skipif(not {"FULL_FAULTS", "CI"} & {*os.environ}, reason="it waits for over a minute")
def test_slurms_own_time_limit_is_a_timeout(study, home, slurm):
    study.run(shell(home, GATE), budget=1, backend=es.Slurm("--time=1"))
    assert "time limit" in study.trials[0].reason
    assert noted(home, "started") == [0]


@pytest.mark.parametrize("option", ["partition", "--array=1-4", "--wait", "-M other"])
def test_options_that_cannot_work_are_refused(option):
    with pytest.raises(es.EigenshapeError, match=option.split()[0]):
        es.Slurm(option)


def test_a_machine_without_slurm_is_told_so(study, home, monkeypatch):
    monkeypatch.setenv("PATH", str(home))
    with pytest.raises(es.EigenshapeError, match="login node"):
        study.run(shell(home, ANSWER), budget=1, backend=es.Slurm())
    assert not study.trials
