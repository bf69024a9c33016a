import pytest

import eigenshape as es
from eigenshape.formats.dakota import parameters_text
from eigenshape.formats.deck import fill

OPENFOAM = """\
# Force coefficients
# magUInf : 2.0e+01
# Time  \tCm  \tCd(f)\tCd  \tCl
1       \t0.1 \t0.2  \t0.5 \t1.0
2       \t0.1 \t0.2  \t0.3 \t0.8
3       \t0.1 \t0.2  \t0.1 \t0.9
"""
SU2 = '"Inner_Iter",  "rms[Rho]"  ,  "CL"  ,  "CD"\n 0, -2.0, 1.0, 0.5\n 1, -7.0, 0.9, 0.1\n'
POLAR = """\
       XFOIL         Version 6.99
 Calculated polar for: CD 12
 xtrf =   1.000 (top)        1.000 (bottom)
 Mach =   0.000     Re =     1.000 e 6     Ncrit =   9.000

   alpha    CL        CD       CDp
  ------ -------- --------- ---------
   2.000   0.4500   0.00580   0.00050
   5.000   0.8001   0.00770   0.00120
   5.000   0.8100   0.00790   0.00130
"""


@pytest.fixture
def read(tmp_path):
    def written_and_read(reader, text):
        (tmp_path / reader.file).write_text(text)
        return reader.read(tmp_path)

    return written_and_read


@pytest.mark.parametrize("text", [OPENFOAM, SU2, OPENFOAM + OPENFOAM, SU2 + SU2])
def test_the_last_row_by_name_even_after_a_restart(read, text):
    assert read(es.TableResult("f", ["cd", "cl"]), text) == {"cd": 0.1, "cl": 0.9}


def test_a_case_may_be_called_by_a_hash_and_a_number(read):
    assert read(es.TableResult("f", ["cd"]), "load,cd\nbase,0.9\n#1,0.5\n") == {"cd": 0.5}


def test_the_mean_of_the_last_rows_or_a_whole_column(read):
    assert read(es.TableResult("f", {"drag": "Cd"}, last=2), OPENFOAM) == {"drag": 0.2}
    assert read(es.TableResult("f", ["Cd"], every=True), OPENFOAM) == {"Cd": [0.5, 0.3, 0.1]}


def test_the_row_that_matches_a_value(read):
    reader = es.TableResult("f", ["cd"], where={"CL": 0.8}, tolerance=1e-3)
    assert read(reader, POLAR) == {"cd": 0.0077}


@pytest.mark.parametrize(
    ("options", "text", "message"),
    [
        ({}, "", "left f empty"),
        ({}, OPENFOAM + "4 \t0.1 \t0.2 \t0.0", "cut short"),
        ({}, SU2 + " 2, nan, nan, nan\n", "not a finite number"),
        ({}, POLAR.partition("   2.000")[0], "no rows"),
        ({"last": 4}, OPENFOAM, "3 rows, but 4 are needed"),
        ({"where": {"alpha": 3}}, POLAR, "no rows with alpha = 3"),
        ({"where": {"alpha": 5}}, POLAR, "2 rows .* differ in cd"),
    ],
)
def test_an_unfinished_table_is_a_failure(read, options, text, message):
    with pytest.raises(es.EigenshapeError, match=message):
        read(es.TableResult("f", ["cd"], **options), text)


def test_a_pattern_takes_the_last_match(read):
    log = "Drag = 0.5\nDrag = 1.25D-02, lift: -0.4\n"
    reader = es.PatternResult("f", {"cd": "Drag =", "cl": r"lift: (\S+)"})
    assert read(reader, log) == {"cd": 0.0125, "cl": -0.4}


@pytest.mark.parametrize("text", ["Drag 1.5e-3", "Drag -1.5"])
def test_a_pattern_that_cuts_a_number_is_refused(read, text):
    with pytest.raises(es.EigenshapeError, match="only part of a number"):
        read(es.PatternResult("f", {"cd": r"Drag.*?([\d.]+)"}), text)


