import ezdxf
import numpy as np
import pytest

import eigenshape as es
from eigenshape.formats.geometry import as_geometry
from eigenshape.shapes.measures import area, perimeter


@pytest.fixture
def drawing():
    return ezdxf.new(setup=["linetypes"])


def saved(drawing, folder, **options):
    drawing.saveas(folder / "part.dxf", **options)
    return es.read_shape(folder / "part.dxf")


@pytest.mark.parametrize("form", ["asc", "bin"])
def test_loose_lines_and_arcs_become_one_outline(drawing, tmp_path, form):
    space = drawing.modelspace()
    space.add_line((10, 21), (14, 21.00001))
    space.add_arc((10, 20), 1, 90, 270)
    space.add_line((10, 19), (14, 19))
    space.add_line((14, 19), (10, 19))
    space.add_arc((14, 20), 1, -90, 90)
    slot = saved(drawing, tmp_path, fmt=form)
    assert area(slot) == pytest.approx(8 + np.pi, rel=1e-4)
    assert slot.min(axis=0) == pytest.approx([9, 19], abs=1e-3)


def test_holes_blocks_and_layers(drawing, tmp_path):
    space = drawing.modelspace()
    space.add_circle((0, 0), 10, dxfattribs={"layer": "iron"})
    space.add_ellipse((0, 0), (2, 0), 0.5, dxfattribs={"layer": "iron"})
    drawing.blocks.new("M").add_lwpolyline([(4, 0, 1), (6, 0, 1)], "xyb", close=True)
    for angle in (0, 90):
        space.add_blockref("M", (0, 0), dxfattribs={"layer": "magnet", "rotation": angle})
    rotor = saved(drawing, tmp_path)
    assert area(rotor.region("iron")) == pytest.approx(98 * np.pi, rel=1e-3)
    assert area(rotor.region("magnet")) == pytest.approx(2 * np.pi, rel=1e-3)
    assert rotor.region("magnet").nodes.max(axis=0) == pytest.approx([6, 6], abs=1e-3)


def test_annotations_are_no_geometry(drawing, tmp_path):
    space = drawing.modelspace()
    space.add_circle((0, 0), 1, dxfattribs={"layer": "Sketch12"})
    space.add_text("Rotor")
    space.add_line((-2, 0), (2, 0), dxfattribs={"linetype": "CENTER"})
    space.add_linear_dim((0, 3), (-1, 0), (1, 0)).render()
    drawing.layers.add("old").off()
    space.add_circle((0, 0), 5, dxfattribs={"layer": "old"})
    assert np.linalg.norm(saved(drawing, tmp_path), axis=1) == pytest.approx(1)


def test_a_mirrored_arc_and_a_spline(drawing, tmp_path):
    space = drawing.modelspace()
    space.add_arc((5, 0), 1, 0, 180, dxfattribs={"extrusion": (0, 0, -1)})
    space.add_open_spline([(-6, 0), (-5, -3), (-4, 0)], degree=2)
    assert area(saved(drawing, tmp_path)) == pytest.approx(np.pi / 2 + 2, rel=1e-3)


def test_an_open_polyline_stays_open(drawing, tmp_path):
    drawing.modelspace().add_lwpolyline([(0, 1), (0, 0), (1, 0), (1, 1)])
    assert perimeter(saved(drawing, tmp_path)) == 3


