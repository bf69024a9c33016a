"""Run the published experiments that have no kept result, and rewrite the manual's page."""

import json
import re
import time
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.published import accuracy, circles, convergence, relabelling, selection, speed
from benchmarks.published.page import rewrite

EXPERIMENTS = {
    module.__name__.rpartition(".")[2]: module
    for module in (circles, accuracy, selection, convergence, relabelling, speed)
}
KEPT = Path(__file__).with_name("results")
PAGE = Path(__file__).parents[2] / "docs" / "published.md"


def main(
    redo: Annotated[
        str | None,
        typer.Option(help="Run again the jobs whose names match: 'auto', 'accuracy', '.' for all."),
    ] = None,
    skip: Annotated[str | None, typer.Option(help="Leave out the jobs whose names match.")] = None,
    results: Annotated[Path, typer.Option(help="Where results are kept.")] = KEPT,
    page: Annotated[Path, typer.Option(help="Figures go into images/ beside it.")] = PAGE,
) -> None:
    results.mkdir(parents=True, exist_ok=True)
    for name, experiment in EXPERIMENTS.items():
        path = results / f"{name}.json"
        kept = json.loads(path.read_text()) if path.exists() else {}
        for key, job in experiment.JOBS.items():
            is_due = key not in kept or (redo and re.search(redo, f"{name} {key}"))
            if is_due and not (skip and re.search(skip, f"{name} {key}")):
                started = time.process_time()
                kept[key] = job()
                lines = [f"{json.dumps(k)}: {json.dumps(v)}" for k, v in sorted(kept.items())]
                path.write_text("{\n" + ",\n".join(lines) + "\n}\n")
                print(f"{name} {key}: {time.process_time() - started:.1f} CPU s", flush=True)
        if set(experiment.JOBS) <= set(kept):
            rewrite(page, experiment.report(kept))


if __name__ == "__main__":
    typer.run(main)
