"""Shapes with known answers."""

import numpy as np
import trimesh


def circle(radius=1.0, centre=(0.0, 0.0), count=64, phase=0.0):
    angles = phase + np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.add(centre, radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def airfoil(camber=0.02, thickness=0.12, count=41):
    """In Selig order, with a blunt trailing edge."""
    x = (1 - np.cos(np.linspace(0, np.pi, count))) / 2
    half = (
        5
        * thickness
        * (0.2969 * x**0.5 - 0.126 * x - 0.3516 * x**2 + 0.2843 * x**3 - 0.1015 * x**4)
    )
    mean = 4 * camber * x * (1 - x)
    return np.column_stack([np.r_[x[::-1], x[1:]], np.r_[(mean + half)[::-1], (mean - half)[1:]]])


def remeshed(nodes, rng, closed=True, count=None):
    """The same outline through other nodes, from another start and in either direction."""
    count = count or rng.integers(100, 200)
    path = np.r_[nodes, nodes[:1]] if closed else nodes
    lengths = np.r_[0, np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1))]
    marks = np.arange(count) + np.r_[0, rng.uniform(-0.4, 0.4, count - 2), 0]
    marks = (marks / count + rng.random()) % 1 if closed else marks / (count - 1)
    columns = [np.interp(marks * lengths[-1], lengths, axis) for axis in path.T]
    return np.column_stack(columns)[:: rng.choice([1, -1])]


def ellipsoid(radii, rng, subdivisions=3):
    """Tessellated anew at each call, with the same number of vertices."""
    sphere = trimesh.creation.icosphere(subdivisions)
    turn = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    return sphere.vertices @ turn * radii, np.array(sphere.faces)


def box(size=(1.0, 1.0, 1.0), centre=(0.0, 0.0, 0.0)):
    mesh = trimesh.creation.box(size)
    return mesh.vertices + centre, np.array(mesh.faces)


def fit_error(points, values):
    """The share of the points' spread that no affine function of the values gives."""
    terms = np.column_stack([np.ones(len(values)), values])
    left = points - terms @ np.linalg.lstsq(terms, points)[0]
    return (left.std(axis=0) / points.std(axis=0)).max()
