"""How much a run promises: the expected gain, times the chance that it is feasible and finishes."""

import math
from collections.abc import Callable

import numpy as np

from eigenshape.arrays import Array
from eigenshape.search import pareto
from eigenshape.search.failure import FailureModel
from eigenshape.search.improvement import log_volume_improvement, log_within
from eigenshape.search.models import Models
from eigenshape.search.response import Points, Response

type Score = Callable[[Array], tuple[Array, Callable[[], Array]]]
"""From points or rows (m, columns) to values (m,), and a function that gives their gradients."""

MOST_ON_FRONT = {1: 1, 2: 200, 3: 60, 4: 30}
"""The boxes multiply with each objective, so a longer front is thinned evenly."""

CAUTION = 0.5
"""Weighs the log chance of meeting a limit. A run just beyond it still teaches the models."""

FAR_WORSE = 10.0
"""Until a design is feasible, gains count from so many spans of the costs beyond the worst. The
objectives then only break ties: a feasible design may cost far more than any so far."""


class Acquisition:
    """A `Score` of rows, as a logarithm. Runs under way are believed to come out as predicted.

    `leaders` are the rows of the best designs, as the model sees them. With `only`, the result in
    that row of the evidence is the one to beat. `daring` widens the objectives' deviations.
    """

    def __init__(
        self, models: Models, only: int | None = None, caution: float = CAUTION, daring: float = 1.0
    ) -> None:
        evidence, self._daring = models.evidence, daring
        self._embedding, self._signs = models.embedding, models.signs
        costs = models.costs(evidence.rows)
        self.leaders = evidence.rows[evidence.leaders(costs)]
        self._objectives = models.objectives
        limits: list[tuple[Response, float, float]] = []
        for constraint, response in models.constraints:
            lower, upper = response.scaled(np.array([constraint.lower, constraint.upper]))
            limits.append((response, lower, upper))
        reached = costs[evidence.violation == 0]
        if only is not None:
            self.leaders, reached = evidence.rows[[only]], costs[[only]]
        if len(evidence.pending):
            pending = models.points(evidence.pending)
            feasible = np.ones(len(pending.rows), dtype=bool)
            for response, lower, upper in limits:
                mean = response(pending).mean
                feasible &= (lower <= mean) & (mean <= upper)
            if only is None:
                reached = np.vstack([reached, models.costs(pending.rows)[feasible]])
            self._objectives = [response.believing(pending.x) for response in self._objectives]
            limits = [(model.believing(pending.x), low, high) for model, low, high in limits]
        self._chances: list[tuple[Response | FailureModel, float, float, float]] = [
            (response, lower, upper, caution) for response, lower, upper in limits
        ]
        if len(evidence.failed):
            failure = FailureModel(evidence, self._embedding)
            self._chances.append((failure, 0, math.inf, failure.weight))
        if not len(reached):
            reached = (costs.max(axis=0) + FAR_WORSE * np.ptp(costs, axis=0))[None]
        self._boxes = _boxes(reached, costs)

    def __call__(self, rows: Array) -> tuple[Array, Callable[[], Array]]:
        x, pull = self._embedding(rows)
        points = Points(rows, x)
        beliefs = [response(points) for response in self._objectives]
        means = np.array([belief.mean for belief in beliefs]).T * self._signs
        deviations = np.array([belief.deviation for belief in beliefs]).T
        daring = self._daring
        total, by_means, by_wider = log_volume_improvement(means, daring * deviations, *self._boxes)
        slopes = list(zip(beliefs, (by_means * self._signs).T, daring * by_wider.T, strict=True))
        for response, lower, upper, weight in self._chances:
            belief = response(points)
            value, by_mean, by_deviation = log_within(belief.mean, belief.deviation, lower, upper)
            total = total + weight * value
            slopes.append((belief, weight * by_mean, weight * by_deviation))

        def gradient() -> Array:
            for belief, by_mean, by_deviation in slopes:
                belief.back(by_mean, by_deviation)
            return points.by_rows + pull(points.by_x)

        return total, gradient


def _boxes(reached: Array, costs: Array) -> tuple[Array, Array]:
    """The region in which a result would add to the front of the `reached` costs."""
    front = reached[pareto.front(reached)]
    # Room beyond the front's worst costs rewards a run that lengthens it.
    spread = np.maximum(np.ptp(front, axis=0), np.median(np.abs(costs - front.max(axis=0)), axis=0))
    reference = front.max(axis=0) + 0.5 * np.where(spread > 0, spread, 1)
    if costs.shape[1] > 1:
        # Whatever beats the first design counts, but not trades that nobody wants against it.
        gain = np.maximum(reached[0] - front.min(axis=0), costs[:10].std(axis=0))
        reference = np.clip(
            reference, reached[0], reached[0] + 4 * np.where(gain > 0, gain, np.inf)
        )
    kept = np.linspace(0, len(front) - 1, min(len(front), MOST_ON_FRONT[costs.shape[1]]))
    return pareto.free_boxes(front[kept.round().astype(int)], reference)
