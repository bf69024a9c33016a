import sys

import numpy as np
import pytest

import eigenshape as es
from eigenshape.cli import main
from eigenshape.examples import naca


def demo(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["demo", *arguments])
    return stop.value.code


def test_the_demo_lowers_drag_writes_its_files_and_resumes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert demo("--budget", "15") == 0
    said, study = capsys.readouterr().out, es.Study.open("eigenshape-demo/study")
    drag = naca.cruise(es.read_shape("eigenshape-demo/best.dat"))["cd"]
    assert drag == pytest.approx(study.best.outputs["cd"], rel=1e-3)
    assert drag < 0.97 * study.trial(0).outputs["cd"]
    assert "Baseline drag: 72.4" in said and f"{study.best.outputs['cd']:.2f} counts" in said
    assert "Eigenshape 1" in (tmp_path / "eigenshape-demo/report.html").read_text()

    assert demo("--budget", "15") == 0
    assert capsys.readouterr().out == said
    assert len(study.trials) == 15


def test_without_neuralfoil_the_demo_says_what_to_install(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "neuralfoil", None)
    assert demo() == 1
    assert "pip install neuralfoil" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_section_is_as_thick_as_its_parameter_says():
    heights = naca.outline(naca.problem().space.baseline)[:, 1]
    assert np.max(heights - heights[::-1]) == pytest.approx(0.14, rel=0.002)
