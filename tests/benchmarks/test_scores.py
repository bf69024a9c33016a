import numpy as np
import pytest

from benchmarks import plots, results
from benchmarks.problems import CASES
from benchmarks.results import Run
from benchmarks.scores import best_peer, gather, hypervolume, progress, saving
from benchmarks.tables import all_tables

FALLING = np.linspace(100, 1, 100)


def study(optimiser, problem, values, seed=0):
    values = np.asarray(values).tolist()
    return Run(optimiser, problem, seed, len(values), {}, 0.0, 0, values)


def text(*runs):
    return "".join(all_tables(list(runs), 100, peers=True))


def test_hypervolume_equals_a_count_of_dominated_cells():
    cells = np.mgrid[:20, :15].reshape(2, -1).T
    for seed in range(20):
        costs = np.random.default_rng(seed).integers(0, 25, (8, 2))
        dominated = (costs[:, None] <= cells).all(axis=2).any(axis=0)
        assert hypervolume(costs, (20, 15)) == dominated.sum()


def test_progress_skips_infeasible_runs_and_outlasts_an_early_stop():
    run = study("auto", "naca22_limits", [None, 3, None, 4, 0])
    assert progress(run, 6).tolist() == [np.inf, 3, 3, 3, 0, 0]
    front = study("auto", "bracket24_front", [[3, 50], [5, 1], [2, 55]])
    assert progress(front, 4).tolist() == [-10, -10, -15, -15]


def test_saving_counts_runs_in_either_direction():
    fast = np.maximum(100 - 4 * np.arange(1.0, 101), 0)
    assert saving(fast, FALLING) == 4
    assert saving(FALLING, fast) == 0.25
    assert saving(FALLING, FALLING) == 1
    never = np.full(100, np.inf)
    assert saving(never, FALLING) == 0.01
    assert saving(never, never) == 1


def test_the_rival_is_the_peer_with_the_best_median_on_a_full_budget():
    runs = [study("optuna", "naca22", FALLING + by, seed) for seed, by in enumerate([-50, 5, 5])]
    runs += [study("cobyqa", "naca22", FALLING), study("auto", "naca22", FALLING - 99)]
    runs += [study("botorch", "naca22", FALLING[:50] - 99)]
    assert best_peer(gather(runs, "naca22", 100)).optimiser == "cobyqa"


def test_tables_give_the_geometric_mean_and_the_worst():
    runs = [study("cobyqa", problem, FALLING) for problem in ("naca22", "ffd60")]
    runs += [study("auto", "naca22", FALLING - 50), study("auto", "ffd60", FALLING - 80)]
    assert "| reference | auto | 2 of 6 | 3.16x | 2.00x |" in text(*runs)


def test_a_field_is_compared_with_our_own_scalar():
    shown = text(study("auto", "hole30", FALLING), study("auto", "hole30_field", FALLING - 75))
    assert "| auto (1) | 1 | 25 | 4.00x |" in shown


def test_workers_are_compared_by_whole_rounds():
    batched = study("auto_4_workers", "hole30", 102 - np.arange(1, 161))
    assert "| -58 | 26 |" in text(study("auto", "hole30", FALLING), batched)


def test_failures_are_counted():
    run = study("optuna", "choke16", [None] * 7 + [1.01 * CASES["choke16"].optimum] * 93)
    assert "| optuna (1) | 1.000% | 1.000% | 7 |" in text(run)


def test_kept_results_start_at_todays_baselines():
    """A problem that is changed must not be scored against its old results."""
    runs = results.read(results.KEPT)
    assert runs
    for name in {run.problem for run in runs}:
        case = CASES[name]
        outcome = case.judge(case.baseline, case.solve(case.baseline))
        for first in (run.values[0] for run in runs if run.problem == name):
            if outcome.feasible:
                assert np.atleast_1d(first) == pytest.approx(outcome.costs, rel=1e-3), name
            else:
                assert first is None


def test_a_plot_copes_with_an_infeasible_start(tmp_path):
    runs = [study("auto", "naca22_limits", [None] * n + [9 - n] * (10 - n), n) for n in (1, 4)]
    assert plots.draw(runs, ["naca22_limits", "ffd60"], 10, tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert not plots.draw(runs, ["ffd60"], 10, tmp_path / "none.png")
