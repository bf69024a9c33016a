"""Where a design's shape comes from: a function, a function and a cache, or exported files."""

import os
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eigenshape.errors import EigenshapeError, ShapeError
from eigenshape.formats.geometry import as_geometry
from eigenshape.geometry import Geometry
from eigenshape.problem import Exports
from eigenshape.shapes.function import shape_from
from eigenshape.space import Space
from eigenshape.store.cache import ShapeCache
from eigenshape.trial import Params

type Attempt = Geometry | ShapeError

SLOW_SECONDS = 0.02
"""A study of 100 runs makes several thousand quick builds, which should take minutes at most."""

COMMAND_WORKERS = 4


@dataclass(frozen=True)
class Function:
    """The user's shape function. It raises ShapeError if the design is at fault."""

    function: Callable[[Params], Any]

    def __call__(self, params: Params) -> Geometry:
        return shape_from(self.function, params)

    def attempt(self, params: Params) -> Attempt:
        try:
            return self(params)
        except ShapeError as error:
            return error

    @property
    def is_command(self) -> bool:
        return bool(getattr(self.function, "parallel", False))


class Cached:
    """Slow CAD. A shape is built once and kept on disk; a failure is remembered until exit."""

    def __init__(self, function: Function, folder: Path, workers: int | None) -> None:
        self.function, self.cache = function, ShapeCache(folder)
        default = min(COMMAND_WORKERS, os.cpu_count() or 1) if function.is_command else 1
        self.workers = workers or default
        self._failures: dict[str, ShapeError] = {}

    def __call__(self, params: Params) -> Geometry:
        if isinstance(attempt := self.attempt(params), ShapeError):
            raise attempt
        return attempt

    def attempt(self, params: Params) -> Attempt:
        known = self._failures.get(repr(params)) or self.cache.get(params)
        return known or self._keep(params, self.function.attempt(params))

    def forget_failures(self) -> None:
        self._failures.clear()

    def _keep(self, params: Params, attempt: Attempt) -> Attempt:
        if isinstance(attempt, ShapeError):
            self._failures[repr(params)] = attempt
        else:
            self.cache.put(params, attempt)
        return attempt

    def attempts(self, designs: Sequence[Params]) -> Generator[Attempt]:
        """In order, while the workers build ahead."""
        missing = {
            repr(p): p for p in designs if not (repr(p) in self._failures or self.cache.has(p))
        }
        if self.workers == 1 or len(missing) < 2:
            yield from map(self.attempt, designs)
            return
        pool = self._pool(min(self.workers, len(missing)))
        futures = {}
        try:
            for name, params in missing.items():
                futures[name] = pool.submit(_build_into, self.cache, self.function, params)
            for params in designs:
                if repr(params) in futures and (error := _outcome(futures[repr(params)].result)):
                    self._keep(params, error)
                yield self.attempt(params)
        finally:
            for future in futures.values():
                future.cancel()
            pool.shutdown()

    def _pool(self, workers: int) -> Executor:
        if self.function.is_command:
            return ThreadPoolExecutor(workers)
        # Processes, since CAD kernels are seldom safe in threads.
        from loky import ProcessPoolExecutor

        pool: Executor = ProcessPoolExecutor(workers)
        return pool

    def is_slow(self, designs: Sequence[Params]) -> bool:
        """Times the first designs, and keeps their shapes if that was slow.

        The fastest build decides, since the first loads libraries and others meet a busy machine.
        """
        if self.function.is_command or not self.cache.is_empty():
            return True
        attempts, of_shapes, of_failures = [], [], []
        for params in designs[:20]:
            start = time.perf_counter()
            attempts.append(self.function.attempt(params))
            seconds = time.perf_counter() - start
            if isinstance(attempts[-1], ShapeError):
                of_failures.append(seconds)
                continue
            of_shapes.append(seconds)
            if seconds < SLOW_SECONDS:
                return False
            if len(of_shapes) == 5 or (len(of_shapes) > 1 and min(of_shapes) > 1):
                break
        if len(of_shapes) < 2 and min(of_failures, default=0) < SLOW_SECONDS:
            return False
        for params, attempt in zip(designs, attempts, strict=False):
            self._keep(params, attempt)
        return True


def _build_into(cache: ShapeCache, function: Function, params: Params) -> ShapeError | None:
    if isinstance(attempt := function.attempt(params), ShapeError):
        return attempt
    cache.put(params, attempt)
    return None


def _outcome(result: Callable[[], ShapeError | None]) -> ShapeError | None:
    try:
        return result()
    except EigenshapeError:
        raise
    except Exception as error:
        raise EigenshapeError(
            f"A process that builds shapes could not start, or died: {error} The shapes built so "
            "far are kept. Run again, with `workers` set to 1 if it happens again."
        ) from error


class Exported:
    """The designs of `Exports`. Of a design that is listed twice, the first shape counts."""

    def __init__(self, exports: Exports, space: Space) -> None:
        if not space.columns:
            raise EigenshapeError("Every parameter is fixed. Give bounds for those that vary.")
        self.beyond, self._space = exports.beyond, space
        self._pairs: dict[object, tuple[Params, Any]] = {}
        for design, shape in exports.pairs:
            params = space.checked(design)
            self._pairs.setdefault(space.key(params), (params, shape))
        self.designs = [params for params, _ in self._pairs.values()]

    def __call__(self, params: Params) -> Geometry | None:
        """None for a design that is yet to be exported."""
        if (pair := self._pairs.get(self._space.key(params))) is None:
            return None
        if pair[1] is None:
            raise ShapeError("CAD could not build this design.")
        try:
            return as_geometry(pair[1])
        except ShapeError as error:
            # No fault of the design, which the search would learn to avoid.
            raise EigenshapeError(f"An exported shape cannot be used. {error}") from error

    def stamp(self, params: Params) -> str | None:
        """Changes when the design's shape does, and is had without reading a file."""
        _, shape = self._pairs.get(self._space.key(params), (params, None))
        if isinstance(shape, str | os.PathLike) and Path(shape).is_file():
            facts = Path(shape).stat()
            return f"{Path(shape).name} {facts.st_size} {facts.st_mtime_ns}"
        geometry = None if shape is None else self(params)
        return geometry.digest() if geometry else None
