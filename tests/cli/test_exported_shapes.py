"""CAD that cannot be scripted: plates whose exports each have their own number of nodes."""

from pathlib import Path

import numpy as np
import pytest

import eigenshape as es
from eigenshape.report.standing import Standing

STUDY = """\
minimize = "loss"
measures = ["area"]
constraints = ["area <= 60"]

[parameters]
a = [2, 6]
b = [1, 4]

[shape]
folder = "shapes"
table = "designs.csv"
"""


def export(name, a, b):
    angles = np.linspace(0, 2 * np.pi, 80 + int(100 * a) % 23, endpoint=False)
    nodes = np.column_stack([a * np.cos(angles), b * np.sin(angles)])
    np.savetxt(Path("shapes", name), nodes, delimiter=",", header="x,y", comments="")


def loss(row):
    return (float(row["a"]) - 4.4) ** 2 + (float(row["b"]) - 2.2) ** 2


@pytest.fixture
def designs(cli):
    Path("shapes").mkdir()
    values = np.random.default_rng(0).uniform([2, 1], [6, 4], (16, 2)).round(3)
    rows = [{"Name": f"DP {i}", "a": a, "b": b} for i, (a, b) in enumerate(values)]
    for i, (a, b) in enumerate(values):
        export(f"plate_{i}.csv", a, b)
    cli.write("study.toml", STUDY)
    cli.write("designs.csv", rows[::-1])
    return rows


def test_orphans_and_duplicates_are_reported(cli, designs):
    Path("shapes/plate_3.csv").rename("shapes/plate_99.csv")
    Path("shapes/plate_5.csv").write_bytes(Path("shapes/plate_4.csv").read_bytes())
    cli.write("designs.csv", [*designs[:-1], designs[0] | {"Name": "DP 15"}])
    assert [remark.partition(": ")[2] for remark in es.StudyFile().exports.remarks()] == [
        "DP 3.",
        "plate_99.csv.",
        "DP 15.",
        "plate_4.csv = plate_5.csv.",
    ]


def test_the_folder_is_handed_out_once_and_within_the_constraints(cli, designs):
    rows = cli.rows("ask", "-n", 20)
    allowed = {d["Name"]: d for d in designs if np.pi * d["a"] * d["b"] <= 60}
    assert sorted(row["design"] for row in rows) == sorted(allowed)
    for row, trial in zip(rows, es.Study.open("study").trials, strict=True):
        design = allowed[row["design"]]
        assert row["file"] == f"plate_{design['Name'][3:]}.csv"
        assert trial.measures["area"] == pytest.approx(np.pi * design["a"] * design["b"], rel=0.01)
    assert "--new" in cli.refuses("ask")


def test_results_in_the_table_count_and_the_rest_is_ranked(cli, designs):
    cli.write(
        "designs.csv", [d | {"loss": "" if i < 5 else loss(d)} for i, d in enumerate(designs)]
    )
    ranked = cli.rows("rank")
    assert "Took 11 results" in cli.remarks
    assert {row["design"] for row in ranked} == {f"DP {i}" for i in range(5)}
    assert ranked[0]["design"] == min(designs[:5], key=loss)["Name"]
    assert cli.rows("ask")[0]["design"] in {row["design"] for row in ranked}
    assert len(cli.rows("export")) == 12
    assert "did not write it" in cli.refuses("rank", "--out", "designs.csv")


def test_results_are_joined_by_name_alone_or_with_rounded_values(cli, designs):
    cli("import", "study.toml", cli.write("r.csv", "design,loss\ndp_07,1\n"))
    rounded = {"file": "plate_2.csv", "a": round(designs[2]["a"], 1), "loss": 2}
    cli("import", "study.toml", cli.write("r.csv", [rounded]))
    stored = [trial.params for trial in es.Study.open("study").trials]
    assert stored == [{"a": designs[i]["a"], "b": designs[i]["b"]} for i in (7, 2)]


def test_new_designs_go_out_and_come_back_as_really_built(cli, designs):
    cli.write("designs.csv", [design | {"loss": loss(design)} for design in designs])
    rows = cli.rows("ask", "--new", "-n", 2)
    for row in rows:
        row |= {name: round(float(row[name]), 1) for name in "ab"}
        row["loss"] = loss(row)
    # The second shape comes days after its result.
    export(rows[0]["file"], rows[0]["a"], rows[0]["b"])
    cli("tell", "study.toml", cli.write("back.csv", rows))
    assert rows[1]["file"] in cli.remarks
    export(rows[1]["file"], rows[1]["a"], rows[1]["b"])
    cli("ask", "--new")
    assert cli.remarks == ""
    study = es.Study.open("study")
    for row in rows:
        trial = study.trial(int(row["id"]))
        assert trial.params == {"a": row["a"], "b": row["b"]}
        assert study.shape_of(trial.id).nodes[:, 0].max() == pytest.approx(row["a"])
    assert study.best.outputs["loss"] < min(map(loss, designs))


def test_a_limit_met_on_paper_is_met_in_the_ranking_and_the_report(cli, designs):
    assert 2.2 + 1.1 > 3.3
    export("plate_16.csv", 2.2, 1.1)
    rows = [design | {"loss": loss(design)} for design in designs]
    cli.write("designs.csv", [*rows, {"Name": "DP 16", "a": 2.2, "b": 1.1, "loss": ""}])
    cli.write("study.toml", STUDY.replace("area <= 60", "a + b <= 3.3"))
    assert len(cli.rows("rank")) == 1
    cli("exclude", "study.toml", 0)
    chances = {row["design"]: float(row["chance of feasible"]) for row in cli.rows("rank")}
    assert chances == {"DP 16": 1, "DP 0": 0}
    cli("import", "study.toml", cli.write("r.csv", "design,loss\nDP 16,1\n"))
    standing = Standing(es.Study.open("study").situation())
    assert [(m.room, m.verdict) for m in standing.margins(standing.best)] == [(0, "at its limit")]
