"""CPU seconds of a proposal, pre-image included, at 100 results and 40 parameters."""

import tempfile
import time

import numpy as np

import eigenshape as es
from benchmarks.optimisers.ours import as_problem, as_vector
from benchmarks.problems.analytic import HEART40
from benchmarks.published.page import Report, rounded, table

RESULTS, TIMED = 100, 5
VARIANTS = {
    "search='line'": {},
    **{
        f"search={search!r}": {"search": search}
        for search in ("active", "averaged", "monte_carlo", "all", "parameters")
    },
    "manifold='near'": {"manifold": "near"},
}


def timed() -> dict:
    """Each variant goes on from one published study, so that the replicas are real."""
    problem, seconds = as_problem(HEART40), {}
    with tempfile.TemporaryDirectory() as folder:
        study = es.Study(folder, problem, method="published")
        study.run(lambda p: HEART40.solve(as_vector(p)), RESULTS, progress=False)
        for name, options in VARIANTS.items():
            study = es.Study(folder, problem, method=es.Published(**options))
            seconds[name] = []
            for _ in range(TIMED):
                started = time.process_time()
                trial = study.ask()
                seconds[name].append(rounded(time.process_time() - started))
                study.cancel(trial.id)
    return seconds


JOBS = {"heart40": timed}


def report(results: dict) -> Report:
    rows = [
        [f"`{name}`", f"{np.median(seconds):.2f}", f"{max(seconds):.2f}"]
        for name, seconds in results["heart40"].items()
    ]
    return {"speed": table(["Variant", "Median, s", "Slowest, s"], rows)}
