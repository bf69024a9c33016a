"""`eigenshape export`."""

from pathlib import Path
from typing import Annotated

import typer

from eigenshape.cli.arguments import DEFAULT_FILE, StudyArgument
from eigenshape.cli.output import json_text, note, show_table
from eigenshape.errors import EigenshapeError
from eigenshape.report.records import count, described, flat_table
from eigenshape.report.study import Study
from eigenshape.studyfile import StudyFile, study_file


def export(
    path: StudyArgument = DEFAULT_FILE,
    out: Annotated[
        Path | None,
        typer.Argument(metavar="OUT", help="A .csv, .xlsx or .json file. Else CSV is printed."),
    ] = None,
    front: Annotated[bool, typer.Option("--front", help="Only the best, or the front.")] = False,
) -> None:
    """Write every trial: id, state, parameters, outputs, measures and objectives."""
    file = study_file(path)
    study = file.open() if file else Study.open(path)
    if out and file:
        refuse_design_table(out, file)
    trials = study.front if front else study.trials
    if out and out.suffix.lower() == ".json":
        out.write_text(json_text([described(study, t) for t in trials]) + "\n", encoding="utf-8")
    else:
        show_table(out, *flat_table(study, trials))
    if out:
        note(f"Wrote {count(len(trials), 'trial')} to {out}.")


def refuse_design_table(out: Path, file: StudyFile) -> None:
    shape = file.settings.shape
    if shape and shape.table and out.resolve() == (file.base / shape.table).resolve():
        raise EigenshapeError(f"{out} holds the parameters of your shapes. Choose another name.")
