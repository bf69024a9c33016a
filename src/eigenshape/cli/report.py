"""`eigenshape report`."""

from pathlib import Path
from typing import Annotated

import typer

from eigenshape.cli.arguments import DEFAULT_FILE, StudyArgument
from eigenshape.errors import EigenshapeError
from eigenshape.report.export import can_write, export_shape
from eigenshape.report.study import Study
from eigenshape.studyfile import schema, study_file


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
        if file and file.settings.shape:
            shape = _shape_path(shape, file.settings.shape, file.base)
        problem = file.problem() if file and not shape.suffix else None
        typer.echo(export_shape(study, problem, shape, trial))


def _shape_path(path: Path, section: schema.Shape, base: Path) -> Path:
    """With the suffix of the study's own geometry, but never in its place."""
    suffix = Path(section.file or section.baseline or "").suffix
    if not path.suffix and can_write(suffix):
        path = path.with_suffix(suffix)
    for source in filter(None, (section.baseline, section.library, section.folder)):
        if path.expanduser().resolve().is_relative_to(own := (base / source).resolve()) and (
            own != base or path.exists()
        ):
            raise EigenshapeError(f"The study reads its shapes from {source}. Choose another name.")
    return path
