"""The contract that every back end keeps."""

import multiprocessing
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import psutil
import pytest
from evaluate.clusters import wait_until
from evaluate.stand_ins import (
    ANSWER,
    FAMILY,
    GATE,
    alive,
    driver_process,
    noted,
    shell,
    states,
)

import eigenshape as es
from eigenshape.evaluate.attempt import Attempt, Order
from eigenshape.evaluate.lock import is_driven


def test_runs_overlap_and_each_result_reaches_its_own_trial(study, home, backend):
    meet = """until [ $(wc -l < "$HOME_FOLDER/started") -ge 3 ]; do sleep 0.1; done"""
    study.run(shell(home, meet, ANSWER), budget=4, workers=3, backend=backend, timeout=120)
    assert [t.outputs for t in study.trials] == [{"y": t.params["x"]} for t in study.trials]
    assert noted(home, "started") == [0, 1, 2, 3]


def test_a_lambda_with_a_closure_is_a_solver(study, backend):
    offset = 3
    study.run(lambda p: {"y": p["x"] + offset}, budget=1, workers=2, backend=backend)
    assert study.best.outputs == {"y": study.best.params["x"] + 3}
    assert not list(study.folder.rglob("*.pickle"))


def test_a_design_fails_once_and_a_machine_failure_is_retried(study, home, backend):
    script = """
    [ {trial} = 0 ] && { echo mesh is tangled; exit 3; }
    [ {trial} = 1 ] && mkdir "$HOME_FOLDER/licence" && exit 75
    [ {trial} = 2 ] && mkdir "$HOME_FOLDER/killed" && kill -KILL $$
    """
    study.run(shell(home, script, ANSWER), budget=3, workers=3, backend=backend)
    assert states(study) == ["failed", "done", "done"]
    assert "code 3" in study.trials[0].reason and "mesh is tangled" in study.trials[0].reason
    assert noted(home, "started") == [0, 1, 1, 2, 2]


def test_a_timeout_ends_the_whole_family(study, home, backend):
    study.run(shell(home, FAMILY), budget=1, backend=backend, timeout=2)
    assert "timed out after 2 s" in study.trials[0].reason
    assert noted(home, "pids") and not alive(noted(home, "pids"))


def test_a_solver_that_ignores_the_request_to_end_is_killed(study, home):
    study.run(shell(home, 'trap "" TERM', FAMILY), budget=1, timeout=2)
    assert noted(home, "pids") and not alive(noted(home, "pids"))


def test_a_new_driver_collects_finished_runs_and_awaits_running_ones(study, home, backend):
    lines = [
        GATE,
        '[ {trial} = 0 ] || until [ -e "$HOME_FOLDER/last" ]; do sleep 0.1; done',
        ANSWER,
    ]
    with driver_process(home, backend, lines, budget=2, workers=2):
        wait_until(lambda: noted(home, "started") == [0, 1])
        assert is_driven(study.folder)
        with pytest.raises(es.EigenshapeError, match="already being run"):
            study.run(shell(home, *lines), budget=2)
    assert not is_driven(study.folder)
    (home / "gate").touch()
    wait_until(Attempt.latest(study.trial_folder(0)).outcome)

    second = shell(home, '[ {trial} = 2 ] && touch "$HOME_FOLDER/last"', ANSWER)
    study.run(second, budget=3, workers=2, backend=backend)
    assert states(study) == ["done"] * 3
    assert noted(home, "started") == [0, 1, 2]


def test_tell_and_cancel_beside_a_driver_end_their_solvers(study, home, backend):
    def interfere():
        wait_until(lambda: len(noted(home, "pids")) == 6)
        other = es.Study.open(study.folder)
        other.cancel(0)
        other.tell(1, {"y": -1.0})

    solver = shell(home, f"if [ {{trial}} -lt 2 ]; then {FAMILY} fi", ANSWER)
    with ThreadPoolExecutor() as beside:
        interference = beside.submit(interfere)
        study.run(solver, budget=2, workers=2, backend=backend, timeout=150)
        interference.result()
    assert states(study) == ["cancelled", "done", "done"]
    assert study.trials[1].outputs == {"y": -1.0}
    assert not alive(noted(home, "pids"))


