"""What commands print: results on standard output, and remarks on standard error."""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import typer

from eigenshape.errors import EigenshapeError
from eigenshape.formats.table import read_table
from eigenshape.formats.table_writer import Records, csv_text, write_table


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


def check_replaceable(path: Path | None, own_columns: Sequence[str]) -> None:
    """Only a table that the same command wrote is overwritten: any other may hold results."""
    if path is None or not path.is_file() or not path.stat().st_size:
        return
    with suppress(EigenshapeError):
        read_table(path, own_columns).require(own_columns)
        return
    raise EigenshapeError(f"{path} exists, and this command did not write it. Choose another name.")


def show_table(path: Path | None, columns: Sequence[str], records: Records) -> None:
    """Write a table to a file, or print it as CSV."""
    if path is None:
        typer.echo(csv_text(columns, records), nl=False)
    else:
        write_table(path, columns, records)
