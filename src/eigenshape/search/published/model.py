"""The published models: one process for each objective and simulated limit, on its raw values."""

from functools import cached_property
from typing import Literal

import numpy as np

from eigenshape.arrays import Array, Mask
from eigenshape.gp.kernels import Kernel
from eigenshape.gp.selection import RATIO, additive, anisotropic, krige, select
from eigenshape.search.designs import Designs
from eigenshape.search.evidence import Evidence
from eigenshape.search.fitting import MOST_CONDITIONED
from eigenshape.search.invariant import invariant
from eigenshape.search.models import Models
from eigenshape.search.published.axes import Axes, AxesEmbedding
from eigenshape.search.response import Modelled
from eigenshape.search.warp import Warp

type Kind = Literal["additive", "active", "anisotropic"]


class Kriging(Models):
    """`used` are the results that it has seen."""

    def __init__(
        self,
        designs: Designs,
        evidence: Evidence,
        axes: Axes,
        kind: Kind,
        penalty: float | None = None,
        ratio: float = RATIO,
    ) -> None:
        super().__init__(designs, evidence)
        limits = [i for i, constraint in enumerate(evidence.constraints) if not constraint.cheap]
        quantities = [*(self.signs * evidence.costs).T, *evidence.readings.T[limits]]

        every = np.ones(len(axes.indices), dtype=bool)
        plain = invariant(AxesEmbedding(axes, anisotropic(axes.samples, every)), designs, evidence)
        self._points = plain(evidence.rows)[0][:, : len(every)]
        self._quantities, self._penalty, self._ratio = quantities, penalty, ratio
        build = additive if kind == "additive" else anisotropic
        kernel = build(self._points, every if kind == "anisotropic" else self.active)
        self.embedding = invariant(AxesEmbedding(axes, kernel), designs, evidence)

        remoteness = evidence.remoteness(evidence.rows, plain.distances)
        self.used = np.sort(np.argsort(remoteness, kind="stable")[:MOST_CONDITIONED])
        x = self.embedding(evidence.rows[self.used])[0]
        self.models = [modelled(self.embedding.kernel, x, y[self.used]) for y in quantities]
        self.objectives = [*self.models[: len(self.signs)]]
        self.constraints = [
            (evidence.constraints[i], model)
            for i, model in zip(limits, self.models[len(self.signs) :], strict=True)
        ]

    @cached_property
    def active(self) -> Mask:
        """The axes (k,) that are selected for any of the quantities; all, if none varies."""
        varied = [y for y in self._quantities if np.ptp(y)]
        masks = [select(self._points, y, self._penalty, self._ratio).active for y in varied]
        return np.asarray(np.any(masks or np.ones((1, self._points.shape[1])), axis=0))


def modelled(kernel: Kernel, x: Array, y: Array) -> Modelled:
    # So wide that it only shifts and scales.
    warp = Warp(np.median(y, keepdims=True), 100 * float(np.ptp(y) or abs(y[0]) or 1))
    return Modelled(krige(kernel, x, warp(y)), warp)
