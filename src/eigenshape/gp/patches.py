"""A sum of processes, each of which sees one block of the columns."""

from collections.abc import Callable

import numpy as np

from eigenshape.arrays import Array
from eigenshape.gp.kernels import Cross, Gram, Normal, matern32, squared_distances


class Patches:
    """`columns` holds `count` equal blocks. Each has a Matern 3/2 kernel of unit length-scale.

    theta is a log variance for all, and one more for each block, which is added to it. With fixed
    lengths, a fit only weighs matrices that it has computed once.
    """

    def __init__(self, columns: slice, count: int, *, weight: Normal, each: Normal) -> None:
        self._columns, self._count = columns, count
        self.priors = [weight, *[each] * count]

    def _blocks(self, x: Array) -> Array:
        picked = x[:, self._columns]
        return picked.reshape(len(x), self._count, picked.shape[1] // self._count).swapaxes(0, 1)

    def gram(self, x: Array) -> Gram:
        blocks = self._blocks(x - x.mean(axis=0))
        grams = np.array([matern32(squared_distances(b, b))[0].ravel() for b in blocks])

        def at(theta: Array) -> tuple[Array, Callable[[Array], Array]]:
            weights = np.exp(theta[0] + theta[1:])

            def pull(by_gram: Array) -> Array:
                each = weights * (grams @ by_gram.ravel())
                return np.concatenate([[each.sum()], each])

            return (weights @ grams).reshape(len(x), -1), pull

        return at

    def cross(self, theta: Array, data: Array) -> Cross:
        weights, centre = np.exp(theta[0] + theta[1:]), data.mean(axis=0)
        known = self._blocks(data - centre)

        def at(x: Array) -> tuple[Array, Array, Callable[[Array, Array], Array]]:
            blocks = self._blocks(x - centre)
            correlations, slopes = matern32(squared_distances(blocks, known))

            def pull(by_cross: Array, _: Array) -> Array:
                by_squares = by_cross * slopes
                by_blocks = by_squares.sum(axis=2)[..., None] * blocks - by_squares @ known
                by_x = np.zeros(x.shape)
                by_x[:, self._columns] = np.hstack(list(2 * weights[:, None, None] * by_blocks))
                return by_x

            between = weights @ correlations.reshape(self._count, -1)
            return between.reshape(len(x), len(data)), np.full(len(x), weights.sum()), pull

        return at
