"""Plates in plane stress, solved by scikit-fem."""

import numpy as np
import skfem
from skfem.helpers import sym_grad
from skfem.models.elasticity import linear_elasticity, linear_stress

from benchmarks.case import Array, Case, Outputs, box, scalar_case
from benchmarks.problems.curves import bumps, spline_basis, swept_area

LAME = (0.3 / (1 - 0.3**2), 1 / 2.6)


def grid_basis(nodes: Array) -> skfem.Basis:
    """Bilinear displacements on a (rows, columns, 2) grid of nodes."""
    index = np.arange(nodes.size // 2).reshape(nodes.shape[:2])
    corners = [index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]]
    cells = np.array([corner.ravel() for corner in corners])
    mesh = skfem.MeshQuad(np.ascontiguousarray(nodes.reshape(-1, 2).T), cells)
    return skfem.Basis(mesh, skfem.ElementVector(skfem.ElementQuad1()))


def von_mises(basis: skfem.Basis, load: Array, held: Array) -> Array:
    """The stress of each cell."""
    u = skfem.solve(*skfem.condense(linear_elasticity(*LAME).assemble(basis), load, D=held))
    s = linear_stress(*LAME)(sym_grad(basis.interpolate(u))).mean(axis=-1)
    return np.sqrt(s[0, 0] ** 2 - s[0, 0] * s[1, 1] + s[1, 1] ** 2 + 3 * s[0, 1] ** 2)


QUARTER = np.linspace(0, np.pi / 2, 49)
HOLE_BASIS = spline_basis(QUARTER / QUARTER[-1], 12)
HOLE_WAVES = bumps(QUARTER / QUARTER[-1], 16, 0.09)
HOLE30_BOX = box((2, 0.6, 1.6), (12, -0.12, 0.12), (16, -0.04, 0.04))


def hole30_shape(x: Array) -> Array:
    """A quarter of a hole: two semi-axes, a 12-point spline and 16 bumps, at a fixed area."""
    radius = 1 + HOLE_BASIS @ x[2:14] + HOLE_WAVES @ x[14:]
    outline = radius[:, None] * np.c_[x[0] * np.cos(QUARTER), x[1] * np.sin(QUARTER)]
    return outline * np.sqrt(np.pi / 4 / swept_area(outline))


def hole30_stress(x: Array) -> Array:
    """Stress in a 10 x 10 plate under 2:1 biaxial tension: 12 rings of 48 cells, hole first."""
    ray = np.c_[np.cos(QUARTER), np.sin(QUARTER)]
    outer = 5 * ray / ray.max(axis=1, keepdims=True)
    grade = (np.linspace(0, 1, 13) ** 2.2)[:, None, None]
    basis = grid_basis(hole30_shape(x) * (1 - grade) + outer * grade)
    edge = basis.boundary(basis.mesh.facets_satisfying(lambda p: p.max(axis=0) > 5 - 1e-9))
    load = skfem.LinearForm(lambda v, w: 2 * w.n[0] * v[0] + w.n[1] * v[1]).assemble(edge)
    held = np.r_[basis.nodal_dofs[1, ::49], basis.nodal_dofs[0, 48::49]]
    return von_mises(basis, load, held).reshape(12, 48)


SPAN = np.linspace(0, 4, 49)
SPAN_BASIS = spline_basis(SPAN / SPAN[-1], 12)


def bracket24_shape(x: Array) -> Array:
    """A cantilever whose lower and upper edges are 12-point splines."""
    return np.r_[np.c_[SPAN, -SPAN_BASIS @ x[:12]], np.c_[SPAN, SPAN_BASIS @ x[12:]][::-1]]


def bracket24_stress(x: Array) -> Array:
    """Stress under a unit shear on the tip, the root being clamped: 48 stations of 8 cells."""
    lower, upper = np.split(bracket24_shape(x), 2)
    basis = grid_basis(np.linspace(lower, upper[::-1], 9, axis=1))
    load = basis.zeros()
    load[basis.nodal_dofs[1, -9:]] = -np.r_[0.5, np.ones(7), 0.5] / 8
    return von_mises(basis, load, basis.nodal_dofs[:, :9].ravel()).reshape(48, 8)


def bracket24_measures(x: Array) -> Outputs:
    return {"mass": float(np.trapezoid(SPAN_BASIS @ (x[:12] + x[12:]), SPAN))}


HOLE30 = scalar_case("hole30", HOLE30_BOX, hole30_shape, lambda x: float(hole30_stress(x).max()))
HOLE30_FIELD = Case(
    "hole30_field",
    *HOLE30_BOX,
    hole30_shape,
    # The peak on each ray from the hole: the edge's own stress, except in a hollow of the edge.
    lambda x: {"stress": hole30_stress(x).max(axis=0)},
    minimize=("max(stress)",),
)
BRACKET24_FRONT = Case(
    "bracket24_front",
    *box((24, 0.15, 0.65)),
    bracket24_shape,
    lambda x: {"stress": float(bracket24_stress(x).max())},
    minimize=("mass", "stress"),
    measures=bracket24_measures,
    worst_costs=(4.0, 60.0),
)
