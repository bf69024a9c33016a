import os
import sys
from importlib.util import find_spec

import numpy as np
import pytest
import trimesh
from shapes.specimens import airfoil, box, circle

import eigenshape as es
from eigenshape.formats.geometry import SUFFIXES, as_geometry
from eigenshape.shapes.measures import area, perimeter, volume


def again(shape, path):
    es.write_shape(path, shape)
    return es.read_shape(path)


@pytest.mark.parametrize("suffix", [".dat", ".csv", ".dxf", ".svg"])
def test_outlines_come_back(suffix, tmp_path):
    path = tmp_path / f"shape{suffix}"
    assert again(airfoil(), path)[:81] == pytest.approx(airfoil(), abs=1e-15)
    plate = [circle(3, (7, 1)), circle(1, (8, 1), 20)]
    assert area(again(plate, path)) == pytest.approx(area(plate))
    assert perimeter(again(circle()[:20], path)) == pytest.approx(perimeter(circle()[:20]))


@pytest.mark.parametrize("suffix", [".dat", ".csv", ".dxf"])
def test_curves_in_space_come_back(suffix, tmp_path):
    sections = [np.c_[circle(), np.full(64, z)] for z in (0.0, 2.0)]
    found = again(sections, tmp_path / f"shape{suffix}")
    assert np.array([part[:64] for part in found]) == pytest.approx(np.array(sections))


@pytest.mark.parametrize("suffix", [".csv", ".dxf", ".svg"])
def test_labels_come_back(suffix, tmp_path):
    shape = {"fer doux é": [circle(3), circle(1)], "N & S": circle(0.5, (2, 0))}
    found = again(shape, tmp_path / f"shape{suffix}")
    assert {k: area(found.region(k)) for k in found.labels} == pytest.approx(
        {k: area(v) for k, v in shape.items()}
    )


def test_a_label_stays_text(tmp_path):
    shape = {'=1+1"><script>': circle(), "b": circle(2)}
    es.write_shape(tmp_path / "a.csv", shape)
    assert "\"'=1+1" in (tmp_path / "a.csv").read_text()
    assert again(shape, tmp_path / "a.svg").labels == sorted(shape)


@pytest.mark.parametrize("suffix", [".stl", ".STL", ".obj", ".ply"])
@pytest.mark.parametrize("scale", [1e-9, 1.0])
def test_meshes_come_back_welded_and_in_place(suffix, scale, tmp_path):
    nodes, faces = box((1, 2, 3), (10, 0, 0))
    found = again((scale * nodes, faces), tmp_path / f"a{suffix}")
    assert len(found.vertices) == 8
    assert volume(found) == pytest.approx(6 * scale**3, rel=1e-5, abs=0)
    assert found.nodes.min(axis=0) / scale == pytest.approx([9.5, -1, -1.5])


@pytest.mark.parametrize("suffix", [".stl", ".obj"])
def test_named_bodies_stay_apart(suffix, tmp_path):
    found = again(
        {"core": box((2, 2, 2)), "magnet": box(centre=(1.5, 0, 0))}, tmp_path / f"a{suffix}"
    )
    assert {k: volume(found.region(k)) for k in found.labels} == pytest.approx(
        {"core": 8, "magnet": 1}
    )


def test_named_patches_are_one_surface(tmp_path):
    nodes, faces = box()
    found = again({"inlet": (nodes, faces[:2]), "wall": (nodes, faces[2:])}, tmp_path / "a.stl")
    assert volume(found) == pytest.approx(1)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.upper().encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(".", ",").encode(),
        lambda text: text.replace("solid", "solid pièce 1").encode("cp1252"),
    ],
)
def test_text_stl_as_programs_write_it(change, tmp_path):
    text = trimesh.creation.box((1, 2, 3)).export(file_type="stl_ascii")
    (tmp_path / "a.stl").write_bytes(change(text))
    assert volume(tmp_path / "a.stl") == pytest.approx(6)


