"""CAD that breaks, or exports its previous shape."""

import sys
from importlib import import_module

import numpy as np
import pytest
import trimesh
from cad import plate
from cad.plate import BOUNDS, START, Cad

import eigenshape as es


def too_wide(p):
    return p["width"] > 1.65


@pytest.mark.parametrize("slow", [True, False])
@pytest.mark.parametrize("shape", [plate.outline, plate.resampled])
def test_a_previous_shape_counts_as_a_failed_build(tmp_path, slow, shape):
    builds = es.Builds(slow=slow, samples=START)
    study = es.Study(tmp_path, plate.problem(Cad(shape, sticks=too_wide), builds=builds))
    assert study.basis.sample_points[:, 0].max() <= 0.65 < study.basis.failed_points[:, 0].min()
    assert "did not rebuild" in next(iter(study.basis.failures))
    study.run(plate.solve, 15)
    assert max(trial.params["width"] for trial in study.trials) < 1.651


def test_a_saved_model_that_cad_falls_back_to_counts_as_a_failed_build(tmp_path):
    def shape(p):
        return plate.outline(plate.TARGET if too_wide(p) else p)

    study = es.Study(tmp_path, plate.problem(shape))
    assert study.basis.sample_points[:, 0].max() <= 0.65 < study.basis.failed_points[:, 0].min()


def switched(p):
    return plate.outline(plate.TARGET if p["kind"] == "plain" else p)


@pytest.mark.parametrize("slow", [True, False])
@pytest.mark.parametrize(
    ("shape", "parameters"),
    [
        (plate.outline, plate.TARGET | {"width": es.Integer(1, 2), "speed": (0, 1)}),
        (plate.outline, plate.TARGET | {"width": es.Integer(1, 12), "speed": (0, 1)}),
        (plate.outline, BOUNDS | {"alloy": es.Choice("al", "ti")}),
        (switched, BOUNDS | {"kind": es.Choice("plain", "lobed")}),
    ],
)
def test_designs_may_share_a_shape(tmp_path, slow, shape, parameters):
    builds = es.Builds(slow=slow, samples=60)
    study = es.Study(tmp_path, plate.problem(shape, parameters, builds=builds))
    assert not study.basis.failures
    study.run(lambda p: {"misfit": plate.solve(p)["misfit"] + p.get("speed", 0)}, 8)
    assert not any(build.error for build in study.store.builds(study.workshop.survey))


def test_cad_that_never_rebuilds_is_refused(tmp_path):
    with pytest.raises(es.EigenshapeError, match="one and the same shape"):
        es.Study(tmp_path, plate.problem(Cad(sticks=lambda p: True)))
    assert not es.Study(tmp_path, plate.problem(Cad())).basis.failures


def test_cad_that_never_works_is_given_up_early(tmp_path):
    with pytest.raises(es.EigenshapeError, match="fillet does not fit"):
        es.Study(tmp_path, plate.problem(cad := Cad(fails=lambda p: True)))
    assert len(cad.built) == 30


def test_a_lost_licence_marks_no_design_as_invalid(tmp_path):
    cad = Cad(fails=lambda p: len(cad.built) > 40)
    with pytest.raises(es.EigenshapeError, match="stopped working"):
        es.Study(tmp_path, plate.problem(cad))
    assert len(cad.built) == 46
    study = es.Study(tmp_path, plate.problem(cad := Cad()))
    assert (len(cad.built), study.basis.failures) == (START - 40 + 1, {})
    study.run(plate.solve, 6)
    cad.fails = lambda p: True
    with pytest.raises(es.EigenshapeError, match="fillet does not fit"):
        study.run(plate.solve, 8)
    cad.fails = lambda p: False
    study.run(plate.solve, 8)
    whole = es.Study(tmp_path / "whole", plate.problem(Cad()))
    whole.run(plate.solve, 8)
    assert study.trials == whole.trials


