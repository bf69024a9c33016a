"""Slow CAD: how much is built, and what is kept."""

import os
import shutil
import sys
import time

import numpy as np
import pytest
from cad import plate
from cad.plate import BOUNDS, START, Cad

import eigenshape as es

FIRST = plate.solve(es.Problem(BOUNDS, minimize="misfit").space.baseline)["misfit"]


@pytest.mark.parametrize("shape", [plate.outline, plate.resampled])
def test_a_proposal_costs_one_build(tmp_path, shape):
    cad = Cad(shape)
    study = es.Study(tmp_path, plate.problem(cad))
    assert len(cad.built) == START
    assert plate.builds_by_proposal(study, cad, 25) == [0] + [1] * 24
    assert study.best.outputs["misfit"] < FIRST / 100
    np.testing.assert_array_equal(study.shape_of(20).nodes, shape(study.trials[20].params))


def test_few_builds_give_a_linear_shape_its_true_variances(tmp_path):
    sizes, waves = 0.9 ** np.arange(12), np.cos(np.outer(plate.ANGLES, np.arange(1, 13)))
    bounds = {f"x{i}": (-size, size) for i, size in enumerate(sizes)}
    problem = plate.problem(lambda p: np.c_[20 * plate.ANGLES, waves @ list(p.values())], bounds)
    np.testing.assert_allclose(es.Study(tmp_path, problem).basis.variances, sizes**2 / 6, rtol=0.06)


def test_a_limit_on_a_measure_holds_for_the_true_shape_and_is_reached(tmp_path):
    cad = Cad()
    study = es.Study(tmp_path, plate.problem(cad, measures="area", constraints="area >= 4.6"))
    assert max(plate.builds_by_proposal(study, cad, 25)) <= 3
    for trial in study.trials:
        assert trial.measures["area"] == pytest.approx(plate.area(trial.params))
        assert trial.measures["area"] >= 4.6
    assert study.best.measures["area"] < 4.62


def test_failed_builds_mark_the_invalid_region(tmp_path):
    def fails(p):
        return p["width"] - p["height"] > 0.75 or p["lobe5"] > 0.05

    cad = Cad(fails=fails)
    study = es.Study(tmp_path, plate.problem(cad))
    counts = plate.builds_by_proposal(study, cad, 30)
    assert max(counts) <= 3
    assert np.mean(counts) < 1.6
    assert not any(fails(trial.params) for trial in study.trials)
    assert study.best.params["width"] - study.best.params["height"] > 0.7


@pytest.mark.parametrize("method", ["auto", "published", "parameters"])
def test_only_a_design_that_cannot_be_run_costs_another_build(tmp_path, method):
    def fails(p):  # at random, so that nothing can be learnt
        return p != baseline and int(1e6 * sum(p.values())) % 5 < 3

    baseline, cad = plate.problem(None).space.baseline, Cad(fails=fails)
    problem = plate.problem(cad, measures="area", constraints="area >= 4.6")
    study = es.Study(tmp_path, problem, method=method)
    assert len({str(p) for p in cad.built}) == START
    counts = []
    for _ in range(12):
        cad.built.clear()
        trial = study.ask()
        in_vain = [p for p in cad.built if p != trial.params]
        assert all(fails(p) or plate.area(p) < 4.6 for p in in_vain)
        assert len({str(p) for p in cad.built}) == len(cad.built)
        counts.append(len(cad.built))
        study.tell(trial.id, plate.solve(trial.params))
    assert 3 < max(counts) <= 12


def test_batches_and_workers_build_each_design_once(tmp_path):
    study = es.Study(tmp_path, plate.problem(cad := Cad()))
    for trial in study.ask(6):
        study.tell(trial.id, plate.solve(trial.params))
    study.run(lambda p: {"misfit": p["width"] - p["lean"]}, 12, workers=2)
    assert cad.built[START:] == [trial.params for trial in study.trials[1:]]


