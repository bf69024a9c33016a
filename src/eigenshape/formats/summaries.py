"""A spreadsheet's rows of totals and averages, which are no designs."""

import math
import statistics
from collections.abc import Callable
from contextlib import suppress

from eigenshape.errors import EigenshapeError
from eigenshape.formats.grids import Row
from eigenshape.formats.headings import folded
from eigenshape.formats.table import Table
from eigenshape.parameters import Choice
from eigenshape.space import Space

type Statistic = Callable[[list[float]], float]

_TOTALS = {"total", "grand_total", "sum"}
_STATISTICS: dict[str, Statistic] = {
    **dict.fromkeys(["mean", "average"], statistics.fmean),
    **dict.fromkeys(["min", "minimum"], min),
    **dict.fromkeys(["max", "maximum"], max),
    "median": statistics.median,
}

ROUNDING = 0.02


def design_rows(table: Table, space: Space) -> list[Row]:
    """The other rows. A design may be called "max" too, so such a row must bear out its name."""
    choices = (p for p in space.parameters.values() if isinstance(p, Choice))
    options = {folded(str(option)) for choice in choices for option in choice.options}
    summaries = (_TOTALS | _STATISTICS.keys()) - options
    labelled = [(row, folded(row.cells[0]).rstrip(":")) for row in table.rows]
    designs = [row for row, label in labelled if label not in summaries]
    columns = [column for column in table.find(space.numbers).values() if column]
    for row, label in labelled:
        is_whole = label in summaries - _TOTALS and all(table.text(row, c) for c in columns)
        if is_whole and columns and not _sums_up(table, row, designs, _STATISTICS[label]):
            raise table.error(
                row,
                f"this is not the {label} of the other rows. If it is a design, give it another "
                "name; if not, delete the row.",
            )
    return designs


def _sums_up(table: Table, row: Row, designs: list[Row], statistic: Statistic) -> bool:
    for column in range(1, len(table.headings)):
        claimed, values = (_numbers(table, rows, column) for rows in ([row], designs))
        if claimed and values and not math.isclose(claimed[0], statistic(values), rel_tol=ROUNDING):
            return False
    return bool(designs)


def _numbers(table: Table, rows: list[Row], column: int) -> list[float]:
    found = []
    for row in rows:
        with suppress(EigenshapeError):
            found.append(table.number(row, column))
    return [value for value in found if value is not None and math.isfinite(value)]
