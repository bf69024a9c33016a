"""Stands in for CAD. Usage: cad.py PARAMS.json SHAPE.csv"""

import json
import sys
from math import comb
from pathlib import Path

LENGTH = 1000.0  # mm
STATIONS = 50

params = json.loads(Path(sys.argv[1]).read_text())
heights = [params[f"h{i}"] for i in range(8)]

top = []
for station in range(STATIONS + 1):
    t = station / STATIONS
    height = sum(h * comb(7, i) * t**i * (1 - t) ** (7 - i) for i, h in enumerate(heights))
    top.append((LENGTH * t, height / 2))

outline = [(x, -y) for x, y in top] + top[::-1]
Path(sys.argv[2]).write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in outline))
