import itertools

import numpy as np
import pytest
from shapes.specimens import circle

import eigenshape as es

BOUNDS = [(0.1, 0.3), (0, 1), (0, 1), (0.1, 0.4), (1, 2), (0, 1), (0.1, 0.3), (0, 3), (0, 2)]


def discs(x, count=16):
    return [circle(r, (s, t), count) for r, s, t in np.reshape(x, (3, 3))]


@pytest.mark.parametrize("count", [16, 300], ids=["whole", "iterated"])
def test_symmetries_take_coordinates_to_those_of_another_order(count):
    basis = es.Eigenbasis.fit(
        lambda x: discs(x, count), BOUNDS, samples=40, interchangeable=[0, 1, 2]
    )
    shape = discs(np.random.default_rng(0).uniform(0.1, 1, 9), count)
    truth = basis.transform(list(map(list, itertools.permutations(shape))))
    found = basis.symmetries @ basis.coordinates(shape)
    assert np.linalg.norm(truth[:, None] - found, axis=2).min(axis=1).max() < 1e-6
    assert np.array_equal(basis.symmetries[0], np.eye(9))
    assert len(basis.sample_coordinates) == 40


@pytest.mark.parametrize("most", range(1, 9))
def test_truncation_keeps_the_basis_closed(most):
    basis = es.Eigenbasis.fit(discs, BOUNDS, samples=30, interchangeable=[0, 1, 2], max_modes=most)
    for matrix in basis.symmetries:
        assert matrix @ matrix.T == pytest.approx(np.eye(len(matrix)), abs=1e-9)
        assert matrix @ basis.energies[1] @ matrix.T == pytest.approx(basis.energies[1], abs=1e-8)


@pytest.mark.parametrize("features", [None, "signed_distance", "probes"])
def test_labels_may_be_interchangeable(features):
    def labelled(x):
        return dict(zip("abc", discs(x), strict=True))

    basis = es.Eigenbasis.fit(labelled, BOUNDS, features, 12, interchangeable=[["a", "c"]])
    shape = labelled(np.mean(BOUNDS, axis=1))
    swapped = {"a": shape["c"], "b": shape["b"], "c": shape["a"]}
    assert len(basis.symmetries) == (1 if features else 2)
    assert basis.symmetries[-1] @ basis.coordinates(shape) == pytest.approx(
        basis.coordinates(swapped), abs=1e-8
    )


@pytest.mark.parametrize(
    ("outline", "parts", "words"),
    [
        (discs, [0, 3], "include no 3"),
        (discs, [0, 0], "none twice"),
        (discs, "all", "by index or label"),
        (lambda x: [circle(x[0]), circle(count=9)], [0, 1], "same number of nodes"),
        (lambda x: [circle(x[0])] * 7, range(7), "limit is 720"),
    ],
)
def test_mistakes_are_named(outline, parts, words):
    with pytest.raises(es.EigenshapeError, match=words):
        es.Eigenbasis.fit(outline, BOUNDS, samples=30, interchangeable=parts)
