"""STL, OBJ, PLY and STEP, as triangle surfaces. A named body is a label."""

import io
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from eigenshape.errors import ShapeError
from eigenshape.formats.text import read_bytes, read_text
from eigenshape.geometry import Geometry, Part, mesh_part, welded

MILLIMETRES = 1000

_TITLE = re.compile(r"^\s*solid(.*)", re.IGNORECASE | re.MULTILINE)
_VERTEX, _ANY_VERTEX = re.compile("vertex(.*)"), re.compile("(?i)vertex(.*)")


def read_stl(path: Path) -> list[Part]:
    content = read_bytes(path)
    length = 84 + 50 * int.from_bytes(content[80:84], "little")
    if len(content) >= length:
        return _bodies(_loaded(content[:length], "stl"))
    if b"endsolid" not in content[-1000:].replace(b"\0", b"").lower():
        raise ValueError("it is cut short, or is no STL file")
    return _bodies(list(_text_solids(read_text(path))))


def _text_solids(text: str) -> Iterator[Part]:
    """Four times as fast as trimesh, since a vertex that six triangles repeat is parsed once."""
    start = 0
    # A search that ignores case is several times slower, so it comes second.
    for end in list(re.finditer("endsolid", text)) or re.finditer("(?i)endsolid", text):
        title = _TITLE.search(text, start, end.start())
        span, start = (title.end() if title else start, end.start()), end.end()
        if corners := _VERTEX.findall(text, *span) or _ANY_VERTEX.findall(text, *span):
            rows = defaultdict[str, int](count().__next__)
            faces = np.fromiter(map(rows.__getitem__, corners), np.intp).reshape(-1, 3)
            nodes = np.loadtxt(map(_with_decimal_points, rows), ndmin=2)
            yield mesh_part(nodes, faces, title[1].strip() if title else "")


def _with_decimal_points(text: str) -> str:
    """Some exporters write their locale's decimal comma."""
    return text.replace(",", ".")


def _tidied(path: Path) -> bytes:
    """A text file as trimesh expects it: no empty lines, and one space between words."""
    lines = map(str.split, _with_decimal_points(read_text(path)).split("\n"))
    return "".join(" ".join(words) + "\n" for words in lines if words).encode()


def read_obj(path: Path) -> list[Part]:
    content = _tidied(path).replace(b" \\\n", b" ")
    if re.search(rb"\nf [^\n]*-", content):
        content = b"\n".join(_with_absolute_indices(content))
    pieces = _loaded(content, "obj", split_objects=True, group_material=False, skip_materials=True)
    return _unfolded(_bodies(pieces), content.count(b"\nf "))


def _with_absolute_indices(content: bytes) -> Iterator[bytes]:
    """A negative index counts back from its own line. trimesh counts from the file's end."""
    seen = Counter[bytes]()

    def absolute(corner: bytes) -> bytes:
        indices = zip(corner.split(b"/"), (b"v", b"vt", b"vn"), strict=False)
        return b"/".join(b"%d" % (seen[k] + 1 + int(i)) if b"-" in i else i for i, k in indices)

    for line in content.split(b"\n"):
        kind, *corners = line.partition(b" #")[0].split(b" ")
        seen[kind] += 1
        if kind == b"f":
            line = b" ".join([kind, *map(absolute, corners)])
            if re.search(rb" (-|0\b)", line):
                raise ValueError("a face refers to a vertex before the first")
        yield line


def read_ply(path: Path) -> list[Part]:
    header, end, body = read_bytes(path).partition(b"end_header")
    if is_text := b"format binary" not in header:
        header, end, body = _tidied(path).partition(b"end_header")
    counts = {name: int(n) for name, n in re.findall(rb"(?m)^element (\w+) (\d+)", header)}
    if not end or (is_text and body.count(b"\n") <= sum(counts.values())):
        raise ValueError("it is cut short, or is no PLY file")
    # trimesh takes any comment for UTF-8.
    pieces = _loaded(header.decode("latin-1").encode() + end + body, "ply", skip_materials=True)
    return _unfolded(_bodies(pieces), counts.get(b"face", 0))


def _unfolded(parts: list[Part], polygons: int) -> list[Part]:
    """trimesh cuts a polygon into a fan of triangles, which folds over where it is concave."""
    if not parts or len((whole := Geometry(tuple(parts))).faces) <= polygons:
        return parts
    mesh = _mesh(whole)
    folds = mesh.face_adjacency[mesh.face_adjacency_angles > np.pi - 1e-3]
    if (mesh.area_faces[folds].min(axis=1) > 1e-6 * mesh.area).any():
        raise ShapeError("It has concave or overlapping polygons. Export it as triangles.")
    return parts


def read_step(path: Path) -> list[Part]:
    import cascadio

    text = read_text(path).encode()
    content = cascadio.load(
        text, tol_linear=2e-3, tol_angular=0.1, tol_relative=True, use_parallel=False
    )
    if not content:
        raise ValueError("it is damaged, or is no STEP file")
    header = json.loads(content[20 : 20 + int.from_bytes(content[12:16], "little")])
    names = [mesh.get("name") for mesh in header.get("meshes", []) for _ in mesh["primitives"]]
    bodies = _bodies(_loaded(content, "glb", names))
    return [Part(MILLIMETRES * p.nodes, p.faces, p.label) for p in bodies]


def _loaded(content: bytes, kind: str, names: Sequence[str] = (), **options: Any) -> list[Part]:
    """`names` are the bodies' own, in order: trimesh numbers those that repeat."""
    import trimesh

    scene: Any = trimesh.load_scene(io.BytesIO(content), kind, process=False, **options)
    labels, parts = dict(zip(scene.geometry, names, strict=bool(names))), []
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        if len(getattr(body := scene.geometry[name], "faces", ())):
            nodes = trimesh.transform_points(body.vertices, matrix)
            parts.append(mesh_part(nodes, body.faces, labels.get(name) or str(name)))
    return parts


def _bodies(pieces: list[Part]) -> list[Part]:
    parts = [Part(*welded(p.nodes, np.asarray(p.faces)), label=p.label) for p in pieces]
    if len(parts) > 1 and not all(_is_closed(part) for part in parts):
        # These are named patches of one surface, such as an inlet and a wall.
        whole = Geometry(tuple(parts))
        return [Part(*welded(whole.nodes, whole.faces))]
    return parts


def _is_closed(part: Part) -> bool:
    edges = _mesh(Geometry((part,))).edges_sorted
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
