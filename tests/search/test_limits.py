"""Limits on fields and on positive outputs, against closed forms."""

import numpy as np
import pytest
from search.toys import SQUARE, new_study, solved

from eigenshape.search.output import MOST_GROUPS, moving_together
from eigenshape.search.surrogate import Surrogate

DEPTHS = {f"d{i}": (0.2, 2.0) for i in range(10)}
MOMENTS = np.linspace(1, 0.1, 10)
MASS = " + ".join(DEPTHS)


def beam(p):
    """Each segment's stress depends on its own depth alone."""
    return {"stress": MOMENTS / np.array(list(p.values())) ** 2}


def test_entries_that_move_together_are_grouped():
    generator = np.random.default_rng(0)
    causes = generator.integers(MOST_GROUPS, size=1000)
    y = generator.normal(size=(20, MOST_GROUPS))[:, causes] * generator.uniform(1, 1e3, 1000)
    groups = moving_together(y + 0.01 * generator.normal(size=y.shape))
    assert sorted(np.concatenate(groups)) == list(range(1000))
    assert [len(set(causes[group])) for group in groups] == [1] * MOST_GROUPS


@pytest.mark.parametrize("sizes", [np.zeros(9), np.arange(1, 10) / 7])
def test_a_field_that_moves_as_one_or_not_at_all_is_one_group(sizes):
    assert len(moving_together(np.outer([1.0, 0.3, 2.0, 0.7], sizes))) == 1


@pytest.mark.parametrize(
    ("limit", "is_split"),
    [
        ("stress <= 1", True),
        ("max(stress) / 2 <= 1", True),
        ("min(1 / stress) >= d0", True),
        ("0.1 <= stress <= 1", True),
        ("min(stress) <= 1", False),
        ("mean(stress) <= 1", False),
        ("stress[0] <= 1", False),
        ("max(stress[:4]) <= 1", False),
    ],
)
def test_only_a_limit_on_every_entry_is_split(limit, is_split, tmp_path):
    study = new_study(tmp_path, DEPTHS, minimize=MASS, constraints=limit)
    points = np.random.default_rng(0).uniform(0.3, 0.7, (40, 10))
    study.add_many([(p, beam(p)) for p in map(study.space.decode, points)])
    assert (len(Surrogate.fit(study.situation()).constraints) > 1) == is_split


def test_a_field_in_groups_is_predicted_in_its_own_order(tmp_path):
    study = new_study(tmp_path, DEPTHS, minimize=MASS, constraints="stress <= 1")
    points = np.random.default_rng(0).uniform(0.3, 0.7, (41, 10))
    new, *tried = map(study.space.decode, points)
    study.add_many([(p, beam(p)) for p in tried])
    predicted = Surrogate.fit(study.situation()).predict([new])["stress"]
    np.testing.assert_allclose(predicted.mean[0], beam(new)["stress"], rtol=0.05)


def test_a_field_that_follows_the_whole_shape_is_learned_from_a_few_runs(tmp_path):
    """The sag of a string, which is linear in the load on it."""
    span = np.linspace(0, 1, 12)[1:-1]
    influence = np.minimum.outer(span, span) * (1 - np.maximum.outer(span, span))
    points = np.random.default_rng(0).uniform(0.3, 0.7, (38, 10))
    study = new_study(
        tmp_path,
        DEPTHS,
        shape=lambda p: np.c_[span, list(p.values())],
        minimize=MASS,
        constraints="sag <= 1",
    )
    designs = [study.space.decode(u) for u in points]
    sags = np.array([list(p.values()) for p in designs]) @ influence
    study.add_many([(p, {"sag": sag}) for p, sag in zip(designs[:8], sags, strict=False)])
    misses = (study.predict(designs)["sag"].mean - sags) / sags.std(axis=0)
    assert np.abs(misses[:8]).max() < 0.01
    assert np.sqrt(np.mean(misses[8:] ** 2)) < 0.2


def test_a_beam_under_a_noisy_solver_is_fully_stressed(tmp_path):
    noise = np.random.default_rng(0)

    def remeshed(p):
        return {"stress": beam(p)["stress"] * noise.normal(1, 0.02, 10)}

    study = solved(tmp_path, DEPTHS, remeshed, 35, minimize=MASS, constraints="stress <= 1")
    assert sum(study.best.params.values()) < 1.04 * np.sqrt(MOMENTS).sum()


def test_a_limit_is_reached_across_zero(tmp_path):
    """The first results are all positive, as if the output could not change its sign."""

    def solve(p):
        return {"g": np.exp(3 * (p["x"] + p["y"])) - np.exp(0.9)}

    study = solved(tmp_path, SQUARE, solve, 25, maximize="x + y", constraints="g <= 0")
    assert study.trials[0].outputs["g"] > 0
    assert sum(study.best.params.values()) == pytest.approx(0.3, abs=0.01)


def test_a_feasible_design_is_found_though_it_costs_more_than_any_run(tmp_path):
    depths = dict.fromkeys(list(DEPTHS)[:4], (0.2, 1.1))

    def solve(p):
        return {"sag": sum(depth**-3 for depth in p.values())}

    study = solved(tmp_path, depths, solve, 20, minimize=" + ".join(depths), constraints="sag <= 4")
    assert sum(study.best.params.values()) == pytest.approx(4, rel=0.02)


def test_a_steep_output_keeps_its_log_scale_beside_a_limit_across_zero(tmp_path):
    def solve(p):
        return {"sag": np.exp(-9 * p["x"]), "gap": 1 + p["y"]}

    def miss(name, *limits):
        study = new_study(tmp_path / name, SQUARE, minimize="x", constraints=limits)
        tried = map(study.space.decode, np.random.default_rng(0).random((12, 2)))
        study.add_many([(p, solve(p)) for p in tried])
        return study.predict([new])["sag"].mean[0] / solve(new)["sag"] - 1

    new = {"x": 0.95, "y": 0.5}
    alone = miss("alone", "sag <= 1e6")
    assert abs(alone) < 0.1
    assert miss("beside", "sag <= 1e6", "gap <= -1") == pytest.approx(alone, abs=1e-6)
