"""CAD that fails to rebuild often says nothing, and exports the shape that it had before.

Equal shapes can also be right, where the designs differ only in what the shape does not show.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from eigenshape.arrays import Array, Mask
from eigenshape.errors import ShapeError
from eigenshape.geometry import Geometry
from eigenshape.space import Space
from eigenshape.store import Build
from eigenshape.trial import Params

REPEATED = "CAD exported the very shape of another design, so it did not rebuild this one."

RESOLUTION = 0.001
"""CAD may round away a smaller change, as a share of a parameter's range."""


class Rechecked:
    """For quick builds: a shape that equals the one before is built again after a different one."""

    def __init__(self, build: Callable[[Params], Geometry]) -> None:
        self._build = build
        self._last: tuple[Params, Geometry] | None = None
        self._other: Params | None = None

    def __call__(self, params: Params) -> Geometry:
        shape = self._build(params)
        if self._last and not np.array_equal(shape.nodes, self._last[1].nodes):
            self._other = self._last[0]
        elif self._last and self._other and params != self._last[0]:
            between = self._build(self._other)
            if np.array_equal(self._build(params).nodes, between.nodes):
                self._last, self._other = (self._other, between), self._last[0]
                raise ShapeError(REPEATED)
        self._last = dict(params), shape
        return shape


def repeats_among(
    digests: Sequence[str | None], points: Array, space: Space, workers: int
) -> set[int]:
    """Which of some random designs, in the order of building, got the shape of another."""
    groups = defaultdict(list)
    for index, digest in enumerate(digests):
        if digest:
            groups[digest].append(index)
    # A shape that is left over comes again at once. One that is right comes again at any time.
    returning = [g for g in groups.values() if np.diff(g).max(initial=0) >= 2 * workers]
    if len(returning) > 1 or (len(groups) <= 4 and not space.continuous.all()):
        return set()
    repeats = {index for group in groups.values() for index in group[1:]}
    for group in returning:
        # Either a setting that switches the rest off, or a saved model that CAD falls back to.
        if space.columns <= 2 or not np.ptp(points[group][:, ~space.continuous], axis=0).all():
            repeats -= set(group)
        elif group[0]:
            repeats.add(group[0])
    return repeats


class Sightings:
    """For slow builds: the design that each shape belongs to, unless the samples share shapes."""

    def __init__(self, builds: Sequence[Build], space: Space, hidden: Mask) -> None:
        self._space, self._shown = space, ~hidden
        valid = [build for build in builds if build.digest and not build.error]
        self._owners = {build.digest: build.params for build in valid}
        counts = Counter(build.digest for build in valid)
        self._shared = {digest for digest, count in counts.items() if count > 1}

    def check(self, params: Params, shape: Geometry) -> None:
        digest = shape.digest()
        if len(self._shared) > 1 or digest in self._shared:
            return
        owner = self._owners.setdefault(digest, params)
        changes = np.abs(self._space.encode(params) - self._space.encode(owner))
        if (changes[self._shown] > RESOLUTION).any():
            raise ShapeError(REPEATED)
