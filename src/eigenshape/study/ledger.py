"""The part of a study that needs none of the user's code: reading trials, and settling them."""

import numbers
from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from pathlib import Path

from eigenshape.errors import EigenshapeError
from eigenshape.evaluate.attempt import abandon
from eigenshape.geometry import Geometry
from eigenshape.goals import Goals
from eigenshape.search.outcome import Outcomes
from eigenshape.search.penalties import plain_penalty
from eigenshape.space import Space
from eigenshape.store import Record, Snapshot, Store, Writer
from eigenshape.study import results
from eigenshape.trial import Trial, plain_outputs


class Ledger:
    """Every call reads the disk, so it sees what other processes have stored."""

    folder: Path
    store: Store
    space: Space
    goals: Goals
    _known_penalties: tuple[Snapshot, frozenset[int]] | None = None

    def _trials(self) -> list[Trial]:
        """Shared with the store's cache: never hand these to the user."""
        return [record.trial for record in self.store.snapshot().records]

    @property
    def trials(self) -> list[Trial]:
        """Every trial, by id."""
        return [detached(trial) for trial in self._trials()]

    @property
    def pending(self) -> list[Trial]:
        """The trials that await a result."""
        return [detached(trial) for trial in self._trials() if trial.state == "pending"]

    def trial(self, trial_id: int) -> Trial:
        records = self.store.snapshot().records
        return detached(records[_checked_id(trial_id, len(records))].trial)

    def trial_folder(self, trial_id: int) -> Path:
        return self.folder / "trials" / f"{trial_id:04d}"

    def shape_of(self, trial_id: int) -> Geometry | None:
        return self.store.shape(self.trial(trial_id).id)

    def history(self, trial_id: int) -> list[Trial]:
        """What a trial was before each correction or retry, oldest first."""
        return self.store.history(self.trial(trial_id).id)

    @property
    def spent(self) -> int:
        """The runs that count against the budget, those under way included."""
        return sum(trial.spends_budget for trial in self._trials())

    @property
    def front(self) -> list[Trial]:
        """The feasible trials that no other beats in every objective, best in the first first."""
        return [detached(t) for t in Outcomes(self.space, self.goals, self._trials()).front]

    def objective_values(self, trial: Trial) -> list[float]:
        """What the objectives' formulas give for a finished trial: those minimised come first."""
        if _checked_trial(trial).state != "done" and not trial.outputs:
            raise EigenshapeError(f"Trial {trial.id} has no result: it is {trial.state}.")
        values = self.goals.values(trial.params | trial.measures, trial.outputs)
        return [float(objective.formula(values)[0]) for objective in self.goals.objectives]

    def is_feasible(self, trial: Trial) -> bool:
        """Whether it has a result, lies within the bounds and meets every constraint."""
        included = replace(_checked_trial(trial), excluded=False)
        alone = Outcomes(self.space, self.goals, [included])
        return bool(alone.feasible.any()) and trial.id not in self._penalties()

    def has_result(self, trial: Trial) -> bool:
        """Whether it has outputs that give every goal a number, and that are no penalty."""
        if not results.is_usable(trial, self.goals) or plain_penalty(trial, self.goals):
            return False
        return trial.id not in self._penalties()

    def failures(self) -> dict[int, str]:
        """By id, the reasons why trials failed or count as failed."""
        penalties = self._penalties()
        return {
            trial.id: trial.reason or "The result is a penalty, and counts as a failure."
            for trial in self._trials()
            if trial.state == "failed" or trial.id in penalties
        }

    def _penalties(self) -> frozenset[int]:
        """The ids of the results that are penalties. Most show only beside the other results."""
        snapshot = self.store.snapshot()
        if self._known_penalties is None or self._known_penalties[0] is not snapshot:
            trials = [record.trial for record in snapshot.records]
            waiting = {trial.id for trial in trials if trial.state == "pending"}
            # Or the last of a recurring 9999 could not be retried: alone, it passes for real.
            trials += [old for key in sorted(waiting) for old in self.store.history(key)[-1:]]
            outcomes = Outcomes(self.space, self.goals, trials)
            found = compress(outcomes.trials, outcomes.finite & ~outcomes.sound)
            self._known_penalties = snapshot, frozenset(trial.id for trial in found) - waiting
        return self._known_penalties[1]

    def is_admissible(self, trial: Trial) -> bool:
        """Whether its design is within the present bounds and cheap constraints."""
        known = trial.params | trial.measures
        return self.space.contains(trial.params) and not self.goals.broken(known)

    def fail(self, trial_id: int, reason: str = "failed", *, correct: bool = False) -> Trial:
        """Say that the design cannot be solved. The search steers away from it."""
        return self._settle(trial_id, lambda trial: results.failed(trial, str(reason)), correct)

    def record(self, trial_id: int, returned: object) -> Trial:
        """As `tell`, but what the solver returned is stored even if the goals cannot use it.

        While no result has been usable, the names are likely at fault, and that raises.
        """
        try:
            outputs = results.named(returned, self.goals)
        except EigenshapeError:
            outputs = plain_outputs({"returned": returned})
        if returned is None or not outputs:
            return self.fail(trial_id, "The solver returned nothing.")
        unusable: list[EigenshapeError] = []

        def outcome(trial: Trial) -> Trial:
            try:
                return results.finished(trial, outputs, self.goals)
            except EigenshapeError as error:
                if any(results.is_usable(other, self.goals) for other in self._trials()):
                    return results.failed(trial, str(error), outputs)
                unusable.append(error)
                return results.done(trial, outputs)

        trial = self._settle(trial_id, outcome, correct=False)
        if unusable:
            raise type(unusable[0])(
                f"{unusable[0]} What trial {trial.id} returned is kept, and counts once the "
                "formulas fit it. If you mend the solver instead, `retry` that trial."
            )
        return trial

    def cancel(self, trial_id: int) -> Trial:
        """Withdraw a pending trial and end its solver. It then costs no budget."""

        def cancelled(trial: Trial) -> Trial:
            if trial.state in ("done", "failed"):
                raise EigenshapeError(
                    f"Trial {trial.id} is already {trial.state}. To set it aside, `exclude` it."
                )
            return replace(trial, state="cancelled")

        trial = self._change(trial_id, cancelled)
        abandon(self.trial_folder(trial.id))
        return trial

    def exclude(self, trial_id: int) -> Trial:
        """Keep a trial on record, but learn nothing from it and never call it the best."""
        return self._change(trial_id, lambda trial: replace(trial, excluded=True))

    def include(self, trial_id: int) -> Trial:
        """Undo `exclude`."""
        return self._change(trial_id, lambda trial: replace(trial, excluded=False))

    def retry(self, trial_id: int) -> Trial:
        """Make a trial that has no usable result pending again, for the next `run` to solve."""

        def pending(trial: Trial) -> Trial:
            if self.has_result(trial):
                raise EigenshapeError(
                    f"Trial {trial.id} has a result, so it is not run again. To replace it, "
                    "`tell` the new one as a correction."
                )
            if trial.state != "pending":
                # Or the driver would collect the old attempt's outcome once more.
                abandon(self.trial_folder(trial.id))
            return replace(
                trial, state="pending", outputs={}, reason=None, finished=None, origin="run"
            )

        return self._change(trial_id, pending)

    def _revive(self) -> None:
        """A result that failed only because earlier goals made no number of it counts again."""
        for trial in self._trials():
            if trial.state == "failed" and results.is_usable(trial, self.goals):
                self._change(trial.id, lambda old: replace(old, state="done", reason=None))

    def _settle(self, trial_id: int, outcome: Callable[[Trial], Trial], correct: bool) -> Trial:
        return self._change(trial_id, lambda old: results.settled(old, outcome(old), correct))

    def _change(self, trial_id: int, change: Callable[[Trial], Trial]) -> Trial:
        with self.store.writing() as writer:
            record = writer.records[_checked_id(trial_id, len(writer.records))]
            new = change(record.trial)
            amend(writer, record._replace(trial=new))
        return detached(new)


