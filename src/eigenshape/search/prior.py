"""What the default model expects of a cost before any run, in the inputs of `ShapeEmbedding`."""

import math
from collections.abc import Sequence

import numpy as np

from eigenshape.arrays import Array
from eigenshape.gp.kernels import Blend, Kernel, Linear, Matern, Normal, Sum, matern12, matern32
from eigenshape.gp.patches import Patches
from eigenshape.search.waves import PATCH_WAVES


class Prior:
    """`relevance` has an entry for each axis, of which the first `modes` are the shape's.

    `sensitivities` are linear groups on those. The first `of_shape` of the `energies` are the
    shape's; one more may follow for the parameters that it does not show.
    """

    def __init__(
        self,
        relevance: Array,
        modes: int,
        columns: int,
        sensitivities: Sequence[Array],
        of_shape: int,
        energies: int,
        patches: int,
    ) -> None:
        self._relevance, self._modes, self._columns = relevance, modes, columns
        count = modes + columns
        self._patches, ends = patches, [count, 2 * count, 2 * count + energies]
        picks = np.eye(ends[-1] + PATCH_WAVES * patches)
        self._plain, self._squares, self._energies, _ = np.hsplit(picks, ends)
        self._bends = slice(ends[-1], len(picks))
        self._slopes = self._plain[:, : len(relevance)] * (math.sqrt(12) * relevance)
        self._pushes = [self._plain[:, :modes] @ group for group in sensitivities]
        # Hidden parameters get no bowl: each is as likely to be best on a bound as in the middle.
        self._of_shape = slice(2 * count, 2 * count + of_shape)
        self.bowls = picks[self._of_shape]

    def kernel(self, *, crossed: bool, early: bool, front: bool) -> Kernel:
        """`crossed` if there may be results enough to learn how the parameters curve together.

        While it is `early`, the results are too few to tell patches from single axes. A simulated
        `front` spreads the runs over the box, far out where the axes' squares are most uncertain
        and would lure the search into corners. So patches take their place.
        """
        axes, modes, columns = len(self._relevance), self._modes, self._columns
        patchwork = front and self._patches > 0
        terms: list[Kernel] = [
            Matern(
                slice(0, axes),
                self._relevance,
                weight=Normal(1 if self._patches else 0, 2),
                shared=Normal(0, 1),
                each=None if early and self._patches and axes == modes else Normal(0, 1.5),
                profile=matern12 if patchwork else matern32,
            ),
            Linear(self._trend(squares=not patchwork)),
        ]
        if len(self.bowls):
            terms.append(Blend(self._of_shape, [Normal(0.5, 1.2)] * len(self.bowls)))
        if self._patches:
            # Transition, separation and stress peaks arise in a few places, each on its own.
            weight, each = Normal(0.5, 1.5 if early else 3), Normal(0, 1.2 if front else 2)
            terms.append(Patches(self._bends, self._patches, weight=weight, each=each))
        if axes < columns or (modes and crossed):
            # What the kept modes miss of the parameters, and what is too smooth for the first term.
            terms.append(self._on_parameters(weight=Normal(-3, 3), each=None))
        return Sum(*terms)

    def local_kernel(self) -> Kernel:
        """A stress follows the parameters near it, and a deflection the whole shape's trend."""
        trend = Linear([(self.walls(), Normal(0, 4))])
        return Sum(self._on_parameters(weight=None, each=Normal(0, 1)), trend)

    def _on_parameters(self, weight: Normal | None, each: Normal | None) -> Kernel:
        u = slice(self._modes, self._modes + self._columns)
        scales = np.full(self._columns, 1 / math.sqrt(self._columns))
        return Matern(u, scales, weight=weight, shared=Normal(0, 1), each=each)

    def walls(self) -> Array:
        """One linear group, of unit variance over the box, that favours smooth pushes."""
        group = np.hstack([self._slopes, *(2 * push for push in self._pushes[1::2])])
        return np.asarray(group * math.sqrt(12) / np.linalg.norm(group))

    def _trend(self, *, squares: bool) -> list[tuple[Array, Normal]]:
        """Without `squares`, only hidden parameters curve one by one, and energies count less."""
        curvatures = self._squares[:, : len(self._relevance)] * (12 * self._relevance)
        groups = [
            (self._slopes, Normal(-1, 3)),
            *((push, Normal(3, 3)) for push in self._pushes),
            (curvatures[:, 0 if squares else self._modes :], Normal(2, 3)),
            *((energy[:, None], Normal(0 if squares else -2.5, 3)) for energy in self._energies.T),
        ]
        if self._modes:
            # The shape may say nothing of the cost, which then curves along each parameter.
            share = 12 / self._columns
            u, of_u = self._plain[:, self._modes :], self._squares[:, self._modes :]
            bowl = share * of_u.sum(axis=1, keepdims=True)
            each = [math.sqrt(3 * share) * of_u] if squares else []
            groups.append((np.hstack([math.sqrt(share) * u, *each, bowl]), Normal(-2, 4)))
        return groups
