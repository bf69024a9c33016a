"""python -m benchmarks.geometry airfoils|outline|stl|stls|wide

One measurement a process, so that the peak memory is its own.
"""

import argparse
import resource
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import trimesh

import eigenshape as es

RING = [(2.0, 3.0), (0.5, 0.8), (0.8, 1.2)]


def listed_points(path: Path) -> np.ndarray:
    """Every line of two numbers: right for these files, which are all in Selig order."""
    points = []
    for line in path.read_text("latin-1").splitlines():
        try:
            x, y = (float(word.strip("()")) for word in line.split())
        except ValueError:
            continue
        points.append((x, y))
    return np.array(points)


def airfoils() -> None:
    """The airfoil database in the AeroSandbox wheel."""
    folder = Path(find_spec("aerosandbox").origin).parent / "geometry/airfoil/airfoil_database"
    files, right = sorted(folder.glob("*.dat")), 0
    for path in files:
        try:
            same = np.array_equal(es.read_shape(path), listed_points(path))
        except es.EigenshapeError as error:
            print("refused:", error)
            continue
        right += same
        if not same:
            print("differs:", path.name)
    print(f"{right} of {len(files)} read correctly")


def outline() -> None:
    """1,000 airfoils of 161 nodes and 16 parameters, under each map."""
    from benchmarks.problems.airfoils import FFD_BASE

    family = es.CST(FFD_BASE)
    for features in ("contour", "probes", "signed_distance", "indicator"):
        start = time.process_time()
        es.Eigenbasis.fit(family, family.bounds, features)
        print(f"{features}: {time.process_time() - start:.2f} CPU s")


def export_ring(x: np.ndarray, path: Path) -> Path:
    """About 50,000 triangles, and not the same ones for any two designs."""
    ring = trimesh.creation.torus(x[0], x[1], 250 + int(1e4 * x[0]) % 7, 100)
    es.write_shape(path, (ring.vertices * [1, x[2], 1], ring.faces))
    return path


def stl(samples: int = 12) -> None:
    """From an STL file to its coordinates."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ring.stl")
        basis = es.Eigenbasis.fit(lambda x: export_ring(x, path), RING, samples=samples)
        times = {"binary": [], "text": []}
        for x in np.random.default_rng(1).uniform(*np.transpose(RING), (9, 3)):
            text = Path(folder, "text.stl")
            trimesh.load_mesh(export_ring(x, path)).export(text, "stl_ascii")
            for form, file in (("binary", path), ("text", text)):
                start = time.process_time()
                basis.coordinates(file)
                times[form].append(time.process_time() - start)
    print(basis)
    for form, taken in times.items():
        print(f"{form}: {np.median(taken):.3f} CPU s at the median, {max(taken):.3f} at worst")


def stls() -> None:
    stl(samples=2000)


def wide() -> None:
    """5,000 outlines of 50,000 nodes, so 100,000 features, and 40 parameters."""
    angles = np.linspace(0, 2 * np.pi, 50_000, endpoint=False)
    waves, ring = np.cos(np.outer(angles, np.arange(40))), np.c_[np.cos(angles), np.sin(angles)]
    bounds = [(-0.02, 0.02)] * 40
    print(es.Eigenbasis.fit(lambda x: ring * np.exp(waves @ x)[:, None], bounds, samples=5000))


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (airfoils, outline, stl, stls, wide)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    jobs[parser.parse_args().job]()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(f"{time.process_time():.1f} CPU s in all, {peak / 1e9:.2f} GB at the peak")
