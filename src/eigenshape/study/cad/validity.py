"""Where CAD fails, learnt from the builds that did.

A failure usually has one of a few causes, each a limit on a few parameters, such as a fillet wider
than its wall. So the chance of a valid shape is a product of sigmoids of sparse linear functions.
Close to a build, what that build showed counts for more.
"""

import numpy as np
import scipy

from eigenshape.arrays import Array, Mask
from eigenshape.gp.kernels import squared_distances

MOST_WALLS, TRIED_ENDS = 6, 3
SPARSITY = 0.12
"""The cost of a unit of slope in a wall's logit, in log likelihood."""

DEMANDS = (0.5, 0.9, 0.99)
"""How sure of a design to be, against the surest build, by the failures of this proposal."""


class Validity:
    def __init__(self, points: Array, valid: Mask) -> None:
        """Both kinds of build must occur."""
        self._points, self._valid = points, valid
        self._walls = _walls(points - 0.5, valid)
        self._surest = float(self.chance(points[valid]).max())
        gaps = squared_distances(points, points)
        self._room = np.sqrt(np.where(valid[:, None] != valid, gaps, np.inf).min(axis=1))

    def chance(self, points: Array) -> Array:
        logits = (points - 0.5) @ self._walls[:, 1:].T + self._walls[:, 0]
        return np.asarray(scipy.special.expit(logits).prod(axis=-1))

    def allows(self, u: Array, caution: int) -> bool:
        shares = np.linalg.norm(self._points - u, axis=1) / (self._room + 1e-300)
        if shares[~self._valid].min() < 0.3:
            return False
        demand = DEMANDS[min(caution, len(DEMANDS) - 1)]
        if self.chance(u) >= demand * self._surest:
            return True
        # Walls that fit badly must not shut the search out from beside a design that was built.
        return bool(shares[self._valid].min() < 0.05 / 4**caution)


def _walls(x: Array, valid: Mask) -> Array:
    """Rows of an offset and slopes. Walls are added while they explain enough failures."""
    terms = np.column_stack([np.ones(len(x)), x])
    walls, least = _fitted(terms, valid, np.eye(1, terms.shape[1]))
    if not np.ptp(x, axis=0).any():
        return walls
    # One wall through several causes is a poor optimum, so each starts across one column's end.
    ends = np.maximum(np.hstack([x, -x]) - 0.1, 0)
    ends -= ends.mean(axis=0)
    grown = np.empty((0, terms.shape[1]))
    for _ in range(MOST_WALLS):
        surprises = scipy.special.expit(terms @ grown.T).prod(axis=1) - valid
        fits = []
        for end in np.argsort(-surprises @ ends, kind="stable")[:TRIED_ENDS]:
            new = np.zeros(terms.shape[1])
            new[[0, 1 + end % x.shape[1]]] = 6, -15 if end < x.shape[1] else 15
            # The last wall, which starts flat, answers for the failures that are left.
            fits.append(_fitted(terms, valid, np.vstack([grown, new, np.eye(1, len(new))])))
        more, loss = min(fits, key=lambda fit: fit[1])
        if loss > least - 1:
            break
        grown, walls, least = more[:-1], more, loss
    return walls


def _fitted(terms: Array, valid: Mask, start: Array) -> tuple[Array, float]:
    slopes = np.arange(terms.shape[1]) > 0

    def loss(flat: Array) -> tuple[float, Array]:
        walls = flat.reshape(start.shape)
        logits = terms @ walls.T
        logs = np.minimum(scipy.special.log_expit(logits).sum(axis=1), -1e-12)
        failing = -np.expm1(logs)
        by_logs = np.where(valid, -1, np.exp(logs) / failing)
        gradient = (by_logs[:, None] * scipy.special.expit(-logits)).T @ terms
        # Rounded off at zero, and concave beyond, so that a few steep slopes beat many slight ones.
        sizes = np.sqrt(walls**2 + 0.1)
        value = -np.where(valid, logs, np.log(failing)).sum()
        value += 10 * SPARSITY * np.log1p((sizes[:, slopes] - 0.1**0.5) / 2).sum()
        gradient += slopes * 10 * SPARSITY * walls / sizes / (2 + sizes - 0.1**0.5)
        return float(value), gradient.ravel()

    found = scipy.optimize.minimize(
        loss, start.ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 150}
    )
    return found.x.reshape(start.shape), float(found.fun)
