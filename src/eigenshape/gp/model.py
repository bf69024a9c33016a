"""A kernel with noise, and the fit of its hyperparameters."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from eigenshape.arrays import Array
from eigenshape.gp.kernels import Kernel, Linear, Normal, Sum
from eigenshape.gp.likelihood import negative_log_likelihood
from eigenshape.gp.posterior import Posterior

REACH = 5.0
"""A fit stays within so many prior deviations, which keeps every exponential finite."""

NEAR = 3.0
"""A fit that heads this near to its rival's loss may still pass it."""


@dataclass(frozen=True)
class Model:
    """Data x (n, columns) and y (n, k) under a kernel.

    The prior mean is a constant plus x times a sum of the rows of `leanings` (leanings, columns),
    with weights above zero: a trend whose sign is known. It needs k = 1. theta is the kernel's,
    then the log variance of the noise, whose prior is `nugget`, then the leanings' log weights.
    """

    kernel: Kernel
    x: Array
    y: Array
    nugget: Normal
    leanings: Sequence[Array] = ()
    leaning_priors: Sequence[Normal] = ()

    @property
    def priors(self) -> Array:
        """Means and deviations, (2, hyperparameters)."""
        return np.array([*self.kernel.priors, self.nugget, *self.leaning_priors]).T

    @property
    def outputs(self) -> int:
        """The entries of a field move together, so they count as a few outputs at most."""
        return int(min(*self.y.shape, 3))

    def _split(self, theta: Array) -> tuple[Array, float, Array]:
        count = len(self.kernel.priors)
        return theta[:count], np.exp(theta[count]), np.exp(theta[count + 1 :])

    @property
    def _leanings(self) -> Array:
        return np.reshape(self.leanings, (len(self.leanings), self.x.shape[1]))

    def loss(self) -> Callable[[Array], tuple[float, Array]]:
        """The negative log posterior of theta, with its gradient."""
        gram, trends = self.kernel.gram(self.x), self._leanings @ self.x.T
        means, deviations = self.priors
        y = self.y - self.y.mean(axis=0)
        if y.shape[1] > len(y):
            y = np.asarray(np.linalg.qr(y.T, mode="r")).T
        outputs = self.outputs

        def at(theta: Array) -> tuple[float, Array]:
            of_kernel, noise, lean = self._split(theta)
            covariance, pull = gram(of_kernel)
            covariance.ravel()[:: len(y) + 1] += noise
            value, by_covariance, by_y = negative_log_likelihood(
                covariance, y - (lean @ trends)[:, None]
            )
            by_noise = [noise * by_covariance.trace()]
            gradient = np.concatenate(
                [pull(by_covariance), by_noise, -lean * (trends @ by_y[:, 0])]
            )
            surprise = (theta - means) / deviations
            return (
                outputs * value + surprise @ surprise / 2,
                outputs * gradient + surprise / deviations,
            )

        return at

    def fit(
        self, starts: Sequence[tuple[Array, int]], rival: float = math.inf
    ) -> tuple[Array, float]:
        """The most probable theta that is found from any of the starts, and its loss.

        Each start comes with its most iterations. It is given up sooner if it cannot beat an
        earlier one, or the loss `rival`.
        """
        loss, (means, deviations) = self.loss(), self.priors

        # In units of the prior the curvature is near 1, which is what L-BFGS first assumes.
        def standardised(steps: Array) -> tuple[float, Array]:
            inside = np.clip(steps, -REACH, REACH)
            value, gradient = loss(means + deviations * inside)
            beyond = steps - inside
            return value + REACH * np.abs(beyond).sum(), np.where(
                beyond, REACH * np.sign(beyond), gradient * deviations
            )

        results = []
        for start, iterations in starts:
            options = {"maxiter": iterations, "maxfun": 2 * iterations, "ftol": 1e-5, "gtol": 0.02}
            results.append(
                scipy.optimize.minimize(
                    standardised,
                    (start - means) / deviations,
                    jac=True,
                    method="L-BFGS-B",
                    options=options,
                    callback=_unless_hopeless(rival, iterations),
                )
            )
            rival = min(rival, results[-1].fun)
        best = min(results, key=lambda result: result.fun)
        return means + deviations * np.clip(best.x, -REACH, REACH), float(best.fun)

    def condition(self, theta: Array, *, doubting: bool = False) -> Posterior:
        """`doubting` makes each leaning as uncertain as it is steep, until the data pin it down."""
        of_kernel, noise, lean = self._split(theta)
        data = self.x, self.y, np.full(len(self.y), noise), lean @ self._leanings
        posterior = Posterior(self.kernel, of_kernel, *data)
        if not (doubting and len(lean) and posterior.variance[0]):
            return posterior
        doubt = Linear([(self._leanings.T * lean / np.sqrt(posterior.variance[0]), Normal(0, 1))])
        return Posterior(Sum(self.kernel, doubt), np.r_[of_kernel, 0], *data)


def _unless_hopeless(rival: float, iterations: int) -> Callable[..., None]:
    """Ends a descent that would not come near the loss `rival`, even at half its present pace."""
    losses: list[float] = []

    def check(intermediate_result: scipy.optimize.OptimizeResult) -> None:
        losses.append(intermediate_result.fun)
        if len(losses) > 2:
            pace = (losses[-3] - losses[-1]) / 2
            if losses[-1] - pace / 2 * (iterations - len(losses)) > rival + NEAR:
                raise StopIteration

    return check
