"""The first designs: the baseline, then smooth changes to it that lie far apart."""

from collections.abc import Iterator

import numpy as np

from eigenshape.arrays import Array
from eigenshape.gp.kernels import squared_distances
from eigenshape.search.admission import anywhere, repaired, retreated
from eigenshape.search.designs import Design, Designs
from eigenshape.search.evidence import Evidence
from eigenshape.search.situation import Situation
from eigenshape.search.steps import bold_directions, ironing

LARGE_BATCH = 8

REACH = 0.35

BLUR = 0.1
"""The share of the other directions in a step along one."""


def start_designs(
    situation: Situation, designs: Designs, evidence: Evidence
) -> Iterator[Design | None]:
    """Designs for the next run, in order of preference."""
    space, generator = situation.space, situation.generator()
    centre = space.encode(space.baseline)
    if situation.candidates is not None:
        yield from _spread_out(situation, designs, centre)
        return
    if designs.is_new(centre):
        yield designs.of(space.baseline)
    if not space.columns:
        return
    if not len(designs.tried):
        yield repaired(designs, centre)
    if len(evidence.rows) and (len(evidence.failed) or designs.cheap):
        centre = evidence.rows[np.argmin(evidence.ids), designs.u]
    middle = designs.at(centre)
    tangent = middle and designs.tangent(middle.u, middle.row)
    turn = len(designs.tried) - 1
    if tangent and (step := ironing(designs, tangent)) is not None:
        turn -= 1
        # From the baseline it is always the same design, so it is run once.
        yield repaired(designs, np.clip(tangent.u + step, 0, 1), tangent)
        if len(evidence.rows) > 1 and evidence.leaders()[0] > 0:
            centre = evidence.rows[evidence.leaders()[0], designs.u]
    steps = generator.normal(size=(16, space.columns))
    # While everything fails, smooth changes to the baseline are no better than any others.
    if tangent and (len(evidence.rows) or len(evidence.failed) < 3):
        steps = _along(bold_directions(designs, tangent), designs, steps, turn)
    steps /= np.abs(steps).max(axis=1, keepdims=True)
    reach = _reach(situation, evidence, generator)
    if len(evidence.pending) >= LARGE_BATCH:
        # So many designs at once should fill the inside too, and try every column.
        steps = steps * generator.random((len(steps), 1)) + generator.normal(0, 0.1, steps.shape)
    points = np.clip(centre, 0, 1) + steps * np.maximum(reach, space.spacing(centre))
    # Reflected, so that a baseline on a bound is left in that column too.
    points = 1 - np.abs(1 - np.abs(points))
    points[:, space.ordered :] = generator.random(points[:, space.ordered :].shape)
    points = space.snap(points)
    for u in points[np.argsort(-_gaps(points, designs.tried), kind="stable")]:
        yield repaired(designs, u, tangent) or retreated(designs, u, centre, generator)
    yield from anywhere(designs, generator)


def _along(directions: Array, designs: Designs, normals: Array, turn: int) -> Array:
    """Steps along the directions. The first turns follow one change of shape each, either way: in
    a mixture, a gain along one is masked by a loss along another."""
    steps: Array = normals @ directions.T @ directions
    steps /= np.abs(steps).max(axis=1, keepdims=True)
    basis = designs.workshop.basis
    if basis is None or turn not in range(len(directions) - basis.hidden.sum()):
        return steps
    lead = directions[turn] / np.abs(directions[turn]).max()
    return np.where(basis.hidden, steps, np.sign(normals[:, :1]) * lead + BLUR * steps)


def _reach(situation: Situation, evidence: Evidence, generator: np.random.Generator) -> float:
    """How far to step. Long steps that keep failing say that what works lies nearer."""
    if len(evidence.ids):
        since = int(np.sum(evidence.failed_ids > evidence.ids.min()))
        return max(REACH * 0.5 ** max(since - 1, 0), 0.01)
    failures = sum(trial.state == "failed" and not trial.excluded for trial in situation.trials)
    return generator.uniform(0.1, REACH) if failures > 4 and failures % 2 else REACH


def _gaps(points: Array, tried: Array) -> Array:
    gaps: Array = squared_distances(points, tried).min(axis=1, initial=np.inf)
    return gaps


def _spread_out(situation: Situation, designs: Designs, baseline: Array) -> Iterator[Design | None]:
    """Of the candidates, the nearest to the baseline, and then the farthest from those tried."""
    candidates = situation.candidates or []
    points = np.reshape([situation.space.encode(c) for c in candidates], (-1, len(baseline)))
    order = -_gaps(points, designs.tried) if len(designs.tried) else _gaps(points, baseline[None])
    return (designs.of(candidates[index]) for index in np.argsort(order, kind="stable"))
