"""Recognising a process again, and ending one with everything that it started.

psutil is imported late: most supervisors never need it, and it would double their start-up.
"""

import os
import platform
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from psutil import Process

GRACE = 3.0
"""Seconds between SIGTERM and SIGKILL, in which a solver can hand back its licence."""


def adopt_orphans() -> bool:
    """Stay the ancestor of all that this process starts, even of daemons. Only Linux can."""
    if sys.platform == "linux":
        import ctypes

        set_child_subreaper = 36
        return bool(ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0) == 0)
    return False


def end_descendants() -> None:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return
    import psutil

    _end(lambda: psutil.Process().children(recursive=True))


def end_marked(marker: str) -> None:
    """End each process with `marker` among its environment variables, and their descendants.

    The variable is inherited, so it finds those that left their parent and their session.
    """
    import psutil

    def marked() -> list[Process]:
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if marker in process.environ():
                    found += [process, *process.children(recursive=True)]
        return found

    _end(marked)


def _end(find: Callable[[], Iterable[Process]]) -> None:
    import psutil

    def is_alive(process: Process) -> bool:
        with suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    deadline = time.monotonic() + GRACE
    warned: set[Process] = set()
    # A process stuck in the kernel, as on a dead file server, outlasts even SIGKILL.
    while time.monotonic() < deadline + 10 * GRACE:
        # Parents come first, or a script would go on to its next line when its child ends.
        found = list(filter(is_alive, dict.fromkeys([*find(), *warned])))
        if not found:
            return
        for process in found:
            with suppress(psutil.Error):
                if time.monotonic() > deadline:
                    process.kill()
                elif not warned:  # Later ones may be the solver's own tidying up.
                    process.terminate()
        warned.update(found)
        time.sleep(0.05)


def identity() -> dict[str, Any]:
    """What `is_running` needs in order to recognise this process later."""
    return {"host": _host(), "pid": os.getpid(), "argument": sys.argv[-1]}


def is_running(process: dict[str, Any]) -> bool | None:
    """Whether the process with this `identity` still runs; None if it cannot be seen from here."""
    import psutil

    if process.get("host") != _host():
        return None
    try:
        # Process ids are reused, and start times move when the clock is set.
        return process["argument"] in psutil.Process(process["pid"]).cmdline()
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return None


def _host() -> str:
    # Containers can share a host name and still not see each other's processes.
    namespace = Path("/proc/self/ns/pid")
    return f"{platform.node()} {namespace.stat().st_ino if namespace.exists() else ''}"
