"""The keys of study.toml and their types. What the values mean is checked where they are used."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.functional_validators import WrapValidator

from eigenshape.errors import suggestion


def _expect(description: str) -> WrapValidator:
    """One plain sentence in place of an error for each member of a union."""

    def validate(value: Any, handler: Any) -> Any:
        try:
            return handler(value)
        except ValidationError:
            raise ValueError(f"must be {description}, not {value!r:.60}.") from None

    return WrapValidator(validate)


_LISTED = BeforeValidator(lambda value: value if isinstance(value, list) else [value])

Whole = Annotated[int, _expect("a whole number")]
Count = Annotated[int, Field(ge=1), _expect("a whole number from 1 up")]
Number = Annotated[int | float, _expect("a number")]
Flag = Annotated[bool, _expect("true or false")]
Text = Annotated[str, _expect("text in quotes")]
Texts = Annotated[list[str], _LISTED, _expect("text in quotes, or a list of such")]
Duration = Annotated[float | str, _expect('seconds, or text such as "2h"')]
Named = Annotated[dict[str, str], _expect('a table such as { name = "text" }')]
Values = Annotated[dict[str, int | float | str], _expect("a table such as { name = 1 }")]
Sources = Annotated[
    str | list[str] | dict[str, str], _expect('a list of names, or a table { name = "source" }')
]
_Arguments = str | list[str | int | float]
Stages = Annotated[
    _Arguments | dict[str, _Arguments], _expect('a list such as ["./solve.sh", "{params}"]')
]


class _Section(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            raise ValueError(f"must be a table of keys, not {given!r:.60}.")
        for key in given.keys() - cls.model_fields:
            homes = [place for place, section in _PLACES.items() if key in section.model_fields]
            hint = (
                f"It belongs {' or '.join(homes)}." if homes else suggestion(key, cls.model_fields)
            )
            raise ValueError(f"has the unknown key {key!r}. {hint}")
        return given

    def _one_of(self, kinds: dict[str, set[str]], *, optional: bool = False) -> None:
        """Exactly one key of `kinds` is given, and no key that only goes with another."""
        given = [kind for kind in kinds if kind in self.model_fields_set]
        if len(given) > 1 or not (given or optional):
            raise ValueError(f"needs exactly one of {', '.join(map(repr, kinds))}.")
        for key in self.model_fields_set:
            owners = [kind for kind, keys in kinds.items() if key in keys]
            if owners and not {*owners} & {*given}:
                raise ValueError(
                    f"has {key!r}, which only goes with {' or '.join(map(repr, owners))}."
                )

    def given(self, *keys: str) -> dict[str, Any]:
        """Those of the keys that the file sets, so that defaults stand in one place only."""
        return {key: getattr(self, key) for key in keys if key in self.model_fields_set}


class Parameter(_Section):
    lower: Number | None = None
    upper: Number | None = None
    step: Number | None = None
    log: Flag = False
    integer: Flag = False
    choices: Annotated[list[Any], _expect("a list")] | None = None
    baseline: Any = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self._one_of({"lower": {"upper", "step", "log", "integer"}, "choices": set()})
        return self


def _spelled_out(given: Any) -> Any:
    """A parameter's short forms: [lower, upper], a list of words, or one fixed value."""
    match given:
        case dict():
            return given
        case bool() | str():
            return {"choices": [given]}
        case int() | float():
            return {"lower": given, "upper": given, "integer": isinstance(given, int)}
        case [_, *_] if all(isinstance(option, str | bool) for option in given):
            if all(
                isinstance(option, str) and option[-1:].isdigit() and option[0] in "+-.0123456789"
                for option in given
            ):
                raise ValueError("has numbers in quotes. Remove the quotes, or use `choices`.")
            return {"choices": given}
        case [lower, upper]:
            return {"lower": lower, "upper": upper}
    raise ValueError(
        f"must be [lower, upper] with decimal points, not {given!r:.60}. For a list of values, "
        "write { choices = [...] }."
    )


RECIPE = ("templates", "files", "stdin", "env", "timeout")
DEFORMATION = ("count", "reach", "lattice", "axes", "box")


