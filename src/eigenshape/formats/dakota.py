"""Dakota's parameters and results files, so that a driver written for Dakota runs unchanged."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eigenshape.errors import EigenshapeError
from eigenshape.formats.numbers import parse_number
from eigenshape.formats.results import finite, written
from eigenshape.formats.text import read_text
from eigenshape.trial import Outputs, Params

_APREPRO_TAGS = {
    "variables": "DAKOTA_VARS",
    "functions": "DAKOTA_FNS",
    "derivative_variables": "DAKOTA_DER_VARS",
    "analysis_components": "DAKOTA_AN_COMPS",
    "eval_id": "DAKOTA_EVAL_ID",
    "metadata": "DAKOTA_METADATA",
}


def parameters_text(
    params: Params, responses: Sequence[str], eval_id: int, *, aprepro: bool = False
) -> str:
    """A parameters file that asks for the value of each response, and for no derivative.

    The variables keep their order. Dakota counts evaluations from 1.
    """

    def line(value: Any, tag: str) -> str:
        if isinstance(value, float):
            text = f"{value:.15e}" if float(f"{value:.15e}") == value else f"{value:.16e}"
        elif isinstance(value, str):
            text = " " * 21 + f'"{value}"' if aprepro else value
        else:
            text = str(int(value))
        return " " * 20 + (f"{{ {tag:<15} = {text:>22} }}" if aprepro else f"{text:>23} {tag}")

    def count(value: int, tag: str) -> str:
        return line(value, _APREPRO_TAGS[tag] if aprepro else tag)

    if spaced := [name for name in (*params, *responses) if len(name.split()) != 1]:
        raise EigenshapeError(f"Dakota's files allow no space in a name: rename {spaced[0]!r}.")
    reals = [(i, name) for i, name in enumerate(params, 1) if isinstance(params[name], float)]
    lines = [
        count(len(params), "variables"),
        *(line(value, name) for name, value in params.items()),
        count(len(responses), "functions"),
        *(line(1, f"ASV_{i}:{name}") for i, name in enumerate(responses, 1)),
        count(len(reals), "derivative_variables"),
        *(line(position, f"DVV_{i}:{name}") for i, (position, name) in enumerate(reals, 1)),
        count(0, "analysis_components"),
        count(eval_id, "eval_id"),
        count(0, "metadata"),
    ]
    return "\n".join(lines) + "\n"


@dataclass(frozen=True)
class DakotaResult:
    """A Dakota results file with a value for each of the `responses`.

    As in Dakota the values count in order and labels are optional, but labels that are the
    responses' own names are followed. `aprepro` chooses the form of the parameters file.
    """

    responses: Sequence[str]
    file: str = "results.out"
    aprepro: bool = False

    def __post_init__(self) -> None:
        if isinstance(self.responses, str) or not self.responses:
            raise EigenshapeError("List the responses in the driver's order, such as ['mass'].")

    def read(self, folder: Path) -> Outputs:
        text = read_text(written(folder, self.file)).strip()
        if text.lower().startswith("fail") or re.search(r'"fail"\s*:\s*"?(?:true|1)', text):
            raise EigenshapeError(f"The driver reports a failure in {self.file}: {text[:200]!r}.")
        values = self._json(text) if text.startswith("{") else self._standard(text)
        return {name: finite(values[name], name, self.file) for name in self.responses}

    def _json(self, text: str) -> dict[str, str]:
        try:
            functions = json.loads(text)["functions"]
            return {name: str(functions[name]) for name in self.responses}
        except (ValueError, KeyError, TypeError) as error:
            raise EigenshapeError(
                f"{self.file} is cut short, or lacks an entry: {error}."
            ) from None

    def _standard(self, text: str) -> dict[str, str]:
        values: list[str] = []
        labelled: dict[str, str] = {}
        # Gradients and Hessians stand in brackets, after the values.
        for word in re.split(r"(?<!\S)\[", text)[0].split():
            if parse_number(word) is not None:
                values.append(word)
            elif values:
                labelled[word] = values[-1]
            else:
                raise EigenshapeError(
                    f"{self.file} starts with {word[:60]!r}. A value must come before its label."
                )
        if all(name in labelled for name in self.responses):
            return labelled
        if len(values) != len(self.responses):
            raise EigenshapeError(
                f"{self.file} has {len(values)} values, but {len(self.responses)} are expected: "
                f"{', '.join(self.responses)}."
            )
        ordered = dict(zip(self.responses, values, strict=True))
        if moved := [
            name for name in ordered if labelled.get(name, ordered[name]) != ordered[name]
        ]:
            raise EigenshapeError(
                f"{self.file} has {moved[0]!r} out of order. List the responses as the driver does."
            )
        return ordered
