"""Models that predict the same however a shape's interchangeable parts are numbered."""

from collections.abc import Callable

import numpy as np

from eigenshape.arrays import Array
from eigenshape.gp.invariant import Averaged
from eigenshape.search.designs import Designs
from eigenshape.search.embedding import Embedding
from eigenshape.search.evidence import Evidence

MOST_IMAGES = 1000
"""Results times orders of the parts, up to which the kernel is averaged over the orders."""


def invariant(embedding: Embedding, designs: Designs, evidence: Evidence) -> Embedding:
    """The same embedding, unless the shape has interchangeable parts."""
    basis = designs.workshop.basis
    if (
        basis is None
        or not len(basis.variances)
        or not (basis.symmetries[1:].size or basis.aliases)
    ):
        return embedding
    return Invariant(embedding, designs, evidence)


class Invariant:
    """Renumbers each design's parts to resemble the best design's, and averages the kernel.

    Renumbering alone is invariant and costs nothing, but it leaves seams where the numbering
    switches. Averaging removes them, at the square of the number of orders.

    x starts with the plain embedding of the renumbered design, and goes on with its other images.
    How u changes with the order is unknown, so only the columns that the shape hides are shown.
    """

    def __init__(self, embedding: Embedding, designs: Designs, evidence: Evidence) -> None:
        basis = designs.workshop.basis
        assert basis is not None
        self._embedding, self._coordinates = embedding, designs.coordinates
        self._shown, self._group = np.flatnonzero(~basis.hidden), basis.symmetries
        best = self._group @ evidence.rows[evidence.leaders()[0], self._coordinates]
        # The best design is renumbered too, so that its own numbering plays no part.
        self._anchors = best[np.argmax(best @ basis.sample_coordinates[0])] @ self._group
        orders = len(self._group)
        self._count = orders if orders * len(evidence.rows) <= MOST_IMAGES else 1
        self.kernel = Averaged(embedding.kernel, orders) if self._count > 1 else embedding.kernel
        self.local_kernel = self.kernel
        self.walls = self.padded(embedding.walls)
        self.bowls = self.padded(embedding.bowls.T).T

    def padded(self, factor: Array) -> Array:
        """A matrix (columns, r) on the plain embedding's x, as one on this x."""
        return np.pad(factor, ((0, (self._count - 1) * len(factor)), (0, 0)))

    def _renumbered(self, rows: Array) -> tuple[Array, Array]:
        turns = self._group[np.argmax(rows[:, self._coordinates] @ self._anchors.T, axis=1)]
        renumbered = rows.copy()
        renumbered[:, self._shown] = 0.5
        renumbered[:, self._coordinates] = np.einsum(
            "nij,nj->ni", turns, rows[:, self._coordinates]
        )
        return renumbered, turns

    def __call__(self, rows: Array) -> tuple[Array, Callable[[Array], Array]]:
        renumbered, turns = self._renumbered(rows)
        group, place = self._group[: self._count], self._coordinates
        images = np.repeat(renumbered[:, None], self._count, axis=1)
        images[..., place] = np.einsum("gij,nj->ngi", group, renumbered[:, place])
        x, pull_plain = self._embedding(images.reshape(-1, rows.shape[1]))

        def pull(by_x: Array) -> Array:
            by_images = pull_plain(by_x.reshape(x.shape)).reshape(images.shape)
            by_rows: Array = by_images.sum(axis=1)
            by_rows[:, self._shown] = 0
            by_renumbered = np.einsum("ngi,gij->nj", by_images[..., place], group)
            by_rows[:, place] = np.einsum("ni,nij->nj", by_renumbered, turns)
            return by_rows

        return x.reshape(len(rows), self._count * x.shape[1]), pull

    def distances(self, rows: Array, others: Array) -> Array:
        return self._embedding.distances(self._renumbered(rows)[0], self._renumbered(others)[0])
