"""One optimiser on one problem with one seed. Several processes may share a results folder."""

import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import product
from pathlib import Path

from filelock import FileLock, Timeout
from threadpoolctl import threadpool_limits

from benchmarks import results
from benchmarks.case import Outcome
from benchmarks.optimisers import OPTIMISERS, OURS
from benchmarks.problems import CASES
from benchmarks.solver import Solver


@dataclass(frozen=True)
class Job:
    optimiser: str
    problem: str
    seed: int
    budget: int
    options: Mapping[str, object] = field(default_factory=dict)
    tag: str = ""

    @property
    def label(self) -> str:
        """The optimiser's name in the results: a variant never passes for the default."""
        options = [f"{name}={value}" for name, value in sorted(self.options.items())]
        return ",".join(filter(None, [self.optimiser, self.tag, *options]))

    def is_done(self, folder: Path) -> bool:
        return any(
            (run.optimiser, run.problem, run.seed) == (self.label, self.problem, self.seed)
            and run.budget >= self.budget
            for run in results.read(folder)
        )

    def run(self) -> results.Run:
        optimiser = OPTIMISERS[self.optimiser]
        optimise = optimiser.load()
        case = CASES[self.problem]
        case.solve(case.baseline)  # loads the solver's libraries before their threads are limited
        solver = Solver(case)
        with threadpool_limits(1):
            start = time.process_time()
            optimise(solver, self.budget, self.seed, **optimiser.options, **self.options)
            seconds = time.process_time() - start - solver.cpu_seconds
        return results.Run(
            self.label,
            self.problem,
            self.seed,
            self.budget,
            {package: version(package) for package in optimiser.packages},
            round(seconds / len(solver.outcomes), 4),
            solver.outcomes.count(None),
            [stored_value(outcome) for outcome in solver.outcomes],
        )


def stored_value(outcome: Outcome | None) -> float | list[float] | None:
    if outcome is None or not outcome.feasible:
        return None
    costs = [float(f"{cost:.8g}") for cost in outcome.costs]
    return costs if len(costs) > 1 else costs[0]


def plan(
    optimisers: list[str],
    problems: list[str],
    seeds: range,
    budget: int,
    options: Mapping[str, object],
    tag: str = "",
) -> Iterator[Job]:
    """Seed by seed, so that whatever has finished is usable. Options and tag are for ours."""
    for seed, problem, name in product(seeds, problems, optimisers):
        optimiser = OPTIMISERS[name]
        if optimiser.suits(CASES[problem]) and not (optimiser.deterministic and seed > 0):
            runs = round(optimiser.budget_factor * budget)
            yield Job(name, problem, seed, runs, *((options, tag) if name in OURS else ()))


def complete(job: Job, folder: Path) -> None:
    """Run the job unless it is done, or another process is at it."""
    lock = FileLock(folder / ".locks" / f"{job.label}-{job.problem}-{job.seed}", timeout=0)
    with suppress(Timeout), lock:
        if not job.is_done(folder):
            run = job.run()
            results.append(folder, run)
            pace = f"{run.cpu_s_per_proposal} s a proposal"
            print(f"{job.label} {job.problem} seed {job.seed}: {pace}", file=sys.stderr)
