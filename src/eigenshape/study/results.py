"""What a solver's answer makes of a trial."""

import json
import math
import time
from collections.abc import Hashable, Mapping
from dataclasses import replace

from eigenshape.errors import EigenshapeError
from eigenshape.goals import Goals
from eigenshape.search.penalties import output_size, plain_penalty
from eigenshape.trial import Outputs, Trial, plain_outputs


def named(returned: object, goals: Goals) -> Outputs:
    """The outputs by name. Where the goals read only one, its bare value will do."""
    if not isinstance(returned, Mapping | str) and len(goals.outputs) == 1:
        returned = {goals.outputs[0]: returned}
    return plain_outputs(returned)


def finished(trial: Trial, outputs: Outputs, goals: Goals) -> Trial:
    """Done, or failed if the goals come out as no number. Raises if they cannot be worked out."""
    values = goals.values(trial.params | trial.measures, outputs)
    try:
        goals.costs(values)
        decided = [(formula.text, formula(values)[0]) for formula in goals.deciders]
    except EigenshapeError:
        # A lone 1e30 in place of a field has no entry to pick.
        if reason := plain_penalty(done(trial, outputs), goals):
            return failed(trial, f"{reason}.", outputs)
        raise
    sizes = [(name, output_size(goals, name, values)) for name in goals.outputs]
    for name, number in sizes + decided:
        if not math.isfinite(number):
            return failed(trial, f"{name} is not a finite number.", outputs)
    return done(trial, outputs)


def done(trial: Trial, outputs: Outputs) -> Trial:
    return replace(trial, state="done", outputs=outputs, reason=None, finished=time.time())


def failed(trial: Trial, reason: str, outputs: Outputs | None = None) -> Trial:
    return replace(
        trial, state="failed", outputs=outputs or {}, reason=reason, finished=time.time()
    )


def settled(old: Trial, new: Trial, correct: bool) -> Trial:
    """What stands when `new` is told of a trial that is `old`."""
    if old.state in ("pending", "cancelled"):
        return new
    if fingerprint(new) == fingerprint(old):
        return replace(old, reason=new.reason) if correct else old
    if not correct:
        raise EigenshapeError(
            f"Trial {old.id} is already {old.state}, with a different result. To replace it, "
            "make this a correction (correct=True, or --correct)."
        )
    return new


def is_usable(trial: Trial, goals: Goals) -> bool:
    """Whether it has outputs that give every goal a number."""
    if trial.state != "done" and not trial.outputs:
        return False
    try:
        return finished(trial, trial.outputs, goals).state == "done"
    except EigenshapeError:
        return False


def fingerprint(trial: Trial) -> Hashable:
    """Equal for the same result of the same design, NaN included."""
    return frozenset(trial.params.items()), trial.state, json.dumps(trial.outputs, sort_keys=True)
