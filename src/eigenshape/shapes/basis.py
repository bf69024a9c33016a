"""The eigenbasis: principal components of the features of sampled shapes.

Notation: N samples, D features, q modes, d columns of the unit box.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from eigenshape.arrays import Array, Mask
from eigenshape.errors import ShapeError
from eigenshape.shapes.energies import energy_matrices
from eigenshape.shapes.features.contour import Contour
from eigenshape.shapes.geometry import Geometry, as_geometry
from eigenshape.space import Space, as_vector
from eigenshape.trial import Params


@dataclass(frozen=True, eq=False, repr=False)
class Eigenbasis:
    feature_map: Contour
    mean: Array
    modes: Array
    spectrum: Array
    energies: Array
    sample_points: Array
    sample_coordinates: Array
    hidden: Mask
    symmetries: Array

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
        named = isinstance(bounds, Mapping)
        space = Space(bounds) if named else Space.from_bounds(bounds)
        build = outline if named else lambda params: outline(as_vector(params))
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
        explained: float = 1 - 1e-5,
        max_modes: int | None = None,
    ) -> Self:
        points, shapes, cause = [], [], None
        for u in space.snap(np.random.default_rng(seed).random((samples, space.columns))):
            try:
                shape = build(space.decode(u))
            except Exception as error:
                cause = error
                continue
            points.append(u)
            shapes.append(as_geometry(shape))
        if len(shapes) < max(2, samples // 100):
            raise ShapeError(
                f"Only {len(shapes)} of {samples} sampled designs could be built: {cause!r}"
            ) from cause
        feature_map = Contour.fit(shapes[:32])
        table = np.array([feature_map(shape) for shape in shapes])
        mean = table.mean(axis=0)
        root = np.repeat(np.sqrt(feature_map.weights), mean.shape[1])
        centred = (table - mean).reshape(len(table), -1) * root
        values, vectors = np.linalg.eigh(centred.T @ centred / len(table))
        spectrum, vectors = np.maximum(values[::-1], 0), vectors[:, ::-1]
        count = int(np.searchsorted(np.cumsum(spectrum), explained * spectrum.sum())) + 1
        count = min(
            count,
            max_modes or space.columns,
            int((spectrum > 1e-26 * np.abs(mean).max() ** 2).sum()),
        )
        vectors = vectors[:, :count]
        vectors = vectors * np.sign(np.random.default_rng(0).normal(size=len(vectors)) @ vectors)
        modes = (vectors / root[:, None]).T.reshape(count, *mean.shape)
        hidden = np.ones(space.columns, dtype=bool)
        for u, nodes in zip(points[:4], table, strict=False):
            for column in np.flatnonzero(hidden):
                moved = u.copy()
                moved[column] = 1.01 * (u[column] < 0.5)
                try:
                    hidden[column] = np.array_equal(feature_map(build(space.decode(moved))), nodes)
                except Exception:
                    hidden[column] = False
        energies = energy_matrices(np.moveaxis(modes, 0, -1), feature_map.edges)
        return cls(
            feature_map,
            mean,
            modes,
            spectrum,
            energies,
            np.array(points),
            centred @ vectors,
            hidden,
            np.eye(count)[None],
        )

    @property
    def variances(self) -> Array:
        return self.spectrum[: len(self.modes)]

    @cached_property
    def _projection(self) -> Array:
        return (self.modes * self.feature_map.weights[:, None]).reshape(-1, self.mean.size)

    def coordinates(self, shape: Any) -> Array:
        return self._projection @ (self.feature_map(shape) - self.mean).ravel()

    def distance(self, first: Any, second: Any) -> float:
        """The root mean square gap between two shapes' features, dropped modes included."""
        gaps = self.feature_map(first) - self.feature_map(second)
        return float(np.sqrt(self.feature_map.weights @ (gaps**2).sum(axis=1)))

    def transform(self, shapes: Iterable[Any]) -> Array:
        return np.array([self.coordinates(shape) for shape in shapes])

    def inverse_transform(self, coordinates: Any) -> Array:
        return self.mean + np.tensordot(coordinates, self.modes, axes=1)

    def save(self, path: str | os.PathLike[str]) -> None:
        arrays = {f.name: getattr(self, f.name) for f in fields(self)[1:]}
        partial = Path(f"{path}.{os.getpid()}.partial")
        with partial.open("wb") as file:
            np.savez(
                file,
                weights=self.feature_map.weights,
                edges=self.feature_map.edges,
                **self.feature_map.reference.to_arrays(),
                **arrays,
            )
        partial.replace(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str], features: Any = None) -> Self:
        with np.load(path) as arrays:
            feature_map = Contour(arrays["weights"], arrays["edges"], Geometry.from_arrays(arrays))
            return cls(feature_map, *(arrays[f.name] for f in fields(cls)[1:]))
