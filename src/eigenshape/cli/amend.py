"""`eigenshape fail`, `cancel`, `retry`, `exclude` and `include`."""

from collections.abc import Callable
from typing import Annotated

import typer

from eigenshape.cli.arguments import StudyArgument
from eigenshape.errors import EigenshapeError
from eigenshape.report.study import Study
from eigenshape.studyfile import open_study

Ids = Annotated[list[int], typer.Argument(metavar="ID...", help="The trials.")]
OptionalIds = Annotated[list[int] | None, typer.Argument(metavar="[ID]...", help="The trials.")]


def fail(
    path: StudyArgument,
    ids: Ids,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Why.")] = "Marked as failed.",
    correct: Annotated[bool, typer.Option("--correct", help="Replace a stored result.")] = False,
) -> None:
    """Record that a design cannot be solved. The search steers away from it."""
    study = open_study(path)
    _each(study, ids, lambda trial_id: study.fail(trial_id, reason, correct=correct), "has failed")


def cancel(
    path: StudyArgument,
    ids: OptionalIds = None,
    pending: Annotated[bool, typer.Option("--pending", help="Every pending trial.")] = False,
) -> None:
    """Withdraw pending trials and end their solvers. They then cost no budget."""
    study = open_study(path)
    every = [trial.id for trial in study.pending] if pending else None
    _each(study, _chosen(ids, every, "pending"), study.cancel, "is cancelled")


def retry(
    path: StudyArgument,
    ids: OptionalIds = None,
    failed: Annotated[bool, typer.Option("--failed", help="Every failed trial.")] = False,
) -> None:
    """Make trials without a usable result pending again, for the next `run` to solve."""
    study = open_study(path)
    every = list(study.failures()) if failed else None
    _each(study, _chosen(ids, every, "failed"), study.retry, "is pending again")


def exclude(path: StudyArgument, ids: Ids) -> None:
    """Keep trials on record, but learn nothing from them and never call them the best."""
    study = open_study(path)
    _each(study, ids, study.exclude, "is excluded")


def include(path: StudyArgument, ids: Ids) -> None:
    """Undo `exclude`."""
    study = open_study(path)
    _each(study, ids, study.include, "is included")


def _chosen(ids: list[int] | None, every: list[int] | None, state: str) -> list[int]:
    if bool(ids) == (every is not None):
        raise EigenshapeError(f"Give either the ids of trials or --{state}.")
    chosen = ids or every or []
    if not chosen:
        typer.echo(f"There is no {state} trial.")
    return chosen


def _each(study: Study, ids: list[int], change: Callable[[int], object], outcome: str) -> None:
    """An unknown id is refused before any trial changes."""
    for trial in [study.trial(trial_id) for trial_id in ids]:
        change(trial.id)
        typer.echo(f"Trial {trial.id} {outcome}.")
