"""The ways to cut a file into cells: one for each separator, or for each sheet of a workbook."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from eigenshape.errors import EigenshapeError
from eigenshape.formats.text import MAX_BYTES, read_bytes, read_text

WORKBOOKS = (".xlsx", ".xlsm")
MAX_SHEET_CELLS = 5_000_000

_WORD = re.compile(r'"([^"]*)"|([^\s"]+(?:\s+\[[^\]]*\])?)')


class Row(NamedTuple):
    line: int
    cells: list[str]


class Grid(NamedTuple):
    """`rows` reads afresh at each call. Where spaces separate, a cell cannot be left empty."""

    rows: Callable[[], Iterator[Row]]
    spaced: bool = False
    sheet: str | None = None
    separator: str = ""


def grids(path: Path) -> list[Grid]:
    """The likeliest comes first."""
    if path.suffix.lower() in WORKBOOKS:
        return _sheets(path)
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise EigenshapeError(f"Cannot read {path.name}: save it as .xlsx or .csv.")
    lines = read_text(path).split("\n")
    separators = [s for s in "\t;|," if any(s in line for line in lines[:1000])]
    delimited = [Grid(partial(_delimited, lines, s, path), separator=s) for s in separators]
    return [*delimited, Grid(partial(_spaced, lines), spaced=True), Grid(partial(_whole, lines))]


def _delimited(lines: list[str], separator: str, path: Path) -> Iterator[Row]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    start = 0
    try:
        for cells in reader:
            spanned = lines[start : reader.line_num]
            if len(spanned) > 1 and "".join(spanned).count('"') % 2:
                raise csv.Error
            yield Row(start + 1, [cell.strip() for cell in cells])
            start = reader.line_num
    except csv.Error:
        raise EigenshapeError(
            f"{path.name}, line {start + 1}: a quotation mark is never closed, or a cell has "
            f"over {csv.field_size_limit():,} characters."
        ) from None


def _spaced(lines: list[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if '"' in line or "(" in line or "[" in line:
            words = (quoted or _ungrouped(word) for quoted, word in _WORD.findall(line))
            yield Row(number, [word for word in words if word])
        else:
            yield Row(number, line.split())


def _ungrouped(word: str) -> str:
    """OpenFOAM and Fluent put brackets around several columns."""
    return word if word.count("(") == word.count(")") else word.strip("()")


def _whole(lines: list[str]) -> Iterator[Row]:
    return (Row(number, [line.strip()]) for number, line in enumerate(lines, 1))


def _sheets(path: Path) -> list[Grid]:
    import openpyxl

    content = io.BytesIO(read_bytes(path))
    try:
        # Counting the cells of a huge sheet would take a minute.
        if sum(part.file_size for part in ZipFile(content).infolist()) > MAX_BYTES:
            raise ValueError(f"unpacked, it is over the limit of {MAX_BYTES / 1e6:.0f} MB")
        with warnings.catch_warnings(action="ignore"):
            sheets = {}
            for sheet in openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets:
                # Some programs state a wrong size, which would hide rows.
                sheet.reset_dimensions()
                sheets[sheet.title] = _sheet_rows(sheet.iter_rows(values_only=True))
    except Exception as error:  # openpyxl lets through whatever zipfile and the XML parser raise
        raise EigenshapeError(
            f"Cannot read {path.name} as a workbook: {error}. Save it again as .xlsx or .csv."
        ) from error
    return [Grid(rows.__iter__, sheet=title) for title, rows in sheets.items()]


def _sheet_rows(values: Iterable[Iterable[object]]) -> list[Row]:
    rows, size = [], 0
    for number, row in enumerate(values, 1):
        cells = ["" if value is None else str(value).strip() for value in row]
        if (size := size + len(cells)) > MAX_SHEET_CELLS:
            raise ValueError(f"a sheet has over {MAX_SHEET_CELLS:,} cells")
        if cells:
            rows.append(Row(number, cells))
    return rows