def test_a_binary_stl_may_say_solid_and_end_in_padding(tmp_path):
    content = trimesh.creation.box().export(file_type="stl")
    (tmp_path / "a.stl").write_bytes(b"solid part".ljust(80) + content[80:] + b"\0\0")
    assert volume(tmp_path / "a.stl") == pytest.approx(1)


def test_obj_with_quadrilaterals_and_normals(tmp_path):
    (tmp_path / "a.obj").write_text(
        "mtllib gone.mtl\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nvn 0 0 1\nf 1//1 2//1 3//1 4//1\n"
    )
    assert area(tmp_path / "a.obj") == 2


def test_an_obj_line_may_go_on_in_the_next(tmp_path):
    triangle = "v 0 0 {z}\nv {z} 0 {z}\nv 0 2 {z}\nf -3 -2 \\\n-1\n"
    (tmp_path / "a.obj").write_text(triangle.format(z=1) + triangle.format(z=2))
    assert area(tmp_path / "a.obj") == 3


def test_a_polygon_is_read_right_or_refused(tmp_path):
    corners = "v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\n"
    (tmp_path / "convex.obj").write_text(corners + "f 1 2 4 5 6\n")
    assert area(tmp_path / "convex.obj") == 3.5
    (tmp_path / "concave.obj").write_text(corners + "f 1 2 3 4 5 6\n")
    with pytest.raises(es.ShapeError, match="as triangles"):
        es.read_shape(tmp_path / "concave.obj")


def step_tetrahedron(unit):
    """With its corner at (10, 0, 0) and legs of 6."""
    corners = np.array([[10, 0, 0], [16, 0, 0], [10, 6, 0], [10, 0, 6]], dtype=float)
    lines = []

    def add(text):
        lines.append(f"#{len(lines) + 1}={text};")
        return f"#{len(lines)}"

    def vector(kind, values):
        return add(f"{kind}('',({','.join(f'{v:.6f}' for v in values)}))")

    points, faces = [vector("CARTESIAN_POINT", corner) for corner in corners], []
    for face in [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]:
        a, b, c = corners[list(face)]
        axes = [vector("DIRECTION", v) for v in (np.cross(b - a, c - a), b - a)]
        place = add(f"AXIS2_PLACEMENT_3D('',{points[face[0]]},{axes[0]},{axes[1]})")
        loop = add(f"POLY_LOOP('',({','.join(points[i] for i in face)}))")
        bound, plane = add(f"FACE_OUTER_BOUND('',{loop},.T.)"), add(f"PLANE('',{place})")
        faces.append(add(f"FACE_SURFACE('',({bound}),{plane},.T.)"))
    shell = add(f"CLOSED_SHELL('',({','.join(faces)}))")
    solid = add(f"FACETED_BREP('',{shell})")
    length = add(f"(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT({unit},.METRE.))")
    context = add(
        f"(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNIT_ASSIGNED_CONTEXT(({length})) "
        "REPRESENTATION_CONTEXT('',''))"
    )
    body = add(f"FACETED_BREP_SHAPE_REPRESENTATION('',({solid}),{context})")
    use = add("APPLICATION_CONTEXT('')")
    field = add(f"PRODUCT_CONTEXT('',{use},'mechanical')")
    product = add(f"PRODUCT('a','a','',({field}))")
    version = add(f"PRODUCT_DEFINITION_FORMATION('','',{product})")
    stage = add(f"PRODUCT_DEFINITION_CONTEXT('part definition',{use},'design')")
    definition = add(f"PRODUCT_DEFINITION('','',{version},{stage})")
    shape = add(f"PRODUCT_DEFINITION_SHAPE('','',{definition})")
    add(f"SHAPE_DEFINITION_REPRESENTATION({shape},{body})")
    header = (
        "FILE_DESCRIPTION((''),'2;1');FILE_NAME('','',(''),(''),'','','');"
        "FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));"
    )
    return "\n".join(
        ["ISO-10303-21;HEADER;", header, "ENDSEC;DATA;", *lines, "ENDSEC;END-ISO-10303-21;"]
    )


