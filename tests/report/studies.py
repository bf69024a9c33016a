"""Small studies whose answers are known."""

import numpy as np

import eigenshape as es
from eigenshape.examples import naca

ANGLES = np.linspace(0, 2 * np.pi, 96, endpoint=False)
WAVES = {"size": np.ones_like(ANGLES)} | {
    f"{f.__name__}{k}": f(k * ANGLES) for k in (1, 2, 3) for f in (np.cos, np.sin)
}
RING = dict.fromkeys(WAVES, (-0.08, 0.08)) | {"size": (-0.3, 0.3)}
PRESSURE = 0.3 + np.cos(2 * ANGLES) + 0.6 * np.sin(3 * ANGLES)


def radii(p):
    return 1 + sum(p[name] * wave for name, wave in WAVES.items())


def ring(p):
    return radii(p)[:, None] * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def work(p):
    """The integral of PRESSURE over the ring's inside, so PRESSURE is its shape gradient."""
    return {"work": np.pi * np.mean(PRESSURE * radii(p) ** 2)}


def filled(folder, problem, solve, runs, reach=0.5, **options):
    """The baseline and random designs round it, which is quicker than a search."""
    study, space = es.Study(folder, problem, **options), problem.space
    steps = np.random.default_rng(0).uniform(-reach, reach, (runs - 1, space.columns))
    designs = [space.baseline, *map(space.decode, 0.5 + steps)]
    study.add_many((design, solve(design)) for design in designs)
    return study


def airfoil(folder, runs=30, **goals):
    def solve(p):
        return "The mesh folded at node 812." if p["top_3"] > 0.0035 else naca.solve(p)

    goals = goals or {"minimize": "cd", "constraints": ["cl >= 0.75", "area >= 0.085"]}
    problem = es.Problem(
        naca.BOUNDS, shape=naca.outline, measures=["area"], builds=es.Builds(samples=150), **goals
    )
    return filled(folder, problem, solve, runs)


def pod(folder, runs=20, subdivisions=2):
    """A 3-D body, as a mesh."""
    import trimesh

    sphere = trimesh.creation.icosphere(subdivisions)
    x, y, z = np.array(sphere.vertices).T

    def shape(p):
        girth = 1 + p["taper"] * x + p["waist"] * (1 - x**2)
        nodes = [p["length"] * x, p["width"] * girth * y, girth * z + p["bend"] * x**2]
        return np.column_stack(nodes), np.array(sphere.faces)

    def solve(p):
        return {"drag": 1 + p["width"] / p["length"] + (p["taper"] + 0.2) ** 2 + p["bend"] ** 2}

    bounds = {"length": (2, 3), "width": (0.8, 1.3)} | dict.fromkeys(
        ["taper", "waist", "bend"], (-0.3, 0.3)
    )
    problem = es.Problem(bounds, shape=shape, minimize="drag", builds=es.Builds(samples=60))
    return filled(folder, problem, solve, runs)
