"""Trials as plain records, for tables, JSON and pandas."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from eigenshape.study.ledger import Ledger
from eigenshape.study.results import is_usable
from eigenshape.trial import Trial


def described(study: Ledger, trial: Trial) -> dict[str, Any]:
    """A trial as `--json` gives it."""
    usable = trial.state == "done" and is_usable(trial, study.goals)
    texts = [objective.text for objective in study.goals.objectives]
    return {
        "id": trial.id,
        "state": trial.state,
        "params": trial.params,
        "outputs": trial.outputs,
        "measures": trial.measures,
        "objectives": dict(zip(texts, study.objective_values(trial), strict=True))
        if usable
        else {},
        "feasible": usable and study.is_feasible(trial),
        "excluded": trial.excluded,
        "reason": trial.reason,
    }


def heading(name: str, study: Ledger) -> str:
    """The heading of a bookkeeping column, which gives way to a parameter or output of its name."""
    taken = (*study.space.names, *study.goals.known, *study.goals.names)
    return f"trial_{name}" if name in map(str.casefold, taken) else name


def flat_table(study: Ledger, trials: Iterable[Trial]) -> tuple[list[str], list[dict[str, Any]]]:
    """The columns, and a record for each trial."""
    first = {heading(key, study): key for key in ("id", "state")}
    last = {heading(key, study): key for key in ("feasible", "excluded", "reason")}
    reserved = {*first, *last, *study.goals.known, *study.space.names}
    columns = dict.fromkeys([*first, *study.space.names, *study.goals.outputs])
    records = []
    for trial in trials:
        facts, known = described(study, trial), trial.params | trial.measures
        outputs = {
            f"output_{name}" if name in reserved else name: value
            for name, value in trial.outputs.items()
            if name not in known or known[name] != value
        }
        record = outputs | facts["objectives"] | known
        columns |= dict.fromkeys(record)
        records.append(record | {column: facts[key] for column, key in (first | last).items()})
    return [*columns, *last], records


def failure_kinds(failures: Iterable[tuple[int, str | None]]) -> list[tuple[list[int], str]]:
    """Ids with their latest reason, commonest first. Reasons that differ in numbers are alike."""
    kinds = defaultdict(list)
    for key, reason in failures:
        kinds[re.sub(r"[-+]?\d[\d.e+-]*", "", (reason or "")[:1000])[:100]].append((key, reason))
    commonest = sorted(kinds.values(), key=len, reverse=True)
    return [([key for key, _ in kind], kind[-1][1] or "") for kind in commonest]


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
