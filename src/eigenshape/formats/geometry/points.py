"""Tables of points, airfoil files among them."""

import math
import re
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import NamedTuple

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError, ShapeError
from eigenshape.formats.geometry import airfoil
from eigenshape.formats.grids import Grid, Row, grids
from eigenshape.formats.headings import bare, folded
from eigenshape.formats.numbers import parse_number
from eigenshape.formats.table_writer import csv_text
from eigenshape.geometry import CLOSING_GAP, Geometry, Part, checked_nodes

_AXIS = re.compile(r"(?:(?:points?|coord\w*?|pos\w*?)[_:.]?)?([xyz])(?:/c|_\w+|-?coord\w*)?")
_DECIMAL = re.compile(r"[+-]?\d*[.,]\d+(?![\d%])")
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?])|[!%]|//")  # a spreadsheet's #REF! is none
_LABELS = ("label", "region", "layer", "material")
_PARTS = ("part", "curve", "group", "loop", "ring", "element")
_NEXT_ELEMENT = [999.0, 999.0]  # as in MSES


class _Columns(NamedTuple):
    """Where the coordinates are, and the cells that tell one part from the next."""

    axes: list[int]
    keys: list[int]
    label: int | None = None
    width: int | None = None


def read(path: Path) -> list[Part]:
    rows = _rows(max(grids(path), key=_promise))
    columns, rows = _named_columns(rows) or _plain_columns(rows, path)
    blocks = _blocks(rows, columns, path)
    if not columns.keys:
        pieces = _rejoined([nodes for _, nodes in blocks])
        blocks = [("", nodes) for nodes in pieces]
    if not any(nodes[:, 2:].any() for _, nodes in blocks):
        blocks = [(label, nodes[:, :2]) for label, nodes in blocks]
    sure = path.suffix.lower() == ".dat"
    if len(blocks) == 1:
        blocks = [("", airfoil.in_selig_order(blocks[0][1], sure))]
    return [Part(checked_nodes(nodes), label=label) for label, nodes in blocks]


def _number(cell: str) -> float | None:
    return parse_number(cell.strip("()[]"))


def _rows(grid: Grid, limit: int | None = None) -> list[Row]:
    """Without comments, or empty cells at the end."""
    rows = []
    for line, cells in islice(grid.rows(), limit):
        stop = next((i for i, c in enumerate(cells) if i and c[:1] in ("#", "!")), len(cells))
        while stop and not cells[stop - 1]:
            stop -= 1
        # Points pasted in from elsewhere may be spaced, where the others have tabs.
        if stop == 1 and any(_number(word) is not None for word in cells[0].split()):
            rows.append(Row(line, cells[0].split()))
        else:
            rows.append(Row(line, cells[:stop]))
    return rows


def _promise(grid: Grid) -> tuple[int, int]:
    """The right way to cut cells finds the most points, and cuts no decimal comma."""
    try:
        rows = [[cell for cell in row.cells if cell] for row in _rows(grid, 100)]
    except EigenshapeError:
        return 0, 0
    points = [cells for cells in rows if sum(_number(cell) is not None for cell in cells) > 1]
    return len(points), -sum(map(len, points))


def _named_columns(rows: list[Row]) -> tuple[_Columns, list[Row]] | None:
    for index, row in enumerate(rows[:100]):
        cells = [cell for cell in row.cells if cell not in ("#", "%")]
        names = [folded(bare(cell.lstrip("#% "))) for cell in cells]
        axes = [(found := _AXIS.fullmatch(name)) and found[1] for name in names]
        below = [r.cells for r in rows[index + 1 : index + 20] if r.cells]
        if not ("x" in axes and "y" in axes):
            continue
        # A title may mention x and y too.
        needed = max(i for i, axis in enumerate(axes) if axis) + 1
        if not any(needed <= len(c) <= len(names) for c in below):
            continue
        if any(axes.count(axis) > 1 for axis in "xyz"):
            raise ShapeError(
                f"The headings {', '.join(cells):.80} name an axis twice. List the points one "
                "after another, under one x and one y."
            )
        keys = [i for i, name in enumerate(names) if name in _LABELS + _PARTS]
        label = next((i for i in keys if names[i] in _LABELS), None)
        return _Columns([axes.index(a) for a in "xyz" if a in axes], keys, label), rows[index + 1 :]
    return None


def _plain_columns(rows: list[Row], path: Path) -> tuple[_Columns, list[Row]]:
    numbers = [[_number(cell) for cell in row.cells] for row in rows[:200]]
    # Empty cells may come first, where a table does not start in a sheet's first column.
    layouts = [
        (len(values), start)
        for row, values in zip(rows, numbers, strict=False)
        if len(values) - (start := next((i for i, c in enumerate(row.cells) if c), 0)) > 1
        and None not in values[start:]
    ]
    if not layouts:
        raise ShapeError(f"{path.name} has no rows of coordinates. Put one point on each line.")
    width, start = mode(layouts)
    table = np.array([v[start:] for v in numbers if len(v) == width and None not in v[start:]])
    axes, keys = list(range(start, width)), []
    if len(axes) == 5 and not (table[:, :2] % 1).any():  # group, point, x, y, z, as in ANSYS
        axes, keys = axes[2:], axes[:1]
    elif len(axes) > 2 and table[0, 0] in (0, 1) and (np.diff(table[:, 0]) == 1).all():
        axes = axes[1:]
    if len(axes) > 3:
        raise ShapeError(f"{path.name} has {len(axes)} columns. Head the coordinates x, y and z.")
    return _Columns(axes, keys, width=width), rows


