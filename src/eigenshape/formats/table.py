"""The one reader of tables: CSV in any dialect, columns of numbers, and workbooks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from eigenshape.errors import EigenshapeError, suggestion
from eigenshape.formats.grids import Grid, Row, grids
from eigenshape.formats.headings import bare, candidates
from eigenshape.formats.numbers import Mark, decimal_mark, is_ambiguous, parse_number

HEADER_WITHIN = 500
"""Rows that are searched for the header."""

# A spreadsheet's #N/A or #DIV/0! is a value.
COMMENT = re.compile(r"(?:#(?!N/A|[A-Z/0]+[!?])|%|//|!)+\s*")
_NUMBERED = re.compile(r"# ?\d+")
_RULE = re.compile(r"[-=_+:|\s]*")
_WORKBENCH_LEGEND = re.compile(r"(P\d+) - .+")


@dataclass(frozen=True)
class Table:
    """Rows of text under headings. A table with no header has empty headings."""

    name: str
    headings: list[str]
    rows: list[Row]
    spaced: bool = False
    separator: str = ""
    from_spreadsheet: bool = False
    """Whether a person may have saved it, rather than a solver."""
    comments: Sequence[Row] = ()
    """Those among the rows, if they have cells enough to pass for rows."""

    def find(self, names: Iterable[str]) -> dict[str, int]:
        """The column of each name that has one, whatever its letter case or unit."""
        found = candidates(names, self.headings)
        for name, columns in found.items():
            if len(columns) > 1:
                listed = " and ".join(f"{self.headings[c]!r} (column {c + 1})" for c in columns)
                raise EigenshapeError(f"In {self.name}, {name!r} may be {listed}. Rename one.")
        return {name: columns[0] for name, columns in found.items()}

    def require(self, names: Sequence[str]) -> dict[str, int]:
        found = self.find(names)
        if missing := [name for name in names if name not in found]:
            if not any(self.headings):
                raise EigenshapeError(
                    f"{self.name} has no header. Add a line that names its columns, "
                    f"such as {', '.join(names[:5])}, or give them to `import` with --header."
                )
            if candidates(missing, [row.cells[0] for row in self.rows[:HEADER_WITHIN]]):
                raise EigenshapeError(
                    f"{self.name} has its names down the first column. Transpose it, so that they "
                    "head the columns."
                )
            others = [h for c, h in enumerate(self.headings) if h and c not in found.values()]
            raise EigenshapeError(
                f"{self.name} has no column {', '.join(map(repr, missing[:5]))}. "
                + suggestion(missing[0], map(bare, others or self.headings))
            )
        return found

    def text(self, row: Row, column: int) -> str:
        """A cell, if its row lines up with the header."""
        width = len(self.headings)
        if any(row.cells[width:]) or (self.spaced and len(row.cells) < width):
            raise self.error(
                row,
                f"there are {len(row.cells)} values for {width} columns. The line is cut short, "
                "or a value holds the separator (such as a decimal comma) without quotes.",
            )
        return row.cells[column] if column < len(row.cells) else ""

    def number(self, row: Row, column: int) -> float | None:
        """The number in a cell, which may be NaN or infinite. None for an empty cell."""
        if not (text := self.text(row, column)):
            return None
        heading = self.headings[column] or f"column {column + 1}"
        if (value := parse_number(text)) is None:
            raise self.error(row, f"{heading} is {text[:60]!r}, which is not a number.")
        if is_ambiguous(text) and self._decimal_mark != ("," if "," in text else "."):
            raise self.error(
                row,
                f"{heading} is {text!r}, which may be {value:g} or {value * 1000:.0f}. Write all "
                "numbers with one decimal mark and no thousands separator, or save it as .xlsx.",
            )
        return value

    def error(self, row: Row, cause: str) -> EigenshapeError:
        return EigenshapeError(f"{self.name}, line {row.line}: {cause}")

    @cached_property
    def _decimal_mark(self) -> Mark | None:
        def is_proven(mark: Mark) -> bool:
            cells = (cell for row in self.rows for cell in row.cells if mark in cell)
            return any(decimal_mark(cell) == mark for cell in cells)

        if is_proven(","):
            return ","
        # Spreadsheets separate with semicolons where 1.234 is over a thousand.
        may_group = self.from_spreadsheet and self.separator == ";"
        return None if may_group and not is_proven(".") else "."


class _Layout(NamedTuple):
    """Where a grid's header is, and how well that reading of the file fits."""

    named: int
    fitting_rows: int
    headings: list[str]
    after_line: int


def read_table(
    path: Path | str,
    expected: Iterable[str] = (),
    sheet: str | None = None,
    most_rows: int | None = None,
) -> Table:
    """Read a table, past its titles, comments, rules and empty rows.

    The header is the line with most of the `expected` names, or else the one above the numbers.
    """
    path, names = Path(path), list(expected)
    options = grids(path)
    if sheet is not None:
        titles = [grid.sheet for grid in options if grid.sheet]
        if sheet not in titles:
            raise EigenshapeError(
                f"{path.name} has no sheet {sheet!r}. {suggestion(sheet, titles)}"
            )
        options = [grid for grid in options if grid.sheet == sheet]
    layouts = [(_layout(grid, names), grid) for grid in options]
    layout, grid = max(layouts, key=lambda pair: (pair[0].named, pair[0].fitting_rows))
    if not layout.headings:
        raise EigenshapeError(f"{path.name} holds no table.")
    rivals = [
        g.sheet for fit, g in layouts if g.sheet and fit.named == layout.named and fit.fitting_rows
    ]
    if layout.named and len(rivals) > 1:
        raise EigenshapeError(
            f"{path.name} has the columns on several sheets ({', '.join(rivals)}). Choose a sheet."
        )
    below = (row for row in grid.rows() if row.line > layout.after_line)
    body = _body(below, layout.headings, grid)
    rows = list(islice(body, most_rows))
    if next(body, None):
        raise EigenshapeError(
            f"{path.name} has too many rows; the limit is {most_rows:,}. Keep those that matter."
        )
    rows, comments = _without_comments(rows, len(layout.headings))
    if len(rows) > 1 and _holds_units(rows[0]):
        del rows[0]
    while rows and len(layout.headings) > 1 and _is_note(rows[-1], grid):
        rows.pop()
    # A sheet's cells cannot slip, so what stands right of the headings is only a remark.
    widths = (len(row.cells) for row in rows)
    unnamed = max(widths, default=0) - len(layout.headings) if grid.sheet else 0
    headings = layout.headings + [""] * unnamed
    return Table(path.name, headings, rows, grid.spaced, grid.separator, comments=comments)


