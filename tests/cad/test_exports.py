"""CAD that cannot be scripted."""

import numpy as np
import pytest
from cad import plate
from cad.plate import BOUNDS

import eigenshape as es
from eigenshape.study.cad import sources

SPACE = es.Problem(BOUNDS, minimize="misfit").space
DESIGNS = [SPACE.decode(u) for u in np.random.default_rng(1).random((60, len(BOUNDS)))]


def export(folder, params, name, shape=plate.resampled):
    np.savetxt(path := folder / f"{name}.csv", shape(params), delimiter=",")
    return params, path


@pytest.fixture
def pairs(tmp_path):
    return [export(tmp_path, params, f"d{index}") for index, params in enumerate(DESIGNS)]


def opened(folder, pairs, beyond=False, method=None, **options):
    shape = es.Exports(pairs, beyond=beyond)
    return es.Study(folder / "study", plate.problem(shape, builds=None, **options), method=method)


@pytest.mark.parametrize("method", ["auto", "parameters"])
def test_the_best_export_is_found_early(tmp_path, pairs, method):
    study = opened(tmp_path, pairs, method=method)
    study.run(plate.solve, 18)
    assert all(trial.params in DESIGNS for trial in study.trials)
    assert study.best.params == min(DESIGNS, key=lambda p: plate.solve(p)["misfit"])
    np.testing.assert_allclose(study.shape_of(5).nodes, plate.resampled(study.trials[5].params))


def test_exports_run_out_and_keep_to_bounds_and_limits(tmp_path, pairs):
    options = {"measures": "area", "constraints": "area >= 4.5"}
    study = opened(tmp_path, pairs[:20], parameters=BOUNDS | {"lean": (-0.3, 0.1)}, **options)
    allowed = [p for p in DESIGNS[:20] if plate.area(p) >= 4.5 and p["lean"] <= 0.1]
    asked = [trial.params for trial in study.ask(20)]
    assert sorted(asked, key=str) == sorted(allowed, key=str)
    with pytest.raises(es.SearchExhausted, match="beyond=True"):
        study.ask()


def test_rounds_beyond_the_folder_take_back_what_was_really_built(tmp_path, pairs):
    options = {"beyond": True, "measures": "area", "constraints": "area >= 4.4"}
    opened(tmp_path, pairs, **options).add_many([(p, plate.solve(p)) for p in DESIGNS[:8]])
    for _ in range(8):
        asked = opened(tmp_path, pairs, **options).ask(3)
        for trial in asked:
            assert trial.measures["area"] == pytest.approx(plate.area(trial.params), rel=0.01)
        built = [{name: round(value, 3) for name, value in t.params.items()} for t in asked]
        pairs += [export(tmp_path, p, f"t{t.id}") for t, p in zip(asked, built, strict=True)]
        study = opened(tmp_path, pairs, **options)
        for trial, params in zip(asked, built, strict=True):
            assert study.tell(trial.id, plate.solve(params), params=params).params == params
            np.testing.assert_allclose(study.shape_of(trial.id).nodes, plate.resampled(params))
    assert study.best.outputs["misfit"] < min(plate.solve(p)["misfit"] for p in DESIGNS)


def test_a_shape_may_come_after_its_result(tmp_path, pairs):
    study = opened(tmp_path, pairs, measures="area")
    trial = study.add(plate.TARGET, plate.solve(plate.TARGET))
    assert study.shape_of(trial.id) is None
    assert trial.measures["area"] == pytest.approx(plate.area(plate.TARGET), rel=0.01)
    late = export(tmp_path, plate.TARGET, "late", plate.outline)
    study = opened(tmp_path, [*pairs, late], measures="area")
    assert study.best.measures["area"] == pytest.approx(plate.area(plate.TARGET), rel=1e-12)
    np.testing.assert_allclose(study.shape_of(trial.id).nodes, plate.outline(plate.TARGET))


def test_only_new_files_are_read_until_the_basis_is_outgrown(tmp_path, pairs, monkeypatch):
    opened(tmp_path, pairs[:30])
    read, as_geometry = [], sources.as_geometry
    monkeypatch.setattr(sources, "as_geometry", lambda s: read.append(s) or as_geometry(s))
    assert len(opened(tmp_path, pairs[:33][::-1]).basis.sample_points) == 30
    assert set(read) == {path for _, path in pairs[30:33]}
    assert len(opened(tmp_path, pairs).basis.sample_points) == 60
    assert len(list(tmp_path.glob("study/basis-*"))) == 1


def test_a_file_may_be_replaced_until_it_has_a_result(tmp_path, pairs):
    trial = opened(tmp_path, pairs).ask()
    name = f"d{DESIGNS.index(trial.params)}"
    export(tmp_path, trial.params, name, lambda p: 1.1 * plate.outline(p))
    study = opened(tmp_path, pairs)
    np.testing.assert_allclose(study.shape_of(0).nodes, 1.1 * plate.outline(trial.params))
    study.tell(0, {"misfit": 1})
    export(tmp_path, trial.params, name)
    with pytest.raises(es.EigenshapeError, match="geometry has changed"):
        opened(tmp_path, pairs)


def test_designs_that_cad_could_not_build_are_avoided(tmp_path):
    pairs = [(p, plate.outline(p) if p["width"] < 1.6 else None) for p in DESIGNS]
    study = opened(tmp_path, pairs, beyond=True)
    study.run(plate.solve, 12)
    assert max(trial.params["width"] for trial in study.trials) < 1.65


def test_three_exports_are_enough_to_start(tmp_path, pairs):
    study = opened(tmp_path, pairs[:3], beyond=True)
    study.run(plate.solve, 20)
    assert study.best.outputs["misfit"] < study.trials[0].outputs["misfit"] / 2


def test_a_bad_export_is_named(tmp_path, pairs):
    pairs[7][1].write_text("no numbers")
    with pytest.raises(es.EigenshapeError, match=r"d7\.csv"):
        opened(tmp_path, pairs)
    with pytest.raises(es.EigenshapeError, match=r"gone\.csv"):
        opened(tmp_path, [*pairs[:7], (DESIGNS[7], tmp_path / "gone.csv")])
    with pytest.raises(es.EigenshapeError, match="Did you mean 'width'"):
        opened(tmp_path, [*pairs[:7], ({"widht": 1}, pairs[8][1])])
