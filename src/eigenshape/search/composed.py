"""Predicts a formula by modelling its outputs and computing it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from eigenshape.arrays import Array
from eigenshape.formula import Formula
from eigenshape.search.output import Output
from eigenshape.search.response import Belief, Modelled, Points

DRAWS = 16
"""Fixed draws of the outputs, from which a formula's mean and deviation are taken."""


@dataclass(frozen=True)
class Composed:
    """A formula over modelled `outputs` and the parts of a row that are `known`.

    Beliefs are in the formula's own units, and no deviation is below `resolution`.
    """

    formula: Formula
    outputs: Mapping[str, Output]
    known: Mapping[str, slice]
    resolution: float

    @cached_property
    def _models(self) -> list[Modelled]:
        return [model for output in self.outputs.values() for model in output.models]

    @cached_property
    def _draws(self) -> list[Array]:
        count = len(self._models)
        width = max((len(model.posterior.residuals) for model in self._models), default=1)
        half = np.random.default_rng(0).normal(size=(DRAWS // 2, width * max(count, 1)))
        # Mirrored and made orthonormal, the draws are exact for a sum of up to 8 scalar outputs.
        half[:, : DRAWS // 2] = np.linalg.qr(half[:, : DRAWS // 2])[0] * np.sqrt(DRAWS // 2)
        normals = np.vstack([half, -half])
        return [model.draws(normals[:, i::count])[:, None] for i, model in enumerate(self._models)]

    def __call__(self, points: Points) -> Belief:
        moments = [model.predict(points.x) for model in self._models]
        samples, slopes, pull = self._sampled(points.rows, [each[:2] for each in moments])
        mean, deviation, offsets = self._summary(samples)

        def back(by_mean: Array, by_deviation: Array) -> None:
            by_samples = (by_mean + by_deviation * offsets / deviation) / len(samples)
            by_name = {
                name: np.where(np.isfinite(by_values), by_values, 0)
                for name, by_values in pull(by_samples[..., None]).items()
            }
            for name, place in self.known.items():
                points.by_rows[:, place] += by_name[name].sum(axis=0)
            parts = [by for name, out in self.outputs.items() for by in out.parted(by_name[name])]
            for by, slope, draws, each in zip(parts, slopes, self._draws, moments, strict=True):
                by_warped = by * slope
                by_spread = (by_warped * draws).sum(axis=(0, 2)) / (2 * np.sqrt(each.spread))
                points.by_x += each.pull(by_warped.sum(axis=0), by_spread)

        return Belief(mean, deviation, back)

    def _sampled(
        self, rows: Array, moments: Sequence[tuple[Array, Array]]
    ) -> tuple[Array, list[Array], Callable[[Array], dict[str, Array]]]:
        drawn = [
            model.warp.inverse(mean + np.sqrt(spread)[:, None] * draws)
            for model, draws, (mean, spread) in zip(self._models, self._draws, moments, strict=True)
        ]
        values = {name: rows[None, :, place] for name, place in self.known.items()}
        parts = (part for part, _ in drawn)
        for name, output in self.outputs.items():
            values[name] = output.joined([next(parts) for _ in output.models])
        samples, pull = self.formula.with_gradient(values)
        return samples[..., 0], [slope for _, slope in drawn], pull

    def _summary(self, samples: Array) -> tuple[Array, Array, Array]:
        """Draws on which the formula has no value, as under a square root, are left out."""
        defined = np.abs(samples) < 1e100
        mean = np.where(defined, samples, 0).sum(axis=0) / np.maximum(defined.sum(axis=0), 1)
        offsets = np.where(defined, samples - mean, 0)
        return mean, np.hypot(np.sqrt((offsets**2).mean(axis=0)), self.resolution), offsets

    def scaled(self, values: Array) -> Array:
        return values

    def believing(self, x: Array) -> Self:
        return self._changed(lambda model: model.believing(x))

    def as_measured(self) -> Self:
        return self._changed(Modelled.as_measured)

    def _changed(self, change: Callable[[Modelled], Modelled]) -> Self:
        return replace(self, outputs={n: out.changed(change) for n, out in self.outputs.items()})

    def leave_one_out(self, rows: Array) -> tuple[Array, Array]:
        moments = [model.posterior.leave_one_out() for model in self._models]
        return self._summary(self._sampled(rows, moments)[0])[:2]
