"""The default model's inputs and kernel: eigen-coordinates, shape energies and parameters."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

import numpy as np
import scipy

from eigenshape.arrays import Array
from eigenshape.gp.kernels import Kernel, Linear, Matern, Normal, Sum
from eigenshape.search.knobs import K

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
        self._order = np.r_[columns + np.arange(modes), np.argsort(~hidden, kind="stable")]
        self._scale = np.r_[1 / np.sqrt(12 * variances), np.ones(columns)]
        self._centre = centre[self._order]
        if K("centre", "best") == "mean":
            self._centre = np.r_[np.zeros(modes), np.full(columns, 0.5)]
        self._axes = axes = modes + int(hidden.sum())
        self._relevance = _relevance(variances, axes - modes)
        forms = []
        if basis is not None and modes and energies:
            # In the axes' units the mean of z' M z over the box is trace(M) / 12.
            scaled = basis.energies / np.outer(self._scale[:modes], self._scale[:modes])
            totals = np.trace(scaled, axis1=1, axis2=2)
            forms = [
                np.pad(12 * form / total, (0, axes - modes))
                for form, total in zip(scaled, totals, strict=True)
                if total > 1e-20 * totals[0]
            ]
        if axes > modes:
            forms.append(np.diag(12 / (axes - modes) * (np.arange(axes) >= modes)))
        self._forms = np.reshape(forms, (len(forms), axes, axes))
        self.kernel = self._kernel(basis if energies and modes else None, modes, columns)

    def _kernel(self, basis: "Eigenbasis | None", modes: int, columns: int) -> Kernel:
        axes, plain = self._axes, modes + columns
        width = plain + axes + len(self._forms)
        sd = K("sd", 3)

        def terms(start: int, factor: Array) -> Array:
            return np.pad(factor, ((start, width - start - len(factor)), (0, 0)))

        self.slopes = terms(0, np.diag(math.sqrt(12) * self._relevance))
        groups = [(self.slopes, Normal(K("lin", 0), sd))]
        if basis is not None:
            groups += [(terms(0, f), Normal(K("smooth", 2), sd)) for f in _smooth_slopes(basis)]
        if K("squares", 0) is not None:
            groups.append(
                (terms(plain, np.diag(12 * self._relevance)), Normal(K("squares", 0), sd))
            )
        for index in range(len(self._forms)):
            groups.append(
                (terms(plain + axes + index, np.ones((1, 1))), Normal(K("energy", 2), sd))
            )
        parts: list[Kernel] = [
            Matern(
                slice(0, axes),
                self._relevance,
                weight=None,
                shared=Normal(K("shared", 0), 1),
                each=Normal(0, K("each", 1)),
            ),
            Linear(groups),
        ]
        if modes and K("uterm", -3) is not None:
            scales = np.full(columns, 1 / math.sqrt(columns))
            parts.append(
                Matern(
                    slice(modes, plain),
                    scales,
                    weight=Normal(K("uterm", -3), 3),
                    shared=Normal(0, 1),
                )
            )
        return Sum(*parts)

    def __call__(self, rows: Array) -> tuple[Array, Callable[[Array], Array]]:
        plain = (rows[:, self._order] - self._centre) * self._scale
        z, count = plain[:, : self._axes], plain.shape[1]
        half_slopes = z @ self._forms
        x = np.concatenate([plain, z * z, np.einsum("kij,ij->ik", half_slopes, z)], axis=1)

        def pull(by_x: Array) -> Array:
            by_squares, by_energies = (
                by_x[:, count : count + z.shape[1]],
                by_x[:, count + z.shape[1] :],
            )
            by_plain = by_x[:, :count].copy()
            by_plain[:, : self._axes] += 2 * (
                by_squares * z + np.einsum("kij,ik->ij", half_slopes, by_energies)
            )
            by_rows = np.zeros(rows.shape)
            by_rows[:, self._order] = by_plain * self._scale
            return by_rows

        return x, pull

    def distances(self, rows: Array, others: Array) -> Array:
        from eigenshape.gp.kernels import squared_distances

        order, scale = self._order[: self._axes], self._scale[: self._axes] * self._relevance
        return squared_distances(rows[:, order] * scale, others[:, order] * scale)


def _relevance(variances: Array, hidden: int) -> Array:
    """How much each axis is expected to matter, with unit norm. Small modes count for more than
    their size, since a cost also feels slopes and curvature."""
    modes = variances ** K("rel", 0.25)
    modes /= np.linalg.norm(modes) or 1
    each_hidden = min(modes.max(initial=0) or 1, 1 / math.sqrt(max(hidden, 1)))
    relevance: Array = np.r_[modes, np.full(hidden, each_hidden)]
    return relevance / np.linalg.norm(relevance)


def _smooth_slopes(basis: "Eigenbasis") -> list[Array]:
    """Priors for a cost whose sensitivity varies smoothly over the surface, as linear groups."""
    size, slope = basis.energies[:2]
    if not np.trace(slope) > 1e-20 * np.trace(size):
        return []
    waviness, waves = scipy.linalg.eigh(slope, size)
    amplitudes = np.sqrt(12 * basis.variances)[:, None] * (size @ waves)
    knee = max(waviness[min(K("knee", 3), len(waviness) - 1)], 1e-6 * waviness[-1])
    groups = [amplitudes * (1 + waviness / knee) ** (-order / 2) for order in K("orders", [0, 2])]
    return [group * math.sqrt(12) / np.linalg.norm(group) for group in groups]
