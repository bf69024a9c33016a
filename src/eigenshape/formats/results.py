"""Readers of what a solver leaves in its folder.

Each has `file`, and `read(folder)`, which gives the outputs or raises EigenshapeError with the
reason why the run has failed.
"""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from eigenshape.errors import EigenshapeError
from eigenshape.formats.grids import Row
from eigenshape.formats.headings import folded
from eigenshape.formats.numbers import parse_number
from eigenshape.formats.table import Table, read_table
from eigenshape.formats.text import read_bytes, read_text
from eigenshape.trial import Outputs, plain_outputs


class Result(Protocol):
    @property
    def file(self) -> str: ...
    def read(self, folder: Path, /) -> Outputs: ...


def written(folder: Path, file: str) -> Path:
    """The path of a result file that has something in it."""
    path = Path(folder, file)
    if not path.is_file():
        raise EigenshapeError(f"The solver wrote no {file}.")
    if not path.stat().st_size:
        raise EigenshapeError(f"The solver left {file} empty.")
    return path


def finite(text: str, name: str, file: str) -> float:
    value = parse_number(text)
    if value is None or not math.isfinite(value):
        raise EigenshapeError(f"In {file}, {name} is {text[:60]!r}, not a finite number.")
    return value


def read_json(path: Path) -> Outputs:
    """Named values from a JSON object. A NaN is kept: it matters only if a formula needs it."""
    try:
        outputs = plain_outputs(json.loads(read_bytes(path)))
    except (ValueError, RecursionError) as error:
        raise EigenshapeError(f"{path.name} is cut short or is not JSON: {error}.") from None
    for name, value in outputs.items():
        # Shell scripts tend to put numbers in quotes.
        if isinstance(value, str) and "," not in value and parse_number(value) is not None:
            outputs[name] = parse_number(value)
    return outputs


@dataclass(frozen=True)
class JsonResult:
    """A JSON object with a number, or a list of numbers, under each output's name."""

    file: str = "outputs.json"

    def read(self, folder: Path) -> Outputs:
        return read_json(written(folder, self.file))


@dataclass(frozen=True)
class TableResult:
    """Columns of a table, such as OpenFOAM's coefficients, SU2's history or an XFOIL polar.

    `columns` lists headings, or maps each output's name to its heading. The last row is read, or
    the mean of the `last` so many, or with `every` the whole column as a list. `where` keeps only
    the rows that have the given values, to within `tolerance`.
    """

    file: str
    columns: Sequence[str] | Mapping[str, str]
    last: int | None = None
    where: Mapping[str, float | str] | None = None
    tolerance: float = 0.0
    every: bool = False

    def __post_init__(self) -> None:
        if not self.columns:
            raise EigenshapeError(f"Name the columns to read from {self.file}, such as ['Cd'].")
        if self.last is not None and (not isinstance(self.last, int) or self.last < 1):
            raise EigenshapeError(f"`last` counts rows, so it cannot be {self.last!r}.")

    @property
    def _headings(self) -> Mapping[str, str]:
        if isinstance(self.columns, Mapping):
            return self.columns
        return {
            name: name
            for name in ([self.columns] if isinstance(self.columns, str) else self.columns)
        }

    def read(self, folder: Path) -> Outputs:
        names = [*self._headings.values(), *(self.where or ())]
        table = read_table(written(folder, self.file), names)
        columns = {name: table.require([name])[name] for name in names}
        rows = self._rows(table, columns)
        outputs: Outputs = {}
        for name, heading in self._headings.items():
            values = [_cell(table, row, columns[heading]) for row in rows]
            if self.where and not (self.last or self.every) and len(set(values)) > 1:
                raise EigenshapeError(
                    f"{len(rows)} rows of {self.file} have {self._wanted}, and differ in "
                    f"{heading}. Narrow `where`, or set `last` to 1."
                )
            mean = math.fsum(values) / len(values) if self.last else values[-1]
            outputs[name] = values if self.every else mean
        return outputs

    @property
    def _wanted(self) -> str:
        return " and ".join(f"{name} = {value}" for name, value in (self.where or {}).items())

    def _rows(self, table: Table, columns: Mapping[str, int]) -> list[Row]:
        rows = table.rows
        if rows and len(rows[-1].cells) < min(len(table.headings), len(rows[0].cells)):
            raise table.error(rows[-1], "the last row is cut short.")
        for name, value in (self.where or {}).items():
            rows = [row for row in rows if self._matches(table, row, columns[name], value)]
        if len(rows) < (self.last or 1):
            raise EigenshapeError(
                f"{self.file} has {len(rows) or 'no'} rows"
                + (f" with {self._wanted}" if self.where else "")
                + (f", but {self.last} are needed" if rows else "")
                + ": the solver stopped early or did not converge."
            )
        if self.last:
            return rows[-self.last :]
        return rows if self.where or self.every else rows[-1:]

    def _matches(self, table: Table, row: Row, column: int, wanted: float | str) -> bool:
        if isinstance(wanted, str):
            return folded(table.text(row, column)) == folded(wanted)
        value = table.number(row, column)
        return value is not None and math.isclose(value, wanted, abs_tol=self.tolerance)


def _cell(table: Table, row: Row, column: int) -> float:
    value = table.number(row, column)
    if value is None or not math.isfinite(value):
        text = table.text(row, column) or "empty"
        raise table.error(row, f"{table.headings[column]} is {text}, not a finite number.")
    return value


@dataclass(frozen=True)
class PatternResult:
    """Numbers in any text, each found by a regular expression.

    The number is the pattern's group or, if it has none, the word after the match. The last match
    counts, or with `every` all of them as a list. ^ and $ match at each line.
    """

    file: str
    patterns: Mapping[str, str]
    every: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.patterns, Mapping) or not self.patterns:
            raise EigenshapeError("Give a pattern for each output, such as {'cd': 'Drag ='}.")
        for name, pattern in self.patterns.items():
            try:
                groups = re.compile(pattern).groups
            except (re.error, TypeError) as error:
                raise EigenshapeError(f"The pattern for {name!r} is not valid: {error}.") from None
            if groups > 1:
                raise EigenshapeError(
                    f"The pattern for {name!r} has {groups} groups. Put one around the number, "
                    "and write any other as (?:...)."
                )

    def read(self, folder: Path) -> Outputs:
        text = read_text(written(folder, self.file))
        outputs: Outputs = {}
        for name, pattern in self.patterns.items():
            if not (matches := list(re.finditer(pattern, text, re.MULTILINE))):
                raise EigenshapeError(f"Nothing in {self.file} matches {pattern!r}, for {name}.")
            values = [self._number(match, name) for match in matches[0 if self.every else -1 :]]
            outputs[name] = values if self.every else values[0]
        return outputs

    def _number(self, match: re.Match[str], name: str) -> float:
        if not match.re.groups:
            word = _NEXT_WORD.match(match.string, match.end())
            return finite(word[1].rstrip(",.") if word else "", name, self.file)
        start, end = match.span(1)
        if _MORE_DIGITS.match(match.string, end) or re.search(
            r"\d$|(?<![\w-])-$", match.string[max(start - 2, 0) : start]
        ):
            raise EigenshapeError(
                f"The pattern for {name!r} takes only part of a number in {self.file}: "
                f"{match[1]!r}. Use (\\S+) for the number."
            )
        return finite(match[1] or "", name, self.file)


_NEXT_WORD = re.compile(r"[ \t:=]*([^\s;)\]]+)")
_MORE_DIGITS = re.compile(r"(?<=[\d.])(?:\.?\d|[eEdD][+-]?\d)")
