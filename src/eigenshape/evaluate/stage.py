"""Running the programs of an order in turn, and judging how each ended."""

import math
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from eigenshape.evaluate.attempt import Order, Outcome, Stage

TRY_AGAIN = 75
"""The exit code by which a solver blames the machine: EX_TEMPFAIL of sysexits.h."""

LOOK_EVERY = 0.25

DETACHED: dict[str, Any] = {"start_new_session": True}
"""Arguments of Popen that shield a process from the terminal's Ctrl-C and hang-up."""
if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}

# Hang-up, interrupt, kill and terminate come from outside, whereas a solver brings a segmentation
# fault on itself. A shell reports signal N as 128 + N, and a program it cannot run as 126 or 127.
_FROM_OUTSIDE = (1, 2, 9, 15)
_MACHINE_FAULTS = {TRY_AGAIN, 126, 127, *(code for n in _FROM_OUTSIDE for code in (-n, 128 + n))}

_INTERPRETER = re.compile(r"python[\d.]*(\.exe)?|(?P<shell>(ba|da|k|z)?sh)")


def run_stages(
    order: Order, folder: Path, interruption: Callable[[], Outcome | None] = lambda: None
) -> Outcome:
    """Run until a stage fails, time is up or there is an interruption. Logs go into `folder`.

    The caller must end the processes that are left.
    """
    deadline = time.monotonic() + (order.timeout or math.inf)
    for stage in order.stages:
        if outcome := interruption():
            return outcome
        log = folder / f"{stage.name}.log"
        process = _start(stage, log, {**stage.env, order.marker: "1"})
        if isinstance(process, Outcome):
            return process
        # A thread wakes the moment the process ends, whereas `wait` with a timeout polls.
        waiter = threading.Thread(target=process.wait, daemon=True)
        waiter.start()
        while True:
            waiter.join(LOOK_EVERY)
            if process.returncode is not None:
                break
            if outcome := interruption():
                return outcome
            if time.monotonic() > deadline:
                reason = f"The {stage.name} command timed out after {order.timeout:g} s."
                return Outcome("failed", reason + last_words(log))
        if process.returncode:
            return _judge(stage, process.returncode, log)
    return Outcome("done")


def _start(stage: Stage, log: Path, env: Mapping[str, str]) -> subprocess.Popen[bytes] | Outcome:
    """The running program, or why it cannot be started. A failure to write the log is raised."""
    refusal = f"The {stage.name} command cannot be started:"
    if fault := _script_fault(stage):
        return Outcome("broken", f"{refusal} {fault}")
    with log.open("wb") as output:
        try:
            with Path(stage.stdin or os.devnull).open("rb") as source:
                return subprocess.Popen(
                    stage.arguments,
                    cwd=stage.cwd,
                    env={**os.environ, **env, "PWD": stage.cwd},
                    stdin=source,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                    **DETACHED,
                )
        except OSError as error:
            return Outcome(
                "broken",
                f"{refusal} {error}. Check that {stage.arguments[0]!r} is on the PATH or beside "
                "the study file. A script needs `chmod +x` and a #! line, or else its interpreter "
                "before it.",
            )


def _script_fault(stage: Stage) -> str | None:
    """What would spoil every run alike. An interpreter's exit code would blame the design."""
    program, *others = stage.arguments
    interpreter = _INTERPRETER.fullmatch(Path(program).name)
    name = others[0] if interpreter and others else program
    script = Path(stage.cwd, name)
    with suppress(OSError, ValueError):  # Not every argument can be a file's name.
        if interpreter and script.suffix in (".py", ".sh") and not script.exists():
            return f"there is no {name}. Put it beside the study file, or correct its name."
        if os.name == "posix" and (interpreter["shell"] if interpreter else "/" in name):
            with script.open("rb") as file:
                line = file.readline(1000)
            if line.endswith(b"\r\n") and (interpreter or line.startswith(b"#!")):
                return f"{script.name} has Windows line ends. Save it with Unix line ends (LF)."
    return None


def _judge(stage: Stage, exit_code: int, log: Path) -> Outcome:
    ending = f"exited with code {exit_code}"
    with suppress(ValueError):
        ending = f"was ended by {signal.Signals(-exit_code).name}"
    reason = f"The {stage.name} command {ending}.{last_words(log)}"
    return Outcome("retry" if exit_code in _MACHINE_FAULTS else "failed", reason)


def last_words(log: Path) -> str:
    """The end of a log, to append to a reason."""
    try:
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - 600))
            lines = file.read(600).decode(errors="replace").splitlines()
    except OSError:
        return ""
    said = [line.strip() for line in lines if line.strip()]
    return f" {log.name} ends: {' | '.join(said[-3:])}" if said else ""
