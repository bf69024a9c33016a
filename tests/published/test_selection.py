import numpy as np
import pytest
from scipy.optimize import minimize

from eigenshape.gp.kernels import matern52
from eigenshape.gp.posterior import Posterior
from eigenshape.gp.selection import additive, anisotropic, krige, select


class TensorMatern:
    """DiceKriging's kernel: a product over the columns, whose ranges are theta."""

    def correlation(self, ranges, a, b):
        return matern52(((a[:, None] - b) / ranges) ** 2)[0].prod(axis=2)

    def gram(self, x):
        return lambda ranges: (self.correlation(ranges, x, x), None)

    def cross(self, ranges, data):
        return lambda x: (self.correlation(ranges, x, data), np.ones(len(x)), None)


def test_kriging_reproduces_dicekriging():
    """The values are those of DiceKriging 1.6.0's tests on the Branin function."""
    x = np.array([(a, b) for b in np.linspace(0, 1, 4) for a in np.linspace(0, 1, 4)])
    a, b = 15 * x[:, 0] - 5, 15 * x[:, 1]
    y = (b - 5 / (4 * np.pi**2) * a**2 + 5 / np.pi * a - 6) ** 2
    y += 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10
    kernel, ranges = TensorMatern(), np.array([0.8254355, 2.0])
    posterior = Posterior(kernel, ranges, x, y[:, None], np.zeros(16))
    assert posterior.constant[0] == pytest.approx(306.5783, abs=1e-3)
    # DiceKriging divides by n, where the restricted likelihood has n - 1.
    assert posterior.variance[0] * 15 / 16 == pytest.approx(145556.6, rel=1e-6)

    # It also holds the trend when it leaves a point out. A prediction is affine in the trend.
    def with_trend_held(left_out):
        kept = np.arange(16) != left_out
        others = Posterior(kernel, ranges, x[kept], y[kept, None], np.zeros(15))
        free = others.predict(x[[left_out]]).mean[0, 0]
        assert posterior.leave_one_out()[0][left_out, 0] == pytest.approx(free, rel=1e-7)
        weights = np.linalg.solve(
            kernel.correlation(ranges, x[kept], x[kept]),
            kernel.correlation(ranges, x[kept], x[[left_out]]),
        )
        return free + (1 - weights.sum()) * (posterior.constant - others.constant)[0]

    assert with_trend_held(0) == pytest.approx(286.993257, abs=1e-4)
    assert with_trend_held(1) == pytest.approx(61.193320, abs=1e-4)


def data(seed, count=50):
    x = np.random.default_rng(seed).random((count, 10))
    return x, np.sin(4 * x[:, 2]) + 3 * (x[:, 7] - 0.4) ** 2


@pytest.mark.parametrize("seed", range(4))
def test_selection_finds_the_inputs_that_matter_in_any_units(seed):
    x, y = data(seed)
    assert np.flatnonzero(select(x, y).active).tolist() == [2, 7]
    rescaled = select(5 + x * np.logspace(-2, 3, 10), 1e6 * y - 4)
    assert np.flatnonzero(rescaled.active).tolist() == [2, 7]


def test_selection_maximises_the_penalised_likelihood():
    x = np.random.default_rng(0).random((25, 2))
    y = np.sin(5 * x[:, 0]) + np.cos(3 * x[:, 1])

    def loss(log_lengths):
        scaled = x / np.ptp(x, axis=0) / np.exp(log_lengths)
        r = np.sqrt(5) * np.linalg.norm(scaled[:, None] - scaled, axis=2)
        gram = (1 + r + r**2 / 3) * np.exp(-r) + np.exp(-20) * np.eye(25)
        ones = np.linalg.solve(gram, np.ones(25))
        residuals = y - ones @ y / ones.sum()
        misfit = 24 * np.log(residuals @ np.linalg.solve(gram, residuals))
        value = (misfit + np.linalg.slogdet(gram)[1] + np.log(ones.sum())) / 2
        return value + 25 / 2 * np.exp(-log_lengths).sum()

    best = minimize(loss, [0, 0], method="Nelder-Mead")
    assert select(x, y).lengths == pytest.approx(np.exp(best.x), rel=0.05)


def test_a_larger_penalty_lengthens_and_a_ratio_of_one_keeps_one():
    x, y = data(0)
    assert (1 / select(x, y, 100).lengths).sum() < (1 / select(x, y, 1).lengths).sum() / 2
    assert select(x, y, ratio=1).active.sum() == 1


def test_the_additive_process_learns_what_the_active_inputs_miss():
    x, y = data(0, 260)
    y = y + 0.2 * x.sum(axis=1)
    active = np.isin(np.arange(10), [2, 7])
    fits = [krige(build(x[:60], active), x[:60], y[:60]) for build in (anisotropic, additive)]
    alone, added = (np.std(fit.predict(x[60:]).mean[:, 0] - y[60:]) for fit in fits)
    assert added < alone / 5
