"""`eigenshape report`."""

from pathlib import Path
from typing import Annotated

import typer

from eigenshape.cli.arguments import DEFAULT_FILE, StudyArgument
from eigenshape.report.export import export_shape
from eigenshape.report.study import Study
from eigenshape.studyfile import study_file


def report(
    path: StudyArgument = DEFAULT_FILE,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The page. Else report.html in the study's folder."),
    ] = None,
    title: Annotated[str | None, typer.Option(help="The page's heading.")] = None,
    shape: Annotated[
        Path | None,
        typer.Option(
            help="Also write the best geometry. With no suffix, in the format it came in."
        ),
    ] = None,
    trial: Annotated[
        int | None, typer.Option(metavar="ID", help="With --shape: this trial, not the best.")
    ] = None,
) -> None:
    """Write one HTML file that works offline. It is safe beside a run."""
    if trial is not None and shape is None:
        raise typer.BadParameter("--trial goes with --shape.")
    file = study_file(path)
    study = file.open() if file else Study.open(path)
    typer.echo(study.report(output, title=title))
    if shape:
        problem = file.problem() if file and not shape.suffix else None
        typer.echo(export_shape(study, problem, shape, trial))
