"""What to do when the search stops gaining: test for noise, and look for other basins."""

from collections.abc import Iterator

import numpy as np

from eigenshape.search.admission import repaired
from eigenshape.search.designs import Design, Designs
from eigenshape.search.embedding import Embedding
from eigenshape.search.evidence import Evidence
from eigenshape.search.failure import FailureModel
from eigenshape.search.noise import MOST_COMPARED, TWIN_GAP, Twins
from eigenshape.search.response import Points
from eigenshape.search.steps import bold_directions

APART = 0.02
"""A result with no better one within this squared distance may lie in a basin of its own."""

MOST_NEIGHBOURS = 12
"""Such a result is given up once so many runs near it have come out worse."""


def idle_runs(evidence: Evidence) -> int:
    """How many of the latest results have together added next to nothing to the gain so far."""
    costs = evidence.costs[evidence.violation == 0]
    if costs.shape[1] > 1 or not len(costs):
        return 0
    best = np.minimum.accumulate(costs[:, 0])
    return int(np.sum(best - best[-1] <= 0.001 * (best[0] - best[-1]))) - 1


def twins(
    designs: Designs, evidence: Evidence, generator: np.random.Generator
) -> Iterator[Design | None]:
    """Designs so near the best that only noise can give them another result. One is enough."""
    if np.ptp(evidence.costs) and not Twins(
        np.vstack([evidence.rows, evidence.pending])[:, designs.u]
    ):
        best = evidence.rows[evidence.leaders()[0], designs.u]
        for signs in generator.choice([-0.5, 0.5], (8, len(best))):
            yield designs.at(best + TWIN_GAP * signs * designs.space.continuous)


def scouts(
    designs: Designs, evidence: Evidence, embedding: Embedding, generator: np.random.Generator
) -> Iterator[Design | None]:
    """Long, smooth steps from the best design, the farthest from all that was tried first.

    The model is no guide here: it extends the bowl that it has seen over the whole box.
    """
    leader = evidence.rows[evidence.leaders()[0]]
    tangent = designs.tangent(leader[designs.u], leader)
    directions = bold_directions(designs, tangent)
    steps = directions[generator.integers(len(directions), size=64)]
    steps *= generator.uniform(-1, 1, (len(steps), 1)) / np.abs(steps).max(axis=1, keepdims=True)
    # Bounds are left to the model, which is drawn to them anyway.
    points = tangent.u + steps
    points = designs.space.snap(
        np.clip(points, np.minimum(tangent.u, 0.1), np.maximum(tangent.u, 0.9))
    )
    rows = tangent(points)
    if len(evidence.failed):
        belief = FailureModel(evidence, embedding)(Points(rows, embedding(rows)[0]))
        is_safe = belief.mean > belief.deviation
        points, rows = points[is_safe], rows[is_safe]
    tried = np.vstack([evidence.rows, evidence.failed, evidence.pending])
    gaps = embedding.distances(rows, tried).min(axis=1)
    for u in points[np.argsort(-gaps, kind="stable")[:4]]:
        yield repaired(designs, u, tangent)


def challenger(evidence: Evidence, embedding: Embedding) -> int | None:
    """The row of the feasible result that is best for its distance from any better one.

    A descent from it either finds another basin, or nears a better result and so ends.
    """
    rows = np.flatnonzero(evidence.violation == 0)[-MOST_COMPARED:]
    costs, squares = evidence.costs[rows, 0], embedding.distances(*[evidence.rows[rows]] * 2)
    to_better = np.where(costs < costs[:, None], squares, np.inf).min(axis=1)
    neighbours = np.sum(squares < to_better[:, None] / 2, axis=1)
    hopeful = np.isfinite(to_better) & (to_better > APART) & (neighbours <= MOST_NEIGHBOURS)
    if not hopeful.any():
        return None
    steepness = (costs - costs.min())[hopeful] / to_better[hopeful]
    return int(rows[hopeful][np.argmin(steepness * np.sqrt(neighbours[hopeful]))])
