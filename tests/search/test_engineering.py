"""Constraints, failures, several objectives, mixed parameters, noise and batches."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import pdist
from search.toys import HEIGHTS, SQUARE, designs, new_study, sag, solved, wire

import eigenshape as es


def bowl(p):
    return {"f": (p["x"] - 0.3) ** 2 + (p["y"] - 0.8) ** 2}


def test_a_hanging_wire_takes_its_parabola(tmp_path):
    study = solved(tmp_path, HEIGHTS, sag, 20, shape=wire, minimize="stretch + 4 * level")
    knots = np.linspace(0, 1, 8)[1:-1]
    np.testing.assert_allclose(list(study.best.params.values()), knots * (knots - 1), atol=0.02)


def test_a_simulated_constraint_from_a_start_with_nothing_feasible(tmp_path):
    def solve(p):
        return {"f": p["x"] + p["y"], "g": np.hypot(p["x"] - 0.9, p["y"] - 0.1)}

    study = solved(tmp_path, SQUARE, solve, 30, minimize="f", constraints="g <= 0.05")
    assert not study.is_feasible(study.trials[0])
    assert study.best.outputs["f"] == pytest.approx(1 - 0.05 * np.sqrt(2), abs=2e-3)


def test_an_equality_holds_within_its_tolerance(tmp_path):
    def solve(p):
        return {"f": p["x"] + p["y"], "g": p["x"] * p["y"]}

    study = solved(tmp_path, SQUARE, solve, 35, minimize="f", constraints="g == 0.1 +- 0.001")
    assert study.best.outputs["f"] == pytest.approx(2 * np.sqrt(0.099), abs=1e-3)


def test_no_run_breaks_a_cheap_constraint_even_after_rounding(tmp_path):
    parameters = {"x": es.Real(0, 1, step=0.05), "y": (0.0, 1.0), "n": es.Integer(1, 9)}
    study = solved(
        tmp_path, parameters, lambda p: {"f": -p["x"] * p["y"] * p["n"]}, 25,
        minimize="f", constraints="x + y + n / 10 <= 1.2",
    )  # fmt: skip
    x, y, n = designs(study).T
    assert (x + y + n / 10 <= 1.2).all()
    assert study.best.outputs["f"] == pytest.approx(-0.64, rel=0.03)


def test_a_measure_of_the_shape_is_a_cheap_constraint(tmp_path):
    goals = {"minimize": "level", "constraints": "perimeter <= 1.1", "measures": "perimeter"}
    studies = [
        solved(tmp_path / str(seed), HEIGHTS, sag, 15, seed=seed, shape=wire, **goals)
        for seed in range(24)
    ]
    wires = [wire(trial.params) for study in studies for trial in study.trials]
    assert max(np.hypot(*np.diff(nodes, axis=0).T).sum() for nodes in wires) <= 1.1

    def heights(x):
        return wire(dict(zip(HEIGHTS, x, strict=True)))

    limit = {"type": "ineq", "fun": lambda x: 1.1 - np.hypot(*np.diff(heights(x), axis=0).T).sum()}
    least = minimize(lambda x: heights(x)[:, 1].mean(), np.full(6, -0.05), constraints=limit).fun
    reached = np.median([study.best.outputs["level"] for study in studies])
    assert reached == pytest.approx(least, rel=0.01)


def test_a_design_that_cannot_be_built_is_never_run(tmp_path):
    def fragile(p):
        if p["h2"] < -0.1:
            raise ValueError("no fillet")
        return wire(p)

    study = solved(tmp_path, HEIGHTS, sag, 20, shape=fragile, minimize="stretch + 4 * level")
    assert designs(study)[:, 2].min() >= -0.1
    assert study.best.params["h2"] < -0.09


@pytest.mark.parametrize("failure", [np.nan, 1e30, 999.0])
def test_failures_and_penalties_steer_the_search_to_their_edge(failure, tmp_path):
    study = solved(
        tmp_path, SQUARE, lambda p: {"f": failure} if p["y"] > 0.7 else bowl(p), 40, minimize="f"
    )
    assert study.best.outputs["f"] < 0.013
    assert (designs(study)[:, 1] > 0.7).sum() < 20
    assert pdist(designs(study)).min() > 0


def test_heavy_tails_do_not_hide_the_optimum(tmp_path):
    study = solved(tmp_path, SQUARE, lambda p: {"f": np.exp(40 * bowl(p)["f"])}, 35, minimize="f")
    assert study.best.outputs["f"] < 1.02


@pytest.mark.parametrize("count", [2, 3, 4])
def test_the_front_spreads_between_the_objectives_optima(count, tmp_path):
    corners = np.array([[0.2, 0.2], [0.8, 0.8], [0.2, 0.8], [0.8, 0.2]])[:count]
    names = list("abcd"[:count])

    def solve(p):
        return dict(zip(names, ((corners - [p["x"], p["y"]]) ** 2).sum(axis=1), strict=True))

    front = solved(tmp_path, SQUARE, solve, 25, minimize=names).front
    assert len(front) >= 15
    assert all(min(trial.outputs[name] for trial in front) < 0.015 * count for name in names)


def test_every_kind_of_parameter_at_once(tmp_path):
    parameters = HEIGHTS | {
        "h0": es.Real(-0.5, 0.5, step=0.1, baseline=0.2),
        "h5": (0.1, 0.1),
        "ribs": es.Integer(2, 8),
        "gauge": es.Real(1e-4, 1.0, log=True),
        "alloy": es.Choice("al", "ti", "steel"),
    }

    def solve(p):
        hidden = (p["ribs"] - 7) ** 2 / 10 + np.log10(p["gauge"] / 1e-3) ** 2
        return {"f": sag(p)["stretch"] + hidden + (p["alloy"] != "ti")}

    study = solved(tmp_path, parameters, solve, 45, shape=wire, minimize="f")
    assert study.trials[0].params["h0"] == 0.2
    best = study.best.params
    assert (best["h0"], best["h5"], best["ribs"], best["alloy"]) == (0.0, 0.1, 7, "ti")
    assert best["gauge"] == pytest.approx(1e-3, rel=0.3)


def test_under_noise_the_luckiest_run_is_not_the_best(tmp_path):
    study, generator = new_study(tmp_path, SQUARE, minimize="f"), np.random.default_rng(0)
    runs = [study.space.decode(u) for u in generator.random((120, 2))]
    study.add_many((p, bowl(p)["f"] + 0.05 * generator.normal()) for p in runs)
    lucky = study.add({"x": 0.5, "y": 0.7}, min(t.outputs["f"] for t in study.trials) - 0.01)
    assert study.best != lucky
    assert bowl(study.best.params)["f"] < 0.03
    assert es.Study.open(tmp_path).best == study.best


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("goals", [["f"], ["f", "a"]])
def test_noise_is_found_in_a_large_import(goals, seed, tmp_path):
    study = new_study(tmp_path, dict.fromkeys("abc", (0, 1)), minimize=goals)
    generator = np.random.default_rng(seed)
    points = generator.random((200, 3))
    truth = ((points - 0.4) ** 2).sum(axis=1) + 0.2 * np.sin(5 * points[:, 0])
    measured, lucky = truth + 0.1 * generator.normal(size=200), np.argsort(truth)[60]
    measured[lucky] = measured.min() - 0.01
    study.add_many(zip(map(study.space.decode, points), measured, strict=True))
    assert study.best.id != lucky
    predicted, _ = study.predict([trial.params for trial in study.trials])["f"]
    assert np.std(predicted - truth) < 0.05


def test_noise_is_found_in_an_objective_that_is_new(tmp_path):
    study, generator = new_study(tmp_path, SQUARE, minimize="mass"), np.random.default_rng(0)
    runs = [study.space.decode(u) for u in generator.random((120, 2))]
    noisy = [bowl(p)["f"] + 0.05 * generator.normal() for p in runs]
    study.add_many((p, {"f": f, "mass": p["x"]}) for p, f in zip(runs, noisy, strict=True))
    study.add({"x": 0.5, "y": 0.7}, {"f": min(noisy) - 0.01, "mass": 0.5})
    study.cancel(study.ask().id)
    assert bowl(new_study(tmp_path, SQUARE, minimize="f").best.params)["f"] < 0.03


@pytest.mark.parametrize("sign", [1, -1])
def test_a_lucky_run_does_not_reach_the_target(sign, tmp_path):
    goals, generator = {"minimize" if sign > 0 else "maximize": "f"}, np.random.default_rng(0)
    study = new_study(tmp_path, SQUARE, **goals)

    def solve(p):
        return sign * (1 + bowl(p)["f"] + 0.1 * generator.normal())

    study.run(solve, budget=15)
    study.add_many((trial.params, solve(trial.params)) for trial in study.trials[:5])
    study.add({"x": 0.3, "y": 0.8}, sign * 0.8)
    assert study.run(solve, budget=25, target=sign * 0.87) == "budget"
    assert study.run(solve, budget=50, target=sign * 1.1) == "target"


def test_a_target_waits_for_results_enough_to_judge_noise_by(tmp_path):
    study = new_study(tmp_path, SQUARE, minimize="f")
    study.add_many([({"x": 0.2, "y": 0.2}, 0.5), ({"x": 0.2, "y": 0.2}, 1.5)])
    study.add({"x": 0.8, "y": 0.8}, 1.2)
    assert study.run(lambda _: 1.0, budget=3, target=0.6) == "budget"


@pytest.mark.parametrize("penalties", [0, 8])
def test_repeats_that_differ_show_noise(penalties, tmp_path):
    study = new_study(tmp_path, SQUARE, minimize="f")
    study.add_many(({"x": 1.0, "y": k / 8}, 1e30) for k in range(penalties))
    runs = [study.space.decode(u) for u in np.random.default_rng(0).random((12, 2))]
    study.add_many((p, bowl(p)["f"]) for p in runs)
    for error in (0.01, 0.0, -0.01):
        study.add({"x": 0.3, "y": 0.8}, error)
    for error in (0.06, -0.06, 0.03):
        study.add({"x": 0.5, "y": 0.8}, 0.04 + error)
    assert study.best.params["x"] == 0.3


@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_search_ends_near_the_true_optimum(seed, tmp_path):
    generator = np.random.default_rng(seed)
    study = solved(
        tmp_path, SQUARE, lambda p: bowl(p)["f"] + 0.03 * generator.normal(), 40, minimize="f"
    )
    assert bowl(study.best.params)["f"] < 0.01


@pytest.mark.parametrize("seed", range(3))
def test_without_noise_the_best_is_the_least_even_on_a_kinked_cost(seed, tmp_path):
    def solve(p):
        return np.abs(sag(p)["height"] - 0.3 * np.sin(np.linspace(0, 9, 31))).max()

    study = solved(tmp_path, HEIGHTS, solve, 30, seed=seed, shape=wire, minimize="f")
    assert study.best.outputs["f"] == min(trial.outputs["f"] for trial in study.trials)


def test_duplicates_and_near_duplicates_are_harmless(tmp_path):
    study = new_study(tmp_path, SQUARE, minimize="f")
    for count in range(8):
        params = {"x": 0.5 + 1e-13 * (count % 3), "y": 0.5}
        study.add(params, bowl(params)["f"] + 1e-9 * count)
    study.run(bowl, 20)
    assert study.best.outputs["f"] < 1e-4


def test_batches_are_distinct_and_useful_with_results_in_any_order(tmp_path):
    study = new_study(tmp_path, SQUARE, minimize="f")
    for _ in range(6):
        batch = study.ask(4)
        assert pdist([list(trial.params.values()) for trial in batch]).min() > 1e-3
        for trial in reversed(batch):
            study.tell(trial.id, bowl(trial.params))
    assert study.best.outputs["f"] < 1e-4


def test_a_large_first_batch_fills_the_box(tmp_path):
    study = new_study(tmp_path, SQUARE, minimize="f")
    study.ask(20)
    assert np.sum(np.abs(designs(study) - 0.5).max(axis=1) < 0.35) >= 4


def test_a_jump_is_not_taken_for_noise(tmp_path):
    def solve(p):
        return (p["x"] - 0.6) ** 2 + p["y"] ** 2 + (p["x"] > 0.45)

    study = new_study(tmp_path, SQUARE, minimize="f")
    points = [*np.random.default_rng(0).random((12, 2)), (0.44999, 0), (0.45001, 0), (0.44997, 0)]
    study.add_many((p, solve(p)) for p in map(study.space.decode, np.array(points)))
    assert study.best.id == 12


def test_a_few_results_leave_doubt(tmp_path):
    def arm(p):
        return [(0, 0), (100, 0), (100, p["tip"]), (0, p["root"])]

    def deflection(p):
        return 4000 / (p["root"] ** 2.25 * p["tip"] ** 0.75)

    study = new_study(tmp_path, {"root": (8, 20), "tip": (5, 20)}, shape=arm, minimize="f")
    runs = [{"root": r, "tip": t} for r, t in [(10, 6), (12, 12), (18, 15), (15, 18), (19, 10)]]
    study.add_many((p, deflection(p)) for p in runs)
    for params in ({"root": 9, "tip": 18}, {"root": 16, "tip": 6.5}):
        mean, std = study.predict(params)["f"]
        assert abs(mean - deflection(params)) < 3 * std


def test_predictions_cover_the_truth(tmp_path):
    study = solved(tmp_path, HEIGHTS, sag, 25, shape=wire, minimize="stretch + 4 * level")
    best, generator = study.space.encode(study.best.params), np.random.default_rng(0)
    fresh = [study.space.decode(best + generator.uniform(-0.1, 0.1, 6)) for _ in range(40)]
    mean, std = study.predict(fresh)["stretch"]
    truth = np.array([sag(params)["stretch"] for params in fresh])
    assert np.mean(np.abs(mean - truth) < 2 * std) > 0.8
    assert std.mean() < 0.5 * truth.std()
