"""The errors that eigenshape raises on purpose, and the words that their messages share."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Real
from typing import Any


class EigenshapeError(Exception):
    """A mistake that the user can mend. The message names the cause and the remedy."""


class ShapeError(EigenshapeError):
    """A shape could not be built, or what was built cannot be used."""


class MissingOutput(EigenshapeError):
    """A result lacks an output that an objective or a constraint needs."""


class SearchExhausted(EigenshapeError):
    """No design is left that is both new and within the cheap constraints."""


class StudyPaused(EigenshapeError):
    """The study stopped spending runs because the solver keeps failing."""


class StoreError(EigenshapeError):
    """The study's files could not be read or written. What was committed before is intact."""


class TryAgain(Exception):
    """Raise this in a solver when the machine is at fault, not the design: the run is retried."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known name nearest to `name`, or else lists the known ones."""
    by_folded = {option.casefold(): option for option in known}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Known names: {', '.join(list(by_folded.values())[:30]) or 'none'}."


def whole_number(value: Any, name: str, *, least: int) -> int:
    """The value as an int, or else an error that names the option."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if is_number and least <= value < math.inf and int(value) == value:
        return int(value)
    raise EigenshapeError(
        f"{name} must be a whole number of at least {least}, but is {value!r:.80}."
    )
