"""The best trial so far: the least cost, or under noise the least that the model expects."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from eigenshape.search.noise import Twins
from eigenshape.search.outcome import Outcomes
from eigenshape.search.quantity import SHOWN
from eigenshape.search.situation import Situation
from eigenshape.search.surrogate import Surrogate
from eigenshape.threads import one_thread
from eigenshape.trial import Trial

FEWEST_TO_JUDGE = 10


class _Choice(NamedTuple):
    """The best trial under noise. There is no `surrogate` while the results are too few."""

    trial: Trial
    surrogate: Surrogate | None


def best_trial(situation: Situation) -> Trial | None:
    outcomes = Outcomes(situation.space, situation.goals, situation.trials)
    choice = _under_noise(situation, outcomes)
    return choice.trial if choice else outcomes.best


def assured_cost(situation: Situation) -> float:
    """The best trial's first cost: under noise, no less than the model is fairly sure of."""
    outcomes = Outcomes(situation.space, situation.goals, situation.trials)
    if (choice := _under_noise(situation, outcomes)) is None:
        return float(outcomes.costs[outcomes.feasible, 0].min(initial=math.inf))
    trial, surrogate = choice
    if surrogate is None:
        return math.inf
    evidence, objective = surrogate.evidence, situation.goals.objectives[0]
    row = evidence.ids == trial.id
    with one_thread():
        mean, std = surrogate.predict_rows(evidence.rows[row])[objective.text]
    return float(max(evidence.costs[row, 0][0], objective.sign * mean[0] + std[0]))


def _under_noise(situation: Situation, outcomes: Outcomes) -> _Choice | None:
    """None unless the solver is shown to be noisy."""
    usable = np.flatnonzero(outcomes.sound)
    if outcomes.best is None:
        return None
    points = np.array([situation.space.encode(outcomes.trials[row].params) for row in usable])
    is_noisy = Twins(points).disagree(outcomes.costs[usable, :1])
    if len(usable) < FEWEST_TO_JUDGE:
        return _Choice(outcomes.best, None) if is_noisy else None
    if is_noisy is False or (is_noisy is None and _seemed_exact(situation, len(usable))):
        return None
    with one_thread():
        surrogate = Surrogate.fit_if_possible(situation, constraints=False)
        if surrogate is None or not (is_noisy or _convinces(surrogate.state)):
            return None
        evidence = surrogate.evidence
        leader = evidence.leaders(surrogate.costs(evidence.rows))[0]
    if evidence.violation[leader] > 0:
        return None
    return _Choice(situation.trials[evidence.ids[leader]], surrogate)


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
