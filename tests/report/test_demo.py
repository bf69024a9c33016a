import sys
from pathlib import Path

import numpy as np
import pytest

import eigenshape as es
from eigenshape.examples import naca


def test_the_demo_lowers_drag_writes_its_files_and_resumes(command):
    code, said = command("demo", "--budget", "25")
    study = es.Study.open("eigenshape-demo/study")
    drag = naca.cruise(es.read_shape("eigenshape-demo/best.dat"))["cd"]
    assert code == 0
    assert drag == pytest.approx(study.best.outputs["cd"], rel=1e-3)
    assert drag < 0.97 * study.trial(0).outputs["cd"]
    assert "Baseline drag: 72.4" in said and f"{study.best.outputs['cd']:.2f} counts" in said
    assert "Eigenshape 1" in Path("eigenshape-demo/report.html").read_text("utf-8")

    assert command("demo", "--budget", "25") == (0, said)
    assert len(study.trials) == 25


def test_without_neuralfoil_the_demo_says_what_to_install(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "neuralfoil", None)
    code, said = command("demo")
    assert code == 1 and "pip install neuralfoil" in said
    assert not list(Path().iterdir())


def test_the_section_is_as_thick_as_its_parameter_says():
    heights = naca.outline(naca.problem().space.baseline)[:, 1]
    assert np.max(heights - heights[::-1]) == pytest.approx(0.14, rel=0.002)
