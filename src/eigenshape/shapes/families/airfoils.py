"""Airfoils whose two sides are pushed in or out, with the leading and trailing edges held."""

from abc import abstractmethod
from typing import Any

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError
from eigenshape.formats.geometry import as_geometry
from eigenshape.formats.geometry.airfoil import in_selig_order, is_slender_loop
from eigenshape.geometry import Geometry, Part
from eigenshape.shapes.families.base import Family, bernstein, checked_reach
from eigenshape.shapes.sampling import check_count


def as_airfoil(shape: Geometry) -> Array | None:
    """The nodes in Selig order, if the shape is one airfoil with its chord roughly along x."""
    if shape.is_mesh or len(shape.parts) > 1:
        return None
    nodes = shape.nodes
    if (
        np.ptp(nodes[:, 0]) > 0
        and 0.1 < (nodes[0, 0] - nodes[:, 0].min()) / np.ptp(nodes[:, 0]) < 0.9
    ):
        # A drawing's outline may start anywhere.
        ring = shape.parts[0].path[:-1] if shape.parts[0].closed else nodes
        ring = np.roll(ring, -int(np.argmin(ring[:, 0])), axis=0)
        nodes = np.concatenate([ring, ring[:1]])
    return in_selig_order(nodes, is_airfoil_file=True) if is_slender_loop(nodes) else None


def resampled(nodes: Array, stations: Array) -> Array:
    """An airfoil with its nodes at `stations`, shares of each side's length along x."""
    nose, sides = int(np.argmin(nodes[:, 0])), []
    for side in (nodes[nose::-1], nodes[nose:]):
        x = np.maximum.accumulate(side[:, 0] - side[0, 0])
        # Against the root of x, a round nose is smooth.
        heights = np.interp(np.sqrt(stations * x[-1]), np.sqrt(x), side[:, 1])
        sides.append(np.column_stack([side[0, 0] + stations * x[-1], heights]))
    return np.concatenate([sides[0][::-1], sides[1][1:]])


class _Sides(Family):
    def __init__(self, baseline: Any, count: int = 8, reach: float = 0.005) -> None:
        """`count` parameters a side: upper_1, ..., lower_1, ... from the leading edge back. Each is
        its greatest outward displacement as a share of the chord, and lies within `reach`."""
        check_count(count, "count", 1, 100)
        reach = checked_reach(reach)
        if (nodes := as_airfoil(as_geometry(baseline))) is None:
            raise EigenshapeError(
                f"{type(self).__name__} needs one airfoil with its chord along x. For another "
                "shape, use FFD."
            )
        names = [f"{side}_{i + 1}" for side in ("upper", "lower") for i in range(count)]
        super().__init__(dict.fromkeys(names, (-reach, reach)))
        nose = int(np.argmin(nodes[:, 0]))
        is_upper = np.arange(len(nodes)) <= nose
        x = nodes[:, 0] - nodes[nose, 0]
        along = x / np.where(is_upper, x[: nose + 1].max(), x[nose:].max())
        peaks = self._bumps(np.linspace(0, 1, 2001) ** 2, count).max(axis=0)
        bumps = x.max() * self._bumps(along, count) / peaks
        self._nodes = nodes
        self._lifts = np.hstack([bumps * is_upper[:, None], -bumps * ~is_upper[:, None]])

    @staticmethod
    @abstractmethod
    def _bumps(x: Array, count: int) -> Array: ...

    def _shape(self, values: Array) -> Geometry:
        return Geometry((Part(self._nodes + np.outer(self._lifts @ values, [0, 1])),))


class CST(_Sides):
    """Kulfan's class-shape transformation, added to a baseline airfoil."""

    @staticmethod
    def _bumps(x: Array, count: int) -> Array:
        return np.asarray((np.sqrt(x) * (1 - x))[:, None] * bernstein(x, count))


class HicksHenne(_Sides):
    """Sine bumps on a baseline airfoil, with their peaks evenly spaced along the chord."""

    @staticmethod
    def _bumps(x: Array, count: int) -> Array:
        peaks = np.arange(1, count + 1) / (count + 1)
        return np.asarray(np.sin(np.pi * x[:, None] ** (np.log(0.5) / np.log(peaks))) ** 3)
