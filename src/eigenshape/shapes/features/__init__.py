"""Feature maps: a shape becomes a fixed number of values at fixed sites."""

from collections.abc import Sequence
from typing import Any

from eigenshape.errors import EigenshapeError, suggestion
from eigenshape.geometry import Geometry
from eigenshape.shapes.features.base import FeatureMap
from eigenshape.shapes.features.contour import Contour
from eigenshape.shapes.features.custom import Custom
from eigenshape.shapes.features.grid import Grid, Indicator, SignedDistance
from eigenshape.shapes.features.probes import Probes

GRIDS: dict[str, type[Grid]] = {kind.name: kind for kind in (SignedDistance, Indicator)}
MAPS: dict[str, type[FeatureMap]] = {"contour": Contour, "probes": Probes, **GRIDS}


def check_features(features: Any) -> None:
    if not (features is None or callable(features) or str(features) in MAPS):
        raise EigenshapeError(
            f"`features` is the name of a feature map or a function, not {features!r:.80}. "
            + suggestion(str(features), MAPS)
        )


def lay_out(
    features: Any, reference: Geometry, shapes: Sequence[Geometry], corresponding: bool
) -> FeatureMap:
    """The map that the user asked for, or else the one that suits these shapes."""
    if callable(features):
        return Custom.fit(features, reference)
    if features in GRIDS:
        return GRIDS[features].fit([reference, *shapes])
    if features == "contour" or (features is None and corresponding):
        return Contour.fit(shapes, strict=features is not None)
    return Probes.fit(reference, shapes)
