"""`eigenshape export`."""

from pathlib import Path
from typing import Annotated

import typer

from eigenshape.cli.arguments import DEFAULT_FILE, StudyArgument
from eigenshape.cli.output import check_replaceable, json_text, note, show_table
from eigenshape.report.records import count, described, flat_table
from eigenshape.studyfile import open_study


def export(
    path: StudyArgument = DEFAULT_FILE,
    out: Annotated[
        Path | None,
        typer.Argument(metavar="OUT", help="A .csv, .xlsx or .json file. Else CSV is printed."),
    ] = None,
    front: Annotated[bool, typer.Option("--front", help="Only the best, or the front.")] = False,
) -> None:
    """Write every trial: id, state, parameters, outputs, measures and objectives."""
    study = open_study(path)
    trials = study.front if front else study.trials
    columns, records = flat_table(study, trials)
    check_replaceable(out, columns[-3:], study)
    if out and out.suffix.lower() == ".json":
        out.write_text(json_text([described(study, t) for t in trials]) + "\n", encoding="utf-8")
    else:
        show_table(out, columns, records)
    if out:
        note(f"Wrote {count(len(trials), 'trial')} to {out}.")
