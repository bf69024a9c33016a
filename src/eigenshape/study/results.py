"""What a solver's answer makes of a trial."""

import json
import time
from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np

from eigenshape.errors import EigenshapeError
from eigenshape.goals import Goals
from eigenshape.trial import Outputs, Trial, plain_outputs


def named(returned: object, goals: Goals) -> Outputs:
    """The outputs by name. Where the goals read only one, its bare value will do."""
    if not isinstance(returned, Mapping | str) and len(goals.outputs) == 1:
        returned = {goals.outputs[0]: returned}
    return plain_outputs(returned)


def finished(trial: Trial, outputs: Outputs, goals: Goals) -> Trial:
    """Done, or failed if the goals come out as no number. Raises if they cannot be worked out."""
    values = goals.values(trial.params | trial.measures, outputs)
    checked = {name: values[name] for name in goals.outputs}
    checked |= dict(zip([o.text for o in goals.objectives], goals.costs(values), strict=True))
    checked |= {c.text: c.formula(values) for c in goals.constraints if not c.cheap}
    for name, entries in checked.items():
        if not np.isfinite(entries).all():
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
