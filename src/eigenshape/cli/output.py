"""What commands print: results on standard output, and remarks on standard error."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import typer

from eigenshape.formats.table_writer import Records, csv_text, write_table
from eigenshape.report.study import Study
from eigenshape.study.results import is_usable
from eigenshape.trial import Trial


def note(remark: str) -> None:
    typer.echo(remark, err=True)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def json_text(value: Any) -> str:
    """Strict JSON: a number that is not finite becomes null."""
    return json.dumps(_finite(value), indent=2, allow_nan=False)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_finite(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def show_table(path: Path | None, columns: Sequence[str], records: Records) -> None:
    """Write a table to a file, or print it as CSV."""
    if path is None:
        typer.echo(csv_text(columns, records), nl=False)
    else:
        write_table(path, columns, records)


def heading(name: str, study: Study) -> str:
    """The heading of a bookkeeping column, which gives way to a parameter or output of its name."""
    taken = (*study.space.names, *study.goals.known, *study.goals.names)
    return f"trial_{name}" if name in map(str.casefold, taken) else name


def described(study: Study, trial: Trial) -> dict[str, Any]:
    """A trial as `--json` gives it."""
    usable = trial.state == "done" and is_usable(trial, study.goals)
    texts = [objective.text for objective in study.goals.objectives]
    return {
        "id": trial.id,
        "state": trial.state,
        "params": trial.params,
        "outputs": trial.outputs,
        "measures": trial.measures,
        "objectives": dict(zip(texts, study.objective_values(trial), strict=True))
        if usable
        else {},
        "feasible": usable and study.is_feasible(trial),
        "excluded": trial.excluded,
        "reason": trial.reason,
    }
