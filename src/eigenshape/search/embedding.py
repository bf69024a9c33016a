"""The default model's inputs: eigen-coordinates, shape energies and parameters."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from eigenshape.arrays import Array
from eigenshape.gp.kernels import Kernel, squared_distances
from eigenshape.search.designs import Designs
from eigenshape.search.evidence import Evidence
from eigenshape.search.prior import Prior
from eigenshape.search.waves import Waves

if TYPE_CHECKING:
    from eigenshape.shapes.basis import Eigenbasis

LONG_STUDY = 150
"""Every curvature is modelled if so many results, or those in hand, could fix a full quadratic."""
EARLY = 40
"""Up to so many results, a model with patches has one length-scale for all of the shape's axes."""


class Embedding(Protocol):
    """Turns designs' rows into the inputs x of a kernel, with the pull back to the rows."""

    @property
    def kernel(self) -> Kernel: ...

    @property
    def local_kernel(self) -> Kernel:
        """For a quantity that depends on a few of the parameters."""

    @property
    def walls(self) -> Array:
        """A linear group on x, of unit variance over the box, that stands for any flat wall."""

    @property
    def bowls(self) -> Array:
        """Rows (bowls, columns of x) that pick out the terms which tend to make a design worse."""

    def __call__(self, rows: Array, /) -> tuple[Array, Callable[[Array], Array]]: ...

    def distances(self, rows: Array, others: Array, /) -> Array:
        """Squared, (rows, others), and near 1 across the box."""


class ShapeEmbedding:
    """x holds the axes and the other columns of u, then the squares of all these, then energies,
    then the bends of each patch of the surface.

    The axes are mixtures of the modes, from large and smooth to small and wavy, and then the
    columns of u that the shape does not show. Each has the spread of a unit uniform. They are zero
    at the mean shape, less its ripples if `ironed`.
    """

    def __init__(
        self,
        basis: Eigenbasis | None,
        columns: int,
        energies: bool,
        ironed: bool,
        crossed: bool,
        early: bool,
        front: bool,
    ) -> None:
        variances = np.empty(0) if basis is None else basis.variances
        modes = len(variances)
        hidden = basis.hidden if basis is not None and modes else np.ones(columns, dtype=bool)
        self._axes = axes = modes + int(hidden.sum())
        turn, sizes = np.eye(modes), np.sqrt(variances)
        sensitivities, forms, patches = [], [], []
        if basis is not None and modes and energies:
            waves = Waves(basis)
            groups = waves.sensitivities()
            turn, sizes, _ = np.linalg.svd(groups[:2][-1])
            sensitivities = [turn.T @ group for group in groups]
            forms = [np.pad(turn.T @ form @ turn, (0, axes - modes)) for form in waves.forms()]
            # Patches stand in for curvature that the results are too few to fix.
            if not crossed:
                patches = [np.pad(turn.T @ p, ((0, axes - modes), (0, 0))) for p in waves.patches()]
        self._bends = np.hstack([np.empty((axes, 0)), *patches])
        self._map = np.zeros((columns + modes, modes + columns))
        self._map[columns:, :modes] = turn / np.sqrt(12 * variances)[:, None]
        self._map[np.argsort(~hidden, kind="stable"), modes + np.arange(columns)] = 1
        origin = basis.ironed if basis and ironed else np.zeros(modes)
        self._centre = np.r_[np.full(columns, 0.5), origin]
        self._relevance = _relevance(sizes, axes - modes)
        of_shape = len(forms)
        if axes > modes:
            forms.append(np.diag(12 / (axes - modes) * (np.arange(axes) >= modes)))
        self._forms = np.reshape(forms, (len(forms), axes, axes))

        prior = Prior(
            self._relevance, modes, columns, sensitivities, of_shape, len(forms), len(patches)
        )
        self.kernel = prior.kernel(crossed=crossed, early=early, front=front)
        self.local_kernel = prior.local_kernel()
        self.walls, self.bowls = prior.walls(), prior.bowls

    def __call__(self, rows: Array) -> tuple[Array, Callable[[Array], Array]]:
        plain = (rows[:, : len(self._map)] - self._centre) @ self._map
        z, count = plain[:, : self._axes], plain.shape[1]
        half_slopes = z @ self._forms
        energies, end = np.einsum("kij,ij->ik", half_slopes, z), 2 * count + len(self._forms)
        x = np.concatenate([plain, plain**2, energies, z @ self._bends], axis=1)

        def pull(by_x: Array) -> Array:
            by_plain = by_x[:, :count] + 2 * by_x[:, count : 2 * count] * plain
            by_z = 2 * np.einsum("kij,ik->ij", half_slopes, by_x[:, 2 * count : end])
            by_plain[:, : self._axes] += by_z + by_x[:, end:] @ self._bends.T
            by_rows = np.zeros(rows.shape)
            by_rows[:, :count] = by_plain @ self._map.T
            return by_rows

        return x, pull

    def distances(self, rows: Array, others: Array) -> Array:
        scale = self._map[:, : self._axes] * self._relevance
        return squared_distances(rows[:, : len(scale)] @ scale, others[:, : len(scale)] @ scale)


_MADE: WeakKeyDictionary[Eigenbasis, dict[tuple[int, bool, bool, bool, bool, bool], ShapeEmbedding]]
_MADE = WeakKeyDictionary()


def embedding_for(designs: Designs, evidence: Evidence, energies: bool = True) -> ShapeEmbedding:
    """Measured from the mean shape or the ironed one, whichever is nearer to the best design."""
    basis, ironed = designs.workshop.basis, False
    if energies and basis is not None and basis.ironed is not None:
        leader = evidence.rows[evidence.leaders()[0], designs.coordinates]
        ironed = bool(basis.ironed @ basis.energies[2] @ (2 * leader - basis.ironed) > 0)
    columns = designs.space.columns
    crossed = columns * (columns + 3) / 2 <= max(len(evidence.rows), LONG_STUDY)
    made = {} if basis is None else _MADE.setdefault(basis, {})
    early, front = len(evidence.rows) <= EARLY, evidence.has_simulated_front
    if (key := (columns, energies, ironed, crossed, early, front)) not in made:
        made[key] = ShapeEmbedding(basis, *key)
    return made[key]


def _relevance(sizes: Array, hidden: int) -> Array:
    """How much each axis is expected to matter, with unit norm.

    Small modes count for more than their size, since a cost also feels slopes and curvature.
    """
    modes = sizes**0.6
    modes /= np.linalg.norm(modes) or 1
    each_hidden = min(modes.max(initial=0) or 1, 1 / math.sqrt(max(hidden, 1)))
    relevance: Array = np.r_[modes, np.full(hidden, each_hidden)]
    return relevance / np.linalg.norm(relevance)
