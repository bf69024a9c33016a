"""Where the solver fails: a latent process that is positive where it succeeds."""

import math

import numpy as np

from eigenshape.gp.classifier import classify
from eigenshape.gp.kernels import Linear, Matern, Normal, Sum
from eigenshape.search.embedding import Embedding
from eigenshape.search.evidence import Evidence
from eigenshape.search.response import Belief, Points

MOST_POINTS = 200

TOLERATED = 0.05
"""Each failure beyond this share of the runs doubles the weight that failing has in the score."""

_KINDS = [(-5.0, 0.0, 1e-6), (0.0, 1.0, 1e-4), (2.0, 2.0, 1e-2), (-5.0, 0.0, 10.0)]
"""Log weight and log inverse length-scale of the curved term, and blur. They stand for a sharp
wall, a curved one, pockets, and failures that have little to do with the design."""


class FailureModel:
    """Explains the failures by the kind of boundary that predicts them best."""

    def __init__(self, evidence: Evidence, embedding: Embedding) -> None:
        rows = np.vstack([evidence.rows, evidence.failed])
        succeeded = np.arange(len(rows)) < len(evidence.rows)
        nearest = np.argsort(evidence.remoteness(rows, embedding.distances), kind="stable")
        kept = np.concatenate(
            [nearest[succeeded[nearest] == label][: MOST_POINTS // 2] for label in (True, False)]
        )
        x = embedding(rows[kept])[0]
        flat = Normal(0, 1)
        kernel = Sum(
            Linear([(embedding.walls, flat)]),
            Matern(
                slice(None),
                np.linalg.norm(embedding.walls, axis=1) / math.sqrt(12),
                weight=flat,
                shared=flat,
            ),
        )
        fits = [
            (*classify(kernel, np.array([0, weight, length]), x, succeeded[kept], blur), blur)
            for weight, length, blur in _KINDS
        ]
        self._posterior, _, self._blur = max(fits, key=lambda fit: fit[1])
        # Once the safe side promises nothing, any chance beyond the edge would seem worth a run.
        excess = len(evidence.failed) - TOLERATED * len(rows) if self._blur < 1 else 0
        self.weight = 3 * 2 ** min(max(excess, 0), 10)

    def __call__(self, points: Points) -> Belief:
        mean, spread, pull = self._posterior.predict(points.x)
        deviation = np.sqrt(spread + self._blur)

        def back(by_mean: np.ndarray, by_deviation: np.ndarray) -> None:
            points.by_x += pull(by_mean[:, None], by_deviation / (2 * deviation))

        return Belief(mean[:, 0], deviation, back)
