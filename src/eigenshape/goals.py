"""Objectives and constraints, and what they make of a result."""

import ast
import itertools
import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError, MissingOutput, suggestion
from eigenshape.formula import Formula, check_length, parse

MAX_OBJECTIVES = 4
SIMULATED_TOLERANCE = 0.01
CHEAP_TOLERANCE = 1e-6
ROUND_OFF = 1e-15


@dataclass(frozen=True)
class Objective:
    """`sign` times the formula is minimised."""

    text: str
    sign: int
    formula: Formula


@dataclass(frozen=True)
class Constraint:
    """Every entry of the formula lies in [lower, upper]. A `cheap` one needs no solver."""

    text: str
    formula: Formula
    lower: float
    upper: float
    cheap: bool
    strict: bool = False

    def margins(self, values: Mapping[str, Array]) -> Array:
        """How far (..., k) each entry is inside each finite limit; negative when outside."""
        value = self.formula(values)
        sides = [(1, self.lower), (-1, self.upper)]
        gaps = [sign * (value - limit) for sign, limit in sides if math.isfinite(limit)]
        return np.concatenate(gaps, axis=-1)

    def is_met(self, values: Mapping[str, Array]) -> bool:
        """For one design. Round numbers add up as on paper: 0.1 + 0.2 is not above 0.3."""
        margins = self.margins(values)
        if (least := margins.min()) >= 0:
            return True
        if self.strict:
            return False
        value, pull = self.formula.with_gradient(values)
        # Only the worst entry's terms count: a huge entry elsewhere excuses nothing.
        slopes = pull(1.0 * (np.arange(len(value)) == margins.argmin() % len(value)))
        with np.errstate(all="ignore"):
            terms = [np.abs(slope * values[name]).max() for name, slope in slopes.items()]
        inputs = (entry for name in self.formula.names for entry in values[name].tolist())
        is_round_off = bool(-least <= ROUND_OFF * sum(terms) < math.inf)
        return is_round_off and all(float(f"{entry:.8g}") == entry for entry in inputs)

    def worst_entry(self) -> Constraint:
        """The same demand on a field, as a constraint on one number."""
        field = self.formula.tree
        if math.isfinite(self.lower) and math.isfinite(self.upper):
            half = (self.upper - self.lower) / 2
            offset = ast.BinOp(field, ast.Sub(), ast.Constant(self.lower + half))
            farthest = Formula(self.text, _call("max", _call("abs", offset)))
            return replace(self, formula=farthest, lower=-math.inf, upper=half)
        extreme = _call("min" if math.isfinite(self.lower) else "max", field)
        return replace(self, formula=Formula(self.text, extreme))


def _call(function: str, argument: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(function), [argument], [])


class Goals:
    """What a study is after.

    `known` names the parameters and measures; any other name is an output. With None, every name
    counts as known.
    """

    def __init__(
        self,
        minimize: Any = (),
        maximize: Any = (),
        constraints: Any = (),
        known: Iterable[str] | None = (),
    ) -> None:
        self.texts: dict[str, Any] = {
            "minimize": _texts(minimize, "minimize"),
            "maximize": _texts(maximize, "maximize"),
            "constraints": _texts(constraints, "constraints"),
        }
        given = None if known is None else tuple(known)
        self.objectives = tuple(
            Objective(text, sign, Formula(text))
            for role, sign in (("minimize", 1), ("maximize", -1))
            for text in self.texts[role]
        )
        if not self.objectives or not all(o.formula.names for o in self.objectives):
            raise EigenshapeError(
                "The objective is missing: name an output, as in minimize='cd' or "
                "maximize='cl / cd'."
            )
        if len(self.objectives) > MAX_OBJECTIVES:
            raise EigenshapeError(
                f"There are {len(self.objectives)} objectives; the limit is {MAX_OBJECTIVES}. "
                "Turn some into constraints, or add them up."
            )
        self.constraints = tuple(
            part for text in self.texts["constraints"] for part in _constraints(text, given)
        )
        self.formulas = [o.formula for o in self.objectives] + [c.formula for c in self.constraints]
        self.names = tuple(dict.fromkeys(name for f in self.formulas for name in f.names))
        self.known = self.names if given is None else given
        self.outputs = tuple(name for name in self.names if name not in self.known)

    def values(self, known: Mapping[str, Any], outputs: Mapping[str, Any]) -> dict[str, Array]:
        """The arrays (entries,) that the formulas read, from a design and its result."""
        values = {}
        for name in self.names:
            source = outputs if name in self.outputs else known
            if name not in source:
                hint = suggestion(name, [*outputs, *known])
                raise MissingOutput(
                    f"The result has no output {name!r}, which the objectives or constraints "
                    f"need. It has: {', '.join(outputs) or 'nothing'}. {hint}"
                )
            values[name] = as_entries(source[name], name)
        return values

    def broken(self, known: Mapping[str, Any]) -> list[Constraint]:
        """The cheap constraints that a design's parameters and measures do not meet."""
        return [
            c
            for c in self.constraints
            if c.cheap
            and not c.is_met({n: as_entries(known.get(n, np.nan), n) for n in c.formula.names})
        ]

    @cached_property
    def deciders(self) -> list[Formula]:
        """One number for each goal: the objectives, then each simulated limit's worst entry."""
        limits = [c.worst_entry().formula for c in self.constraints if not c.cheap]
        return [objective.formula for objective in self.objectives] + limits

    def costs(self, values: Mapping[str, Array]) -> Array:
        """The objectives (..., objectives), signed so that less is better."""
        columns = [objective.sign * objective.formula(values) for objective in self.objectives]
        for objective, column in zip(self.objectives, columns, strict=True):
            if column.shape[-1] != 1:
                raise EigenshapeError(
                    f"The objective {objective.text!r} has {column.shape[-1]} values, not one. "
                    "Reduce it with max(), min(), mean() or sum()."
                )
        return np.concatenate(columns, axis=-1)


