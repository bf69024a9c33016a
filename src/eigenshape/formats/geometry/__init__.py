"""Geometry files."""

import os
from typing import Any

from eigenshape.formats.geometry.files import SUFFIXES, read_geometry, write_geometry
from eigenshape.formats.geometry.objects import as_geometry

__all__ = ["SUFFIXES", "as_geometry", "read_shape", "write_shape"]


def read_shape(path: str | os.PathLike[str]) -> Any:
    """The shape in a file, whose suffix gives the format.

    One outline is an (m, 2) or (m, 3) array, and several are a list. An airfoil runs from the
    trailing edge over the top and back underneath. A mesh, or a shape with labels, is a `Geometry`.
    """
    return read_geometry(path).plain()


def write_shape(path: str | os.PathLike[str], shape: Any) -> None:
    """Write any shape in the format that the suffix names."""
    write_geometry(path, as_geometry(shape))
