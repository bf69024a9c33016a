"""Writes the frozen study of the current format: `python tests/study/freeze.py`.

The study of a released format is never written again, and the problem here never changes.
"""

import json
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import eigenshape as es
from eigenshape.evaluate.launcher import Launcher
from eigenshape.store.database import FORMAT

FROZEN = Path(__file__).with_name("frozen")


def outline(p):
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    return np.column_stack([p["a"] * np.cos(angles), p["b"] * np.sin(angles)])


def solve(p):
    return {"drag": (p["a"] - 1.7) ** 2 + (p["b"] - 0.8) ** 2, "stress": [p["a"], 3 / p["ribs"]]}


def problem():
    parameters = {
        "a": es.Real(1, 2, baseline=1.2),
        "b": es.Real(0.5, 1.5, log=True),
        "ribs": es.Integer(2, 5),
        "alloy": es.Choice("al", "ti"),
        "span": 3.0,
    }
    goals = {"minimize": "drag", "constraints": ["max(stress) <= 1.9", "area <= 7"]}
    builds = es.Builds(samples=30)
    return es.Problem(parameters, shape=outline, measures=["area"], builds=builds, **goals)


def command(params):
    return es.Command(["sh", "-c", 'echo "$0" > outputs.json', json.dumps(solve(params))])


def fill(study):
    study.run(solve, budget=8)
    study.run(es.Command(["sh", "-c", "echo no mesh; exit 3"]), budget=9)
    corrected, cancelled, _ = study.ask(3)
    study.tell(corrected.id, {"drag": 99, "stress": [0, 0]})
    study.tell(corrected.id, solve(corrected.params), correct=True)
    study.cancel(cancelled.id)
    best_of_all = {"a": 1.7, "b": 0.8, "ribs": 3, "alloy": "ti"}
    study.exclude(study.add(best_of_all, solve(best_of_all)).id)
    # The last trial's solver has finished, but no driver has collected it.
    trial = study.ask(origin="run")
    run = Launcher(study, command(trial.params), None, None, 1).start(trial)
    while not run.poll():
        time.sleep(0.05)


def anonymise(folder):
    for path in folder.rglob("order.json"):
        path.write_text(path.read_text().replace(str(folder), "/study"))
    for path in folder.rglob("claim.json"):
        path.write_text(json.dumps({"host": "elsewhere", "pid": 1, "argument": "/study"}))


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        fill(es.Study(name, problem(), seed=7))
        anonymise(Path(name))
        shutil.rmtree(target := FROZEN / f"format-{FORMAT}", ignore_errors=True)
        shutil.copytree(name, target)
        target.chmod(0o755)
