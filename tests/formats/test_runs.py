import openpyxl
import pandas as pd
import pytest

import eigenshape as es
from eigenshape.formats import runs
from eigenshape.formats.runs import RunTable, open_table
from eigenshape.formats.table_writer import write_table
from eigenshape.goals import Goals
from eigenshape.space import Space

SPACE = Space({"web": (1, 9), "span": (10, 2000)})
GOALS = Goals("mass", constraints="stress <= 200", known=SPACE.names)
CLEAN = "web,span,mass,stress\n2.5,1030.5,1.25,180\n3,40,0.5,-2.5e2\n4,50,,\n"
RIGHT = [
    ({"web": 2.5, "span": 1030.5}, "done", [1.25, 180]),
    ({"web": 3, "span": 40}, "done", [0.5, -250]),
    ({"web": 4, "span": 50}, "not run", [None, None]),
]


def read(path, space=SPACE, goals=GOALS, **options):
    table = open_table(path, [*space.names, *goals.outputs], **options)
    return list(RunTable(table, space, goals))


def digest(path, **options):
    found = read(path, **options)
    return [(r.params, r.verdict, [r.outputs.get(name) for name in GOALS.outputs]) for r in found]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "runs.csv").write_bytes(text.encode(encoding))
        return tmp_path / "runs.csv"

    return save


