import numpy as np
import openpyxl
import pytest
from shapes.specimens import airfoil, circle

import eigenshape as es
from eigenshape.shapes.measures import area

WING = airfoil(count=12).round(5)
TOP, BOTTOM = WING[11::-1], WING[11:]


def rows(nodes, separator=" ", mark="."):
    return "".join(
        separator.join(f"{v:.5f}".replace(".", mark) for v in node) + "\n" for node in nodes
    )


@pytest.fixture
def read(tmp_path):
    def read(text, name="wing.dat", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return es.read_shape(tmp_path / name)

    return read


SAME_WING = {
    "selig": "NACA 2412\n" + rows(WING),
    "no title": rows(WING, "\t"),
    "title of numbers": "2412\n" + rows(WING),
    "bottom first": "A\n" + rows(WING[::-1]),
    "from the nose": "A\n" + rows(TOP) + rows(BOTTOM[::-1]),
    "lednicer": "A\n 12. 12.\n\n" + rows(TOP) + "\n" + rows(BOTTOM),
    "lednicer, bottom first": "A\n12 12\n" + rows(BOTTOM) + rows(TOP),
    "two titled sides": "upper\n" + rows(TOP) + "lower\n" + rows(BOTTOM),
    "two sides from the tail": rows(TOP[::-1]) + "\n" + rows(BOTTOM[::-1]),
    "long header": "A 12% thick\nMeasured in 1987 at Re 3.0\n-2.0 3.0 -2.5 3.5\n" + rows(WING),
    "text after": "A\n" + rows(WING) + "\nChanged 02/06/2013 .0999=1.0\nhttp://localhost/a",
    "empty rows": "\n\nA\n\n" + rows(WING[:3]) + "\n" + rows(WING[3:]) + "\n\n",
    "every other row empty": rows(WING).replace("\n", "\r\r\n"),
    "comments": "# A\n" + rows(WING[:5]) + "# 0.5 here\n" + rows(WING[5:]).replace("\n", " # a\n"),
    "tabs and spaces": rows(WING[:15], "\t") + rows(WING[15:], "  "),
    "commas": "x,y\n" + rows(WING, ","),
    "comma and space": rows(WING, ", "),
    "semicolons": "Profil\nX/c;Y/c\n" + rows(WING, ";", ","),
    "spaced decimal commas": rows(WING, " ", ","),
    "y first": "Y [m],X [m]\n" + rows(WING[:, ::-1], ","),
    "numbered": rows(np.c_[1 : len(WING) + 1, WING]),
    "flat z": rows(np.c_[WING, 0 * WING[:, 0]], "\t"),
    "pressure beside": "# x y cp\n" + rows(np.c_[WING, WING[:, 0]]),
    "fortran": "".join(f"{x:.5E} {y:.5E}\n".replace("E", "D") for x, y in WING),
    "dots and brackets": "A\n1.0 ......\n" + rows(WING).replace("0.00126", "(0.00126)", 1),
}


@pytest.mark.parametrize("form", SAME_WING)
def test_every_form_gives_the_same_airfoil(read, form):
    assert read(SAME_WING[form]) == pytest.approx(WING, abs=1e-12)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_files(read, encoding):
    text = ("Profil modifié\n" + rows(WING)).replace("\n", "\r\n")
    assert np.array_equal(read(text, "WING.DAT", encoding), WING)


def test_size_and_position_are_kept(read):
    placed = (250 * WING + [40, -7]).round(5)
    assert np.array_equal(read(rows(placed[::-1])), placed)


def test_other_outlines_keep_their_order(read):
    ring = circle(3, count=12)[::-1].round(5)
    assert np.array_equal(read(rows(ring, ","), "ring.csv"), ring)
    helix = np.c_[ring, np.arange(12.0)]
    assert np.array_equal(read(rows(helix), "helix.xyz"), helix)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Wing"], [], [None, "x", "y"], *([None, *node] for node in WING.tolist())]:
        book.active.append(row)
    book.save(tmp_path / "wing.xlsx")
    assert np.array_equal(es.read_shape(tmp_path / "wing.xlsx"), WING)


@pytest.mark.parametrize("between", ["\n", "flap\n", "999.0 999.0\n"])
def test_elements_stay_apart(read, between):
    flap = (0.3 * WING + [1.02, -0.05]).round(5)
    main, second = read(rows(WING) + between + rows(flap))
    assert np.array_equal(main, WING)
    assert np.array_equal(second, flap)


def test_a_hole_after_an_empty_line(read):
    plate = read("0,0\n10,0\n10,10\n0,10\n\n4,4\n6,4\n6,6\n4,6\n", "plate.csv")
    assert area(plate) == 96


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no rows of coordinates"),
        ("only words\n", "no rows of coordinates"),
        ("A\n" + rows(WING[:5]) + "0.5 abc\n" + rows(WING[5:]), "line 7"),
        ("A\n" + rows(WING[:5]) + "0.5\n" + rows(WING[5:]), "line 7"),
        ("A\n" + rows(WING[:5]) + "nan 0.1\n" + rows(WING[5:]), "line 7"),
        ("A\n1.0 O.001\n" + rows(WING[1:]), "line 2"),
        ("A\n" + rows(WING[:-1]) + "1.00", "line 24"),
        ("A\n" + rows(WING[:-3]), "short of the trailing edge"),
        ("A\n12 13\n" + rows(TOP) + rows(BOTTOM), "announces 12 and 13"),
        ("x y_upper y_lower\n" + rows(np.c_[TOP, BOTTOM[:, 1]]), "axis twice"),
        (rows(np.c_[WING, WING]), "4 columns"),
        ("x,y\n1,0\n0,1\n(0.5),0\n", "line 4"),
        ("x,y\n#DIV/0!,0\n0,1\n2,0\n", "line 2"),
        ("x,y,label\n1,0,Iron\n0,1,iron\n2,0,iron\n", "line 2: this point is alone"),
        ("0.5 0.5\n", "not a list of nodes"),
    ],
)
def test_damage_is_named(read, text, words):
    with pytest.raises(es.ShapeError, match=words) as caught:
        read(text)
    assert "wing.dat" in str(caught.value)
