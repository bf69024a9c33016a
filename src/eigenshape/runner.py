"""The one loop behind `minimize`, `Study.run` and the command line."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from numbers import Real
from typing import Any, Literal, Protocol

from eigenshape.errors import EigenshapeError, SearchExhausted, StudyPaused, whole_number
from eigenshape.evaluate.attempt import Outcome
from eigenshape.evaluate.duration import Duration, seconds
from eigenshape.evaluate.launcher import Launcher, Site
from eigenshape.evaluate.lock import sole_driver
from eigenshape.evaluate.progress import Show, display
from eigenshape.evaluate.run import Run
from eigenshape.goals import Goals
from eigenshape.search.best import assured_cost
from eigenshape.search.evidence import PAUSE_AFTER
from eigenshape.search.penalties import plain_penalty
from eigenshape.search.situation import Situation
from eigenshape.trial import Trial

type Stop = Literal["budget", "target", "time_limit", "exhausted"]

FIRST_DELAY, LONGEST_DELAY = 0.5, 600.0
"""Seconds before a run is retried after a machine's failure. The wait doubles each time."""

_WIND_DOWN = 15.0


class Driven(Site, Protocol):
    """What the loop needs of a study."""

    @property
    def goals(self) -> Goals: ...
    @property
    def trials(self) -> Sequence[Trial]: ...
    @property
    def pending(self) -> Sequence[Trial]: ...
    @property
    def spent(self) -> int: ...
    @property
    def front(self) -> Sequence[Trial]: ...
    @property
    def best(self) -> Trial | None: ...
    def situation(self) -> Situation: ...
    def has_result(self, trial: Trial, /) -> bool: ...
    def trial(self, trial_id: int, /) -> Trial: ...
    def ask(self, *, origin: Literal["run"]) -> Trial: ...
    def record(self, trial_id: int, outputs: Any, /) -> object: ...
    def fail(self, trial_id: int, reason: str, /) -> object: ...
    def cancel(self, trial_id: int, /) -> Trial: ...
    def is_admissible(self, trial: Trial, /) -> bool: ...
    def objective_values(self, trial: Trial, /) -> Sequence[float]: ...


class Limits:
    """How far the loop may go. See `Study.run`."""

    def __init__(
        self,
        goals: Goals,
        budget: int,
        workers: int,
        retries: int,
        target: float | None,
        time_limit: Duration | None,
    ) -> None:
        self.budget = whole_number(budget, "budget", least=1)
        self.workers = whole_number(workers, "workers", least=1)
        self.retries = whole_number(retries, "retries", least=0)
        self.deadline = time.monotonic() + (seconds(time_limit, "time_limit") or math.inf)
        if target is not None and not (isinstance(target, Real) and math.isfinite(target)):
            raise EigenshapeError(f"target must be a finite number, but is {target!r}.")
        if target is not None and len(goals.objectives) > 1:
            raise EigenshapeError("target needs a single objective. Remove it, or use time_limit.")
        self.target = target


def run(study: Driven, launcher: Launcher, limits: Limits, progress: bool | None) -> Stop:
    try:
        with (
            sole_driver(study.folder),
            launcher.connected(),
            display(progress, limits.budget) as show,
        ):
            return _Driver(study, launcher, limits, show).drive()
    except OSError as error:
        raise EigenshapeError(
            f"The study's files cannot be written or read: {error}. Make room or restore access, "
            "then run again: finished runs are kept, and those under way go on."
        ) from error


