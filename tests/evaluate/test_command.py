"""A command's inputs and results, and a shape that a command builds."""

import json
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from evaluate.stand_ins import ANSWER, alive, noted, shell, states

import eigenshape as es
from eigenshape.errors import ShapeError
from eigenshape.formats.dakota import DakotaResult
from eigenshape.formats.results import PatternResult, TableResult

TRIANGLE = r"""printf 'x,y\n0,0\n1,0\n0,%s\n' {x} > shape.csv"""


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def only_trial(study, command):
    study.run(command, budget=1)
    return study.trials[0]


def test_files_beside_the_study_are_found_and_a_value_stays_one_argument(home):
    value = "a b; touch $(hacked) 'q' {x}"
    study = es.Study(home / "study", es.Problem({"x": (1, 3), "c": es.Choice(value)}, minimize="y"))
    script(home / "solve.sh", """printf '%s\\n' "$@" > seen; echo '{"y": 1}' > "$2" """)
    for name in ("case.cfg", "outputs.json"):
        (home / name).write_text("{}")
    (home / "run").mkdir()
    arguments = ["{params}", "{outputs}", "{c}", "{x:.2f}", "{{trial}}", "--in=case.cfg"]
    literal = ["outputs.json", ".", "run", "run", "", "${x} {print $1}", "n" * 300]
    trial = only_trial(study, es.Command(["./solve.sh", *arguments, *literal, "run/"], base=home))
    folder = study.trial_folder(0)
    assert (folder / "seen").read_text().splitlines() == [
        *(str(folder / name) for name in ("params.json", "outputs.json")),
        *[value, f"{trial.params['x']:.2f}", "0", f"--in={home / 'case.cfg'}"],
        *[*literal, str(home / "run")],
    ]
    assert json.loads((folder / "params.json").read_text()) == trial.params
    assert trial.outputs == {"y": 1}


def test_stages_run_in_turn_on_templates_and_copied_files(study, home):
    (home / "deck.tpl").write_bytes(b"\xb5m { keep }\r\ny = {{x:.3f}}\r\n")
    (home / "case").mkdir()
    script(home / "case" / "Allrun", "cat; echo Time,w > w.csv; echo 1,5 >> w.csv")
    command = es.Command(
        {"mesh": "cp in/deck.inp mesh.txt", "solve": ["./Allrun"]},
        templates={"in/deck.inp": "deck.tpl"},
        files={".": "case"},
        stdin="mesh.txt",
        results=[PatternResult("solve.log", {"y": "y ="}), TableResult("w.csv", ["w"])],
        base=home,
    )
    trial = only_trial(study, command)
    assert trial.outputs == {"y": round(trial.params["x"], 3), "w": 5}
    deck = (study.trial_folder(0) / "in/deck.inp").read_bytes()
    assert deck == b"\xb5m { keep }\r\ny = %.3f\r\n" % trial.params["x"]


def test_a_failed_stage_is_named_and_ends_the_run(study):
    trial = only_trial(study, es.Command({"mesh": ["false"], "solve": ["touch", "ran"]}))
    assert "The mesh command exited with code 1" in trial.reason
    assert not (study.trial_folder(0) / "ran").exists()


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("echo diverged", r"wrote no outputs.json.*diverged"),
        (": > outputs.json", "empty"),
        ("""printf '{"y": 0.' > outputs.json""", "cut short"),
        ("""echo '{"y": NaN}' > outputs.json""", "(?i)nan|finite"),
        (f"{ANSWER}; touch -t 202001010000 outputs.json", "stale"),
        (f"{ANSWER}; ulimit -c 0; kill -SEGV $$", "SIGSEGV"),
    ],
)
def test_a_bad_result_is_a_failure_with_its_reason(study, home, line, reason):
    trial = only_trial(study, shell(home, line))
    assert trial.state == "failed"
    assert re.search(reason, trial.reason)


