import json
import subprocess
import sys

import pandas as pd
import pytest

import eigenshape as es

pytestmark = pytest.mark.usefixtures("by_hand")


def trials():
    return es.Study.open("study").trials


def solved(rows):
    return [row | {"mass": 1.5 + int(row["id"]), "stress": 100} for row in rows]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_table_goes_out_and_comes_back_in_parts(cli, suffix):
    cli("ask", "-n", 3, "--out", f"out{suffix}")
    asked = trials()
    frame = (pd.read_csv if suffix == ".csv" else pd.read_excel)(f"out{suffix}")
    assert list(frame) == ["id", "web", "span", "mass", "stress"]
    for row, mass in ((2, 0.5), (0, 2.5)):
        frame.loc[row, ["mass", "stress"]] = mass, 150
        # As a German spreadsheet saves it, sorted another way.
        frame[::-1].to_csv("back.csv", sep=";", decimal=",", float_format="%.8g", index=False)
        assert "Stored 1 run." in cli("tell", "study.toml", "back.csv")
    assert [t.outputs.get("mass") for t in trials()] == [2.5, None, 0.5]
    assert [t.params for t in trials()] == [t.params for t in asked]
    assert [row["id"] for row in cli.rows("ask", "--pending")] == ["1"]


def test_the_values_really_built_are_stored(cli):
    rows = solved(cli.rows("ask", "-n", 3))
    rows[1]["web"] = built = round(float(rows[1]["web"]), 1)
    cli("tell", "study.toml", cli.write("back.csv", rows[:2]))
    cli("tell", "study.toml", 2, "mass=1", "stress=2", "span=12.5")
    assert (trials()[1].params["web"], trials()[2].params["span"]) == (built, 12.5)
    assert "Already in the study: 2 rows" in cli("tell", "study.toml", "back.csv")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mass": "heavy"}, "line 4: mass is 'heavy'"),
        ({"id": 7}, "line 4: there is no trial '7'"),
        ({"id": 1}, "line 4: trial 1 is also on line 3"),
        ({"span": 50_000}, "line 4: these parameters are far from those of trial 2"),
        ({"web": 5, "span": 50}, "line 4: these parameters are far from those of trial 2"),
        ({"mass": "[1]x"}, "line 4: mass is"),
    ],
)
def test_one_bad_row_stores_nothing(cli, change, message):
    rows = solved(cli.rows("ask", "-n", 3))
    rows[2] |= change
    assert message in cli.refuses("tell", "study.toml", cli.write("back.csv", rows))
    assert {trial.state for trial in trials()} == {"pending"}


def test_another_result_needs_a_correction(cli):
    rows = solved(cli.rows("ask"))
    cli("tell", "study.toml", 0, cli.write("o.json", '{"mass": 2, "stress": 100}'))
    cli("tell", "study.toml", 0, "mass=2,0", "stress=100")
    assert "--correct" in cli.refuses("tell", "study.toml", 0, "mass=3", "stress=100")
    assert "--correct" in cli.refuses("tell", "study.toml", cli.write("back.csv", rows))
    cli("tell", "study.toml", "back.csv", "--correct")
    assert trials()[0].outputs["mass"] == 1.5


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([0], "mass=... stress=..."),
        ([0, "mass=1"], "no output 'stress'"),
        ([0, "mass=1,250", "stress=1"], "ambiguous"),
        ([0, "mass=heavy", "stress=1"], "'mass' as a number"),
        ([0, "mass", "1"], "NAME=VALUE"),
        ([0, "gone.json"], "no file gone.json"),
        ([5, "mass=1"], "no trial 5"),
        (["mass=1"], "id first"),
    ],
)
def test_a_mistaken_tell_leaves_the_trial_pending(cli, words, message):
    cli("ask")
    assert message in cli.refuses("tell", "study.toml", *words)
    assert trials()[0].state == "pending"


def test_ask_keeps_to_the_budget_and_overwrites_nothing(cli, by_hand):
    cli.write("study.toml", by_hand.replace("= 40", "= 2"))
    assert "already exists" in cli.refuses("ask", "--out", cli.write("old.csv", "results"))
    assert "folder is missing" in cli.refuses("ask", "--out", "nowhere/new.csv")
    assert [design["id"] for design in json.loads(cli("ask", "-n", 5, "--json"))] == [0, 1]
    assert "budget of 2 runs is spent" in cli.refuses("ask")
    cli("cancel", "study.toml", 1)
    assert cli.rows("ask")[0]["id"] == "2"


def test_trials_are_amended(cli):
    cli("tell", "study.toml", cli.write("back.csv", solved(cli.rows("ask", "-n", 5))[:2]))
    cli("fail", "study.toml", 2, 3, "--reason", "no mesh\x1b[2J")
    assert "Failed    2, 3: no mesh [2J" in cli("status")
    assert "no trial 9" in cli.refuses("exclude", "study.toml", 1, 9)
    cli("exclude", "study.toml", 0)
    assert (cli.status()["best"]["id"], cli.status()["excluded"]) == (1, [0])
    cli("include", "study.toml", 0)
    cli("cancel", "study.toml", "--pending")
    cli("retry", "study.toml", "--failed")
    assert cli.status()["best"]["id"] == 0
    assert [t.state for t in trials()] == ["done", "done", "pending", "pending", "cancelled"]


# Forked after the imports and released together, so that the commands truly collide.
TELLERS = """
import multiprocessing
import eigenshape.cli.tell

context = multiprocessing.get_context("fork")
barrier = context.Barrier(32)

def tell(i):
    barrier.wait()
    eigenshape.cli.main(["tell", "study.toml", str(i), f"mass={i}", "stress=1"])

for i in range(32):
    context.Process(target=tell, args=[i]).start()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_32_simultaneous_tells_all_land(cli):
    cli("ask", "-n", 32)
    told = subprocess.run([sys.executable, "-c", TELLERS], capture_output=True, text=True)
    assert (told.stderr, told.stdout.count("Stored 1 run.")) == ("", 32)
    assert [trial.outputs["mass"] for trial in trials()] == list(range(32))


def test_told_names_match_in_any_letter_case(cli, by_hand):
    cli("ask")
    assert "eigenshape fail" in cli.refuses("tell", "study.toml", 0, "mass=failed", "stress=1")
    cli("tell", "study.toml", 0, "Mass=1.5", "STRESS=100", "Web=3.5")
    best = cli.status()["best"]
    assert (best["params"]["web"], best["outputs"]) == (3.5, {"mass": 1.5, "stress": 100})


def test_run_names_the_designs_that_it_leaves_to_tell(cli, by_hand):
    cli.write("study.toml", by_hand + '[solver]\ncommand = ["false"]')
    cli("ask", "-n", 2)
    cli("run", "--budget", 2)
    assert "Trial 0, 1 went out by `ask`" in cli.remarks
