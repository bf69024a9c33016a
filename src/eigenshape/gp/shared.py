"""One kernel for many models of the same points."""

import numpy as np

from eigenshape.arrays import Array
from eigenshape.gp.kernels import Gram, Kernel


class Shared:
    """The same kernel, which keeps what it has worked out for the latest points."""

    def __init__(self, kernel: Kernel) -> None:
        self.priors, self.cross, self._kernel = kernel.priors, kernel.cross, kernel
        self._latest: tuple[Array, Gram] | None = None

    def gram(self, x: Array) -> Gram:
        if self._latest is None or not np.array_equal(x, self._latest[0]):
            # Freed first: it may take hundreds of megabytes.
            self._latest = None
            self._latest = x, self._kernel.gram(x)
        return self._latest[1]
