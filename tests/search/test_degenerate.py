"""Awkward studies that must simply work."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from search.toys import HEIGHTS, SQUARE, designs, new_study, sag, solved, wire

import eigenshape as es


@pytest.mark.parametrize("value", [0.0, 3.5])
def test_constant_outputs(value, tmp_path):
    study = solved(
        tmp_path, HEIGHTS, lambda p: {"f": value, "g": value}, 15,
        shape=wire, minimize="f", constraints="g <= 4",
    )  # fmt: skip
    assert study.best.id == 0
    assert pdist(designs(study)).min() > 0.01


def test_a_shape_that_never_changes(tmp_path):
    study = solved(
        tmp_path, SQUARE, lambda p: (p["x"] - 0.2) ** 2 + p["y"], 20,
        shape=lambda p: np.eye(3)[:, :2], minimize="f",
    )  # fmt: skip
    assert study.best.outputs["f"] < 1e-3


@pytest.mark.parametrize("seed", range(4))
def test_ends_that_sometimes_come_near_are_never_joined(seed):
    def fork(x):
        return [(0, -x[0]), (1, -0.5), (2, -0.5), (2, 0.5), (1, 0.5), (0, x[1])]

    basis = es.Eigenbasis.fit(fork, [(0.3, 1.2)] * 2, samples=40, seed=seed)
    assert len(basis.feature_map.edges) == 5


def test_a_small_discrete_space_runs_each_design_once(tmp_path):
    parameters = {"n": es.Integer(1, 4), "alloy": es.Choice("al", "ti", "fe"), "fixed": 2.0}
    study = new_study(tmp_path, parameters, minimize="f")
    assert study.run(lambda p: p["n"] + len(p["alloy"]), 50) == "exhausted"
    assert len({tuple(trial.params.values()) for trial in study.trials}) == len(study.trials) == 12


@pytest.mark.parametrize(("length", "cost"), [(1000.0, 1.0), (1.0, 1e-9), (1e-3, 1e12)])
def test_units_do_not_matter(length, cost, tmp_path):
    def study_in(folder, length, cost):
        def unscaled(p):
            return {name: value / length for name, value in p.items()}

        return solved(
            tmp_path / folder,
            dict.fromkeys(HEIGHTS, (-0.5 * length, 0.5 * length)),
            lambda p: {name: cost * value for name, value in sag(unscaled(p)).items()},
            18,
            shape=lambda p: length * wire(unscaled(p)),
            minimize="stretch",
            constraints=f"level <= {-0.1 * cost}",
        )

    plain, scaled = study_in("plain", 1.0, 1.0), study_in("scaled", length, cost)
    # Round-off grows from run to run, so only the first proposals and the answer are compared.
    np.testing.assert_allclose(designs(scaled)[:6] / length, designs(plain)[:6], atol=5e-3)
    best = plain.best.outputs["stretch"]
    assert scaled.best.outputs["stretch"] / cost == pytest.approx(best, rel=0.02)


def test_an_optimum_on_the_bounds_is_reached_and_never_crossed(tmp_path):
    parameters = {"x": (0.1, 0.7), "y": es.Real(0.003, 0.3, log=True), "z": (-1 / 3, 1e-3)}
    study = solved(tmp_path, parameters, lambda p: p["y"] - p["x"] - p["z"], 25, minimize="f")
    assert study.best.params == {"x": 0.7, "y": 0.003, "z": 1e-3}
    assert (designs(study) >= [0.1, 0.003, -1 / 3]).all()
    assert (designs(study) <= [0.7, 0.3, 1e-3]).all()


def test_an_almost_empty_feasible_set(tmp_path):
    ball = " + ".join(f"({name} - 0.3)**2" for name in HEIGHTS) + " <= 1e-4"
    study = solved(tmp_path, HEIGHTS, sag, 10, minimize="level", constraints=ball)
    assert len(study.trials) == 10
    assert (np.linalg.norm(designs(study) - 0.3, axis=1) <= 0.01 + 1e-12).all()


def test_an_empty_feasible_set_is_named(tmp_path):
    study = new_study(tmp_path, SQUARE, minimize="f", constraints="x + y >= 3")
    with pytest.raises(es.SearchExhausted, match=r"x \+ y >= 3"):
        study.ask()
    with pytest.raises(es.EigenshapeError, match=r"x \+ y >= 3"):
        study.run(lambda p: 0.0, 5)


def test_the_hunt_for_a_feasible_design_can_be_interrupted(tmp_path):
    calls = []

    def measures(p):
        calls.append(p)
        if len(calls) == 100:
            raise KeyboardInterrupt
        return {"gap": -1.0}

    study = new_study(tmp_path, SQUARE, minimize="f", constraints="gap >= 0", measures=measures)
    with pytest.raises(KeyboardInterrupt):
        study.ask()
    assert not study.trials


def test_150_runs_in_two_dimensions():
    def branin(x):
        valley = x[1] - 5.1 * x[0] ** 2 / (4 * np.pi**2) + 5 * x[0] / np.pi - 6
        return valley**2 + 10 * (1 - 1 / (8 * np.pi)) * np.cos(x[0]) + 10

    result = es.minimize(branin, [(-5, 10), (0, 15)], budget=150)
    assert result.nfev == len(np.unique(result.x_iters, axis=0)) == 150
    assert result.fun == pytest.approx(5 / (4 * np.pi), abs=1e-5)
