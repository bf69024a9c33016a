"""What the parameters explain, by regression on samples. N samples, d columns of u."""

import numpy as np
import scipy

from eigenshape.arrays import Array, Mask
from eigenshape.space import Space

SPARE_SAMPLES = 5
"""A regression says nothing without so many more samples than terms."""


class Polynomial:
    """A least-squares fit on each column of u and, if the samples suffice, on its square."""

    def __init__(self, points: Array) -> None:
        centred = points - points.mean(axis=0)
        self._powers = 2 if len(points) > 3 * points.shape[1] + SPARE_SAMPLES else 1
        terms = np.hstack([centred, centred**2][: self._powers])
        left, sizes, right = np.linalg.svd(terms - terms.mean(axis=0), full_matrices=False)
        kept = sizes > 1e-9 * sizes.max(initial=0)
        self._span, self._solve = left[:, kept], right[kept].T / sizes[kept]
        self.freedom = len(points) - 1 - int(kept.sum())
        self.is_possible = self.freedom >= SPARE_SAMPLES and bool(kept.any())

    def residuals(self, values: Array) -> Array:
        """Of values (N, k), scaled up for what the fit absorbs by chance."""
        centred = values - values.mean(axis=0)
        left: Array = centred - self._span @ (self._span.T @ centred)
        return left * float(np.sqrt(len(values) / self.freedom))

    def chances(self, values: Array) -> Array:
        """For each column of u and of `values`, (d, k), the p-value of there being no effect."""
        noise = np.mean(self.residuals(values) ** 2, axis=0) + 1e-12 * values.var(axis=0) + 1e-300
        slopes = self._solve @ (self._span.T @ values)
        errors = np.sqrt((self._solve**2).sum(axis=1)[:, None] * noise) + 1e-300
        each = 2 * scipy.special.stdtr(self.freedom, -np.abs(slopes / errors))
        return np.asarray(
            self._powers * each.reshape(self._powers, -1, values.shape[1]).min(axis=0)
        )

    def explains(self, values: Array) -> Mask:
        """Whether each column of `values` follows the parameters, together or any one of them."""
        total, left = values.var(axis=0), np.mean(self.residuals(values) ** 2, axis=0) + 1e-300
        terms = self._span.shape[1]
        ratio = (len(values) * total - self.freedom * left) / (terms * left)
        chances = self.chances(values)
        together = scipy.special.fdtrc(terms, self.freedom, np.maximum(ratio, 0))
        return np.asarray(np.minimum(together, len(chances) * chances.min(axis=0)) < 1e-4)


def hidden_columns(points: Array, coordinates: Array) -> Mask:
    """The columns of u that no coordinate is seen to follow."""
    regression = Polynomial(points)
    if not (regression.is_possible and coordinates.shape[1]):
        return np.ones(points.shape[1], dtype=bool)
    return np.asarray(regression.chances(coordinates).min(axis=1) * coordinates.shape[1] > 1e-3)


def whole_choices(hidden: Mask, space: Space) -> Mask:
    """A choice is hidden only if all its options are."""
    hidden = hidden.copy()
    for options in space.choices.values():
        hidden[options] = hidden[options].all()
    return hidden
