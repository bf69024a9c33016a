"""Whether CAD still builds what it built before.

Two builds of one design can differ by their tessellation. So where a fresh build seems to differ
from the stored one, a second shows how much of that is noise.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from eigenshape.errors import ShapeError
from eigenshape.geometry import Geometry
from eigenshape.shapes.skin import Skin
from eigenshape.study.cad.sources import Cached, Exported
from eigenshape.study.workshop import Workshop
from eigenshape.trial import Params

SAME_SHAPE, SAME_EXPORT, SAME_SIZE = 0.02, 0.1, 0.002
"""What passes in any case: as a share of the spread between designs or, with no basis, of size."""

NOISES = 4


def difference(workshop: Workshop, params: Params, before: Geometry) -> str | None:
    """What is amiss with a design when it is built afresh."""
    return _difference(workshop, params, partial(_distance, workshop, before))


def _difference(workshop: Workshop, params: Params, gap: Callable[[Geometry], float]) -> str | None:
    basis, first = workshop.basis, None
    share = SAME_EXPORT if isinstance(workshop.source, Exported) else SAME_SHAPE
    for _ in range(2):
        try:
            if (now := workshop.rebuilt(params)) is None:
                return None
            allowed = share * np.sqrt(basis.variances.sum()) if basis else SAME_SIZE * now.extent
            allowed += NOISES * _distance(workshop, first, now) if first else 1e-12 * now.extent
            if gap(now) <= allowed:
                with suppress(ShapeError):
                    workshop.note(params, now)
                return None
            first, cause = now, "has another shape than before"
        except ShapeError as error:
            cause = f"no longer builds as before ({error})"
    return cause


def _distance(workshop: Workshop, first: Geometry, second: Geometry) -> float:
    return workshop.basis.distance(first, second) if workshop.basis else _gap(first, second)


def _gap(first: Geometry, second: Geometry) -> float:
    """The root mean square distance between two surfaces, each way."""
    if (first.dimension, first.is_mesh) != (second.dimension, second.is_mesh):
        return np.inf
    if np.array_equal(first.nodes, second.nodes):
        return 0.0
    skins = Skin.of(first), Skin.of(second)
    gaps = [b.nearest(p := a.scatter(500)[0]) - p for a, b in (skins, skins[::-1])]
    return float(np.sqrt(np.mean(np.sum(np.concatenate(gaps) ** 2, axis=1))))


def survey_holds(workshop: Workshop) -> bool:
    """Whether a sample still has the coordinates or, with no basis, the measures that it had."""
    build = next((build for build in reversed(workshop.log) if build.error is None), None)
    if build is None:
        return False

    def gap(now: Geometry) -> float:
        coordinates, measures = workshop.assess(build.params, now)
        if workshop.basis is not None:
            return float(np.linalg.norm(coordinates - np.asarray(build.coordinates)))
        pairs = [(old, measures[name]) for name, old in build.measures.items() if name in measures]
        return now.extent * max((abs(a - b) / (abs(a) or 1) for a, b in pairs), default=np.inf)

    return _difference(workshop, build.params, gap) is None


def cache_holds(cad: Cached, designs: Sequence[Params]) -> bool:
    """Whether the shapes that an interrupted survey left are those of the present CAD."""
    kept = ((params, shape) for params in designs[1:] if (shape := cad.cache.get(params)))
    if (found := next(kept, None)) is None:
        return False
    params, before = found
    try:
        if not (gap := _gap(before, first := cad.function(params))):
            return True
        return gap <= NOISES * _gap(first, cad.function(params))
    except ShapeError as error:
        raise ShapeError(
            f"CAD no longer builds a design that it built before. Mend that or, if the "
            f"model has changed, delete {cad.cache.folder}. {error}"
        ) from error
