"""The default model's inputs and kernel: eigen-coordinates, shape energies and parameters."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

import numpy as np
import scipy

from eigenshape.arrays import Array
from eigenshape.gp.kernels import (
    Blend,
    Kernel,
    Linear,
    Matern,
    Normal,
    Quadratic,
    Sum,
    matern32,
    matern52,
    squared_distances,
)
from eigenshape.knobs import K

if TYPE_CHECKING:
    from eigenshape.shapes.basis import Eigenbasis


class Embedding(Protocol):
    """Turns designs' rows into the inputs x of a kernel, with the pull back to the rows."""

    @property
    def kernel(self) -> Kernel: ...

    @property
    def slopes(self) -> Array:
        """A linear group on x, of unit variance over the box, that stands for any flat wall."""

    def __call__(self, rows: Array, /) -> tuple[Array, Callable[[Array], Array]]: ...

    def distances(self, rows: Array, others: Array, /) -> Array:
        """Squared, (rows, others), and near 1 across the box."""


class ShapeEmbedding:
    """x holds the axes, the other columns of u, the axes' squares, and the energies.

    The axes are the modes, and the columns of u that the shape does not show. Each is scaled to
    the spread of a unit uniform and measured from the row `centre`.
    """

    def __init__(
        self, basis: "Eigenbasis | None", columns: int, centre: Array, energies: bool = True
    ) -> None:
        variances = np.empty(0) if basis is None else basis.variances
        modes = len(variances)
        hidden = basis.hidden if basis is not None and modes else np.ones(columns, dtype=bool)
        self._axes = axes = modes + int(hidden.sum())
        spreads = np.sqrt(12 * variances)
        turn, sizes = np.eye(modes), variances ** K("rel", 0.35)
        smooth = _smooth_slopes(basis) if basis is not None and modes and energies else []
        if smooth and K("rot", 0):
            metric = _smooth_slopes(basis, [K("rot", 0)])[0]
            turn, sizes, _ = np.linalg.svd(metric)
            sizes = sizes ** (2 * K("rel", 0.35))
        self._map = np.zeros((columns + modes, modes + columns))
        self._map[columns:, :modes] = turn / spreads[:, None]
        self._map[np.argsort(~hidden, kind="stable"), modes + np.arange(columns)] = 1
        self._centre = np.r_[np.full(columns, 0.5), np.zeros(modes)]
        self._best = centre[: columns + modes]
        self._relevance = _relevance(sizes, axes - modes)
        forms, pulls = [], []
        if basis is not None and modes and energies:
            # In the axes' units the mean of z' M z over the box is trace(M) / 12.
            scaled = turn.T @ (basis.energies * np.outer(spreads, spreads)) @ turn
            if K("half", 0):
                w, v = scipy.linalg.eigh(scaled[1], scaled[0])
                v = scaled[0] @ v
                scaled = np.array([*scaled, v * np.sqrt(np.maximum(w, 0)) @ v.T])
            if K("hp", 1):
                w, v = scipy.linalg.eigh(scaled[1], scaled[0])
                v = scaled[0] @ v
                w = np.maximum(w, 0)
                scaled = np.array(
                    [
                        *scaled,
                        v * (w / (w + K("hp", 1) * max(w[min(3, modes - 1)], 1e-6 * w[-1]))) @ v.T,
                    ]
                )
            totals = np.trace(scaled, axis1=1, axis2=2)
            forms = [
                np.pad(12 * form / total, (0, axes - modes))
                for form, total in zip(scaled, totals, strict=True)
                if total > 1e-20 * totals[0]
            ]
            if K("abs", None) is not None:
                from eigenshape.shapes.energies import energy_matrices

                both = np.concatenate([basis.modes, basis.mean[None]])
                cross = energy_matrices(np.moveaxis(both, 0, -1), basis.edges)[1:, -1, :-1]
                pulls = [turn.T @ (c * spreads) for c in cross if np.abs(c).max() > 1e-9]
        self._shape_forms = len(forms)
        if axes > modes:
            forms.append(np.diag(12 / (axes - modes) * (np.arange(axes) >= modes)))
        self._forms = np.reshape(forms, (len(forms), axes, axes))
        self.kernel = self._kernel([turn.T @ f for f in smooth], pulls, modes, columns)

    def _kernel(self, smooth: list[Array], pulls: list[Array], modes: int, columns: int) -> Kernel:
        axes, plain = self._axes, modes + columns
        width = plain + axes + len(self._forms)
        sd = K("sd", 3)

        def terms(start: int, factor: Array) -> Array:
            return np.pad(factor, ((start, width - start - len(factor)), (0, 0)))

        self.bowls = np.eye(width)[plain + axes :]
        self.slopes = terms(0, np.diag(math.sqrt(12) * self._relevance))
        groups = [(self.slopes, Normal(K("lin", 0), sd))]
        groups += [(terms(0, f), Normal(K("smooth", 4), sd)) for f in smooth]
        groups += [
            (terms(0, math.sqrt(12) * f[:, None] / np.linalg.norm(f)), Normal(K("abs", 0), sd))
            for f in pulls
        ]
        if K("squares", 2) is not None:
            groups.append(
                (terms(plain, np.diag(12 * self._relevance)), Normal(K("squares", 2), sd))
            )
        blend = K("blend", 1.2) is not None and self._shape_forms
        for index in range(len(self._forms)):
            mean = K("energy", 3) - (4 if index < self._shape_forms else 2)
            groups.append((terms(plain + axes + index, np.ones((1, 1))), Normal(mean, sd)))
        parts: list[Kernel] = [
            Matern(
                slice(0, axes),
                self._relevance,
                weight=None,
                shared=Normal(K("shared", 0), 1),
                each=Normal(0, K("each", 1.3)),
                profile=matern32 if K("nu", 3) == 3 else matern52,
            ),
            Linear(groups),
        ]
        if blend:
            first = plain + axes
            priors = [Normal(K("energy", 3) / 2, K("blend", 1.2))] * self._shape_forms
            parts.append(Blend(slice(first, first + self._shape_forms), priors))
        if K("quad", None) is not None:
            parts.append(
                Quadratic(terms(0, smooth[0]) if smooth else self.slopes, Normal(K("quad", 0), sd))
            )
        if modes and K("uterm", -3) is not None:
            scales = np.full(columns, 1 / math.sqrt(columns))
            weight = Normal(K("uterm", -3), 3)
            parts.append(Matern(slice(modes, plain), scales, weight=weight, shared=Normal(0, 1)))
        return Sum(*parts)

    def __call__(self, rows: Array) -> tuple[Array, Callable[[Array], Array]]:
        plain = (rows[:, : len(self._map)] - self._centre) @ self._map
        z, count = plain[:, : self._axes], plain.shape[1]
        half_slopes = z @ self._forms
        x = np.concatenate([plain, z * z, np.einsum("kij,ij->ik", half_slopes, z)], axis=1)

        def pull(by_x: Array) -> Array:
            by_squares = by_x[:, count : count + z.shape[1]]
            by_energies = by_x[:, count + z.shape[1] :]
            by_plain = by_x[:, :count].copy()
            by_plain[:, : self._axes] += 2 * (
                by_squares * z + np.einsum("kij,ik->ij", half_slopes, by_energies)
            )
            by_rows = np.zeros(rows.shape)
            by_rows[:, :count] = by_plain @ self._map.T
            return by_rows

        return x, pull

    def distances(self, rows: Array, others: Array) -> Array:
        scale = self._map[:, : self._axes] * self._relevance
        return squared_distances(rows[:, : len(scale)] @ scale, others[:, : len(scale)] @ scale)


