import json
from pathlib import Path

import pandas as pd
import pytest

import eigenshape as es

pytestmark = pytest.mark.usefixtures("by_hand")

RUNS = """\
span,web,mass,stress,mesher
20,2.123456789012,1.123456789012,150,=cmd()
30,3,0.5,250,b
40,4,failed,,
50,5,,,
95,6,0.1,100,
"""


def test_runs_come_in_once_and_cost_no_budget(cli):
    account = cli("import", "study.toml", cli.write("runs.csv", RUNS))
    assert account.splitlines() == [
        "Stored 4 runs.",
        "Failed: trial 2.",
        "Out of bounds (other units?), so never the best: trial 3.",
        "Left out as not run or incomplete: line 5.",
    ]
    assert "Stored 0 runs." in cli("import", "study.toml", "runs.csv")
    status = cli.status()
    assert (status["spent"], status["imported"], status["best"]["id"]) == (0, 4, 0)


def test_an_export_adds_nothing_even_through_a_spreadsheet(cli):
    cli("import", "study.toml", cli.write("runs.csv", RUNS))
    cli("ask")
    for name in ("out.csv", "out.xlsx"):
        cli("export", "study.toml", name)
    frame = pd.read_csv("out.csv")
    assert list(frame)[:7] == ["id", "state", "web", "span", "mass", "stress", "mesher"]
    assert list(frame.state) == ["done", "done", "failed", "done", "pending"]
    assert frame.mesher[0] == "'=cmd()"
    frame.to_csv("saved.csv", float_format="%.6g")
    for name in ("out.csv", "out.xlsx", "saved.csv"):
        assert "Stored 0 runs." in cli("import", "study.toml", name)


def test_an_export_carries_a_study_into_another(cli, by_hand):
    cli.write("study.toml", by_hand.replace('"mass"', '"mass * span"'))
    cli("import", "study.toml", cli.write("runs.csv", RUNS.replace("=cmd()", "a")))
    cli("export", "study.toml", "out.csv")
    cli("import", cli.write("other.toml", Path("study.toml").read_text()), "out.csv")
    assert es.Study.open("other").trials == es.Study.open("study").trials
    cli("export", "other", "best.json", "--front")
    (best,) = json.loads(Path("best.json").read_text())
    assert best["objectives"] == {"mass * span": 20 * 1.123456789012}


def test_export_replaces_only_its_own_table(cli):
    cli("import", "study.toml", cli.write("runs.csv", RUNS))
    assert "did not write it" in cli.refuses("export", "study.toml", "runs.csv")
    assert Path("runs.csv").read_text() == RUNS
    cli("export", "study.toml", "out.xlsx")
    cli("export", "study.toml", "out.xlsx", "--front")
    assert len(pd.read_excel("out.xlsx")) == 1


def test_a_bad_row_is_named_and_nothing_is_imported(cli):
    cli.write("runs.csv", RUNS + "60,,1,1,\n")
    assert "line 7: The design has no value for 'web'" in cli.refuses(
        "import", "study.toml", "runs.csv"
    )
    assert not Path("study").exists()


def test_a_changed_result_is_a_correction_or_a_repeat(cli):
    cli("import", "study.toml", cli.write("runs.csv", RUNS))
    cli.write("runs.csv", RUNS.replace("0.5,", "0.7,") + "60,6,1,1,\n")
    assert "line 3: trial 1 has this design" in cli.refuses("import", "study.toml", "runs.csv")
    assert len(cli.rows("export")) == 4
    cli("import", "study.toml", "runs.csv", "--correct")
    cli("import", "study.toml", cli.write("runs.csv", RUNS), "--repeat")
    assert [row["mass"] for row in cli.rows("export") if row["span"] == "30.0"] == ["0.7", "0.5"]


def test_repeats_within_a_table_are_kept(cli):
    cli("import", "study.toml", cli.write("runs.csv", RUNS))
    assert "Stored 1 run." in cli(
        "import", "study.toml", cli.write("runs.csv", RUNS + "30,3,0.6,250,")
    )


def test_a_row_settles_the_pending_trial_of_its_design(cli):
    (row,) = cli.rows("ask")
    cli("import", "study.toml", cli.write("runs.csv", [row | {"id": 99, "mass": 1, "stress": 2}]))
    assert [(row["id"], row["state"]) for row in cli.rows("export")] == [("0", "done")]


def test_a_new_output_is_added_to_the_runs(cli, by_hand):
    cli("import", "study.toml", cli.write("runs.csv", "web,span,mass,stress\n2,20,1,100\n"))
    cli.write("study.toml", by_hand.replace('200"', '200", "mode >= 5"'))
    assert "1 lack one of mass, stress, mode" in cli("status")
    cli("import", "study.toml", cli.write("runs.csv", "web,span,mass,stress,mode\n2,20,1,100,7\n"))
    assert cli.status()["best"]["outputs"] == {"mass": 1, "stress": 100, "mode": 7}
    assert cli.status()["imported"] == 1


