"""The design space, and its encoding as points u in the unit box.

A number takes one column of u, a choice one column an option, and a fixed parameter none.
"""

import itertools
import math
import operator
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any, Self

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError, suggestion
from eigenshape.parameters import Choice, Integer, Parameter, Real, as_parameter
from eigenshape.trial import Params

MAX_COLUMNS = 1000


class Space:
    """Named parameters. The `free` ones take columns of u: first the `ordered` many `numbers`."""

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        if not isinstance(parameters, Mapping) or not parameters:
            raise EigenshapeError(
                "Give at least one parameter with its bounds, such as {'thickness': (0.1, 0.18)}."
            )
        if bad := [name for name in parameters if not isinstance(name, str) or not name]:
            raise EigenshapeError(f"A parameter's name must be text, not {bad[0]!r}.")
        self.parameters = _within_limit(parameters)
        self.names = tuple(self.parameters)
        self.free = free = {name: p for name, p in self.parameters.items() if p.levels > 1}
        self.numbers = {name: p for name, p in free.items() if isinstance(p, Real)}
        self._others = {n: p for n, p in self.parameters.items() if n not in self.numbers}
        self._stepped = [(i, n, p) for i, (n, p) in enumerate(self.numbers.items()) if p.step]
        self._whole = [name for name, p in self.numbers.items() if isinstance(p, Integer)]
        self._template = {name: _first(p) for name, p in self.parameters.items()}
        self.ordered = self.columns = len(self.numbers)
        self.choices: dict[str, slice] = {}
        for name, parameter in free.items():
            if isinstance(parameter, Choice):
                self.choices[name] = slice(self.columns, self.columns + len(parameter.options))
                self.columns += len(parameter.options)
        numbers = self.numbers.values()
        self._lower = np.array([p.lower for p in numbers], dtype=float)
        self._upper = np.array([p.upper for p in numbers], dtype=float)
        self._ends = self._lower.tolist(), self._upper.tolist()
        self._log = np.flatnonzero([p.log for p in numbers])
        self._origin = self._scaled(self._lower)
        self._span = self._scaled(self._upper) - self._origin
        self.continuous = np.zeros(self.columns, dtype=bool)
        self.continuous[: self.ordered] = [not p.step for p in numbers]
        self.size = math.prod(float(p.levels) for p in free.values())
        self.baseline = self.decode(np.full(self.columns, 0.5)) | {
            name: p.baseline for name, p in self.parameters.items() if p.baseline is not None
        }

    def _scaled(self, values: Array) -> Array:
        if not self._log.size:
            return values
        scaled = values.copy()
        # A run from elsewhere may lie below a log scale's reach.
        scaled[self._log] = np.log(np.maximum(values[self._log], 1e-3 * self._lower[self._log]))
        return scaled

    def encode(self, params: Params) -> Array:
        """The point (columns,) of a design: outside the unit box if that is out of bounds."""
        values = np.fromiter(map(params.__getitem__, self.numbers), float, self.ordered)
        u = (self._scaled(values) - self._origin) / self._span
        if not self.choices:
            return u
        chosen = [
            self.parameters[name].level(index) == params[name]
            for name, columns in self.choices.items()
            for index in range(columns.stop - columns.start)
        ]
        return np.concatenate([u, chosen])

    def decode(self, u: Array) -> Params:
        """The allowed design nearest to a point. Round-off never takes it past a bound."""
        ordered = u[: self.ordered]
        values = self._origin + ordered * self._span
        if self._log.size:
            values[self._log] = np.exp(values[self._log])
            np.copyto(values, self._lower, where=ordered <= 0)
        np.copyto(values, self._upper, where=ordered >= 1)
        values = np.minimum(np.maximum(values, self._lower), self._upper)
        params = self._template.copy()
        params.update(zip(self.numbers, values.tolist(), strict=True))
        for _, name, p in self._stepped:
            index = round((params[name] - p.lower) / (p.step or 1))
            params[name] = p.level(min(index, int(p.levels) - 1))
        for name, columns in self.choices.items():
            params[name] = self.parameters[name].level(int(np.argmax(u[columns])))
        return params

    def snap(self, points: Array) -> Array:
        """Points (n, columns) moved to the nearest allowed designs."""
        if self.continuous.all():
            return np.clip(points, 0, 1)
        return np.array([self.encode(self.decode(u)) for u in points]).reshape(points.shape)

    def spacing(self, u: Array) -> Array:
        """How far (columns,) u must move to reach either neighbouring value; 0 if continuous."""
        gaps = np.where(self.continuous, 0.0, 1.0)
        values = self.decode(u)
        for column, name, p in self._stepped:
            step = p.step or 1
            if p.log:
                # On a log scale the gap below is the wider one, and the lowest value has none.
                below = max(values[name] - step, p.lower)
                step = math.log1p(step / below)
            gaps[column] = step / self._span[column]
        return gaps

    def every_design(self) -> Iterator[Params]:
        """All the designs of a finite space."""
        levels = [
            [p.level(i) for i in range(int(p.levels))] if p.levels > 1 else [_first(p)]
            for p in self.parameters.values()
        ]
        return (dict(zip(self.names, row, strict=True)) for row in itertools.product(*levels))

    def checked(self, params: object, defaults: Params | None = None) -> Params:
        """A user's design with plain values and fixed ones filled in. It may be out of bounds."""
        if not isinstance(params, Mapping):
            raise EigenshapeError(f"A design is a dict of named values, not {params!r:.80}.")
        if unknown := [name for name in params if name not in self.parameters]:
            hint = suggestion(str(unknown[0]), self.names)
            raise EigenshapeError(f"There is no parameter {unknown[0]!r}. {hint}")
        params = {**(defaults or {}), **params}
        if missing := [name for name in self.free if name not in params]:
            raise EigenshapeError(f"The design has no value for {', '.join(map(repr, missing))}.")
        return {
            name: p.checked(params.get(name, self._template[name]), f"The parameter {name!r}")
            for name, p in self.parameters.items()
        }

    def checked_row(self, row: Any, role: str) -> Params:
        """As `checked`, but the values may also come unnamed, in the parameters' order."""
        if not isinstance(row, Mapping):
            if np.shape(row) != (len(self.names),):
                raise EigenshapeError(f"{role} needs {len(self.names)} values, not {row!r:.80}.")
            row = dict(zip(self.names, row, strict=True))
        return self.checked(row)

    def contains(self, params: Params) -> bool:
        """Whether a design is within bounds. One between two steps counts: it was really built."""
        values, (lower, upper) = [params[name] for name in self.numbers], self._ends
        return (
            all(map(operator.le, lower, values, strict=True))
            and all(map(operator.le, values, upper, strict=True))
            and not any(params[name] % 1 for name in self._whole)
            and all(_is_within(p, params[name]) for name, p in self._others.items())
        )

    def is_baseline(self, params: Params) -> bool:
        """Also if it has come back through a table, and lost some digits."""
        gaps = np.abs(self.encode(params) - self.encode(self.baseline))
        return not self.unencoded(params) and bool((gaps <= 1e-6).all())

    def key(self, params: Params) -> tuple[Any, ...]:
        """Equal for equal designs, and hashable."""
        return tuple(map(params.__getitem__, self.names))

    def unencoded(self, params: Params) -> list[str]:
        """Parameters whose value `encode` loses: fixed at another value, or an option now gone."""
        return [name for name, p in self._others.items() if not p.allows(params[name])]

    def to_json(self) -> dict[str, Any]:
        return {
            name: {"kind": type(p).__name__, **asdict(p)} for name, p in self.parameters.items()
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        def parameter(kind: str, **fields: Any) -> Parameter:
            if kind == "Choice":
                return Choice(*fields["options"], baseline=fields["baseline"])
            return (Integer if kind == "Integer" else Real)(**fields)

        return cls({name: parameter(**fields) for name, fields in stored.items()})

    @classmethod
    def from_bounds(cls, bounds: Any) -> Self:
        """A space x0, x1, ... from pairs of bounds or a `scipy.optimize.Bounds`."""
        if hasattr(bounds, "lb"):
            bounds = zip(bounds.lb, bounds.ub, strict=True)
        try:
            pairs = list(bounds)
        except TypeError:
            pairs = []
        if not pairs or isinstance(bounds, Mapping) or any(np.isscalar(pair) for pair in pairs):
            raise EigenshapeError(
                "The bounds must be a list with a (lower, upper) pair for each parameter, such as "
                f"[(0, 1), (-2, 2)], not {bounds!r:.80}."
            )
        return cls({f"x{index}": pair for index, pair in enumerate(pairs)})


def _within_limit(given: Mapping[str, Any]) -> dict[str, Parameter]:
    parameters, columns = {}, 0
    for name, written in given.items():
        parameters[name] = parameter = as_parameter(name, written)
        if parameter.levels > 1:
            columns += len(parameter.options) if isinstance(parameter, Choice) else 1
        if columns > MAX_COLUMNS:
            raise EigenshapeError(
                "There are too many free parameters, counting each option of a choice; "
                f"the limit is {MAX_COLUMNS:,}. Fix some at one value."
            )
    return parameters


def _first(parameter: Parameter) -> Any:
    return parameter.lower if isinstance(parameter, Real) else parameter.options[0]


def _is_within(parameter: Parameter, value: Any) -> bool:
    if isinstance(parameter, Choice):
        return parameter.allows(value)
    is_fraction = isinstance(parameter, Integer) and value % 1
    return parameter.lower <= value <= parameter.upper and not is_fraction


def as_vector(params: Params) -> Array:
    """A design as the 1-D array that SciPy-style functions take."""
    return np.fromiter(params.values(), float, len(params))