def _layout(grid: Grid, names: list[str]) -> _Layout:
    head = list(islice(filter(_has_content, grid.rows()), HEADER_WITHIN))
    legend: dict[str, str] = {}
    best = _Layout(0, 0, [], 0)
    first_numbers = None
    for index, row in enumerate(head):
        if not COMMENT.match(row.cells[0]) and _is_mostly_numbers(row):
            if first_numbers is None:
                first_numbers = index
            if best.named or not names:
                break
            continue
        legend |= {m[1]: m[0] for cell in row.cells if (m := _WORKBENCH_LEGEND.fullmatch(cell))}
        headings = [legend.get(cell, cell) for cell in _headings(row, grid)]
        # Among equals the lowest line wins: what stands above it is a title.
        if (named := len(candidates(names, headings))) >= max(best.named, 1):
            fitting = _fitting(head[index + 1 :], headings, grid)
            if (named, bool(fitting)) >= (best.named, bool(best.fitting_rows)):
                best = _Layout(named, fitting, headings, row.line)
    if best.named or not head:
        return best
    if first_numbers is None:
        headings = _headings(head[0], grid)
        return _Layout(0, _fitting(head[1:], headings, grid), headings, head[0].line)
    first = head[first_numbers]
    above = (
        _headings(row, grid) for row in reversed(head[:first_numbers]) if not _are_brackets(row)
    )
    width = len(_trimmed(first.cells))
    headings = next((cells for cells in islice(above, 2) if len(_trimmed(cells)) >= width), [])
    if not headings or (grid.spaced and len(headings) > width):
        headings = [""] * width
    return _Layout(0, _fitting(head[first_numbers:], headings, grid), headings, first.line - 1)


def _headings(row: Row, grid: Grid) -> list[str]:
    first, *others = (" ".join(cell.strip("\"'").split()) for cell in row.cells)
    if (marker := COMMENT.match(first)) and (grid.spaced or marker.end() < len(first)):
        first = first[marker.end() :]
    return [first, *others] if first or not grid.spaced else others


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((index + 1 for index, cell in enumerate(cells) if cell), default=0)]


def _fitting(below: list[Row], headings: list[str], grid: Grid) -> int:
    """How many of the first rows line up with the headings and hold numbers."""

    def fits(row: Row) -> bool:
        cells = _trimmed(row.cells)
        unread = [cell for cell in cells if parse_number(cell) is None]
        # Numbers that run on within a cell betray the wrong separator.
        run_on = any(re.fullmatch(r"[\d.,eE+-]+(?:\s+[\d.,eE+-]+)+", cell) for cell in unread)
        lines_up = len(cells) == len(headings) if grid.spaced else len(cells) <= len(headings)
        return lines_up and len(unread) < len(cells) and not run_on

    return sum(map(fits, islice(_body(below, headings, grid), 20)))


def _body(rows: Iterable[Row], headings: list[str], grid: Grid) -> Iterator[Row]:
    """Rows of data, and comments that may be. A restarted solver repeats its header."""
    for row in rows:
        if row.cells and row.cells[0][-1:].isdigit() and row.cells[0][0].isdigit():
            yield row
        elif row.cells and COMMENT.match(row.cells[0]):
            lines_up = not grid.spaced or len(row.cells) == len(headings)
            if any(row.cells[1:]) and (lines_up or _NUMBERED.fullmatch(row.cells[0])):
                yield row
        elif _has_content(row) and row.cells[: len(headings)] != headings:
            yield row


def _without_comments(rows: list[Row], width: int) -> tuple[list[Row], list[Row]]:
    """The rows, and the comments. #2 is an id, unless other rows start with a digit."""
    may_be_ids = not any(row.cells[0][:1].isdigit() for row in rows)
    kept: list[Row] = []
    comments: list[Row] = []
    for row in rows:
        is_id = may_be_ids and _NUMBERED.fullmatch(row.cells[0])
        is_data = is_id and (len(row.cells) == width or _is_mostly_numbers(row))
        (kept if is_data or not COMMENT.match(row.cells[0]) else comments).append(row)
    return kept, comments


def _has_content(row: Row) -> bool:
    return not _RULE.fullmatch("".join(row.cells))


def _is_mostly_numbers(row: Row) -> bool:
    filled = [cell for cell in row.cells if cell]
    return 2 * sum(parse_number(cell) is not None for cell in filled) > len(filled)


def _are_brackets(row: Row) -> bool:
    return all(cell[0] in "[(" for cell in row.cells if cell)


def _holds_units(row: Row) -> bool:
    return all(
        parse_number(cell) is None and not re.match(r"[+-]?\.?\d(?!/)", cell) for cell in row.cells
    )


def _is_note(row: Row, grid: Grid) -> bool:
    """Whether a line below the table is prose."""
    filled = [cell for cell in row.cells if cell]
    return (grid.spaced or len(filled) == 1) and _holds_units(row)
