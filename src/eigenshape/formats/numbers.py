"""Numbers as solvers print them and as people type them."""

import re
from typing import Literal

Mark = Literal[".", ","]

_SPACES = " \u00a0\u2009\u202f'\u2019"
_PLAIN = re.compile(r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eEdD][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(rf"[+-]?[1-9]\d{{0,2}}([.,{_SPACES}])\d{{3}}(?:\1\d{{3}})*(?:(?!\1)[.,]\d*)?")
_AMBIGUOUS = re.compile(r"[+\u2212-]?[1-9]\d{0,2}[.,]\d{3}")
# Fortran drops the E before an exponent of three digits, and prints stars for a field too narrow.
_BARE_EXPONENT = re.compile(r"([+-]?\d*\.\d+)([+-]\d{3})")
_NOT_FINITE = re.compile(r"[+-]?(?:nan(?:\(\w*\))?|inf(?:inity)?|1\.#[a-z]+\d*)|\*{3,}", re.I)


def parse_number(text: str) -> float | None:
    """The number in `text`, or None. A lone point or comma is the decimal mark."""
    text = text.strip().replace("\u2212", "-")
    if _PLAIN.fullmatch(text):
        return float(text.replace(",", ".").lower().replace("d", "e"))
    if grouped := _GROUPED.fullmatch(text):
        return float(text.replace(grouped[1], "").replace(",", "."))
    if bare := _BARE_EXPONENT.fullmatch(text):
        return float(f"{bare[1]}e{bare[2]}")
    if _NOT_FINITE.fullmatch(text):
        return float(
            text if text.lower().endswith(("inf", "infinity")) and "#" not in text else "nan"
        )
    return None


def is_ambiguous(text: str) -> bool:
    """Whether a mark may just as well separate thousands, as in 1,234."""
    return bool(_AMBIGUOUS.fullmatch(text))


def decimal_mark(text: str) -> Mark | None:
    """The decimal mark that a number proves its writer to use, if any."""
    mark: Mark = "," if text.rfind(",") > text.rfind(".") else "."
    if text.count(mark) != 1 or is_ambiguous(text) or parse_number(text) is None:
        return None
    return mark