def _relevance(sizes: Array, hidden: int) -> Array:
    """How much each axis is expected to matter, with unit norm. Small modes count for more than
    their size, since a cost also feels slopes and curvature."""
    modes = sizes / (np.linalg.norm(sizes) or 1)
    each_hidden = min(modes.max(initial=0) or 1, 1 / math.sqrt(max(hidden, 1)))
    relevance: Array = np.r_[modes, np.full(hidden, each_hidden)]
    return relevance / np.linalg.norm(relevance)


def _smooth_slopes(basis: "Eigenbasis", orders: list[int] | None = None) -> list[Array]:
    """Priors for a cost whose sensitivity varies smoothly over the surface, as linear groups."""
    size, slope = basis.energies[:2]
    if not np.trace(slope) > 1e-20 * np.trace(size):
        return []
    waviness, waves = scipy.linalg.eigh(slope, size)
    amplitudes = np.sqrt(12 * basis.variances)[:, None] * (size @ waves)
    knee = max(waviness[min(K("knee", 3), len(waviness) - 1)], 1e-6 * waviness[-1])
    groups = [
        amplitudes * (1 + waviness / knee) ** (-order / 2)
        for order in orders or K("orders", [0, 2])
    ]
    if K("band", 1):
        groups.append(
            amplitudes * np.sqrt(np.maximum(waviness, 0) / knee) * (1 + waviness / knee) ** -1.0
        )
    return [group * math.sqrt(12) / np.linalg.norm(group) for group in groups]