def test_other_headings_no_header_and_a_missing_parameter(cli):
    cli.write("a.csv", "web,Gewicht [kg],stress\n2,1,100\n")
    assert "no column 'span'" in cli.refuses("import", "study.toml", "a.csv")
    cli("import", "study.toml", "a.csv", "--column", "mass=Gewicht", "--fill", "span=15")
    cli(
        "import",
        "study.toml",
        cli.write("b.dat", "25 3 2 110\n"),
        "--header",
        "span,web,mass,stress",
    )
    assert [(t.params, t.outputs["mass"]) for t in es.Study.open("study").trials] == [
        ({"web": 2, "span": 15}, 1),
        ({"web": 3, "span": 25}, 2),
    ]


def test_bookkeeping_gives_way_to_a_parameter_of_its_name(cli):
    cli.write("study.toml", 'minimize = "state"\n[parameters]\nID = [10, 20]\n')
    (row,) = cli.rows("ask")
    cli("tell", "study.toml", cli.write("back.csv", [row | {"state": 3}]))
    (row,) = cli.rows("export")
    assert list(row.items())[:4] == [
        ("trial_id", "0"),
        ("trial_state", "done"),
        ("ID", "15.0"),
        ("state", "3.0"),
    ]


def test_status_shows_the_front_or_why_nothing_is_feasible(cli, by_hand):
    cli("import", "study.toml", cli.write("runs.csv", RUNS))
    cli.write("study.toml", by_hand.replace("200", "120"))
    assert "none is feasible yet: 1 lie outside the bounds; 2 break stress <= 120" in cli("status")
    cli.write("study.toml", by_hand.replace('"mass"', '["mass", "stress"]').replace("200", "300"))
    assert "Front     2 designs\n  trial 1: mass = 0.5, stress = 250\n  trial 0:" in cli("status")


def test_a_study_made_in_python_is_named_by_its_folder(cli):
    study = es.Study("wing", es.Problem({"x": (0, 1)}, minimize="cd"))
    cli("tell", "wing", study.ask().id, "cd=2", "residual=nan", "cp=[1,2]")
    best = json.loads(cli("status", "wing", "--json"))["best"]
    assert best["outputs"] == {"cd": 2, "residual": None, "cp": [1, 2]}
    assert "has no study file" in cli.refuses("run", "wing")


def test_export_keeps_results_that_were_filled_into_an_earlier_one(cli, by_hand):
    cli("ask", "-n", 2)
    cli("export", "study.toml", "out.csv")
    rows = cli.rows("export")
    rows[1] |= {"mass": 1.5, "stress": 100}
    cli.write("out.csv", rows)
    assert "out.csv, line 3" in cli.refuses("export", "study.toml", "out.csv")
    assert "Stored 1 run" in cli("import", "study.toml", "out.csv")
    cli("export", "study.toml", "out.csv")


def test_export_replaces_only_its_own_json(cli, by_hand):
    cli("ask")
    cli.write("outputs.json", '{"mass": 1.5}')
    assert "did not write it" in cli.refuses("export", "study.toml", "outputs.json")
    cli("export", "study.toml", "out.json")
    cli("export", "study.toml", "out.json")


def test_a_point_between_semicolons_may_group_thousands(cli, by_hand):
    table = "web;span;mass;stress\n2;30;4;1.212\n"
    assert "1.212 or 1212" in cli.refuses("import", "study.toml", cli.write("de.csv", table))
    cli("import", "study.toml", cli.write("ch.csv", table + "2.5;30;5;190\n"))
    assert cli.status()["best"]["outputs"]["stress"] == 1.212


def test_a_table_with_a_design_in_each_column_is_named_as_such(cli, by_hand):
    cli.write("wide.csv", "name,DP1,DP2\nweb,2,3\nspan,30,40\nmass,1,2\nstress,100,200\n")
    assert "Transpose" in cli.refuses("import", "study.toml", "wide.csv")


def test_a_baseline_that_lost_digits_in_a_table_is_still_the_baseline(cli, by_hand):
    cli("import", "study.toml", cli.write("r.csv", "web,span,mass,stress\n5.000001,50,1,1\n"))
    assert cli.status()["baseline"]["id"] == 0


def test_a_message_brings_no_control_codes_to_the_terminal(cli, by_hand):
    message = cli.refuses("import", "study.toml", "r\x07\x1b]0;title.csv")
    assert message == "Error: There is no file r  ]0;title.csv."
