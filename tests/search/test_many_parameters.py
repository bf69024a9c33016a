"""A study with parameters enough for patches, whose model changes as the results grow."""

import numpy as np
import pytest
from search.toys import designs, new_study

from eigenshape.search.embedding import EARLY

KNOTS = np.linspace(0, 1, 22)
ALONG = np.linspace(0, 1, 85)
HEIGHTS = {f"h{i}": (-0.5, 0.5) for i in range(20)}


def wire(p):
    return np.c_[ALONG, np.interp(ALONG, KNOTS, [0, *(p[name] for name in HEIGHTS), 0])]


def energy(p):
    height = wire(p)[:, 1]
    return {"energy": float(np.mean((np.diff(height) / ALONG[1]) ** 2) / 2 + 2 * height.mean())}


def hung(folder, *budgets):
    for budget in budgets:
        study = new_study(folder, HEIGHTS, shape=wire, minimize="energy")
        study.run(energy, budget, progress=False)
    return study


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return hung(tmp_path_factory.mktemp("whole"), EARLY + 6)


def test_a_loaded_wire_hangs_as_a_parabola(whole):
    assert list(whole.best.params.values()) == pytest.approx((KNOTS**2 - KNOTS)[1:-1], abs=0.01)


def test_a_study_reopened_as_its_model_changes_goes_on_as_an_uninterrupted_one(whole, tmp_path):
    parts = hung(tmp_path, EARLY, EARLY + 1, EARLY + 2, EARLY + 6)
    assert np.array_equal(designs(parts), designs(whole))


@pytest.mark.parametrize("hidden", [{}, {"grade": (0.0, 1.0)}], ids=["shown", "hidden"])
def test_the_front_between_opposite_loads_is_made_of_parabolas(hidden, tmp_path):
    def solve(p):
        down = energy(p)["energy"] + (p.get("grade", 0.8) - 0.8) ** 2
        return {"down": down, "up": down - 4 * wire(p)[:, 1].mean()}

    study = new_study(tmp_path, HEIGHTS | hidden, shape=wire, minimize=["down", "up"])
    study.run(solve, 40, progress=False)
    down, up = np.array([study.objective_values(trial) for trial in study.front]).T
    # The parabola t (x^2 - x) costs t^2 / 6 - t / 3 and t^2 / 6 + t / 3, for t from -1 to 1.
    t = 1.5 * (up - down)
    assert np.median((up + down) / 2 - t**2 / 6) < 0.01
    assert np.diff(np.sort([-1, *t, 1])).max() < 0.4


@pytest.mark.parametrize("seed", range(3))
def test_the_first_steps_each_follow_one_wave_from_the_longest_on(seed, tmp_path):
    study = new_study(tmp_path, HEIGHTS, seed, shape=wire, minimize="f")
    steps = np.array([list(trial.params.values()) for trial in study.ask(4)[1:]])
    waves = np.sin(np.outer([1, 2, 3], np.pi * KNOTS[1:-1]))
    lengths = np.linalg.norm(steps, axis=1) * np.linalg.norm(waves, axis=1)
    assert (np.abs(np.vecdot(steps, waves)) > 0.9 * lengths).all()
