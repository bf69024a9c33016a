"""`eigenshape init`."""

import shutil
from itertools import takewhile
from pathlib import Path
from typing import Annotated

import typer

from eigenshape import examples
from eigenshape.errors import EigenshapeError, suggestion


def init(
    example: Annotated[str, typer.Argument(metavar="EXAMPLE", help="See --list.")] = "beam",
    folder: Annotated[Path, typer.Option(metavar="PATH", help="Where to write it.")] = Path(),
    show_list: Annotated[bool, typer.Option("--list", help="List the examples.")] = False,
) -> None:
    """Write an example's study.toml and scripts. No file is ever overwritten."""
    files = sorted(Path(examples.__file__).parent.glob("*/study.toml"))
    sources = {file.parent.name: file.parent for file in files}
    if show_list:
        for name, source in sources.items():
            typer.echo(f"{name:<10}{_introduction(source)[0]}")
        return
    if example not in sources:
        raise EigenshapeError(
            f"There is no example {example!r}. {suggestion(example, sources)} "
            "To choose the folder, use --folder."
        )
    source = sources[example]
    names = sorted(path.name for path in source.iterdir() if path.name != "__pycache__")
    # An earlier study's results must not be taken for the example's.
    if taken := [name for name in (*names, "study") if (folder / name).exists()]:
        raise EigenshapeError(
            f"{folder / taken[0]} already exists. Choose another place with --folder."
        )
    for path in source.rglob("*"):
        if path.is_file() and "__pycache__" not in path.parts:
            target = folder / path.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)
    typer.echo("\n".join(_introduction(source)))
    typer.echo(f"Wrote {', '.join(names)}. Next: eigenshape run {folder / 'study.toml'}")


def _introduction(source: Path) -> list[str]:
    """The comment that opens an example's study file."""
    lines = (source / "study.toml").read_text(encoding="utf-8").splitlines()
    return [line.lstrip("# ") for line in takewhile(lambda line: line.startswith("#"), lines)]
