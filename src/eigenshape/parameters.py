"""The kinds of parameter."""

import math
import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenshape.errors import EigenshapeError, suggestion


@dataclass(frozen=True)
class Real:
    """A number from `lower` to `upper`, both included. Equal bounds fix it.

    With `step` it takes the values lower, lower + step, and so on. With `log` it is searched on a
    logarithmic scale. `baseline` is its value in the design that runs first.
    """

    lower: float
    upper: float
    step: float | None = None
    log: bool = False
    baseline: float | None = None

    def __post_init__(self) -> None:
        for name in ("lower", "upper", "step", "baseline"):
            if name in ("lower", "upper") or getattr(self, name) is not None:
                object.__setattr__(self, name, self.checked(getattr(self, name), f"`{name}`"))
        if self.lower > self.upper:
            raise EigenshapeError(
                f"The bounds ({self.lower}, {self.upper}) are reversed: give the lower one first."
            )
        if not math.isfinite(self.upper - self.lower):
            raise EigenshapeError("The bounds are too far apart: give the range that matters.")
        if self.log and self.lower <= 0:
            raise EigenshapeError(f"A log scale needs bounds above zero, not {self.lower}.")
        if self.step is not None and self.step <= 0:
            raise EigenshapeError(f"The step must be above zero, not {self.step}.")
        if self.step and not math.isfinite((self.upper - self.lower) / self.step):
            raise EigenshapeError(f"The step {self.step} is too fine to count: leave it out.")
        if self.baseline is not None and not self.allows(self.baseline):
            steps = f" in steps of {self.step}" if self.step else ""
            raise EigenshapeError(
                f"The baseline {self.baseline} is not among the values from {self.lower} to "
                f"{self.upper}{steps}."
            )

    def checked(self, value: Any, role: str) -> float:
        """The value as a plain number, whether or not it is within bounds."""
        if not _is_finite(value):
            raise EigenshapeError(f"{role} must be a finite number, not {value!r:.80}.")
        return float(value)

    def allows(self, value: float) -> bool:
        steps = (value - self.lower) / self.step if self.step else 0
        return self.lower <= value <= self.upper and abs(steps - round(steps)) < 1e-6

    @property
    def levels(self) -> float:
        """How many values it takes."""
        if self.step:
            return math.floor((self.upper - self.lower) / self.step + 1e-9) + 1
        return 1 if self.lower == self.upper else math.inf

    def level(self, index: int) -> float:
        assert self.step is not None
        # Rounded against the step, so that three steps of 0.1 read 0.3.
        digits = 12 - math.floor(math.log10(self.step))
        return min(max(round(self.lower + index * self.step, digits), self.lower), self.upper)


@dataclass(frozen=True)
class Integer(Real):
    """A whole number from `lower` to `upper`, both included."""

    step: float | None = 1

    def __post_init__(self) -> None:
        if self.step is None:
            object.__setattr__(self, "step", 1)
        super().__post_init__()

    def checked(self, value: Any, role: str) -> int:
        if not super().checked(value, role).is_integer():
            raise EigenshapeError(f"{role} must be a whole number, not {value!r}.")
        return int(value)

    def level(self, index: int) -> int:
        return int(super().level(index))


@dataclass(frozen=True, init=False)
class Choice:
    """One of several options, in no order: text, numbers or booleans."""

    options: tuple[Any, ...]
    baseline: Any

    def __init__(self, *options: Any, baseline: Any = None) -> None:
        if len(options) == 1 and isinstance(options[0], list | tuple):
            options = tuple(options[0])
        plain = tuple(_plain_option(option, "An option") for option in options)
        if not plain or len(set(plain)) < len(plain):
            raise EigenshapeError(f"A choice needs options that all differ, not {plain!r}.")
        object.__setattr__(self, "options", plain)
        if baseline is not None:
            baseline = self.checked(baseline, "The baseline")
        object.__setattr__(self, "baseline", baseline)

    def checked(self, value: Any, role: str) -> Any:
        """The option that equals `value`."""
        if not self.allows(_plain_option(value, role)):
            hint = suggestion(str(value), map(str, self.options))
            raise EigenshapeError(f"{role} is {value!r}, which is not an option. {hint}")
        return self.options[self.options.index(value)]

    def allows(self, value: Any) -> bool:
        return value in self.options

    @property
    def levels(self) -> float:
        return len(self.options)

    def level(self, index: int) -> Any:
        return self.options[index]


type Parameter = Real | Choice


def _is_finite(value: Any) -> bool:
    try:
        return isinstance(value, numbers.Real) and math.isfinite(value)
    except OverflowError:
        return False


def _plain_option(value: Any, role: str) -> Any:
    plain = value.item() if isinstance(value, np.generic) else value
    if not isinstance(plain, str | int | float) or plain != plain:
        raise EigenshapeError(f"{role} must be text, a number or a boolean, not {value!r}.")
    return plain


def as_parameter(name: str, given: Any) -> Parameter:
    """A parameter from what a user may write for it: itself, a pair of bounds or a fixed number."""
    if isinstance(given, Real | Choice):
        return given
    try:
        lower, upper = (given, given) if isinstance(given, numbers.Real) else given
        if isinstance(lower, str):
            raise TypeError
        return Real(lower, upper)  # type: ignore[arg-type]
    except EigenshapeError as error:
        raise EigenshapeError(f"Bad bounds for the parameter {name!r}. {error}") from None
    except TypeError, ValueError:
        raise EigenshapeError(
            f"The parameter {name!r} needs bounds (lower, upper), or es.Real, es.Integer or "
            f"es.Choice, not {given!r:.80}."
        ) from None
