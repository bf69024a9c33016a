"""Two-dimensional magnetostatics of one pole, with saturating iron. SI units.

The unknown is the vector potential A, whose curl is the flux density B. The next pole has the
opposite sign. Torque is Maxwell's stress, averaged over the rotor's half of the air gap.
"""

import meshing
import numpy as np
import rotor
import scipy.sparse
import skfem
from scipy.spatial import cKDTree
from skfem.helpers import dot, grad

MU0 = 4e-7 * np.pi
REMANENCE = 1.2  # T
SLOT_CURRENT = 450.0  # A, the peak through one slot
PHASES = np.radians([0, 0, 60, 60, 120, 120])  # by slot: two slots for each pole and phase
POSITIONS = np.arange(0, 30, 2)  # degrees; the torque repeats after 30
CENTROID = np.full((2, 1), 1 / 3), np.array([0.5])  # All is constant within a triangle.


def steel(squares):
    """The reluctivity against air's at these squares of B, and its derivative by them."""
    rise = (squares / 2.0**2) ** 6
    knee = 1 / (rise + 12)
    return 3e-4 + rise * knee, 72 * rise * knee**2 / (squares + 1e-30)


@skfem.BilinearForm
def stiffness(u, v, w):
    return w.nu * dot(grad(u), grad(v)) + 2 * w.slope * dot(w.g, grad(u)) * dot(w.g, grad(v))


@skfem.LinearForm
def source(v, w):
    return w.current * v + dot(w.flux, grad(v))


class Pole:
    """`rotor_iron=False` leaves the magnets in air, where a closed form gives the torque."""

    def __init__(self, regions, rotor_iron=True):
        nodes, triangles, self.names = meshing.meshed(regions)
        mesh = skfem.MeshTri(np.ascontiguousarray(nodes.T / 1000), triangles.T.copy())
        self.basis = skfem.Basis(mesh, skfem.ElementTriP1(), quadrature=CENTROID)
        self.iron = ((self.names == "stator") | ((self.names == "rotor") & rotor_iron))[:, None]
        self.areas = self.basis.dx[:, 0]
        self.remanence = np.zeros((2, len(triangles), 1))  # as a gradient of A
        for index, magnet in enumerate(regions["magnet"]):
            x, y = np.diff(magnet.exterior.coords[:2], axis=0)[0]
            turned = REMANENCE * np.array([-y, x]) / np.hypot(x, y)
            self.remanence[:, self.names == f"magnet {index}", 0] = turned[:, None]
        self.radii, self.angles = np.hypot(*nodes.T), np.degrees(np.arctan2(*nodes.T[::-1]))
        is_fixed = np.char.startswith(self.names, "s")
        self.in_stator = np.isin(np.arange(len(nodes)), triangles[is_fixed])

    def ties(self, position):
        """The matrix from the free unknowns to the nodes, with the rotor turned by `position`."""
        slides = self.in_stator & np.isclose(self.radii, meshing.SLIDE)
        turns, angles = np.divmod(self.angles - position * slides + 45 + 1e-4, 90)
        places = np.c_[self.radii, angles, self.in_stator & ~slides]
        is_copy = slides | (turns != 0)
        is_zero = np.isclose(self.radii, rotor.SHAFT) | np.isclose(self.radii, meshing.OUTSIDE)
        free, rows = np.flatnonzero(~is_copy & ~is_zero), np.flatnonzero(~is_zero)
        gaps, columns = cKDTree(places[free]).query(places[rows])
        assert gaps.max() < 1e-3, "The mesh does not match across the pole's edges."
        return scipy.sparse.csr_array(
            ((-1.0) ** turns[rows], (rows, columns)), shape=(len(places), len(free))
        )

    def potential(self, position, advance, start):
        """By Newton's method, with a step that is halved until the residual falls."""
        basis, ties = self.basis, self.ties(position)
        current = np.zeros((len(self.names), 1))
        for index, phase in enumerate(PHASES):
            slot = self.names == f"slot {index}"
            wave = -np.cos(phase - np.radians(60 + 2 * position + advance))
            current[slot] = MU0 * SLOT_CURRENT * wave / self.areas[slot].sum()

        def state(a):
            g = basis.interpolate(a).grad
            nu, slope = steel(dot(g, g))
            nu, slope = np.where(self.iron, nu, 1), slope * self.iron
            residual = ties.T @ source.assemble(
                basis, current=current, flux=self.remanence - nu * g
            )
            return residual, {"g": g, "nu": nu, "slope": slope}

        a = ties @ (ties.T @ start / abs(ties).sum(axis=0))
        residual, fields = state(a)
        for _ in range(60):
            step = ties @ skfem.solve(ties.T @ stiffness.assemble(basis, **fields) @ ties, residual)
            if np.abs(step).max() < 1e-3 * np.abs(a).max():
                return a + step
            before = np.linalg.norm(residual)
            for share in 0.5 ** np.arange(8):
                residual, fields = state(a + share * step)
                if np.linalg.norm(residual) < before:
                    break
            a = a + share * step
        raise RuntimeError("The field did not converge.")

    def torque(self, a):
        gap = self.names == "gap"
        x, y = self.basis.global_coordinates()[:, gap, 0]
        ax, ay = self.basis.interpolate(a).grad[:, gap, 0]
        stress = (ay * x - ax * y) * (-ax * x - ay * y) / np.hypot(x, y) / MU0
        return 4 * rotor.STACK / (meshing.SLIDE - rotor.RADIUS) * stress @ self.areas[gap]

    def torques(self, advance):
        a, found = self.basis.zeros(), []
        for position in POSITIONS:
            a = self.potential(position, advance, a)
            found.append(self.torque(a))
        return np.array(found)


def solve(p):
    torques = Pole(rotor.pole(p)).torques(p["advance"])
    return {"torque": torques.mean(), "ripple": np.ptp(torques)}
