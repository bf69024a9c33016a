import numpy as np
import pytest
from published.shapes import OVAL, RING, oval, problem, solve

import eigenshape as es
from eigenshape.search.designs import Designs
from eigenshape.search.evidence import Evidence
from eigenshape.search.published.axes import axes_of
from eigenshape.search.published.model import Kriging
from eigenshape.search.published.replicas import replicated, still_valid
from eigenshape.search.published.subspace import wanted_points


def studied(folder, budget, given=None, solver=solve, seed=0, **options):
    study = es.Study(folder, given or problem(), method=es.Published(**options), seed=seed)
    study.run(solver, budget, progress=False)
    return study


def beyond(p):
    """Best where `extra` is past its bound, which is inside the box of the coordinates."""
    return {"drag": (p["size"] - 1.2) ** 2 + (p["size"] + p["extra"] - 2) ** 2}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"manifold": "near"},
        {"manifold": "ignore"},
        {"model": "active", "search": "active"},
        {"model": "anisotropic", "search": "all"},
        {"search": "parameters"},
        {"search": "averaged"},
        {"search": "monte_carlo"},
        {"uses_shape": False},
    ],
    ids=str,
)
def test_every_variant_closes_in_on_the_optimum(tmp_path, options):
    least = []
    for seed in range(5):  # Round-off steers a search, so any one seed depends on the libraries.
        study = studied(tmp_path / str(seed), 28, seed=seed, **options)
        drags = [trial.outputs["drag"] for trial in study.trials]
        assert len(drags) == 28
        least.append(min(drags[10:]))
    # One uniform design in 200 is this good.
    assert np.median(least) < 5e-4


def test_minimize_starts_with_x0_and_a_latin_hypercube():
    result = es.minimize(sum, [(0, 1)] * 3, budget=10, method="published", x0=[0.1, 0.2, 0.3])
    assert result.x_iters[0] == pytest.approx([0.1, 0.2, 0.3])
    assert (np.arange(9) == np.sort(np.floor(9 * result.x_iters[1:]), axis=0).T).all()


def test_replicas_remove_the_variance_and_are_never_trials(tmp_path):
    study = studied(tmp_path, 18, solver=beyond)
    situation = study.situation()
    designs, axes = Designs(situation), axes_of(study.basis, 5)
    evidence, replicas = Evidence.gather(situation, designs), situation.state["replicas"]
    assert replicas
    assert len(study.trials) == study.spent == 18
    assert all(trial.outputs == beyond(trial.params) for trial in [*study.trials, study.best])

    seen = replicated(situation, designs, evidence, axes, replicas)
    assert seen.costs[18:, 0].tolist() == [study.trials[int(i)].outputs["drag"] for i in replicas]
    wanted = np.array([replica["wanted"] for replica in replicas.values()])
    assert axes(seen.rows[18:]) == pytest.approx(wanted)
    model = Kriging(designs, seen, axes, "additive").models[0].posterior
    assert model.predict(wanted).spread.max() < 2 * model.noise.max()


def test_a_replica_waits_and_fails_with_its_trial(tmp_path):
    study = studied(tmp_path, 10, solver=beyond)
    while str((trial := study.ask()).id) not in study.situation().state["replicas"]:
        study.tell(trial.id, beyond(trial.params))
        assert trial.id < 30

    def counts():
        situation = study.situation()
        designs, axes = Designs(situation), axes_of(study.basis, 5)
        replicas = still_valid(situation, designs, axes)
        seen = replicated(situation, designs, Evidence.gather(situation, designs), axes, replicas)
        return len(seen.pending), len(seen.failed)

    assert counts() == (2, 0)
    study.fail(trial.id, "diverged")
    assert counts() == (0, 2)


def test_a_resumed_study_equals_an_uninterrupted_one(tmp_path):
    whole = studied(tmp_path / "whole", 17, solver=beyond, search="monte_carlo")
    studied(tmp_path / "parts", 4, solver=beyond, search="monte_carlo")
    for budget in (13, 15, 17):
        parts = es.Study(tmp_path / "parts", problem())
        parts.run(beyond, budget, progress=False)
    assert whole.situation().state["replicas"]
    assert parts.trials == whole.trials
    assert es.Study.open(tmp_path / "parts").method == es.Published(search="monte_carlo")


def test_a_new_basis_drops_the_replicas_and_another_method_takes_over(tmp_path):
    before = studied(tmp_path, 16, solver=beyond).situation().state["replicas"]
    wider = problem(OVAL | {"extra": (0, 1)})
    study = studied(tmp_path, 17, wider, beyond)
    assert before
    assert not set(before) & set(study.situation().state["replicas"])
    es.Study(tmp_path, wider, method="auto").run(beyond, 19, progress=False)
    assert studied(tmp_path, 26, wider, beyond).best.outputs["drag"] < 0.01


def test_a_batch_is_spread_out(tmp_path):
    study = studied(tmp_path, 10)
    points = np.array([study.space.encode(trial.params) for trial in study.ask(4)])
    assert np.linalg.norm(points[:, None] - points, axis=2)[np.triu_indices(4, 1)].min() > 0.01


