"""Plots of the basis and of what the model has learnt."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from eigenshape.arrays import Array
from eigenshape.report.figure import (
    BLUE,
    GREY,
    Figure,
    Trace,
    axis,
    dots,
    layout,
    line,
    literal,
    number,
)
from eigenshape.report.sensitivity import Change
from eigenshape.report.trust import Validation
from eigenshape.shapes.basis import Eigenbasis


def tornado(name: str, changes: Sequence[Change]) -> Figure:
    data = []
    for side, (label, colour) in enumerate([("a step down", GREY), ("a step up", BLUE)]):
        effects, doubts = np.reshape(
            [(c.effects[side], c.doubts[side]) for c in changes], (-1, 2)
        ).T
        text = [
            f"{literal(change.label)}, {label}: {effect:+.3g}"
            + (f" ± {doubt:.2g}" if doubt else "")
            for change, effect, doubt in zip(changes, effects, doubts, strict=True)
        ]
        errors = {"array": doubts, "color": "#9aa5b1", "thickness": 1, "width": 0}
        data.append(_bars(label, effects, text, colour) | {"error_x": errors})
    reached = np.nan_to_num([change.effects for change in changes])
    room = 0.25 * np.abs(reached).max(initial=0) or 1
    ends = [reached.min(initial=0) - room, reached.max(initial=0) + room]
    settings = layout(
        barmode="group",
        bargap=0.25,
        xaxis=axis(f"change in {name}", zeroline=True, zerolinecolor=GREY, range=ends),
        yaxis=_rows_axis([change.label for change in changes]),
    )
    return Figure(data, settings, f"What each parameter does to {name}")


def mode_shares(name: str, shares: Array) -> Figure:
    bars = {
        "type": "bar",
        "x": np.arange(1.0, len(shares) + 1),
        "y": shares,
        "marker": {"color": BLUE},
        "hovertemplate": "eigenshape %{x}: %{y:.1%}<extra></extra>",
    }
    settings = layout(
        xaxis=_mode_axis(len(shares)), yaxis=axis("share of the effect", tickformat=".0%")
    )
    return Figure([bars], settings, f"Which eigenshapes drive {name}", 1.4)


def spectrum(basis: Eigenbasis) -> Figure:
    """The modes that are kept, and a few of those that are not."""
    kept = len(basis.variances)
    shares = basis.spectrum[: kept + 10] / basis.total_variance
    shares = shares[shares > 1e-12]
    modes, data = np.arange(1, len(shares) + 1), []
    text = [
        f"eigenshape {mode}: {share:.3g}, with those before it {total:.5g}"
        for mode, share, total in zip(modes, shares, shares.cumsum(), strict=True)
    ]
    for name, part, colour in [("kept", slice(kept), BLUE), ("dropped", slice(kept, None), GREY)]:
        if text[part]:
            data.append(dots(name, modes[part], shares[part], text[part], color=colour))
    settings = layout(
        xaxis=_mode_axis(len(shares)), yaxis=axis("share of the variance", type="log", dtick=1)
    )
    return Figure(data, settings, "The spectrum of the shapes", 2.6)


def _mode_axis(count: int) -> dict[str, Any]:
    return axis("eigenshape", dtick=1 if count <= 12 else 5 if count <= 50 else 20)


def validation(checked: Validation) -> Figure:
    """A field is shown by 600 of its entries."""
    size, entries = checked.actual.size, checked.actual.shape[1]
    kept = np.sort(np.random.default_rng(0).permutation(size)[:600])
    actual, mean, std = (a.ravel()[kept] for a in (checked.actual, checked.mean, checked.std))
    text = [
        f"trial {trial_id}: {number(a)}, predicted {number(m)} ± {1.96 * s:.2g}"
        for trial_id, a, m, s in zip(checked.ids[kept // entries], actual, mean, std, strict=True)
    ]
    room = 0.08 * (np.ptp(actual) or abs(actual[0]) or 1)
    ends = [float(actual.min() - room), float(actual.max() + room)]
    errors = {"array": 1.96 * std, "color": "rgba(22,102,186,0.3)", "thickness": 1, "width": 0}
    data = [
        line("exact", ends, ends, color=GREY, width=1),
        dots("results", actual, mean, text, color=BLUE, size=5) | {"error_y": errors},
    ]
    settings = layout(
        xaxis=axis(f"solver's {checked.name}", range=ends),
        yaxis=axis("predicted", range=ends),
        showlegend=False,
    )
    return Figure(data, settings, f"Each {checked.name} as the other results predict it", 1.3)


def effects(sizes: Mapping[str, float]) -> Figure:
    """Of many parameters, the ten largest and the ten smallest."""
    ranked = sorted(sizes, key=lambda name: -sizes[name])
    names = ranked if len(ranked) <= 22 else [*ranked[:10], "…", *ranked[-10:]]
    widths = [sizes.get(name, np.nan) for name in names]
    text = [f"{literal(name)}: {width:.2%}" for name, width in zip(names, widths, strict=True)]
    settings = layout(xaxis=axis(tickformat=".0%"), yaxis=_rows_axis(names))
    return Figure([_bars("", widths, text, BLUE)], settings, "Each parameter's effect on the shape")


def _bars(name: str, widths: Any, text: list[str], colour: str) -> Trace:
    return {
        "type": "bar",
        "orientation": "h",
        "name": name,
        "x": np.array(widths, dtype=float),
        "hovertext": text,
        "hoverinfo": "text",
        "marker": {"color": colour},
    }


def _rows_axis(labels: Sequence[str]) -> dict[str, Any]:
    return axis(
        tickvals=list(range(len(labels))),
        ticktext=[literal(label, 22) for label in labels],
        range=[len(labels) - 0.5, -0.5],
        showgrid=False,
        ticklabelstandoff=6,
        minor={"tick0": 0.5, "dtick": 1, "showgrid": True, "gridcolor": "#eef0f3"},
    )
