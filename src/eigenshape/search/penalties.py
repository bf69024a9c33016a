"""Results such as 1e30 or a recurring 999, by which a solver says that it failed."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from eigenshape.arrays import Array, Mask
from eigenshape.errors import EigenshapeError
from eigenshape.goals import Goals
from eigenshape.trial import Trial

LARGE, HUGE = 100, 1e6
"""So many times an output's typical size."""

ROUND_OFF = 1e3
"""A lone value below this is no divergence, however small the others: they may be round-off."""

STANDS_FOR_INFINITY, OVERFLOWS = 1e20, 1e150

PLAINLY_INFINITY = 9.9e29
"""A typed value from here up is a penalty even with no ordinary result to compare it with."""

_TYPED = re.compile(r"(\d\.\d0+|9\.9+0*)e.*|3\.402823e\+38")
"""What people type, at 7 digits: a round number, a row of nines, or the largest single float."""


class Penalties(NamedTuple):
    """The `certain` ones are never the best. The `likely` ones may be, and then they are real."""

    certain: Mask
    likely: Mask


def typical(sizes: Array) -> float:
    """The lower median of the first few different sizes above zero."""
    distinct = sorted(list(dict.fromkeys(sizes[sizes > 0].tolist()))[:11])
    return float(distinct[(len(distinct) - 1) // 2]) if distinct else 1.0


def output_size(
    goals: Goals, name: str, values: Mapping[str, Array], ceiling: float = STANDS_FOR_INFINITY
) -> float:
    """The magnitude of one design's output. Entries past `ceiling` count if they change a goal.

    So `min(life)` takes no offence at the 1e30 of an element that bears no load.
    """
    sizes = np.abs(values[name])
    largest = float(sizes.max())
    if largest >= ceiling > sizes.min():
        capped = {**values, name: values[name].clip(-ceiling / 2, ceiling / 2)}
        with suppress(EigenshapeError):
            if all(np.array_equal(goal(values), goal(capped)) for goal in goals.deciders):
                return float(sizes[sizes < ceiling].max())
    return largest


def output_sizes(goals: Goals, name: str, results: Sequence[Mapping[str, Array]]) -> Array:
    """For designs side by side, where a lesser entry may stand out too."""
    sizes = np.array([output_size(goals, name, values) for values in results])
    ceiling = LARGE * typical(sizes)
    for row in np.flatnonzero(sizes > ceiling).tolist():
        sizes[row] = min(sizes[row], output_size(goals, name, results[row], ceiling))
    return sizes


def plain_penalty(trial: Trial, goals: Goals) -> str | None:
    """What shows, with no other trial to compare, that this one has no result."""
    with suppress(EigenshapeError):
        values = goals.values(trial.params | trial.measures, trial.outputs)
        for name in goals.outputs:
            if _is_plain(size := output_size(goals, name, values)):
                return f"{name} has the size {size:g}, which stands for no result"
    return None


def tamed(values: Array) -> Array:
    """Results (n, k), with a field's endless entries cut to a size that a model can follow."""
    sizes = np.abs(values)
    if values.shape[1] == 1 or sizes.max(initial=0) < PLAINLY_INFINITY:
        return values
    cap = LARGE * (sizes[sizes < STANDS_FOR_INFINITY].max(initial=0) or OVERFLOWS)
    return values.clip(-cap, cap)


def _is_plain(size: float) -> bool:
    return size > OVERFLOWS or (size >= PLAINLY_INFINITY and _is_typed(size))


def _is_typed(size: float) -> bool:
    return bool(_TYPED.fullmatch(f"{size:.6e}"))


def penalties(sizes: Array, costs: Array, breaks_limit: Mask) -> Penalties:
    """From the sizes (n,) of one output, and from those costs (n, k) and limits that read it."""
    plain = np.array([_is_plain(size) for size in sizes.tolist()], dtype=bool)
    usual, overflows = typical(sizes[~plain]), sizes > OVERFLOWS
    large, huge = sizes / LARGE > usual, sizes / HUGE > usual
    if not large.any():
        return Penalties(overflows, overflows)
    # A huge value that does a design no harm is just what is wanted.
    worst = costs[~large].max(axis=0, initial=-np.inf)
    harmful = large & (breaks_limit | (costs > worst).any(axis=1))
    _, index, counts = np.unique(sizes, return_inverse=True, return_counts=True)
    # An output that takes a few values only, such as a material's price, repeats them all.
    varies = len(set(index[~large])) > max(2, np.sum(~large) / 2)
    recurs = varies & (counts[index] > 1)
    typed = large & np.array([_is_typed(size) for size in sizes])
    huge &= sizes > ROUND_OFF
    likely = harmful & (recurs | huge)
    certain = overflows | typed & (likely | huge & (sizes >= STANDS_FOR_INFINITY))
    return Penalties(certain, likely)