def test_a_study_that_gave_up_on_working_cad_tries_other_designs_next(tmp_path):
    study = es.Study(tmp_path, plate.problem(cad := Cad()))
    study.run(plate.solve, 6)
    unlucky = []

    def fails(p):
        if len(unlucky) < 12:
            unlucky.append(p)
        return p in unlucky

    cad.fails = fails
    with pytest.raises(es.EigenshapeError, match="12 designs in a row"):
        study.ask()
    again = es.Study(tmp_path, plate.problem(cad := Cad(fails=fails)))
    again.ask()
    assert not any(p in unlucky for p in cad.built)


def test_try_again_is_no_fault_of_the_design(tmp_path):
    def busy(p):
        raise es.TryAgain("no licence")

    with pytest.raises(es.EigenshapeError, match="just now: no licence"):
        es.Study(tmp_path, plate.problem(busy))


def test_a_damaged_cache_is_built_again(tmp_path):
    before = es.Study(tmp_path, plate.problem(Cad())).basis
    for path in sorted(tmp_path.glob("shape-cache/*"))[:5]:
        path.write_bytes(path.read_bytes()[:200])
    next(tmp_path.glob("basis-*")).unlink()
    after = es.Study(tmp_path, plate.problem(cad := Cad())).basis
    assert len(cad.built) == 6
    np.testing.assert_array_equal(after.modes, before.modes)


def solid(p, subdivisions=1):
    sphere = trimesh.creation.icosphere(subdivisions)
    return sphere.vertices * [p["width"], p["height"], 1], sphere.faces


def remeshed_solid(p):
    return solid(p, 1 + (p["width"] != 1.5))


@pytest.mark.parametrize(
    ("shape", "features", "builds"),
    [(remeshed_solid, None, 2), (solid, "probes", 1), (solid, "signed_distance", 1)],
)
def test_a_missing_libigl_is_named_at_the_first_shape_that_needs_it(
    tmp_path, monkeypatch, shape, features, builds
):
    monkeypatch.setitem(sys.modules, "igl", None)
    with pytest.raises(es.EigenshapeError, match=r"eigenshape\[mesh\]"):
        es.Study(tmp_path, plate.problem(cad := Cad(shape), features=features))
    assert len(cad.built) == builds
    cad = Cad(lambda p: solid(p, len(cad.built) % 2))
    with pytest.raises(es.EigenshapeError, match=r"eigenshape\[mesh\]"):
        es.Eigenbasis.fit(cad, BOUNDS, features)
    assert len(cad.built) == builds


def test_meshes_whose_nodes_correspond_need_no_libigl(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "igl", None)
    assert len(es.Study(tmp_path, plate.problem(solid)).basis.variances) == 2


@pytest.mark.parametrize("slow", [True, False, None])
@pytest.mark.parametrize("library", ["ezdxf", "the_kernel"])
def test_a_missing_reader_or_kernel_costs_one_build(tmp_path, monkeypatch, slow, library):
    es.write_shape(tmp_path / "a.dxf", plate.outline(plate.TARGET))
    monkeypatch.setitem(sys.modules, "ezdxf", None)
    cad = Cad(lambda p: tmp_path / "a.dxf" if library == "ezdxf" else import_module(library))
    with pytest.raises(es.EigenshapeError, match=f"{library}.*[Ii]nstall"):
        es.Study(tmp_path / "study", plate.problem(cad, builds=es.Builds(slow=slow)))
    assert len(cad.built) == 1


@pytest.mark.parametrize(
    ("options", "cause", "builds"),
    [
        ({"features": "probe"}, "Did you mean 'probes'", 0),
        ({"features": lambda shape: shape.width}, "must turn a shape into numbers", 1),
        ({"features": "contour"}, "size changed", 2),
        ({"measures": "volume"}, "needs a mesh", 1),
        ({"interchangeable": [0, 1]}, "include no 1", 1),
    ],
)
def test_a_mistake_in_the_problem_wastes_no_builds(tmp_path, options, cause, builds):
    with pytest.raises(es.EigenshapeError, match=cause):
        es.Study(tmp_path, plate.problem(cad := Cad(plate.resampled), **options))
    assert len(cad.built) == builds
