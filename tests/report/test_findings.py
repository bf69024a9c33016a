"""What the report says, against what is known to be so."""

from dataclasses import replace

import numpy as np
import pytest
from report import studies
from report.studies import ANGLES, PRESSURE, RING, WAVES, filled, radii, ring, work

import eigenshape as es
from eigenshape.examples import naca
from eigenshape.report.findings import Findings
from eigenshape.report.outlook import outlook
from eigenshape.report.standing import Standing


def ring_study(folder, runs=40, **options):
    problem = es.Problem(RING, shape=ring, **{"minimize": "work"} | options)
    return es.Study.open(filled(folder, problem, work, runs).folder)


def unit(values):
    return values / np.linalg.norm(values)


def test_sensitivities_agree_with_the_gradient(tmp_path):
    study = ring_study(tmp_path, 100, measures=["area"], constraints="area <= 9")
    for trial in (study.best, study.trial(0)):
        found = study.sensitivities(trial.id)
        for name, weight in (("work", PRESSURE), ("area", 1)):
            exact = {
                key: 2 * np.pi * np.mean(weight * radii(trial.params) * wave)
                for key, wave in WAVES.items()
            }
            assert found[name] == pytest.approx(exact, abs=0.03 * max(exact.values()))


def test_stored_designs_stand_in_for_new_builds(tmp_path):
    study = studies.airfoil(tmp_path)
    best, found = study.best.params, es.Study.open(tmp_path).sensitivities()["cl"]
    for name in ("camber", "camber_position", "top_9"):
        step = 1e-3 * np.ptp(naca.BOUNDS[name])
        low, high = study.predict([best | {name: best[name] + h} for h in (-step, step)])["cl"].mean
        assert found[name] == pytest.approx((high - low) / (2 * step), rel=0.1)


@pytest.mark.parametrize(("role", "sign"), [("minimize", -1), ("maximize", 1)])
@pytest.mark.parametrize("features", ["contour", "signed_distance"])
def test_the_surface_map_is_the_shape_gradient(tmp_path, role, sign, features):
    options = {"minimize": None, role: "work", "builds": es.Builds(samples=150)}
    study = ring_study(tmp_path, features=features, **options)
    for trial in (0, None):
        assert unit(study.surface_map(trial=trial)) @ unit(sign * PRESSURE) > 0.95


def test_the_surface_map_does_not_depend_on_which_way_the_outline_runs(tmp_path):
    problem = es.Problem(RING, shape=lambda p: ring(p)[::-1], minimize="work")
    gain = filled(tmp_path, problem, work, 40).surface_map(trial=0)
    assert unit(gain[::-1]) @ unit(-PRESSURE) > 0.95


def test_slopes_follow_logarithms_whole_numbers_choices_and_formulas(tmp_path):
    parameters = {
        "k": es.Real(0.01, 100, log=True),
        "fixed": 3.0,
        "kind": es.Choice("a", "b"),
        "n": es.Integer(1, 9),
        "x": (10, 30),
    }

    def solve(p):
        y = 2 * np.log(p["k"]) - 0.5 * p["n"] + 3 * (p["kind"] == "b")
        return {"y": y, "field": [y, 2 * y + 40]}

    problem = es.Problem(parameters, minimize="y + 0.1 * x", constraints="field <= 99")
    study = filled(tmp_path, problem, solve, 40)
    slopes = study.sensitivities(0)
    assert slopes["y + 0.1 * x"] == pytest.approx({"k": 2, "n": -0.5, "x": 0.1}, rel=0.02)
    assert slopes["max(field)"] == pytest.approx({"k": 4, "n": -1, "x": 0}, abs=0.05)
    changes = {c.label: c.effects for c in Findings(study).sensitivity.changes(study.trial(0))["y"]}
    assert changes["kind → b"][1] == pytest.approx(3, rel=0.02)
    assert changes["n"] == pytest.approx([0.5, -0.5], rel=0.02)


def test_the_eigenshape_that_drives_an_output_is_found(tmp_path):
    bounds = {
        name: (-size, size) for name, size in zip(WAVES, 0.2 * 0.6 ** np.arange(7), strict=True)
    }
    problem = es.Problem(bounds, shape=ring, minimize="y")
    study = filled(tmp_path, problem, lambda p: {"y": p["cos2"]}, 30)
    shares = Findings(study).shares["y"]
    radial = (study.basis.modes[shares.argmax()] * ring(study.space.baseline)).sum(axis=1)
    assert shares.max() > 0.9 and abs(unit(radial) @ unit(np.cos(2 * ANGLES))) > 0.98


