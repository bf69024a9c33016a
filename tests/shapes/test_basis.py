import numpy as np
import pytest
from shapes.specimens import airfoil, box, circle, remeshed
from sklearn.decomposition import PCA

import eigenshape as es
from eigenshape.shapes import pca
from eigenshape.shapes.measures import area
from eigenshape.space import Space

BOUNDS = [(0.5, 1.5), (-1, 1), (0, 0.2)]


def disc(x):
    return circle(x[0], x[1:3])


def fit(outline=disc, bounds=BOUNDS, **options):
    return es.Eigenbasis.fit(outline, bounds, **{"samples": 60} | options)


def test_variances_are_mean_square_displacements():
    basis = fit(samples=2000)
    assert basis.feature_map.name == "contour"
    assert basis.variances == pytest.approx(np.array([4, 1, 0.04]) / 12, rel=0.06)
    assert basis.total_variance == pytest.approx(basis.variances.sum())


@pytest.mark.parametrize("count", [64, 800], ids=["whole", "iterated"])
def test_agrees_with_scikit_learn(count):
    def blob(x):
        return circle(count=count) * (1 + x[0] * x[1]) + [x[2], np.sin(3 * x[0])]

    basis = fit(blob, [(0, 1)] * 3)
    shapes = np.array([blob(u) for u in basis.sample_points])
    theirs = PCA(3, svd_solver="full").fit_transform(shapes.reshape(60, -1) / count**0.5)
    assert np.abs(basis.sample_coordinates) == pytest.approx(np.abs(theirs), abs=1e-6)
    assert basis.transform(shapes) == pytest.approx(basis.sample_coordinates, abs=1e-6)
    assert basis.inverse_transform(basis.transform(shapes)) == pytest.approx(shapes, abs=1e-6)


def test_a_wide_table_of_full_rank_has_its_leading_modes_right():
    rng = np.random.default_rng(0)
    rows = 1e4 + rng.normal(size=(300, 200)) / np.arange(1, 201) @ rng.normal(size=(200, 2000))
    table = pca.Table()
    for row in rows:
        table.append(row)
    found = pca.components(table, np.ones(2000), np.arange(2000)[None], 10)
    truth = np.linalg.svd(rows - rows.mean(axis=0), compute_uv=False) ** 2 / 300
    assert found.spectrum[:10] == pytest.approx(truth[:10], rel=1e-4)
    assert found.total == pytest.approx(truth.sum())


def test_node_density_does_not_choose_the_modes():
    def line(along):
        return lambda x: np.column_stack([along, x[0] * (1 - along) + 2 * x[1] * along])

    even, crowded = (fit(line(np.linspace(0, 1, 200) ** p), [(0, 0.01)] * 2) for p in (1, 4))
    assert crowded.variances == pytest.approx(even.variances, rel=1e-3)


def test_energies_of_a_wave_follow_its_frequency():
    angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
    basis = fit(lambda x: circle() + np.outer(np.cos(5 * angles), [x[0], 0]), [(-1e-4, 1e-4)])
    gain = 4 * np.sin(5 * np.pi / 64) ** 2
    assert basis.energies[:, 0, 0] == pytest.approx(64 * gain ** np.arange(3), rel=1e-3)


def test_truncation():
    assert [len(fit(explained=share).modes) for share in (0.5, 0.95, 0.9999)] == [1, 2, 3]
    assert len(fit(max_modes=2).modes) == 2
    assert len(fit(lambda x: circle(1 + x.sum()), [(0, 1)] * 5, explained=1).modes) == 1


@pytest.mark.parametrize("features", [None, "probes", "signed_distance", "indicator"])
def test_a_shape_that_never_changes_has_no_modes(features, tmp_path):
    basis = fit(lambda x: airfoil() + 1e3 / 3, features=features, samples=8)
    basis.save(tmp_path / "basis.npz")
    basis = es.Eigenbasis.load(tmp_path / "basis.npz")
    assert basis.variances.shape == (0,)
    assert basis.hidden.all()
    assert basis.transform([airfoil()]).shape == (1, 0)
    assert area(basis.shape([])) == pytest.approx(area(airfoil()), rel=0.05)


def test_hidden_parameters():
    bounds = {"r": (1, 2), "t": (0, 1), "alloy": es.Choice("a", "b"), "big": es.Choice(0, 1)}

    def outline(p):
        return circle(p["r"], (p["big"], 0))

    built = fit(outline, bounds)
    space = Space(bounds)
    pairs = ((u, outline(space.decode(u))) for u in built.sample_points)
    regressed = es.Eigenbasis.from_samples(pairs, space)
    assert built.hidden.tolist() == regressed.hidden.tolist() == [0, 1, 1, 1, 0, 0]
    assert regressed.variances == pytest.approx(built.variances)


def test_failed_builds_are_counted():
    def outline(x):
        if x[0] > 1:
            raise ValueError("fillet too large")
        return disc(x)

    basis = fit(outline)
    cause = "The shape function raised ValueError: fillet too large"
    assert basis.failures == {cause: len(basis.failed_points)}
    assert basis.sample_points[:, 0].max() < 0.5 < basis.failed_points[:, 0].min()


