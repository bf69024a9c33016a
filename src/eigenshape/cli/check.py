"""`eigenshape check`."""

from pathlib import Path
from typing import Annotated

import typer

from eigenshape.cli.arguments import DEFAULT_FILE, FileArgument
from eigenshape.errors import EigenshapeError
from eigenshape.report.check import as_lines
from eigenshape.studyfile import StudyFile


def check(
    path: FileArgument = DEFAULT_FILE,
    solve: Annotated[
        bool, typer.Option("--solve", help="Also run the solver once, on the baseline.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The page. Else check.html in the study's folder."),
    ] = None,
) -> None:
    """Try out the geometry before any solver time is spent, and write a page of what it shows."""
    file = StudyFile(path)
    # Made in any case, since that finds the mistakes in these sections.
    solver, options = file.solver() if solve or file.settings.solver else None, file.run_options()
    found = file.study().check()
    typer.echo(f"{found}\n{'Page':<12}{found.report(output)}")
    if solve:
        trial = found.try_solver(solver, **options | {"progress": None, "time_limit": None})
        found.report(output)
        typer.echo(as_lines(found.solver_facts.items()))
        if trial.state != "done":
            raise EigenshapeError("The solver failed. Mend it before you start the study.")