class _Driver:
    """Holds nothing that a crash could lose: a new one finds its way from the pending trials."""

    def __init__(
        self, study: Driven, launcher: Launcher, limits: Limits, show: Show | None
    ) -> None:
        self.study, self.launcher, self.limits, self.show = study, launcher, limits, show
        self.running: dict[int, Run] = {}
        self.waiting: dict[int, float] = {}  # When each may start.
        self.mishaps: Counter[int] = Counter()
        self.failures: list[Trial] = []
        solved = (trial for trial in study.trials if trial.origin == "run" and not trial.excluded)
        self.solver_works = any(map(study.has_result, solved))
        self.error: EigenshapeError | None = None  # Raised once the runs under way are in.
        self.exhausted = self.on_target = False
        self.best = ""
        self.reviewed = self.launched = time.monotonic()

    def drive(self) -> Stop:
        try:
            self._adopt_pending()
            self._look_at_best()
            while True:
                self._collect()
                if self._launch():
                    continue
                if self.running or (self.waiting and not self._reason_to_stop()):
                    # Quick runs are picked up quickly, and long ones cost few looks at the disk.
                    time.sleep(min(0.02 + (time.monotonic() - self.launched) / 100, 0.5))
                elif not self._adopt_pending():
                    break
        except KeyboardInterrupt:
            self._wind_down()
            raise
        self._report()
        stop = self._reason_to_stop()
        if isinstance(stop, EigenshapeError):
            raise stop
        return stop or "budget"

    def _adopt_pending(self) -> bool:
        """Take on the trials that an earlier driver left, or that someone asked to retry."""
        known = {*self.running, *self.waiting}
        pending = [trial.id for trial in self.study.pending if trial.origin == "run"]
        for trial_id in sorted({*pending} - known):
            if earlier := self.launcher.attach(trial_id):
                self.running[trial_id] = earlier
            else:
                self.waiting[trial_id] = 0.0
        return not known.issuperset(pending)

    def _reason_to_stop(self) -> Stop | EigenshapeError | None:
        if error := self.error or self._pause():
            return error
        if self.on_target:
            return "target"
        if self.study.spent - len(self.waiting) >= self.limits.budget:
            return "budget"
        if time.monotonic() > self.limits.deadline:
            return "time_limit"
        return "exhausted" if self.exhausted and not self.waiting else None

    def _pause(self) -> StudyPaused | None:
        if self.solver_works or len(self.failures) < PAUSE_AFTER:
            return None
        last = self.failures[-1]
        folder = self.study.trial_folder(last.id)
        logs = f" Its files are in {folder}." if folder.exists() else ""
        reason = last.reason or plain_penalty(last, self.study.goals)
        return StudyPaused(
            f"The study is paused: {len(self.failures)} runs failed and none has succeeded. "
            f"Trial {last.id}: {str(reason).rstrip('.')}.{logs} Mend the solver and run "
            "again. If the designs were not at fault, `retry` the failed trials first."
        )

    def _launch(self) -> bool:
        """Start one run, if one is due."""
        if len(self.running) >= self.limits.workers or self._reason_to_stop():
            return False
        trial = self._next_trial()
        if trial is None:
            return False
        if trial.state == "pending":
            self._report(starting=1)
            self.running[trial.id] = self.launcher.start(trial)
            self.launched = time.monotonic()
        return True

    def _next_trial(self) -> Trial | None:
        for trial_id, due in self.waiting.items():
            if due <= time.monotonic():
                del self.waiting[trial_id]
                trial = self.study.trial(trial_id)
                if trial.state == "pending" and not self.study.is_admissible(trial):
                    # The bounds or the limits have changed since it was proposed.
                    return self.study.cancel(trial_id)
                return trial
        # A run that waits for its retry keeps its worker, or a sick machine would draw the budget.
        is_full = len(self.running) + len(self.waiting) >= self.limits.workers
        if is_full or self.exhausted or self.study.spent >= self.limits.budget:
            return None
        try:
            return self.study.ask(origin="run")
        except SearchExhausted:
            if not self.study.spent and self.study.best is None:
                raise  # Not even one design: the problem is at fault.
            self.exhausted = True
            return None

    def _collect(self) -> None:
        if time.monotonic() > self.reviewed + 1:
            self.reviewed = time.monotonic()
            # Those that someone has told or cancelled meanwhile.
            for trial_id in self.running.keys() - {trial.id for trial in self.study.pending}:
                self.running[trial_id].close()
        for trial_id, run in list(self.running.items()):
            if outcome := run.poll():
                self._settle(trial_id, outcome)
                run.close()
                del self.running[trial_id]
                self._report()

    def _settle(self, trial_id: int, outcome: Outcome) -> None:
        if self.study.trial(trial_id).state != "pending":
            return  # Someone told or cancelled it meanwhile, and their word stands.
        if outcome.kind in ("done", "failed"):
            self._record(trial_id, outcome)
            return
        self.waiting[trial_id] = 0.0
        if outcome.kind == "broken":
            self.error = EigenshapeError(outcome.reason)
        elif outcome.kind == "retry":
            delay = FIRST_DELAY * 2 ** min(self.mishaps[trial_id], 30)
            self.waiting[trial_id] = time.monotonic() + min(delay, LONGEST_DELAY)
            self.mishaps[trial_id] += 1
            if self.mishaps[trial_id] > self.limits.retries:
                self.error = StudyPaused(
                    f"The study is paused: the machine spoiled every attempt at trial {trial_id} "
                    f"({self.mishaps[trial_id]} in all). {outcome.reason.rstrip('.')}. Mend that "
                    "and run again. If the design is at fault, `fail` the trial first."
                )

    def _record(self, trial_id: int, outcome: Outcome) -> None:
        try:
            if outcome.kind == "done":
                self.study.record(trial_id, outcome.outputs)
            else:
                self.study.fail(trial_id, outcome.reason)
        except BaseException as error:
            with suppress(OSError):
                self.running[trial_id].keep()
            is_stored = self.study.trial(trial_id).state != "pending"
            if not (is_stored and isinstance(error, EigenshapeError)):
                raise
            self.error = self.error or error
        trial = self.study.trial(trial_id)
        if trial.state == "done" and not plain_penalty(trial, self.study.goals):
            self.solver_works = True
            self._look_at_best()
        elif trial.state in ("done", "failed"):
            self.failures.append(trial)

    def _wind_down(self) -> None:
        """After Ctrl-C, end the solvers and keep what has finished. The rest stay pending."""
        if self.launcher.backend.survives_interrupt:
            self._collect()
            return
        # From the study, since the interrupt may have come between a launch and its bookkeeping.
        self._adopt_pending()
        for run in self.running.values():
            run.stop()
        deadline = time.monotonic() + _WIND_DOWN
        while self.running and time.monotonic() < deadline:
            self._collect()
            time.sleep(0.02)

    def _look_at_best(self) -> None:
        target, objectives = self.limits.target, self.study.goals.objectives
        if (target is None and not self.show) or len(objectives) > 1:
            return
        self.on_target = False
        for leader in self.study.front[:1]:
            value, sign = self.study.objective_values(leader)[0], objectives[0].sign
            self.best = f"best {objectives[0].text} = {value:.6g}"
            # Under noise a model is fitted, so that waits until some run is good enough.
            if target is not None and sign * value <= sign * target:
                self.on_target = assured_cost(self.study.situation()) <= sign * target

    def _report(self, starting: int = 0) -> None:
        if self.show:
            running = len(self.running) + starting
            counts = {"running": running, "failed": len(self.failures)}
            counts["retried"] = self.mishaps.total()
            remarks = [self.best, *(f"{count} {what}" for what, count in counts.items() if count)]
            finished = self.study.spent - running - len(self.waiting)
            self.show(finished, ", ".join(filter(None, remarks)))
