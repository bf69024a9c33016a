"""The bracket example against Optuna's GP sampler: python -m benchmarks.cad.bracket

Both get the same CAD and solver, in this process, and only solver runs count against the budget.
Runs that the results file holds are not repeated.
"""

import argparse
import importlib
import os
import shutil
import time
import warnings
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

import eigenshape as es
from benchmarks.cad import kept
from benchmarks.optimisers.start import NEAR, START_SIZE, first_designs
from benchmarks.scores import runs_to_reach
from eigenshape.shapes.measures import volume

BUDGET = 100
PEERS = ("optuna", "optuna_sliced")
DENSITY, STRESS_LIMIT = 7.85e-3, 200


class Bracket:
    """The example in a folder of its own. It counts builds, and records each solver run."""

    def __init__(self, folder: Path) -> None:
        shutil.copytree(str(files("eigenshape") / "examples/bracket"), folder, dirs_exist_ok=True)
        self.folder, self.problem = folder, es.StudyFile(folder).problem()
        self._build, self._solve = self.problem.shape, importlib.import_module("solve").solve
        self.problem.shape = self.build
        self.builds, self.runs = 0, []

    def start(self) -> None:
        self.builds, self.runs = 0, []
        self._started = time.monotonic(), sum(os.times()[:4])

    def build(self, params):
        self.builds += 1
        return self._build(params)

    def solve(self, shape) -> tuple[float, list[float] | None]:
        """The mass, and the slices' stresses unless the solver fails."""
        es.write_shape(stl := self.folder / "bracket.stl", shape)
        mass = DENSITY * volume(shape)
        try:
            stress = self._solve(stl, self.folder)["stress"]
        except Exception:
            stress = None
        self.runs.append(
            {
                "mass": round(mass, 2),
                "stress": stress and round(max(stress), 2),
                "builds": self.builds,
                "wall_s": round(time.monotonic() - self._started[0], 1),
                "cpu_s": round(sum(os.times()[:4]) - self._started[1], 1),
            }
        )
        return mass, stress


def run_optuna(bracket: Bracket, seed: int, sliced: bool) -> None:
    """It starts near the baseline, and learns of failed builds as a constraint.

    The stress limit is one constraint on the peak, or if `sliced` one for each slice.
    """
    import optuna

    space = bracket.problem.space
    unit = dict.fromkeys(space.names, optuna.distributions.FloatDistribution(0, 1))
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
    study = optuna.create_study(
        sampler=optuna.samplers.GPSampler(seed=seed, n_startup_trials=START_SIZE)
    )
    for u in first_designs(space.columns, seed, NEAR)[:START_SIZE]:
        study.enqueue_trial(dict(zip(space.names, u.tolist(), strict=True)))
    solved = []
    while len(bracket.runs) < BUDGET:
        trial = study.ask(unit)
        try:
            shape = bracket.build(space.decode(np.array([trial.params[n] for n in space.names])))
            mass, stress = bracket.solve(shape)
        except ValueError:
            stress = None
        trial.set_constraint("failed", 1 if stress is None else -1)
        if stress is None:
            # GPSampler ignores failed trials and would propose the same design for ever.
            mass, *limited = np.median(solved, axis=0)
        else:
            limited = stress if sliced else [max(stress)]
            solved.append([mass, *limited])
        for index, value in enumerate(limited):
            trial.set_constraint(f"stress{index}", float(np.log(value / STRESS_LIMIT)))
        study.tell(trial, mass)


def run_ours(bracket: Bracket, seed: int, level: float) -> None:
    """It stops at the level, since later runs cannot change the runs needed."""
    study = es.Study(bracket.folder / f"study{seed}", bracket.problem, seed=seed)
    while len(bracket.runs) < BUDGET and not (progress(bracket.runs) <= level).any():
        trial = study.ask()
        if stress := bracket.solve(study.shape_of(trial.id))[1]:
            study.tell(trial.id, {"stress": stress})
        else:
            study.fail(trial.id)


def progress(runs: list[dict]) -> np.ndarray:
    """The least feasible mass after each solver run."""
    masses = [r["mass"] if (r["stress"] or np.inf) <= STRESS_LIMIT else np.inf for r in runs]
    return np.minimum.accumulate(masses + [np.inf] * (BUDGET - len(runs)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=kept.RESULTS / "bracket.jsonl")
    parser.add_argument("--only", choices=PEERS)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    arguments = parser.parse_args()

    def found(optimiser: str) -> dict[int, list[dict]]:
        runs = kept.read(arguments.results)
        return {run["seed"]: run["runs"] for run in runs if run["optimiser"] == optimiser}

    def level() -> float:
        ends = ([progress(runs)[-1] for runs in found(peer).values()] for peer in PEERS)
        return min(float(np.median(masses)) for masses in ends if masses)

    with TemporaryDirectory() as folder:
        bracket = Bracket(Path(folder))
        for optimiser in [arguments.only] if arguments.only else [*PEERS, "eigenshape"]:
            for seed in set(arguments.seeds) - set(found(optimiser)):
                bracket.start()
                with threadpool_limits(1):
                    if optimiser in PEERS:
                        run_optuna(bracket, seed, sliced=optimiser == "optuna_sliced")
                    else:
                        run_ours(bracket, seed, level())
                run = {"optimiser": optimiser, "seed": seed, "runs": bracket.runs}
                kept.append(arguments.results, run)
    print(f"Optuna's better median mass after {BUDGET} solver runs: {level():.1f} g")
    for optimiser in (*PEERS, "eigenshape"):
        for seed, runs in sorted(found(optimiser).items()):
            needed = runs_to_reach(progress(runs), level())
            print(optimiser, f"seed {seed}: reached at run {needed};", end=" ")
            print(f"{len(runs)} runs end at {progress(runs)[-1]} g, {runs[-1]}")


if __name__ == "__main__":
    main()
