"""Two ways to predict a formula: model its value, or model its outputs and compute it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

import numpy as np

from eigenshape.arrays import Array
from eigenshape.formula import Formula
from eigenshape.gp.posterior import Posterior
from eigenshape.search.warp import Warp

DRAWS = 16
"""Fixed draws of the outputs, from which a formula's mean and deviation are taken."""


class Points:
    """Designs as rows and as a kernel's inputs, with the gradients that are added up for each."""

    def __init__(self, rows: Array, x: Array) -> None:
        self.rows, self.x = rows, x
        self.by_rows, self.by_x = np.zeros(rows.shape), np.zeros(x.shape)


class Belief(NamedTuple):
    """Normal predictions (m,). `back` adds the gradients by these two to those of the points."""

    mean: Array
    deviation: Array
    back: Callable[[Array, Array], None]


@dataclass(frozen=True)
class Modelled:
    """A quantity (n, k) with a process of its own. Beliefs are in warped units."""

    posterior: Posterior
    warp: Warp

    def __call__(self, points: Points) -> Belief:
        mean, spread, pull = self.posterior.predict(points.x)
        # Constant data have no variance; any scale then leads the search to the largest spread.
        deviation = np.sqrt(spread * (self.posterior.variance[0] or 1e-20))

        def back(by_mean: Array, by_deviation: Array) -> None:
            points.by_x += pull(by_mean[:, None], by_deviation * deviation / (2 * spread))

        return Belief(mean[:, 0], deviation, back)

    def scaled(self, values: Array) -> Array:
        """Values of the quantity in the units of its beliefs."""
        return self.warp(values)

    def believing(self, x: Array) -> Self:
        return replace(self, posterior=self.posterior.believing(x))

    def moments(self, x: Array) -> tuple[Array, Array]:
        return self._unwarped(*self.posterior.predict(x)[:2])

    def leave_one_out(self) -> tuple[Array, Array]:
        return self._unwarped(*self.posterior.leave_one_out())

    def _unwarped(self, mean: Array, spread: Array) -> tuple[Array, Array]:
        """In the quantity's own units (m, k): the median, and half of the central 68% interval."""
        deviation = np.sqrt(np.outer(spread, self.posterior.variance))
        low, median, high = (self.warp.inverse(mean + k * deviation)[0] for k in (-1, 0, 1))
        return median, (high - low) / 2

    def draws(self, normals: Array) -> Array:
        """From independent normals (DRAWS, n), deviations (DRAWS, k) for a spread of 1."""
        residuals = self.posterior.residuals
        if residuals.shape[1] == 1:
            residuals = np.sqrt(self.posterior.variance)[None]
        deviations: Array = normals[:, : len(residuals)] @ residuals
        return deviations


@dataclass(frozen=True)
class Composed:
    """A formula over modelled `outputs` and the parts of a row that are `known`.

    Beliefs are in the formula's own units, and no deviation is below `resolution`.
    """

    formula: Formula
    outputs: Mapping[str, Modelled]
    known: Mapping[str, slice]
    resolution: float

    @cached_property
    def _draws(self) -> dict[str, Array]:
        width = max((len(model.posterior.residuals) for model in self.outputs.values()), default=1)
        half = np.random.default_rng(0).normal(size=(DRAWS // 2, width * max(len(self.outputs), 1)))
        # Mirrored and made orthonormal, the draws are exact for a sum of up to 8 scalar outputs.
        half[:, : DRAWS // 2] = np.linalg.qr(half[:, : DRAWS // 2])[0] * np.sqrt(DRAWS // 2)
        normals = np.vstack([half, -half])
        return {
            name: model.draws(normals[:, index :: len(self.outputs)])[:, None]
            for index, (name, model) in enumerate(self.outputs.items())
        }

    def __call__(self, points: Points) -> Belief:
        moments = {name: model.posterior.predict(points.x) for name, model in self.outputs.items()}
        samples, slopes, pull = self._sampled(points.rows, {n: m[:2] for n, m in moments.items()})
        mean, deviation, offsets = self._summary(samples)

        def back(by_mean: Array, by_deviation: Array) -> None:
            by_samples = (by_mean + by_deviation * offsets / deviation) / len(samples)
            for name, by_values in pull(by_samples[..., None]).items():
                by_values = np.where(np.isfinite(by_values), by_values, 0)
                if name in moments:
                    by_warped = by_values * slopes[name]
                    by_root = (by_warped * self._draws[name]).sum(axis=(0, 2))
                    by_spread = by_root / (2 * np.sqrt(moments[name].spread))
                    points.by_x += moments[name].pull(by_warped.sum(axis=0), by_spread)
                else:
                    points.by_rows[:, self.known[name]] += by_values.sum(axis=0)

        return Belief(mean, deviation, back)

    def _sampled(
        self, rows: Array, moments: Mapping[str, tuple[Array, Array]]
    ) -> tuple[Array, dict[str, Array], Callable[[Array], dict[str, Array]]]:
        values = {name: rows[None, :, place] for name, place in self.known.items()}
        slopes = {}
        for name, (mean, spread) in moments.items():
            warped = mean + np.sqrt(spread)[:, None] * self._draws[name]
            values[name], slopes[name] = self.outputs[name].warp.inverse(warped)
        samples, pull = self.formula.with_gradient(values)
        return samples[..., 0], slopes, pull

    def _summary(self, samples: Array) -> tuple[Array, Array, Array]:
        """Draws on which the formula has no value, as under a square root, are left out."""
        defined = np.abs(samples) < 1e100
        mean = np.where(defined, samples, 0).sum(axis=0) / np.maximum(defined.sum(axis=0), 1)
        offsets = np.where(defined, samples - mean, 0)
        return mean, np.hypot(np.sqrt((offsets**2).mean(axis=0)), self.resolution), offsets

    def scaled(self, values: Array) -> Array:
        return values

    def believing(self, x: Array) -> Self:
        return replace(self, outputs={n: m.believing(x) for n, m in self.outputs.items()})

    def leave_one_out(self, rows: Array) -> tuple[Array, Array]:
        moments = {name: model.posterior.leave_one_out() for name, model in self.outputs.items()}
        return self._summary(self._sampled(rows, moments)[0])[:2]


Response: TypeAlias = Modelled | Composed
