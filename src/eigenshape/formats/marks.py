"""Designs whose row starts with a comment's mark: is it commented out, or is "#2" its id?"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from eigenshape.formats.grids import Row
from eigenshape.formats.headings import candidates
from eigenshape.formats.numbers import parse_number
from eigenshape.formats.table import COMMENT, Table

_NUMBERED = re.compile(r"# ?\d")


def with_marked_designs(table: Table, names: Sequence[str]) -> Table:
    """With the marked rows that are designs. `names` are the columns that a design fills."""
    if not table.marked:
        return table
    columns = {found[0] for found in candidates(names, table.headings).values()}
    marked = [row for row in table.marked if _holds_design(row, columns - {0})]
    alike = Counter(_pattern(row.cells[0]) for row in table.rows)
    kept = []
    for row in marked:
        first = row.cells[0]
        like_it = alike[_pattern(COMMENT.sub("", first, count=1))]
        # A lone 0 above #1 and #2 does not show that those are commented out.
        if like_it >= (1 if 0 in columns else len(marked)):
            continue
        if like_it or not _NUMBERED.match(first):
            raise table.error(
                row,
                f"{first[:60]!r} starts like a comment, but the row holds a design. Delete the "
                "row to leave it out, or the mark to keep it.",
            )
        kept.append(row)
    return replace(table, rows=sorted([*table.rows, *kept]))


def _holds_design(row: Row, columns: set[int]) -> bool:
    """Prose may have commas too."""
    numbers = sum(parse_number(row.cells[c]) is not None for c in columns if c < len(row.cells))
    is_id = _NUMBERED.match(row.cells[0]) and len(row.cells[0].lstrip("# ").split()) == 1
    return bool(is_id) or 2 * numbers >= max(len(columns), 1)


def _pattern(cell: str) -> str:
    """The same for "DP 9" and "DP 10", and for all numbers."""
    if parse_number(cell) is not None:
        return "0"
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell))
