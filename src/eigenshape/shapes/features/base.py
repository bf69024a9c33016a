"""What every feature map offers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np

from eigenshape.arrays import Array, Indices
from eigenshape.geometry import Geometry
from eigenshape.shapes.energies import energy_matrices

MAX_FEATURES = 3_000_000


@dataclass(frozen=True, eq=False)
class FeatureMap(ABC):
    """`weights` (sites,) sum to 1, and `edges` (e, 2) join neighbouring sites.

    `reference` is the shape that the map was laid out on.
    """

    name: ClassVar[str]
    weights: Array
    edges: Indices
    reference: Geometry

    @abstractmethod
    def __call__(self, shape: Geometry) -> Array:
        """The features (sites, width) of a shape."""

    def shape(self, features: Array) -> Geometry | None:
        """A shape with these features, if the map can tell one."""
        return None

    def presented(self, features: Array) -> Array:
        """Features in the form that users know them by."""
        return features[:, 0]

    def outward(self, modes: Array, mean: Array, shape: Geometry) -> Array:
        """How far (q, nodes) each mode moves each node of a shape along its outward normal."""
        return np.zeros((len(modes), len(shape.nodes)))

    def displacements(self, modes: Array) -> Array:
        """The modes as fields (sites, width, q), whose differences along the edges are slopes."""
        return np.moveaxis(modes, 0, -1)

    def energies(self, modes: Array) -> Array:
        return energy_matrices(self.displacements(modes), self.edges)

    def to_arrays(self) -> dict[str, Any]:
        own = {f.name: getattr(self, f.name) for f in fields(self) if f.compare}
        del own["reference"]
        return self.reference.to_arrays() | own

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> Self:
        own = {f.name: arrays[f.name] for f in fields(cls) if f.name in arrays}
        return cls(reference=Geometry.from_arrays(arrays), **own)
