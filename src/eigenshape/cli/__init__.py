"""The command line. A command's module is imported only when it is called, to start quickly."""

import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from eigenshape.errors import EigenshapeError
from eigenshape.formats.text import printable

COMMANDS = {
    # name: ("module:function" in this package, its line in --help)
    "demo": ("demo:demo", "Optimise the NACA 22 airfoil and write its report."),
    "init": ("init:init", "Write a runnable study to start from."),
    "check": ("check:check", "Try out the geometry before any solver time is spent."),
    "run": ("run:run", "Start or resume a study."),
    "status": ("status:status", "Show counts, failures and the best design or the front."),
    "report": ("report:report", "Write one HTML file that works offline."),
    "ask": ("ask:ask", "Hand out designs to be solved elsewhere."),
    "tell": ("tell:tell", "Take back the results of designs that were handed out."),
    "rank": ("rank:rank", "Order the exported shapes that have no result yet."),
    "import": ("importing:import_runs", "Bring in past runs from a table."),
    "export": ("export:export", "Write every trial to a table."),
    "fail": ("amend:fail", "Record that a design cannot be solved."),
    "cancel": ("amend:cancel", "Withdraw pending trials and end their solvers."),
    "retry": ("amend:retry", "Have failed or cancelled trials solved again."),
    "exclude": ("amend:exclude", "Set trials aside, so that they teach nothing."),
    "include": ("amend:include", "Undo exclude."),
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one command. Exits with 0, with 1 after a mistake, or with 2 after wrong usage."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_program)
    called = next((word for word in arguments if not word.startswith("-")), None)
    for name, (target, summary) in COMMANDS.items():
        app.command(name, short_help=summary)(_load(target) if name == called else lambda: None)
    try:
        app(arguments, prog_name="eigenshape")
    except EigenshapeError as error:
        _refuse(error, str(error))
    except OSError as error:
        _refuse(error, f"{error.strerror}: {error.filename}" if error.filename else str(error))


def _load(target: str) -> Callable[..., None]:
    module, _, name = target.partition(":")
    command: Callable[..., None] = getattr(import_module(f"{__name__}.{module}"), name)
    return command


def _refuse(error: Exception, message: str) -> NoReturn:
    if os.environ.get("EIGENSHAPE_TRACEBACK"):
        raise error
    typer.echo(f"Error: {printable(message)}", err=True)
    sys.exit(1)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"eigenshape {version('eigenshape')}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Shape optimisation for solvers that take hours."""
