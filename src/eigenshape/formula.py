"""Formulas over named values, such as `cl / cd` or `max(stress)`, with their gradients."""

import ast
import re
import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import simpleeval

from eigenshape import traced
from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError, suggestion
from eigenshape.traced import FUNCTIONS, Traced

MAX_LENGTH = 10_000
MAX_DEPTH = 200
_TOO_DEEP = f"A formula chains over {MAX_DEPTH} operations: use a field and sum()."

_OPERATORS: dict[type, Callable[..., Traced]] = {
    ast.Add: traced.add,
    ast.Sub: traced.subtract,
    ast.Mult: traced.multiply,
    ast.Div: traced.divide,
    ast.Pow: traced.power,
    ast.USub: traced.negative,
    ast.UAdd: traced.traced,
}
_NAME = re.compile(r"`([^`]+)`|(?<![\w.])([^\W\d]\w*)")


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise EigenshapeError(
            f"A formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}."
        )


def parse(text: str) -> ast.expr:
    """The syntax tree of a formula. Any name may stand in backticks, and ^ is a power."""
    check_length(text)
    names: list[str] = []

    def placeholder(match: re.Match[str]) -> str:
        # Python would refuse `yield` or `lambda`, and would rewrite the micro sign.
        names.append(match[1] or match[2])
        return f"_{len(names) - 1}"

    try:
        source = " ".join(_NAME.sub(placeholder, text).replace("^", "**").split())
        if "#" in source:
            raise SyntaxError
        tree = ast.parse(source, mode="eval").body
        for node in ast.walk(tree):
            if isinstance(node, ast.Name):
                node.id = names[int(node.id[1:])]
    except RecursionError, MemoryError:
        raise EigenshapeError(_TOO_DEEP) from None
    except SyntaxError, ValueError:
        raise EigenshapeError(
            f"Cannot read the formula {text!r:.200}. Write it like 'cl / cd' or 'cm >= -0.1', with "
            "decimal points, and put a name with spaces or signs in backticks: `Cd(f)`."
        ) from None
    return tree


def _names(node: ast.expr, text: str, depth: int = 0) -> list[str]:
    """The names that a tree reads. Anything but arithmetic is refused here, before any run."""
    if depth > MAX_DEPTH:
        raise EigenshapeError(_TOO_DEEP)
    within = partial(_names, text=text, depth=depth + 1)
    match node:
        case ast.Name(id=name):
            return [name]
        case ast.Constant(value=int() | float()):
            return []
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return within(left) + within(right)
        case ast.UnaryOp(op=op, operand=operand) if type(op) in _OPERATORS:
            return within(operand)
        case ast.Subscript(value=field, slice=index) if _index(index) is not None:
            return within(field)
        case ast.Call(func=ast.Name(id=name), args=[_, *more] as arguments, keywords=[]):
            if name not in FUNCTIONS:
                hint = suggestion(name, FUNCTIONS)
                raise EigenshapeError(f"{text!r} calls the unknown function {name!r}. {hint}")
            if more and name not in ("max", "min"):
                raise EigenshapeError(f"In {text!r}, {name}() takes one argument.")
            return [found for argument in arguments for found in within(argument)]
    raise EigenshapeError(
        f"The formula {text!r:.200} may hold only numbers with decimal points, names, + - * / **, "
        f"entries such as stress[0], and the functions {', '.join(FUNCTIONS)}."
    )


def _index(node: ast.expr) -> int | slice | None:
    parts = [node.lower, node.upper, node.step] if isinstance(node, ast.Slice) else [node]
    try:
        values: list[Any] = [part and ast.literal_eval(part) for part in parts]
    except ValueError, TypeError:
        return None
    if not all(value is None or isinstance(value, int) for value in values):
        return None
    return slice(*values) if isinstance(node, ast.Slice) else values[0]


class Formula:
    """Arithmetic on arrays (..., entries) by name. `key` is equal for equal formulas."""

    def __init__(self, text: str, tree: ast.expr | None = None) -> None:
        self.text = text
        self.tree = tree or parse(text)
        self.names = tuple(dict.fromkeys(_names(self.tree, text)))
        self.key = ast.unparse(self.tree)
        self._bare = self.tree.id if isinstance(self.tree, ast.Name) else None

    def __call__(self, values: Mapping[str, Array]) -> Array:
        if self._bare:
            return values[self._bare]
        return self._evaluate({name: Traced(values[name]) for name in self.names}).value

    def with_gradient(
        self, values: Mapping[str, Array]
    ) -> tuple[Array, Callable[[Array], dict[str, Array]]]:
        """The value, and a map from a gradient by the value to the gradients by each name."""
        if bare := self._bare:
            return values[bare], lambda gradient: {bare: gradient}
        gradients: dict[str, Array] = {}

        def collect(name: str, gradient: Array) -> None:
            gradients[name] = gradients.get(name, 0) + gradient

        result = self._evaluate({n: Traced(values[n], partial(collect, n)) for n in self.names})

        def pull(gradient: Array) -> dict[str, Array]:
            gradients.clear()
            if result.back:
                with np.errstate(all="ignore"):
                    result.back(gradient)
            return dict(gradients)

        return result.value, pull

    def _evaluate(self, names: dict[str, Traced]) -> Traced:
        evaluator = _THREAD.evaluator
        evaluator.names = names
        try:
            with np.errstate(all="ignore"):
                return traced.traced(evaluator.eval("", previously_parsed=self.tree))
        except (ValueError, IndexError, OverflowError) as error:
            sizes = ", ".join(f"{n} has {v.value.shape[-1]} value(s)" for n, v in names.items())
            cause = str(error).strip()
            raise EigenshapeError(f"Cannot compute {self.text!r} when {sizes}: {cause}.") from None


class _Evaluator(simpleeval.SimpleEval):  # type: ignore[misc]
    def _eval_subscript(self, node: ast.Subscript) -> Any:
        index = _index(node.slice)
        assert index is not None
        return traced.pick(traced.traced(self._eval(node.value)), index)


class _Thread(threading.local):
    """An evaluator costs more to make than to use, and holds the names: one for each thread."""

    def __init__(self) -> None:
        self.evaluator = _Evaluator(operators=_OPERATORS, functions=FUNCTIONS)


_THREAD = _Thread()
