"""Tables of designs and results: a spreadsheet, or the export of Dakota, Optuna or Workbench."""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType
from typing import Any, Literal

from eigenshape.errors import EigenshapeError, suggestion
from eigenshape.formats.commented import check_comments
from eigenshape.formats.grids import Row
from eigenshape.formats.headings import bare, folded
from eigenshape.formats.numbers import parse_number
from eigenshape.formats.summaries import design_rows
from eigenshape.formats.table import Table, read_table
from eigenshape.goals import Goals
from eigenshape.parameters import Choice
from eigenshape.space import Space
from eigenshape.trial import MAX_TRIALS, Outputs, Params

MAX_ROWS = 100_000

Verdict = Literal["done", "failed", "not run"]

_STATES: dict[Verdict, re.Pattern[str]] = {
    # "pending" is what `export` wrote before someone filled in the results.
    "done": re.compile(r"|pending|done|ok|completed?|finished|success(ful)?|converged|solved"),
    "failed": re.compile(
        r"fail(ed|ure)?|error|diverged|not_converged|crashed|timeout|#[a-z/0]+[!?]"
    ),
    "not run": re.compile(r"#?n/?a|none|null|-+|not_run|running|waiting|queued|pruned|cancell?ed"),
}
_BOOKKEEPING = re.compile(
    r"|id|trial|name|design|file|number|eval_id|interface|state|status|reason|excluded|duration"
    r"|feasible|configuration|trial_(id|state|reason|excluded|feasible|design|file)"
    r"|datetime_\w+|system_attrs_.*|chance_of_.*|predicted_.*|std_of_.*"
)


@dataclass(frozen=True)
class Run:
    """One row. `params` lacks those whose column is absent or whose cell is empty."""

    place: str
    row: Row
    params: Params
    outputs: Outputs
    verdict: Verdict
    reason: str | None = None

    @property
    def outcome(self) -> Outputs | str:
        """As `Study.add` takes it: the outputs, or why the run failed."""
        return self.reason or self.outputs


def open_table(
    path: Path,
    names: Sequence[str],
    sheet: str | None = None,
    renames: Mapping[str, str] = MappingProxyType({}),
    header: Sequence[str] = (),
) -> Table:
    """The table with the columns `names`.

    `renames` gives the heading of any that has another, and `header` is for a table without one.
    """
    table = read_table(path, [*names, *renames.values()], sheet, MAX_ROWS)
    if header and any(table.headings):
        raise EigenshapeError(f"{table.name} has a header of its own. Rename with --column.")
    if header:
        if len(header) != len(table.headings):
            raise EigenshapeError(
                f"{table.name} has {len(table.headings)} columns, but the header has {len(header)}."
            )
        table = replace(table, headings=list(header))
    renamed = table.require(list(renames.values()))
    headings = ["" if heading in renames else heading for heading in table.headings]
    for name, heading in renames.items():
        headings[renamed[heading]] = name
    table = replace(table, headings=headings, from_spreadsheet=True)
    check_comments(table, names)
    return table


def read_params(table: Table, row: Row, space: Space, columns: Mapping[str, int]) -> Params:
    params = {}
    for name, parameter in space.parameters.items():
        if name not in columns or not (text := table.text(row, columns[name])):
            continue
        is_choice = isinstance(parameter, Choice)
        value = (
            parameter_value(space, name, text) if is_choice else table.number(row, columns[name])
        )
        try:
            params[name] = parameter.checked(value, name)
        except EigenshapeError as error:
            raise table.error(row, str(error)) from None
    return params


def parameter_value(space: Space, name: str, text: str) -> Any:
    """What text means for a parameter: an option, a number, or else itself."""
    parameter, number = space.parameters[name], parse_number(text)
    if isinstance(parameter, Choice):
        if text in parameter.options:
            return text
        # An apostrophe is what keeps text such as "-x" from becoming a formula.
        spelled = [o for o in parameter.options if folded(str(o)) == folded(text.removeprefix("'"))]
        if len(spelled) == 1:
            return spelled[0]
    return text if number is None else number


