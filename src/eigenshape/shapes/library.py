"""Collections of existing shapes."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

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
    named = {path.stem.casefold(): path for path in taken}
    copied, first = {commonest}, cache(lambda: _shape_in(taken[0]))
    for path, suffix in zip(files, suffixes, strict=True):
        namesake = named.get(path.stem.casefold())
        if (namesake and suffix in copied) or (other := _shape_in(path)) is None:
            continue
        shape = _shape_in(namesake) if namesake else first()
        if namesake and shape and _is_copy(other, shape):
            # Reading every copy of a CAD file would take long.
            copied.add(suffix)
        elif not shape or _solidity(other) >= _solidity(shape):
            raise EigenshapeError(
                f"{folder} holds shapes as {commonest}, but {path.name} may be one too. Keep only "
                "the shapes there, all in one format."
            )
    return taken


def _shape_in(path: Path) -> Geometry | None:
    try:
        return as_geometry(path)
    except EigenshapeError:
        return None


def _is_copy(first: Geometry, second: Geometry) -> bool:
    if first.nodes.shape[1] != second.nodes.shape[1]:
        return False
    gap = np.ptp(first.nodes, axis=0) - np.ptp(second.nodes, axis=0)
    return bool(np.abs(gap).max() <= 0.05 * second.extent)


def _solidity(shape: Geometry) -> tuple[bool, bool]:
    """A table of results reads as an open curve, which is no rival to outlines or meshes."""
    return shape.is_mesh, shape.nodes.shape[1] == 2 and any(part.closed for part in shape.parts)
