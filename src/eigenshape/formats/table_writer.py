"""Writing tables that a spreadsheet can open safely: text stays text, never a formula."""

import csv
import io
import json
import math
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from eigenshape.errors import EigenshapeError

SUFFIXES = (".csv", ".xlsx")
MAX_FIELD_VALUES = 1000
"""A longer list would overflow a spreadsheet's cell."""

# Where semicolons separate, a spreadsheet starts a new cell after one, whatever the quotes.
_FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[ "]*[=+\-@]|[\t\r])""")

Records = Sequence[Mapping[str, Any]]


def csv_text(columns: Sequence[str], records: Records) -> str:
    def cell(value: Any) -> Any:
        value = _cell(value)
        return _FORMULA_START.sub(r"\1'", value) if isinstance(value, str) else value

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(cell, columns))
    writer.writerows([cell(record.get(column)) for column in columns] for record in records)
    return text.getvalue()


def check_writable(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise EigenshapeError(f"A table is written as .csv or .xlsx, which {path} is not.")
    if not os.access(path.parent, os.W_OK):
        raise EigenshapeError(f"Cannot write {path}: its folder is missing or read-only.")


def write_table(path: Path, columns: Sequence[str], records: Records) -> None:
    check_writable(path)
    if path.suffix.lower() == ".xlsx":
        _write_workbook(path, columns, records)
    else:
        path.write_text(csv_text(columns, records), "utf-8", errors="replace")


def _write_workbook(path: Path, columns: Sequence[str], records: Records) -> None:
    import openpyxl
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    rows = [columns, *([_cell(record.get(column)) for column in columns] for record in records)]
    for row, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            if isinstance(value, str):
                sheet.cell(row, column, ILLEGAL_CHARACTERS_RE.sub(" ", value)).data_type = "s"
            else:
                sheet.cell(row, column, value)
    sheet.freeze_panes = "A2"
    book.save(path)


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        return json.dumps(value) if len(value) <= MAX_FIELD_VALUES else f"({len(value)} values)"
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    return value.replace("\r", "\n") if isinstance(value, str) else value
