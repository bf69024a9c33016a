"""Parts that can change places and leave the shape as it was."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from eigenshape.arrays import Indices
from eigenshape.errors import EigenshapeError, suggestion
from eigenshape.geometry import Geometry

MAX_ORDERS = 720


def part_groups(interchangeable: Any, shape: Geometry) -> list[list[list[int]]]:
    """Groups of members, each of which is a part's index, or the parts that share a label."""
    if interchangeable is None:
        return []
    if not isinstance(interchangeable, Sequence) or isinstance(interchangeable, str):
        raise _misuse(f"not {interchangeable!r:.80}")
    nested = all(isinstance(group, list | tuple | range) for group in interchangeable)
    groups = [
        [_member(name, shape) for name in group]
        for group in (interchangeable if nested else [interchangeable])
    ]
    named = [part for group in groups for member in group for part in member]
    if len(set(named)) < len(named) or any(len(group) < 2 for group in groups):
        raise _misuse("with two or more in each group, and none twice")
    return groups


def _member(name: Any, shape: Geometry) -> list[int]:
    if isinstance(name, str) and name in shape.labels:
        return [index for index, part in enumerate(shape.parts) if part.label == name]
    if isinstance(name, int | np.integer) and 0 <= name < len(shape.parts):
        return [int(name)]
    hint = f" {suggestion(str(name), shape.labels)}" if any(shape.labels) else ""
    raise _misuse(f"and this shape's {len(shape.parts)} include no {name!r}", hint)


def _misuse(what: str, hint: str = "") -> EigenshapeError:
    return EigenshapeError(
        f"`interchangeable` lists parts of the shape by index or label, as in [0, 1, 2], "
        f"{what}.{hint}"
    )


def shared_labels(groups: list[list[list[int]]], shape: Geometry) -> dict[str, str]:
    """One label for each group. A map that measures by region then cannot tell its parts apart."""
    labels = [part.label for part in shape.parts]
    return {labels[member[0]]: labels[group[0][0]] for group in groups for member in group}


def node_orders(groups: list[list[list[int]]], shape: Geometry) -> Indices:
    """The nodes (g, nodes) in each order that the parts can take, the given one first."""
    if (count := math.prod(math.factorial(len(group)) for group in groups)) > MAX_ORDERS:
        raise EigenshapeError(
            f"The interchangeable parts have {count:,} orders; the limit is {MAX_ORDERS}. With "
            "features='probes' their order plays no role, however many they are."
        )
    nodes = np.split(np.arange(len(shape.nodes)), np.cumsum(shape.sizes)[:-1])
    members = [[np.concatenate([nodes[p] for p in member]) for member in group] for group in groups]
    if any(len({len(member) for member in group}) > 1 for group in members):
        raise EigenshapeError(
            "Interchangeable parts need the same number of nodes. Give them that, or use "
            "features='probes'."
        )
    orders = np.tile(np.arange(len(shape.nodes)), (count, 1))
    shuffles = itertools.product(*map(itertools.permutations, members))
    for order, shuffle in zip(orders, shuffles, strict=True):
        for group, shuffled in zip(members, shuffle, strict=True):
            order[np.concatenate(group)] = np.concatenate(shuffled)
    return orders
