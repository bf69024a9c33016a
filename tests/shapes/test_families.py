import numpy as np
import pytest
from shapes.specimens import airfoil, box, circle, ellipsoid, remeshed

import eigenshape as es
from eigenshape.shapes.measures import area, thickness, volume


def only(family, **values):
    return family(dict.fromkeys(family.parameters, 0.0) | values)


@pytest.mark.parametrize("kind", [es.CST, es.HicksHenne, es.FFD])
def test_zero_gives_the_baseline_file(kind, tmp_path):
    es.write_shape(tmp_path / "wing.dat", airfoil())
    family = kind(tmp_path / "wing.dat")
    assert np.array_equal(family(np.zeros(len(family.bounds))), airfoil())
    assert {p.baseline for p in family.parameters.values()} == {0}


@pytest.mark.parametrize("kind", [es.CST, es.HicksHenne])
@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)])
def test_a_parameter_is_its_greatest_outward_displacement(kind, order):
    baseline = 200 * airfoil(count=201) + [30, 5]
    family = kind(baseline[order], count=5)
    for name, sign in [("upper_2", 1), ("lower_5", -1)]:
        moved = only(family, **{name: 0.004}) - baseline
        assert (sign * moved[:, 1]).max() == pytest.approx(0.8, rel=1e-3)
        assert np.abs(moved[[0, 200, -1]]).max() < 1e-12
        assert not moved[:, 0].any()
        assert not (moved[200:] if sign > 0 else moved[:200]).any()


def test_one_cst_term_is_the_class_function():
    x, lift = airfoil()[:41, 0], only(es.CST(airfoil(), count=1), upper_1=0.01) - airfoil()
    assert lift[:41, 1] == pytest.approx(0.01 * np.sqrt(x) * (1 - x) / (2 / 27**0.5), abs=1e-8)


def test_hicks_henne_peaks_are_evenly_spaced():
    baseline = airfoil(count=401)
    lift = only(es.HicksHenne(baseline, count=3), upper_1=0.01) - baseline
    assert baseline[lift[:, 1].argmax(), 0] == pytest.approx(0.25, abs=0.003)


def test_an_airfoil_from_a_drawing_may_start_anywhere():
    family = es.CST(np.roll(airfoil(), 20, axis=0))
    assert only(family) == pytest.approx(airfoil())


def test_ffd_reproduces_an_affine_map():
    family = es.FFD(box((2, 1, 1)), lattice=(3, 2, 2), axes="x")
    stretched = family({name: 0.05 * (int(name[2]) - 1) for name in family.parameters})
    assert len(family.bounds) == 12
    assert volume(stretched) == pytest.approx(2.2)


def test_ffd_in_a_box_leaves_the_rest_and_tears_nothing():
    line = np.column_stack([np.linspace(0, 2, 201), np.zeros(201)])
    family = es.FFD(line, lattice=(4, 2), axes="y", box=[(1, -1), (2, 1)])
    heights = family(np.full(len(family.bounds), 0.1))[:, 1]
    assert "y_1_1" not in family.parameters
    assert heights == pytest.approx(0.2 * (1 - (1 - np.clip(line[:, 0] - 1, 0, 1)) ** 3))


def test_ffd_keeps_labels():
    shape = only(es.FFD({"iron": circle(2), "magnet": circle(1)}), x_2_2=0.1)
    assert shape.labels == ["iron", "magnet"]


def test_a_library_of_airfoils_spans_its_members(tmp_path):
    rng = np.random.default_rng(0)
    for index in range(20):
        nodes = airfoil(rng.uniform(0, 0.05), rng.uniform(0.08, 0.16), rng.integers(40, 90))
        es.write_shape(tmp_path / f"{index}.dat", nodes)
    (tmp_path / "notes.txt").write_text("From the archive")
    family = es.Library(tmp_path, count=2)
    result = es.minimize(
        lambda x: (thickness(family(x)) - 0.1) ** 2, family.bounds, shape=family, budget=16
    )
    assert thickness(family(result.x)) == pytest.approx(0.1, abs=1e-3)
    assert family.basis.variances.sum() > 0.9999 * family.basis.total_variance


def test_a_library_does_not_overlook_shapes_in_another_format(tmp_path):
    for radius in (1, 2, 3):
        es.write_shape(tmp_path / f"{radius}.csv", circle(radius))
    es.write_shape(tmp_path / "1.dxf", circle(1))
    assert len(es.Library(tmp_path, count=1).basis.sample_coordinates) == 3
    es.write_shape(tmp_path / "4.txt", circle(4))
    with pytest.raises(es.EigenshapeError, match=r"4\.txt may be one too"):
        es.Library(tmp_path, count=1)


def test_tables_beside_a_library_are_not_taken_for_its_shapes(tmp_path):
    for index in range(3):
        es.write_shape(tmp_path / f"{index}.dat", airfoil(0.02 * index, 0.12, 60))
    (tmp_path / "polar.csv").write_text("alpha,cl,cd\n0,0.2,0.01\n2,0.4,0.011\n4,0.6,0.013\n")
    assert len(es.Library(tmp_path, count=1).basis.sample_coordinates) == 3
    for index in range(3):
        es.write_shape(tmp_path / f"{index}.csv", circle(1 + index))
    with pytest.raises(es.EigenshapeError, match=r"0\.dat may be one too"):
        es.Library(tmp_path, count=1)


def test_a_library_needs_no_matching_nodes():
    rng = np.random.default_rng(0)
    radii = np.linspace(0.8, 1.2, 9)
    family = es.Library([remeshed(circle(r, count=400), rng) for r in radii], count=1)
    areas = sorted(area(family([x])) for x in (-1, 1))
    assert areas == pytest.approx(np.pi * (1 + np.array([-1, 1]) * radii.std()) ** 2, rel=0.01)
    solids = es.Library([ellipsoid([r, 1, 1], rng) for r in radii], count=1)
    assert volume(solids([0])) == pytest.approx(4.15, rel=0.02)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: es.CST(circle()), "needs one airfoil"),
        (lambda: es.CST(airfoil(), count=0), "count"),
        (lambda: es.HicksHenne(airfoil(), reach=-1), "positive"),
        (lambda: es.CST(airfoil())([0.0]), "takes 16 values"),
        (lambda: es.CST(airfoil())({"upper_1": 0}), "no 'upper_2'"),
        (lambda: es.FFD(circle(), lattice=(3, 3, 3)), "each of x, y"),
        (lambda: es.FFD(circle(), axes="z"), "letters xy"),
        (lambda: es.FFD(circle(), box=[(5, 5), (6, 6)]), "holds 0"),
        (lambda: es.FFD(circle(), box=[(1, 1), (0, 0)]), "lower and an upper"),
        (lambda: es.FFD(box(), lattice=(20, 20, 20)), "1 to 1,000"),
        (lambda: es.Library([circle()] * 3), "all the same"),
        (lambda: es.Library("nowhere"), "no folder"),
    ],
)
def test_mistakes_are_named(make, words):
    with pytest.raises(es.EigenshapeError, match=words):
        make()
