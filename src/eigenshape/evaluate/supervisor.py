"""The process that runs one attempt, wherever the back end has placed it.

It outlives the driver and never opens the study. The timeout is counted here, so time in a queue
does not count, and the timeout holds while no driver runs.
"""

import math
import os
import signal
import threading
import time
from pathlib import Path

from eigenshape.evaluate import processes, stage
from eigenshape.evaluate.attempt import Attempt, Order, Outcome

HEARTBEAT = 5.0
_LOOK_EVERY = 0.25


def supervise(folder: Path) -> None:
    attempt = Attempt(folder)
    signalled = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: signalled.set())
    order = attempt.order()
    if not attempt.claim(processes.identity()):
        return
    threading.Thread(target=_beat, args=[attempt], daemon=True).start()
    processes.adopt_orphans()
    try:
        outcome = _run_stages(attempt, order, signalled)
    except OSError as error:
        outcome = Outcome("retry", f"The trial's folder cannot be written: {error}.")
    finally:
        processes.end_marked(order.marker, parent=os.getpid())
    _deliver(attempt, outcome, signalled)


def _run_stages(attempt: Attempt, order: Order, signalled: threading.Event) -> Outcome:
    deadline = time.monotonic() + (order.timeout or math.inf)
    killed = Outcome("retry", "The job was ended from outside, as by a scheduler or a shutdown.")
    for step in order.stages:
        if attempt.must_stop():
            return Outcome("stopped")
        log = attempt.trial_folder / f"{step.name}.log"
        process = stage.start(step, log, {**order.env, order.marker: "1"})
        if isinstance(process, Outcome):
            return process
        waiter = threading.Thread(target=process.wait, daemon=True)
        waiter.start()
        waiter.join(_LOOK_EVERY)
        while waiter.is_alive():
            if attempt.must_stop():
                return Outcome("stopped")
            if signalled.is_set():
                return killed
            if time.monotonic() > deadline:
                reason = f"The {step.name} command timed out after {order.timeout:g} s."
                return Outcome("failed", reason + stage.last_words(log))
            waiter.join(_LOOK_EVERY)
        # A scheduler signals the whole job, and a solver may answer that with any exit code, even
        # with 0 and a result that has not converged.
        if signalled.is_set():
            return killed
        outcome = stage.judge(step, process.returncode, log)
        if outcome.kind != "done":
            return outcome
    return Outcome("done")


def _beat(attempt: Attempt) -> None:
    while True:
        time.sleep(HEARTBEAT)
        attempt.beat()


def _deliver(attempt: Attempt, outcome: Outcome, signalled: threading.Event) -> None:
    """Hours of work hang on this one small file, so wait for room on a full disk."""
    while attempt.folder.exists():
        try:
            return attempt.conclude(outcome)
        except OSError:
            outcome = outcome._replace(disk_was_full=True)
            if signalled.is_set() or attempt.is_closed():
                return
            time.sleep(_LOOK_EVERY)