def test_a_bound_is_named_only_as_pressing_if_the_optimum_is_beyond_it(tmp_path):
    problem = es.Problem(dict.fromkeys("abc", (0, 1)), minimize="y")

    def solve(p):
        return {"y": (p["a"] - 2) ** 2 + p["b"] ** 2 + (p["c"] - 0.5) ** 2}

    study = filled(tmp_path, problem, solve, 25)
    study.add(optimum := {"a": 1, "b": 0, "c": 0.5}, solve(optimum))
    found = Findings(study)
    settings = found.settings(study.best)
    assert [setting.stuck for setting in settings] == ["upper", "lower", None]
    assert found.pressing(settings[:2]) == ["a"]


def test_trust_tells_signal_from_noise(tmp_path):
    noise = np.random.default_rng(0)
    problem = es.Problem(RING, shape=ring, minimize="work", constraints="noise <= 99")
    found = Findings(filled(tmp_path, problem, lambda p: work(p) | {"noise": noise.normal()}, 60))
    assert [v.accuracy for v in found.validations.values()] == ["good", "poor"]
    assert found.validations["noise"].error == pytest.approx(np.sqrt(2 / np.pi), rel=0.25)
    assert found.validations["noise"].calibration == "about right"


def test_a_map_from_too_few_runs_is_called_a_guess(tmp_path):
    few, many = (ring_study(tmp_path / str(runs), runs) for runs in (4, 60))
    assert "rough guess" in few.plot_surface_map().layout.title.text
    assert "rough guess" not in many.plot_surface_map().layout.title.text


def test_the_shape_predicts_better_where_many_parameters_do_the_same(tmp_path):
    def shape(p):
        values = np.reshape(list(p.values()), (2, -1)).mean(axis=1)
        return ring(dict.fromkeys(WAVES, 0) | {"size": values[0], "cos2": values[1]})

    problem = es.Problem({f"x{i}": (-0.5, 0.5) for i in range(30)}, shape=shape, minimize="y")
    found = Findings(filled(tmp_path, problem, lambda p: {"y": np.ptp(shape(p)[:, 0]) ** 3}, 20))
    assert found.validations["y"].against(found.plain_validations["y"]) == "better"


@pytest.mark.parametrize(
    ("costs", "verdict"),
    [
        (100 - np.arange(5), "early"),
        (100 - np.arange(40), "likely"),
        (100 + 10 * 0.9 ** np.arange(40), "little"),
        (100 + 10 * 0.5 ** np.arange(40), "unlikely"),
        (0.5 ** np.arange(40), "likely"),
    ],
)
@pytest.mark.parametrize("origin", ["run", "add"])
def test_the_outlook_follows_the_recent_progress_of_the_search(tmp_path, costs, verdict, origin):
    situation = es.Study(tmp_path, es.Problem({"x": (0, 1)}, minimize="y")).situation()
    trials = [
        es.Trial(i, {"x": i / 40}, "done", {"y": float(y)}, origin=origin)
        for i, y in enumerate(costs)
    ]
    found = outlook(Standing(replace(situation, trials=trials)))
    assert found.verdict == (verdict if origin == "run" else "early")


def test_margins_have_the_sign_and_size_of_the_limits(tmp_path):
    limits = ["a >= 1", "a <= 2.01", "0 <= b <= 10", "field <= 4"]
    study = es.Study(tmp_path, es.Problem({"x": (0, 1)}, minimize="a", constraints=limits))
    trial = study.add({"x": 0.3}, {"a": 2, "b": 7, "field": [1, 5, 2]})
    margins = Findings(study).standing.margins(trial)
    assert [m.room for m in margins] == pytest.approx([1, 0.01, 3, -1])
    assert [m.verdict for m in margins] == ["met", "at its limit", "met", "broken"]
    assert "No design is feasible yet" in study.report().read_text("utf-8")


def test_two_hundred_trials_of_a_fine_mesh_fit_in_a_mail(tmp_path):
    assert studies.pod(tmp_path, 200, subdivisions=4).report().stat().st_size < 8e6
