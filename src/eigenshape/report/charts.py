"""Plots of the results."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from eigenshape.arrays import Array
from eigenshape.report.figure import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    Figure,
    Trace,
    axis,
    dots,
    layout,
    line,
    literal,
    number,
)
from eigenshape.report.standing import Standing
from eigenshape.trial import Trial


def convergence(standing: Standing, index: int) -> Figure:
    """One objective by trial. Failures have a strip of their own, beneath the results."""
    objective, rows = standing.goals.objectives[index], list(standing.rows.values())
    ids, last = np.array(list(standing.rows), dtype=int), len(standing.trials) - 1
    costs, feasible = standing.outcomes.costs[rows, index], standing.outcomes.feasible[rows]
    values, data = objective.sign * costs, []
    is_log = objective.sign > 0 and len(costs) > 0 and np.median(costs[:10]) > 30 * costs.min() > 0
    edge = np.inf if is_log else _edge(costs, costs[feasible][:1])
    if standing.reference:
        level = standing.objectives(standing.reference)[index]
        edge = max(edge, objective.sign * level)
        name = standing.reference_name
        data.append(line(name, [0, last], [level] * 2, color=GREY, dash="dot", width=1.5))
    if feasible.any():
        record = objective.sign * np.minimum.accumulate(costs[feasible])
        steps = [*ids[feasible], last], [*record, record[-1]]
        data.append(line("best so far", *steps, color=BLUE, shape="hv", width=2.5))
    away = "triangle-up" if objective.sign > 0 else "triangle-down"
    groups: list[tuple[str, Any, dict[str, Any]]] = [
        ("result", feasible & (costs <= edge), {"color": BLUE, "opacity": 0.45}),
        ("infeasible", ~feasible & (costs <= edge), {"color": ORANGE, "symbol": "circle-open"}),
        ("off the scale", costs > edge, {"color": GREY, "symbol": away}),
    ]
    for name, chosen, marker in groups:
        if chosen.any():
            pairs = zip(ids[chosen], values[chosen], strict=True)
            text = [f"trial {trial_id}: {number(value)}" for trial_id, value in pairs]
            heights = objective.sign * np.minimum(costs[chosen], edge)
            data.append(dots(name, ids[chosen], heights, text, **marker))
    scale = {"type": "log"} if is_log else {}
    axes = {"xaxis": axis("trial"), "yaxis": axis(objective.text, **scale)}
    if last < 8:
        axes["xaxis"]["dtick"] = 1
    if failed := [trial for trial in standing.trials if trial.state == "failed"]:
        text = [f"trial {trial.id}: {literal(trial.reason)}" for trial in failed]
        crosses = dots(
            "failed", [t.id for t in failed], [0] * len(text), text, color=RED, symbol="x"
        )
        data.append(crosses | {"yaxis": "y2"})
        axes["xaxis"]["anchor"], axes["yaxis"]["domain"] = "y2", [0.09, 1]
        axes["yaxis2"] = {"domain": [0, 0.07], "visible": False, "fixedrange": True}
    return Figure(data, layout(**axes, showlegend=True), f"{objective.text} by trial", 2.6)


def _edge(costs: Array, needed: Array) -> float:
    """The worst cost to draw in place, so that a few wild results do not flatten the rest."""
    if len(costs) < 8:
        return np.inf
    usual = max(np.quantile(costs, 0.75), np.median(costs[:10]), *needed)
    return float(usual + 1.5 * (usual - costs.min())) if usual > costs.min() else np.inf


def front(standing: Standing, picks: Sequence[Trial], first: int, second: int) -> Figure:
    """Two objectives against each other. Each of the `picks` is a frame, and can be clicked."""
    names = [standing.goals.objectives[index].text for index in (first, second)]

    def spots(name: str, trials: Sequence[Trial], **marker: Any) -> Trace:
        values = np.reshape([standing.objectives(t)[[first, second]] for t in trials], (-1, 2))
        text = [
            f"trial {trial.id}: {number(x)}, {number(y)}"
            for trial, (x, y) in zip(trials, values, strict=True)
        ]
        return dots(name, values[:, 0], values[:, 1], text, **marker)

    results = [standing.trials[trial_id] for trial_id in standing.rows]
    on_front = {trial.id for trial in standing.front}
    others = [t for t in results if t.id not in on_front and standing.verdict(t) == "feasible"]
    infeasible = [trial for trial in results if standing.verdict(trial) == "infeasible"]
    skipped = [trial for trial in standing.front if picks and trial not in picks]
    reference = [standing.reference] if standing.reference else []
    data = [
        spots("dominated", others, color=GREY, opacity=0.4, size=6),
        spots("infeasible", infeasible, color=ORANGE, symbol="circle-open", size=6),
        spots(standing.reference_name, reference, color=INK, symbol="diamond", size=10),
        spots("rest of the front", skipped, color=BLUE, symbol="circle-open", size=6),
        spots("front", picks or standing.front, color=BLUE, size=9),
    ]
    labels = {trial.id: f"trial {trial.id}" for trial in picks}
    data[-1]["customdata"] = list(labels.values())
    ring = spots("picked", picks[:1], color=RED, symbol="circle-open", size=17, line={"width": 2})
    data = [each for each in data if len(each["x"])]
    data += [ring | {"hoverinfo": "skip", "showlegend": False}] if picks else []
    frames = {labels[t.id]: {key: spots("", [t])[key] for key in "xy"} for t in picks}
    axes = {}
    for key, index, name in zip(("xaxis", "yaxis"), (first, second), names, strict=True):
        sign = standing.goals.objectives[index].sign
        costs = sign * standing.values[list(standing.rows.values()), index]
        needed = np.array(
            [sign * standing.objectives(t)[index] for t in standing.front + reference]
        )
        axes[key] = axis(f"{name[:26]} ({'less' if sign > 0 else 'more'} is better)")
        if len(costs) and (edge := _edge(costs, needed)) < costs.max():
            axes[key]["range"] = sorted([sign * edge, sign * (1.05 * costs.min() - 0.05 * edge)])
    return Figure(data, layout(**axes), f"{names[1]} against {names[0]}", 1.4, frames)