def test_the_solver_of_a_killed_supervisor_is_ended_before_the_retry(study, home, backend):
    first = """
    if mkdir "$HOME_FOLDER/once"; then
        echo $$ > "$HOME_FOLDER/pids"; kill -KILL $PPID; exec sleep 600
    fi
    """
    study.run(shell(home, first, ANSWER), budget=1, backend=backend)
    assert states(study) == ["done"]
    assert noted(home, "started") == [0, 0]
    assert not alive(noted(home, "pids"))


def test_cancel_ends_a_solver_while_no_driver_runs(study, home):
    with driver_process(home, None, [FAMILY], budget=1):
        wait_until(lambda: len(noted(home, "pids")) == 3)
    assert len(alive(noted(home, "pids"))) == 3
    study.cancel(0)
    assert wait_until(lambda: not alive(noted(home, "pids")))


def test_ctrl_c_ends_local_solvers_and_keeps_what_is_finished(study, home):
    lines = [f"if [ {{trial}} -gt 1 ]; then {FAMILY} fi", ANSWER]
    with driver_process(home, None, lines, budget=3) as driver:
        wait_until(lambda: len(noted(home, "pids")) == 3)
        driver.send_signal(signal.SIGINT)
        assert driver.wait() == 130
    assert wait_until(lambda: not alive(noted(home, "pids")))
    assert states(study) == ["done", "done", "pending"]
    study.run(shell(home, ANSWER), budget=3)
    assert states(study) == ["done"] * 3
    assert noted(home, "started") == [0, 1, 2, 2]


def test_time_in_an_executors_queue_does_not_count(study, home):
    with ThreadPoolExecutor(1) as executor:
        executor.submit(threading.Event().wait, 3)
        study.run(shell(home, ANSWER), budget=1, backend=executor, timeout=2)
    assert states(study) == ["done"]


def test_a_process_pool_is_a_back_end(study, home):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        study.run(shell(home, ANSWER), budget=2, workers=2, backend=executor)
    assert states(study) == ["done"] * 2


def test_an_executor_that_is_shut_down_spends_nothing(study, home, threads):
    threads.shutdown()
    with pytest.raises(es.StudyPaused, match="takes no work"):
        study.run(shell(home, ANSWER), budget=5, backend=threads)
    assert states(study) == ["pending"]


def test_a_killed_dask_worker_does_not_launch_its_solver_again(study, home, dask):
    def kill_worker():
        wait_until(lambda: noted(home, "started"))
        [nanny] = dask.cluster.workers.values()
        psutil.Process(nanny.pid).kill()
        # Dask hands the task to the new worker, where it must find the attempt taken.
        wait_until(lambda: dask.run_on_scheduler(_reruns) > before)
        (home / "gate").touch()

    def _reruns(dask_scheduler):
        return sum(entry.finish == "memory" for entry in dask_scheduler.transition_log)

    before = dask.run_on_scheduler(_reruns)
    with ThreadPoolExecutor() as beside:
        killing = beside.submit(kill_worker)
        study.run(shell(home, GATE, ANSWER), budget=1, backend=dask, timeout=150)
        killing.result()
    assert states(study) == ["done"]
    assert noted(home, "started") == [0]


def test_a_run_on_another_machine_is_awaited_while_its_heart_beats(study, home, monkeypatch):
    monkeypatch.setattr("eigenshape.evaluate.run.SILENCE", 1.0)
    beats = iter([1.0, 2.0, 3.0, 4.0])
    monkeypatch.setattr(Attempt, "last_beat", lambda _: next(beats, 4.0))
    lost = Attempt.begin(study.trial_folder(study.ask(origin="run").id))
    lost.write_order(Order.new([], None))
    lost.claim({"host": "elsewhere", "pid": 1})
    study.run(shell(home, ANSWER), budget=1)
    assert next(beats, None) is None
    assert "machine was lost" in lost.outcome().reason and lost.must_stop()
    assert states(study) == ["done"]
