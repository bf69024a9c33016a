"""The process that runs one attempt, wherever the back end has placed it.

It outlives the driver and never opens the study. The timeout is counted here, so time in a queue
does not count, and the timeout holds while no driver runs.
"""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from eigenshape.evaluate import processes
from eigenshape.evaluate.attempt import Attempt, Outcome
from eigenshape.evaluate.stage import LOOK_EVERY, run_stages

HEARTBEAT = 5.0

_KILLED = Outcome("retry", "The job was ended from outside, as by a scheduler or a shutdown.")
_NO_ROOM = 2**16


def supervise(folder: Path) -> None:
    attempt = Attempt(folder)
    signalled = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: signalled.set())
    order = attempt.order()
    if not attempt.claim(processes.identity()):
        return
    threading.Thread(target=_beat, args=[attempt], daemon=True).start()
    is_guardian = processes.adopt_orphans()

    def interruption() -> Outcome | None:
        if attempt.must_stop():
            return Outcome("stopped")
        return _KILLED if signalled.is_set() else None

    try:
        outcome = run_stages(order, attempt.trial_folder, interruption)
        # A scheduler signals the whole job, and a solver may answer that with any exit code, even
        # with 0 and a result that has not converged.
        if outcome.kind != "stopped" and signalled.is_set():
            outcome = _KILLED
    except OSError as error:
        outcome = Outcome("retry", f"The trial's folder cannot be written: {error}.")
    finally:
        if is_guardian:
            processes.end_descendants()
        else:
            processes.end_marked(order.marker)
    _deliver(attempt, outcome._replace(disk_was_full=_is_full(folder)), signalled)


def _beat(attempt: Attempt) -> None:
    while True:
        time.sleep(HEARTBEAT)
        attempt.beat()


def _is_full(folder: Path) -> bool:
    if sys.platform != "win32":
        with suppress(OSError):
            disk = os.statvfs(folder)
            # Some network file systems report no size at all.
            return disk.f_blocks > 0 and disk.f_bavail * disk.f_frsize < _NO_ROOM
    return False


def _deliver(attempt: Attempt, outcome: Outcome, signalled: threading.Event) -> None:
    """Hours of work hang on this one small file, so wait for room on a full disk."""
    while attempt.folder.exists():
        try:
            return attempt.conclude(outcome)
        except OSError:
            outcome = outcome._replace(disk_was_full=True)
            if signalled.is_set() or attempt.is_closed():
                return
            time.sleep(LOOK_EVERY)
