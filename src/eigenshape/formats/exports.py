"""A folder of exported shapes and the table of their parameters, joined by id."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from eigenshape.errors import EigenshapeError
from eigenshape.formats.runs import open_table, read_params
from eigenshape.formats.summaries import design_rows
from eigenshape.formats.table import Table
from eigenshape.space import Space
from eigenshape.trial import Params

ID_HEADINGS = ("design", "file", "id", "name", "configuration")


class Export(NamedTuple):
    name: str
    params: Params
    path: Path


@dataclass(frozen=True)
class Joined:
    exports: list[Export]
    rows_without_file: list[str]
    files_without_row: list[Path]


def name_key(name: str) -> tuple[str | int, ...]:
    """A name's words and numbers, so that "DP 7" equals "dp_007", but "r2.5" is not "r2.05"."""
    parts = re.findall(r"\d+(?:[._,p-]\d+)*|[^\W\d_]+|(?<![^_ ])-(?=\d)", name.casefold())
    parts = [part.removesuffix(".0") for part in parts]
    return tuple(int(part) if part.isdecimal() else part for part in parts)


def shape_files(folder: Path, suffixes: Collection[str], pattern: str | None) -> dict[Path, str]:
    """The shape files in a folder, with the id in each name. `pattern` is like "wing_{id}.stl"."""
    if not folder.is_dir():
        raise EigenshapeError(f"There is no folder {folder} of exported shapes.")
    paths = [
        p for p in sorted(folder.iterdir()) if p.is_file() and not p.name.startswith((".", "~"))
    ]
    if pattern is None:
        return {path: path.stem for path in paths if path.suffix.lower() in suffixes}
    if pattern.count("{id}") != 1:
        raise EigenshapeError('The pattern must hold {id} once, as in "wing_{id}.stl".')
    expression = re.compile("(.+)".join(map(re.escape, pattern.split("{id}"))), re.IGNORECASE)
    return {path: match[1] for path in paths if (match := expression.fullmatch(path.name))}


def read_designs(
    path: Path, space: Space, heading: str | None, sheet: str | None
) -> dict[str, Params]:
    """Each design of a table under its id."""
    table = open_table(path, space.names, sheet)
    columns = table.require(list(space.free)) | table.find(space.names)
    column = id_column(table, heading, columns.values())
    designs: dict[str, Params] = {}
    first: dict[Hashable, tuple[str, int]] = {}
    for row in design_rows(table, space):
        if not (name := table.text(row, column)):
            raise table.error(row, "the id is empty.")
        values = read_params(table, row, space, columns)
        try:
            params = space.checked(values)
        except EigenshapeError as error:
            raise table.error(row, str(error)) from None
        name, line = first.setdefault(name_key(name), (name, row.line))
        if designs.setdefault(name, params) != params:
            raise table.error(row, f"the id {name!r} is also on line {line}, with other values.")
    return designs


def id_column(table: Table, heading: str | None, taken: Collection[int]) -> int:
    if heading is not None:
        return table.require([heading])[heading]
    columns = [*(table.find([name]).get(name) for name in ID_HEADINGS), 0]
    for column in columns:
        # An unnamed first column of plain numbers is a row count, which says nothing of files.
        is_count = (
            column == 0 and not table.headings[0] and all(r.cells[0].isdigit() for r in table.rows)
        )
        if column is not None and column not in taken and not is_count:
            return column
    raise EigenshapeError(
        f"{table.name} has no column that says which file a row belongs to. Add one called id, or "
        "name yours with `id` under [shape]."
    )


def join(designs: dict[str, Params], files: dict[Path, str]) -> Joined:
    """Pair rows with files by name or, if no numbered name matches, by the number in each."""
    paths = _grouped(files, lambda path: name_key(files[path]))
    paths |= _grouped(files, lambda path: name_key(path.name))
    pairs = {name: paths[name_key(name)] for name in designs if name_key(name) in paths}
    if all(_sole_number(name) is None for name in pairs):
        paths = _grouped(files, lambda path: _sole_number(files[path]))
        names = _grouped(designs, _sole_number)
        pairs |= {
            names[number][0]: paths[number]
            for number in names
            if number is not None and number in paths and len(names[number]) == 1
        }
    for name, found in pairs.items():
        if len(found) > 1:
            raise EigenshapeError(
                f"The design {name!r} has several files: {', '.join(p.name for p in found[:5])}. "
                'Remove all but one, or set a `pattern` such as "wing_{id}.stl" under [shape].'
            )
    used = {path for (path,) in pairs.values()}
    return Joined(
        [Export(name, designs[name], path) for name, (path,) in pairs.items()],
        [name for name in designs if name not in pairs],
        [path for path in files if path not in used],
    )


def _sole_number(name: str) -> int | None:
    numbers = [part for part in name_key(name) if not str(part).isalpha()]
    return numbers[0] if len(numbers) == 1 and isinstance(numbers[0], int) else None


def identical_files(paths: Iterable[Path]) -> list[list[Path]]:
    """Groups of files with the same bytes. Only those that agree in a sample are read in full."""

    def sample(path: Path) -> tuple[int, bytes]:
        with path.open("rb") as file:
            return file.seek(path.stat().st_size // 2), file.read(4096)

    alike = [path for group in _grouped(paths, sample).values() if len(group) > 1 for path in group]
    groups = _grouped(alike, lambda path: hashlib.sha256(path.read_bytes()).digest())
    return [group for group in groups.values() if len(group) > 1]


def _grouped[Item](
    items: Iterable[Item], key: Callable[[Item], Hashable]
) -> dict[Hashable, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)
