"""Progress for whoever is watching: a bar on a terminal, a line in a notebook, else nothing."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

type Show = Callable[[int, str], None]
"""Takes the number of finished runs and a remark."""


def display(wanted: bool | None, total: int) -> AbstractContextManager[Show | None]:
    """None shows progress only to a person; True also writes plain lines to a log or a pipe."""
    if wanted is None or wanted:
        if _in_notebook():
            return _notebook_line(total)
        if sys.stderr is not None and sys.stderr.isatty():
            return _terminal_bar(total)
    return _plain_lines(total) if wanted else nullcontext()


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@contextmanager
def _notebook_line(total: int) -> Iterator[Show]:
    handle = sys.modules["IPython"].display.display({"text/plain": ""}, raw=True, display_id=True)

    def show(finished: int, remark: str) -> None:
        bar = "█" * (20 * min(finished, total) // total)
        handle.update({"text/plain": f"{bar:░<20} {finished}/{total} {remark}"}, raw=True)

    yield show


@contextmanager
def _terminal_bar(total: int) -> Iterator[Show]:
    from rich import console, progress

    with progress.Progress(
        progress.BarColumn(20),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=console.Console(stderr=True),
        refresh_per_second=2,
        redirect_stdout=sys.stdout.isatty(),  # What a solver prints into a pipe stays there.
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda finished, remark: bar.update(task, completed=finished, description=remark)


@contextmanager
def _plain_lines(total: int) -> Iterator[Show]:
    shown = -1

    def show(finished: int, remark: str) -> None:
        nonlocal shown
        if finished != shown:
            print(f"{finished}/{total} {remark}", file=sys.stderr, flush=True)
        shown = finished

    yield show