def svg(folder, body, page='width="100mm" height="50mm" viewBox="0 0 100 50"'):
    (folder / "a.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {page}>{body}</svg>')
    return es.read_shape(folder / "a.svg")


def test_svg_keeps_its_own_units_with_y_up(tmp_path):
    plate = svg(tmp_path, '<rect x="10" y="20" width="30" height="5"/><text>a</text>')
    assert [*plate.min(axis=0), *plate.max(axis=0)] == [10, -25, 40, -20]


def test_svg_transforms_curves_and_holes(tmp_path):
    shape = svg(
        tmp_path,
        '<defs><circle id="c" r="1"/></defs><g transform="translate(5) rotate(30) scale(2 1)">'
        '<path d="M-5-5h10v10h-10z m1 1 q1 3 2 0z"/><use href="#c" x="2"/></g>'
        '<circle r="99" display="none"/><circle r="98" style="visibility:hidden"/>',
    )
    assert len(shape) == 3
    assert area(shape) == pytest.approx(2 * (100 - 2 - np.pi), rel=1e-4)


def test_svg_groups_are_labels(tmp_path):
    shape = svg(
        tmp_path,
        '<g id="iron"><g id="g7"><circle r="3"/></g></g><g id="air"><path d="M0 0L1 0"/>'
        '<line x1="1" y1="0" x2="0" y2="1"/><polyline points="0,0 0,1"/></g>',
    )
    assert as_geometry(shape).labels == ["air", "iron"]
    assert area(shape.region("air")) == 0.5


def test_svg_definitions_are_drawn_only_where_they_are_used(tmp_path):
    shape = svg(
        tmp_path,
        '<mask id="m"><rect width="8" height="8"/></mask>'
        '<marker id="k"><path d="M0 0L1 1L0 1z"/></marker>'
        '<symbol id="s"><rect width="3" height="2"/></symbol><use href="#s" x="20"/>',
    )
    assert [*shape.min(axis=0), *shape.max(axis=0)] == [20, -2, 23, 0]


def test_svg_percentages_are_of_the_view_box(tmp_path):
    assert area(svg(tmp_path, '<rect width="50%" height="10%"/>')) == pytest.approx(50 * 5)


@pytest.mark.parametrize(
    "add",
    [
        lambda space: space.add_3dface([(0, 0, 0), (1, 0, 0), (1, 1, 1)]),
        lambda space: space.add_polymesh((2, 2)),
    ],
)
def test_a_body_is_not_silently_left_out(drawing, tmp_path, add):
    drawing.modelspace().add_circle((0, 0), 1)
    add(drawing.modelspace()).dxf.layer = "core"
    with pytest.raises(es.ShapeError, match="layer 'core', and only curves"):
        saved(drawing, tmp_path)
    drawing.layers.add("core").off()
    assert area(saved(drawing, tmp_path)) == pytest.approx(np.pi, rel=1e-3)


@pytest.mark.parametrize("blank", ['fill="none" stroke="none"', 'style="fill:none"'])
def test_an_unpainted_page_frame_is_no_outline(blank, tmp_path):
    (tmp_path / "a.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg"><rect width="100" height="100" {blank}/>'
        '<rect x="10" y="10" width="40" height="20"/></svg>'
    )
    assert area(es.read_shape(tmp_path / "a.svg")) == pytest.approx(800)


def plate_with_styled_hole(folder, css):
    (folder / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg"><rect width="10" height="10" stroke="red"/>'
        '<g class="holes" fill="none"><rect class="cut" x="4" y="4" width="2" height="2"/></g>'
        f"<style>{css}</style></svg>"
    )
    return folder / "a.svg"


@pytest.mark.parametrize("css", [".cut{stroke:red}", "rect{fill:none} .cut{stroke:red}"])
def test_a_stylesheet_paints_shapes_wherever_it_stands(css, tmp_path):
    assert area(plate_with_styled_hole(tmp_path, css)) == pytest.approx(96)


@pytest.mark.parametrize("css", [".holes rect{stroke:red}", "@media screen{.cut{stroke:red}}"])
def test_a_shape_is_not_dropped_for_a_style_rule_that_cannot_be_applied(css, tmp_path):
    with pytest.raises(es.ShapeError, match="inline styles"):
        es.read_shape(plate_with_styled_hole(tmp_path, css))


@pytest.mark.parametrize(("hide", "expected"), [("freeze", 1), ("off", 2)])
def test_a_frozen_layer_hides_a_whole_block(hide, expected, drawing, tmp_path):
    getattr(drawing.layers.add("old"), hide)()
    square = [(0, 0), (1, 0), (1, 1), (0, 1)]
    drawing.blocks.new("part").add_lwpolyline(square, close=True, dxfattribs={"layer": "steel"})
    drawing.modelspace().add_blockref("part", (0, 0))
    drawing.modelspace().add_blockref("part", (5, 0), dxfattribs={"layer": "old"})
    drawing.saveas(tmp_path / "a.dxf")
    assert area(es.read_shape(tmp_path / "a.dxf")) == pytest.approx(expected)
