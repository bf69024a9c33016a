"""Brings a study's folder into line with its problem, or says why the two do not belong together."""

import numbers
from dataclasses import replace
from typing import Any
from uuid import uuid4

import numpy as np

from eigenshape.errors import EigenshapeError, ShapeError, StoreError
from eigenshape.parameters import Choice
from eigenshape.problem import Problem
from eigenshape.search.methods import Method, as_method, from_json
from eigenshape.shapes.basis import Eigenbasis
from eigenshape.shapes.geometry import Geometry
from eigenshape.space import Space
from eigenshape.store import Record, Store
from eigenshape.study.workshop import Workshop

SAME_SHAPE = 0.02
"""Two builds of a design may differ by this share of the spread between designs."""

_ELSEWHERE = (
    "Its results would not hold for the new problem. Undo the change, or start a study in another "
    "folder and bring in the runs that still hold with `add` or `eigenshape import`."
)


def set_up(
    store: Store, problem: Problem, seed: int | None, method: object
) -> tuple[Workshop, int, Method]:
    """A seed or method that is None stays as stored."""
    stored = store.settings()
    seed = stored.get("seed", 0) if seed is None else checked_seed(seed)
    chosen = (
        from_json(stored["method"]) if method is None and stored else as_method(method or "auto")
    )
    settings: dict[str, Any] = {
        "seed": seed,
        "method": chosen.to_json(),
        "space": problem.space.to_json(),
        "goals": {**problem.goals.texts, "known": list(problem.goals.known)},
        "has_shape": problem.shape is not None,
        "features": problem.features if isinstance(problem.features, str | None) else "custom",
        "survey": stored.get("survey"),
    }
    wants_basis = problem.shape is not None and chosen.uses_shape and problem.space.columns > 0
    workshop = Workshop(store, problem, settings["survey"])
    if workshop.survey and not (
        (store.folder / workshop.survey).is_file() and stored["features"] == settings["features"]
    ):
        workshop = Workshop(store, problem, None)
    has_trials = bool(store.snapshot().records)
    if has_trials:
        _check_parameters(Space.from_json(stored["space"]), problem.space)
        _check_geometry(workshop, stored["has_shape"])
    is_current = (
        workshop.survey is not None
        and Space.from_json(stored["space"]).parameters == problem.space.parameters
        and list(stored["space"]) == list(problem.space.names)
        and (has_trials or _still_fits(workshop, problem.space))
    )
    if not (wants_basis and is_current):
        workshop = (
            _surveyed(store, problem, seed) if wants_basis else Workshop(store, problem, None)
        )
        settings["survey"] = workshop.survey
        if not wants_basis and not has_trials:
            _check_buildable(workshop, problem.space)
    changed = _reassessed(workshop, problem, stored)
    with store.writing() as writer:
        writer.set(**settings)
        for record, geometry in changed:
            # The trial is read again, since its result may have come in meanwhile.
            trial = writer.records[record.trial.id].trial
            writer.put(record._replace(trial=replace(trial, measures=record.trial.measures)))
            writer.put_shape(trial.id, geometry)
    return workshop, seed, chosen


def checked_seed(seed: object) -> int:
    if not isinstance(seed, numbers.Integral) or int(seed) < 0:
        raise EigenshapeError(f"The seed must be a whole number from 0 up, not {seed!r:.80}.")
    return int(seed)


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


def _check_geometry(workshop: Workshop, had_shape: bool) -> None:
    """Builds the first and the last of the stored shapes again."""
    assert workshop.problem is not None
    if not had_shape or workshop.problem.shape is None:
        return
    records, with_shapes = workshop.store.snapshot().records, workshop.store.trials_with_shapes()
    for trial_id in {*with_shapes[:1], *with_shapes[-1:]}:
        before = workshop.store.shape(trial_id)
        try:
            now = workshop.geometry(records[trial_id].trial.params)
            is_same = not (before and now) or _is_same(before, now, workshop.basis)
            cause = "has another shape than before"
        except ShapeError as error:
            is_same, cause = False, f"no longer builds as before ({error})"
        if not is_same:
            raise EigenshapeError(
                f"The geometry has changed: the design of trial {trial_id} {cause}. {_ELSEWHERE}"
            )


def _is_same(before: Geometry, now: Geometry, basis: Eigenbasis | None) -> bool:
    if basis is not None:
        return basis.distance(before, now) <= SAME_SHAPE * np.sqrt(basis.variances.sum()) + (
            1e-12 * before.extent
        )
    corners = [np.array([g.nodes.min(axis=0), g.nodes.max(axis=0)]) for g in (before, now)]
    return before.dimension == now.dimension and bool(
        np.abs(corners[0] - corners[1]).max() <= 0.005 * before.extent
    )


def _still_fits(workshop: Workshop, space: Space) -> bool:
    """Whether a design that the basis was fitted to still has the coordinates it had."""
    basis = workshop.basis
    assert basis is not None
    try:
        now = basis.coordinates(workshop.geometry(space.decode(basis.sample_points[0])))
    except ShapeError:
        return False
    gap = np.linalg.norm(now - basis.sample_coordinates[0])
    return bool(gap <= SAME_SHAPE * np.sqrt(basis.variances.sum()))


def _check_buildable(workshop: Workshop, space: Space) -> None:
    """With no basis to fit, a broken shape function would otherwise show only as no design."""
    points = np.random.default_rng(0).random((200, space.columns))
    for params in [space.baseline, *map(space.decode, points)]:
        try:
            workshop.geometry(params)
        except ShapeError as error:
            cause = error
        else:
            return
    raise ShapeError(f"No design could be built. {cause}") from cause


def _surveyed(store: Store, problem: Problem, seed: int) -> Workshop:
    """Each basis gets a file of its own, so that a crash leaves the stored one whole."""
    basis = Eigenbasis.from_space(
        Workshop(store, problem, None).geometry,
        problem.space,
        features=problem.features,
        samples=problem.builds.samples or 1000,
        seed=seed,
        designs=problem.designs,
        interchangeable=problem.interchangeable,
    )
    survey = f"basis-{uuid4().hex[:8]}.npz"
    try:
        basis.save(store.folder / survey)
    except OSError as error:
        raise StoreError(f"Cannot store the basis in {store.folder}: {error}.") from error
    return Workshop(store, problem, survey)


def _reassessed(
    workshop: Workshop, problem: Problem, stored: dict[str, Any]
) -> list[tuple[Record, Geometry | None]]:
    """The trials whose coordinates or measures are out of date, with their shapes."""
    records = workshop.store.snapshot().records
    has_measures = bool(problem.shape_measures or problem.measure_functions)
    gained_shape = bool(records) and problem.shape is not None and not stored["has_shape"]
    changed = []
    for record in records:
        is_stale = record.survey != workshop.survey or gained_shape
        if not (is_stale or has_measures):
            continue
        params, geometry = record.trial.params, workshop.store.shape(record.trial.id)
        try:
            if geometry is None and is_stale:
                geometry = workshop.geometry(params)
            if geometry is None and problem.shape is not None:
                raise ShapeError("It has no shape.")
            built = workshop.assess(params, geometry)
        except ShapeError:
            if is_stale:
                changed.append((Record(record.trial, workshop.survey), geometry))
            continue
        if is_stale or built.measures != record.trial.measures:
            trial = replace(record.trial, measures=built.measures)
            changed.append((Record(trial, workshop.survey, built.coordinates), geometry))
    return changed
