"""Reports, plots and exports of all sorts of studies, without a browser."""

import re
import sys
from pathlib import Path

import numpy as np
import pytest
from report import studies
from report.studies import RING, filled, ring, work

import eigenshape as es


def text_of(path):
    main = re.search("<main>.*</main>", path.read_text("utf-8"), re.S)[0]
    return " ".join(re.sub("<script.*?</script>|<[^>]*>", " ", main, flags=re.S).split())


def a_ring(p):
    return ring(dict.fromkeys(RING, 0) | {"size": p["x"]})


SHAPES = [
    None,
    a_ring,
    lambda p: ring(dict.fromkeys(RING, 0)),
    lambda p: [3 * a_ring(p), a_ring(p)[::8]],
    lambda p: np.column_stack([a_ring(p), studies.ANGLES]),
    lambda p: a_ring(p)[: 40 + int(20 * p["x"])],
]
GOALS = [
    {"minimize": "a"},
    {"maximize": "a / (1 + x)", "constraints": ["field <= 1.5", "x + m >= 0.2"]},
    {"minimize": ["a", "m"], "constraints": "0 <= b <= 0.7"},
    {"minimize": ["a", "max(field)", "x"], "maximize": "b"},
    {"minimize": "m", "constraints": "a == 77"},
]


@pytest.mark.parametrize("seed", range(30))
def test_any_study_has_a_report(tmp_path, seed):
    random = np.random.default_rng(seed)
    problem = es.Problem(
        {"x": (0, 1), "n": es.Integer(1, 4), "kind": es.Choice(True, "b", 2.5), "fixed": 2},
        shape=SHAPES[seed % 6],
        measures=lambda p: {"m": p["x"] * p["n"]},
        builds=es.Builds(samples=20),
        **GOALS[seed % 5],
    )
    scale = random.choice([0, 1e-12, 1, 1e9])

    def solve(p):
        field = random.random(3 if seed % 3 else random.integers(2, 5))
        outputs = {"a": scale * (p["x"] - 0.4), "b": random.random(), "field": field}
        odd = ["crashed", outputs | {"a": 1e30}, outputs | {"a": np.nan, "note": "ok"}]
        return odd[random.integers(3)] if random.random() < 0.25 else outputs

    study = filled(tmp_path, problem, solve, random.choice([1, 2, 4, 14]))
    study.add(study.space.baseline | {"x": 1.2}, solve({"x": 1.2}))
    study.exclude(int(random.integers(len(study.trials))))
    said = text_of(es.Study.open(tmp_path).report())
    assert f"{len(study.trials)} trials" in said
    assert not re.search(r"\b(None(?! has)|nan|inf)\b", said.partition("Pick a heading")[0])
    assert "Study" in study._repr_html_()


def test_results_that_lack_the_objective_are_explained(tmp_path):
    study = filled(tmp_path, es.Problem(RING, minimize="work"), work, 5)
    renamed = es.Study(study.folder, es.Problem(RING, minimize="energy"))
    assert "No result gives a number for all of energy" in text_of(renamed.report())


def test_a_long_study_keeps_its_best_and_latest_rows(tmp_path):
    problem = es.Problem({f"x{i}": (0, 1) for i in range(99)}, minimize="y")
    counter = iter(range(300))
    study = filled(tmp_path, problem, lambda p: "lost" if next(counter) else {"y": 1}, 300)
    page = study.report().read_text("utf-8")
    assert "250 of 300" in page and "<tr><th>0</th>" in page and "<tr><th>299</th>" in page


def test_a_report_overwrites_nothing_but_a_page(tmp_path):
    study = filled(tmp_path, es.Problem(RING, minimize="work"), work, 2)
    with pytest.raises(es.EigenshapeError, match=r"must end in \.html"):
        study.report(tmp_path / "study.sqlite")
    with pytest.raises(es.EigenshapeError, match="Cannot write"):
        study.report(tmp_path / "study.sqlite" / "page.html")
    assert len(study.trials) == 2


def test_the_plots_are_valid_figures_of_the_study(tmp_path):
    study = studies.airfoil(tmp_path / "airfoil", minimize="cd", maximize="cl")
    traces = {each.name: each for each in study.plot_convergence("cl").data}
    assert traces["best so far"].y[-1] == max(t.outputs.get("cl", 0) for t in study.trials)
    assert list(study.plot_front(y="cd").data[-1].y) == [t.outputs["cd"] for t in study.front]
    assert sum(study.plot_spectrum().data[0].y) == pytest.approx(1, abs=1e-4)
    assert study.plot_sensitivities("cl").layout.yaxis.ticktext[0] == "camber"
    checked = study.plot_validation("cl").data[-1]
    assert np.corrcoef(checked.x, checked.y)[0, 1] > 0.9
    for each in (study, studies.pod(tmp_path / "pod")):
        assert [trace.name for trace in each.plot_shape().data] == ["baseline", "best"]
        assert len(each.plot_eigenshape(2).layout.sliders[0].steps) >= 5
        assert "To lower" in each.plot_surface_map().layout.title.text
    with pytest.raises(es.EigenshapeError, match="Did you mean 'cl'"):
        study.plot_sensitivities("CL")
    with pytest.raises(es.EigenshapeError, match="run from 1"):
        study.plot_eigenshape(0)


def test_trials_as_a_dataframe(tmp_path, monkeypatch):
    study = studies.airfoil(tmp_path, 12)
    table = study.to_dataframe()
    assert table[table.feasible].cd.idxmin() == study.best.id
    assert list(table.state) == [trial.state for trial in study.trials]
    assert table.loc[0, "camber"] == 0.03 and table.area.dtype == float
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(es.EigenshapeError, match="pip install pandas"):
        study.to_dataframe()


@pytest.mark.parametrize("suffix", [".dxf", ".csv"])
def test_the_best_shape_leaves_in_the_format_it_came_in(tmp_path, suffix):
    def shape(p):
        es.write_shape(path := tmp_path / f"cad{suffix}", ring(p))
        return path

    problem = es.Problem(RING, shape=shape, minimize="work", builds=es.Builds(samples=20))
    study = filled(tmp_path / "study", problem, work, 4)
    path = study.export_shape(tmp_path / "best")
    assert path.suffix == suffix
    assert es.read_shape(path)[:96] == pytest.approx(ring(study.best.params), abs=1e-6)


def test_the_command_reports_a_study_made_in_python(command):
    study = studies.pod(Path("pod"), 5)
    (folder := study.trial_folder(2)).mkdir(parents=True)
    (folder / "solver.log").touch()
    assert command("report", "pod", "-o", "out/pod.html", "--shape", "best")[0] == 0
    assert es.read_shape("best.stl").extent == pytest.approx(study.shape_of(study.best.id).extent)
    said = text_of(Path("out/pod.html"))
    assert "trials/0002/solver.log" in said and str(Path.cwd()) not in said
    assert command("report", "nowhere")[0] == 1


def test_a_shape_from_a_format_that_is_only_read_is_still_exported(tmp_path):
    def shape(p):
        np.savetxt(path := tmp_path / "ring.tsv", ring(p), delimiter="\t")
        return path

    problem = es.Problem(RING, shape=shape, minimize="work", builds=es.Builds(samples=20))
    study = filled(tmp_path / "study", problem, work, 2)
    assert study.export_shape(tmp_path / "best").suffix == ".csv"
