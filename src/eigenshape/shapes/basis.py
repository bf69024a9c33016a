"""The eigenbasis: principal components of the features of sampled shapes.

Notation: N samples, q modes, d columns of the unit box, g orders of interchangeable parts.
"""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self
from zipfile import BadZipFile

import numpy as np

from eigenshape.arrays import Array, Mask
from eigenshape.errors import EigenshapeError
from eigenshape.formats.geometry import as_geometry
from eigenshape.geometry import Geometry
from eigenshape.shapes import ripples
from eigenshape.shapes.features import GRIDS, MAPS
from eigenshape.shapes.features.base import FeatureMap
from eigenshape.shapes.features.contour import Contour
from eigenshape.shapes.features.custom import Custom
from eigenshape.shapes.library import library_shapes
from eigenshape.shapes.modes import Truncation, find_modes
from eigenshape.shapes.sampling import Builder, sampled
from eigenshape.shapes.survey import Survey
from eigenshape.space import Space, as_vector
from eigenshape.trial import Params

EXPLAINED = 1 - 1e-5
UNTIED_MODES = 100
"""The most modes by default, where the number of parameters does not bound the rank."""


@dataclass(frozen=True, eq=False, repr=False)
class Eigenbasis:
    """Make one with `fit`, or with `from_shapes`.

    A coordinate is the root mean square displacement that its mode causes, in the shape's units.
    `spectrum` goes on past the kept modes. `hidden` (d,) marks the columns that the shape does not
    show, and `symmetries` (g, q, q) take coordinates to those of the same parts in another order.
    If `noisy`, coordinates jitter with the tessellation, and their finite differences mean nothing.
    """

    feature_map: FeatureMap
    mean: Array
    modes: Array
    spectrum: Array
    energies: Array
    sample_points: Array
    sample_coordinates: Array
    failed_points: Array
    hidden: Mask
    symmetries: Array
    total_variance: float
    noisy: bool
    aliases: dict[str, str]
    failures: dict[str, int]

    @classmethod
    def fit(
        cls,
        outline: Callable[[Any], Any],
        bounds: Any,
        features: Any = None,
        samples: int = 1000,
        seed: int = 0,
        **options: Any,
    ) -> Self:
        """From a shape function of a 1-D array, or of a dict if `bounds` is one.

        `options` are `designs`, `interchangeable`, `explained` and `max_modes`.
        """
        if not callable(outline):
            raise EigenshapeError(
                f"The shape must be a function of the parameters, not {outline!r:.80}. For shapes "
                "that exist already, use Eigenbasis.from_shapes."
            )
        named = isinstance(bounds, Mapping)
        space = Space(bounds) if named else Space.from_bounds(bounds)
        build = outline if named else lambda params: outline(as_vector(params))
        if isinstance(features, str) and features in GRIDS:
            options.setdefault("max_modes", max(UNTIED_MODES, space.columns))
        return cls.from_space(
            build, space, features=features, samples=samples, seed=seed, **options
        )

    @classmethod
    def from_space(
        cls,
        build: Callable[[Params], Any],
        space: Space,
        *,
        features: Any = None,
        samples: int = 1000,
        seed: int = 0,
        designs: Any = None,
        interchangeable: Any = None,
        explained: float = EXPLAINED,
        max_modes: int | None = None,
    ) -> Self:
        limits = Truncation.checked(explained, max_modes, space.columns)
        chosen, builder = sampled(space, samples, seed, designs), Builder(build, space)
        pairs = builder.pairs(chosen)
        survey = Survey(pairs, space, features, interchangeable, None, builder, len(chosen))
        return cls(**find_modes(survey, limits), failures=dict(builder.failures.most_common()))

    @classmethod
    def from_samples(
        cls,
        pairs: Iterable[tuple[Array, Any]],
        space: Space,
        *,
        baseline: Any = None,
        features: Any = None,
        interchangeable: Any = None,
        explained: float = EXPLAINED,
        max_modes: int | None = None,
    ) -> Self:
        """From a stream of points u with their shapes, or None for a failed build."""
        limits = Truncation.checked(explained, max_modes, space.columns)
        survey = Survey(pairs, space, features, interchangeable, baseline)
        return cls(**find_modes(survey, limits), failures={})

    @classmethod
    def from_shapes(
        cls,
        shapes: Any,
        features: Any = None,
        *,
        interchangeable: Any = None,
        explained: float = EXPLAINED,
        max_modes: int | None = None,
    ) -> Self:
        """From shapes that have no parameters: a list of them, or a folder of files."""
        limits = Truncation.checked(explained, max_modes, UNTIED_MODES)
        pairs = (((), shape) for shape in library_shapes(shapes))
        return cls(
            **find_modes(Survey(pairs, None, features, interchangeable), limits), failures={}
        )

    def __repr__(self) -> str:
        return (
            f"<Eigenbasis: {len(self.modes)} modes from {len(self.sample_points)} shapes, "
            f"by {self.feature_map.name}>"
        )

    @property
    def variances(self) -> Array:
        """Of the kept modes (q,), largest first."""
        return self.spectrum[: len(self.modes)]

    @cached_property
    def ironed(self) -> Array | None:
        """The coordinates of the mean shape less its ripples, if its nodes show any."""
        if not isinstance(self.feature_map, Contour):
            return None
        edges, samples = self.feature_map.edges, len(self.sample_coordinates)
        return ripples.ironed(self.mean, self.modes, self.variances, edges, samples)

    @cached_property
    def _projection(self) -> Array:
        return (self.modes * self.feature_map.weights[:, None]).reshape(-1, self.mean.size)

    def features(self, shape: Any) -> Array:
        """(sites, width)."""
        return self.feature_map(as_geometry(shape).relabelled(self.aliases))

    def coordinates(self, shape: Any) -> Array:
        return np.asarray(self._projection @ (self.features(shape) - self.mean).ravel())

    def distance(self, first: Any, second: Any) -> float:
        """The root mean square gap between two shapes' features, dropped modes included."""
        gaps = self.features(first) - self.features(second)
        return float(np.sqrt(self.feature_map.weights @ (gaps**2).sum(axis=1)))

    def transform(self, shapes: Any) -> Array:
        """The coordinates (n, q) of a list of shapes, or (q,) of one shape that is no list."""
        is_stack = isinstance(shapes, np.ndarray) and shapes.ndim == 3
        is_one = isinstance(shapes, str | Mapping | np.ndarray) or not isinstance(shapes, Iterable)
        if is_one and not is_stack:
            return self.coordinates(shapes)
        rows = [self.coordinates(shape) for shape in shapes]
        return np.reshape(rows, (len(rows), len(self.modes)))

    def inverse_transform(self, coordinates: Any) -> Array:
        """Nodes, a grid's field or a function's features, for coordinates (q,) or (n, q).

        Coordinates left out at the end count as zero.
        """
        features = self._features_at(coordinates)
        if features.ndim == 2:
            return self.feature_map.presented(features)
        return np.array([self.feature_map.presented(each) for each in features])

    def shape(self, coordinates: Any) -> Geometry | None:
        """The shape at coordinates (q,), to draw or write. None where the features tell none."""
        return self.feature_map.shape(self._features_at(np.ravel(coordinates)))

    def outward(self, shape: Any) -> Array:
        """How far (q, nodes) a unit of each coordinate moves a shape's nodes outward."""
        geometry = as_geometry(shape).relabelled(self.aliases)
        return self.feature_map.outward(self.modes, self.mean, geometry)

    def _features_at(self, coordinates: Any) -> Array:
        given = np.asarray(coordinates)
        if (
            given.dtype.kind not in "iuf"
            or given.ndim not in (1, 2)
            or (given.shape[-1] > len(self.modes))
        ):
            raise EigenshapeError(
                f"Coordinates are rows of up to {len(self.modes)} numbers, one for each mode, not "
                f"an array of shape {given.shape}."
            )
        return np.asarray(self.mean + np.tensordot(given, self.modes[: given.shape[-1]], axes=1))

    def save(self, path: str | os.PathLike[str]) -> None:
        """As NumPy's .npz, without pickle, and whole or not at all."""
        values = {f.name: getattr(self, f.name) for f in fields(self)[1:]}
        arrays = {name: v for name, v in values.items() if isinstance(v, np.ndarray)}
        facts = {name: v for name, v in values.items() if name not in arrays}
        arrays["facts"] = np.array(json.dumps({"map": self.feature_map.name, **facts}))
        everything: dict[str, Any] = self.feature_map.to_arrays() | arrays
        partial = Path(f"{path}.{os.getpid()}.partial")
        try:
            with partial.open("wb") as file:
                np.savez(file, **everything)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    @classmethod
    def load(cls, path: str | os.PathLike[str], features: Any = None) -> Self:
        """A basis that was fitted with a feature function needs it again as `features`."""
        try:
            with Path(path).open("rb") as file, np.load(file) as arrays:
                facts = json.loads(str(arrays["facts"]))
                name = facts.pop("map")
                feature_map = (Custom if name == Custom.name else MAPS[name]).from_arrays(arrays)
                facts |= {f.name: arrays[f.name] for f in fields(cls)[1:] if f.name not in facts}
        except (OSError, ValueError, KeyError, EOFError, BadZipFile) as error:
            raise EigenshapeError(f"Cannot read a basis from {path}: {error}") from error
        if isinstance(feature_map, Custom) and callable(features):
            feature_map = replace(feature_map, function=features)
        return cls(feature_map, **facts)
