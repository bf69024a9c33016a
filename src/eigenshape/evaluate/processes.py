"""Starting a process apart from its parent, and ending it with everything that it started."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

GRACE = 3.0
"""Seconds between SIGTERM and SIGKILL, in which a solver can hand back its licence."""

if sys.platform == "win32":
    DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    DETACHED: dict[str, Any] = {"start_new_session": True}


def end_marked(marker: str, *, parent: int | None = None) -> None:
    """End each process with `marker` among its environment variables, and the heirs of `parent`.

    The variable is inherited, so it finds those that left their parent and their session.
    """
    deadline = time.monotonic() + GRACE
    warned: set[psutil.Process] = set()
    # A process stuck in the kernel, as on a dead file server, outlasts even SIGKILL.
    while time.monotonic() < deadline + 10 * GRACE:
        found = {*filter(_is_alive, warned), *_family(marker, parent)}
        if not found:
            return
        for process in found:
            with suppress(psutil.Error):
                if time.monotonic() > deadline:
                    process.kill()
                elif process not in warned:
                    process.terminate()
        warned |= found
        time.sleep(0.05)


def _family(marker: str, parent: int | None) -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if marker in process.environ():
                found += [process, *process.children(recursive=True)]
    if parent is not None:
        found += psutil.Process(parent).children(recursive=True)
    return list(filter(_is_alive, found))


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def adopt_orphans() -> None:
    """On Linux, stay the ancestor even of a daemon that has cleared its environment."""
    if sys.platform == "linux":
        import ctypes

        set_child_subreaper = 36
        ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0)


def identity() -> dict[str, Any]:
    """What `is_running` needs in order to recognise this process later."""
    return {"host": _host(), "pid": os.getpid(), "command": psutil.Process().cmdline()}


def is_running(process: dict[str, Any]) -> bool | None:
    """Whether the process with this `identity` still runs; None if it cannot be seen from here."""
    if process.get("host") != _host():
        return None
    try:
        # Process ids are reused, and start times move when the clock is set.
        return bool(psutil.Process(process["pid"]).cmdline() == process["command"])
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return None


def _host() -> str:
    # Containers can share a host name and still not see each other's processes.
    namespace = Path("/proc/self/ns/pid")
    return f"{socket.gethostname()} {namespace.stat().st_ino if namespace.exists() else ''}"
