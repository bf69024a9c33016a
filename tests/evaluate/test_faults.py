"""Kills at random moments, and a full disk. FULL_FAULTS=1 gives 50 kills on each back end."""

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
    GATE,
    STUBBORN_FAMILY,
    alive,
    driver_process,
    noted,
    open_study,
    shell,
    states,
)

import eigenshape as es

KILLS = 50 if os.environ.get("FULL_FAULTS") else 3
HANGS, VICTIM = 1, 2

SOLVER = [
    'exec 9> "$HOME_FOLDER/lock{trial}"; flock -n 9 || echo {trial} >> "$HOME_FOLDER/overlapped"',
    f"if [ {{trial}} = {HANGS} ]; then {STUBBORN_FAMILY} fi",
    f'if [ {{trial}} = {VICTIM} ]; then echo $SLURM_JOB_ID > "$HOME_FOLDER/job"; {GATE}; fi',
    "sleep 0.$(({trial} % 4))",
    ANSWER,
]


def test_no_run_is_lost_or_repeated_whenever_the_driver_is_killed(home, backend):
    moments = random.Random(0)
    options = {"workers": 4, "timeout": 15}
    repeated = None
    for kill in range(KILLS):
        with driver_process(home, backend, SOLVER, budget=10_000, **options) as driver:
            if kill == 1:
                wait_until(lambda: (home / "job").exists())
                repeated = _strike(home, backend)
                (home / "gate").touch()
            time.sleep(moments.uniform(0, 1.5) if kill else 0.02)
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


@pytest.mark.parametrize("scenario", ["_command_on_full_disk", "_function_on_full_disk"])
def test_a_full_disk_loses_no_result_and_blames_no_design(tmp_path, scenario):
    mount = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=4m none "$0" && "$@"']
    (disk := tmp_path / "disk").mkdir()
    if sys.platform != "linux" or subprocess.call([*mount, disk, "true"]):
        unavailable("needs root, to mount a small disk")
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    subprocess.run(
        [*mount, disk, sys.executable, __file__, scenario, tmp_path], env=env, check=True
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
            lambda: noted(home, "ready") == [0, 1] and len(open_study(disk).store.jobs()) == 2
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
