"""`eigenshape import`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from eigenshape.cli.arguments import FileArgument, SheetOption, assignments
from eigenshape.cli.delivery import Conflict, Delivery, whole
from eigenshape.cli.opening import started
from eigenshape.errors import EigenshapeError, suggestion
from eigenshape.formats.runs import RunTable, open_table, parameter_value
from eigenshape.studyfile import StudyFile


def import_runs(
    path: FileArgument,
    table_path: Annotated[Path, typer.Argument(metavar="TABLE", help="CSV, xlsx or plain text.")],
    sheet: SheetOption = None,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=HEADING", help="The heading of a parameter or an output."),
    ] = None,
    header: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="The columns of a table with no header.")
    ] = None,
    fill: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A parameter's value where the table has none."),
    ] = None,
    correct: Annotated[
        bool, typer.Option("--correct", help="Replace a design's stored result if it differs.")
    ] = False,
    repeat: Annotated[
        bool, typer.Option("--repeat", help="Keep a design's stored result beside the new one.")
    ] = False,
) -> None:
    """Bring in past runs, with columns matched by name. They cost no budget.

    Importing twice adds nothing. If any row is wrong, none is stored.
    """
    if correct and repeat:
        raise EigenshapeError("Give --correct or --repeat, not both.")
    file = StudyFile(path)
    space, goals = file.space, file.problem().goals
    names = [*space.names, *goals.outputs]
    renames, fills = assignments(column or ()), assignments(fill or ())
    if unknown := [name for name in fills if name not in space.names]:
        hint = suggestion(unknown[0], space.names)
        raise EigenshapeError(f"There is no parameter {unknown[0]!r} to fill. {hint}")
    filled = {name: parameter_value(space, name, text) for name, text in fills.items()}
    headings = [name.strip() for name in header.split(",")] if header else []
    table = open_table(table_path, names, sheet, renames, headings)
    if file.exports:
        runs = file.exports.completed(RunTable(table, space, goals))
    else:
        table.require([name for name in space.free if name not in fills])
        runs = list(RunTable(table, space, goals))
    # All rows are checked before a study is started for them.
    runs = [whole(replace(run, params=filled | run.params), space) for run in runs]
    study = started(file)
    conflict: Conflict = "correct" if correct else "repeat" if repeat else "refuse"
    delivery = Delivery.of(study, runs, conflict)
    typer.echo(delivery.account(delivery.store(study), study))
