import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import eigenshape as es

needs_xfoil = pytest.mark.skipif(
    not (shutil.which("xfoil") and shutil.which("cc")) and os.environ.get("CI") != "true",
    reason="XFOIL or a C compiler is missing",
)


def drag(airfoil, *panels):
    command = [sys.executable, "solve.py", airfoil, "polar.txt", "0.8", *map(str, panels)]
    subprocess.run(command, check=True, capture_output=True)
    return es.TableResult("polar.txt", ["cd"]).read(Path())["cd"]


def test_init_lists_examples_and_overwrites_nothing(cli):
    assert {"beam", "xfoil"} <= {line.split()[0] for line in cli("init", "--list").splitlines()}
    assert "Did you mean 'xfoil'?" in cli.refuses("init", "xfiol")
    cli.write("solve.py", "mine")
    assert "solve.py already exists" in cli.refuses("init")
    assert [path.name for path in Path().iterdir()] == ["solve.py"]


def test_the_beam_resumes_and_nears_the_closed_form(cli):
    cli("init")
    cli("run", "--budget", 3, "--workers", 1)
    first = es.Study.open("study").trials
    uniform = 400 * 1000**3 / (3 * 210e3 * 20 * 44**3 / 12)
    assert first[0].outputs["deflection"] == pytest.approx(uniform)
    assert "Spent     25 of 25 runs" in cli("run", "--budget", 25, "--workers", 1)
    assert es.Study.open("study").trials[:3] == first
    # The best height grows as the root of the distance from the tip.
    root = 44 * (2 * uniform / 5) ** (1 / 3)
    lightest = 7.85e-6 * 20 * 1000 * root * 2 / 3
    assert lightest < cli.status()["best"]["outputs"]["mass"] < 1.08 * lightest


@needs_xfoil
def test_xfoil_beats_the_baseline_under_another_panelling_too(cli):
    cli("init", "xfoil")
    cli("run", "--budget", 16)
    best, baseline = cli.status()["best"], cli.status()["baseline"]
    assert baseline["feasible"]
    assert best["outputs"]["cd"] < 0.95 * baseline["outputs"]["cd"]
    airfoil = f"study/trials/{best['id']:04d}/airfoil.dat"
    heights = np.loadtxt(airfoil, skiprows=1)[:, 1]
    assert (heights - heights[::-1]).max() >= 0.12 - 1e-6
    assert drag(airfoil, 220, 260) == pytest.approx(best["outputs"]["cd"], rel=0.05)


@needs_xfoil
def test_xfoil_is_tried_again_with_other_panels(cli):
    cli("init", "xfoil")
    file = es.StudyFile()
    np.savetxt("a.dat", file.problem().shape(file.space.baseline), header="a", comments="")
    with pytest.raises(subprocess.CalledProcessError):
        drag("a.dat", 6)
    assert drag("a.dat", 6, 160) == drag("a.dat", 160)