def test_the_time_of_a_build_decides_once(tmp_path):
    sleepy = Cad(lambda p: time.sleep(0.021) or plate.outline(p))
    es.Study(tmp_path, plate.problem(sleepy, builds=es.Builds(samples=20)))
    assert len(sleepy.built) == 20
    quick = Cad()
    study = es.Study(tmp_path, plate.problem(quick, builds=es.Builds(samples=20)))
    assert max(plate.builds_by_proposal(study, quick, 8)) == 1


def test_quick_shapes_with_changing_nodes_work_by_default(tmp_path):
    cad = Cad(plate.resampled)
    study = es.Study(tmp_path, plate.problem(cad, builds=es.Builds(samples=150)))
    assert max(plate.builds_by_proposal(study, cad, 25)) == 1
    assert study.best.outputs["misfit"] < FIRST / 100
    assert not (tmp_path / "shape-cache").exists()


def test_reopening_after_every_step_changes_no_proposal(tmp_path):
    def problem():
        cad = Cad(plate.resampled, fails=lambda p: p["width"] > 1.62)
        return plate.problem(cad, measures="area", constraints="area >= 4.6")

    whole = es.Study(tmp_path / "whole", problem())
    whole.run(plate.solve, 14)
    for budget in range(1, 15):
        pieces = es.Study(tmp_path / "pieces", problem())
        pieces.run(plate.solve, budget)
        if budget == 7:
            shutil.rmtree(tmp_path / "pieces" / "shape-cache")
    assert pieces.trials == whole.trials
    assert len(pieces.store.builds(pieces.workshop.survey)) > START, "no build was refused"


def interrupted_survey(folder, after=30):
    def shape(p):
        if len(cad.built) > after:
            raise KeyboardInterrupt
        return plate.outline(p)

    with pytest.raises(KeyboardInterrupt):
        es.Study(folder, plate.problem(cad := Cad(shape)))


def test_an_interrupted_survey_goes_on_where_it_stopped(tmp_path):
    interrupted_survey(tmp_path / "a")
    resumed = es.Study(tmp_path / "a", plate.problem(cad := Cad(), builds=None))
    assert len(cad.built) == START - 30 + 1
    whole = es.Study(tmp_path / "b", plate.problem(Cad()))
    np.testing.assert_array_equal(resumed.basis.modes, whole.basis.modes)


def leaning_back(p):
    return plate.outline(p | {"lean": -p["lean"]})


@pytest.mark.parametrize("is_whole", [True, False])
def test_shapes_of_an_earlier_model_are_not_used(tmp_path, is_whole):
    if is_whole:
        es.Study(tmp_path / "a", plate.problem(Cad())).ask()  # The baseline does not lean.
    else:
        interrupted_survey(tmp_path / "a")
    changed = es.Study(tmp_path / "a", plate.problem(leaning_back))
    fresh = es.Study(tmp_path / "b", plate.problem(leaning_back))
    np.testing.assert_array_equal(changed.basis.sample_coordinates, fresh.basis.sample_coordinates)
    assert len(list(changed.folder.glob("basis-*"))) == 1


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    study = es.Study(tmp_path_factory.mktemp("original"), plate.problem(Cad(), measures="area"))
    study.run(plate.solve, 12)
    return study


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original.folder, tmp_path / "study")


def test_reopening_costs_one_build_and_sees_another_geometry(original, folder):
    with pytest.raises(es.EigenshapeError, match="geometry has changed"):
        es.Study(folder, plate.problem(leaning_back))
    assert es.Study(folder, plate.problem(cad := Cad(), measures="area")).trials == original.trials
    assert len(cad.built) == 1


def test_another_tessellation_is_no_other_geometry(tmp_path):
    rng = np.random.default_rng(0)

    def coarse(p):
        return plate.outline(p, 2 * np.pi * (np.arange(30) + rng.random(30)) / 30)

    es.Study(tmp_path, plate.problem(coarse)).run(plate.solve, 4)
    assert all(len(es.Study(tmp_path, plate.problem(coarse)).trials) == 4 for _ in range(10))


