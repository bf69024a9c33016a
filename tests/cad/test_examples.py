"""The bracket and the rotor, with their real CAD, meshers and solvers."""

import importlib
import os
import shutil
import sys
from importlib.resources import files
from importlib.util import find_spec

import numpy as np
import pytest
import trimesh

import eigenshape as es
from eigenshape.shapes.measures import volume

MODULES = {"bracket": ["model", "solve"], "rotor": ["rotor", "meshing", "magnetics"]}
IS_INSTALLED = {
    "bracket": find_spec("build123d") and find_spec("gmsh") and shutil.which("ccx"),
    "rotor": find_spec("gmsh"),
}


def example(name, folder, monkeypatch):
    if not (IS_INSTALLED[name] or os.environ.get("CI")):
        pytest.skip(f"What the {name} example needs is not installed.")
    shutil.copytree(str(files("eigenshape") / "examples" / name), folder, dirs_exist_ok=True)
    monkeypatch.syspath_prepend(folder)
    yield [importlib.import_module(module) for module in MODULES[name]]
    for module in MODULES[name]:
        del sys.modules[module]


@pytest.fixture
def bracket(tmp_path, monkeypatch):
    yield from example("bracket", tmp_path, monkeypatch)


@pytest.fixture
def rotor(tmp_path, monkeypatch):
    yield from example("rotor", tmp_path, monkeypatch)


def run(folder, samples, budget):
    path = folder / "study.toml"
    path.write_text(path.read_text().replace("[shape]", f"[shape]\nsamples = {samples}"))
    file = es.StudyFile(path)
    study = file.study()
    study.run(file.solver(), budget)
    assert [trial.state for trial in study.trials] == ["done"] * budget
    return study


def test_a_plain_beam_bends_as_timoshenko_says(bracket, tmp_path):
    _, solver = bracket
    length, height, width = 120, 16, 10
    trimesh.creation.box(bounds=[[0, 0, 0], [length, height, width]]).export(tmp_path / "a.stl")
    found = solver.solve(tmp_path / "a.stl", tmp_path)
    inertia, shear_modulus = width * height**3 / 12, solver.MODULUS / (2 + 2 * solver.POISSON)
    bending = length**3 / (3 * solver.MODULUS * inertia)
    shear = length / (5 / 6 * shear_modulus * width * height)
    assert found["deflection"] == pytest.approx(solver.LOAD * (bending + shear), rel=0.02)
    moment = solver.LOAD * (length - solver.WELD)
    assert max(found["stress"]) == pytest.approx(moment * height / 2 / inertia, rel=0.05)
    assert found["stress"][6] == pytest.approx(moment / 2 * height / 2 / inertia, rel=0.05)


def test_the_bracket_is_what_its_parameters_say_and_is_solved_through_stl(bracket, tmp_path):
    model, _ = bracket
    sizes = {"top": 20, "bottom": 15, "width": 8}
    design = {f"{name}{i}": size for name, size in sizes.items() for i in range(4)}
    design |= {f"hole{i}_x": 25 + 30 * i for i in range(3)}
    design |= {f"hole{i}_radius": 6 for i in range(3)}
    assert volume(model.bracket(design)) == pytest.approx(8 * (4200 - 108 * np.pi), rel=1e-3)
    with pytest.raises(ValueError, match="Hole 1"):
        model.bracket(design | {"hole1_radius": 13.5})
    study = run(tmp_path, samples=10, budget=2)
    assert volume(study.trial_folder(1) / "bracket.stl") == pytest.approx(
        study.trials[1].measures["volume"]
    )
    assert 90 < max(study.trials[0].outputs["stress"]) < 130


def test_magnets_in_air_feel_the_torque_of_the_windings_quadrupole(rotor, tmp_path):
    geometry, meshing, magnetics = rotor
    regions, advance = geometry.pole(es.StudyFile(tmp_path).space.baseline), 25
    # A current sheet -K cos(2 theta - shift) on ideal iron, around a shaft of radius a that carries
    # no flux, has the potential -k (r^2 - a^4 / r^2) cos(2 theta - shift).
    winding_factor = np.cos(np.radians(15)) * np.sinc(meshing.OPENING / 180)
    bore, shaft = meshing.BORE / 1000, geometry.SHAFT / 1000
    sheet = 24 * magnetics.SLOT_CURRENT * winding_factor / (2 * np.pi * bore)
    k = magnetics.MU0 * sheet / (2 * bore + 2 * shaft**4 / bore**3)
    shift, torque = np.exp(1j * np.radians(advance)), 0
    for magnet in regions["magnet"]:
        side = complex(*np.diff(magnet.exterior.coords[:2], axis=0)[0])
        size = magnet.area * geometry.STACK * 1e-9
        moment = magnetics.REMANENCE / magnetics.MU0 * size * side / abs(side)
        z = complex(*magnet.centroid.coords[0]) / 1000
        # The change of moment . B as both turn with the rotor, in each of four poles.
        torque += 4 * 4 * k * (moment * (z / shift - shaft**4 * shift / z**3)).real
    found = magnetics.Pole(regions, rotor_iron=False).torques(advance).mean()
    assert found == pytest.approx(torque, rel=0.02)


def test_the_rotor_study_runs(rotor, tmp_path):
    study = run(tmp_path, samples=40, budget=2)
    assert study.shape_of(0).labels == ["air", "magnet"]
    assert 0 < study.trials[0].outputs["ripple"] < study.trials[0].outputs["torque"]
