"""A user's file as bytes or as text, and a user's text in a message."""

import re
from collections.abc import Sequence
from pathlib import Path

from eigenshape.errors import EigenshapeError

MAX_BYTES = 200_000_000

# In order of trust. Latin-1 takes any byte, so that a stray one in a log costs no result.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]


def read_bytes(path: Path) -> bytes:
    try:
        if (size := path.stat().st_size) > MAX_BYTES:
            raise EigenshapeError(
                f"{path.name} has {size / 1e6:,.0f} MB; the limit is {MAX_BYTES / 1e6:.0f} MB. "
                "Write only the part that is needed."
            )
        return path.read_bytes()
    except FileNotFoundError:
        raise EigenshapeError(f"There is no file {path}.") from None
    except OSError as error:
        raise EigenshapeError(f"Cannot read {path}: {error.strerror}.") from error


def read_text(path: Path) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with every line ending in a newline."""
    from charset_normalizer import from_bytes

    readings = from_bytes(read_bytes(path), cp_isolation=_ENCODINGS, threshold=10)
    text = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if text is None:
        raise EigenshapeError(f"{path.name} is not text that can be read. Save it as UTF-8.")
    return str(text).replace("\r\n", "\n").replace("\r", "\n")


def printable(text: str) -> str:
    """For a terminal, which a solver's log must not reach as control codes."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def listing(items: Sequence[object], most: int = 8) -> str:
    """The first few, for a message."""
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more
