"""Which inputs matter, by an L1-penalised likelihood, and the processes that use the answer."""

import math
from typing import NamedTuple

import numpy as np
import scipy

from eigenshape.arrays import Array, Mask
from eigenshape.gp.kernels import Kernel, Matern, Normal, Sum
from eigenshape.gp.model import Model
from eigenshape.gp.posterior import Posterior

RATIO = 10.0
ITERATIONS = 60
MOST_FITTED = 250
"""Past this count, hyperparameters are fitted to an even share of the points."""

# So wide that a fit is all but maximum likelihood.
_VAGUE, _NUGGET = Normal(0, 3), Normal(-10, 4)
_FLAT = Normal(0, math.inf)


class Selection(NamedTuple):
    """For each column: whether it is active, and its length-scale over its range."""

    active: Mask
    lengths: Array


def select(x: Array, y: Array, penalty: float | None = None, ratio: float = RATIO) -> Selection:
    """Maximises loglik - penalty * sum(1 / lengths) for inputs x (n, q) and outputs y (n,).

    The penalty is n / q by default. Lengths within `ratio` times the shortest are active.
    """
    x, y = _thinned(x), _thinned(y)
    count, columns = x.shape
    weight = count / columns if penalty is None else penalty
    kernel = Matern(slice(None), 1 / _ranges(x), weight=None, shared=_FLAT, each=_FLAT)
    misfit = Model(kernel, x, y[:, None], _FLAT).loss()

    # The variables are square roots of the inverse lengths, in which short and long ones converge
    # at much the same pace, and last a tenth of the nugget's logarithm.
    def loss(variables: Array) -> tuple[float, Array]:
        roots = variables[:-1]
        value, by_theta = misfit(np.r_[0, 2 * np.log(roots), 10 * variables[-1]])
        gradient = np.r_[2 * by_theta[1:-1] / roots + 2 * weight * roots, 10 * by_theta[-1]]
        return (value + weight * roots @ roots) / count, gradient / count

    roots = scipy.optimize.minimize(
        loss,
        np.r_[np.full(columns, columns**-0.25), -0.7],
        jac=True,
        method="L-BFGS-B",
        bounds=[(0.01, 10)] * columns + [(-2, 0)],
        options={"maxiter": ITERATIONS, "maxfun": 2 * ITERATIONS, "ftol": 1e-5},
    ).x[:-1]
    lengths = roots**-2
    return Selection(lengths <= ratio * lengths.min(), lengths)


def anisotropic(x: Array, active: Mask) -> Kernel:
    """One length-scale for each active column. The others are not seen."""
    scales = 1 / (_ranges(x)[active] * math.sqrt(active.sum()))
    return Matern(np.flatnonzero(active), scales, weight=None, shared=Normal(0, 1), each=_VAGUE)


def additive(x: Array, active: Mask) -> Kernel:
    """`anisotropic`, plus a process with one variance and one length-scale on the other columns."""
    if active.all():
        return anisotropic(x, active)
    rest = np.flatnonzero(~active)
    scales = np.full(len(rest), 1 / np.linalg.norm(_ranges(x)[rest]))
    return Sum(anisotropic(x, active), Matern(rest, scales, weight=_VAGUE, shared=_VAGUE))


def krige(kernel: Kernel, x: Array, y: Array) -> Posterior:
    """Fits the kernel and a nugget to y (n,), and conditions on the data."""

    def model(x: Array, y: Array) -> Model:
        return Model(kernel, x, y[:, None], _NUGGET)

    few = model(_thinned(x), _thinned(y))
    return model(x, y).condition(few.fit([(few.priors[0], ITERATIONS)])[0])


def _ranges(x: Array) -> Array:
    """A column that varies only by round-off counts as constant."""
    ranges = np.ptp(x, axis=0)
    return np.where(ranges > 1e-9 * ranges.max(), ranges, ranges.max() or 1)


def _thinned(values: Array) -> Array:
    kept = np.linspace(0, len(values) - 1, min(len(values), MOST_FITTED))
    return values.take(kept.round().astype(int), axis=0)
