"""Each solver against a closed form, and each problem for the trait that it stands for."""

import os
import shutil
from contextlib import suppress

import numpy as np
import psutil
import pytest
from scipy.integrate import quad
from scipy.optimize import minimize
from scipy.special import jv, spherical_jn

from benchmarks.problems import (
    CASES,
    GROUPS,
    airfoils,
    analytic,
    awkward,
    hull,
    magnet,
    physics,
    plates,
    xfoil,
)
from benchmarks.problems.curves import ALONG

needs_xfoil = pytest.mark.skipif(
    not (shutil.which("xfoil") and shutil.which("cc")) and os.environ.get("CI") != "true",
    reason="XFOIL or a C compiler is missing",
)


def random_designs(case, count):
    return case.from_unit(np.random.default_rng(0).random((count, len(case.lower))))


def descend(case, start):
    bounds = np.c_[case.lower, case.upper]
    return minimize(lambda x: case.solve(x)["cost"], start, bounds=bounds, tol=1e-6)


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=name, marks=[needs_xfoil] if case is xfoil.CST20 else [])
        for name, case in CASES.items()
        if not case.can_fail
    ],
)
def test_goals_are_finite_across_the_box(case):
    for x in [case.baseline, case.lower, case.upper, *random_designs(case, 2)]:
        outcome = case.judge(x, case.solve(x))
        assert len(outcome.costs) == case.objective_count
        assert np.isfinite(outcome.costs + outcome.excesses).all()


def test_a_third_of_our_own_problems_are_set_aside():
    assert len(GROUPS["set_aside"]) >= len(GROUPS["set_aside"] + GROUPS["tuning"]) / 3


def test_naca_2412_is_near_xfoil():
    aero = airfoils.polar(airfoils.FFD_BASE, 2.0, 1e6)
    assert aero == pytest.approx({"cl": 0.4496, "cd": 0.00578, "cm": -0.0481}, rel=0.06)


def test_airfoil_limits_are_judged_by_sign():
    case = airfoils.NACA22_LIMITS
    outcome = case.judge(case.baseline, {"cd": 70.0, "cl": 1.0, "cm": -0.1})
    assert outcome.excesses == pytest.approx([-0.1, 0.02, -0.01], abs=2e-4)
    assert not outcome.feasible


def test_a_round_hole_has_kirschs_stress():
    # 3 * 2 - 1 in an endless plate; this one is finite, and stresses are means over cells.
    assert plates.hole30_stress(np.r_[1, 1, np.zeros(28)]).max() == pytest.approx(5, rel=0.07)


def test_an_even_bracket_bends_as_a_beam():
    moment, height = 4 - plates.SPAN[24:26].mean(), 0.6
    bending = moment * (7 / 8 * height / 2) / (height**3 / 12)
    assert plates.bracket24_stress(np.full(24, 0.3))[24, 0] == pytest.approx(bending, rel=0.03)
    assert plates.bracket24_measures(np.full(24, 0.3)) == {"mass": pytest.approx(4 * height)}


def test_a_third_of_the_duct_box_chokes_and_none_beats_the_optimum():
    found = [analytic.choke16_solve(x) for x in random_designs(analytic.CHOKE16, 1500)]
    assert found.count(None) / len(found) == pytest.approx(1 / 3, abs=0.03)
    assert min(each["perimeter"] for each in found if each) > analytic.CHOKE16.optimum


def test_the_ducts_optimum_is_in_the_box_on_the_edge_of_choking():
    sides = len(analytic.ANGLE)
    radius = np.sqrt(2 * analytic.CHOKE_AREA / sides / np.sin(2 * np.pi / sides))
    x = np.r_[radius, radius, -0.05 * np.cos(3 * analytic.LOBE_ANGLES)]
    assert np.all((analytic.CHOKE16.lower <= x) & (x <= analytic.CHOKE16.upper))
    assert analytic.choke16_solve(x * 0.9999) is None
    perimeter = analytic.choke16_solve(x * 1.0001)["perimeter"]
    assert perimeter == pytest.approx(analytic.CHOKE16.optimum, rel=2e-4)


