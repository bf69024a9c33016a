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
from eigenshape.shapes.sampling import sampled_designs
from eigenshape.space import Space
from eigenshape.store import Build
from eigenshape.study.cad.regression import MOST_FITTED
from eigenshape.study.cad.repeats import REPEATED, repeats_among
from eigenshape.study.cad.sources import Cached
from eigenshape.threads import one_thread
from eigenshape.trial import Outputs, Params

QUICK_SAMPLES = 1000
HOPELESS = 30
"""A survey of slow CAD ends if so many designs fail before any is built."""

Source = Callable[[Params], Geometry | None]


class Surveyed(NamedTuple):
    basis: Eigenbasis | None
    builds: list[Build]


def shape_measures(problem: Problem, geometry: Geometry | None) -> Outputs:
    return {name: BUILT_IN[name](geometry) for name in problem.shape_measures}


def failed(params: Params, error: ShapeError) -> Build:
    cause = str(error).encode(errors="backslashreplace").decode()
    return Build(params, None, {}, error=cause[:1000] or "The design cannot be built.")


def slow_designs(problem: Problem, seed: int) -> list[Params]:
    """The baseline and the samples, each once."""
    space = problem.space
    free = sum(parameter.levels > 1 for parameter in space.parameters.values())
    count = problem.builds.samples or 5 * free + 50
    if problem.designs is None:
        samples = list(map(space.decode, _balanced(count - 1, space.columns, seed)))
    else:
        samples = sampled_designs(space, count - 1, seed, problem.designs)
    return list({space.key(params): params for params in [space.baseline, *samples]}.values())


def _balanced(count: int, columns: int, seed: int) -> Array:
    """A Latin hypercube whose columns are all but uncorrelated.

    Among so few random designs, chance correlations would mix the modes and skew their variances.
    """
    points = np.random.default_rng(seed).random((count, columns))
    with one_thread():
        for _round in range(5):
            left, _, right = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
            points = (np.argsort(np.argsort(left @ right, axis=0), axis=0) + 0.5) / count
    return points


def reusing(
    designs: list[Params], earlier: Sequence[Build], before: Space, now: Space
) -> list[Params]:
    """Samples within the earlier bounds give way to earlier samples, so all stay uniform."""
    spare = [b.params for b in earlier[:0:-1] if now.contains(b.params)]
    kept = [spare.pop() if spare and before.contains(p) else p for p in designs[1:]]
    return list({now.key(params): now.checked(params) for params in [designs[0], *kept]}.values())


def quick_survey(source: Source, problem: Problem, seed: int) -> Surveyed:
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
    digests = list(_digests(cad, designs))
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


def _digests(cad: Cached, designs: list[Params]) -> Iterator[str | None]:
    good, failures, streak = None, 0, 0
    with display(None, len(designs)) as show, closing(cad.attempts(designs)) as attempts:
        for done, (params, attempt) in enumerate(zip(designs, attempts, strict=True), 1):
            if isinstance(attempt, MalformedShape):
                raise attempt
            if isinstance(attempt, Geometry):
                good, failures, streak = params, failures + streak, 0
            elif (streak := streak + 1) == HOPELESS and good is None:
                raise ShapeError(f"None of {HOPELESS} designs could be built. {attempt}")
            elif (
                good and streak % 5 == 0 and ((failures + 1) / (done - streak + 2)) ** streak < 1e-3
            ):
                _check_alive(cad, good)
            if show:
                show(done, f"shapes, {failures + streak} failed")
            yield attempt.digest() if isinstance(attempt, Geometry) else None


def _check_alive(cad: Cached, good: Params) -> None:
    """After unlikely many failures. A lost licence must not pass for invalid designs."""
    if isinstance(error := cad.function.attempt(good), ShapeError):
        raise EigenshapeError(
            f"CAD has stopped working: it no longer builds a design that it built before. Mend "
            f"that and run again; the shapes built so far are kept. {error}"
        )


def survey_of(
    source: Source,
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


def observed(source: Source, problem: Problem, params: Params) -> tuple[Geometry | None, Build]:
    try:
        geometry = source(params)
        measures = shape_measures(problem, geometry) if geometry else {}
    except MalformedShape:
        raise
    except ShapeError as error:
        return None, failed(params, error)
    return geometry, Build(params, np.empty(0), measures)
