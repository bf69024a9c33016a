"""What a step costs beside the method and the solver: `python -m benchmarks.driver.overhead`.

The study has 22 parameters and a 200-node outline, and the method is replaced by a random draw.
"""

import time
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import numpy as np

import eigenshape as es
from eigenshape.search.situation import Proposal

STEPS = 50
ANGLES = np.linspace(0, 2 * np.pi, 200, endpoint=False)
WAVES = np.cos(np.outer(ANGLES, np.arange(22)))
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def outline(params):
    return CIRCLE * (1 + WAVES @ list(params.values()))[:, None]


PROBLEM = es.Problem({f"x{i}": (-0.02, 0.02) for i in range(22)}, shape=outline, minimize="y")


def solve(params):
    return {"y": sum(params.values())}


def draw(situation):
    return Proposal(situation.space.decode(situation.generator().random(22)), {})


def timed(action, repeats=1):
    wall, cpu = time.perf_counter(), time.process_time()
    action()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return f"{1e3 * cpu / repeats:.1f} ms CPU, {1e3 * wall / repeats:.1f} ms wall"


def measure(folder, trials):
    study = es.Study(folder, PROBLEM)
    study.method = SimpleNamespace(propose=draw)
    study.run(solve, trials, progress=False)
    print(f"{trials} trials")
    print("  a step:", timed(lambda: study.run(solve, trials + STEPS, progress=False), STEPS))
    watching = timed(lambda: study.run(solve, trials + 2 * STEPS, target=-1, progress=False), STEPS)
    print("  a step that watches the best, for progress or a target:", watching)
    print("  reopening:", timed(lambda: es.Study(folder, PROBLEM)))


if __name__ == "__main__":
    for count in (100, 1000):
        with TemporaryDirectory() as name:
            measure(name, count)
