"""Plots of the results."""

from typing import Any

import numpy as np

from eigenshape.arrays import Array
from eigenshape.report.figure import (
    BLUE,
    GREY,
    ORANGE,
    RED,
    Figure,
    Trace,
    axis,
    layout,
    literal,
    number,
)
from eigenshape.report.standing import Standing


def dots(name: str, x: Any, y: Any, text: list[str], **marker: Any) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": name,
        "x": np.array(x, dtype=float),
        "y": np.array(y, dtype=float),
        "text": text,
        "hoverinfo": "text",
        "marker": {"size": 7} | marker,
    }


def line(name: str, x: Any, y: Any, **style: Any) -> Trace:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": name,
        "x": np.array(x, dtype=float),
        "y": np.array(y, dtype=float),
        "hoverinfo": "skip",
        "line": style,
    }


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
    marker: dict[str, Any]
    for name, chosen, marker in [
        ("result", feasible & (costs <= edge), {"color": BLUE, "opacity": 0.45}),
        ("infeasible", ~feasible & (costs <= edge), {"color": ORANGE, "symbol": "circle-open"}),
        ("off the scale", costs > edge, {"color": GREY, "symbol": away}),
    ]:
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
