"""From a survey of shapes to the modes that are worth keeping."""

import numbers
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from eigenshape.arrays import Array, Indices
from eigenshape.errors import EigenshapeError
from eigenshape.shapes import pca
from eigenshape.shapes.dependence import Polynomial, hidden_columns, whole_choices
from eigenshape.shapes.features.probes import Probes
from eigenshape.shapes.sampling import check_count
from eigenshape.shapes.skin import Skin
from eigenshape.shapes.survey import Survey

MAX_MODES = 1000
ROUNDING = 1e-5
"""What a file's few digits may add to the tessellation's noise, as a share of the shape's size."""


class Truncation(NamedTuple):
    explained: float
    most: int

    @classmethod
    def checked(cls, explained: Any, max_modes: Any, default: int) -> Self:
        if not (isinstance(explained, numbers.Real) and 0 < float(explained) <= 1):
            raise EigenshapeError(
                f"`explained` is a share of the variance, such as 0.9999, not {explained!r:.80}."
            )
        if max_modes is not None:
            check_count(max_modes, "max_modes", 1, MAX_MODES)
        return cls(float(explained), max_modes or default)


def find_modes(survey: Survey, limits: Truncation) -> dict[str, Any]:
    """The fields of an `Eigenbasis`."""
    feature_map, orders, points = survey.map, survey.orders(), survey.points
    sites = len(feature_map.weights)
    width = survey.size // sites
    if len(orders) > 1:
        feature_map = replace(feature_map, weights=feature_map.weights[orders].mean(axis=0))
    orders = (orders[..., None] * width + np.arange(width)).reshape(len(orders), -1)
    root = np.repeat(np.sqrt(feature_map.weights), width)
    sifts = survey.noisy and isinstance(feature_map, Probes)
    wanted = 2 * limits.most + 10 if sifts else limits.most
    found = pca.components(survey.table, root, orders, wanted)
    vectors = found.vectors[:, : pca.truncation(found, limits.explained, wanted, len(orders) > 1)]
    vectors = vectors * np.sign(np.random.default_rng(0).normal(size=len(vectors)) @ vectors)
    coordinates = np.concatenate([c @ vectors for c in pca.centred(survey.table, found.mean, root)])
    spectrum = found.spectrum
    if sifts:
        floor = max(Skin.of(s).sag() + ROUNDING * s.extent for s in survey.pilots[:8]) ** 2
        kept = _signals(points, coordinates, floor)[: limits.most]
        vectors, coordinates = vectors[:, kept], coordinates[:, kept]
        spectrum = np.r_[spectrum[kept], np.delete(spectrum, kept)]
    modes = np.ascontiguousarray((vectors / root[:, None]).T).reshape(-1, sites, width)
    if survey.builder and not survey.noisy:
        hidden = survey.builder.hidden(zip(points[:4], survey.pilots, strict=False))
    else:
        hidden = hidden_columns(points, coordinates)
    swaps = [vectors.T @ vectors[order] for order in orders[1:]]
    return {
        "feature_map": feature_map,
        "mean": found.mean.reshape(sites, width),
        "modes": modes,
        "spectrum": spectrum,
        "energies": feature_map.energies(modes),
        "sample_points": points,
        "sample_coordinates": coordinates,
        "failed_points": survey.failed_points,
        "hidden": whole_choices(hidden, survey.space) if survey.space else hidden,
        "symmetries": np.array([np.eye(len(modes)), *swaps]),
        "total_variance": found.total,
        "noisy": survey.noisy,
        "aliases": survey.aliases,
    }


def _signals(points: Array, coordinates: Array, floor: float) -> Indices:
    """The modes that follow the parameters, or that are too large to be noise."""
    regression, kept = Polynomial(points), coordinates.var(axis=0) > floor
    if regression.is_possible and coordinates.shape[1]:
        kept |= regression.explains(coordinates)
    return np.flatnonzero(kept)
