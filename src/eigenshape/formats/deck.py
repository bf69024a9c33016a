"""Input decks with placeholders, such as {{thickness}} or, with a format, {{thickness:8.4f}}.

The braces are doubled because single ones are the syntax of many solvers' own files.
"""

import re
from collections.abc import Mapping
from typing import Any

from eigenshape.errors import EigenshapeError, suggestion

_PLACEHOLDER = re.compile(
    r"\{\{ *(?P<name>\w[^{}\n]*?) *"
    r"(?::(?P<format>[<>^]?[-+ ]?#?(?P<width>\d{0,3})(?:\.\d\d?)?[deEfFgGs]?) *)?\}\}"
)


def placeholders(text: str) -> list[str]:
    """The names that a template uses, once each."""
    return list(dict.fromkeys(match["name"] for match in _PLACEHOLDER.finditer(text)))


def fill(text: str, values: Mapping[str, Any]) -> str:
    """The template with its values. Without a format, a number keeps all its digits."""

    def formatted(match: re.Match[str]) -> str:
        if (name := match["name"]) not in values:
            raise EigenshapeError(
                f"The placeholder {match[0]} is unknown. {suggestion(name, values)}"
            )
        try:
            filled = format(values[name], match["format"] or "")
        except (ValueError, TypeError) as error:
            raise EigenshapeError(f"{values[name]!r} does not suit {match[0]}: {error}.") from None
        if match["width"] and len(filled) > int(match["width"]):
            # In a fixed-column deck the solver would read other numbers without complaint.
            raise EigenshapeError(f"{filled} is too wide for {match[0]}. Allow fewer decimals.")
        return filled

    return _PLACEHOLDER.sub(formatted, text)
