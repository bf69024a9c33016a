"""Meshes an STL file with gmsh and solves it with CalculiX. Usage: solve.py SHAPE.stl OUTPUTS.json

The face at x = 0 is held, and the face at the far end carries a load along -y. Units: mm, N, MPa.
"""

import json
import subprocess
import sys
from pathlib import Path

import gmsh
import numpy as np

LOAD = 2500.0
MODULUS, POISSON = 210e3, 0.3
ELEMENT_SIZE = 6.0
WELD = 5.0  # The stress within this distance of the wall is singular, and is left out.
ZONES = 12  # The peak stress is given for so many slices, from the wall to the tip.
EDGES = [[0, 1], [1, 2], [2, 0], [3, 0], [3, 2], [3, 1]]  # of the middle nodes, in gmsh


def meshed(stl):
    """Nodes (n, 3), tetrahedra (m, 10) in CalculiX's order, and surface triangles (k, 6)."""
    gmsh.initialize(interruptible=False)
    try:
        gmsh.option.setNumber("General.Terminal", 0)
        gmsh.merge(str(stl))
        gmsh.model.mesh.classifySurfaces(np.radians(40), True, True, np.radians(40))
        gmsh.model.mesh.createGeometry()
        faces = [tag for _, tag in gmsh.model.getEntities(2)]
        gmsh.model.geo.addVolume([gmsh.model.geo.addSurfaceLoop(faces)])
        gmsh.model.geo.synchronize()
        gmsh.option.setNumber("Mesh.MeshSizeMax", ELEMENT_SIZE)
        gmsh.option.setNumber("Mesh.MeshSizeExtendFromBoundary", 0)
        gmsh.option.setNumber("Mesh.MinimumCurveNodes", 5)
        gmsh.option.setNumber("Mesh.OptimizeNetgen", 1)
        gmsh.model.mesh.generate(3)
        gmsh.model.mesh.setOrder(2)
        straighten_inverted()
        gmsh.model.mesh.renumberNodes()
        tags, xyz, _ = gmsh.model.mesh.getNodes()
        solid, skin = (gmsh.model.mesh.getElementsByType(kind)[1].astype(int) for kind in (11, 9))
    finally:
        gmsh.finalize()
    tetrahedra = solid.reshape(-1, 10)[:, [0, 1, 2, 3, 4, 5, 6, 7, 9, 8]]
    return xyz.reshape(-1, 3)[np.argsort(tags)], tetrahedra - 1, skin.reshape(-1, 6) - 1


def straighten_inverted():
    """Bending a flat element's edges onto a hole can turn it inside out."""
    tags, nodes = gmsh.model.mesh.getElementsByType(11)
    for _ in range(10):
        inverted = gmsh.model.mesh.getElementQualities(tags, "minSJ") < 0.1
        for element in nodes.reshape(-1, 10)[inverted]:
            corners = np.array([gmsh.model.mesh.getNode(node)[0] for node in element[:4]])
            for node, edge in zip(element[4:], EDGES, strict=True):
                gmsh.model.mesh.setNode(node, corners[edge].mean(axis=0), [])


def tip_loads(nodes, triangles):
    """An even traction, which a six-node triangle passes to its middle nodes alone."""
    tip = triangles[(nodes[triangles, 0] > nodes[:, 0].max() - 1e-3).all(axis=1)]
    first, second, third = nodes[tip[:, :3].T]
    areas = np.linalg.norm(np.cross(second - first, third - first), axis=1)
    shares = np.bincount(tip[:, 3:].ravel(), np.repeat(areas, 3), len(nodes))
    return LOAD * shares / shares.sum()


def deck(nodes, tetrahedra, loads):
    lines = ["*NODE, NSET=ALL"]
    lines += [f"{i}, {x:.9g}, {y:.9g}, {z:.9g}" for i, (x, y, z) in enumerate(nodes, 1)]
    lines += ["*ELEMENT, TYPE=C3D10, ELSET=BODY"]
    lines += [", ".join(map(str, [i, *row + 1])) for i, row in enumerate(tetrahedra, 1)]
    lines += ["*MATERIAL, NAME=STEEL", "*ELASTIC", f"{MODULUS}, {POISSON}"]
    lines += ["*SOLID SECTION, ELSET=BODY, MATERIAL=STEEL", "*STEP", "*STATIC", "*BOUNDARY"]
    lines += [f"{i + 1}, 1, 3" for i in np.flatnonzero(nodes[:, 0] < 1e-3)]
    lines += ["*CLOAD", *(f"{i + 1}, 2, {-loads[i]:.9g}" for i in np.flatnonzero(loads))]
    return "\n".join([*lines, "*NODE FILE", "U", "*EL FILE", "S", "*END STEP", ""])


def field(results, name, width):
    """A block of an .frd file, a row for each node. Its numbers are 12 characters wide."""
    block = results.split(f" -4  {name}")[1].split("\n -3")[0]
    rows = [line[13:] for line in block.splitlines() if line.startswith(" -1")]
    return np.array([[float(row[12 * i : 12 * i + 12]) for i in range(width)] for row in rows])


def solve(stl, folder):
    nodes, tetrahedra, triangles = meshed(stl)
    loads = tip_loads(nodes, triangles)
    (folder / "job.inp").write_text(deck(nodes, tetrahedra, loads))
    said = subprocess.run(["ccx", "job"], cwd=folder, capture_output=True, text=True)
    if said.returncode or "*ERROR" in said.stdout:
        raise RuntimeError(f"CalculiX failed: {said.stdout[-300:]}")
    results = (folder / "job.frd").read_text()
    normal, shear = np.split(field(results, "STRESS", 6), 2, axis=1)
    differences = normal - np.roll(normal, 1, axis=1)
    von_mises = np.sqrt((differences**2).sum(axis=1) / 2 + 3 * (shear**2).sum(axis=1))
    zone = np.digitize(nodes[:, 0], np.linspace(WELD, nodes[:, 0].max() + 1e-3, ZONES + 1)) - 1
    return {
        "stress": [float(von_mises[zone == index].max()) for index in range(ZONES)],
        "deflection": float(-loads @ field(results, "DISP", 3)[:, 1] / LOAD),
    }


if __name__ == "__main__":
    Path(sys.argv[2]).write_text(json.dumps(solve(Path(sys.argv[1]), Path.cwd())))
