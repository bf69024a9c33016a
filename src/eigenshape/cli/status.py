"""`eigenshape status`."""

import textwrap
from collections import Counter
from collections.abc import Mapping
from typing import Annotated, Any, get_args

import typer

from eigenshape.cli.arguments import DEFAULT_FILE, StudyArgument
from eigenshape.cli.output import json_text
from eigenshape.evaluate.lock import is_driven
from eigenshape.formats.text import listing, printable
from eigenshape.report.records import count, described, failure_kinds
from eigenshape.report.study import Study
from eigenshape.search.outcome import Outcomes
from eigenshape.studyfile import study_file
from eigenshape.trial import State

MOST_FAILURES, MOST_OF_FRONT = 5, 20


def status(
    path: StudyArgument = DEFAULT_FILE,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")] = False,
) -> None:
    """Show how the study stands. It is safe beside a run, and none of your code is run."""
    file = study_file(path)
    facts = summary(file.open() if file else Study.open(path), file.budget if file else None)
    typer.echo(json_text(facts) if as_json else status_text(facts))


def summary(study: Study, budget: int | None) -> dict[str, Any]:
    trials, best = study.trials, study.best
    states = Counter(trial.state for trial in trials)
    outcomes = Outcomes(study.space, study.goals, trials)
    baseline = next((t for t in outcomes.trials if study.space.is_baseline(t.params)), None)
    return {
        "folder": str(study.folder),
        "running": is_driven(study.folder),
        "budget": budget,
        "spent": study.spent,
        "counts": {state: states[state] for state in get_args(State.__value__)},
        "imported": sum(trial.origin == "add" for trial in trials),
        "pending": [trial.id for trial in trials if trial.state == "pending"],
        "excluded": [trial.id for trial in trials if trial.excluded],
        "failures": [{"id": key, "reason": reason} for key, reason in study.failures().items()],
        "obstacles": _obstacles(
            outcomes, sum(t.state == "done" and not t.excluded for t in trials)
        ),
        "baseline": baseline and described(study, baseline),
        "best": best and described(study, best),
        "front": [described(study, trial) for trial in outcomes.front],
    }


def _obstacles(outcomes: Outcomes, done: int) -> dict[str, int]:
    """How many results each cause keeps from being feasible."""
    counts = {
        f"lack one of {', '.join(outcomes.goals.names)}": done - len(outcomes.trials),
        "lie outside the bounds": int((~outcomes.in_bounds).sum()),
    }
    for text in outcomes.goals.texts["constraints"]:
        parts = [constraint.text == text for constraint in outcomes.constraints]
        counts[f"break {text}"] = int((outcomes.excess[:, parts] != 0).any(axis=1).sum())
    return {cause: number for cause, number in counts.items() if number}


def status_text(facts: Mapping[str, Any]) -> str:
    counts = [f"{number} {state}" for state, number in facts["counts"].items() if number]
    spent = f"{facts['spent']} of {facts['budget']} runs" if facts["budget"] else None
    lines = [
        f"Study     {facts['folder']}" + (" (running)" if facts["running"] else ""),
        f"Spent     {spent or count(facts['spent'], 'run')}"
        + (f", and {facts['imported']} imported" if facts["imported"] else ""),
        f"Trials    {', '.join(counts) or 'none yet'}",
    ]
    lines += [
        f"{key.title():<10}{listing(facts[key], 20)}"
        for key in ("pending", "excluded")
        if facts[key]
    ]
    lines += _failures(facts["failures"])
    best, baseline = facts["best"], facts["baseline"]
    if baseline:
        lines.append(f"Baseline  {_headline(baseline)}")
    if best and len(best["objectives"]) > 1:
        front = facts["front"]
        lines.append(f"Front     {count(len(front), 'design')}")
        lines += [f"  {_headline(trial)}" for trial in front[:MOST_OF_FRONT]]
        lines += ["  ... `eigenshape export` lists them all"] * (len(front) > MOST_OF_FRONT)
    elif best:
        lines.append(f"Best      {_headline(best)}")
        for part in (best["params"], best["outputs"] | best["measures"]):
            wrapped = textwrap.wrap(
                _values(part, "\0"),
                100,
                initial_indent="  ",
                subsequent_indent="  ",
                break_on_hyphens=False,
                break_long_words=False,
            )
            lines += [line.replace("\0", " ") for line in wrapped]
    elif facts["obstacles"]:
        causes = "; ".join(f"{number} {cause}" for cause, number in facts["obstacles"].items())
        lines.append(f"Best      none is feasible yet: {causes}")
    return printable("\n".join(line.replace("\n", " ") for line in lines))


def _failures(failures: list[dict[str, Any]]) -> list[str]:
    kinds = failure_kinds((failure["id"], failure["reason"]) for failure in failures)
    lines = [f"Failed    {listing(ids)}: {reason:.300}" for ids, reason in kinds[:MOST_FAILURES]]
    if len(kinds) > MOST_FAILURES:
        lines.append("Failed    others too: `eigenshape export` lists them")
    return lines


def _headline(trial: Mapping[str, Any]) -> str:
    remark = "" if trial["feasible"] else " (not feasible)"
    return f"trial {trial['id']}: {_values(trial['objectives'])}{remark}"


def _values(values: Mapping[str, Any], space: str = " ") -> str:
    def short(value: Any) -> str:
        if isinstance(value, list):
            return f"({count(len(value), 'value')})"
        return f"{value:.6g}" if isinstance(value, float) else f"{value!s:.60}"

    return ", ".join(f"{name} = {short(v)}".replace(" ", space) for name, v in values.items())