FORMS = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "title and note": f"Web study, 2nd try\n\n{CLEAN}\nChecked on Monday\n",
    "total": f"name,{CLEAN.replace(chr(10), chr(10) + 'a,', 3)}Total,9.5,1120.5,1.75,-70\n",
    "units row": CLEAN.replace("stress\n", "stress\nmm,mm,kg,MPa\n"),
    "french": "Étude;;;\nWeb [mm];SPAN (mm);Mass;Stress\n2,5;1 030,5;1,25;180\n"
    "3;40;0,5;-250\n4;50;;",
    "quoted": 'web,span,mass,stress\n"2,5","1.030,5","1,25",180\n3,40,"0,5",-250\n4,50,n/a,-',
    "reordered": "stress,span,web,mass\n180,1030.5,2.5,1.25\n-250,40,3,.5\n,50,4,\n",
    "workbench": "# \n# ,P2 - web [mm],P1 - span [mm],P7 - mass [kg],P9 - stress [MPa]\n"
    "Name,P2,P1,P7,P9\nDP 0,2.5,1030.5,1.25,180\nDP 1,3,40,0.5,-250\nDP 2,4,50,,\n",
    "solidworks": CLEAN.replace("web,span", "web@Sketch1,span@Boss-Extrude1"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_runs(saved, form):
    assert digest(saved(FORMS[form])) == RIGHT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_every_encoding_gives_the_same_runs(saved, encoding):
    assert digest(saved(FORMS["french"], encoding)) == RIGHT


def test_a_lone_minus_sign_is_not_taken_for_another_encoding(saved):
    assert digest(saved(CLEAN.replace("-2.5e2", "\u2212250"))) == RIGHT


def test_a_workbook_with_a_cover_sheet(saved, tmp_path):
    with pd.ExcelWriter(tmp_path / "runs.xlsx") as book:
        pd.DataFrame({"Project": ["web"]}).to_excel(book, sheet_name="Cover")
        pd.read_csv(saved(CLEAN)).to_excel(book, sheet_name="Runs", startrow=3, startcol=2)
    assert digest(tmp_path / "runs.xlsx") == RIGHT


def test_rival_sheets_need_a_choice(saved, tmp_path):
    frame = pd.read_csv(saved(CLEAN))
    with pd.ExcelWriter(tmp_path / "runs.xlsx") as book:
        (2 * frame).to_excel(book, sheet_name="Old")
        frame.to_excel(book, sheet_name="New")
    with pytest.raises(es.EigenshapeError, match=r"several sheets \(Old, New\)"):
        read(tmp_path / "runs.xlsx")
    assert digest(tmp_path / "runs.xlsx", sheet="New") == RIGHT


def test_dakotas_table_with_and_without_its_header(saved):
    annotated = "%eval_id interface web span mass stress \n1 NO_ID 2.5 1030.5 1.25 180 \n"
    assert digest(saved(annotated)) == RIGHT[:1]
    bare = saved(" 2.5  1030.5  1.25  180\n 3  40  0.5  -250\n")
    assert digest(bare, header=["web", "span", "mass", "stress"]) == RIGHT[:2]
    with pytest.raises(es.EigenshapeError, match="no header"):
        read(bare)


def test_optunas_own_export(tmp_path):
    import optuna

    def objective(trial):
        web, span = trial.suggest_float("web", 1, 9), trial.suggest_float("span", 10, 2000)
        trial.set_user_attr("stress", span / web)
        if trial.number == 1:
            raise optuna.TrialPruned
        return web * span if trial.number else float("nan")

    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    study.optimize(objective, n_trials=3)
    study.trials_dataframe().to_csv(tmp_path / "runs.csv")
    found, last = read(tmp_path / "runs.csv"), study.trials[2]
    assert [run.verdict for run in found] == ["failed", "not run", "done"]
    assert found[2].params == last.params
    assert found[2].outputs == {"mass": last.value, "stress": last.user_attrs["stress"]}


@pytest.mark.parametrize("cell", ["nan", "#DIV/0!", "FAILED", "inf"])
def test_a_result_that_is_no_number_is_a_failure(saved, cell):
    run = read(saved(CLEAN.replace("1.25", cell)))[0]
    assert (run.verdict, run.outcome) == ("failed", f"mass is {cell}")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1030.5", '"1,030"', r"line 2: span is '1,030', which may be 1.03 or 1030"),
        ("1.25", "1,25", "line 2: there are 5 values for 4 columns"),
        ("3,40", "3,forty", "line 3: span is 'forty'"),
        ("3,40", '3,"40', "line 3: a quotation mark is never closed"),
        ("stress", "stres", "no column 'stress'. Did you mean 'stres'"),
        ("web,span", "Web [mm],Web [in]", "'web' may be"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(saved, old, new, message):
    with pytest.raises(es.EigenshapeError, match=message):
        read(saved(CLEAN.replace(old, new)))


def test_a_table_beyond_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(runs, "MAX_ROWS", 2)
    with pytest.raises(es.EigenshapeError, match="the limit is 2"):
        read(saved(CLEAN))


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_text_stays_text_and_comes_back(tmp_path, suffix):
    options = ["=1+1", "-x", "@a", "007", "a,b", "max"]
    space = Space({"kind": es.Choice(*options)})
    path = tmp_path / f"out{suffix}"
    write_table(path, ["kind", "mass"], [{"kind": kind, "mass": -1.5} for kind in options])
    if suffix == ".csv":
        assert not pd.read_csv(path)["kind"].str.match("[=@+-]").any()
    else:
        assert {cell.data_type for cell in openpyxl.load_workbook(path).active["A"]} == {"s"}
    found = read(path, space, Goals("mass", known=["kind"]))
    assert [(r.params["kind"], r.outputs) for r in found] == [(o, {"mass": -1.5}) for o in options]


def named(*names):
    header, *rows = CLEAN.splitlines()
    return f"name,{header}\n" + "".join(f"{n},{row}\n" for n, row in zip(names, rows, strict=True))


def test_rows_of_true_statistics_are_skipped(saved):
    below = "Min,2.5,40,0.5,-250\nMax:,4,1030.5,1.25,180\nAverage,3.17,373.5,0.88,-35\nMean,,,1,\n"
    assert digest(saved(named("a", "b", "c") + below)) == RIGHT


@pytest.mark.parametrize("number", ["", "7,"])
def test_statistics_may_be_rounded_abbreviated_or_by_group(saved, number):
    header, first, *others = named("a", "b", "c").splitlines()
    below = [
        "Avg.,3.5,45,0.5,-250",
        "Mean,3,374,0.9,-35",
        "Std. dev.,1,569,0.5,304",
        "Count,3,3,2,2",
    ]
    rows = [first, first.replace("a,", "Average,"), *others, *below]
    text = "".join(f"{number}{line}\n" for line in rows)
    assert digest(saved(f"{number and 'no,'}{header}\n{text}")) == RIGHT


def test_a_design_near_the_mean_of_the_others_is_not_taken_for_it(saved):
    text = "name,web,span,mass,stress\nlo,1,10,0.5,100\nhi,9,90,2,190\nmean,5,50,1.26,147\n"
    with pytest.raises(es.EigenshapeError, match=r"line 4.*give it another name"):
        read(saved(text))


@pytest.mark.parametrize("name", ["min", "Max", "mean"])
def test_a_design_that_is_named_like_a_statistic_is_not_lost(saved, name):
    with pytest.raises(es.EigenshapeError, match=r"line 2.*give it another name"):
        read(saved(named(name, "b", "c")))


@pytest.mark.parametrize("heading", ["name", "Variant", "Part no.", ""])
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "ids",
    [("#1", "#2", "#3"), ("baseline", "#1", "#2"), ("# 1", "# 2", "x")],
)
def test_a_hash_and_a_number_are_an_id(saved, heading, separator, ids):
    text = named(*ids).replace("name", heading).replace(",", separator)
    assert digest(saved(text)) == RIGHT


def test_ids_with_a_hash_are_kept_between_spaces_and_on_a_sheet(saved, tmp_path):
    text = named("#1", "#2", "#3").replace(",,", ",n/a,n/a")
    assert digest(saved(text.replace(",", " "))) == RIGHT
    assert digest(saved(text.replace("stress\n", "stress\n,mm,mm,kg,MPa\n"))) == RIGHT
    book = openpyxl.Workbook()
    for line in text.splitlines():
        book.active.append(line.split(",") + ["checked"] * line.startswith("#2"))
    book.save(tmp_path / "runs.xlsx")
    assert digest(tmp_path / "runs.xlsx") == RIGHT


@pytest.mark.parametrize("comment", ["# 2024-03-01, new mesh from here", "#2, see log"])
def test_prose_among_named_rows_is_skipped(saved, comment):
    assert digest(saved(named("a", "b", "c").replace("\nb,", f"\n{comment}\nb,"))) == RIGHT


@pytest.mark.parametrize("row", ["#2 3 40 2 100 rerun", "#2 3 40 2"])
def test_a_numbered_row_of_another_width_is_not_lost(saved, row):
    with pytest.raises(es.EigenshapeError, match=r"line 3.*values for 5 columns"):
        read(saved(f"name web span mass stress\n#1 2 30 1 100\n{row}\n#3 4 40 2 120\n"))


def test_an_option_may_start_with_a_hash(saved):
    space = Space({"screw": es.Choice("#4", "#6", "M3")})
    found = read(saved("screw,mass\n#4,1\nM3,2\n#6,3\n"), space, Goals("mass", known=["screw"]))
    assert [run.params["screw"] for run in found] == ["#4", "M3", "#6"]


@pytest.mark.parametrize(
    "ids", [("#1", "2", "3"), ("# DP 9", "DP 10", "DP 11"), ("%thin", "thick", "long")]
)
def test_a_row_that_is_commented_out_is_skipped(saved, ids):
    assert digest(saved(named(*ids))) == RIGHT[1:]


@pytest.mark.parametrize(
    "comment",
    [
        "#3,40,0.5,7",
        "# tried 3, then 4, in vain",
        "#2 failed, rerun it",
        "# mm,mm,kg,MPa",
        "# skipped runs 3, 4, 5",
    ],
)
def test_comments_between_rows_are_skipped(saved, comment):
    assert digest(saved(CLEAN.replace("\n3,", f"\n{comment}\n3,"))) == RIGHT


@pytest.mark.parametrize(
    "ids",
    [
        ("#A1", "#A2", "base"),
        ("! the best", "", ""),
        ("#1", "#2", "0"),
        ("#3mm web", "base", "thick web"),
        ("#2", "1a", "1b"),
        ("#1", "0", "base"),
    ],
)
def test_a_design_that_may_or_may_not_be_commented_out_is_refused(saved, ids):
    with pytest.raises(es.EigenshapeError, match=r"line 2.*starts like a comment"):
        read(saved(named(*ids)))
