"""How busy 32 workers are on a 10-second solver: `python -m benchmarks.driver.utilisation`.

The solver is a command that sleeps, and then writes a bowl's height and its own running time. The
study has 22 parameters and a 200-node outline, and uses the default method.
"""

import time
from tempfile import TemporaryDirectory

import typer

import eigenshape as es
from benchmarks.driver.overhead import PROBLEM

SOLVER = r"""
start=$(date +%s.%N); sleep "$0"
awk -F: -v start="$start" -v end="$(date +%s.%N)" '
    NF == 2 { y += NR * ($2 - 0.008 * sin(NR))^2 }
    END { printf "%c\"y\": %.9g, \"busy\": %f%c", 123, y, end - start, 125 }
' params.json > outputs.json
"""


def main(workers: int = 32, seconds: float = 10, budget: int = 320):
    with TemporaryDirectory() as folder:
        study = es.Study(folder, PROBLEM)
        wall, cpu = time.perf_counter(), time.process_time()
        study.run(es.Command(["sh", "-c", SOLVER, seconds]), budget, workers=workers)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        busy = sum(trial.outputs["busy"] for trial in study.trials) / (workers * wall)
    print(f"{budget} runs in {wall:.1f} s, from the first launch to the last result")
    print(f"workers busy: {busy:.1%}; the driver's CPU time a run: {1e3 * cpu / budget:.0f} ms")


if __name__ == "__main__":
    typer.run(main)
