"""A small study, solvers that note what they do, and a driver in a process of its own."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

import eigenshape as es

ANSWER = """echo '{"y": {x}}' > outputs.json"""

# One child in the background, and one daemon with its own session, no environment and no parent.
FAMILY = """
sleep 600 & echo $! >> "$HOME_FOLDER/pids"
(setsid env -i sh -c 'echo $$ >> "$0"; exec sleep 600' "$HOME_FOLDER/pids" &)
echo $$ >> "$HOME_FOLDER/pids"
wait
"""

GATE = """until [ -e "$HOME_FOLDER/gate" ]; do sleep 0.1; done"""


def open_study(home, **goals):
    problem = es.Problem({"x": (0.0, 1.0), "z": (0.0, 1.0)}, **(goals or {"minimize": "y"}))
    return es.Study(Path(home) / "study", problem, seed=0)


def shell(home, *lines, **options):
    """A solver that runs these lines, and notes its trial in the files `started` and `ended`."""
    note = 'echo {trial} >> "$HOME_FOLDER/%s"'
    script = "\n".join([note % "started", *lines, note % "ended"])
    return es.Command(["sh", "-c", script], env={"HOME_FOLDER": home}, **options)


def noted(home, name):
    path = Path(home) / name
    return sorted(map(int, path.read_text().split())) if path.exists() else []


def alive(pids):
    found = []
    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                found.append(pid)
    return found


def states(study):
    return [trial.state for trial in study.trials]


@contextmanager
def driver_process(home, backend, lines, **options):
    """A driver that has finished its imports. It is killed at the end of the block."""
    where = getattr(backend, "name", None) or (backend and type(backend).__name__)
    if hasattr(backend, "scheduler"):
        where = backend.scheduler.address
    arguments = repr((str(home), where, lines, options))
    process = subprocess.Popen([sys.executable, __file__, arguments], stdout=subprocess.PIPE)
    with process:
        try:
            assert process.stdout.readline() == b"ready\n"
            yield process
        finally:
            process.kill()


def _drive(home, where, lines, options):
    import signal

    import scipy.optimize  # noqa: F401

    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background shell ignores it.
    named = {None: None, "slurm": es.Slurm(), "ThreadPoolExecutor": ThreadPoolExecutor(4)}
    backend = named[where] if where in named else es.Dask(where)
    if isinstance(backend, es.Dask):
        import distributed  # noqa: F401
    solver, _ = shell(home, *lines), es.Study
    print("ready", flush=True)
    try:
        open_study(home).run(solver, backend=backend, **options)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    import ast

    _drive(*ast.literal_eval(sys.argv[1]))
