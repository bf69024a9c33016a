"""`eigenshape ask`."""

from pathlib import Path
from typing import Annotated

import typer

from eigenshape.cli.arguments import DEFAULT_FILE, FileArgument
from eigenshape.cli.opening import resumed
from eigenshape.cli.output import json_text, note, show_table
from eigenshape.errors import EigenshapeError, SearchExhausted
from eigenshape.formats.table_writer import check_writable
from eigenshape.report.records import count, heading
from eigenshape.report.study import Study
from eigenshape.studyfile import StudyFile
from eigenshape.trial import Trial


def ask(
    path: FileArgument = DEFAULT_FILE,
    number: Annotated[int, typer.Option("-n", min=1, metavar="N", help="How many designs.")] = 1,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="TABLE", help="A new .csv or .xlsx file.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of CSV.")] = False,
    new: Annotated[
        bool, typer.Option("--new", help="Go beyond the folder of exported shapes.")
    ] = False,
    pending: Annotated[
        bool, typer.Option("--pending", help="Ask for none: list those that await a result.")
    ] = False,
) -> None:
    """Hand out designs as a table, with empty columns for the results that `tell` takes back."""
    file = StudyFile(path)
    if out:
        _check_new_table(out, as_json)
    if file.exports:
        file.exports.beyond = new
    study = file.open() if pending else resumed(file)
    trials = study.pending if pending else _ask(file, study, number)
    labels = file.exports.labels(trials) if file.exports else [{} for _ in trials]
    labelled = list(zip(trials, labels, strict=True))
    if as_json:
        typer.echo(json_text([{"id": t.id, **label, "params": t.params} for t, label in labelled]))
        return
    first = {
        heading(key, study): key for key in ("id", *(("design", "file") if file.exports else ()))
    }
    records = [
        {column: {"id": trial.id, **label}[key] for column, key in first.items()} | trial.params
        for trial, label in labelled
    ]
    show_table(out, [*first, *study.space.names, *study.goals.outputs], records)
    if out:
        note(
            f"Wrote {count(len(trials), 'design')}. Fill it in, then: eigenshape tell {path} {out}"
        )


def _check_new_table(out: Path, as_json: bool) -> None:
    if as_json:
        raise EigenshapeError("Give --out or --json, not both.")
    check_writable(out)
    if out.exists():
        raise EigenshapeError(f"{out} already exists, and may hold results. Choose another name.")


def _ask(file: StudyFile, study: Study, number: int) -> list[Trial]:
    if (left := file.budget - study.spent) <= 0:
        raise EigenshapeError(
            f"The budget of {count(file.budget, 'run')} is spent. Raise `budget` in "
            f"{file.path.name}, or `cancel` pending trials."
        )
    try:
        trials = study.ask(min(number, left))
    except SearchExhausted as error:
        if not file.exports or file.exports.beyond:
            raise
        raise SearchExhausted(
            "No exported shape is left that is untried and within the bounds and constraints. "
            "Export more, or ask for designs beyond the folder with --new."
        ) from error
    if len(trials) < number:
        note(
            f"Only {len(trials)} left" + (" in the budget." if len(trials) == left else " to try.")
        )
    return trials
