"""Lengths of time as people write them."""

import re
from datetime import timedelta
from numbers import Real

from eigenshape.errors import EigenshapeError

type Duration = float | str | timedelta

_PART = r"(\d+\.?\d*|\.\d+)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"
_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}


def seconds(duration: Duration | None, name: str) -> float | None:
    """The seconds in 90, "90s", "1h 30m" or "01:30:00". `name` is the option, for the message."""
    if duration is None:
        return None
    value = _parse(duration)
    if not value > 0:
        raise EigenshapeError(
            f"{name} must be a positive number of seconds, or text such as '90s', '30m' or '2h', "
            f"but is {duration!r}."
        )
    return value


def _parse(duration: object) -> float:
    if isinstance(duration, timedelta):
        return duration.total_seconds()
    if isinstance(duration, Real) and not isinstance(duration, bool):
        return float(duration)
    text = str(duration).strip().lower()
    text = re.sub(r"^(\d+):(\d\d):(\d\d)$", r"\1h\2m\3s", text)
    text = re.sub(r"^[\d.]+$", r"\g<0>s", text)
    if not re.fullmatch(f"(?:{_PART})+", text):
        return 0.0
    return sum(float(number) * _UNITS[unit[0]] for number, unit in re.findall(_PART, text))
