"""The driver's view of one attempt: it goes on, or it has an outcome."""

import time
from dataclasses import dataclass
from pathlib import Path

from eigenshape.evaluate import processes
from eigenshape.evaluate.attempt import DRIVER, Attempt, Order, Outcome, abandon
from eigenshape.evaluate.backends import Backend
from eigenshape.evaluate.function import storable
from eigenshape.evaluate.solver import Solver
from eigenshape.evaluate.stage import last_words

SILENCE = 120.0
"""Seconds without a heartbeat after which a run on another machine is lost. NFS caches for 60."""


@dataclass
class Called:
    """A run that is over as it begins: a call in the driver's own process."""

    outcome: Outcome
    trial_folder: Path
    reserve: Path

    def poll(self) -> Outcome:
        return self.outcome

    def keep(self) -> None:
        """Leave the outcome on disk for the next driver, since the study could not take it."""
        self.reserve.unlink(missing_ok=True)
        attempt = Attempt.begin(self.trial_folder)
        attempt.conclude(storable(self.outcome))
        attempt.write_order(Order.new([], None))

    def stop(self) -> None:
        pass

    def close(self) -> None:
        abandon(self.trial_folder)


class Supervised:
    """A run under a supervisor. `inherited` says that an earlier driver launched it."""

    def __init__(
        self, attempt: Attempt, solver: Solver, backend: Backend, job: str, *, inherited: bool
    ) -> None:
        self._attempt, self._solver, self._backend, self._job = attempt, solver, backend, job
        self._inherited = inherited
        self._beat, self._heard = 0.0, time.monotonic()
        self._next_look = 0.0

    def poll(self) -> Outcome | None:
        """The outcome, once there is one. From then on no process of this run is left."""
        outcome = self._attempt.outcome() or self._outcome_if_lost()
        if outcome is None:
            return None
        if self._attempt.is_closed():
            return Outcome("stopped")
        if outcome.kind == "retry" and self._backend.ran_out_of_time(self._attempt):
            return Outcome("failed", "The job timed out at the scheduler's time limit.")
        disk_was_full = outcome.disk_was_full
        if outcome.kind == "done" and outcome.outputs is None:
            outcome = self._solver.collect(self._attempt)
        if outcome.kind == "failed" and disk_was_full:
            return Outcome("retry", f"The disk was full. {outcome.reason}")
        return outcome

    def keep(self) -> None:
        """The outcome is on disk already."""

    def stop(self) -> None:
        """End the solver. If it has just finished, its result still counts."""
        self._attempt.stop()

    def close(self) -> None:
        self._attempt.close()

    def _outcome_if_lost(self) -> Outcome | None:
        """Conclude the attempt in place of a supervisor that is dead, or that will never start."""
        if time.monotonic() < self._next_look:
            return None
        self._next_look = time.monotonic() + 0.5
        attempt, owner = self._attempt, self._attempt.owner()
        unwanted = attempt.must_stop()
        if owner is None:
            if not unwanted and self._backend.is_active(self._job):
                return None
            # With the claim taken, a supervisor that starts after all will do nothing.
            if not attempt.claim(DRIVER):
                return None
            self._backend.cancel(self._job)
            blameless, reason = unwanted or self._inherited, "The job ended before it began to run."
        else:
            if not self._is_dead(owner):
                return None
            if last_act := attempt.outcome():
                return last_act
            attempt.stop()
            processes.end_marked(attempt.order().marker)
            blameless, reason = unwanted, "The job was killed, or its machine was lost."
        reason += self._backend.trouble(self._job) + last_words(attempt.log)
        attempt.conclude(Outcome("stopped") if blameless else Outcome("retry", reason))
        return attempt.outcome()

    def _is_dead(self, owner: dict[str, object]) -> bool:
        if owner == DRIVER:
            return True
        running = processes.is_running(owner)
        if running is not None:
            return not running
        # Only changes of the heartbeat are used, so the two machines' clocks need not agree.
        if (beat := self._attempt.last_beat()) != self._beat:
            self._beat, self._heard = beat, time.monotonic()
        silent = time.monotonic() - self._heard > SILENCE
        return silent and not self._backend.is_active(self._job)


Run = Called | Supervised
