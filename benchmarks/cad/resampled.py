"""The reference problems as slow CAD whose nodes change: python -m benchmarks.cad.resampled

The peers see no shapes, so their kept results hold here too. Runs that the results file holds are
not repeated.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import eigenshape as es
from benchmarks import results, scores
from benchmarks.cad import kept
from benchmarks.case import Array, Case
from benchmarks.optimisers.ours import as_problem, as_vector
from benchmarks.problems import CASES, GROUPS
from eigenshape.geometry import Part

BUDGET = 100


def resampled(outline: Array, rng: np.random.Generator) -> Array:
    """Two to three times as many nodes, at random places along the outline's segments.

    No node is kept but the ends of an open curve, and a closed one starts anywhere.
    """
    part = Part(outline)
    segments = len(part.path) - 1
    count = rng.integers(2 * segments, 3 * segments)
    places = (np.arange(count) + rng.random(count)) * segments / count
    places = np.roll(places, rng.integers(count)) if part.closed else np.r_[0, places, segments]
    return np.column_stack([np.interp(places, np.arange(segments + 1), x) for x in part.path.T])


def run(case: Case, seed: int, level: float) -> dict:
    """It stops at the level, since later runs cannot change the runs needed."""
    rng, builds, values = np.random.default_rng(seed), [], []

    def shape(params):
        builds.append(len(values))
        return resampled(case.shape(as_vector(params)), rng)

    problem, start = as_problem(case), time.process_time()
    problem.shape, problem.builds = shape, es.Builds(slow=True)
    with TemporaryDirectory() as folder:
        study = es.Study(folder, problem, seed=seed)
        to_start = len(builds)
        while len(values) < BUDGET and min(values, default=np.inf) > level:
            trial = study.ask()
            values.append(float(f"{case.solve(as_vector(trial.params))['cost']:.8g}"))
            study.tell(trial.id, {"cost": values[-1]})
    return {
        "problem": case.name,
        "seed": seed,
        "builds_to_start": to_start,
        "most_builds_a_proposal": int(np.bincount(builds[to_start:], minlength=1).max()),
        "cpu_s": round(time.process_time() - start, 1),
        "values": values,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=kept.RESULTS / "resampled.jsonl")
    parser.add_argument("--problems", nargs="+", default=GROUPS["reference"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    arguments = parser.parse_args()
    savings = []
    for name in arguments.problems:
        peer = scores.best_peer(scores.gather(results.read(results.KEPT), name, BUDGET))
        found = {r["seed"]: r for r in kept.read(arguments.results) if r["problem"] == name}
        for seed in set(arguments.seeds) - set(found):
            found[seed] = run(CASES[name], seed, peer.median[-1])
            kept.append(arguments.results, found[seed])
        runs = [found[seed] for seed in arguments.seeds]
        curves = [np.minimum.accumulate((r["values"] + [np.inf] * BUDGET)[:BUDGET]) for r in runs]
        savings.append(scores.saving(np.median(curves, axis=0), peer.median))
        needed = [scores.runs_to_reach(curve, peer.median[-1]) for curve in curves]
        most = max(r["most_builds_a_proposal"] for r in runs)
        builds = f"{runs[0]['builds_to_start']} builds to start, at most {most} a proposal"
        print(f"{name}: {savings[-1]:.1f}x against {peer}; runs {needed}; {builds}", flush=True)
    print(f"Geometric mean: {scores.geometric_mean(savings):.2f}x")


if __name__ == "__main__":
    main()
