"""The methods by name."""

from collections.abc import Mapping
from typing import Any, Protocol

from eigenshape.errors import EigenshapeError, suggestion
from eigenshape.search.auto import Auto
from eigenshape.search.published.method import Published
from eigenshape.search.situation import Proposal, Situation


class Method(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def uses_shape(self) -> bool: ...

    def to_json(self) -> dict[str, Any]: ...

    def propose(self, situation: Situation) -> Proposal:
        """A pure function of the situation. Raises SearchExhausted if no design is left."""


_BY_NAME: dict[str, Any] = {
    "auto": Auto(),
    "parameters": Auto(uses_shape=False),
    "published": Published(),
}


def as_method(given: object) -> Method:
    """A method from its name, or from an object that holds its options."""
    if isinstance(given, tuple(map(type, _BY_NAME.values()))):
        return given  # type: ignore[return-value]
    if not isinstance(given, str) or given not in _BY_NAME:
        raise EigenshapeError(
            f"There is no method {given!r:.80}. {suggestion(str(given), _BY_NAME)}"
        )
    method: Method = _BY_NAME[given]
    return method


def from_json(stored: Mapping[str, Any]) -> Method:
    options = dict(stored)
    return type(as_method(options.pop("name")))(**options)
