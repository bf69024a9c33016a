"""Array operations that remember how to carry a gradient back to their inputs.

The last axis of every value runs over the entries of a field, and has length 1 for a scalar. Any
axes before it are a batch.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from eigenshape.arrays import Array


class Traced:
    """A value, and a function that takes the gradient with respect to it."""

    __slots__ = ("back", "value")

    def __init__(self, value: Array, back: Callable[[Array], None] | None = None) -> None:
        self.value, self.back = value, back


def traced(value: Any) -> Traced:
    return value if isinstance(value, Traced) else Traced(np.array([value], dtype=float))


def _operation(function: Callable[..., Any], *slopes: Callable[..., Any]) -> Callable[..., Traced]:
    """`slopes[i](result, *inputs)` is the derivative of the result by input i, entry by entry."""

    def apply(*arguments: Any) -> Traced:
        inputs = [traced(argument) for argument in arguments]
        values = [item.value for item in inputs]
        result = function(*values)

        def back(gradient: Array) -> None:
            for item, slope in zip(inputs, slopes, strict=True):
                if item.back is not None:
                    part = gradient * slope(result, *values)
                    scalar = item.value.shape[-1] == 1
                    item.back(part.sum(axis=-1, keepdims=True) if scalar else part)

        return Traced(result, back if any(item.back for item in inputs) else None)

    return apply


def _over_field(function: Callable[..., Any], slope: Callable[..., Any]) -> Callable[..., Traced]:
    return _operation(lambda a: function(a, axis=-1, keepdims=True), slope)


def _extreme(over_field: Callable[..., Any], of_two: Callable[..., Any]) -> Callable[..., Traced]:
    """Of one argument, its extreme entry; of several, the extreme of each entry."""
    single = _over_field(over_field, lambda r, a: (a == r) / (a == r).sum(axis=-1, keepdims=True))
    pair = _operation(of_two, lambda r, a, b: a == r, lambda r, a, b: a != r)
    return lambda first, *others: reduce(pair, others, first) if others else single(first)


def pick(field: Traced, index: int | slice) -> Traced:
    entries = np.atleast_1d(np.arange(field.value.shape[-1])[index])
    if not len(entries):
        raise IndexError("the slice holds no entry")

    def back(gradient: Array) -> None:
        whole = np.zeros((*gradient.shape[:-1], field.value.shape[-1]))
        whole[..., entries] = gradient
        if field.back:
            field.back(whole)

    return Traced(field.value[..., entries], back)


add = _operation(np.add, lambda r, a, b: 1.0, lambda r, a, b: 1.0)
subtract = _operation(np.subtract, lambda r, a, b: 1.0, lambda r, a, b: -1.0)
multiply = _operation(np.multiply, lambda r, a, b: b, lambda r, a, b: a)
divide = _operation(np.divide, lambda r, a, b: 1 / b, lambda r, a, b: -r / b)
power = _operation(np.power, lambda r, a, b: b * a ** (b - 1), lambda r, a, b: r * np.log(a))
negative = _operation(np.negative, lambda r, a: -1.0)
# At zero the slope is taken as 0, or the gradient of a norm there would be NaN.
_sqrt = _operation(np.sqrt, lambda r, a: 0.5 / np.where(r == 0, np.inf, r))
_mean = _over_field(np.mean, lambda r, a: np.full(a.shape[-1], 1 / a.shape[-1]))
_sum = _over_field(np.sum, lambda r, a: np.ones(a.shape[-1]))

FUNCTIONS: dict[str, Callable[..., Traced]] = {
    "abs": _operation(np.abs, lambda r, a: np.sign(a)),
    "sqrt": _sqrt,
    "exp": _operation(np.exp, lambda r, a: r),
    "log": _operation(np.log, lambda r, a: 1 / a),
    "log10": _operation(np.log10, lambda r, a: 1 / (a * np.log(10))),
    "sin": _operation(np.sin, lambda r, a: np.cos(a)),
    "cos": _operation(np.cos, lambda r, a: -np.sin(a)),
    "tan": _operation(np.tan, lambda r, a: 1 + r**2),
    "atan": _operation(np.arctan, lambda r, a: 1 / (1 + a**2)),
    "radians": _operation(np.radians, lambda r, a: np.pi / 180),
    "degrees": _operation(np.degrees, lambda r, a: 180 / np.pi),
    "tanh": _operation(np.tanh, lambda r, a: 1 - r**2),
    "max": _extreme(np.max, np.maximum),
    "min": _extreme(np.min, np.minimum),
    "mean": _mean,
    "sum": _sum,
    "norm": lambda a: _sqrt(_sum(power(a, 2))),
    "rms": lambda a: _sqrt(_mean(power(a, 2))),
    "std": lambda a: _sqrt(_mean(power(subtract(a, _mean(a)), 2))),
}