def test_a_fault_of_the_machine_stops_the_fit():
    def outline(x):
        raise es.EigenshapeError("No licence.")

    with pytest.raises(es.EigenshapeError, match=r"^No licence"):
        fit(outline)


def test_a_buffer_that_the_shape_function_reuses():
    buffer = circle()

    def outline(x):
        buffer[:] = disc(x)
        return buffer

    assert np.array_equal(fit(outline).variances, fit().variances)


def test_designs_of_the_user():
    line = [[r, r - 1, 0.1] for r in (1.7, 0.6, 0.9)]
    listed = fit(designs=line)
    assert listed.feature_map.name == "contour"
    assert listed.variances == pytest.approx([2 * np.var([0.6, 0.9, 1.7])])
    drawn = fit(designs=lambda rng: [1, rng.choice([-1, 1]), 0])
    assert drawn.variances == pytest.approx([1], rel=0.1)


@pytest.mark.parametrize("features", [None, "probes", "signed_distance", "indicator", np.ravel])
def test_a_saved_basis_is_the_same(features, tmp_path):
    basis = fit(features=features, samples=12)
    basis.save(tmp_path / "basis.npz")
    loaded = es.Eigenbasis.load(tmp_path / "basis.npz", features)
    assert np.array_equal(loaded.coordinates(circle(1.2)), basis.coordinates(circle(1.2)))
    assert np.array_equal(loaded.inverse_transform([0.1]), basis.inverse_transform([0.1]))
    assert repr(loaded) == repr(basis)


@pytest.mark.parametrize("features", [None, "probes", "signed_distance"])
def test_outward_motion(features):
    basis = fit(lambda x: circle(x[0])[::-1], [(0.9, 1.1)], features=features, samples=10)
    growth = (basis.coordinates(circle(1.05)[::-1]) - basis.coordinates(circle()[::-1]))[:1]
    assert growth @ basis.outward(circle()[::-1])[:1] == pytest.approx(np.full(64, 0.05), rel=0.05)


def test_a_mesh_with_matching_vertices():
    basis = fit(box, [(1, 2)] * 3)
    assert basis.feature_map.name == "contour"
    assert basis.shape(basis.coordinates(box((1, 2, 1.5)))).nodes == pytest.approx(
        box((1, 2, 1.5))[0]
    )


def test_nodes_that_stop_matching_late():
    def outline(x):
        return circle(x[0], count=200 if x[0] < 1.49 else 201)

    basis = fit(outline, BOUNDS[:1], designs=np.r_[np.linspace(0.5, 1.5, 50), 1, 0.7][:, None])
    assert basis.feature_map.name == "probes"
    assert np.abs(basis.sample_coordinates[:, 0]) == pytest.approx(
        np.abs(basis.sample_points[:, 0] - basis.sample_points.mean()), abs=1e-3
    )


def test_a_stray_shape_with_other_nodes_is_placed():
    stray = remeshed(disc([1.2, 0.5, 0.1]), np.random.default_rng(0))
    assert fit().coordinates(stray) == pytest.approx(
        fit().coordinates(disc([1.2, 0.5, 0.1])), abs=0.01
    )
    with pytest.raises(es.ShapeError, match="size changed"):
        fit(features="contour").coordinates(stray)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"outline": lambda x: disc(x) * (np.nan if x[0] > 1.2 else 1)}, "NaN"),
        ({"outline": lambda x: disc(x)[:, 0]}, "not a list of nodes"),
        ({"outline": lambda x: disc(x).T}, "Transpose"),
        ({"outline": lambda x: None}, "None is not a shape"),
        ({"outline": lambda x: 1 / 0}, "Only 0 of 60.*ZeroDivisionError"),
        ({"outline": lambda x: box() if x[0] > 1 else disc(x)}, "same kind"),
        (
            {"outline": lambda x: circle(count=9 + (x[0] > 1)), "features": "contour"},
            "size changed",
        ),
        ({"outline": circle()}, "must be a function"),
        ({"features": "sdf"}, "signed_distance"),
        ({"features": ["contour"]}, "name of a feature map"),
        ({"features": lambda nodes: nodes[nodes[:, 0] > 0]}, "must be the same"),
        ({"features": lambda nodes: nodes.area}, "AttributeError"),
        ({"samples": 1}, "samples"),
        ({"samples": 10**6}, "100,000"),
        ({"explained": 99}, "share of the variance"),
        ({"max_modes": 0}, "max_modes"),
        ({"designs": [[1, 0], [1, 1]]}, "needs 3 values"),
        ({"designs": lambda: 0}, "random generator"),
        ({"bounds": [(1, 0)]}, "reversed"),
        ({"outline": lambda x: circle(x[0], count=20_000), "samples": 30_000}, "over the limit"),
    ],
)
def test_mistakes_are_named(options, words):
    with pytest.raises(es.EigenshapeError, match=words):
        fit(**options)


def test_mistakes_after_the_fit(tmp_path):
    with pytest.raises(es.EigenshapeError, match="up to 3 numbers"):
        fit().inverse_transform(np.zeros(4))
    (tmp_path / "basis.npz").write_text("")
    with pytest.raises(es.EigenshapeError, match="Cannot read a basis"):
        es.Eigenbasis.load(tmp_path / "basis.npz")