def test_a_new_measure_is_taken_from_the_kept_shapes(folder):
    options = {"measures": ["area", "perimeter"], "constraints": "perimeter <= 7.5"}
    study = es.Study(folder, plate.problem(cad := Cad(), **options))
    assert len(cad.built) == 1
    assert all("perimeter" in trial.measures for trial in study.trials)
    assert study.ask().measures["perimeter"] <= 7.5


def test_wider_bounds_build_only_in_the_new_part(folder):
    study = es.Study(folder, plate.problem(cad := Cad(), BOUNDS | {"width": (1.0, 2.25)}))
    assert sum(p["width"] <= 2 for p in cad.built) == 2  # The check, and the new baseline.
    assert 8 < len(cad.built) < 28
    assert len(study.basis.sample_points) == START


def test_prediction_needs_none_of_the_users_code(original):
    design = {name: 0.6 * lower + 0.4 * upper for name, (lower, upper) in BOUNDS.items()}
    assert es.Study.open(original.folder).predict(design) == original.predict(design)


def test_runs_brought_in_twice_are_built_once(folder):
    study = es.Study(folder, plate.problem(cad := Cad(), measures="area"))
    runs = [(p, plate.solve(p)) for p in (plate.TARGET, plate.TARGET | {"lean": 0.0})]
    assert study.add_many(runs) == study.add_many(runs)
    assert len(cad.built) == 3


def test_workers_build_the_same_study_in_other_processes(tmp_path):
    outline, parent = plate.outline(plate.TARGET), os.getpid()

    def shape(p):
        assert os.getpid() != parent or not is_parallel
        if p["a"] > 1.9:
            raise ValueError("too wide")
        return outline * [p["a"], p["b"]]

    bases = []
    for is_parallel in (True, False):
        builds = es.Builds(slow=True, samples=20, workers=1 + is_parallel)
        problem = plate.problem(shape, {"a": (1, 2), "b": (1, 2)}, builds=builds)
        bases.append(es.Study(tmp_path / str(is_parallel), problem).basis)
    np.testing.assert_array_equal(bases[0].sample_coordinates, bases[1].sample_coordinates)
    assert bases[0].failures == bases[1].failures != {}


def test_a_command_is_slow_cad(tmp_path):
    script = (
        "import json, sys; p = json.load(open(sys.argv[1])); print(file=open(sys.argv[3], 'a')); "
        "open(sys.argv[2], 'w').write('0,0\\n%r,0\\n1,%r\\n0,0' % (p['a'], p['b']))"
    )
    (tmp_path / "cad.py").write_text(script)
    command = [sys.executable, "-S", tmp_path / "cad.py", "{params}", "{shape}", tmp_path / "log"]
    shape, bounds = es.ShapeCommand(list(map(str, command)), "a.csv"), {"a": (1, 2), "b": (1, 2)}
    study = es.Study(tmp_path / "s", plate.problem(shape, bounds, builds=es.Builds(samples=12)))
    study.run(lambda p: {"misfit": p["a"] - p["b"]}, 7)
    assert (built := len((tmp_path / "log").read_text())) <= 12 + 6
    # A solver that is given the command has it run once more, in the trial's folder.
    (solve := tmp_path / "solve.py").write_text(
        "open('outputs.json', 'w').write('{\"misfit\": 0}')"
    )
    study.run(es.Command([sys.executable, str(solve)], shape=shape), 8)
    assert len((tmp_path / "log").read_text()) == built + 2


def test_without_the_shape_in_the_model_nothing_is_surveyed(tmp_path):
    cad = Cad(fails=lambda p: p["width"] > 1.6)
    study = es.Study(tmp_path, plate.problem(cad), method="parameters")
    assert len(cad.built) == 1
    assert sum(plate.builds_by_proposal(study, cad, 15)) < 30


def test_every_design_of_a_small_space_is_reached(tmp_path):
    fixed = plate.TARGET | {"width": es.Integer(1, 4), "height": es.Integer(1, 3)}
    cad = Cad(fails=lambda p: p["width"] == p["height"])
    study = es.Study(tmp_path, plate.problem(cad, fixed))
    assert study.run(plate.solve, 20) == "exhausted"
    assert len(study.trials) == 9
    assert len(cad.built) == 12