def test_a_result_in_a_copied_case_or_from_an_earlier_attempt_is_not_taken(study, home):
    (home / "case").mkdir()
    (home / "case" / "outputs.json").write_text('{"y": 1}')
    first = f"""if mkdir "$HOME_FOLDER/once"; then {ANSWER}; exit 75; fi"""
    trial = only_trial(study, shell(home, first, files={".": home / "case"}))
    assert "wrote no outputs.json" in trial.reason
    assert noted(home, "started") == [0, 0]


def test_a_retried_trial_runs_again(study, home):
    only_trial(study, shell(home, "exit 1"))
    study.retry(0)
    assert only_trial(study, shell(home, ANSWER)).state == "done"


def test_stages_may_not_hand_over_a_file_that_all_runs_share(study, home):
    (home / "mesh.txt").write_text("from a run by hand")
    stages = {"mesh": "cp {params} mesh.txt", "solve": "cp mesh.txt {outputs}"}
    with pytest.raises(es.EigenshapeError, match="all runs share"):
        study.run(es.Command(stages, base=home), budget=1)
    assert states(study) == ["pending"]


def test_what_a_solver_leaves_in_the_background_is_ended(study, home):
    only_trial(study, shell(home, 'sleep 600 & echo $! > "$HOME_FOLDER/pids"', ANSWER))
    assert states(study) == ["done"]
    assert not alive(noted(home, "pids"))


def test_a_command_that_cannot_start_costs_no_trial(study, home):
    (home / "solve.sh").write_text(f"#!/bin/sh\necho '{json.dumps({'y': 1})}' > outputs.json")
    command = es.Command(["./solve.sh"], base=home)
    with pytest.raises(es.EigenshapeError, match=r"chmod \+x"):
        study.run(command, budget=3)
    (home / "solve.sh").chmod(0o755)
    study.run(command, budget=3)
    assert states(study) == ["done"] * 3


def test_a_dakota_driver_runs_unchanged(study, home):
    script(home / "driver", """awk '$2 == "x" { print $1, "y" }' "$1" > "$2" """)
    command = es.Command("driver {params} {outputs}", results=DakotaResult(["y"]), base=home)
    trial = only_trial(study, command)
    assert trial.outputs == {"y": trial.params["x"]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"command": []}, "list of arguments"),
        ({"command": "solve 'a"}, "cannot be split"),
        ({"command": "solve < in > out"}, "without a shell"),
        ({"command": {"../a": ["true"]}}, "one word"),
        ({"command": ["solve", "{output}"]}, "Did you mean 'outputs'"),
        ({"command": ["solve", "{shape}"]}, "no file for it"),
        ({"templates": ["dekc.inp"]}, "Did you mean 'deck.inp'"),
        ({"templates": ["deck.inp"]}, "'X' in .*deck.inp is unknown"),
        ({"templates": ["single.inp"]}, "double the braces"),
        ({"files": {"outputs.json": "deck.inp"}}, "both an input and a result"),
        ({"files": ["."]}, "holds the study itself"),
        ({"results": TableResult("../all.csv", ["y"])}, "outside the trial's folder"),
        ({"results": "out.json"}, "takes a reader"),
        ({"stdin": {"solve": "deck.inp"}}, "unknown stage"),
        ({"shape": "wing.dat"}, "has no shape"),
        ({"shape": len}, "belongs in the Problem"),
    ],
)
def test_a_mistake_is_named_before_any_run(study, home, options, message):
    (home / "deck.inp").write_text("{{X}}")
    (home / "single.inp").write_text("{x}")
    with pytest.raises(es.EigenshapeError, match=message):
        study.run(es.Command(**{"command": ["true"], "base": home} | options), budget=1)
    assert states(study) in ([], ["pending"])


def test_the_geometry_is_written_for_the_solver(home):
    def outline(p):
        return np.array([[0, 0], [1, 0], [0, p["x"]]])

    study = es.Study(home / "study", es.Problem({"x": (1, 2)}, shape=outline, minimize="y"))
    trial = only_trial(study, shell(home, ANSWER, shape="geometry/shape.csv"))
    written = es.read_shape(study.trial_folder(0) / "geometry/shape.csv")
    np.testing.assert_allclose(written, outline(trial.params))


