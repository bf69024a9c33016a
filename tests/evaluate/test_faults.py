"""Kills at random moments, and a full disk. FULL_FAULTS=1 gives 50 kills on each back end."""

import itertools
import os
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from evaluate.clusters import unavailable, wait_until
from evaluate.stand_ins import (
    ANSWER,
    FAMILY,
    GATE,
    alive,
    driver_process,
    noted,
    open_study,
    shell,
    states,
)

import eigenshape as es
from eigenshape.evaluate.attempt import Attempt
from eigenshape.evaluate.backends import Local
from eigenshape.store import Writer

FULL = bool(os.environ.get("FULL_FAULTS"))
KILLS = 50 if FULL else 3
HANGS, VICTIM = 0, 2
ENV = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}

SOLVER = [
    'exec 9> "$HOME_FOLDER/lock{trial}"; flock -n 9 || echo {trial} >> "$HOME_FOLDER/overlapped"',
    f"if [ {{trial}} = {HANGS} ]; then {FAMILY} fi",
    f'if [ {{trial}} = {VICTIM} ]; then echo $SLURM_JOB_ID > "$HOME_FOLDER/job"; {GATE}; fi',
    "sleep 0.$(({trial} % 4))",
    ANSWER,
]


@pytest.mark.parametrize("backend", ["local", "dask", "slurm", *["threads"] * FULL], indirect=True)
def test_no_run_is_lost_or_repeated_whenever_the_driver_is_killed(home, backend):
    moments = random.Random(0)
    options = {"workers": 4, "timeout": 600}
    # A run keeps the timeout that it was launched with, though its driver is long dead.
    with driver_process(home, backend, SOLVER, budget=1, timeout=2):
        wait_until(lambda: noted(home, "pids"))
    repeated = None
    for kill in range(KILLS):
        with driver_process(home, backend, SOLVER, budget=10_000, **options) as driver:
            if kill == 0:
                wait_until(lambda: (home / "job").exists())
                repeated = _strike(home, backend)
                (home / "gate").touch()
            if kill % 2:  # Or on a slow machine every kill would fall in the start-up.
                begun = len(noted(home, "started"))
                wait_until(lambda begun=begun: len(noted(home, "started")) > begun)
            time.sleep(moments.uniform(0, 1))
            assert driver.poll() is None
        study = open_study(home)
    study.run(shell(home, *SOLVER), budget=study.spent + 1, backend=backend, **options)

    trials = study.trials
    print(f"{KILLS} kills, {len(trials)} trials")
    assert not noted(home, "overlapped")
    assert Counter(noted(home, "started")) == Counter([t.id for t in trials] + repeated)
    assert noted(home, "ended") == [t.id for t in trials if t.state == "done"]
    assert all(t.outputs == {"y": t.params["x"]} for t in trials if t.id != HANGS)
    assert "timed out" in trials[HANGS].reason
    assert len(noted(home, "pids")) == 3 and not alive(noted(home, "pids"))


def _strike(home, backend):
    """Do to the back end the worst that happens to it. Gives the trials that must start again."""
    if isinstance(backend, es.Slurm):
        [job] = wait_until(lambda: noted(home, "job"))
        subprocess.run(["scancel", str(job)], check=True)
        wait_until(lambda: noted(home, "started").count(VICTIM) == 2)
        return [VICTIM]
    if hasattr(backend, "cluster"):
        [nanny] = backend.cluster.workers.values()
        psutil.Process(nanny.pid).kill()
    return []


def test_the_driver_may_die_between_any_two_of_its_writes(tmp_path):
    subprocess.run([sys.executable, __file__, "_die_at_every_step", tmp_path], env=ENV, check=True)


def _die_at_every_step(parent, _):
    """Random moments seldom fall into the short gaps, so here each gap has its turn."""

    def fatal(function):
        def wrapped(*arguments):
            next(lives) or os._exit(0)
            returned = function(*arguments)
            next(lives) or os._exit(0)
            return returned

        return wrapped

    open_study(parent).ask()  # Loads everything, before the forks.
    for step in itertools.count():
        (home := parent / str(step)).mkdir()
        study, solver = open_study(home), shell(home, ANSWER)
        if not (child := os.fork()):
            lives = iter(range(step, -1, -1))
            Attempt.write_order, Attempt.close = fatal(Attempt.write_order), fatal(Attempt.close)
            Local.submit, Writer.put = fatal(Local.submit), fatal(Writer.put)
            Attempt.note_job = fatal(Attempt.note_job)
            study.run(solver, budget=1)
            os._exit(1)
        survived = os.waitpid(child, 0)[1]
        study.run(solver, budget=1)
        assert states(study) == ["done"] and noted(home, "started") == [0]
        if survived:
            break
    assert step == 12  # Before and after each of six writes.


@pytest.mark.parametrize("scenario", ["_command_on_full_disk", "_function_on_full_disk"])
def test_a_full_disk_loses_no_result_and_blames_no_design(tmp_path, scenario):
    mount = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=4m none "$0" && "$@"']
    (disk := tmp_path / "disk").mkdir()
    if sys.platform != "linux" or subprocess.call([*mount, disk, "true"]):
        unavailable("needs root, to mount a small disk")
    subprocess.run(
        [*mount, disk, sys.executable, __file__, scenario, tmp_path], env=ENV, check=True
    )


def _fill(disk):
    with suppress(OSError), (disk / "filler").open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))


def _command_on_full_disk(home, disk):
    """Trial 0 has written its result when the disk fills, and trial 1 has yet to."""
    ready = 'echo {trial} >> "$HOME_FOLDER/ready"'
    early, late = (f"if [ {{trial}} = {id} ]; then {ANSWER}; fi" for id in (0, 1))
    solver = shell(home, early, ready, GATE, late)
    study = open_study(disk)

    def fill_for_a_while():
        wait_until(
            lambda: noted(home, "ready") == [0, 1] and len(list(disk.rglob("job.json"))) == 2
        )
        _fill(disk)
        (home / "gate").touch()
        wait_until(lambda: len(list(disk.rglob("outcome.json.*.partial"))) == 2)
        time.sleep(1)
        (disk / "filler").unlink()

    with ThreadPoolExecutor() as beside:
        filling = beside.submit(fill_for_a_while)
        study.run(solver, budget=2, workers=2)
        filling.result()
    assert states(study) == ["done", "done"]
    assert noted(home, "started") == [0, 1, 1]

    _fill(disk)
    with pytest.raises(es.EigenshapeError, match=r"full|space"):
        study.run(shell(home, ANSWER), budget=3)
    (disk / "filler").unlink()
    open_study(disk).run(shell(home, ANSWER), budget=3)
    assert noted(home, "started") == [0, 1, 1, 2]


def _function_on_full_disk(home, disk):
    def solve(params):
        calls.append(params)
        if len(calls) == 2:
            _fill(disk)
        return {"y": params["x"]}

    calls = []
    with pytest.raises(es.EigenshapeError, match=r"full|space"):
        open_study(disk).run(solve, budget=3)
    (disk / "filler").unlink()
    study = open_study(disk)
    study.run(solve, budget=3)
    assert states(study) == ["done"] * 3
    assert calls == [trial.params for trial in study.trials]


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[2], "disk"))
