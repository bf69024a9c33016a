"""DXF drawings. A layer is a label."""

import io
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import ShapeError
from eigenshape.formats.geometry.strokes import outlines
from eigenshape.formats.text import read_bytes
from eigenshape.geometry import Geometry, Part

MAX_ENTITIES = 200_000
SAG = 2e-5
"""How far a chord may leave its curve, as a share of the curve's size."""

_CURVES = {"LINE", "ARC", "CIRCLE", "ELLIPSE", "SPLINE", "LWPOLYLINE", "POLYLINE"}
_BODIES = {"REGION", "3DSOLID", "BODY", "3DFACE", "MESH"}
_GUIDES = re.compile("center|centre|dashdot|phantom", re.IGNORECASE)


def read(path: Path) -> list[Part]:
    document = _document(path)
    layers = {layer.dxf.name.casefold(): layer for layer in document.layers}
    frozen, strokes = {name for name, layer in layers.items() if layer.is_frozen()}, []
    for count, (name, entity) in enumerate(_entities(document.modelspace(), "0", frozen)):
        if count > MAX_ENTITIES:
            raise ShapeError(f"It has over {MAX_ENTITIES:,} entities. Export only the outline.")
        kind = _kind(entity)
        if kind in _CURVES | _BODIES and _is_outline(entity, name, layers.get(name.casefold())):
            if kind in _BODIES:
                raise ShapeError(
                    f"It has a {kind} on layer {name!r}, and only curves are read. Explode that "
                    "into curves, hide its layer, or export a solid as STL or STEP."
                )
            strokes.append(("" if name == "0" else name, _flattened(entity)))
    heights = np.concatenate([np.zeros(0), *(nodes[:, 2] for _, nodes in strokes)])
    if heights.size and np.ptp(heights) <= 1e-9 * max(np.abs(n).max() for _, n in strokes):
        strokes = [(label, nodes[:, :2]) for label, nodes in strokes]
    return outlines(strokes)


def _document(path: Path) -> Any:
    import ezdxf.filemanagement
    import ezdxf.recover

    content = read_bytes(path).strip(b"\0\x1a \t\r\n")
    if not content.upper().endswith(b"EOF"):
        raise ValueError("it is cut short, or is no DXF file in ANSI or UTF-8")
    if content.startswith(b"AutoCAD Binary DXF"):
        return ezdxf.filemanagement.readfile(path)
    # It stays bytes, since the file names its own code page. An empty line is a value.
    lines = content.split(b"\n" if b"\n" in content else b"\r")
    return ezdxf.recover.read(io.BytesIO(b"\n".join(map(bytes.strip, lines))))[0]


def _entities(
    entities: Iterable[Any], inherited: str, frozen: set[str]
) -> Iterator[tuple[str, Any]]:
    """With blocks put in their places. On layer 0, a block's content takes the block's layer.

    A frozen layer hides the whole of a block; one that is only off hides what takes that layer.
    """
    for entity in entities:
        layer = entity.dxf.layer if entity.dxf.is_supported("layer") else "0"
        layer = inherited if layer == "0" else layer
        yield layer, entity
        if entity.dxftype() == "INSERT" and not (
            layer.casefold() in frozen or entity.dxf.invisible
        ):
            for copy in entity.multi_insert() if entity.mcount > 1 else [entity]:
                yield from _entities(copy.virtual_entities(), layer, frozen)


def _kind(entity: Any) -> str:
    kind: str = entity.dxftype()
    is_mesh = kind == "POLYLINE" and (entity.is_poly_face_mesh or entity.is_polygon_mesh)
    return "MESH" if is_mesh else kind


def _is_outline(entity: Any, name: str, layer: Any) -> bool:
    """Hidden layers and centre lines are not."""
    style = entity.dxf.linetype
    if layer is not None:
        if layer.is_off() or layer.is_frozen():
            return False
        style = layer.dxf.linetype if style.upper() == "BYLAYER" else style
    return not (entity.dxf.invisible or name.casefold() == "defpoints" or _GUIDES.search(style))


def _flattened(entity: Any) -> Array:
    import ezdxf.path

    if entity.dxftype() == "LINE":
        return np.array([entity.dxf.start.xyz, entity.dxf.end.xyz])
    curve = ezdxf.path.make_path(entity)
    corners = np.array([vertex.xyz for vertex in curve.control_vertices()]).reshape(-1, 3)
    size = np.ptp(corners, axis=0).max() if len(corners) else 0
    if not (curve.has_curves and 0 < size < math.inf):
        return corners
    # A path only approximates arcs and splines, which can flatten themselves exactly.
    exact = entity if hasattr(entity, "flattening") else curve
    return np.array([vertex.xyz for vertex in exact.flattening(SAG * size)])


def write(path: Path, geometry: Geometry) -> None:
    import ezdxf.filemanagement

    document = ezdxf.filemanagement.new(units=0)
    space = document.modelspace()
    add = space.add_lwpolyline if geometry.dimension == 2 else space.add_polyline3d
    for part in geometry.parts:
        layer = re.sub(r'[<>/\\":;?*|=`\x00-\x1f]', "_", part.label) or "0"
        if layer not in document.layers:
            document.layers.add(layer)
        nodes = part.path[:-1] if part.closed else part.path
        add(nodes.tolist(), close=part.closed, dxfattribs={"layer": layer})
    document.saveas(path)
