"""Reading study.toml, with a remedy for the slips that people make in TOML."""

import re
import tomllib
from pathlib import Path

from pydantic import ValidationError

from eigenshape.errors import EigenshapeError
from eigenshape.formats.text import read_text
from eigenshape.studyfile.schema import Settings


def read_settings(path: Path) -> Settings:
    text = read_text(path)
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise EigenshapeError(
            f"{path.name} is not valid TOML: {error}.{_toml_hint(text, error)}"
        ) from None
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(part for part in first["loc"] if isinstance(part, str))
        cause = first.get("ctx", {}).get("error") or f"needs to be a section, [{key}]."
        raise EigenshapeError(f"{f'In {path.name}, {key}' if key else path.name} {cause}") from None


_TOML_HINTS = {
    r"\\": "Write a path with / in place of \\.",
    "[\u2018-\u201e]": 'Use straight quotes: "...".',
    r"^[\w ]*([^\x00-\x7f]|\w \w)[\w ]*=": "Put a name with spaces or accents in quotes.",
    r"^[^=]*= *(?!true|false)(\d*[A-Za-z]|\./)": "Put text in quotes.",
    r"^[^=]*= *-?\d+,\d": "Write numbers with a decimal point.",
}


def _toml_hint(text: str, error: Exception) -> str:
    number = str(error).partition("at line ")[2].partition(",")[0]
    if not number:
        return ""
    line = text.split("\n")[int(number) - 1].strip()
    hint = next((f" {hint}" for sign, hint in _TOML_HINTS.items() if re.search(sign, line)), "")
    return f" The line reads: {line[:100]}{hint}"
