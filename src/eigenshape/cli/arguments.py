"""Arguments that several commands take."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from eigenshape.errors import EigenshapeError

DEFAULT_FILE = Path("study.toml")

FileArgument = Annotated[Path, typer.Argument(metavar="STUDY", help="The study file.")]
StudyArgument = Annotated[
    Path, typer.Argument(metavar="STUDY", help="The study file, or a study's folder.")
]
SheetOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The sheet to read, if a workbook has several.")
]


def assignments(words: Iterable[str]) -> dict[str, str]:
    """Words of the form NAME=VALUE."""
    found: dict[str, str] = {}
    for word in words:
        name, _, value = (part.strip() for part in word.partition("="))
        if not name or not value:
            raise EigenshapeError(f"Write NAME=VALUE, with no space around the =, not {word!r}.")
        if found.setdefault(name, value) != value:
            raise EigenshapeError(f"{name!r} is given twice.")
    return found
