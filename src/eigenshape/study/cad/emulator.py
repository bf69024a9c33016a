"""What a design's build would show, predicted from the builds so far."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from eigenshape.arrays import Array
from eigenshape.space import Space
from eigenshape.store import Build
from eigenshape.study.cad.regression import Regression, Smoothness
from eigenshape.study.cad.validity import Validity
from eigenshape.trial import Outputs

MOST_BUILDS = 800
"""Of more, the earliest are kept for the whole box, and the latest for where the search is."""

RECENT = 5


class Emulator:
    """A pure function of its builds. `measures` names those of the shape.

    With a `parent`, it takes over the lengths that the parent fitted, which is most of the work.
    """

    def __init__(
        self,
        builds: Sequence[Build],
        space: Space,
        measures: Sequence[str],
        parent: Emulator | None = None,
    ) -> None:
        placed = [build for build in builds if not space.unencoded(build.params)]
        most = max(MOST_BUILDS, 4 * space.columns)
        if len(placed) > most:
            placed = placed[: most * 2 // 3] + placed[-(most // 3) :]
        self._names, self._parent = measures, parent
        points = [space.encode(build.params) for build in placed]
        self._points = np.reshape(points, (len(placed), space.columns))
        self._valid = np.array([build.error is None for build in placed], dtype=bool)
        valid = [build for build in placed if build.error is None]
        self._values = [
            np.array([build.coordinates for build in valid]),
            *(np.array([[build.measures[name]] for build in valid]) for name in measures),
        ]

    @cached_property
    def _smoothness(self) -> list[Smoothness | None]:
        if self._parent is not None:
            return self._parent._smoothness
        points = self._points[self._valid]
        return [Smoothness.fit(points, values) if values.size else None for values in self._values]

    @cached_property
    def _regressions(self) -> list[Regression | None]:
        pairs = zip(self._values, self._smoothness, strict=True)
        return [fit and Regression(self._points[self._valid], values, fit) for values, fit in pairs]

    @cached_property
    def _validity(self) -> Validity | None:
        is_mixed = self._valid.any() and not self._valid.all()
        return Validity(self._points, self._valid) if is_mixed else None

    def coordinates(self, u: Array) -> Array:
        return regression(u) if (regression := self._regressions[0]) else np.empty(0)

    def measures(self, u: Array) -> Outputs:
        pairs = zip(self._names, self._regressions[1:], strict=True)
        return {name: float(regression(u)[0]) for name, regression in pairs if regression}

    def misses(self) -> dict[str, float]:
        """How far off each measure has lately been."""
        pairs = zip(self._names, self._regressions[1:], strict=True)
        return {name: float(np.sqrt(np.mean(r.misses[-RECENT:] ** 2))) for name, r in pairs if r}

    def allows(self, u: Array, caution: int) -> bool:
        return self._validity is None or self._validity.allows(u, caution)
