"""The reader and the writer for each kind of geometry file."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from eigenshape.errors import EigenshapeError, ShapeError
from eigenshape.formats.geometry import dxf, mesh, points, svg
from eigenshape.geometry import Geometry, Part


class Format(NamedTuple):
    """`holds` names what can be written: "outlines" (2-D), "curves" (2-D or 3-D) or "meshes"."""

    read: Callable[[Path], list[Part]]
    write: Callable[[Path, Geometry], None] | None = None
    holds: str = ""
    extra: str = "mesh"


FORMATS = {
    **dict.fromkeys([".dat", ".txt", ".xy"], Format(points.read, points.write_plain, "curves")),
    ".csv": Format(points.read, points.write_table, "curves"),
    **dict.fromkeys([".tsv", ".xyz", ".sldcrv", ".xlsx"], Format(points.read)),
    ".dxf": Format(dxf.read, dxf.write, "curves"),
    ".svg": Format(svg.read, svg.write, "outlines"),
    ".stl": Format(mesh.read_stl, mesh.write_stl, "meshes"),
    ".obj": Format(mesh.read_obj, mesh.write_obj, "meshes"),
    ".ply": Format(mesh.read_ply, mesh.write_ply, "meshes"),
    **dict.fromkeys([".step", ".stp"], Format(mesh.read_step, extra="step")),
}
SUFFIXES = tuple(FORMATS)


def read_geometry(file: str | os.PathLike[str]) -> Geometry:
    """A file that is missing or unusable is a ShapeError, since one design may be at fault."""
    path = _as_path(file)
    if (kind := FORMATS.get(path.suffix.lower())) is None:
        raise EigenshapeError(
            f"Cannot tell what {path.name:.200} is. Geometry files end in {', '.join(SUFFIXES)}."
        )
    with _library_for(path, kind):
        try:
            parts = kind.read(path)
            if not parts:
                raise ValueError("it holds no curve and no face")
            geometry = Geometry.of(parts)
        except ImportError, MemoryError:
            raise
        except EigenshapeError as error:
            named = path.name in str(error)
            raise ShapeError(str(error) if named else f"{path.name}: {error}") from error
        except Exception as error:  # each library has errors of its own for a damaged file
            raise ShapeError(
                f"Cannot read {path.name}: {error or type(error).__name__}. Export it again."
            ) from error
    # The name of a file's only layer or body tells nothing apart, and may change with each export.
    return geometry.relabelled({geometry.labels[0]: ""}) if len(geometry.labels) == 1 else geometry


def write_geometry(file: str | os.PathLike[str], geometry: Geometry) -> None:
    path = _as_path(file)
    kinds = ["meshes"] if geometry.is_mesh else ["curves", "outlines"][: 4 - geometry.dimension]
    fitting = [suffix for suffix, kind in FORMATS.items() if kind.holds in kinds]
    if path.suffix.lower() not in fitting:
        raise EigenshapeError(
            f"Cannot write {kinds[-1]} as {path.name}. Use one of {', '.join(fitting)}."
        )
    kind = FORMATS[path.suffix.lower()]
    assert kind.write is not None
    with _library_for(path, kind):
        try:
            kind.write(path, geometry)
        except OSError as error:
            raise EigenshapeError(f"Cannot write {path}: {error.strerror}.") from error


def _as_path(file: object) -> Path:
    if not isinstance(file, str | os.PathLike):
        raise EigenshapeError(f"A geometry file is named by its path, not {file!r:.80}.")
    return Path(file)


@contextmanager
def _library_for(path: Path, kind: Format) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise EigenshapeError(
            f"{path.name} needs {error.name}: pip install 'eigenshape[{kind.extra}]'."
        ) from error