@pytest.mark.parametrize(("unit", "scale"), [(".MILLI.", 1), ("$", 1000)])
def test_step_comes_in_millimetres(unit, scale, tmp_path):
    (tmp_path / "a.step").write_text(step_tetrahedron(unit))
    solid = es.read_shape(tmp_path / "a.step")
    assert volume(solid) == pytest.approx(36 * scale**3, rel=1e-5)
    assert solid.nodes.max(axis=0) / scale == pytest.approx([16, 6, 6], rel=1e-5)


def clean_text(suffix, folder):
    path = folder / f"clean{suffix}"
    if suffix == ".step":
        path.write_text(step_tetrahedron(".MILLI."))
    elif suffix == ".ply":
        path.write_bytes(trimesh.creation.box((1, 2, 3)).export(file_type="ply", encoding="ascii"))
    elif suffix in (".stl", ".obj"):
        es.write_shape(path, {"core": box((1, 2, 3)), "magnet": box(centre=(3, 0, 0))})
    else:
        es.write_shape(path, {"iron": [circle(3), circle(1)], "magnet": circle(0.5, (2, 0))})
    return path


TEXTS = [".dat", ".csv", ".dxf", ".svg", ".stl", ".obj", ".ply", ".step"]
SAVED = {
    "crlf": (TEXTS, lambda text: text.replace("\n", "\r\n").encode()),
    "cr": (TEXTS, lambda text: text.replace("\n", "\r").encode()),
    "converted twice": (TEXTS, lambda text: text.replace("\n", "\r\r\n").encode()),
    "trailing spaces": (TEXTS, lambda text: text.replace("\n", " \t\n").encode()),
    "indented": (TEXTS, lambda text: text.replace("\n", "\n  ").encode()),
    "empty lines around": (TEXTS, lambda text: f"\n\n{text}\n\n".encode()),
    "no last line end": (TEXTS, lambda text: text.rstrip().encode()),
    "byte-order mark": (TEXTS, lambda text: text.encode("utf-8-sig")),
    "utf-16": ({*TEXTS} - {".dxf"}, lambda text: text.encode("utf-16")),
    "tabs": ([".dat", ".stl", ".obj", ".ply"], lambda text: text.replace(" ", "\t").encode()),
    "commas": ([".dat", ".stl", ".obj", ".ply"], lambda text: text.replace(".", ",").encode()),
}


@pytest.mark.parametrize(
    ("suffix", "way"), [(suffix, way) for way in SAVED for suffix in sorted(SAVED[way][0])]
)
def test_text_as_editors_save_it(suffix, way, tmp_path):
    clean, saved = clean_text(suffix, tmp_path), tmp_path / f"saved{suffix}"
    saved.write_bytes(SAVED[way][1](clean.read_text()))
    assert as_geometry(saved).digest() == as_geometry(clean).digest()


@pytest.mark.parametrize("encoding", ["ascii", "binary"])
def test_a_ply_may_have_a_comment_from_windows(encoding, tmp_path):
    content = trimesh.creation.box((1, 2, 3)).export(file_type="ply", encoding=encoding)
    (tmp_path / "a.ply").write_bytes(content.replace(b"comment", b"comment M\xfcller"))
    assert volume(tmp_path / "a.ply") == pytest.approx(6)


def test_a_text_ply_that_lacks_faces_is_refused(tmp_path):
    path = clean_text(".ply", tmp_path)
    path.write_text("\n".join(path.read_text().splitlines()[:-2]))
    with pytest.raises(es.ShapeError, match="cut short"):
        es.read_shape(path)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("content", [None, b"", b"Licence server not found\n", bytes(range(256))])