def as_entries(value: Any, name: str) -> Array:
    try:
        entries = np.asarray(value, dtype=float).ravel()
    except ValueError:
        entries = np.empty(0)
    if not entries.size:
        raise EigenshapeError(f"A formula needs {name!r} as a number, but it is {value!r:.80}.")
    return entries


def _texts(given: Any, role: str) -> list[str]:
    texts = list(given) if isinstance(given, list | tuple) else [] if given is None else [given]
    if not all(isinstance(text, str) for text in texts):
        raise EigenshapeError(
            f"`{role}` takes a formula in text, or a list of them, not {given!r}."
        )
    return texts


def _constraints(text: str, known: Collection[str] | None) -> list[Constraint]:
    check_length(text)
    comparison, *tolerance = (
        re.split(r"±|\+/?-(?=[^=]*$)", text, maxsplit=1) if "==" in text else [text]
    )
    tree = parse(comparison.replace("≤", "<=").replace("≥", ">="))
    allowed = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq)
    if not isinstance(tree, ast.Compare) or not all(isinstance(op, allowed) for op in tree.ops):
        raise EigenshapeError(
            f"The constraint {text!r} must be a comparison with decimal points, such as "
            "'cl >= 0.8', '0.1 <= x <= 0.2' or 'cl == 0.8 +- 0.01'."
        )
    sides = [Formula(text, side) for side in (tree.left, *tree.comparators)]
    parts: dict[str, Constraint] = {}
    for op, (left, right) in zip(tree.ops, itertools.pairwise(sides), strict=True):
        part = _comparison(text, left, op, right, tolerance, known)
        if other := parts.get(part.formula.key):
            lower, upper = max(part.lower, other.lower), min(part.upper, other.upper)
            part = replace(part, lower=lower, upper=upper, strict=part.strict or other.strict)
        if part.lower > part.upper:
            raise EigenshapeError(f"No value can meet the constraint {text!r}.")
        parts[part.formula.key] = part
    return list(parts.values())


def _comparison(
    text: str,
    left: Formula,
    op: ast.cmpop,
    right: Formula,
    tolerance: list[str],
    known: Collection[str] | None,
) -> Constraint:
    is_upper = isinstance(op, ast.Lt | ast.LtE)
    if not left.names:
        left, right, is_upper = right, left, not is_upper
    if not left.names:
        raise EigenshapeError(f"The constraint {text!r} names no output, parameter or measure.")
    if right.names:
        formula, limit = Formula(text, ast.BinOp(left.tree, ast.Sub(), right.tree)), 0.0
    else:
        formula, limit = left, _number(right, text)
    cheap = known is None or all(name in known for name in formula.names)
    if isinstance(op, ast.Eq):
        slack = _slack(text, limit, tolerance, cheap)
        return Constraint(text, formula, limit - slack, limit + slack, cheap)
    if strict := isinstance(op, ast.Lt | ast.Gt):
        limit = math.nextafter(limit, -math.inf if is_upper else math.inf)
    lower, upper = (-math.inf, limit) if is_upper else (limit, math.inf)
    return Constraint(text, formula, lower, upper, cheap, strict)


def _slack(text: str, limit: float, tolerance: list[str], cheap: bool) -> float:
    if tolerance:
        slack = _number(Formula(tolerance[0]), text)
    elif cheap:
        slack = CHEAP_TOLERANCE * abs(limit) or 1e-12
    else:
        slack = SIMULATED_TOLERANCE * abs(limit)
    if slack <= 0:
        raise EigenshapeError(
            f"The equality {text!r} needs a tolerance above zero, as in 'cm == 0 +- 0.005'."
        )
    return slack


def _number(formula: Formula, text: str) -> float:
    value = math.nan if formula.names else float(formula({})[0])
    if not math.isfinite(value):
        raise EigenshapeError(f"In {text!r}, {formula.key!r} must be a finite number.")
    return value
