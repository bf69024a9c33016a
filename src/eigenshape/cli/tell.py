"""`eigenshape tell`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from eigenshape.cli.arguments import SheetOption, StudyArgument, assignments
from eigenshape.cli.delivery import ROUND_OFF, Delivery, agrees, gap
from eigenshape.cli.output import note
from eigenshape.errors import EigenshapeError
from eigenshape.formats.headings import candidates
from eigenshape.formats.numbers import is_ambiguous, parse_number
from eigenshape.formats.results import read_json
from eigenshape.formats.runs import Run, RunTable, open_table, parameter_value, verdict_of
from eigenshape.formats.text import listing
from eigenshape.report.records import heading
from eigenshape.report.study import Study
from eigenshape.studyfile import StudyFile, study_file
from eigenshape.trial import Params, Trial

FAR = 0.1
"""The share of a parameter's range beyond which a change is not taken for rounding unchecked."""


def tell(
    path: StudyArgument,
    source: Annotated[str, typer.Argument(metavar="TABLE|ID", help="A table, or a trial's id.")],
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RESULT]...", help="After an id: NAME=VALUE, or a .json file."),
    ] = None,
    sheet: SheetOption = None,
    correct: Annotated[bool, typer.Option("--correct", help="Replace a stored result.")] = False,
) -> None:
    """Store results: a table from `ask`, filled in, or those of one trial.

    A parameter's value that differs from the one asked for is taken as the one really built.
    """
    file = study_file(path)
    study = file.open() if file else Study.open(path)
    if source.isdecimal():
        delivery = _from_words(study, study.trial(int(source)), words or [])
    elif words or ("=" in source and not Path(source).exists()):
        raise EigenshapeError(
            f"Give the trial's id first, as in: eigenshape tell {path} 3 cd=0.007"
        )
    else:
        delivery = _from_table(study, file, Path(source), sheet, correct)
    if file:
        study = _with_shapes(study, file, delivery)
    typer.echo(delivery.account(delivery.store(study, correct=correct), study))


def _from_words(study: Study, trial: Trial, words: list[str]) -> Delivery:
    if not words:
        example = " ".join(f"{name}=..." for name in study.goals.outputs)
        raise EigenshapeError(f"Give the results after the id: {example}, or a .json file.")
    named = [word for word in words if word.lower().endswith(".json")]
    files = [word for word in named if "=" not in word or Path(word).exists()]
    outputs = {name: value for word in files for name, value in read_json(Path(word)).items()}
    params, given = {}, assignments(word for word in words if word not in files)
    headings = list(given)
    for name, found in candidates([*study.space.names, *study.goals.names], headings).items():
        headings[found[0]] = name  # As in a table, letter case does not matter.
    for name, text in zip(headings, given.values(), strict=True):
        if "," in text and is_ambiguous(text):
            raise EigenshapeError(f"{name}={text} is ambiguous. Write it with a decimal point.")
        if name in study.space.names:
            params[name] = parameter_value(study.space, name, text)
        elif name in study.goals.outputs and verdict_of(text) == "failed":
            raise EigenshapeError(f"To say that trial {trial.id} failed, use `eigenshape fail`.")
        else:
            outputs[name] = _output(name, text)
    return Delivery(told=[(trial.id, outputs, _really_built(study, trial, params))])


def _output(name: str, text: str) -> Any:
    if not text.startswith("["):
        return text if (number := parse_number(text)) is None else number
    try:
        return json.loads(text)
    except ValueError:
        raise EigenshapeError(f"{name} must be a list such as [1.5,2], not {text!r:.60}.") from None


def _really_built(study: Study, trial: Trial, given: Params) -> Params | None:
    """None if it was built as asked."""
    params = study.space.checked(trial.params | given)
    return params if gap(study.space, params, trial.params) > ROUND_OFF else None


def _from_table(
    study: Study, file: StudyFile | None, path: Path, sheet: str | None, correct: bool
) -> Delivery:
    ids = heading("id", study)
    table = open_table(path, [ids, *study.space.names, *study.goals.outputs], sheet)
    if not table.find([ids]):
        raise EigenshapeError(
            f"{table.name} has no column {ids!r}, as a table from `ask` has. For runs that were "
            "not asked for, use `eigenshape import`."
        )
    runs, delivery = RunTable(table, study.space, study.goals), Delivery()
    trials, column = study.trials, table.find([ids])[ids]
    seen: dict[int, Run] = {}
    for run in runs:
        if run.verdict == "not run":
            delivery.not_run.append(run.row.line)
            continue
        number = table.number(run.row, column)
        if number is None or number not in range(len(trials)):
            raise table.error(
                run.row,
                f"there is no trial {table.text(run.row, column)!r}. For a run that was not asked "
                "for, use `eigenshape import`.",
            )
        trial = trials[int(number)]
        if (first := seen.setdefault(trial.id, run)) is not run:
            if (first.params, first.outcome) == (run.params, run.outcome):
                continue
            raise table.error(run.row, f"trial {trial.id} is also on line {first.row.line}.")
        given = (
            file.exports.unrounded(trial.params, run.params)
            if file and file.exports
            else run.params
        )
        built = _really_built(study, trial, given)
        if built and not correct:
            _check_belongs(study, trial, built, run)
        is_stored = trial.state in ("done", "failed") and not correct
        if is_stored and (built or not agrees(trial, run, study.goals.outputs)):
            raise table.error(
                run.row,
                f"trial {trial.id} is already {trial.state}, with other values. To replace them, "
                "add --correct.",
            )
        if is_stored:
            delivery.known += 1
        else:
            delivery.tell(study, trial, run, built)
    if not seen:
        needed = ", ".join(study.goals.outputs)
        raise EigenshapeError(
            f"No row of {table.name} has its results ({needed}). Fill them in and save it."
        )
    return delivery


def _check_belongs(study: Study, trial: Trial, built: Params, run: Run) -> None:
    """Catches a column sorted on its own, other units, and ids that are not the study's."""
    own = gap(study.space, built, trial.params)
    if own > FAR and (
        own > 1 or any(gap(study.space, built, other.params) < own for other in study.trials)
    ):
        raise EigenshapeError(
            f"{run.place}: these parameters are far from those of trial {trial.id}. Check the ids "
            "and the units. If they were really built, add --correct."
        )


def _with_shapes(study: Study, file: StudyFile, delivery: Delivery) -> Study:
    """The user's code is needed only if a trial's shape changes."""
    is_changed = any(built for _, _, built in delivery.told)
    if exports := file.exports:
        missing = []
        for trial_id, outcome, built in delivery.told:
            trial = study.trial(trial_id)
            exports.built[trial_id] = built or trial.params
            is_changed |= exports.has_file(trial)
            if not isinstance(outcome, str):
                missing += exports.awaited(trial)
        if missing:
            note(f"Not yet in {exports.folder.name}, so estimated until then: {listing(missing)}.")
    return file.study() if is_changed else study