def test_a_shape_command_serves_the_problem_and_the_solver(home):
    cad = es.ShapeCommand(["sh", "-c", f"{TRIANGLE}; echo exact > shape.step"], "shape.csv")
    problem = es.Problem({"x": (1, 2)}, shape=cad, minimize="y", builds=es.Builds(samples=10))
    study = es.Study(home / "study", problem)
    trial = only_trial(study, shell(home, "cat shape.step || exit 1", ANSWER, shape=cad))
    assert trial.state == "done"
    assert len(study.basis.variances) >= 1


def test_overlapping_shape_builds_each_get_their_own_file_and_leave_none(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    cad = es.ShapeCommand(["sh", "-c", f"{TRIANGLE}; sleep 0.05"], "shape.csv")
    with ThreadPoolExecutor(8) as pool:
        shapes = list(pool.map(cad, [{"x": x} for x in range(1, 17)]))
    assert [np.asarray(shape)[:, 1].max() for shape in shapes] == list(range(1, 17))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("echo no fillet", "did not write shape.csv.*no fillet"),
        ("echo no fillet; exit 2", "code 2.*no fillet"),
        ("echo junk > shape.csv", "shape.csv"),
    ],
)
def test_a_failed_build_never_gives_an_earlier_shape(home, line, reason):
    (home / "shape.csv").write_text("0,0\n1,0\n0,1\n")
    build = f"if [ {{x}} = 1 ]; then {TRIANGLE}; else {line}; fi"
    cad = es.ShapeCommand(["sh", "-c", build], "shape.csv", files={".": home}, base=home)
    cad({"x": 1})
    with pytest.raises(ShapeError, match=reason):
        cad({"x": 2})


def test_a_shape_build_that_hangs_is_ended(home):
    hang = '(setsid sleep 600 & echo $! > "$0"); sleep 600'
    cad = es.ShapeCommand(["sh", "-c", hang, home / "pids"], "shape.csv", timeout=2)
    with pytest.raises(ShapeError, match="timed out"):
        cad({"x": 1})
    assert not alive(noted(home, "pids"))


def test_a_cad_licence_is_awaited_and_never_blamed_on_the_design(home, monkeypatch):
    monkeypatch.setattr("eigenshape.evaluate.shape_command.RETRY_DELAYS", [0])
    once = ["sh", "-c", f'mkdir "$0" && exit 75; {TRIANGLE}', home / "once"]
    assert len(es.ShapeCommand(once, "shape.csv")({"x": 1})) == 3
    with pytest.raises(es.EigenshapeError, match="code 75") as caught:
        es.ShapeCommand(["sh", "-c", "exit 75"], "shape.csv")({"x": 1})
    assert not isinstance(caught.value, ShapeError)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["{python}", "solv.py"], "there is no solv.py"),
        (["sh", "solv.sh"], "there is no solv.sh"),
        (["sh", "solve.sh"], "solve.sh has Windows line ends"),
        (["./solve.sh"], "solve.sh has Windows line ends"),
    ],
)
def test_a_missing_or_windows_script_blames_no_design(study, home, arguments, cause):
    script(home / "solve.sh", "echo '{\"y\": 1}' > outputs.json")
    (home / "solve.sh").write_bytes((home / "solve.sh").read_bytes().replace(b"\n", b"\r\n"))
    with pytest.raises(es.EigenshapeError, match=cause):
        study.run(es.Command(arguments, base=home), budget=3)
    assert states(study) == ["pending"]
    with pytest.raises(es.EigenshapeError, match=cause) as raised:
        es.ShapeCommand(arguments, "shape.csv", base=home)({"x": 1})
    assert not isinstance(raised.value, es.ShapeError)


@pytest.mark.parametrize(("file", "cause"), [("a.svg", r"\[mesh\]"), ("a.igs", "files end in")])
def test_a_format_that_cannot_be_read_here_blames_no_design(monkeypatch, file, cause):
    monkeypatch.setitem(sys.modules, "svgelements", None)
    with pytest.raises(es.EigenshapeError, match=cause) as raised:
        es.ShapeCommand(["sh", "-c", f"echo '<svg/>' > {file}"], file)({"x": 1})
    assert not isinstance(raised.value, es.ShapeError)