class RunTable:
    """A table's rows as runs of a study. Columns that are not parameters are kept as outputs."""

    def __init__(self, table: Table, space: Space, goals: Goals) -> None:
        self.table, self._space = table, space
        found = table.find([*space.names, *goals.outputs])
        missing = [name for name in goals.outputs if name not in found]
        # Optuna calls a lone objective "value".
        if missing == [objective.text for objective in goals.objectives] and len(missing) == 1:
            found |= dict(zip(missing, table.find(["value"]).values(), strict=False))
        table.require([*found.keys() - missing, *(name for name in missing if name not in found)])
        self.parameters = {name: found[name] for name in space.names if name in found}
        self._needed = {name: found[name] for name in goals.outputs}
        others = {c: h for c, h in enumerate(table.headings) if c not in found.values()}
        self._notes = {folded(heading): column for column, heading in others.items()}
        derived = (*goals.known, *found, *(objective.text for objective in goals.objectives))
        known = set(map(folded, derived))
        self.further: dict[str, int] = {}
        for column, heading in others.items():
            if not _BOOKKEEPING.fullmatch(folded(heading)) and folded(heading) not in known:
                is_taken = folded(bare(heading)) in known or bare(heading) in self.further
                self.further[heading if is_taken else bare(heading)] = column

    def note(self, row: Row, *headings: str) -> str:
        """A row's cell under the first of these bookkeeping headings that the table has."""
        columns = (self._notes[heading] for heading in headings if heading in self._notes)
        return next((self.table.text(row, column) for column in columns), "")

    def __iter__(self) -> Iterator[Run]:
        results = 0
        for run in map(self._run, design_rows(self.table, self._space)):
            if (results := results + (run.verdict != "not run")) > MAX_TRIALS:
                raise self.table.error(
                    run.row, f"a study holds at most {MAX_TRIALS:,} trials. Keep the best rows."
                )
            yield run

    def _run(self, row: Row) -> Run:
        place = f"{self.table.name}, line {row.line}"
        params = read_params(self.table, row, self._space, self.parameters)
        state = self.note(row, "trial_state", "state", "status")
        stated = verdict_of(state)
        if stated is None:
            hint = suggestion(state, ["done", "failed", "pending"])
            raise self.table.error(
                row, f"the state {state[:60]!r} is unknown. {hint} Or rename the column."
            )
        if stated == "not run" or folded(self.note(row, "excluded")) in ("true", "1", "yes"):
            return Run(place, row, params, {}, "not run")
        outputs, faults = {}, []
        for name, column in self._needed.items():
            text = self.table.text(row, column)
            if not text or verdict_of(text) == "not run":
                continue
            value = math.nan if verdict_of(text) == "failed" else self._output(row, column)
            if isinstance(value, float) and not math.isfinite(value):
                faults.append(f"{name} is {text}")
            else:
                outputs[name] = value
        if stated == "failed" or faults:
            reason = self.note(row, "reason") or ", ".join(faults) or f"The state is {state}"
            return Run(place, row, params, {}, "failed", reason)
        if len(outputs) < len(self._needed):
            return Run(place, row, params, {}, "not run")
        for name, column in self.further.items():
            if text := self.table.text(row, column):
                try:
                    outputs[name] = self._output(row, column)
                except EigenshapeError:
                    outputs[name] = text
        return Run(place, row, params, outputs, "done")

    def _output(self, row: Row, column: int) -> Any:
        if (text := self.table.text(row, column)).startswith("["):
            with suppress(ValueError, TypeError):
                return [float(entry) for entry in json.loads(text)]
        return self.table.number(row, column)


def verdict_of(word: str) -> Verdict | None:
    return next((name for name, words in _STATES.items() if words.fullmatch(folded(word))), None)
