"""Covariance functions, up to one overall variance, with priors on their hyperparameters."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from eigenshape.arrays import Array, Indices

type Gram = Callable[[Array], tuple[Array, Callable[[Array], Array]]]
"""From theta to the covariance (n, n) of the data, and the pull from that back to theta."""

type Cross = Callable[[Array], tuple[Array, Array, Callable[[Array, Array], Array]]]
"""From points (m, columns) to their covariance (m, n) with the data, their own variance (m,), and
the pull from those two back to the points."""

TIP = 0.05
"""In length-scales."""


class Normal(NamedTuple):
    """The prior of one entry of theta."""

    mean: float
    deviation: float


class Kernel(Protocol):
    @property
    def priors(self) -> Sequence[Normal]: ...

    def gram(self, x: Array) -> Gram: ...

    def cross(self, theta: Array, data: Array) -> Cross: ...


def squared_distances(a: Array, b: Array) -> Array:
    """Between points (..., m, columns) and (..., n, columns)."""
    squares: Array = a @ (-2 * b.swapaxes(-1, -2))
    squares += np.einsum("...j,...j->...", a, a)[..., None]
    squares += np.einsum("...j,...j->...", b, b)[..., None, :]
    return np.maximum(squares, 0, out=squares)


def matern12(squares: Array) -> tuple[Array, Array]:
    """Matern 1/2, with its tip rounded off so that a climb has slopes everywhere."""
    r = np.sqrt(squares + TIP**2)
    correlation = np.exp(TIP - r)
    return correlation, correlation / (-2 * r)


def matern32(squares: Array) -> tuple[Array, Array]:
    """Matern 3/2 at these squared distances, and its derivative by them."""
    # In place, since fresh arrays of this size cost more than the arithmetic.
    work = np.sqrt(squares)
    work *= -math.sqrt(3)
    decay = np.exp(work)
    np.subtract(1, work, out=work)
    work *= decay
    decay *= -1.5
    return work, decay


def matern52(squares: Array) -> tuple[Array, Array]:
    """Matern 5/2, likewise."""
    r = np.sqrt(5 * squares)
    decay = np.exp(-r)
    first = (1 + r) * decay
    return first + 5 / 3 * squares * decay, -5 / 6 * first


class Matern:
    """A Matern kernel on some columns, each multiplied by its entry of `scales`.

    theta is the log variance (fixed at 0 if `weight` is None), a log inverse length-scale for all
    the columns, and, unless `each` is None, one more for each column, which is added to it.
    """

    def __init__(
        self,
        columns: slice | Indices,
        scales: Array,
        *,
        weight: Normal | None,
        shared: Normal,
        each: Normal | None = None,
        profile: Callable[[Array], tuple[Array, Array]] = matern52,
    ) -> None:
        self.columns, self.scales, self._profile = columns, scales, profile
        self._weighted, self._anisotropic = weight is not None, each is not None
        self.priors = [
            *([weight] if weight else []),
            shared,
            *([each] * len(scales) if each else []),
        ]

    def inverse_lengths(self, theta: Array) -> Array:
        shared, each = theta[int(self._weighted)], theta[self._weighted + 1 :]
        lengths: Array = self.scales * np.exp(shared + each if self._anisotropic else shared)
        return lengths

    def _variance(self, theta: Array) -> float:
        return math.exp(theta[0]) if self._weighted else 1.0

    def gram(self, x: Array) -> Gram:
        centred = x[:, self.columns] - x[:, self.columns].mean(axis=0)
        fixed = None if self._anisotropic else squared_distances(*[centred * self.scales] * 2)

        def at(theta: Array) -> tuple[Array, Callable[[Array], Array]]:
            variance = self._variance(theta)
            if fixed is None:
                scaled = centred * self.inverse_lengths(theta)
                squares = squared_distances(scaled, scaled)
            else:
                squares = fixed * math.exp(2 * theta[-1])
            correlation, slope = self._profile(squares)

            def pull(by_gram: Array) -> Array:
                by_squares = by_gram * slope
                if fixed is None:
                    # Two matrix products give every column's gradient; by_gram is symmetric.
                    each = by_squares.sum(axis=0) @ scaled**2
                    each = 4 * (each - np.einsum("ij,ij->j", scaled, by_squares @ scaled))
                    parts = [[each.sum()], each]
                else:
                    parts = [[2 * np.vdot(by_squares, squares)]]
                if self._weighted:
                    parts.insert(0, [np.vdot(by_gram, correlation)])
                by_theta: Array = variance * np.concatenate(parts)
                return by_theta

            return variance * correlation, pull

        return at

    def cross(self, theta: Array, data: Array) -> Cross:
        variance, inverse_lengths = self._variance(theta), self.inverse_lengths(theta)
        centre = data[:, self.columns].mean(axis=0)
        known = (data[:, self.columns] - centre) * inverse_lengths

        def at(x: Array) -> tuple[Array, Array, Callable[[Array, Array], Array]]:
            scaled = (x[:, self.columns] - centre) * inverse_lengths
            correlation, slope = self._profile(squared_distances(scaled, known))

            def pull(by_cross: Array, _: Array) -> Array:
                by_squares = by_cross * slope
                by_scaled = by_squares.sum(axis=1)[:, None] * scaled - by_squares @ known
                by_x = np.zeros(x.shape)
                by_x[:, self.columns] = by_scaled * (2 * variance * inverse_lengths)
                return by_x

            return variance * correlation, np.full(len(x), variance), pull

        return at


class Linear:
    """A trend. A group is a matrix (columns, r): x times it gives r terms with one log weight."""

    def __init__(self, groups: Sequence[tuple[Array, Normal]]) -> None:
        self._factors = [factor for factor, _ in groups]
        self.priors = [prior for _, prior in groups]

    def gram(self, x: Array) -> Gram:
        terms = [x @ factor for factor in self._factors]
        grams = np.array([(term @ term.T).ravel() for term in terms])

        def at(theta: Array) -> tuple[Array, Callable[[Array], Array]]:
            weights = np.exp(theta)
            return (weights @ grams).reshape(len(x), -1), lambda by: weights * (grams @ by.ravel())

        return at

    def cross(self, theta: Array, data: Array) -> Cross:
        factor = np.hstack([f * math.exp(t / 2) for f, t in zip(self._factors, theta, strict=True)])
        covariance = factor @ factor.T
        known = data @ covariance

        def at(x: Array) -> tuple[Array, Array, Callable[[Array, Array], Array]]:
            weighted = x @ covariance

            def pull(by_cross: Array, by_own: Array) -> Array:
                by_x: Array = by_cross @ known + 2 * by_own[:, None] * weighted
                return by_x

            return x @ known.T, np.einsum("ij,ij->i", weighted, x), pull

        return at


class Blend:
    """A trend in one term: a sum of some columns, with weights above zero, whose logs are theta.

    The columns then all raise the output, or all lower it.
    """

    def __init__(self, columns: slice, priors: Sequence[Normal]) -> None:
        self.columns, self.priors = columns, priors

    def gram(self, x: Array) -> Gram:
        def at(theta: Array) -> tuple[Array, Callable[[Array], Array]]:
            parts = x[:, self.columns] * np.exp(theta)
            term = parts.sum(axis=1)
            return np.outer(term, term), lambda by: 2 * (by @ term) @ parts

        return at

    def cross(self, theta: Array, data: Array) -> Cross:
        weights = np.zeros(data.shape[1])
        weights[self.columns] = np.exp(theta)
        known = data @ weights

        def at(x: Array) -> tuple[Array, Array, Callable[[Array, Array], Array]]:
            term = x @ weights

            def pull(by_cross: Array, by_own: Array) -> Array:
                return np.outer(by_cross @ known + 2 * by_own * term, weights)

            return np.outer(term, known), term**2, pull

        return at


class Sum:
    def __init__(self, *terms: Kernel) -> None:
        self.terms = terms
        self.priors = [prior for term in terms for prior in term.priors]
        ends = np.cumsum([len(term.priors) for term in terms])
        self.parts = [slice(end - len(t.priors), end) for t, end in zip(terms, ends, strict=True)]

    def gram(self, x: Array) -> Gram:
        grams = [term.gram(x) for term in self.terms]

        def at(theta: Array) -> tuple[Array, Callable[[Array], Array]]:
            values = [gram(theta[part]) for gram, part in zip(grams, self.parts, strict=True)]
            total = sum((value for value, _ in values[1:]), values[0][0])
            return total, lambda by: np.concatenate([pull(by) for _, pull in values])

        return at

    def cross(self, theta: Array, data: Array) -> Cross:
        crosses = [t.cross(theta[p], data) for t, p in zip(self.terms, self.parts, strict=True)]

        def at(x: Array) -> tuple[Array, Array, Callable[[Array, Array], Array]]:
            between, own, pulls = zip(*(cross(x) for cross in crosses), strict=True)

            def pull(by_cross: Array, by_own: Array) -> Array:
                first, *others = (pull(by_cross, by_own) for pull in pulls)
                by_x: Array = sum(others, first)
                return by_x

            return sum(between[1:], between[0]), sum(own[1:], own[0]), pull

        return at