def test_columns_reach_eulers_and_clausens_loads():
    case = physics.COLUMN20
    assert physics.column20_cost(case.baseline) == pytest.approx(-1, rel=1e-3)
    assert descend(case, case.baseline).fun == pytest.approx(-4 / 3, rel=5e-3)


def test_a_straight_pipe_reflects_what_its_mouth_does():
    k = np.array([5.0, 20.0])
    pipe = np.c_[ALONG, np.full_like(ALONG, 0.1)]
    assert physics.reflection(pipe, k) == pytest.approx(1 / (1 + 4 * (0.1 * k) ** 2))


def test_an_even_fin_follows_the_tanh_law():
    thickness, conductivity, film = 1e-3, 200, 30
    rate = np.sqrt(2 * film / conductivity / thickness)
    exact = conductivity * thickness * rate * np.tanh(rate * physics.FIN_LENGTH)
    half = np.full_like(ALONG, thickness / 2)
    assert physics.fin_conductance(half, conductivity, film) == pytest.approx(exact, rel=1e-4)


def test_what_the_fins_shape_hides_matters_most():
    case = physics.FIN20
    shown = np.arange(20) < 16
    designs = random_designs(case, 100)
    spreads = [
        np.std([physics.fin20_cost(x) for x in np.where(varied, designs, case.baseline)])
        for varied in (shown, ~shown)
    ]
    assert spreads[1] > 3 * spreads[0]
    assert np.array_equal(case.shape(np.where(shown, case.baseline, 0)), case.shape(case.baseline))


def test_a_cycloid_takes_pi_and_the_slides_map_is_nonlinear():
    turn = np.pi * ALONG
    cycloid = np.c_[turn - np.sin(turn), np.cos(turn) - 1]
    assert physics.descent_time(cycloid) == pytest.approx(np.pi, rel=1e-3)

    designs = random_designs(physics.SLIDE24, 500)
    shapes = np.array([physics.slide24_shape(x).ravel() for x in designs])
    unexplained = np.linalg.lstsq(np.c_[designs, np.ones(500)], shapes)[1].sum()
    assert unexplained / (500 * shapes.var(axis=0).sum()) > 0.1


def test_a_sine_grating_follows_bessel_and_the_best_is_a_saw():
    sine = np.c_[ALONG, 0.2 * np.sin(2 * np.pi * ALONG)]
    assert physics.efficiency(sine, 3) == pytest.approx(jv(3, 0.8 * np.pi) ** 2, rel=5e-3)
    saw = (np.arange(24) % 8 - 3.5) / 16
    assert physics.grating24_cost(saw) < -0.75


def test_wigleys_hull_has_michells_drag():
    def spectrum(t):
        # The hull is separable, so its amplitudes have closed forms.
        along, down = np.cosh(t) / hull.FROUDE**2 / 2, np.cosh(t) ** 2 / hull.FROUDE**2
        a = down * hull.DRAUGHT
        depthwise = (1 - 2 / a**2 + 2 * np.exp(-a) * (1 / a + 1 / a**2)) / down
        return (2 * hull.BEAM * spherical_jn(1, along) * depthwise * np.cosh(t)) ** 2

    exact = 4 / np.pi / hull.FROUDE**4 * quad(spectrum, 0, 4, limit=500)[0]
    assert hull.wave_drag(hull.WIGLEY) == pytest.approx(exact, rel=0.03)


def test_every_hull_displaces_the_same():
    for x in random_designs(hull.HULL32, 3):
        mesh = hull.hull32_shape(x)
        half = np.sum(mesh.triangles_center[:, 1] * mesh.face_normals[:, 1] * mesh.area_faces)
        assert 2 * half == pytest.approx(4 / 9 * hull.BEAM * hull.DRAUGHT, rel=0.01)


def test_a_wedge_bears_the_textbook_load_and_the_scored_pad_hardly_any():
    wedge = 6 * (np.log(2) - 2 / 3)
    assert awkward.bearing_load(2 - ALONG) == pytest.approx(wedge, rel=1e-3)
    assert -awkward.bearing22_cost(awkward.BEARING22.baseline) < wedge / 10