class _Program(_Section):
    command: Stages | None = None
    function: Text | None = None
    templates: Sources | None = None
    files: Sources | None = None
    stdin: Annotated[str | dict[str, str], _expect("a file's name")] | None = None
    env: Values | None = None
    timeout: Duration | None = None


class Shape(_Program):
    file: Text | None = None
    folder: Text | None = None
    table: Text | None = None
    id: Text | None = None
    pattern: Text | None = None
    sheet: Text | None = None
    baseline: Text | None = None
    deform: Text | None = None
    library: Text | None = None
    count: Count | None = None
    reach: Number | None = None
    lattice: Annotated[list[int], _expect("a list such as [4, 3]")] | None = None
    axes: Text | None = None
    box: Annotated[list[list[float]], _expect("two corners, as [[0, 0], [1, 1]]")] | None = None
    features: Text | None = None
    interchangeable: Annotated[list[Any], _expect("a list")] | None = None
    samples: Whole | None = None
    slow: Flag | None = None
    workers: Count | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self._one_of(
            {
                "command": {*RECIPE},
                "function": set(),
                "folder": {"table", "id", "pattern", "sheet"},
                "baseline": {"deform", *DEFORMATION},
                "library": {"count"},
            }
        )
        if self.command is not None and not self.file:
            raise ValueError('needs the `file` that its command writes, such as "shape.stl".')
        if self.folder is not None and not self.table:
            raise ValueError("needs the `table` that holds the parameters of the folder's shapes.")
        return self


class Result(_Section):
    file: Text | None = None
    columns: Sources | None = None
    last: Whole | None = None
    where: Values | None = None
    tolerance: Number | None = None
    every: Flag = False
    patterns: Named | None = None
    responses: Texts | None = None
    aprepro: Flag = False

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        table = {"last", "where", "tolerance", "every"}
        self._one_of(
            {"columns": table, "patterns": {"every"}, "responses": {"aprepro"}}, optional=True
        )
        if not self.file and self.responses is None:
            raise ValueError("needs the `file` to read.")
        return self


class Solver(_Program):
    results: Annotated[list[Result], _LISTED] = []

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self._one_of({"command": {*RECIPE, "results"}, "function": {"timeout"}})
        return self


class Run(_Section):
    workers: Count = 1
    retries: Whole | None = None
    target: Number | None = None
    time_limit: Duration | None = None
    dask: Text | None = None
    slurm: Texts | None = None
    setup: Texts = []

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        self._one_of({"dask": set(), "slurm": {"setup"}}, optional=True)
        return self


class Settings(_Section):
    budget: Count = 100
    seed: Whole | None = None
    method: Annotated[str | dict[str, Any], _expect('a name such as "auto"')] = "auto"
    minimize: Texts = []
    maximize: Texts = []
    constraints: Texts = []
    measures: Texts = []
    parameters: dict[str, Annotated[Parameter, BeforeValidator(_spelled_out)]] = {}
    shape: Shape | None = None
    solver: Solver | None = None
    run: Run = Field(default_factory=Run)

    @model_validator(mode="before")
    @classmethod
    def _refuse_settings_among_parameters(cls, given: Any) -> Any:
        # In TOML a line added at the end of the file joins the last section.
        if isinstance(parameters := given.get("parameters"), dict):
            for key in parameters.keys() & (cls.model_fields.keys() - {"shape", "solver", "run"}):
                if not isinstance(parameters[key], dict):
                    raise ValueError(
                        f"has {key!r} under [parameters]. Move it above the first [section], or "
                        "if it is a parameter, write it as { lower = ..., upper = ... }."
                    )
        return given

    @model_validator(mode="after")
    def _has_parameters(self) -> Self:
        if not self.parameters and not (self.shape and (self.shape.baseline or self.shape.library)):
            raise ValueError("needs a section [parameters], with lines such as: web = [1, 9]")
        return self


_PLACES: dict[str, type[_Section]] = {
    "above the first [section]": Settings,
    "under [shape]": Shape,
    "under [solver]": Solver,
    "under [run]": Run,
}
