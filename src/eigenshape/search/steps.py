"""Directions in u that move the shape without making it wavy."""

import numpy as np

from eigenshape.arrays import Array
from eigenshape.search.designs import STEP, Designs, Tangent

BOLD_DIRECTIONS = 4


def smoother(designs: Designs, tangent: Tangent) -> Array:
    """A filter (columns, columns) that damps the steps in u which would make the shape wavy.

    It keeps the mean length of a random step.
    """
    basis, columns = designs.workshop.basis, designs.space.columns
    roughness = np.zeros((columns, columns))
    if basis is not None:
        slopes = tangent.slopes[:, designs.coordinates]
        for form in basis.energies[1:]:
            energy = slopes @ form @ slopes.T
            roughness += energy / (np.trace(energy) or 1)
    values, vectors = np.linalg.eigh(roughness)
    gains = (1 + 10 * columns * np.maximum(values, 0)) ** -0.5
    filtered: Array = vectors * (gains / np.sqrt(np.mean(gains**2))) @ vectors.T
    return filtered


def bold_directions(designs: Designs, tangent: Tangent) -> Array:
    """Steps (k, columns) that may be long: the few that move the shape farthest while it stays
    smooth, and one along each column that the shape does not show."""
    basis, axes = designs.workshop.basis, np.eye(designs.space.columns)
    if basis is None or not tangent.slopes[:, designs.coordinates].any():
        return axes
    damped = smoother(designs, tangent)
    vectors = np.linalg.svd(damped @ tangent.slopes[:, designs.coordinates], full_matrices=False)[0]
    # An SVD's signs depend on round-off, and a seed should give the same designs in any units.
    vectors *= np.copysign(1, np.sqrt(np.arange(2, len(axes) + 2)) @ vectors)
    return np.vstack([(damped @ vectors[:, :BOLD_DIRECTIONS]).T, axes[basis.hidden]])


def ironing(designs: Designs, tangent: Tangent) -> Array | None:
    """The step (columns,) to the mean shape less its ripples. None if it has none, or if the
    tangent's design is that shape."""
    basis = designs.workshop.basis
    if basis is None or basis.ironed is None:
        return None
    slopes = tangent.slopes[:, designs.coordinates]
    form = np.sum([m / (m.diagonal() @ basis.variances) for m in basis.energies], axis=0)
    normal = slopes @ form @ slopes.T
    normal += (1e-3 * normal.diagonal().mean() or 1) * np.eye(len(normal))
    wanted = basis.ironed - tangent.row[designs.coordinates]
    step = np.asarray(np.linalg.solve(normal, slopes @ form @ wanted))
    return step if np.abs(step).max() > STEP else None
