"""The best trial so far: the least cost, or under noise the least that the model expects."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from eigenshape.search.noise import Twins
from eigenshape.search.outcome import Outcomes
from eigenshape.search.quantity import SHOWN
from eigenshape.search.situation import Situation
from eigenshape.search.surrogate import Surrogate
from eigenshape.threads import one_thread
from eigenshape.trial import Trial

FEWEST_TO_JUDGE = 10


def _convinces(state: Mapping[str, Any]) -> bool:
    return any(fit["noise_odds"] > SHOWN for fit in state.get("fits", {}).values())


def best_trial(situation: Situation) -> Trial | None:
    outcomes = Outcomes(situation.space, situation.goals, situation.trials)
    usable = np.flatnonzero(outcomes.finite)
    if outcomes.best is None or len(usable) < FEWEST_TO_JUDGE:
        return outcomes.best
    points = np.array([situation.space.encode(outcomes.trials[row].params) for row in usable])
    is_noisy = Twins(points).disagree(outcomes.costs[usable, :1])
    # A recent proposal's fit spares a new one, which would keep `status` waiting.
    latest = situation.state.get("fit", {})
    is_recent = len(usable) <= 1.5 * latest.get("reviewed", 0)
    if is_noisy is False or (is_noisy is None and is_recent and not _convinces(latest)):
        return outcomes.best
    with one_thread():
        surrogate = Surrogate.fit_if_possible(situation, constraints=False)
        if surrogate is None or not (is_noisy or _convinces(surrogate.state)):
            return outcomes.best
        evidence = surrogate.evidence
        leader = evidence.leaders(surrogate.costs(evidence.rows))[0]
    return (
        situation.trials[evidence.ids[leader]] if evidence.violation[leader] == 0 else outcomes.best
    )
