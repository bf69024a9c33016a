"""The best trial so far."""

from eigenshape.search.outcome import Outcomes
from eigenshape.search.situation import Situation
from eigenshape.trial import Trial


def best_trial(situation: Situation) -> Trial | None:
    return Outcomes(situation.space, situation.goals, situation.trials).best
