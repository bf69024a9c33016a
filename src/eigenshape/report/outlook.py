"""Whether more runs are likely to pay, judged by what the latest ones brought."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from eigenshape.arrays import Array
from eigenshape.report.standing import Standing
from eigenshape.search import pareto

Verdict = Literal["early", "exhausted", "infeasible", "likely", "little", "unlikely"]


@dataclass(frozen=True)
class Outlook:
    """The last `runs` brought this `share` of all progress: with one objective, `gain` in it."""

    verdict: Verdict
    runs: int = 0
    share: float = 0.0
    gain: float = 0.0


def outlook(standing: Standing) -> Outlook:
    outcomes = standing.outcomes
    # Runs from elsewhere, such as a random sample, say nothing of what the search can find.
    searched = [t for t in standing.trials if t.origin != "add" and not t.excluded]
    ended = [trial.id for trial in searched if trial.state in ("done", "failed")]
    if len(ended) >= standing.space.size:
        return Outlook("exhausted")
    # Until it has a result for each parameter, a model does not even know which way is down.
    if len(standing.rows) < standing.space.columns + 5 or len(ended) < 16:
        return Outlook("early", len(ended))
    if not outcomes.feasible.any():
        return Outlook("infeasible")
    runs = len(ended) // 4
    costs = outcomes.costs[outcomes.feasible]
    earlier = ~np.isin([t.id for t in outcomes.trials], ended[-runs:])[outcomes.feasible]
    if not earlier.any():
        return Outlook("likely", runs, 1.0)
    first, before, now = (
        _level(part, costs) for part in (costs[earlier][:1], costs[earlier], costs)
    )
    gain = before - now
    share = gain / (first - now) if gain else 0.0
    # After a very poor start every later gain is a small share, so its own size counts too.
    size = gain / abs(before) if costs.shape[1] == 1 and before else 0.0
    promise = max(share / 0.1, size / 0.05)
    verdict: Verdict = "likely" if promise >= 1 else "little" if promise >= 0.1 else "unlikely"
    return Outlook(verdict, runs, share, gain)


def _level(reached: Array, costs: Array) -> float:
    """The least cost or, with several objectives, the volume that is still undominated."""
    if costs.shape[1] == 1:
        return float(reached.min())
    ideal, worst = costs.min(axis=0), costs[[0, *pareto.front(costs)]].max(axis=0)
    front = ((reached - ideal) / np.where(worst > ideal, worst - ideal, 1))[pareto.front(reached)]
    # A fixed grid of about 20,000 points costs the same however long the front is.
    ticks = np.linspace(0, 1.1, round(20_000 ** (1 / costs.shape[1])))
    covered = np.zeros((len(ticks),) * costs.shape[1], dtype=bool)
    for corner in np.searchsorted(ticks, front):
        covered[tuple(slice(start, None) for start in corner)] = True
    return 1 - float(covered.mean())
