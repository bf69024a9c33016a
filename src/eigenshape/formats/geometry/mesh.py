"""STL, OBJ, PLY and STEP, as triangle surfaces. A named body is a label."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from eigenshape.formats.text import read_bytes, read_text
from eigenshape.geometry import Geometry, Part, mesh_part, welded

MILLIMETRES = 1000


def read(path: Path) -> list[Part]:
    content, kind = read_bytes(path), path.suffix.lower()[1:]
    length = 84 + 50 * int.from_bytes(content[80:84], "little")
    if kind == "stl" and len(content) >= length:
        content = content[:length]
    elif kind == "stl":
        if b"endsolid" not in content[-1000:].replace(b"\0", b"").lower():
            raise ValueError("it is cut short, or is no STL file")
        return _bodies(list(_text_solids(read_text(path))))
    elif kind == "obj":
        content = read_text(path).replace(",", ".").encode()
    options = {"split_objects": True, "group_material": False, "skip_materials": True}
    return _bodies(_loaded(content, kind, **options))


def _text_solids(text: str) -> Iterator[Part]:
    """Four times as fast as trimesh, since a vertex that six triangles repeat is parsed once."""
    for solid in re.split("endsolid" if "endsolid" in text else "(?i)endsolid", text)[:-1]:
        title = re.search(r"^\s*solid(.*)", solid, re.IGNORECASE | re.MULTILINE)
        body = solid[title.end() if title else 0 :]
        corners = re.findall("vertex(.*)", body) or re.findall("(?i)vertex(.*)", body)
        index = {line: row for row, line in enumerate(dict.fromkeys(corners))}
        if corners:
            # Some exporters write their locale's decimal comma.
            nodes = np.loadtxt([line.replace(",", ".") for line in index], ndmin=2)
            faces = np.reshape(list(map(index.__getitem__, corners)), (-1, 3))
            yield mesh_part(nodes, faces, title[1].strip() if title else "")


def read_step(path: Path) -> list[Part]:
    import cascadio

    content = cascadio.load(
        read_bytes(path), tol_linear=2e-3, tol_angular=0.1, tol_relative=True, use_parallel=False
    )
    if not content:
        raise ValueError("it is damaged, or is no STEP file")
    return [Part(MILLIMETRES * p.nodes, p.faces, p.label) for p in _bodies(_loaded(content, "glb"))]


def _loaded(content: bytes, kind: str, **options: Any) -> list[Part]:
    import trimesh

    scene: Any = trimesh.load_scene(io.BytesIO(content), kind, process=False, **options)
    parts = []
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        if len(getattr(body := scene.geometry[name], "faces", ())):
            nodes = trimesh.transform_points(body.vertices, matrix)
            parts.append(mesh_part(nodes, body.faces, str(name)))
    return parts


def _bodies(pieces: list[Part]) -> list[Part]:
    parts = [Part(*welded(p.nodes, np.asarray(p.faces)), label=p.label) for p in pieces]
    if len(parts) > 1 and not all(_is_closed(part) for part in parts):
        # These are named patches of one surface, such as an inlet and a wall.
        whole = Geometry(tuple(parts))
        return [Part(*welded(whole.nodes, whole.faces))]
    return parts


def _is_closed(part: Part) -> bool:
    edges = np.sort(_mesh(Geometry((part,))).edges, axis=1)
    uses = np.unique(edges[:, 0] * len(part.nodes) + edges[:, 1], return_counts=True)[1]
    return bool((uses > 1).all())


def _mesh(geometry: Geometry) -> Any:
    import trimesh

    return trimesh.Trimesh(geometry.nodes, geometry.faces, process=False)


def _name(label: str) -> str:
    return re.sub(r"\s", "_", label) or "shape"


def write_stl(path: Path, geometry: Geometry) -> None:
    """Binary, unless there are labels, which only the text form can hold."""
    if len(geometry.labels) == 1:
        path.write_bytes(_mesh(geometry).export(file_type="stl"))
        return
    bodies = []
    for label in geometry.labels:
        body = _mesh(geometry.region(label))
        body.metadata["name"] = _name(label)
        bodies.append(body.export(file_type="stl_ascii").strip() + "\n")
    path.write_text("".join(bodies), encoding="utf-8")


def write_obj(path: Path, geometry: Geometry) -> None:
    with path.open("w", encoding="utf-8") as file:
        first = 1
        for label in geometry.labels:
            body = geometry.region(label)
            file.write(f"o {_name(label)}\n")
            np.savetxt(file, body.nodes, "v %.17g %.17g %.17g")
            np.savetxt(file, body.faces + first, "f %d %d %d")
            first += len(body.nodes)


def write_ply(path: Path, geometry: Geometry) -> None:
    path.write_bytes(_mesh(geometry).export(file_type="ply"))
