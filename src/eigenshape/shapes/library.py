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
        if not (folder := Path(shapes)).is_dir():
            raise EigenshapeError(f"There is no folder {folder} of shapes.")
        files = [p for p in folder.iterdir() if p.suffix.lower() in SUFFIXES and p.name[0] != "."]
        # Notes and tables may lie beside the shapes, so only the commonest kind is taken.
        kinds = [path.suffix.lower() for path in files]
        commonest = max(sorted(set(kinds)), key=kinds.count, default=None)
        shapes = sorted(path for path in files if path.suffix.lower() == commonest)
    if isinstance(shapes, Mapping) or not isinstance(shapes, Iterable):
        raise EigenshapeError(f"Give a list of shapes or a folder, not {shapes!r:.80}.")
    return map(as_geometry, shapes)
