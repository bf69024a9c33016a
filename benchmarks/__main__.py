"""Run optimisers on the benchmark problems, and print the results as Markdown."""

import tomllib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import jobs, results
from benchmarks.optimisers import OPTIMISERS, PEERS
from benchmarks.problems import CASES, GROUPS
from benchmarks.tables import all_tables, markdown

app = typer.Typer(help=__doc__, add_completion=False, pretty_exceptions_enable=False)

PROBLEM_SETS = {"all": list(CASES)} | GROUPS | {name: [name] for name in CASES}
OPTIMISER_SETS = {"peers": list(PEERS)} | {name: [name] for name in OPTIMISERS}

Problems = Annotated[str, typer.Option(help=f"With commas between: {', '.join(PROBLEM_SETS)}.")]
Budget = Annotated[int, typer.Option(min=10, help="Solver runs in each study.")]
Folder = Annotated[
    Path,
    typer.Option("--results", show_default="benchmarks/results", help="Where studies are kept."),
]


def chosen(text: str, sets: dict[str, list[str]]) -> list[str]:
    if unknown := [name for name in text.split(",") if name not in sets]:
        raise typer.BadParameter(f"{unknown[0]!r} is not one of {', '.join(sets)}.")
    return list(dict.fromkeys(member for name in text.split(",") for member in sets[name]))


def parsed(options: list[str]) -> dict[str, object]:
    try:
        return tomllib.loads("\n".join(options))
    except tomllib.TOMLDecodeError as error:
        raise typer.BadParameter(f"write an option in TOML, as in name=false: {error}") from None


@app.command()
def run(
    optimisers: Annotated[
        str, typer.Argument(help=f"With commas between: {', '.join(OPTIMISER_SETS)}.")
    ] = "auto",
    problems: Problems = "reference,tuning,engineering",
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds.")] = 5,
    first_seed: Annotated[int, typer.Option(min=0)] = 0,
    budget: Budget = 100,
    option: Annotated[
        list[str] | None, typer.Option(help="A field of es.Auto, as name=value. Repeatable.")
    ] = None,
    tag: Annotated[str, typer.Option(help="A name for this version of our code.")] = "",
    processes: Annotated[int, typer.Option(min=1)] = 1,
    folder: Folder = results.KEPT,
) -> None:
    """Run the studies that are not in the results yet, then print the tables."""
    names = chosen(problems, PROBLEM_SETS)
    planned = jobs.plan(
        chosen(optimisers, OPTIMISER_SETS),
        names,
        range(first_seed, first_seed + seeds),
        budget,
        parsed(option or []),
        tag,
    )
    with ProcessPoolExecutor(processes) as pool:
        list((map if processes == 1 else pool.map)(partial(jobs.complete, folder=folder), planned))
    tables(",".join(names), budget, False, folder)


@app.command()
def tables(
    problems: Problems = "all",
    budget: Budget = 100,
    peers: Annotated[bool, typer.Option(help="Add every peer's result and version.")] = False,
    folder: Folder = results.KEPT,
) -> None:
    """Print the savings, and the figures for constraints, fronts, fields, workers and failures."""
    names = chosen(problems, PROBLEM_SETS)
    runs = [run for run in results.with_kept_peers(folder) if run.problem in names]
    print("".join(all_tables(runs, budget, peers)) or f"Nothing to compare at {budget} runs.")


@app.command()
def plots(out: Path, budget: Budget = 100, folder: Folder = results.KEPT) -> None:
    """Draw the convergence on each group of problems into the folder OUT."""
    from benchmarks.plots import draw

    out.mkdir(parents=True, exist_ok=True)
    runs = results.with_kept_peers(folder)
    for group, names in GROUPS.items():
        if draw(runs, names, budget, path := out / f"convergence-{group}.png"):
            print(path)


@app.command()
def cpu(problems: Problems = "reference", budget: Budget = 100) -> None:
    """Measure CPU seconds a proposal beside Optuna's GP, without the solver's time."""
    from benchmarks.costs import cpu_rows

    rows = cpu_rows(chosen(problems, PROBLEM_SETS), budget)
    print(markdown("CPU seconds a proposal", ["Problem", "Ours", "Optuna GP", "Ratio"], rows))


@app.command()
def coverage(problems: Problems = "reference,tuning,set_aside") -> None:
    """Measure how often the 95% intervals of predictions hold the truth."""
    from benchmarks.coverage import CHECKPOINTS, coverage_rows

    header = ["Problem", *(f"After {runs} runs" for runs in CHECKPOINTS)]
    print(markdown("Coverage", header, coverage_rows(chosen(problems, PROBLEM_SETS))))


@app.command()
def sizes(
    names: Annotated[
        str, typer.Argument(help="With commas between: all, small, limits, wide, long, basis.")
    ] = "all",
) -> None:
    """Measure CPU seconds and memory on large studies."""
    from benchmarks.costs import SIZES, size_rows

    rows = size_rows(chosen(names, {"all": list(SIZES)} | {name: [name] for name in SIZES}))
    header = ["Size", "First, s", "Later proposals: median, s", "Slowest, s", "Peak memory, MB"]
    print(markdown("Large studies", header, rows))


if __name__ == "__main__":
    app()
