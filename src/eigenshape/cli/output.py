"""What commands print: results on standard output, and remarks on standard error."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import typer

from eigenshape.errors import EigenshapeError
from eigenshape.formats.table import read_table
from eigenshape.formats.table_writer import Records, csv_text, write_table
from eigenshape.formats.text import read_bytes
from eigenshape.report.records import heading
from eigenshape.study.ledger import Ledger


def note(remark: str) -> None:
    typer.echo(remark, err=True)


def json_text(value: Any) -> str:
    """Strict JSON: a number that is not finite becomes null."""
    return json.dumps(_finite(value), indent=2, allow_nan=False)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [_finite(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def check_replaceable(path: Path | None, own_columns: Sequence[str], study: Ledger) -> None:
    """Only what the same command wrote is overwritten, unless results have been filled in."""
    if path is None or not path.is_file() or not path.stat().st_size:
        return
    try:
        if path.suffix.lower() == ".json":
            trials = json.loads(read_bytes(path))
            if not isinstance(trials, list) or not all("objectives" in t for t in trials):
                raise ValueError
            return
        table = read_table(path, own_columns)
        table.require(own_columns)
    except EigenshapeError, TypeError, ValueError:
        raise EigenshapeError(
            f"{path} exists, and this command did not write it. Choose another name."
        ) from None
    settled = {str(trial.id) for trial in study.trials if trial.state != "pending"}
    ids, results = table.find([heading("id", study)]), table.find(study.goals.outputs)
    for row in table.rows:
        is_settled = any(table.text(row, column) in settled for column in ids.values())
        if not is_settled and any(table.text(row, column) for column in results.values()):
            raise table.error(
                row, "this result may not be in the study. `import` it, or choose another name."
            )


def show_table(path: Path | None, columns: Sequence[str], records: Records) -> None:
    """Write a table to a file, or print it as CSV."""
    if path is None:
        typer.echo(csv_text(columns, records), nl=False)
    else:
        write_table(path, columns, records)
