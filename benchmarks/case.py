"""One description of a benchmark problem, which serves every optimiser."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from simpleeval import simple_eval

Array = NDArray[np.float64]
Outputs = Mapping[str, float | Array]


@dataclass(frozen=True)
class Outcome:
    """One solver run as a peer sees it: costs to minimise, and excesses that must be <= 0."""

    costs: list[float]
    excesses: list[float]

    @property
    def feasible(self) -> bool:
        return all(excess <= 0 for excess in self.excesses)


@dataclass(frozen=True)
class Case:
    """A box, a cheap outline, a solver that returns None where it fails, and goals as formulas."""

    name: str
    lower: Array
    upper: Array
    shape: Callable[[Array], Array]
    solve: Callable[[Array], Outputs | None]
    minimize: tuple[str, ...] = ()
    maximize: tuple[str, ...] = ()
    constraints: tuple[str, ...] = ()
    measures: Callable[[Array], Outputs] | None = None
    worst_costs: tuple[float, float] | None = None  # the hypervolume's reference point
    optimum: float | None = None
    can_fail: bool = False

    @property
    def baseline(self) -> Array:
        return (self.lower + self.upper) / 2

    @property
    def objective_count(self) -> int:
        return len(self.minimize) + len(self.maximize)

    def from_unit(self, u: Array) -> Array:
        return np.clip(self.lower + u * (self.upper - self.lower), self.lower, self.upper)

    def judge(self, x: Array, outputs: Outputs) -> Outcome:
        """Work out the goals without eigenshape, so that it does not mark its own results."""
        names = {**outputs, **(self.measures(x) if self.measures else {})}

        def value(formula: str) -> float:
            return float(simple_eval(formula, names=names, functions={"max": np.max}))

        def excess(constraint: str) -> float:
            name, relation, limit = constraint.split()
            return {"<=": 1, ">=": -1}[relation] * (value(name) - float(limit))

        costs = [value(f) for f in self.minimize] + [-value(f) for f in self.maximize]
        return Outcome(costs, [excess(constraint) for constraint in self.constraints])


def box(*groups: tuple[int, float, float]) -> tuple[Array, Array]:
    """Bounds from (count, lower, upper) groups."""
    counts, lower, upper = zip(*groups, strict=True)
    return np.repeat(np.array(lower, float), counts), np.repeat(np.array(upper, float), counts)


def scalar_case(
    name: str,
    bounds: tuple[Array, Array],
    shape: Callable[[Array], Array],
    cost: Callable[[Array], float],
) -> Case:
    return Case(name, *bounds, shape, lambda x: {"cost": cost(x)}, minimize=("cost",))
