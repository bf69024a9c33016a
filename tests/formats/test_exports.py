from pathlib import Path

import numpy as np
import pytest

import eigenshape as es
from eigenshape.formats.exports import identical_files, join, read_designs, shape_files
from eigenshape.space import Space

SPACE = Space({"r": (0, 20)})


def pairs(names, files):
    joined = join(dict.fromkeys(names, ()), {Path(file): Path(file).stem for file in files})
    return {export.name: export.path.name for export in joined.exports}


def test_order_never_matters():
    generator = np.random.default_rng(0)
    names, files = (
        [form.format(i) for i in generator.permutation(30)] for form in ("DP {}", "wing_{:03d}.stl")
    )
    assert pairs(names, files) == {f"DP {i}": f"wing_{i:03d}.stl" for i in range(30)}


@pytest.mark.parametrize(
    ("names", "files", "expected"),
    [
        (["DP 7", "Base"], ["dp_007.STL", "base.stl"], ["dp_007.STL", "base.stl"]),
        (["base", "DP 1"], ["base.stl", "wing1.stl"], ["base.stl", "wing1.stl"]),
        (["a.stl", "3.0"], ["a.stl", "3.stl"], ["a.stl", "3.stl"]),
        (["r2.5", "r2_5"], ["r2.05.stl", "r2_05.stl"], []),
        (["a1", "a2"], ["a1.stl", "b2.stl"], ["a1.stl"]),
        (["1"], ["run2_1.stl", "v1_b3.stl"], []),
    ],
)
def test_names_that_match_and_names_that_do_not(names, files, expected):
    assert list(pairs(names, files).values()) == expected


def test_orphans_on_both_sides():
    joined = join({"1": {}, "2": {}}, {Path("2.stl"): "2", Path("3.stl"): "3"})
    assert (joined.rows_without_file, joined.files_without_row) == (["1"], [Path("3.stl")])


def test_two_files_for_a_design_need_a_pattern(tmp_path):
    for name in ("w_1.stl", "w_1.step", "._w_1.stl"):
        (tmp_path / name).touch()
    with pytest.raises(es.EigenshapeError, match="'1' has several files"):
        join({"1": {}}, shape_files(tmp_path, [".stl", ".step"], None))
    assert shape_files(tmp_path, [], "w_{id}.stl") == {tmp_path / "w_1.stl": "1"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,r\nA1,1\na01,2\n", "line 3: the id 'A1' is also on line 2"),
        ("id,r\n,1\n", "the id is empty"),
        (",r\n0,1\n1,2\n", "no column that says which file"),
    ],
)
def test_doubtful_ids_are_refused(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(es.EigenshapeError, match=message):
        read_designs(tmp_path / "t.csv", SPACE, None, None)


def test_only_files_equal_throughout_are_identical(tmp_path):
    paths = [tmp_path / name for name in "abc"]
    for path, first in zip(paths, "xyx", strict=True):
        path.write_text(first + "0" * 20_000)
    assert identical_files(paths) == [[paths[0], paths[2]]]
