"""One pass over sampled shapes: it chooses their feature map and tabulates their features."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from eigenshape.arrays import Array, Indices
from eigenshape.errors import EigenshapeError, ShapeError
from eigenshape.formats.geometry import as_geometry
from eigenshape.geometry import Geometry
from eigenshape.shapes import symmetry
from eigenshape.shapes.correspondence import corresponds
from eigenshape.shapes.features import lay_out
from eigenshape.shapes.features.base import MAX_FEATURES
from eigenshape.shapes.features.contour import Contour, same_nodes
from eigenshape.shapes.features.grid import Indicator
from eigenshape.shapes.pca import Table, check_size
from eigenshape.shapes.sampling import Builder
from eigenshape.shapes.skin import Skin
from eigenshape.shapes.vetting import Vetting
from eigenshape.space import Space

PILOTS = 32
"""The first shapes, on which the map is laid out."""
EARLY_NODES = 5_000_000
"""More are held, up to this many nodes in all, while they help to judge the correspondence."""


class Survey:
    """With a `builder`, a few more designs are built: to test the nodes, and for the baseline."""

    def __init__(
        self,
        pairs: Iterable[tuple[Any, Any]],
        space: Space | None,
        features: Any,
        interchangeable: Any,
        baseline: Any = None,
        builder: Builder | None = None,
        expected: int = 0,
    ) -> None:
        self._vet = Vetting(features)
        self.space, self.builder = space, builder
        self._features, self._interchangeable, self._baseline = features, interchangeable, baseline
        self._columns = space.columns if space else 0
        self._built: list[Array] = []
        self._failed: list[Array] = []
        shapes = self._shapes(pairs)
        early = list(islice(shapes, PILOTS))
        if len(early) < 2:
            raise ShapeError(f"A basis needs at least 2 shapes, and there are {len(early)}.")
        more = min(2 * self._columns + 20, EARLY_NODES // len(early[0].nodes)) - PILOTS
        early += islice(shapes, max(more, 0))
        self.pilots = early[:PILOTS]
        nudged = builder.nudged(self._built[0]) if builder else None
        self._start(early, corresponds(self.points, early, nudged))
        check_size(expected, self.size)
        del early
        for shape in shapes:
            if self._is_guessed_contour() and not same_nodes(shape, self.map.reference):
                self._start_again(shape)
            else:
                self.table.append(self.map(shape.relabelled(self.aliases)).ravel())

    def _shapes(self, pairs: Iterable[tuple[Any, Any]]) -> Iterator[Geometry]:
        for u, shape in pairs:
            (self._failed if shape is None else self._built).append(np.asarray(u, dtype=float))
            if shape is not None:
                self._vet(geometry := as_geometry(shape))
                yield geometry

    @property
    def points(self) -> Array:
        return np.reshape(self._built, (len(self._built), self._columns))

    @property
    def failed_points(self) -> Array:
        return np.reshape(self._failed, (len(self._failed), self._columns))

    def _is_guessed_contour(self) -> bool:
        return isinstance(self.map, Contour) and self._features is None

    def _start(self, shapes: Iterable[Geometry], corresponding: bool) -> None:
        by_nodes = self._features == "contour" or (self._features is None and corresponding)
        reference = self.pilots[0] if by_nodes else self._reference()
        self._groups = symmetry.part_groups(self._interchangeable, reference)
        if self._groups and callable(self._features):
            raise EigenshapeError(
                "`interchangeable` cannot act on features of your own. Make those independent of "
                "the order of the parts, and leave it out."
            )
        self.aliases = {} if by_nodes else symmetry.shared_labels(self._groups, reference)
        pilots = [shape.relabelled(self.aliases) for shape in self.pilots]
        self.map = lay_out(self._features, reference.relabelled(self.aliases), pilots, by_nodes)
        self.noisy = not corresponding or isinstance(self.map, Indicator)
        self.size = self.map(pilots[0]).size
        if self.size > MAX_FEATURES:
            raise EigenshapeError(
                f"A shape has {self.size:,} features; the limit is {MAX_FEATURES:,}. Export it "
                "coarser, or use features='probes'."
            )
        self.table = Table()
        for shape in shapes:
            self.table.append(self.map(shape.relabelled(self.aliases)).ravel())

    def _start_again(self, odd: Geometry) -> None:
        """The nodes have stopped corresponding. The table so far holds the shapes themselves."""
        like = self.map.reference
        chunks = self.table.chunks()
        shapes = (like.moved(row.reshape(like.nodes.shape)) for chunk in chunks for row in chunk)
        self.pilots = [*self.pilots, odd]
        self._start(shapes, corresponding=False)
        self.table.append(self.map(odd.relabelled(self.aliases)).ravel())

    def _reference(self) -> Geometry:
        """The baseline's shape, or else the pilot nearest to it."""
        if self._baseline is not None:
            return as_geometry(self._baseline)
        if self.space is None:
            moments = np.array([np.concatenate(Skin.of(s).moments()) for s in self.pilots])
            gaps = moments - np.median(moments, axis=0)
        elif self.builder and (shape := self.builder(self.space.baseline)):
            return shape
        else:
            gaps = self.points[:PILOTS] - self.space.encode(self.space.baseline)
        return self.pilots[int(np.argmin(np.linalg.norm(gaps, axis=1)))]

    def orders(self) -> Indices:
        """The sites (g, sites) in each order that interchangeable parts give them."""
        if isinstance(self.map, Contour):
            return symmetry.node_orders(self._groups, self.map.reference)
        return np.arange(len(self.map.weights))[None]
