"""The files that are copied into a run's folder, and the templates that are filled in there."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from eigenshape.errors import EigenshapeError, suggestion
from eigenshape.formats import deck

type PathLike = str | os.PathLike[str]
type Sources = PathLike | Sequence[PathLike] | Mapping[str, PathLike]


class Inputs:
    """`templates` has each one's source and text, under its name in the run's folder."""

    def __init__(self, base: Path, files: Sources, templates: Sources) -> None:
        self._files = _sources(base, files)
        self.templates = {
            name: (source, _template_text(source))
            for name, source in _sources(base, templates).items()
        }
        self.names = {*self._files, *self.templates}

    def is_copied(self, path: Path) -> bool:
        """Whether a relative path is one of the copied files, or lies in a copied folder."""
        return any(
            path.is_relative_to(name) and (source / path.relative_to(name)).exists()
            for name, source in self._files.items()
        )

    def write(self, folder: Path, values: Mapping[str, Any]) -> None:
        for name, source in self._files.items():
            _copy(source, folder / name)
        for name, (source, text) in self.templates.items():
            path = _cleared(folder / name)
            path.write_bytes(deck.fill(text, values).encode(errors="surrogateescape"))
            shutil.copymode(source, path)


def _sources(base: Path, given: Sources) -> dict[str, Path]:
    if not isinstance(given, Mapping):
        paths = map(Path, [given] if isinstance(given, str | os.PathLike) else given)
        given = {path.name if _leaves(path) else str(path): path for path in paths}
    sources = {inside(name): base / path for name, path in given.items()}
    for source in sources.values():
        if not source.exists():
            hint = suggestion(source.name, (path.name for path in source.parent.glob("*")))
            raise EigenshapeError(f"The command's input {source} does not exist. {hint}")
    return sources


def _leaves(path: Path) -> bool:
    return bool(path.anchor) or ".." in path.parts


def inside(name: PathLike) -> str:
    if _leaves(Path(name)):
        raise EigenshapeError(
            f"{str(name)!r} lies outside the trial's folder, where runs would overwrite each "
            "other's files. Give a path relative to that folder, without '..'."
        )
    return os.path.normpath(name)


def _template_text(source: Path) -> str:
    try:
        # Bytes that are not UTF-8, and line ends, pass through as they are.
        return source.read_bytes().decode(errors="surrogateescape")
    except OSError as error:
        raise EigenshapeError(f"A template must be a readable file: {error}.") from error


def _cleared(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    return path


def _copy(source: Path, target: Path) -> None:
    if not source.is_dir():
        shutil.copy2(source, _cleared(target))
    elif target.resolve().is_relative_to(source.resolve()):
        raise EigenshapeError(
            f"The folder {source} cannot be copied into each trial, since it holds the study "
            "itself. Move the solver's files into a folder of their own."
        )
    else:
        shutil.copytree(source, target, dirs_exist_ok=True)
