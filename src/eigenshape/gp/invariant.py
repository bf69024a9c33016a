"""A kernel that cannot tell a point from its images under a finite group."""

from collections.abc import Callable

import numpy as np

from eigenshape.arrays import Array
from eigenshape.gp.kernels import Cross, Gram, Kernel

BLOCK = 120
"""Images whose covariances with each other are computed in one call."""


class Averaged:
    """The mean of `kernel` over every pair of images. A row of x holds `count` side by side.

    The mean is taken on both sides, since an anisotropic kernel changes when both points move.
    """

    def __init__(self, kernel: Kernel, count: int) -> None:
        self.kernel, self.count, self.priors = kernel, count, kernel.priors

    def _images(self, x: Array) -> Array:
        return x.reshape(len(x) * self.count, x.shape[1] // self.count)

    def _mean(self, pairs: Array) -> Array:
        rows, columns = (size // self.count for size in pairs.shape)
        by_row = pairs.reshape(rows, self.count, columns * self.count).mean(axis=1)
        return np.asarray(by_row.reshape(rows, columns, self.count).mean(axis=2))

    def _spread(self, by_mean: Array) -> Array:
        return (by_mean / self.count**2).repeat(self.count, axis=1).repeat(self.count, axis=0)

    def gram(self, x: Array) -> Gram:
        gram = self.kernel.gram(self._images(x))

        def at(theta: Array) -> tuple[Array, Callable[[Array], Array]]:
            pairs, pull = gram(theta)
            return self._mean(pairs), lambda by: pull(self._spread(by))

        return at

    def cross(self, theta: Array, data: Array) -> Cross:
        cross = self.kernel.cross(theta, self._images(data))

        def at(x: Array) -> tuple[Array, Array, Callable[[Array, Array], Array]]:
            between, _, pull_between = cross(self._images(x))
            blocks = 1 + len(x) * self.count // BLOCK
            images = [self._images(block) for block in np.array_split(x, blocks) if len(block)]
            within = [self.kernel.cross(theta, block)(block) for block in images]
            own = np.concatenate([[], *(self._mean(pairs).diagonal() for pairs, _, _ in within)])

            def pull(by_cross: Array, by_own: Array) -> Array:
                by_images = pull_between(self._spread(by_cross), np.zeros(len(between)))
                # A point stands on both sides of its own variance, and the kernel pulls one.
                by_images += np.concatenate(
                    [
                        2 * pull_within(self._spread(np.diag(by)), np.zeros(len(pairs)))
                        for (pairs, _, pull_within), by in zip(
                            within, np.array_split(by_own, blocks), strict=False
                        )
                    ]
                )
                return by_images.reshape(x.shape)

            return self._mean(between), own, pull

        return at
