"""`eigenshape run`."""

from typing import Annotated

import typer

from eigenshape.cli.arguments import DEFAULT_FILE, FileArgument
from eigenshape.cli.opening import resumed
from eigenshape.cli.output import note
from eigenshape.cli.status import status_text, summary
from eigenshape.errors import EigenshapeError
from eigenshape.formats.text import listing
from eigenshape.studyfile import StudyFile
from eigenshape.trial import check_room

_ENDINGS = {
    "budget": "The budget is spent. To go on, raise it and run again.",
    "target": "The target is reached.",
    "time_limit": "The time limit is reached. Run again to go on.",
    "exhausted": "No design is left that is both new and within the constraints.",
}


def run(
    path: FileArgument = DEFAULT_FILE,
    budget: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Runs in all, in place of the file's.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Runs at once, in place of the file's.")
    ] = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")] = False,
) -> None:
    """Start the study, or resume it, until its budget is spent. No finished run is repeated."""
    file = StudyFile(path)
    # Mistakes in these show at once, whereas building the first shapes may take long.
    solver, options = file.solver(), file.run_options() | ({"workers": workers} if workers else {})
    check_room(budget := budget or file.budget)
    try:
        study = resumed(file)
        stop = study.run(solver, budget, progress=not quiet, **options)
    except KeyboardInterrupt:
        note("Interrupted. Finished runs are kept: run again to go on.")
        if file.settings.run.slurm is not None:
            note(f"Slurm jobs go on meanwhile. To end them: eigenshape cancel {path} --pending")
        raise typer.Exit(130) from None
    facts = summary(study, budget)
    typer.echo(status_text(facts))
    if facts["counts"]["failed"] and not facts["counts"]["done"]:
        raise EigenshapeError(
            f"Every run has failed. Mend the solver, then: eigenshape retry {path} --failed"
        )
    if asked := [trial.id for trial in study.pending if trial.origin != "run"]:
        note(f"Trial {listing(asked)} went out by `ask`, so `run` leaves it: `tell` or `cancel`.")
    note(_ENDINGS[stop])
