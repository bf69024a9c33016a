"""The default model's inputs and kernel: eigen-coordinates, shape energies and parameters."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol, Self

import numpy as np

from eigenshape.arrays import Array
from eigenshape.gp.kernels import (
    Blend,
    Kernel,
    Linear,
    Matern,
    Normal,
    Sum,
    matern32,
    squared_distances,
)
from eigenshape.search.designs import Designs
from eigenshape.search.evidence import Evidence
from eigenshape.search.waves import Waves

if TYPE_CHECKING:
    from eigenshape.shapes.basis import Eigenbasis


class Embedding(Protocol):
    """Turns designs' rows into the inputs x of a kernel, with the pull back to the rows."""

    @property
    def kernel(self) -> Kernel: ...

    @property
    def slopes(self) -> Array:
        """A linear group on x, of unit variance over the box, that stands for any flat wall."""

    @property
    def bowls(self) -> Array:
        """Rows (bowls, columns of x) that pick out the terms which tend to make a design worse."""

    def __call__(self, rows: Array, /) -> tuple[Array, Callable[[Array], Array]]: ...

    def distances(self, rows: Array, others: Array, /) -> Array:
        """Squared, (rows, others), and near 1 across the box."""


class ShapeEmbedding:
    """x holds the axes, the other columns of u, the axes' squares, and the energies.

    The axes are mixtures of the modes, from large and smooth to small and wavy, and then the
    columns of u that the shape does not show. Each has the spread of a unit uniform. They are zero
    at the mean shape, or at that less its ripples, whichever is nearer the coordinates `leader`.
    """

    def __init__(
        self,
        basis: "Eigenbasis | None",
        columns: int,
        energies: bool = True,
        leader: Array | None = None,
    ) -> None:
        variances = np.empty(0) if basis is None else basis.variances
        modes = len(variances)
        hidden = basis.hidden if basis is not None and modes else np.ones(columns, dtype=bool)
        self._axes = axes = modes + int(hidden.sum())
        turn, sizes = np.eye(modes), np.sqrt(variances)
        sensitivities, forms, origin = [], [], np.zeros(modes)
        if basis is not None and modes and energies:
            waves = Waves(basis)
            groups = waves.sensitivities()
            turn, sizes, _ = np.linalg.svd(groups[:2][-1])
            sensitivities = [turn.T @ group for group in groups]
            forms = [np.pad(turn.T @ form @ turn, (0, axes - modes)) for form in waves.forms()]
            if leader is not None and (ironed := basis.ironed) is not None:
                origin = ironed * (ironed @ basis.energies[2] @ (2 * leader - ironed) > 0)
        self._map = np.zeros((columns + modes, modes + columns))
        self._map[columns:, :modes] = turn / np.sqrt(12 * variances)[:, None]
        self._map[np.argsort(~hidden, kind="stable"), modes + np.arange(columns)] = 1
        self._centre = np.r_[np.full(columns, 0.5), origin]
        self._relevance = _relevance(sizes, axes - modes)
        of_shape = len(forms)
        if axes > modes:
            forms.append(np.diag(12 / (axes - modes) * (np.arange(axes) >= modes)))
        self._forms = np.reshape(forms, (len(forms), axes, axes))

        plain = modes + columns
        picks = np.eye(plain + axes + len(forms))
        slopes = picks[:, :axes] * (math.sqrt(12) * self._relevance)
        pushes = [picks[:, :modes] @ group for group in sensitivities]
        walls = [slopes, *(2 * push for push in pushes[1::2])]
        self.slopes = np.hstack(walls) * (math.sqrt(12) / np.linalg.norm(np.hstack(walls)))
        # An unseen parameter is as likely to be best on a bound as in the middle.
        self.bowls = picks[plain + axes :][:of_shape]
        trend = [
            (slopes, Normal(-1, 3)),
            *((push, Normal(3, 3)) for push in pushes),
            (picks[:, plain : plain + axes] * (12 * self._relevance), Normal(2, 3)),
            *((pick[:, None], Normal(0, 3)) for pick in picks[plain + axes :]),
        ]
        terms: list[Kernel] = [
            Matern(
                slice(0, axes),
                self._relevance,
                weight=Normal(0, 2),
                shared=Normal(0, 1),
                each=Normal(0, 1.5),
                profile=matern32,
            ),
            Linear(trend),
        ]
        if of_shape:
            first = plain + axes
            terms.append(Blend(slice(first, first + of_shape), [Normal(0.5, 1.2)] * of_shape))
        if axes < columns:
            # What the kept modes miss of the parameters.
            scales = np.full(columns, 1 / math.sqrt(columns))
            terms.append(
                Matern(slice(modes, plain), scales, weight=Normal(-3, 3), shared=Normal(0, 1))
            )
        self.kernel = Sum(*terms)

    @classmethod
    def of(cls, designs: Designs, evidence: Evidence, energies: bool = True) -> Self:
        leader = evidence.rows[evidence.leaders()[0], designs.coordinates]
        return cls(designs.workshop.basis, designs.space.columns, energies, leader)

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
    """How much each axis is expected to matter, with unit norm.

    Small modes count for more than their size, since a cost also feels slopes and curvature.
    """
    modes = sizes**0.6
    modes /= np.linalg.norm(modes) or 1
    each_hidden = min(modes.max(initial=0) or 1, 1 / math.sqrt(max(hidden, 1)))
    relevance: Array = np.r_[modes, np.full(hidden, each_hidden)]
    return relevance / np.linalg.norm(relevance)
