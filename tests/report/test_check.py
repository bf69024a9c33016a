import time
from pathlib import Path

import numpy as np
import pytest
from report.studies import RING, ring, work

import eigenshape as es

FLAT = dict.fromkeys(RING, 0)


def test_a_check_finds_what_was_planted(tmp_path):
    def shape(p):
        if p["a"] > 0.7:
            raise ValueError(f"The fillet of {p['a']} does not fit.")
        time.sleep(0.001)
        size, lean = 0.1 * (1 + p["a"]) * (1 + p["b"]), 0.1 * (p["kind"] == "lean")
        return ring(FLAT | {"size": size, "cos2": p["c"] / 5, "sin3": p["tiny"], "cos1": lean})

    parameters = dict.fromkeys(["a", "b", "c", "unused"], (0, 1)) | {
        "tiny": (0, 1e-4),
        "alloy": es.Choice("al", "ti"),
        "kind": es.Choice("upright", "lean"),
    }
    problem = es.Problem(parameters, shape=shape, minimize="y", constraints=["c <= 0.25", "y <= 1"])
    check = es.Study(tmp_path, problem).check()
    assert check.invalid == pytest.approx(0.3, abs=0.07)
    assert check.admissible == pytest.approx(0.25, abs=0.07)
    assert check.build_seconds >= 0.001
    assert (check.dimension, check.dead, check.duplicates) == (3, ["unused", "alloy"], [["a", "b"]])
    assert "the shape: tiny." in str(check) and "The baseline breaks c <= 0.25" in str(check)
    assert str(check).count("does not fit") == 1


def test_a_sound_problem_draws_no_warning_and_its_solver_run_is_not_kept(tmp_path):
    study = es.Study(tmp_path, es.Problem(RING, shape=ring, minimize="work"))
    check = study.check(work)
    assert (check.warnings, check.invalid, check.dimension) == ([], 0, 7)
    assert check.trial.outputs["work"] == pytest.approx(0.3 * np.pi)
    assert study.trials == []
    with pytest.raises(es.MissingOutput, match="Did you mean 'Work'"):
        study.check(lambda p: {"Work": 1})
    with pytest.raises(es.EigenshapeError, match=r"es\.Study\(folder, problem\)"):
        es.Study.open(tmp_path).check()


def test_a_problem_without_a_shape_can_be_checked(tmp_path):
    check = es.Study(tmp_path, es.Problem(RING, minimize="work", constraints="size >= 0")).check()
    assert check.admissible == pytest.approx(0.5, abs=0.07) and check.dimension == 0
    assert "parameters alone" in check.report().read_text("utf-8")


def test_slow_cad_is_judged_by_the_builds_it_has_made(tmp_path):
    calls = []

    def shape(p):
        calls.append(p)
        return ring(FLAT | {"size": 0.1 * (p["a"] + 2 * p["b"]), "cos2": 0.1 * p["c"]})

    parameters = dict.fromkeys(["a", "b", "c", "unused"], (0, 1))
    builds = es.Builds(slow=True)
    study = es.Study(
        tmp_path,
        es.Problem(parameters, shape=shape, minimize="y", builds=builds, measures=["area"]),
    )
    calls.clear()
    check = study.check(lambda p: 1.0)
    check.report()
    assert (check.dead, check.duplicates, check.invalid) == (["unused"], [["a", "b"]], 0)
    assert len(calls) <= 15


@pytest.mark.parametrize("exported", [6, 40])
def test_exported_shapes_can_be_checked_and_reported(tmp_path, exported):
    space = es.Problem(RING, minimize="work").space
    designs = list(map(space.decode, np.random.default_rng(0).random((exported, len(RING)))))
    shapes = es.Exports([(design, ring(design)) for design in designs])
    study = es.Study(tmp_path, es.Problem(RING, shape=shapes, minimize="work"))
    check = study.check()
    assert [warning[:17] for warning in check.warnings] == ["There are too few"] * (exported == 6)
    assert check.build_seconds is None and "Sample shapes" in check.report().read_text("utf-8")
    study.add_many((design, work(design)) for design in [*designs, space.baseline])
    assert "Where moving the surface" in es.Study.open(tmp_path).report().read_text("utf-8")


STUDY = """
minimize = "y"
[parameters]
width = [1, 2]
height = [1, 2]
[shape]
function = "checked_box:outline"
[solver]
command = ["sh", "solve.sh", "{outputs}"]
"""


def test_the_command_proves_the_wiring(command):
    Path("study.toml").write_text(STUDY)
    Path("checked_box.py").write_text(
        "def outline(p):\n"
        "    return [[0, 0], [p['width'], 0], [p['width'], p['height']], [0, p['height']]]"
    )
    Path("solve.sh").write_text("echo 'no mesher here'; exit 3")
    code, said = command("check")
    assert code == 0 and "2 eigenshapes" in said and "Solver" not in said

    code, said = command("check", "--solve")
    assert code == 1 and "no mesher here" in said

    Path("solve.sh").write_text("""echo '{"y": 42}' > "$1" """)
    code, said = command("check", "--solve")
    assert code == 0 and "y = 42" in said
    assert "y = 42" in Path("study/check.html").read_text("utf-8")
    assert es.Study.open("study").trials == []
