"""SVG drawings, in the units of their viewBox. SVG's y points down, so its sign is changed."""

import io
import re
from collections.abc import Iterator
from copy import copy
from html import escape
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

from eigenshape.arrays import Array
from eigenshape.formats.geometry.strokes import outlines
from eigenshape.formats.text import read_bytes
from eigenshape.geometry import Geometry, Part

STEPS = 64
"""Chords to a Bezier curve, or to an arc."""

_DEFINITIONS = ("marker", "mask", "symbol")
_PLAIN_SELECTOR = re.compile(r"\s*+[\w*-]*([.#][\w-]+)?\s*")
_LAYER_NAME = "{http://www.inkscape.org/namespaces/inkscape}label"


def read(path: Path) -> list[Part]:
    import svgelements

    root = ElementTree.fromstring(read_bytes(path))
    # With no page to fit into, the drawing keeps its own numbers. Percentages are of the viewBox.
    box = svgelements.Viewbox(root.get("viewBox"))
    for name in ("viewBox", "width", "height"):
        root.attrib.pop(name, None)
    # svgelements would draw these where they are defined, unless that is within <defs>.
    for element in [e for e in root.iter() if e.tag.rpartition("}")[2] in _DEFINITIONS]:
        element[:] = [copy(element)]
        element.tag, element.attrib = "defs", {}
    # It also applies a stylesheet only to what follows it, and runs rules into each other.
    sheets = [e for e in root.iter() if e.tag.rpartition("}")[2] == "style"]
    for sheet in sheets:
        sheet.text = (sheet.text or "").replace("}", ";}")
    root[:0] = map(copy, sheets)
    content = io.BytesIO(ElementTree.tostring(root))
    drawing = svgelements.SVG.parse(
        content, reify=False, width=box.width, height=box.height, on_error="raise"
    )
    shapes = list(_shapes(drawing, ""))
    painted = [(label, shape) for label, shape in shapes if not _is_unpainted(shape)]
    if len(painted) < len(shapes):
        _check_paints("".join(sheet.text or "" for sheet in sheets))
    return outlines([(label, nodes) for label, shape in painted for nodes in _strokes(shape)])


def _shapes(group: Any, label: str) -> Iterator[tuple[str, Any]]:
    """The label is the name of the outermost group, which is a layer in most editors."""
    import svgelements

    for element in group:
        if element.values.get("visibility") == "hidden":
            continue
        if isinstance(element, svgelements.Group | svgelements.Use):
            own = element.values.get("attributes", {})
            name = own.get(_LAYER_NAME) or own.get("id", "")
            is_layer = isinstance(element, svgelements.Group) and not label
            yield from _shapes(element, name if is_layer else label)
        elif isinstance(element, svgelements.Shape):
            yield label, element


def _strokes(shape: Any) -> Iterator[Array]:
    m = shape.transform
    for nodes in _subpaths(shape.segments(transformed=False)):
        yield (nodes @ [[m.a, m.b], [m.c, m.d]] + [m.e, m.f]) * [1, -1]


def _is_unpainted(element: Any) -> bool:
    """Editors mark the page with a shape that has neither fill nor stroke."""
    return all(element.values.get(paint, "none") == "none" for paint in ("fill", "stroke"))


def _check_paints(css: str) -> None:
    """A rule that svgelements cannot apply may paint a shape that seems to be invisible."""
    for rule in re.sub(r"(?s)/\*.*?\*/", "", css).split("}"):
        selectors, _, body = rule.rpartition("{")
        is_plain = all(map(_PLAIN_SELECTOR.fullmatch, selectors.split(",")))
        if not is_plain and re.search(r"(fill|stroke)\s*:", body):
            raise ValueError(
                f"the style rule {selectors.strip()[:60]!r} may or may not make a shape visible. "
                "Save it with inline styles, or delete the shapes that have no fill and no stroke"
            )


def _subpaths(segments: Any) -> list[Array]:
    import svgelements

    runs: list[list[Any]] = []
    for segment in segments:
        if isinstance(segment, svgelements.Move) or not runs:
            runs.append([])
        elif not isinstance(segment, svgelements.Linear):
            runs[-1].extend(segment.npoint(np.linspace(0, 1, STEPS + 1)[1:-1]))
        runs[-1].append((segment.end.x, segment.end.y))
        if isinstance(segment, svgelements.Close):
            runs.append([runs[-1][-1]])
    return [np.array(run, dtype=float) for run in runs]


def write(path: Path, geometry: Geometry) -> None:
    shown = geometry.nodes * [1, -1]
    margin = 0.02 * geometry.extent
    box = [*(shown.min(axis=0) - margin), *(np.ptp(shown, axis=0) + 2 * margin)]
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{" ".join(f"{v:.9g}" for v in box)}" '
        f'fill="none" stroke="black" stroke-width="{margin / 10:.3g}">'
    ]
    for label in geometry.labels:
        lines.append(f'<g id="{escape(label)}">' if label else "<g>")
        for part in geometry.region(label).parts:
            nodes = part.path[:-1] if part.closed else part.path
            points = " L ".join(f"{x!r} {-y!r}" for x, y in nodes.tolist())
            lines.append(f'<path d="M {points}{" Z" * part.closed}"/>')
        lines.append("</g>")
    path.write_text("\n".join([*lines, "</svg>\n"]), encoding="utf-8")