def test_a_circular_ray_in_a_linear_gradient_takes_the_textbook_time():
    angle = np.pi / 4 * (2 * ALONG - 1)
    arc = np.sqrt(2) * np.c_[np.sin(angle), -np.cos(angle)]
    assert awkward.travel_time(arc, np.negative) == pytest.approx(2 * np.arcsinh(1), rel=1e-4)


def test_the_ray_has_three_basins_and_the_baselines_is_the_worst():
    near, above, below = (descend(awkward.RAY20, np.r_[s, np.zeros(19)]) for s in (0, 0.55, -0.75))
    assert below.fun + 0.1 < above.fun < near.fun - 0.1
    assert below.x[0] < -0.6 < 0 < near.x[0] < 0.2


def test_butterworths_elements_are_in_the_box_and_the_lid_changes_nothing():
    case = awkward.FILTER20
    elements = np.log(2 * np.sin(np.pi * (np.arange(awkward.ORDER) + 0.5) / awkward.ORDER))
    for x in random_designs(case, 3):
        best = np.clip(np.r_[elements, x[awkward.ORDER :]], case.lower, case.upper)
        assert awkward.filter20_cost(best) == pytest.approx(0, abs=1e-12)
        assert np.array_equal(case.shape(best), case.shape(x))


def test_round_poles_have_the_field_of_two_line_charges():
    radius, height = 20, 45
    circle = 1j * height - 1j * radius * np.exp(1j * np.pi * ALONG)
    focus, z = np.sqrt(height**2 - radius**2), magnet.GOOD_FIELD_RIM
    exact = (1 / (z - 1j * focus) - 1 / (z + 1j * focus)).conj() / np.arccosh(height / radius)
    assert magnet.gap_field(circle, z) == pytest.approx(exact, rel=1e-3)


def test_the_field_is_even_deep_between_flat_poles():
    outline = magnet.whole_outline(magnet.pole18_shape(magnet.POLE18.baseline))
    field = magnet.gap_field(outline, np.array([0, 10 + 15j]))
    assert field == pytest.approx(-1j / magnet.HALF_GAP, rel=1e-3)


def test_every_cst_airfoil_is_as_thick_and_its_sides_never_cross():
    for x in [xfoil.CST20.lower, xfoil.CST20.upper, *random_designs(xfoil.CST20, 20)]:
        height = xfoil.cst20_shape(x)[:, 1]
        thickness = (height - height[::-1])[:80]
        assert thickness.max() == pytest.approx(0.15)
        assert thickness.min() > 0


@needs_xfoil
def test_xfoils_drag_repeats_and_is_near_neuralfoils():
    x = xfoil.CST20.baseline
    polars = [airfoils.polar(xfoil.cst20_shape(x), alpha, 1e6) for alpha in (2, 2.5, 3)]
    cd = np.interp(xfoil.LIFT, [each["cl"] for each in polars], [each["cd"] for each in polars])
    assert xfoil.cst20_cost(x) == xfoil.cst20_cost(x) == pytest.approx(1e4 * cd, rel=0.03)


def pretend_xfoil(folder, monkeypatch, script):
    (folder / "xfoil").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "xfoil").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))


def test_a_run_without_a_polar_has_a_poor_cost(tmp_path, monkeypatch):
    pretend_xfoil(tmp_path, monkeypatch, "exit 0")
    assert xfoil.cst20_cost(xfoil.CST20.baseline) == xfoil.FAILED_DRAG


def test_a_run_that_hangs_is_ended_and_has_a_poor_cost(tmp_path, monkeypatch):
    pretend_xfoil(tmp_path, monkeypatch, f"echo $$ > {tmp_path}/pid; exec /bin/sleep 60")
    monkeypatch.setattr(xfoil, "SECONDS_A_RUN", 2)
    assert xfoil.cst20_cost(xfoil.CST20.baseline) == xfoil.FAILED_DRAG
    with suppress(psutil.NoSuchProcess):
        hung = psutil.Process(int((tmp_path / "pid").read_text()))
        psutil.wait_procs([hung], timeout=2)
        assert hung.status() == psutil.STATUS_ZOMBIE


def test_a_missing_xfoil_is_an_error_and_no_cost(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(RuntimeError, match="not on the PATH"):
        xfoil.cst20_cost(xfoil.CST20.baseline)
