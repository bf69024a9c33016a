"""A stored study of every format opens and resumes."""

import shutil

import numpy as np
import pytest
from study import freeze, oval

import eigenshape as es
from eigenshape.store.database import FORMAT


@pytest.fixture(params=range(1, FORMAT + 1))
def folder(request, tmp_path):
    return shutil.copytree(freeze.FROZEN / f"format-{request.param}", tmp_path / "study")


def test_it_is_read_without_the_users_code(folder):
    study = es.Study.open(folder)
    trials = study.trials
    assert [trial.state for trial in trials] == [
        *["done"] * 8,
        *["failed", "done", "cancelled", "pending", "done", "pending"],
    ]
    assert (study.seed, study.space.parameters) == (7, freeze.problem().space.parameters)
    assert "no mesh" in trials[8].reason and study.history(9)[0].outputs["drag"] == 99
    assert trials[12].excluded and study.best.id != 12
    for trial in trials:
        shape = freeze.outline(trial.params)
        assert trial.outputs == (freeze.solve(trial.params) if trial.state == "done" else {})
        assert trial.measures["area"] == pytest.approx(3 * trial.params["a"] * trial.params["b"])
        np.testing.assert_allclose(study.shape_of(trial.id).nodes, shape, atol=1e-12)
        stored = study.workshop.coordinates(trial)
        np.testing.assert_allclose(study.basis.transform([shape])[0], stored, atol=1e-9)


def test_it_resumes_on_its_own_basis_and_runs_nothing_twice(folder):
    before = es.Study.open(folder).trials
    study = es.Study(folder, freeze.problem())
    assert study.workshop.survey in {path.name for path in freeze.FROZEN.glob("*/*.npz")}
    assert study.trials == before
    study.run(es.Command(["false"]), budget=12)
    assert study.trials[13].outputs == freeze.solve(before[13].params)
    study.tell(11, freeze.solve(before[11].params))
    study.run(oval.never, budget=12)
    study.run(freeze.solve, budget=16)
    assert [trial.state for trial in study.trials[11:]] == ["done"] * 7
