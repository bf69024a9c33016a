"""Collections of existing shapes."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from eigenshape.errors import EigenshapeError
from eigenshape.formats.geometry import SUFFIXES, as_geometry
from eigenshape.geometry import Geometry


def library_shapes(shapes: Any) -> Iterator[Geometry]:
    """From a list of shapes, or from the geometry files of a folder, in order of name."""
    if isinstance(shapes, str | os.PathLike):
        shapes = _shape_files(Path(shapes))
    if isinstance(shapes, Mapping) or not isinstance(shapes, Iterable):
        raise EigenshapeError(f"Give a list of shapes or a folder, not {shapes!r:.80}.")
    return map(as_geometry, shapes)


def _shape_files(folder: Path) -> list[Path]:
    """Those of the commonest suffix. Notes, tables and copies in other formats may lie beside."""
    if not folder.is_dir():
        raise EigenshapeError(f"There is no folder {folder} of shapes.")
    files = sorted(p for p in folder.iterdir() if p.suffix.lower() in SUFFIXES and p.name[0] != ".")
    suffixes = [path.suffix.lower() for path in files]
    commonest = max(sorted(set(suffixes)), key=suffixes.count, default=None)
    taken = [path for path in files if path.suffix.lower() == commonest]
    names = {path.stem.casefold() for path in taken}
    for path in files:
        if path.stem.casefold() not in names and _are_alike(path, taken[0]):
            raise EigenshapeError(
                f"{folder} holds shapes as {commonest}, but {path.name} may be one too. Save them "
                "all in one format, or move that file out."
            )
    return taken


def _are_alike(first: Path, second: Path) -> bool:
    try:
        return as_geometry(first).is_mesh == as_geometry(second).is_mesh
    except EigenshapeError:
        return False
