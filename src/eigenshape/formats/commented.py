"""A design on a line that starts like a comment: is it struck out, or is the mark in its name?"""

import re
from collections import Counter
from collections.abc import Sequence

from eigenshape.formats.grids import Row
from eigenshape.formats.headings import candidates
from eigenshape.formats.numbers import parse_number
from eigenshape.formats.table import COMMENT, Table


def check_comments(table: Table, names: Sequence[str]) -> None:
    """Without its mark, a design that is struck out starts like most other rows.

    `names` are the columns that a design fills.
    """
    columns = {found[0] for found in candidates(names, table.headings).values()}
    designs = [row for row in table.comments if _holds_design(row, columns - {0})]
    if not designs:
        return
    alike = Counter(_pattern(row.cells[0]) for row in table.rows)
    # A lone id 0 above #1 and #2 does not show that those are struck out.
    too_few = 0 if 0 in columns else len(designs)
    for row in designs:
        first = row.cells[0]
        if alike[_pattern(COMMENT.sub("", first, count=1))] <= too_few:
            raise table.error(
                row,
                f"{first[:60]!r} starts like a comment, but the row holds a design. Delete the "
                "row to leave it out, or the mark to keep it.",
            )


def _holds_design(row: Row, columns: set[int]) -> bool:
    """Prose may have commas and numbers too, but seldom one in each column."""
    if not columns or len(row.cells) <= max(columns):
        return False
    return 2 * sum(parse_number(row.cells[c]) is not None for c in columns) >= len(columns)


def _pattern(cell: str) -> str:
    """The same for "DP 9" and "DP 10", and for all numbers."""
    if parse_number(cell) is not None:
        return "0"
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell))