def _blocks(rows: list[Row], columns: _Columns, path: Path) -> list[tuple[str, Array]]:
    """Runs of points with their labels. Anything else between two points ends a run."""
    # NACA's reports print dots for no ordinate. Only there is a bracket surely no minus sign.
    dotted = {row.line for row in rows if any(c[:3] == "..." for c in row.cells[1:2])}
    blocks: list[tuple[str, int, list[list[float]]]] = []
    key: list[str] | None = None
    damaged: Row | None = None
    last = Row(0, [])
    for row in rows:
        cells = row.cells + [""] * (max(columns.axes + columns.keys) + 1 - len(row.cells))
        values = [_number(cells[axis]) for axis in columns.axes]
        point = [value for value in values if value is not None]
        if len(point) == len(values) and columns.width in (None, len(row.cells)):
            is_bracketed = any(cells[a][0] + cells[a][-1] == "()" for a in columns.axes)
            if damaged or not all(map(math.isfinite, point)) or (is_bracketed and not dotted):
                raise _damage(damaged or row, path)
            if key != (key := [cells[column] for column in columns.keys]):
                blocks.append(("" if columns.label is None else cells[columns.label], row.line, []))
            blocks[-1][2].append(point)
            last = row
        elif row.line in dotted:
            continue
        elif _is_damaged(row, point, bool(blocks), columns):
            damaged = damaged or row
        elif not columns.keys:
            key = None
    if not blocks:
        raise ShapeError(f"{path.name} has no rows of coordinates. Put one point on each line.")
    if damaged and damaged.line == last.line + 1 and len(damaged.cells) <= len(last.cells):
        raise _damage(damaged, path)
    if columns.keys and (lone := [line for _, line, points in blocks if len(points) == 1]):
        raise ShapeError(
            f"{path.name}, line {lone[0]}: this point is alone in its part. Spell the part's "
            "number and label as in the rows beside it."
        )
    return [(label, np.array(points)) for label, _, points in blocks]


def _is_damaged(row: Row, numbers: list[float], has_begun: bool, columns: _Columns) -> bool:
    """Whether a row that is no point was meant to be one, unlike a comment or a title."""
    cells = [cell for cell in row.cells if cell]
    if not cells or _COMMENT.match(cells[0]):
        return False
    if not has_begun and columns.width:
        return len(row.cells) == columns.width and bool(numbers and _DECIMAL.match(cells[0]))
    is_numeric = _number(cells[0]) is not None or bool(numbers and not columns.width)
    return is_numeric or any(map(_DECIMAL.match, cells[: len(columns.axes)]))


def _damage(row: Row, path: Path) -> ShapeError:
    text = " ".join(row.cells)
    return ShapeError(f"{path.name}, line {row.line}: {text!r:.80} is no point. Mend or delete it.")


def _rejoined(blocks: list[Array]) -> list[Array]:
    """The parts. An empty line within a curve, or between an airfoil's sides, parts nothing."""
    nodes = np.concatenate(blocks)
    if (marks := np.flatnonzero((nodes[:, :2] == _NEXT_ELEMENT).all(axis=1))).size:
        pieces = np.split(nodes, marks)
        return [pieces[0], *(piece[1:] for piece in pieces[1:] if len(piece) > 1)]
    if (joined := airfoil.from_two_sides(nodes)) is not None:
        return [joined]
    if len(blocks) == 1 or all(len(block) == 1 for block in blocks):
        return [nodes]
    longest = max(np.linalg.norm(np.diff(b, axis=0), axis=1).max(initial=0) for b in blocks)
    parts = [blocks[0]]
    for block in blocks[1:]:
        if _are_apart(parts[-1], block, longest):
            parts.append(block)
        else:
            parts[-1] = np.concatenate([parts[-1], block])
    return parts


def _are_apart(before: Array, after: Array, longest: float) -> bool:
    import shapely

    if min(len(before), len(after)) < 2:
        return False
    if np.linalg.norm(after[0] - before[-1]) > 2 * CLOSING_GAP * longest:
        return True
    if min(len(before), len(after)) < 3 or not (Part(before).closed and Part(after).closed):
        return False
    rings = [shapely.LinearRing(n[:, :2]) for n in (before, after, np.r_[before, after])]
    return np.array_equal(before[0], before[-1]) or shapely.is_simple(rings).tolist() == [1, 1, 0]


def write_plain(path: Path, geometry: Geometry) -> None:
    """A title and one point a line, as XFOIL reads them."""
    between = " ".join(["999.0"] * geometry.dimension) + "\n"
    parts = [
        "".join(" ".join(map(repr, node)) + "\n" for node in part.nodes.tolist())
        for part in geometry.parts
    ]
    # XFOIL takes a title that starts like a number for the first point.
    path.write_text("eigenshape\n" + between.join(parts), encoding="utf-8")


def write_table(path: Path, geometry: Geometry) -> None:
    extras = ["part", "label"][: (len(geometry.parts) > 1) + (len(geometry.labels) > 1)]
    records = [
        {**dict(zip("xyz", node, strict=False)), "part": index, "label": part.label}
        for index, part in enumerate(geometry.parts)
        for node in part.nodes.tolist()
    ]
    path.write_text(csv_text([*"xyz"[: geometry.dimension], *extras], records), encoding="utf-8")
