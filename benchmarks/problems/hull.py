"""A ship's hull as a triangle mesh, with wave drag by Michell's thin-ship integral."""

import numpy as np
import trimesh

from benchmarks.case import Array, box, scalar_case
from benchmarks.problems.curves import midpoints, spline_basis

# The waterline is one long, and the ship moves at unit speed in water of unit density.
BEAM, DRAUGHT, FROUDE, FRICTION = 0.1, 0.0625, 0.3, 0.002
STATIONS, DEPTHS = np.linspace(-0.5, 0.5, 41), np.linspace(-DRAUGHT, 0, 9)
WIGLEY = BEAM / 2 * np.outer(1 - 4 * STATIONS**2, 1 - (DEPTHS / DRAUGHT) ** 2)
ALONG_BASIS = spline_basis(np.linspace(0, 1, len(STATIONS)), 8)
DOWN_BASIS = spline_basis(np.linspace(0, 1, len(DEPTHS)), 4)

NODE = np.arange(WIGLEY.size).reshape(WIGLEY.shape)
QUADS = np.stack([NODE[:-1, :-1], NODE[:-1, 1:], NODE[1:, 1:], NODE[1:, :-1]], -1).reshape(-1, 4)
FACES = np.r_[QUADS[:, [0, 1, 2]], QUADS[:, [0, 2, 3]]]

# Waves leave at an angle whose secant is cosh(t). Their phase is integrated exactly on each panel.
T_EDGES = np.linspace(0, 3, 301)
SECANT = np.cosh(midpoints(T_EDGES))[:, None]
ALONG_RATE, DOWN_RATE = 1j * SECANT / FROUDE**2, SECANT**2 / FROUDE**2
PHASES = np.diff(np.exp(ALONG_RATE * STATIONS)) / ALONG_RATE
DECAYS = np.diff(np.exp(DOWN_RATE * DEPTHS)) / DOWN_RATE


def volume(offsets: Array) -> float:
    return float(2 * np.trapezoid(np.trapezoid(offsets, DEPTHS), STATIONS))


def hull32_offsets(x: Array) -> Array:
    """Half-breadths: Wigley's hull times an 8 x 4 spline surface, at a fixed displacement."""
    offsets = WIGLEY * (1 + ALONG_BASIS @ x.reshape(8, 4) @ DOWN_BASIS.T)
    return offsets * volume(WIGLEY) / volume(offsets)


def hull32_shape(x: Array) -> trimesh.Trimesh:
    """One side of the hull, below the waterline."""
    nodes = np.stack(np.broadcast_arrays(STATIONS[:, None], hull32_offsets(x), DEPTHS), -1)
    return trimesh.Trimesh(nodes.reshape(-1, 3), FACES, process=False)


def wave_drag(offsets: Array) -> float:
    slopes = midpoints((np.diff(offsets, axis=0) / np.diff(STATIONS)[:, None]).T).T
    amplitudes = np.sum(PHASES @ slopes * DECAYS, axis=1)
    return float(4 / np.pi / FROUDE**4 * T_EDGES[1] * SECANT[:, 0] ** 2 @ np.abs(amplitudes) ** 2)


def hull32_cost(x: Array) -> float:
    """Wave drag plus skin friction, times 10,000."""
    return 1e4 * (wave_drag(hull32_offsets(x)) + FRICTION * float(hull32_shape(x).area))


HULL32 = scalar_case("hull32", box((32, -0.6, 0.6)), hull32_shape, hull32_cost)
