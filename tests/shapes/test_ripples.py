import numpy as np
import pytest

import eigenshape as es

ALONG = np.linspace(0, 1, 81)
WAVES = np.sin(np.pi * np.outer(ALONG, np.arange(1, 17)))
BOUNDS = [(-0.02, 0.02)] * 16
ARCH = 0.8 * ALONG * (1 - ALONG)


def basis_around(heights):
    return es.Eigenbasis.fit(lambda x: np.c_[ALONG, heights + WAVES @ x], BOUNDS, samples=400)


@pytest.mark.parametrize("wave", [11, 15])
def test_ripples_are_ironed_out_of_an_arch(wave):
    basis = basis_around(ARCH + 0.012 * WAVES[:, wave])
    assert basis.inverse_transform(basis.ironed)[:, 1] == pytest.approx(ARCH, abs=0.003)


@pytest.mark.parametrize(
    "heights",
    [0 * ALONG, ARCH, np.abs(ALONG - 0.5), np.sqrt(ALONG), 0.3 * WAVES[:, 13]],
    ids=["flat", "arch", "corner", "nose", "corrugation beyond the parameters' reach"],
)
def test_what_is_meant_is_no_ripple(heights):
    assert basis_around(heights).ironed is None
