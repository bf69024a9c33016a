"""Refuses at the first shapes what would otherwise show only when all the samples are built."""

from typing import Any

from eigenshape.geometry import Geometry
from eigenshape.shapes.features import GRIDS, check_features, lay_out
from eigenshape.shapes.features.contour import same_nodes
from eigenshape.shapes.features.layout import check_kind
from eigenshape.shapes.skin import libigl


class Vetting:
    """Call it with each shape as it is built. A map is laid out here only to see if it refuses."""

    def __init__(self, features: Any) -> None:
        check_features(features)
        self._features = features
        self._first: Geometry | None = None

    def __call__(self, shape: Geometry) -> None:
        features = self._features
        if self._first is None:
            self._first = shape
            if callable(features) or features in GRIDS:
                lay_out(features, shape, [], corresponding=False)
        check_kind(shape, self._first)
        has_changed = not same_nodes(shape, self._first)
        if features == "contour" and has_changed:
            lay_out(features, self._first, [self._first, shape], corresponding=True)
        if shape.is_mesh and (features == "probes" or (features is None and has_changed)):
            libigl()
