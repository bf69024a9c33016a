"""Input past a limit on size is refused before any work is done for it."""

import itertools
from pathlib import Path

import openpyxl
import pytest

import eigenshape as es
from eigenshape import formula, goals, space, trial
from eigenshape.formats import grids, runs, table, table_writer, text

PROBLEM = {"parameters": {"x": (0, 1)}, "minimize": "y"}


def test_the_docs_state_each_limit():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text(encoding="utf-8")
    rows = [[cell.strip() for cell in line.split("|")] for line in page.splitlines()]
    stated = {row[2]: row[3] for row in rows if len(row) > 3}
    for start, limit in {
        "Free parameters": space.MAX_COLUMNS,
        "Objectives": goals.MAX_OBJECTIVES,
        "Trials, ": trial.MAX_TRIALS,
        "Values in one output": trial.MAX_OUTPUT_VALUES,
        "Characters of": formula.MAX_LENGTH,
        "Chained": formula.MAX_DEPTH,
        "Size of": text.MAX_BYTES // 10**6,
        "Rows of": runs.MAX_ROWS,
        "Lines with": table.HEADER_WITHIN,
        "Cells of a workbook": grids.MAX_SHEET_CELLS,
        "Values of one output": table_writer.MAX_FIELD_VALUES,
    }.items():
        [value] = [value for what, value in stated.items() if what.startswith(start)]
        assert value.split()[0] == f"{limit:,}"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parameters": {f"x{i}": (0, 1) for i in range(1001)} | {"z": None}}, "limit is 1,000"),
        ({"parameters": {"x": es.Choice(*range(1001))}}, "limit is 1,000"),
        ({"parameters": {"x": (0, 10**400)}}, "finite"),
        ({"constraints": "y == 1 +- " + "0" * 9_995 + "1"}, "limit is 10,000"),
        ({"minimize": "y+" * 4000 + "y"}, "over 200 operations"),
    ],
)
def test_a_problem_past_a_limit_is_refused(options, message):
    with pytest.raises(es.EigenshapeError, match=message):
        es.Problem(**PROBLEM | options)


def test_only_new_trials_need_room(tmp_path, monkeypatch):
    study = es.Study(tmp_path, es.Problem(**PROBLEM))
    with pytest.raises(es.EigenshapeError, match="at most 10,000"):
        study.add_many(({"x": 0.5}, y) for y in itertools.count())
    monkeypatch.setattr(trial, "MAX_TRIALS", 3)
    two = [({"x": 0.1}, 1), ({"x": 0.2}, 2)]
    assert study.add_many(two) == study.add_many(two)
    for too_many in (
        lambda: study.add_many([({"x": 0.1}, 3), ({"x": 0.1}, 4)]),
        lambda: study.ask(2),
        lambda: study.run(lambda p: 0, budget=2),
        lambda: es.minimize(sum, [(0, 1)], shape=lambda x: 1 / 0, budget=4),
    ):
        with pytest.raises(es.EigenshapeError, match="at most 3"):
            too_many()
    assert len(study.trials) == 2


def test_no_study_is_started_for_too_many_runs(cli, by_hand, monkeypatch):
    monkeypatch.setattr(runs, "MAX_TRIALS", 2)
    cli.write("r.csv", "web,span,mass,stress\n1,10,,\n2,20,1,1\n3,30,1,1\n4,40,1,1\n")
    assert "line 5: a study holds at most 2" in cli.refuses("import", "study.toml", "r.csv")
    cli.write("study.toml", by_hand + '[solver]\ncommand = ["true"]\n')
    assert "at most 10,000" in cli.refuses("run", "--budget", 10_001)
    assert not Path("study").exists()


def test_a_file_or_a_cell_past_its_limit_is_refused(cli, by_hand, monkeypatch):
    cli.write("r.csv", f"web,span,mass,stress\n1,10,1,{'1' * 131_073}\n")
    assert "131,072 characters" in cli.refuses("import", "study.toml", "r.csv")
    monkeypatch.setattr(text, "MAX_BYTES", 100_000)
    assert "the limit is" in cli.refuses("import", "study.toml", "r.csv")
    openpyxl.Workbook().save("r.xlsx")
    monkeypatch.setattr(grids, "MAX_BYTES", Path("r.xlsx").stat().st_size)
    assert "unpacked" in cli.refuses("import", "study.toml", "r.xlsx")
