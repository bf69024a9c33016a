import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import eigenshape as es
from eigenshape.cli import COMMANDS

HEAD = 'budget = 3\nminimize = "f"\n[parameters]\nx = [0, 1]\n'
SOLVER = '[solver]\ncommand = ["true"]\n'


def test_every_form_of_parameter(cli):
    cli.write(
        "study.toml",
        HEAD
        + 'fixed = 2.5\nalloy = ["al", "ti"]\nribs = { lower = 2, upper = 8, integer = true }\n'
        "gauge = { choices = [0.8, 1.2], baseline = 1.2 }\n"
        "gap = { lower = 0.01, upper = 1, log = true }\nt = { lower = 1, upper = 2, step = 0.5 }\n",
    )
    assert es.StudyFile().space.parameters == {
        "x": es.Real(0, 1),
        "fixed": es.Real(2.5, 2.5),
        "alloy": es.Choice("al", "ti"),
        "ribs": es.Integer(2, 8),
        "gauge": es.Choice(0.8, 1.2, baseline=1.2),
        "gap": es.Real(0.01, 1, log=True),
        "t": es.Real(1, 2, step=0.5),
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it(cli, encoding):
    text = HEAD.replace("x =", '"épaisseur" =').replace("\n", "\r\n")
    Path("study.toml").write_bytes(text.encode(encoding))
    assert es.StudyFile().space.names == ("épaisseur",)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a section [parameters]"),
        (HEAD, "has no [solver]"),
        (HEAD.replace("minimize", "minimise"), "unknown key 'minimise'. Did you mean 'minimize'?"),
        (HEAD.replace('minimize = "f"', "") + SOLVER, "objective is missing"),
        (HEAD.replace("3", '"3"'), "budget must be a whole number"),
        (HEAD.replace("3", "0") + SOLVER, "budget must be a whole number from 1"),
        (HEAD + "seed = 2", "has 'seed' under [parameters]"),
        (HEAD + "y = [0,5, 1,5]", "parameters.y must be [lower, upper] with decimal points"),
        (HEAD + "y = [2, 1]\n" + SOLVER, "parameters.y: The bounds (2.0, 1.0) are reversed"),
        (HEAD + "y = { lower = 1 }\n" + SOLVER, "parameters.y: Give the `upper` bound"),
        (HEAD + SOLVER + "workers = 2", "belongs under [shape] or under [run]"),
        (HEAD + SOLVER + 'timeout = "soon"', "[solver]: timeout must be"),
        (HEAD + SOLVER + 'function = "a:b"', "exactly one of 'command', 'function'"),
        (HEAD + SOLVER + 'results = { file = "a", last = 2 }', "only goes with 'columns'"),
        (HEAD + SOLVER + '[shape]\ncommand = ["cad"]', "needs the `file`"),
        (HEAD + '[solver]\ncommand = ["C:\\xfoil"]', "with / in place of"),
        (HEAD + '[solver]\ncommand = ["true", "{param}"]', "Did you mean 'params'?"),
        (HEAD + '[solver]\ncommand = ["true", "{shape}"]', "name its `file` under [shape]"),
        (HEAD + SOLVER + '[shape]\nbaseline = "a.dat"\ndeform = "cts"', "Did you mean 'cst'?"),
        (HEAD + SOLVER + '[shape]\nbaseline = "a.dat"\ncount = 3', "`count` does not go with"),
        (HEAD + '[solver]\nfunction = "wing:solve"', "no wing.py beside"),
        ('method = "atuo"\n' + HEAD + SOLVER, "Did you mean 'auto'?"),
        ("method = { strat = 3 }\n" + HEAD + SOLVER, "no option 'strat'. Did you mean 'start'?"),
        ('method = { start = "3" }\n' + HEAD + SOLVER, "Remove the quotes"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_study(cli, text, message):
    cli.write("study.toml", text)
    assert message in cli.refuses("run")
    assert not Path("study").exists()


def test_functions_beside_the_file_from_another_folder(cli, tmp_path, monkeypatch):
    cli.write(
        "plate.py",
        "def outline(p): return [[0, 0], [1 + p['x'], 0], [1 + p['x'], 1], [0, 1]]\n"
        "def cost(p): return {'cost': 2 * p['x']}\n"
        "def solve(p): return {'f': -p['x']}\n",
    )
    head = 'measures = ["area", "plate:cost"]\nconstraints = "area + cost <= 2.6"\n' + HEAD
    sections = '[shape]\nfunction = "plate:outline"\n[solver]\nfunction = "plate:solve"\n'
    cli.write("plate.toml", head + sections)
    monkeypatch.chdir(tmp_path.parent)
    cli("run", tmp_path / "plate.toml")
    # Reading needs none of the user's code.
    (tmp_path / "plate.py").unlink()
    del sys.modules["plate"]
    rows = cli.rows("export", tmp_path / "plate.toml")
    assert len(rows) == 3
    for x, f, area, cost in ([float(row[k]) for k in ("x", "f", "area", "cost")] for row in rows):
        assert (f, area, cost) == pytest.approx((-x, 1 + x, 2 * x))
        assert area + cost <= 2.6


def ellipse(height):
    angles = np.linspace(0, 2 * np.pi, 61)
    return np.column_stack([(1 + np.cos(angles)) / 2, height / 2 * np.sin(angles)])


@pytest.mark.parametrize(
    ("keys", "count"),
    [
        ('baseline = "old/1.dat"\ndeform = "cst"\ncount = 2', 4),
        ('baseline = "old/1.dat"\ndeform = "Hicks-Henne"\ncount = 3\nreach = 0.002', 6),
        ('baseline = "old/1.dat"\nlattice = [3, 2]\naxes = "y"', 6),
        ('library = "old"\ncount = 1', 1),
    ],
)
def test_a_start_from_a_shape_brings_its_parameters(cli, keys, count):
    Path("old").mkdir()
    for index, height in enumerate((0.1, 0.12, 0.14)):
        np.savetxt(f"old/{index}.dat", ellipse(height), header="ellipse", comments="")
    cli.write("study.toml", f'measures = "thickness"\n{HEAD}[shape]\nsamples = 30\n{keys}')
    cli("ask")
    (first,) = es.Study.open("study").trials
    assert list(first.params.values()) == [0] * count + [0.5]
    assert first.measures["thickness"] == pytest.approx(0.12, rel=0.01)


def test_stages_templates_and_several_readers(cli):
    cli.write("deck.in", "Time f\n1 9\n2 {{x:.3f}}\n")
    solver = """
        [solver]
        command = { mesh = ["cp", "deck.in", "history.dat"], solve = ["echo", "cells: {trial}"] }
        templates = ["deck.in"]
        results = [
            { file = "history.dat", columns = ["f"] },
            { file = "solve.log", patterns = { cells = "cells:" } },
        ]
    """
    cli.write("study.toml", HEAD + solver)
    cli("run")
    trials = es.Study.open("study").trials
    assert [t.outputs for t in trials] == [
        {"f": round(t.params["x"], 3), "cells": t.id} for t in trials
    ]


def test_a_dakota_driver_runs_unchanged(cli):
    cli.write("driver.sh", """awk '$2 == "x" { printf "%.17g obj\\n", 2 * $1 }' "$1" > "$2"\n""")
    command = '["sh", "driver.sh", "{params}", "{outputs}"]'
    cli.write("study.toml", f'{HEAD}[solver]\ncommand = {command}\nresults.responses = ["f"]\n')
    cli("run", "--budget", 2)
    assert [t.outputs["f"] / t.params["x"] for t in es.Study.open("study").trials] == [2, 2]


def test_a_broken_solver_is_mended_and_retried(cli):
    solver = '[solver]\ncommand = ["sh", "solve.sh", "{outputs}"]\n'
    cli.write("study.toml", HEAD.replace("3", "2") + solver)
    cli.write("solve.sh", "echo no such mesh; exit 3")
    assert "retry study.toml --failed" in cli.refuses("run")
    assert "no such mesh" in cli("status")
    cli.write("solve.sh", """echo '{"f": 1}' > "$1"\n""")
    cli("retry", "study.toml", "--failed")
    assert "Trials    2 done" in cli("run")


def test_penalties_are_listed_and_retried_as_failures(cli):
    solver = '[solver]\ncommand = ["sh", "solve.sh", "{outputs}"]\n'
    cli.write("study.toml", HEAD.replace("3", "9") + solver)
    cli.write("solve.sh", """echo '{"f": 1e30}' > "$1"\n""")
    assert "The study is paused" in cli.refuses("run")
    assert "The result is a penalty" in cli("status")
    assert cli("retry", "study.toml", "--failed").count("is pending again") == 8


def test_the_run_section_reaches_the_driver(cli):
    cli.write("study.toml", HEAD + '[run]\nslurm = ["-p cfd"]\nsetup = "module load su2"')
    backend = es.StudyFile().run_options()["backend"]
    assert (backend.options, backend.setup) == (["-p", "cfd"], ["module load su2"])
    cli.write("plate.py", "def solve(p): return {'f': 1}")
    cli.write("study.toml", HEAD + '[solver]\nfunction = "plate:solve"\n[run]\ntarget = 2')
    assert "1 of 3 runs" in cli("run")
    assert cli.remarks.endswith("The target is reached.\n")


def test_every_command_has_its_help(cli):
    overview = cli("--help")
    for name in COMMANDS:
        assert f"\n  {name} " in overview
        assert f"eigenshape {name} [OPTIONS]" in cli(name, "--help")
    assert cli("--version").startswith("eigenshape 0.")


def test_a_missing_or_unstarted_study_says_what_to_do(cli):
    assert "eigenshape init" in cli.refuses("status")
    cli.write("wing.toml", HEAD)
    assert "Did you mean wing.toml?" in cli.refuses("status")
    assert "has not been started" in cli.refuses("status", "wing")


@pytest.mark.parametrize(
    ("word", "heavy"),
    [
        ("--help", ["numpy", "pydantic", "rich"]),
        ("status", ["scipy.linalg", "scipy.optimize", "scipy.stats", "matplotlib", "shapely"]),
    ],
)
def test_quick_commands_import_nothing_heavy(cli, by_hand, word, heavy):
    cli("ask")
    command = [sys.executable, "-X", "importtime", "-m", "eigenshape", word]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert [name for name in heavy if name in imported] == []


@pytest.mark.parametrize(
    ("line", "remedy"),
    [
        ("alloy = \u201cal\u201d", "straight quotes"),
        ("wall thickness = [1, 2]", "name with spaces"),
        ("h\u00f6he = [1, 2]", "accents in quotes"),
        ("timeout = 2h", "text in quotes"),
        ("load = 2,5", "decimal point"),
    ],
)
def test_a_line_that_is_not_toml_gets_a_remedy(cli, by_hand, line, remedy):
    cli.write("study.toml", f"{by_hand}{line}\n")
    assert remedy in cli.refuses("ask")


def test_the_best_shape_has_the_baselines_format_and_never_replaces_it(cli):
    outline = "plate\n1 0\n0.5 0.1\n0 0\n0.5 -0.1\n1 0\n"
    cli.write("plate.dat", outline)
    shape = '[shape]\nbaseline = "plate.dat"\nlattice = [2, 2]\naxes = "y"\nsamples = 20'
    cli.write("study.toml", f'minimize = "drag"\n{shape}')
    cli("ask")
    cli("tell", "study.toml", 0, "drag=1")
    assert cli("report", "--shape", "best").endswith("best.dat\n")
    assert "reads its shapes from plate.dat" in cli.refuses("report", "--shape", "plate")
    assert Path("plate.dat").read_text() == outline


def test_the_folder_above_a_study_points_to_it(cli):
    es.Study("demo/study", es.Problem({"x": (0, 1)}, minimize="f"))
    assert f"Did you mean {Path('demo/study')}?" in cli.refuses("status", "demo")
