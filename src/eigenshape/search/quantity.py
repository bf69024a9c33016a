"""Fits the process of one quantity, and chooses its warp and whether it is noisy."""

import math
import zlib
from typing import Literal, NamedTuple

import numpy as np

from eigenshape.arrays import Array, Indices
from eigenshape.gp.kernels import Kernel, Normal
from eigenshape.gp.model import Model
from eigenshape.search.noise import Twins
from eigenshape.search.response import Modelled
from eigenshape.search.warp import Warp

ITERATIONS = {True: 15, False: 8}
"""Of a fit, by whether it restarts."""

MANY = 120
"""With more results, fits are slow and change little: reviews restart or weigh noise by turns."""

ENOUGH_TO_PRUNE = 12

STALE = 1.03
"""A fit is kept until the results have grown by this factor, unless one is an outlier."""

NUGGETS = {False: Normal(-14, 1.5), True: Normal(-4, 3)}
"""By whether the quantity is noisy. Given the chance, a fit explains away a kinked cost as a rigid
trend plus noise, and the search then creeps: so noise must first be shown."""

SHOWN = 6.0
"""The log likelihood ratio that shows noise, where no twins tell."""

type Role = Literal["objective", "limit", "group"]
"""Who reads a quantity. A "group" is part of a field that only limits read.

A limit is followed better by a smooth model than by one that bends to every result, so it needs
no proof of noise.
"""


class Layout(NamedTuple):
    """What all quantities share: an embedding's `bowls` and kernels, the results' inputs x, and
    the rows of the best, the `fitted` and the `used` ones."""

    bowls: Array
    kernel: Kernel
    local_kernel: Kernel
    x: Array
    leaders: Indices
    fitted: Indices
    used: Indices
    twins: Twins


class Fit(NamedTuple):
    """`tight` picks the stronger warp, which may be the logarithm. `loss` can be compared between
    fits to the same data. `noise_odds` is the log likelihood ratio for noise, as last weighed.
    `results` counts the data, and `reviews` those so far; `checksum` shows corrections."""

    theta: list[float]
    tight: bool
    noisy: bool
    loss: float = 0.0
    noise_odds: float = 0.0
    results: int = 0
    checksum: int = 0
    reviews: int = 0


class Quantity:
    """Values y (n, k). `worse` is 1 if more is worse, -1 if less is, and 0 if neither.

    If `may_log`, the logarithm takes the place of the tight warp for values of one sign.
    """

    def __init__(self, layout: Layout, y: Array, role: Role, worse: int, may_log: bool) -> None:
        self._layout, self._y, self._role, self._worse = layout, y, role, worse
        self._warps = {False: Warp.around(y, y[layout.leaders], tight=False)}
        if may_log and (logarithm := Warp.logarithmic(y)):
            # Stresses and deflections follow powers of the dimensions.
            self._warps[True] = logarithm
        elif y.shape[1] == 1:
            # A field's entries are compared with each other, which this would distort.
            self._warps[True] = Warp.around(y, y[layout.leaders], tight=True)

    def fit(self, last: Fit | None, *, review: bool, cautious: bool) -> Fit:
        """Goes on from the `last` fit. A review restarts it too, and makes each choice again."""
        verdict = self._layout.twins.disagree(self._y)
        if verdict is None and self._role == "group":
            # The search gains by assuming noise, but a prediction should repeat an exact result.
            last, verdict = (None, None) if cautious else (last, True)
        review, last = review or last is None, last or Fit([], tight=False, noisy=False)
        if last.tight not in self._warps:
            review, last = True, last._replace(tight=False)
        is_outlier = np.abs(self._warps[False](self._y[-1])).max() > 0.1
        if not (review or is_outlier) and verdict in (None, last.noisy) and self._is_fresh(last):
            return last
        is_routine = len(self._y) > MANY and last.results > 0.8 * len(self._y)
        restart = review and not (is_routine and last.reviews % 2)
        weighs_noise = review and not (is_routine and restart)
        last = last._replace(
            noisy=last.noisy if verdict is None else verdict,
            results=len(self._y),
            checksum=zlib.crc32(self._y.tobytes()),
            reviews=last.reviews + review,
        )
        best = self._refitted(last, restart=restart)
        if (review or is_outlier) and len(self._warps) > 1:
            turned = last._replace(tight=not last.tight)
            rewarped = self._refitted(turned, restart=restart and not is_routine, rival=best.loss)
            best = min(best, rewarped, key=lambda fit: (fit.loss, fit.tight))
        if not weighs_noise or verdict is not None or len(self._y) < 10:
            return best
        turned = best._replace(noisy=not best.noisy)
        if turned.noisy and len(self._y) > MANY:
            # From an exact fit, which bends to every result, it is a long way to a noisy one.
            turned = turned._replace(theta=[])
        other = self._refitted(turned, restart=turned.noisy, rival=best.loss + SHOWN * best.noisy)
        exact, noisy = (other, best) if best.noisy else (best, other)
        odds = exact.loss - noisy.loss
        shown = SHOWN if self._role == "objective" else 0
        return (noisy if odds > shown else exact)._replace(noise_odds=odds)

    def _is_fresh(self, fit: Fit) -> bool:
        return (
            len(self._y) <= STALE * fit.results
            and zlib.crc32(self._y[: fit.results].tobytes()) == fit.checksum
            and len(fit.theta) == len(self._model(fit, self._layout.fitted).priors[0])
        )

    def conditioned(self, fit: Fit, *, cautious: bool) -> Modelled:
        model = self._model(fit, self._layout.used)
        theta, prior = np.array(fit.theta), model.priors[0]
        if cautious:
            # A handful of results cannot show that an axis is idle, though a fit will say so.
            theta = prior + (theta - prior) * min((len(self._y) / ENOUGH_TO_PRUNE) ** 2, 1)
        posterior = model.condition(theta, doubting=cautious)
        return Modelled(posterior, self._warps[fit.tight])

    def _refitted(self, fit: Fit, *, restart: bool, rival: float = math.inf) -> Fit:
        model, warp = self._model(fit, self._layout.fitted), self._warps[fit.tight]
        prior, last = model.priors[0], np.array(fit.theta)
        if not model.y.any():
            return fit._replace(theta=prior.tolist(), loss=0.0)
        restart = restart or last.shape != prior.shape
        starts = [(prior, ITERATIONS[True])] if restart else []
        if last.shape == prior.shape:
            nugget = len(model.kernel.priors)
            if abs(last[nugget] - prior[nugget]) > 2.5 * NUGGETS[fit.noisy].deviation:
                last[nugget] = prior[nugget]
            starts.insert(0, (last, ITERATIONS[restart and len(self._y) <= MANY]))
        stretch = np.log(warp.inverse(model.y)[1]).mean(axis=1).sum() - np.log(warp.band)
        of_warp = model.outputs * float(stretch)
        theta, loss = model.fit(starts, rival - of_warp)
        return fit._replace(theta=theta.tolist(), loss=loss + of_warp)

    def _model(self, fit: Fit, rows: Indices) -> Model:
        layout, x = self._layout, self._layout.x
        warped = self._warps[fit.tight](self._y)
        # One scale for all the bowls: one that the runs have hardly varied must not become steep.
        spread = (x @ layout.bowls.T).std(axis=0).max(initial=0)
        scale = self._worse * warped.std() / spread if spread else 0
        bowls = list(scale * layout.bowls) if self._worse else []
        depths = [Normal(0, 1.2)] * len(bowls)
        kernel = layout.local_kernel if self._role == "group" else layout.kernel
        return Model(kernel, x[rows], warped[rows], NUGGETS[fit.noisy], bowls, depths)
