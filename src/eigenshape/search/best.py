"""The best trial so far: the least cost, or under noise the least that the model expects."""

import math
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


def best_trial(situation: Situation) -> Trial | None:
    outcomes = Outcomes(situation.space, situation.goals, situation.trials)
    choice = _under_noise(situation, outcomes)
    return choice[0] if choice else outcomes.best


def assured_cost(situation: Situation) -> float:
    """The best trial's first cost: under noise, no less than the model is fairly sure of."""
    outcomes = Outcomes(situation.space, situation.goals, situation.trials)
    trial, expected = _under_noise(situation, outcomes) or (outcomes.best, -math.inf)
    if trial is None:
        return math.inf
    return max(float(outcomes.costs[outcomes.trials.index(trial), 0]), expected)


def _under_noise(situation: Situation, outcomes: Outcomes) -> tuple[Trial, float] | None:
    """The model's choice if the solver is shown to be noisy, and its expected first cost plus one
    standard deviation."""
    usable = np.flatnonzero(outcomes.sound)
    if outcomes.best is None:
        return None
    points = np.array([situation.space.encode(outcomes.trials[row].params) for row in usable])
    is_noisy = Twins(points).disagree(outcomes.costs[usable, :1])
    if len(usable) < FEWEST_TO_JUDGE:
        return (outcomes.best, math.inf) if is_noisy else None
    if is_noisy is False or (is_noisy is None and _seemed_exact(situation, len(usable))):
        return None
    with one_thread():
        surrogate = Surrogate.fit_if_possible(situation, constraints=False)
        if surrogate is None or not (is_noisy or _convinces(surrogate.state)):
            return None
        evidence, objective = surrogate.evidence, situation.goals.objectives[0]
        leader = evidence.leaders(surrogate.costs(evidence.rows))[0]
        mean, std = surrogate.predict_rows(evidence.rows[[leader]])[objective.text]
    if evidence.violation[leader] > 0:
        return None
    return situation.trials[evidence.ids[leader]], float(objective.sign * mean[0] + std[0])


def _seemed_exact(situation: Situation, results: int) -> bool:
    """Whether a recent proposal's fit of these objectives found no noise. That spares a new fit,
    which would keep `status` waiting."""
    latest, goals = situation.state.get("fit", {}), situation.goals
    modelled = {*latest.get("fits", ()), *goals.known}
    formulas = (objective.formula for objective in goals.objectives)
    return (
        results <= 1.5 * latest.get("reviewed", 0)
        and all(f.key in modelled or modelled.issuperset(f.names) for f in formulas)
        and not _convinces(latest)
    )


def _convinces(state: Mapping[str, Any]) -> bool:
    return any(fit["noise_odds"] > SHOWN for fit in state.get("fits", {}).values())
