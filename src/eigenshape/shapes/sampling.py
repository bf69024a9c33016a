"""The designs that a basis is fitted to, and their shapes."""

import numbers
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from eigenshape.arrays import Array, Mask
from eigenshape.errors import EigenshapeError, ShapeError
from eigenshape.shapes.geometry import Geometry, MalformedShape, as_geometry
from eigenshape.space import Space
from eigenshape.trial import Params

MAX_SAMPLES = 100_000
NUDGE = 1e-7


def check_count(value: Any, name: str, least: int, most: int) -> None:
    if not (isinstance(value, numbers.Integral) and least <= int(value) <= most):
        raise EigenshapeError(
            f"`{name}` must be a whole number from {least} to {most:,}, not {value!r:.80}."
        )


def sampled_designs(space: Space, samples: int, seed: int, designs: Any = None) -> list[Params]:
    """Uniform designs, or the user's: a list, or a function from a random generator to one."""
    return [params for _, params in sampled(space, samples, seed, designs)]


def sampled(space: Space, samples: int, seed: int, designs: Any) -> list[tuple[Array, Params]]:
    check_count(samples, "samples", 2, MAX_SAMPLES)
    check_count(seed, "seed", 0, 2**128)
    rng = np.random.default_rng(seed)
    if designs is None:
        return [(u, space.decode(u)) for u in space.snap(rng.random((samples, space.columns)))]
    if callable(designs):
        try:
            designs = [designs(rng) for _ in range(samples)]
        except Exception as error:
            raise EigenshapeError(
                "`designs` is called with a numpy random generator and returns one design, but it "
                f"raised {type(error).__name__}: {error}"
            ) from error
    elif hasattr(designs, "to_dict"):  # a data frame
        designs = designs.to_dict("records")
    if isinstance(designs, str | Mapping) or not isinstance(designs, Iterable):
        raise EigenshapeError(f"`designs` takes a list or a function, not {designs!r:.80}.")
    listed = [_checked(space, design) for design in designs]
    check_count(len(listed), "len(designs)", 2, MAX_SAMPLES)
    return [(space.encode(params), params) for params in listed]


def _checked(space: Space, design: Any) -> Params:
    return space.checked_row(design, "Each of `designs`")


class Builder:
    """Calls the user's shape function, and tells a design's failure from a machine's."""

    def __init__(self, build: Callable[[Params], Any], space: Space) -> None:
        self._build, self._space = build, space
        self._cause: Exception | None = None
        self.failures: Counter[str] = Counter()

    def __call__(self, params: Params) -> Geometry | None:
        try:
            shape = self._build(dict(params))
        except Exception as error:
            return self._failed(error)
        try:
            return as_geometry(shape)
        except ShapeError as error:
            return self._failed(error)

    def _failed(self, error: Exception) -> Geometry | None:
        is_ours = isinstance(error, EigenshapeError)
        if isinstance(error, MalformedShape) or (is_ours and not isinstance(error, ShapeError)):
            raise error
        self._cause = error
        return None

    def pairs(self, designs: list[tuple[Array, Params]]) -> Iterator[tuple[Array, Geometry | None]]:
        for u, params in designs:
            if (shape := self(params)) is None:
                kind = "" if isinstance(self._cause, ShapeError) else type(self._cause).__name__
                self.failures[f"{kind}: {self._cause}".removeprefix(": ")[:300]] += 1
            yield u, shape
        if (built := len(designs) - self.failures.total()) < max(2, len(designs) // 100):
            raise ShapeError(
                f"Only {built} of {len(designs)} sampled designs could be built. Mend the shape "
                f"function or narrow the bounds. Most often: {self.failures.most_common(1)[0][0]}"
            ) from self._cause

    def nudged(self, u: Array) -> Geometry | None:
        """The shape of a design that is all but the same. One beyond the bounds has none."""
        if not np.allclose(self._space.snap(u[None]), u, rtol=0, atol=NUDGE):
            return None
        return self(self._space.decode(u + NUDGE * self._space.continuous * np.sign(0.5 - u)))

    def hidden(self, samples: Iterable[tuple[Array, Geometry]]) -> Mask:
        """The columns of u that leave these shapes as they are, even at their far bound."""
        hidden = np.ones(self._space.columns, dtype=bool)
        for u, shape in samples:
            for column in np.flatnonzero(hidden):
                moved = u.copy()
                moved[column] = 1.01 * (u[column] < 0.5)
                other = self(self._space.decode(moved))
                hidden[column] = other is not None and np.array_equal(other.nodes, shape.nodes)
        return hidden
