"""The designs that a basis is fitted to, and their shapes."""

import numbers
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from eigenshape.arrays import Array, Mask
from eigenshape.errors import EigenshapeError, ShapeError
from eigenshape.geometry import Geometry, MalformedShape
from eigenshape.shapes.function import shape_from
from eigenshape.space import Space
from eigenshape.trial import Params

MAX_SAMPLES = 100_000
NUDGE = 1e-7


def check_count(value: Any, name: str, least: int, most: int) -> None:
    if not (isinstance(value, numbers.Integral) and least <= int(value) <= most):
        raise EigenshapeError(
            f"`{name}` must be a whole number from {least} to {most:,}, not {value!r:.80}."
        )


def sampled(space: Space, samples: int, seed: int, designs: Any) -> list[tuple[Array, Params]]:
    """Uniform designs, or the user's: a list, or a function from a random generator to one."""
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
    listed = [space.checked_row(design, "Each of `designs`") for design in designs]
    check_count(len(listed), "len(designs)", 2, MAX_SAMPLES)
    return [(space.encode(params), params) for params in listed]


class Builder:
    """Builds samples, and counts why they fail. One that fails has the shape None."""

    def __init__(self, build: Callable[[Params], Any], space: Space) -> None:
        self._build, self._space = build, space
        self._cause: ShapeError | None = None
        self.failures: Counter[str] = Counter()

    def __call__(self, params: Params) -> Geometry | None:
        try:
            return shape_from(self._build, params)
        except MalformedShape:
            raise
        except ShapeError as error:
            self._cause = error
            return None

    def pairs(self, designs: list[tuple[Array, Params]]) -> Iterator[tuple[Array, Geometry | None]]:
        for u, params in designs:
            if (shape := self(params)) is None:
                self.failures[str(self._cause)[:300]] += 1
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
