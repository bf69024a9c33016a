"""Climbs a score from given points, within a box and the linearised cheap constraints."""

from collections.abc import Callable

import numpy as np
import scipy

from eigenshape.arrays import Array
from eigenshape.search.acquisition import Score

type Margins = Callable[[Array], Array]
"""From points (m, columns) to margins (m, k), which must not be negative."""


def climb(
    score: Score,
    starts: Array,
    lower: Array,
    upper: Array,
    iterations: int,
    margins: Margins | None = None,
) -> Array:
    """The summits (m, columns). Limits may differ between starts, and equal ones fix a column."""
    lower, upper = np.broadcast_to(lower, starts.shape), np.broadcast_to(upper, starts.shape)
    if margins is not None and len(starts) > 1:
        alone = zip(starts[:, None], lower[:, None], upper[:, None], strict=True)
        return np.vstack([climb(score, *one, iterations, margins) for one in alone])
    free = lower < upper
    starts = np.clip(starts, lower, upper)
    if not free.any():
        return starts
    # Both solvers begin with a step of about unit length, which should not cross the whole box.
    unit = 0.1 * float((upper - lower)[free].mean())

    def placed(variables: Array) -> Array:
        points = starts.copy()
        points[free] += unit * variables
        return points

    # The starts climb as one sum: a call costs about the same for three points as for one.
    def loss(variables: Array) -> tuple[float, Array]:
        values, gradient = score(placed(variables))
        return -float(values.sum()), -unit * gradient()[free]

    origin = np.zeros(free.sum())
    bounds = scipy.optimize.Bounds((lower - starts)[free] / unit, (upper - starts)[free] / unit)
    if margins is None:
        options = {"maxiter": iterations, "maxfun": 2 * iterations, "ftol": 1e-5}
        result = scipy.optimize.minimize(
            loss, origin, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        )
    else:
        axes = unit * np.eye(starts.shape[1])[free[0]]

        def slopes(variables: Array) -> Array:
            point = placed(variables)
            return (margins(point + 1e-5 * axes) - margins(point)).T / 1e-5

        # Each margin is measured as a distance, so the user's units do not matter.
        sizes = np.linalg.norm(slopes(origin), axis=1)
        movable = sizes > 0
        steepness = max(1.0, float(np.linalg.norm(loss(origin)[1])))
        result = scipy.optimize.minimize(
            lambda variables: tuple(part / steepness for part in loss(variables)),
            origin,
            jac=True,
            method="SLSQP",
            bounds=bounds,
            constraints={
                "type": "ineq",
                "fun": lambda variables: margins(placed(variables))[0, movable] / sizes[movable],
                "jac": lambda variables: slopes(variables)[movable] / sizes[movable, None],
            },
            options={"maxiter": iterations, "ftol": 1e-4 / steepness},
        )
    summits: Array = np.clip(placed(np.nan_to_num(result.x)), lower, upper)
    return summits
