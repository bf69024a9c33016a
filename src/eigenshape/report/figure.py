"""What all plots share. A plot is plain Plotly data, which serves both page and notebook."""

from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np

type Trace = dict[str, Any]

INK, GREY = "#1f2933", "#7b8794"
BLUE, ORANGE, RED = "#1666ba", "#e07b00", "#c62839"
FONT = "system-ui, -apple-system, 'Segoe UI', Roboto, 'Liberation Sans', sans-serif"


@dataclass(frozen=True)
class Figure:
    """`aspect` is the width over the height that suits it.

    Each of the `frames`, under its label, holds the fields that change in the last trace.
    `start` is the frame that shows first.
    """

    data: list[Trace]
    layout: dict[str, Any]
    description: str
    aspect: float = 2.0
    frames: dict[str, Trace] = field(default_factory=dict)
    start: int = 0

    def plotly(self) -> Any:
        """As a `plotly.graph_objects.Figure`, with a slider for its frames."""
        from plotly import graph_objects

        data, layout = (
            self.data.copy(),
            self.layout | {"title": {"text": literal(self.description)}},
        )
        layout["margin"] = layout["margin"] | {"t": 80}
        if self.frames:
            data[-1] = data[-1] | list(self.frames.values())[self.start]
            steps = [
                {
                    "label": literal(label),
                    "method": "restyle",
                    "args": [{key: [value] for key, value in frame.items()}, [len(data) - 1]],
                }
                for label, frame in self.frames.items()
            ]
            layout["sliders"] = [{"active": self.start, "steps": steps, "pad": {"t": 40}}]
        return graph_objects.Figure(data, layout)


def literal(text: object, most: int = 70) -> str:
    """Text that Plotly will read neither as markup, nor as a template, nor as TeX."""
    line = " ".join(str(text).split())
    short = line if len(line) <= most else line[: most - 1] + "…"
    return escape(short, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def axis(title: object = "", **settings: Any) -> dict[str, Any]:
    return {
        "title": {"text": literal(title, 45), "standoff": 8},
        "gridcolor": "#eef0f3",
        "zeroline": False,
        "automargin": True,
        "exponentformat": "e",
    } | settings


def layout(**settings: Any) -> dict[str, Any]:
    return {
        "template": {},
        "font": {"family": FONT, "size": 12, "color": INK},
        "margin": {"l": 8, "r": 12, "t": 8, "b": 8},
        "legend": {"orientation": "h", "x": 0, "y": 1.01, "yanchor": "bottom"},
        "hovermode": "closest",
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
    } | settings


def number(value: object, digits: int = 4) -> str:
    """For reading: a number to a few digits, a field by its range, anything else as it is."""
    if isinstance(value, list):
        ends = f", {number(min(value))} to {number(max(value))}" if value else ""
        return f"{len(value):,} values{ends}"
    if not isinstance(value, float):
        return str(value)
    return f"{value:.0f}" if 10 ** (digits - 1) <= abs(value) < 1e7 else f"{value + 0:.{digits}g}"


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
