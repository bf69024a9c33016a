"""How busy 32 workers are on a 10-second solver: `python -m benchmarks.driver.utilisation`.

The solver is a command that sleeps, and then writes a bowl's height and its own start and end. The
study has 22 parameters and a 200-node outline, and uses the default method.
"""

import time
from tempfile import TemporaryDirectory

import numpy as np
import typer

import eigenshape as es
from benchmarks.driver.overhead import PROBLEM

SOLVER = r"""
start=$(date +%s.%N); sleep "$0"
awk -F: -v start="$start" -v end="$(date +%s.%N)" '
    NF == 2 { y += NR * ($2 - 0.008 * sin(NR))^2 }
    END { printf "%c\"y\": %.9g, \"span\": [%s, %s]%c", 123, y, start, end, 125 }
' params.json > outputs.json
"""


def main(workers: int = 32, seconds: float = 10, budget: int = 320):
    with TemporaryDirectory() as folder:
        study = es.Study(folder, PROBLEM)
        wall, cpu = time.perf_counter(), time.process_time()
        study.run(es.Command(["sh", "-c", SOLVER, seconds]), budget, workers=workers)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        spans = np.array([trial.outputs["span"] for trial in study.trials])
    print(
        f"{budget} runs in {wall:.1f} s; the driver's CPU time a run: {1e3 * cpu / budget:.0f} ms"
    )
    print(f"busy, over the whole call: {np.diff(spans).sum() / (workers * wall):.1%}")
    first, last = np.sort(spans[:, 0])[[workers - 1, -1]]
    steady = np.diff(spans.clip(first, last)).sum() / (workers * (last - first))
    print(f"busy, from when all have started to the last launch: {steady:.1%}")


if __name__ == "__main__":
    typer.run(main)
