"""Tries out a problem's geometry: what builds, how fast, and what each parameter does."""

import time
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import scipy

from eigenshape.arrays import Array
from eigenshape.errors import ShapeError
from eigenshape.goals import as_entries
from eigenshape.parameters import Real
from eigenshape.search.designs import Designs
from eigenshape.search.situation import Built
from eigenshape.shapes.geometry import Geometry
from eigenshape.space import Space
from eigenshape.study.base import BaseStudy
from eigenshape.trial import Params

DESIGNS, SHOWN = 400, 12
SECONDS = 5.0
"""Sampling ends after this long, though not before two designs are built."""

WEAK, ALIKE = 0.005, 0.998
"""A parameter's effect as a share of the largest, and the cosine between two effects."""


@dataclass
class Sample:
    """Designs tried at random. `broken` counts the valid ones that break each cheap constraint."""

    tried: int = 0
    admissible: int = 0
    seconds: list[float] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    broken: Counter[str] = field(default_factory=Counter)
    valid: list[Params] = field(default_factory=list)
    shapes: list[Geometry] = field(default_factory=list)


def sample(study: BaseStudy) -> Sample:
    found, deadline = Sample(), time.monotonic() + SECONDS
    points = np.random.default_rng([study.seed, 1]).random((DESIGNS, study.space.columns))
    for params in map(study.space.decode, points):
        if found.tried >= 2 and time.monotonic() > deadline:
            break
        found.tried += 1
        start = time.perf_counter()
        try:
            geometry, built = study.workshop.make(params)
        except ShapeError as error:
            found.failures.append(str(error))
            continue
        found.seconds.append(time.perf_counter() - start)
        found.valid.append(params)
        found.shapes += [geometry] if geometry and len(found.shapes) < SHOWN else []
        found.broken.update(broken := broken_by(study, params, built))
        found.admissible += not broken
    return found


def broken_by(study: BaseStudy, params: Params, built: Built) -> set[str]:
    """The cheap constraints that a design does not meet."""
    known, broken = params | built.measures, set()
    for constraint in study.goals.constraints:
        if constraint.cheap:
            values = {name: as_entries(known[name], name) for name in constraint.formula.names}
            if not (constraint.margins(values) >= 0).all():
                broken.add(constraint.text)
    return broken


@dataclass(frozen=True)
class Roles:
    """`sizes` are the parameters' effects on the shape, as shares of the largest."""

    sizes: dict[str, float] = field(default_factory=dict)
    dead: list[str] = field(default_factory=list)
    weak: list[str] = field(default_factory=list)
    duplicates: list[list[str]] = field(default_factory=list)


def roles(study: BaseStudy, valid: list[Params]) -> Roles:
    """By finite differences at three designs, since one alone may be a special case."""
    designs, space, basis = Designs(study.situation()), study.space, study.basis
    centres = [design for params in valid[:3] if (design := designs.of(params))]
    if basis is None or not centres:
        return Roles()
    slopes = np.array([designs.tangent(c.u, c.row).slopes[:, designs.coordinates] for c in centres])
    lengths = np.linalg.norm(slopes, axis=2)
    effects = np.sqrt((lengths**2).mean(axis=0))
    effects /= effects.max() or 1
    columns = _columns(space)
    sizes = {name: float(effects[place].max()) for name, place in columns.items()}
    dead = [name for name, place in columns.items() if basis.hidden[place].all()]
    weak = [name for name, size in sizes.items() if size < WEAK and name not in dead]
    numbers = list(columns)[: space.ordered]
    strong = [column for column, name in enumerate(numbers) if name not in dead + weak]
    groups = _parallel(slopes[:, strong] / np.maximum(lengths[:, strong, None], 1e-300))
    return Roles(sizes, dead, weak, [[numbers[strong[i]] for i in group] for group in groups])


def _columns(space: Space) -> dict[str, slice]:
    numbers = [n for n, p in space.parameters.items() if isinstance(p, Real) and p.levels > 1]
    return {name: slice(i, i + 1) for i, name in enumerate(numbers)} | space.choices


def _parallel(directions: Array) -> list[list[int]]:
    """Groups of the unit vectors (designs, parameters, modes) that are parallel at every design."""
    alike = (np.abs(directions @ directions.transpose(0, 2, 1)) > ALIKE).all(axis=0)
    count, labels = scipy.sparse.csgraph.connected_components(alike, directed=False)
    groups = [np.flatnonzero(labels == label).tolist() for label in range(count)]
    return [group for group in groups if len(group) > 1]