@pytest.mark.parametrize("limit", ["lift >= 1.6", "size >= 1.6"], ids=["simulated", "cheap"])
def test_it_finds_the_optimum_on_a_limit(tmp_path, limit):
    study = studied(tmp_path, 28, problem(constraints=limit))
    assert study.best.outputs["drag"] == pytest.approx(0.3**2 + 0.2**2, rel=0.15)
    if limit.startswith("size"):
        assert min(trial.params["size"] for trial in study.trials) >= 1.6


def test_it_learns_where_the_solver_fails(tmp_path):
    def fragile(p):
        if p["size"] < 1.4:
            raise RuntimeError("diverged")
        return solve(p)

    study = studied(tmp_path, 32, solver=fragile)
    assert study.best.outputs["drag"] < 0.03
    assert sum(trial.state == "done" for trial in study.trials[-15:]) >= 7


def test_it_proposes_only_shapes_that_can_be_built(tmp_path):
    def shape(p):
        if p["size"] < 1.4:
            raise ValueError("too small")
        return oval(p)

    study = studied(tmp_path, 22, problem(shape=shape))
    assert {trial.state for trial in study.trials} == {"done"}
    assert study.best.outputs["drag"] < 0.03


def test_it_traces_a_front(tmp_path):
    sizes = [t.params["size"] for t in studied(tmp_path, 24, problem(maximize="lift")).front]
    assert len(sizes) >= 8
    assert min(sizes) < 1.45
    assert max(sizes) > 1.95


def test_integers_choices_and_hidden_parameters_are_optimised(tmp_path):
    def cost(p):
        return {"drag": solve(p)["drag"] + (p["ribs"] - 5) ** 2 / 20 + (p["alloy"] != "ti")}

    given = problem(OVAL | {"ribs": es.Integer(2, 8), "alloy": es.Choice("al", "ti", "steel")})
    best = studied(tmp_path, 35, given, cost).best
    assert (best.params["ribs"], best.params["alloy"]) == (5, "ti")


def test_a_finite_space_is_tried_to_the_last_design(tmp_path):
    given = problem(
        {"a": es.Integer(1, 4), "b": es.Integer(1, 4)}, shape=lambda p: RING * [*p.values()]
    )
    study = studied(tmp_path, 30, given, lambda p: {"drag": p["a"] * p["b"]})
    assert len({tuple(trial.params.values()) for trial in study.trials}) == len(study.trials) == 16


def test_a_constant_result_is_no_obstacle(tmp_path):
    assert len(studied(tmp_path, 13, solver=lambda p: {"drag": 0.0}).trials) == 13


@pytest.fixture(scope="module")
def axes():
    return axes_of(es.Eigenbasis.fit(oval, OVAL, samples=300), 5, 1.0)


def summit(axes, target, search, near=False):
    """Of a bowl, with the first two axes active."""

    def score(rows):
        gaps, by_rows = axes(rows) - target, np.zeros(rows.shape)
        by_rows[:, axes.indices] = -200 * gaps * axes.scales
        return -100 * (gaps**2).sum(axis=1), lambda: by_rows

    active, generator = np.arange(5) < 2, np.random.default_rng(0)
    return wanted_points(score, axes, active, np.zeros((1, 10)), search, near, generator)[0]


def test_each_search_covers_its_own_subspace(axes):
    target = 0.5 * axes.upper
    for search in ("active", "averaged"):
        assert summit(axes, target, search) == pytest.approx([*target[:2], 0, 0, 0], abs=2e-3)
    for search in ("line", "monte_carlo"):
        found = summit(axes, target, search)
        assert found[:2] == pytest.approx(target[:2], abs=2e-3)
        assert np.linalg.norm((found - target)[2:]) < np.linalg.norm(target[2:])
    on_line = summit(axes, target, "line")[2:]
    assert on_line @ (on_line - target[2:]) == pytest.approx(0, abs=1e-5)
    assert summit(axes, -target, "line")[2:] == pytest.approx(-on_line, abs=2e-3)


def test_a_search_near_the_manifold_stops_short_of_a_far_corner(axes):
    gaps = np.linalg.norm(axes.samples[:, None] - axes.samples, axis=2)
    reach = np.percentile(np.sort(gaps, axis=1)[:, 1], 95)
    free, kept = (
        np.linalg.norm(axes.samples - summit(axes, 2 * axes.upper, "line", near), axis=1).min()
        for near in (False, True)
    )
    assert kept <= reach + 1e-4 < free


def test_truncation_keeps_the_fewest_modes_that_explain_the_share():
    basis = es.Eigenbasis.fit(oval, OVAL, samples=300)
    shares = np.cumsum(basis.variances) / basis.total_variance
    assert [axes_of(basis, 5, shares[1] + step).modes for step in (-1e-6, 1e-6)] == [2, 3]


@pytest.mark.parametrize(
    "options",
    [
        {"model": "aditive"},
        {"search": None},
        {"manifold": True},
        {"explained": 99.99},
        {"penalty": -1},
        {"ratio": float("nan")},
        {"start": 2.5},
        {"uses_shape": "no"},
    ],
    ids=str,
)
def test_a_bad_option_is_named(options):
    with pytest.raises(es.EigenshapeError, match=f"`{next(iter(options))}` must be"):
        es.Published(**options)