def amend(writer: Writer, record: Record) -> None:
    """Replace a trial. A result that this overwrites goes into its history."""
    old, new = writer.records[record.trial.id].trial, record.trial
    if new is old:
        return
    if old.state in ("done", "failed") and results.fingerprint(new) != results.fingerprint(old):
        writer.archive(old)
    writer.put(record)


def detached(trial: Trial) -> Trial:
    """A copy that its receiver may change without harm."""
    outputs, measures = (
        {name: value.copy() if isinstance(value, list) else value for name, value in part.items()}
        for part in (trial.outputs, trial.measures)
    )
    return replace(trial, params=dict(trial.params), outputs=outputs, measures=measures)


def _checked_trial(trial: object) -> Trial:
    if not isinstance(trial, Trial):
        raise EigenshapeError(f"Expected a trial, as in study.trial(0), but got {trial!r:.80}.")
    return trial


def _checked_id(trial_id: object, count: int) -> int:
    if not isinstance(trial_id, numbers.Integral) or isinstance(trial_id, bool):
        raise EigenshapeError(f"A trial is named by its id, as in trial.id, not {trial_id!r:.80}.")
    if not 0 <= int(trial_id) < count:
        known = f"The ids run from 0 to {count - 1}." if count else "The study has none yet."
        raise EigenshapeError(f"There is no trial {trial_id}. {known}")
    return int(trial_id)
