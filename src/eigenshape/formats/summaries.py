"""A spreadsheet's rows of totals and averages, which are no designs."""

import math
import re
import statistics
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal

from eigenshape.errors import EigenshapeError
from eigenshape.formats.grids import Row
from eigenshape.formats.headings import folded
from eigenshape.formats.numbers import parse_number
from eigenshape.formats.table import Table
from eigenshape.parameters import Choice
from eigenshape.space import Space

type Statistic = Callable[[list[float]], float]

_NEVER_DESIGNS = re.compile(
    r"(grand_|sub_?)?total|sum|count|variance|(std?|standard)\.?_?dev(iation)?(\.?[sp])?"
)
_STATISTICS: dict[str, Statistic] = {
    **dict.fromkeys(["mean", "average", "avg"], statistics.fmean),
    **dict.fromkeys(["min", "minimum"], min),
    **dict.fromkeys(["max", "maximum"], max),
    "median": statistics.median,
}


def design_rows(table: Table, space: Space) -> list[Row]:
    """The other rows. A design may be called "max" too, so such a row must bear out its name."""
    choices = (p for p in space.parameters.values() if isinstance(p, Choice))
    options = {folded(str(option)) for choice in choices for option in choice.options}
    columns = [column for column in table.find(space.numbers).values() if column]
    designs: list[Row] = []
    claims, block = [], slice(0, 0)
    for row in table.rows:
        place, label = _label(row, min(columns, default=1))
        if label in options or not (label in _STATISTICS or _NEVER_DESIGNS.fullmatch(label)):
            designs.append(row)
            continue
        if len(designs) > block.stop:
            block = slice(block.stop, len(designs))
        if label in _STATISTICS and columns and all(table.text(row, c) for c in columns):
            claims.append((row, place, label, block))
    for row, place, label, above in claims:
        rivals = (designs, designs[above])
        if not any(_sums_up(table, row, place, rows, _STATISTICS[label]) for rows in rivals):
            raise table.error(
                row,
                f"this is not the {label} of the other rows. If it is a design, give it another "
                "name; if not, delete the row.",
            )
    return designs


def _label(row: Row, before: int) -> tuple[int, str]:
    """The first word in the columns `before` the parameters, and its column."""
    words = ((c, cell) for c, cell in enumerate(row.cells[:before]) if cell[:1].isalpha())
    column, word = next(words, (0, ""))
    return column, folded(word).rstrip(":.")


def _sums_up(table: Table, row: Row, place: int, designs: list[Row], statistic: Statistic) -> bool:
    for column in range(place + 1, len(table.headings)):
        claimed, values = (_numbers(table, rows, column) for rows in ([row], designs))
        if claimed and values:
            rounding = _last_digit(row.cells[column])
            if not math.isclose(claimed[0], statistic(values), abs_tol=rounding):
                return False
    return bool(designs)


def _last_digit(text: str) -> float:
    """What the last digit of a number is worth, not counting zeros behind the decimal mark."""
    exponent = int(Decimal(repr(parse_number(text))).normalize().as_tuple().exponent)
    return 10.0 ** (exponent if "e" in text.lower() else min(exponent, 0))


def _numbers(table: Table, rows: list[Row], column: int) -> list[float]:
    found = []
    for row in rows:
        with suppress(EigenshapeError):
            found.append(table.number(row, column))
    return [value for value in found if value is not None and math.isfinite(value)]
