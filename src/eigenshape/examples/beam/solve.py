"""Stands in for a solver: beam theory for a load at the tip. Usage: solve.py SHAPE.csv OUTPUTS.json

Exit with 0 and write the outputs, with 75 if the machine is at fault and the run should be
repeated, or with any other code if the design cannot be solved.
"""

import csv
import json
import sys
from itertools import pairwise
from pathlib import Path

LOAD = 400.0  # N
WIDTH = 20.0  # mm
MODULUS = 210e3  # MPa
DENSITY = 7.85e-6  # kg/mm^3

rows = csv.DictReader(Path(sys.argv[1]).read_text().splitlines())
heights = {float(row["x"]): 2 * abs(float(row["y"])) for row in rows}
length = max(heights)

mass = deflection = 0.0
for start, end in pairwise(sorted(heights)):
    height = (heights[start] + heights[end]) / 2
    mass += DENSITY * WIDTH * height * (end - start)
    stiffness = MODULUS * WIDTH * height**3 / 12
    deflection += LOAD * ((length - start) ** 3 - (length - end) ** 3) / (3 * stiffness)
stress = max(6 * LOAD * (length - x) / (WIDTH * h**2) for x, h in heights.items())

Path(sys.argv[2]).write_text(json.dumps({"mass": mass, "deflection": deflection, "stress": stress}))
