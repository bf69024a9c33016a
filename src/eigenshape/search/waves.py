"""The modes sorted into waves from smooth to short, and what a cost is likely to make of them.

Everything here acts on z: the coordinates, each scaled to the spread of a unit uniform.
"""

from typing import TYPE_CHECKING

import numpy as np
import scipy

from eigenshape.arrays import Array
from eigenshape.shapes.patches import patch_bends

if TYPE_CHECKING:
    from eigenshape.shapes.basis import Eigenbasis

SMOOTH_WAVES = 4
"""So many of the longest waves count as smooth."""

PATCH_WAVES = 3
"""A patch is described by so many ways to bend it."""


class Waves:
    """`amplitudes` (q, q) maps z to waves that are independent in size and in slope.

    `shortness` (q,) is their squared frequency, over that of the last smooth one.
    """

    def __init__(self, basis: Eigenbasis) -> None:
        spreads = np.sqrt(12 * basis.variances)
        self._basis = basis
        self._energies = basis.energies * np.outer(spreads, spreads)
        size, slope = basis.energies[:2]
        self.amplitudes, self.shortness = np.diag(spreads), np.zeros(len(spreads))
        if np.trace(slope) > 1e-20 * np.trace(size):
            squares, waves = scipy.linalg.eigh(slope, size)
            knee = max(squares[:SMOOTH_WAVES][-1], 1e-6 * squares[-1])
            self.amplitudes = spreads[:, None] * (size @ waves)
            self.shortness = np.maximum(squares, 0) / knee

    def sensitivities(self) -> list[Array]:
        """Linear groups (q, q), each of unit variance over the box.

        They stand for a cost that feels a push on the surface in a way that varies along it:
        freely, smoothly, smoothly with no regard to where the part sits, or very smoothly.
        """
        smooth = 1 / (1 + self.shortness)
        gains = [np.ones(len(smooth)), smooth, np.sqrt(self.shortness) * smooth, smooth**2]
        groups = [self.amplitudes * gain for gain in gains[: None if self.shortness.any() else 1]]
        return [group * np.sqrt(12) / np.linalg.norm(group) for group in groups]

    def forms(self) -> list[Array]:
        """Energies z' M z that average 1 over the box.

        They are the displacement's size, slope and bend, and its size less any rigid shift.
        """
        wavy = self.amplitudes * self.shortness / (1 + self.shortness) @ self.amplitudes.T
        least = 1e-20 * np.trace(self._energies[0])
        return [12 * m / np.trace(m) for m in (*self._energies, wavy) if np.trace(m) > least]

    def patches(self) -> list[Array]:
        """For each patch of the surface, its main bends (q, PATCH_WAVES), of unit norm."""
        basis, patches = self._basis, []
        moves = basis.feature_map.displacements(basis.modes) * np.sqrt(basis.variances)
        for gram in patch_bends(moves, basis.feature_map.edges):
            squares, ways = np.linalg.eigh(gram)
            bends = (ways * np.sqrt(np.maximum(squares, 0)))[:, -PATCH_WAVES:]
            bends /= np.linalg.norm(bends)
            patches.append(np.pad(bends, ((0, 0), (0, PATCH_WAVES - bends.shape[1]))))
        return patches
