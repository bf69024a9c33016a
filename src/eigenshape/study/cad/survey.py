"""The builds that a study starts with, and the basis that they give."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError, ShapeError
from eigenshape.evaluate.progress import display
from eigenshape.geometry import Geometry, MalformedShape
from eigenshape.problem import Problem
from eigenshape.shapes.basis import Eigenbasis
from eigenshape.shapes.measures import BUILT_IN
from eigenshape.shapes.symmetry import part_groups
from eigenshape.shapes.vetting import Vetting
from eigenshape.store import Build
from eigenshape.study.cad.regression import MOST_FITTED
from eigenshape.study.cad.repeats import REPEATED, repeats_among
from eigenshape.study.cad.sources import Cached
from eigenshape.trial import Outputs, Params

QUICK_SAMPLES = 1000
HOPELESS = 30
"""A survey of slow CAD ends if so many designs fail before any is built."""

ShapeOf = Callable[[Params], Geometry | None]


class Surveyed(NamedTuple):
    basis: Eigenbasis | None
    builds: list[Build]


def shape_measures(problem: Problem, geometry: Geometry | None) -> Outputs:
    return {name: BUILT_IN[name](geometry) for name in problem.shape_measures}


def failed(params: Params, error: ShapeError) -> Build:
    cause = str(error).encode(errors="backslashreplace").decode()
    return Build(params, None, {}, error=cause[:1000] or "The design cannot be built.")


def quick_survey(source: ShapeOf, problem: Problem, seed: int) -> Surveyed:
    """Only the first builds are logged: enough for an emulator."""
    space, builds = problem.space, list[Build]()

    def build(params: Params) -> Geometry | None:
        if len(builds) >= max(MOST_FITTED, 4 * space.columns):
            return source(params)
        try:
            geometry = source(params)
            builds.append(Build(params, None, shape_measures(problem, geometry)))
        except ShapeError as error:
            builds.append(failed(params, error))
            raise
        return geometry

    basis = Eigenbasis.from_space(
        build,
        space,
        features=problem.features,
        samples=problem.builds.samples or QUICK_SAMPLES,
        seed=seed,
        designs=problem.designs,
        interchangeable=problem.interchangeable,
    )
    # The basis builds a few designs besides its samples, and those have no coordinates.
    placed = dict(zip(map(_rounded, basis.sample_points), basis.sample_coordinates, strict=True))
    builds = [b._replace(coordinates=placed.get(_rounded(space.encode(b.params)))) for b in builds]
    known = {space.key(b.params): b for b in builds if b.error or b.coordinates is not None}
    return Surveyed(basis, list(known.values()))


def _rounded(u: Array) -> bytes:
    return (np.round(u, 9) + 0.0).tobytes()


def slow_survey(cad: Cached, problem: Problem, designs: list[Params], fit: bool) -> Surveyed:
    """Everything is built first, so that the basis sees no shape that was left over."""
    digests = list(_digests(cad, problem, designs, fit))
    space = problem.space
    if len(set(filter(None, digests))) == 1 < sum(map(bool, digests)) and fit:
        cad.cache.clear()
        raise EigenshapeError(
            f"CAD exported one and the same shape for {len(designs)} different designs. Make sure "
            "that it takes the parameters, rebuilds the model and writes the file anew."
        )
    points = np.array([space.encode(params) for params in designs])
    stale = {space.key(designs[i]) for i in repeats_among(digests, points, space, cad.workers)}

    def source(params: Params) -> Geometry:
        if space.key(params) in stale:
            raise ShapeError(REPEATED)
        return cad(params)

    return survey_of(source, problem, designs, digests, fit)


def _digests(
    cad: Cached, problem: Problem, designs: list[Params], fit: bool
) -> Iterator[str | None]:
    """Stops as soon as more builds would be in vain."""
    good, failures, streak = None, 0, 0
    vet = Vetting(problem.features)
    with display(None, len(designs)) as show, closing(cad.attempts(designs)) as attempts:
        for done, (params, attempt) in enumerate(zip(designs, attempts, strict=True), 1):
            if isinstance(attempt, MalformedShape):
                raise attempt
            if isinstance(attempt, Geometry):
                if good is None:
                    observed(cad, problem, params)  # raises for a measure that suits no such shape
                if fit and done == 1:  # the baseline, whose parts `interchangeable` names
                    part_groups(problem.interchangeable, attempt)
                if fit:
                    vet(attempt)
                good, failures, streak = params, failures + streak, 0
            elif (streak := streak + 1) == HOPELESS and good is None:
                raise ShapeError(f"None of {HOPELESS} designs could be built. {attempt}")
            elif good and _is_unlikely(streak, failures, done - streak):
                _check_alive(cad, good)
            if show:
                show(done, f"shapes, {failures + streak} failed")
            yield attempt.digest() if isinstance(attempt, Geometry) else None


def _is_unlikely(streak: int, failures: int, builds: int) -> bool:
    """Of so many failures in a row, after `failures` among `builds`. Only every fifth is judged."""
    return streak % 5 == 0 and ((failures + 1) / (builds + 2)) ** streak < 1e-3


def _check_alive(cad: Cached, good: Params) -> None:
    """A lost licence must not pass for invalid designs."""
    if isinstance(error := cad.function.attempt(good), ShapeError):
        raise EigenshapeError(
            f"CAD has stopped working: it no longer builds a design that it built before. Mend "
            f"that and run again; the shapes built so far are kept. {error}"
        )


def survey_of(
    source: ShapeOf,
    problem: Problem,
    designs: Sequence[Params],
    digests: Sequence[str | None],
    fit: bool,
) -> Surveyed:
    """Of given designs, whose shapes are read one at a time."""
    space, builds = problem.space, []

    def pairs() -> Iterator[tuple[Array, Geometry | None]]:
        for params, digest in zip(designs, digests, strict=True):
            geometry, build = observed(source, problem, params)
            builds.append(build._replace(digest=digest))
            yield space.encode(params), geometry
        if (built := sum(build.error is None for build in builds)) < min(2, len(builds)):
            raise ShapeError(
                f"Only {built} of {len(builds)} designs could be built. Mend CAD or narrow the "
                f"bounds. Most often: {failures().most_common(1)[0][0]}"
            )

    def failures() -> Counter[str]:
        return Counter(build.error[:300] for build in builds if build.error)

    if not fit:
        for _ in pairs():
            pass
        return Surveyed(None, builds)
    basis = Eigenbasis.from_samples(
        pairs(),
        space,
        baseline=observed(source, problem, space.baseline)[0],
        features=problem.features,
        interchangeable=problem.interchangeable,
    )
    rows = iter(basis.sample_coordinates)
    placed = [b if b.error else b._replace(coordinates=next(rows)) for b in builds]
    return Surveyed(replace(basis, failures=dict(failures().most_common())), placed)


def observed(source: ShapeOf, problem: Problem, params: Params) -> tuple[Geometry | None, Build]:
    try:
        geometry = source(params)
        measures = shape_measures(problem, geometry) if geometry else {}
    except MalformedShape:
        raise
    except ShapeError as error:
        return None, failed(params, error)
    return geometry, Build(params, np.empty(0), measures)
