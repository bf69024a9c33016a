"""Brings a study's folder into line with its problem, or says why the two do not match."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from eigenshape.errors import EigenshapeError, ShapeError
from eigenshape.geometry import Geometry
from eigenshape.parameters import Choice
from eigenshape.problem import Problem
from eigenshape.search.methods import Method, as_method, from_json
from eigenshape.search.situation import Built
from eigenshape.space import Space
from eigenshape.store import Record, Store
from eigenshape.study.cad.changes import difference
from eigenshape.study.cad.equipping import Equipping
from eigenshape.study.cad.sources import Cached, Exported
from eigenshape.study.workshop import Workshop

_ELSEWHERE = (
    "Its results would not hold for the new problem. Undo the change, or start a study in another "
    "folder and bring in the runs that still hold with `add` or `eigenshape import`."
)


def set_up(
    store: Store, problem: Problem, seed: int | None, method: object
) -> tuple[Workshop, int, Method]:
    """A seed or method that is None stays as stored."""
    stored = store.settings()
    seed = stored.get("seed", 0) if seed is None else seed
    chosen = (
        from_json(stored["method"]) if method is None and stored else as_method(method or "auto")
    )
    has_trials = bool(store.snapshot().records)
    if has_trials:
        _check_parameters(Space.from_json(stored["space"]), problem.space)
    equipping = Equipping(store, problem, stored, seed, chosen.uses_shape)
    renewed = equipping.renewed
    checked = _check_geometry(equipping.before, renewed) if has_trials else 0
    workshop = equipping.workshop(is_confirmed=checked > 1)
    gained_shape = has_trials and problem.shape is not None and not stored["has_shape"]
    gained_measure = not set(stored.get("shape_measures", ())) >= set(problem.shape_measures)
    changed = _reassessed(workshop, renewed, gained_shape or gained_measure)
    settings: dict[str, Any] = {
        "seed": seed,
        "method": chosen.to_json(),
        "space": problem.space.to_json(),
        "goals": {**problem.goals.texts, "known": list(problem.goals.known)},
        "has_shape": problem.shape is not None,
        "shape_measures": list(problem.shape_measures),
    }
    with store.writing() as writer:
        writer.set(**settings, **equipping.settings(workshop))
        if workshop is not equipping.before:
            writer.forget_builds()
            writer.log(workshop.survey, workshop.log)
        for record, geometry in changed:
            # The trial is read again, since its result may have come in meanwhile.
            trial = writer.records[record.trial.id].trial
            if trial.params == record.trial.params:
                writer.put(record._replace(trial=replace(trial, measures=record.trial.measures)))
                if geometry is not None:
                    writer.put_shape(trial.id, geometry)
    if stored.get("survey") not in (None, workshop.survey):
        with suppress(OSError):
            (store.folder / stored["survey"]).unlink()
    return workshop, seed, chosen


def _check_parameters(before: Space, now: Space) -> None:
    changes = [f"{name!r} is gone" for name in before.names if name not in now.names]
    changes += [f"{name!r} is new" for name in now.names if name not in before.names]
    changes += [
        f"{name!r} is of another kind"
        for name in now.names
        if name in before.names
        and isinstance(now.parameters[name], Choice) != isinstance(before.parameters[name], Choice)
    ]
    if changes:
        raise EigenshapeError(
            f"The stored study has other parameters: {', '.join(changes[:10])}. {_ELSEWHERE}"
        )


def _check_geometry(workshop: Workshop, renewed: Collection[object]) -> int:
    """Builds some of the stored shapes again, and returns how many there are."""
    records, with_shapes = workshop.store.snapshot().records, workshop.store.trials_with_shapes()
    trials = [records[trial_id].trial for trial_id in with_shapes]
    if isinstance(workshop.source, Exported):
        # Until there is a result, a new export of a design simply replaces the old one.
        trials = [t for t in trials if t.state == "done" and not t.excluded]
        trials = [t for t in trials if workshop.space.key(t.params) in renewed]
    elif isinstance(workshop.source, Cached):
        trials = trials[-1:]
    else:
        trials = trials[:1] + trials[1:][-1:] if workshop.source else []
    for trial in trials:
        before = workshop.store.shape(trial.id)
        assert before is not None
        if cause := difference(workshop, trial.params, before):
            raise EigenshapeError(
                f"The geometry has changed: the design of trial {trial.id} {cause}. {_ELSEWHERE}"
            )
    return len(with_shapes)


def _reassessed(
    workshop: Workshop, renewed: Collection[object], all_stale: bool
) -> list[tuple[Record, Geometry | None]]:
    """The trials whose coordinates or measures are out of date, with any shape that is new."""
    store, problem = workshop.store, workshop.problem
    assert problem is not None
    records, shaped = store.snapshot().records, set(store.trials_with_shapes())
    if all_stale:
        workshop.prepare([r.trial.params for r in records if r.trial.id not in shaped])
    changed = []
    for record in records:
        trial, geometry = record.trial, None
        # More exports bring a trial its own shape, or else a better prediction of it.
        wants_shape = trial.id not in shaped or workshop.space.key(trial.params) in renewed
        is_stale = all_stale or record.survey != workshop.survey or bool(renewed and wants_shape)
        try:
            if is_stale:
                geometry = workshop.geometry(trial.params) if wants_shape else None
                built = workshop.assess(trial.params, geometry or store.shape(trial.id))
            elif record.coordinates is None and problem.shape is not None:
                continue
            else:
                # The user's functions may have changed. What was measured of a shape has not.
                kept = {name: trial.measures[name] for name in problem.shape_measures}
                coordinates = np.empty(0) if record.coordinates is None else record.coordinates
                built = Built(coordinates, kept | problem.measure(trial.params))
        except ShapeError:
            if is_stale:
                changed.append((Record(trial, workshop.survey), geometry))
            continue
        if is_stale or built.measures != trial.measures:
            trial = replace(trial, measures=built.measures)
            changed.append((Record(trial, workshop.survey, built.coordinates), geometry))
    return changed
