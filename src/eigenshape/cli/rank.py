"""`eigenshape rank`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from eigenshape.arrays import Array
from eigenshape.cli.arguments import DEFAULT_FILE, FileArgument
from eigenshape.cli.opening import resumed
from eigenshape.cli.output import check_replaceable, show_table
from eigenshape.errors import EigenshapeError, ShapeError
from eigenshape.goals import as_entries
from eigenshape.report.records import heading
from eigenshape.report.study import Study
from eigenshape.search.outcome import Outcomes
from eigenshape.studyfile import StudyFile
from eigenshape.trial import Params

DRAWS = 1000


def rank(
    path: FileArgument = DEFAULT_FILE,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="TABLE", help="A .csv or .xlsx file.")
    ] = None,
) -> None:
    """List the untried shapes of the folder, by their chance of being feasible and a new best.

    No trial is made. To choose designs that complement each other, use `ask`.
    """
    file = StudyFile(path)
    if not file.exports:
        raise EigenshapeError(f"{file.path.name} has no `folder` of exported shapes under [shape].")
    study = resumed(file)
    check_replaceable(out, ["chance of best"], study)
    tried = {study.space.key(trial.params) for trial in study.trials if trial.holds_design}
    candidates = []
    for export in file.exports.exports:
        if study.space.key(export.params) not in tried and study.space.contains(export.params):
            with suppress(ShapeError):
                candidates.append((export, study.workshop.build(export.params).measures))
    if not candidates:
        raise EigenshapeError("No exported shape within the bounds is left untried.")
    predicted = study.predict([export.params for export, _ in candidates])
    outcomes = Outcomes(study.space, study.goals, study.trials)
    design, name = heading("design", study), heading("file", study)
    records = []
    for row, (export, measures) in enumerate(candidates):
        beliefs = {key: (mean[row], std[row]) for key, (mean, std) in predicted.items()}
        record: dict[str, Any] = {design: export.name, name: export.path.name}
        record |= _chances(study, outcomes, export.params | measures, beliefs)
        for key, (mean, std) in beliefs.items():
            if np.ndim(mean) == 0 and key not in study.goals.known:
                record |= {
                    f"predicted {key}": float(f"{mean:.6g}"),
                    f"std of {key}": float(f"{std:.2g}"),
                }
        records.append(record | export.params | measures)
    first = study.goals.objectives[0]
    records.sort(
        key=lambda r: (
            -r["chance of best"],
            -r["chance of feasible"],
            first.sign * r[first.text if first.text in r else f"predicted {first.text}"],
        )
    )
    show_table(out, list(records[0]), records)


def _chances(
    study: Study, outcomes: Outcomes, known: Params, beliefs: dict[str, tuple[Array, Array]]
) -> dict[str, Any]:
    """Outputs are drawn apart from each other, and the entries of a field together."""
    goals = study.goals
    draws = np.random.default_rng(0).standard_normal((len(goals.names), DRAWS, 1))
    values = {
        name: beliefs[name][0] + beliefs[name][1] * draw
        if name in goals.outputs
        else as_entries(known[name], name) + 0 * draw
        for name, draw in zip(goals.names, draws, strict=True)
    }
    costs = goals.costs(values)
    feasible = np.isfinite(costs).all(axis=1) & (not goals.broken(known))
    for constraint in goals.constraints:
        if not constraint.cheap:
            feasible &= (constraint.margins(values) >= 0).all(axis=1)
    beaten = (outcomes.costs[outcomes.leaders, None] <= costs).all(axis=2).any(axis=0)
    return {
        "chance of best": float((feasible & ~beaten).mean()),
        "chance of feasible": float(feasible.mean()),
    }