def test_an_unusable_file_is_named(suffix, content, tmp_path):
    if content is not None:
        (tmp_path / f"part{suffix}").write_bytes(content)
    with pytest.raises(es.ShapeError, match=f"part{suffix}"):
        es.read_shape(tmp_path / f"part{suffix}")


@pytest.mark.parametrize("name", ["a.stl", "a.ply", "a.dxf", "a.svg", "text.stl"])
def test_a_file_that_is_cut_short_is_refused(name, tmp_path):
    path, solid = tmp_path / name, {"a": box(), "b": box()} if "text" in name else box()
    es.write_shape(path, circle() if name in ("a.dxf", "a.svg") else solid)
    path.write_bytes(path.read_bytes()[:-150])
    with pytest.raises(es.ShapeError, match=name):
        es.read_shape(path)


def test_a_format_that_cannot_hold_the_shape(tmp_path):
    with pytest.raises(es.EigenshapeError, match=r"\.stl, \.obj, \.ply"):
        es.write_shape(tmp_path / "a.step", box())
    with pytest.raises(es.EigenshapeError, match="Cannot write"):
        es.write_shape(tmp_path / "gone" / "a.dat", circle())
    with pytest.raises(es.EigenshapeError, match="Geometry files end in"):
        es.read_shape("a.sldprt")
    with pytest.raises(es.EigenshapeError, match="named by its path"):
        es.read_shape(circle())


def test_a_missing_library_is_no_fault_of_the_design(tmp_path, monkeypatch):
    es.write_shape(tmp_path / "a.stl", box())
    monkeypatch.setitem(sys.modules, "trimesh", None)
    with pytest.raises(es.EigenshapeError, match=r"eigenshape\[mesh\]") as caught:
        es.read_shape(tmp_path / "a.stl")
    assert not isinstance(caught.value, es.ShapeError)


def test_a_path_is_a_shape_anywhere(tmp_path):
    def export(x):
        es.write_shape(tmp_path / "a.dxf", circle(x[0]))
        return tmp_path / "a.dxf"

    basis = es.Eigenbasis.fit(export, [(1, 2)], samples=8)
    assert basis.transform([str(export([1.5]))])[0] == pytest.approx(
        basis.transform(np.r_[circle(1.5), [[1.5, 0]]])
    )
    assert as_geometry({"rim": export([1])}).labels == ["rim"]


@pytest.mark.parametrize("face", ["f -3 -2 -1", "vn 0 0 1\nf -3//-1 -2//-1 -1//-1"])
def test_relative_indices_count_back_from_their_own_line(face, tmp_path):
    text = "".join(f"v {x} 0 0\nv {x + 1} 0 0\nv {x} 1 0\n{face}\n" for x in (0, 5))
    (tmp_path / "a.obj").write_text(text)
    shape = es.read_shape(tmp_path / "a.obj")
    assert sorted(shape.nodes[shape.faces][..., 0].min(axis=1)) == [0, 5]


def test_an_index_before_the_first_vertex_is_refused(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf -4 -2 -1\n")
    with pytest.raises(es.EigenshapeError, match="before the first"):
        es.read_shape(tmp_path / "a.obj")


def test_step_bodies_of_one_name_are_one_region(tmp_path):
    if not (find_spec("build123d") or os.environ.get("CI")):
        pytest.skip("build123d is not installed.")
    import build123d as cad

    bodies = [cad.Pos(20 * i, 0, 0) * cad.Box(1, 1, 2**i) for i in range(4)]
    for body, label in zip(bodies, ["iron", "magnet", "magnet", "magnet_1"], strict=True):
        body.label = label
    cad.export_step(cad.Compound(children=bodies), tmp_path / "a.step")
    shape = es.read_shape(tmp_path / "a.step")
    volumes = {label: volume(shape.region(label)) for label in shape.labels}
    assert volumes == pytest.approx({"iron": 1, "magnet": 6, "magnet_1": 8}, rel=1e-4)
