"""One BLAS thread for small matrices, where more only wait for each other."""

import threading
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any


class _OneThread:
    """The limit belongs to the process, so the first to enter sets it and the last lifts it."""

    def __init__(self) -> None:
        self._lock, self._inside = threading.Lock(), 0

    @cached_property
    def _controller(self) -> Any:
        # SciPy brings a BLAS of its own, which must be loaded before the pools are listed.
        import scipy.linalg  # noqa: F401
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._limit.restore_original_limits()


_ONE_THREAD = _OneThread()


def one_thread() -> AbstractContextManager[None]:
    """It also makes proposals the same whatever the number of cores."""
    return _ONE_THREAD
