"""What every feature map offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from eigenshape.arrays import Array, Indices


@dataclass(frozen=True, eq=False)
class FeatureMap(ABC):
    """`weights` (sites,) sum to 1, and `edges` (e, 2) join neighbouring sites."""

    name: ClassVar[str]
    weights: Array
    edges: Indices

    @abstractmethod
    def __call__(self, shape: Any) -> Array:
        """The features of a shape. The sites run along the leading axes."""
