"""The Slurm back end: one batch job a trial."""

import math
import os
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from eigenshape.errors import EigenshapeError, TryAgain
from eigenshape.evaluate.attempt import Attempt
from eigenshape.evaluate.backends import Backend, supervisor_command
from eigenshape.evaluate.stage import DETACHED, TRY_AGAIN, last_words

QUEUE_INTERVAL = 30.0
"""Seconds between calls of squeue. Results arrive through files; it only reveals lost jobs."""

_NOT_ONE_JOB = re.compile(r"(--(array|clusters?|wait|wrap|test-only)(=|$)|-[aMW])")
_CONNECTION = ("SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT")
_MISTAKE = re.compile(r"invalid|unrecogni[sz]ed|ambiguous|requires an|not available", re.IGNORECASE)


class Slurm(Backend):
    """Each trial is submitted with `sbatch` and these options, such as "--time=3:00:00".

    `setup` holds shell lines that run first in each job, such as "module load su2".
    """

    name = "slurm"
    survives_interrupt = True

    def __init__(self, *options: str, setup: str | Sequence[str] = ()) -> None:
        if not all(isinstance(option, str) and option.startswith("-") for option in options):
            raise EigenshapeError(
                f"Slurm takes options of sbatch, such as '--partition=cfd', not {options!r:.80}."
            )
        # "-p cfd" is two arguments, and "--comment=two words" is one.
        self.options = [
            word
            for option in options
            for word in ([option] if "=" in option.split()[0] else option.split(maxsplit=1))
        ]
        if refused := list(filter(_NOT_ONE_JOB.match, self.options)):
            raise EigenshapeError(f"Remove {refused[0]}: each trial is one job on this cluster.")
        self.setup = [setup] if isinstance(setup, str) else list(setup)
        self._queue: set[str] | None = None
        self._asked = -math.inf

    @contextmanager
    def connected(self) -> Iterator[None]:
        if missing := [name for name in ("sbatch", "squeue", "scancel") if not shutil.which(name)]:
            raise EigenshapeError(
                f"Slurm's {missing[0]} is not on the PATH. Run the study on a login node."
            )
        self._asked = -math.inf
        yield

    def submit(self, attempt: Attempt) -> str:
        script = [
            "#!/bin/bash",
            *(f"{{ {line}\n}} || exit {TRY_AGAIN}" for line in self.setup),
            f"exec {shlex.join(supervisor_command(attempt))}\n",
        ]
        name = f"{attempt.trial_folder.parents[1].name}-{attempt.trial_folder.name}"
        # The driver repeats lost runs itself. A requeued job would find its attempt claimed.
        ours = ["--parsable", "--no-requeue", f"--output={str(attempt.log).replace('%', '%%')}"]
        printed = _call(["sbatch", f"--job-name={name}", *self.options, *ours], "\n".join(script))
        if not (job := re.search(r"^\d+(?=;|$)", printed, re.MULTILINE)):
            raise TryAgain(f"sbatch gave no job id, but: {printed[-300:]}")
        if self._queue is not None:
            self._queue.add(job[0])
        return job[0]

    def is_active(self, job: str) -> bool:
        if time.monotonic() > self._asked + QUEUE_INTERVAL:
            self._queue = None  # While the controller does not answer, no job counts as lost.
            with suppress(TryAgain, EigenshapeError):
                listed = _call(["squeue", "--me", "--all", "--noheader", "--format=%A"])
                self._queue = set(listed.split())
            self._asked = time.monotonic()
        return bool(job) and (self._queue is None or job in self._queue)

    def cancel(self, job: str) -> None:
        if self.is_active(job):
            with suppress(TryAgain, EigenshapeError):
                _call(["scancel", job])

    def ran_out_of_time(self, attempt: Attempt) -> bool:
        return "DUE TO TIME LIMIT" in last_words(attempt.log)


def _call(command: list[str], script: str = "") -> str:
    # These variables are filters for people, and would hide our jobs from us.
    env = {k: v for k, v in os.environ.items() if not k.startswith(("SQUEUE_", "SCANCEL_"))}
    if "SLURM_JOB_ID" in env:
        # The driver is a job itself. Its own tasks and memory must not reach a trial's srun.
        env = {k: v for k, v in env.items() if not k.startswith("SLURM_") or k in _CONNECTION}
    try:
        process = subprocess.run(
            command, input=script, env=env, capture_output=True, text=True, timeout=120, **DETACHED
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise TryAgain(f"{command[0]} did not answer: {error}") from error
    if process.returncode == 0:
        return str(process.stdout)
    said = " ".join(process.stderr.split())[-300:]
    if _MISTAKE.search(said):
        raise EigenshapeError(f"Slurm refuses the job: {said}. Correct the sbatch options.")
    raise TryAgain(f"{command[0]} failed: {said}")
