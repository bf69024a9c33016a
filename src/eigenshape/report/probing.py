"""Tries out a problem's geometry: what builds, how fast, and what each parameter does."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import scipy

from eigenshape.arrays import Array
from eigenshape.errors import ShapeError
from eigenshape.geometry import Geometry
from eigenshape.problem import Problem
from eigenshape.search.designs import Designs
from eigenshape.search.situation import Built
from eigenshape.space import Space
from eigenshape.study.base import BaseStudy
from eigenshape.study.cad.sources import Function
from eigenshape.trial import Params

DESIGNS, SHOWN = 400, 12
SECONDS = 5.0
"""Sampling ends after this long, though not before two designs are tried."""

WEAK, ALIKE = 0.005, 0.998
"""A parameter's effect as a share of the largest, and the cosine between two effects."""


@dataclass
class Sample:
    """Designs tried at random. `broken` counts the valid ones that break each cheap constraint."""

    tried: int = 0
    admissible: int = 0
    failures: list[str] = field(default_factory=list)
    broken: Counter[str] = field(default_factory=Counter)
    valid: list[Params] = field(default_factory=list)


def sample(study: BaseStudy) -> Sample:
    """Slow CAD and exported shapes are judged by the builds that the study already has."""
    workshop, found, deadline = study.workshop, Sample(), time.monotonic() + SECONDS
    logged = workshop.log if workshop.is_emulated else []
    for build in logged or map(workshop.logged, _random_designs(study)):
        found.tried += 1
        try:
            broken = broken_by(study, build.params, workshop.recalled(build))
        except ShapeError as error:
            found.failures.append(str(error))
        else:
            found.valid.append(build.params)
            found.broken.update(broken)
            found.admissible += not broken
        if not logged and found.tried >= 2 and time.monotonic() > deadline:
            break
    return found


def shapes(study: BaseStudy, valid: list[Params]) -> list[Geometry]:
    return [shape for params in valid[:SHOWN] if (shape := study.workshop.geometry(params))]


def build_seconds(problem: Problem, valid: list[Params]) -> float | None:
    """The median of up to nine builds, past any cache. Of slow CAD, one will do."""
    seconds: list[float] = []
    for params in valid[:9]:
        if not callable(problem.shape) or sum(seconds) > 1:
            break
        start = time.perf_counter()
        Function(problem.shape).attempt(params)
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)) if seconds else None


def _random_designs(study: BaseStudy) -> Iterator[Params]:
    points = np.random.default_rng([study.seed, 1]).random((DESIGNS, study.space.columns))
    return map(study.space.decode, points)


def broken_by(study: BaseStudy, params: Params, built: Built) -> set[str]:
    """The cheap constraints that a design does not meet."""
    return {constraint.text for constraint in study.goals.broken(params | built.measures)}


@dataclass(frozen=True)
class Roles:
    """`sizes` are the parameters' effects on the shape, as shares of the largest."""

    sizes: dict[str, float] = field(default_factory=dict)
    dead: list[str] = field(default_factory=list)
    weak: list[str] = field(default_factory=list)
    duplicates: list[list[str]] = field(default_factory=list)


def roles(study: BaseStudy) -> Roles:
    """By finite differences at three designs, since one alone may be a special case."""
    designs, space, basis = Designs(study.situation()), study.space, study.basis
    if basis is None or has_too_few_shapes(study):
        return Roles()
    if not (centres := list(islice(filter(None, map(designs.of, _random_designs(study))), 3))):
        return Roles()
    slopes = np.array([designs.tangent(c.u, c.row).slopes[:, designs.coordinates] for c in centres])
    lengths = np.linalg.norm(slopes, axis=2)
    effects = np.sqrt((lengths**2).mean(axis=0))
    effects /= effects.max() or 1
    columns = _columns(space)
    sizes = {name: float(effects[place].max()) for name, place in columns.items()}
    dead = [name for name, place in columns.items() if basis.hidden[place].all()]
    weak = [name for name, size in sizes.items() if size < WEAK and name not in dead]
    numbers = list(space.numbers)
    strong = [column for column, name in enumerate(numbers) if name not in dead + weak]
    groups = _parallel(slopes[:, strong] / np.maximum(lengths[:, strong, None], 1e-300))
    return Roles(sizes, dead, weak, [[numbers[strong[i]] for i in group] for group in groups])


def has_too_few_shapes(study: BaseStudy) -> bool:
    """Whether they cannot tell one parameter's effect from another's."""
    if study.basis is None or not study.workshop.is_emulated:
        return False
    return len(study.basis.sample_points) < min(study.space.columns + 10, study.space.size)


def _columns(space: Space) -> dict[str, slice]:
    return {name: slice(i, i + 1) for i, name in enumerate(space.numbers)} | space.choices


def _parallel(directions: Array) -> list[list[int]]:
    """Groups of the unit vectors (designs, parameters, modes) that are parallel at every design."""
    alike = (np.abs(directions @ directions.transpose(0, 2, 1)) > ALIKE).all(axis=0)
    count, labels = scipy.sparse.csgraph.connected_components(alike, directed=False)
    groups = [np.flatnonzero(labels == label).tolist() for label in range(count)]
    return [group for group in groups if len(group) > 1]
