"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_FILE = Path("study.toml")

FileArgument = Annotated[Path, typer.Argument(metavar="STUDY", help="The study file.")]
StudyArgument = Annotated[
    Path, typer.Argument(metavar="STUDY", help="The study file, or a study's folder.")
]
