"""Yes or no as the sign of a Gaussian process, by expectation propagation."""

import numpy as np
import scipy

from eigenshape.arrays import Array, Mask
from eigenshape.gp.kernels import Kernel
from eigenshape.gp.posterior import Posterior

SWEEPS = 15
DAMPING = 0.6


def classify(
    kernel: Kernel, theta: Array, x: Array, labels: Mask, blur: float
) -> tuple[Posterior, float]:
    """The latent process, and the labels' leave-one-out log probability. Both labels must occur.

    A label is true where the process plus noise of variance `blur` is positive. Each one is
    replaced by the noisy observation that has the same effect on the mean and the variance.
    """
    signs = np.where(labels, 1.0, -1.0)
    precision, shift = np.ones(len(x)), signs.copy()
    for _ in range(SWEEPS):
        posterior = Posterior(kernel, theta, x, (shift / precision)[:, None], 1 / precision)
        means, spreads = posterior.leave_one_out()
        mean, variance = means[:, 0], np.maximum(spreads - 1 / precision, 1e-12)
        deviation = np.sqrt(variance + blur)
        margin = signs * mean / deviation
        log_probability = scipy.special.log_ndtr(margin)
        hazard = np.exp(-(margin**2) / 2 - log_probability) / np.sqrt(2 * np.pi)
        curvature = hazard * (margin + hazard) / deviation**2
        kept = np.maximum(1 - curvature * variance, 1e-9)
        precision += DAMPING * (np.maximum(curvature / kept, 1e-6) - precision)
        shift += DAMPING * ((signs * hazard / deviation + curvature * mean) / kept - shift)
    return posterior, float(log_probability.sum())