def test_stray_bytes_in_a_log_cost_no_result(tmp_path):
    (tmp_path / "f").write_bytes(b"case \x81\xff\x00\nDrag = 0.5\n")
    assert es.PatternResult("f", {"cd": "Drag"}).read(tmp_path) == {"cd": 0.5}


def test_json_with_numbers_in_quotes(read):
    text = '{"cd": "0.03", "field": [[1], [2]], "mesh": "fine"}'
    assert read(es.JsonResult(), text) == {"cd": 0.03, "field": [1, 2], "mesh": "fine"}
    with pytest.raises(es.EigenshapeError, match="cut short"):
        read(es.JsonResult(), text[:-5])


@pytest.mark.parametrize(
    "text",
    [
        "1.5\n250\n",
        "1.5 f 2.5e2 c1",
        "250 stress\n1.5 mass\n",
        "1.5D0 mass\n250 stress\n[ 1 2 ]\n[3 4]\n[[ 1 0 0 1 ]]\n",
        '{"functions": {"stress": 250, "mass": 1.5}}',
    ],
)
def test_dakotas_results(read, text):
    assert read(es.DakotaResult(["mass", "stress"]), text) == {"mass": 1.5, "stress": 250}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("FAIL\n", "reports a failure"),
        ("1.5 mass\n", "1 values, but 2"),
        ("nan\n1\n", "not a finite number"),
        ("250 stress\n1.5 f\n", "out of order"),
    ],
)
def test_dakotas_failures(read, text, message):
    with pytest.raises(es.EigenshapeError, match=message):
        read(es.DakotaResult(["mass", "stress"]), text)


def test_the_parameters_file_is_what_dakota_writes():
    # Dakota 6.16 writes these lines, each after 20 spaces, for the same design.
    standard = """\
                      3 variables
 -2.500000000000000e-07 x
                      3 ribs
                   ti 6 alloy
                      1 functions
                      1 ASV_1:mass
                      1 derivative_variables
                      1 DVV_1:x
                      0 analysis_components
                      1 eval_id
                      0 metadata"""
    aprepro = """\
{ DAKOTA_VARS     =                      3 }
{ x               = -2.500000000000000e-07 }
{ ribs            =                      3 }
{ alloy           =                      "ti 6" }
{ DAKOTA_FNS      =                      1 }
{ ASV_1:mass      =                      1 }
{ DAKOTA_DER_VARS =                      1 }
{ DVV_1:x         =                      1 }
{ DAKOTA_AN_COMPS =                      0 }
{ DAKOTA_EVAL_ID  =                      1 }
{ DAKOTA_METADATA =                      0 }"""
    design = {"x": -2.5e-7, "ribs": 3, "alloy": "ti 6"}
    for expected in (standard, aprepro):
        text = parameters_text(design, ["mass"], 1, aprepro=expected is aprepro)
        assert text.splitlines() == [" " * 20 + line for line in expected.splitlines()]


def test_the_parameters_file_loses_no_digit():
    assert float(parameters_text({"x": 0.1 + 0.2}, ["f"], 1).split()[2]) == 0.1 + 0.2


def test_a_deck_keeps_its_own_braces():
    deck = "inlet { value {{u}}; }\nGRID{{ t:8.3f }}"
    assert (
        fill(deck, {"u": 0.1 + 0.2, "t": 2}) == "inlet { value 0.30000000000000004; }\nGRID   2.000"
    )


@pytest.mark.parametrize(
    ("deck", "message"), [("{{t:4.3f}}", "too wide"), ("{{T}}", "Did you mean 't'")]
)
def test_a_wrong_placeholder_is_refused(deck, message):
    with pytest.raises(es.EigenshapeError, match=message):
        fill(deck, {"t": 2.0})


def test_a_solver_never_groups_thousands_with_a_point(tmp_path):
    (tmp_path / "out.csv").write_text("step;cl\n1;1.212\n")
    assert es.TableResult("out.csv", ["cl"]).read(tmp_path) == {"cl": 1.212}
