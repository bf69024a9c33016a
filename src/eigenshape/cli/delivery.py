"""Reading a table of runs against a study: which rows are new, and which it already has."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import scipy

from eigenshape.errors import EigenshapeError
from eigenshape.formats.runs import Run
from eigenshape.formats.text import listing
from eigenshape.report.records import count
from eigenshape.report.study import Study
from eigenshape.space import Space
from eigenshape.study import results
from eigenshape.trial import Outputs, Params, Trial

ROUND_OFF = 1e-5
"""A spreadsheet may save as few as six digits."""

type Conflict = Literal["refuse", "correct", "repeat"]


@dataclass
class Delivery:
    """What a table adds to a study. `told` has each trial's id, result and really built values."""

    added: list[tuple[Params, Outputs | str]] = field(default_factory=list)
    told: list[tuple[int, Outputs | str, Params | None]] = field(default_factory=list)
    known: int = 0
    not_run: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, study: Study, runs: Sequence[Run], conflict: Conflict) -> Delivery:
        """Rows are matched with trials by their designs."""
        delivery = cls(not_run=[run.row.line for run in runs if run.verdict == "not run"])
        runs = [run for run in runs if run.verdict != "not run"]
        matches = _same_designs(study.space, study.trials, runs)
        needed, new = study.goals.outputs, []
        # Trials that some row bears out are no rivals of the rest: those are repeats.
        claimed: set[int] = set()
        for run, trials in zip(runs, matches, strict=True):
            agreeing = {trial.id for trial in trials if agrees(trial, run, needed)}
            claimed |= agreeing
            delivery.known += bool(agreeing)
            new += [] if agreeing else [(run, trials)]
        for run, trials in new:
            rivals = ("pending", "done") if run.verdict == "done" else ("pending",)
            trial = next((t for t in trials if t.id not in claimed and t.state in rivals), None)
            shared = [name for name in needed if trial and name in trial.outputs]
            differs = trial and trial.state == "done" and not agrees(trial, run, shared)
            if trial is None or (differs and conflict == "repeat"):
                delivery.added.append((run.params, run.outcome))
            elif differs and conflict == "refuse":
                raise EigenshapeError(
                    f"{run.place}: trial {trial.id} has this design with another result. Mend the "
                    "table, or `import` it with --correct to replace that or --repeat to keep both."
                )
            else:
                claimed.add(trial.id)
                merged = run if differs else replace(run, outputs=trial.outputs | run.outputs)
                delivery.tell(study, trial, merged, None)
        return delivery

    def tell(self, study: Study, trial: Trial, run: Run, built: Params | None) -> None:
        try:
            if run.verdict == "done":
                results.finished(trial, run.outputs, study.goals)
        except EigenshapeError as error:
            raise EigenshapeError(f"{run.place}: {error}") from None
        self.told.append((trial.id, run.outcome, built))

    def store(self, study: Study, *, correct: bool = True) -> list[Trial]:
        """`add_many` goes first, since only it may still refuse."""
        added = {trial.id: trial for trial in study.add_many(self.added)} if self.added else {}
        return [*added.values(), *study.tell_many(self.told, correct=correct)]

    def account(self, stored: Sequence[Trial], study: Study) -> str:
        failed = [trial.id for trial in stored if trial.state == "failed"]
        outside = [trial.id for trial in stored if not study.space.contains(trial.params)]
        lines = [f"Stored {count(len(stored), 'run')}."]
        remarks = {
            f"Failed: trial {listing(failed)}.": failed,
            f"Out of bounds (other units?), so never the best: trial {listing(outside)}.": outside,
            f"Already in the study: {count(self.known, 'row')}.": self.known,
            f"Left out as not run or incomplete: line {listing(self.not_run)}.": self.not_run,
        }
        return "\n".join(lines + [remark for remark, applies in remarks.items() if applies])


def whole(run: Run, space: Space) -> Run:
    """With a value for every parameter, unless it has not been run."""
    try:
        return run if run.verdict == "not run" else replace(run, params=space.checked(run.params))
    except EigenshapeError as error:
        raise EigenshapeError(f"{run.place}: {error}") from None


def agrees(trial: Trial, run: Run, outputs: Sequence[str]) -> bool:
    return trial.state == run.verdict and (
        run.verdict == "failed"
        or all(_is_close(trial.outputs.get(name), run.outputs[name]) for name in outputs)
    )


def _is_close(first: Any, second: Any) -> bool:
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_is_close, first, second, strict=True))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=ROUND_OFF)
    return bool(first == second)


def gap(space: Space, first: Params, second: Params) -> float:
    """The greatest difference between two designs, as a share of that parameter's range."""
    unencoded = {*space.unencoded(first), *space.unencoded(second)}
    if not all(_is_close(first[name], second[name]) for name in unencoded):
        return 1.0
    return float(np.abs(space.encode(first) - space.encode(second)).max(initial=0))


def _same_designs(space: Space, trials: Sequence[Trial], runs: Sequence[Run]) -> list[list[Trial]]:
    if not trials or not runs:
        return [[] for _ in runs]

    def points(designs: Sequence[Trial] | Sequence[Run]) -> Any:
        return [np.append(space.encode(design.params), 0) for design in designs]

    tree = scipy.spatial.KDTree(points(trials))
    return [
        [trials[i] for i in found if gap(space, trials[i].params, run.params) <= ROUND_OFF]
        for run, found in zip(
            runs, tree.query_ball_point(points(runs), ROUND_OFF, np.inf), strict=True
        )
    ]
