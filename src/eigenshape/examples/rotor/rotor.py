"""One pole of a four-pole rotor, about the x axis, as labelled regions. Units: mm and degrees."""

import numpy as np
import shapely

RADIUS, SHAFT, STACK = 49.5, 15.0, 100.0
BRIDGE = 1.0  # of iron, between a pocket and the rotor's surface or another pocket
MAGNET_DENSITY = 7.5e-6  # kg/mm^3
LAYERS = ("inner", "outer")


def direction(degrees):
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def pocket(p, layer):
    """The corners of a magnet and of the air barrier that leads from it to the surface."""
    along, across = direction(90 - p[f"{layer}_slope"]), direction(-p[f"{layer}_slope"])
    side, length = p[f"{layer}_thickness"] * across, p[f"{layer}_length"] * along
    foot = np.array([p[f"{layer}_apex"], BRIDGE / 2 - side[1]])
    half = np.degrees(p[f"{layer}_tip_width"] / 2 / RADIUS)
    tips = [(RADIUS - BRIDGE) * direction(p[f"{layer}_tip"] + turn) for turn in (-half, half)]
    magnet = np.array([foot, foot + side, foot + side + length, foot + length])
    return magnet, np.array([magnet[3], magnet[2], *tips])


def pole(p):
    """Raises for a design whose pockets meet each other or the surface."""
    magnets, barriers = zip(*(pocket(p, layer) for layer in LAYERS), strict=True)
    pockets = [
        shapely.Polygon([*m[:3], *b[2:], m[3]]) for m, b in zip(magnets, barriers, strict=True)
    ]
    if not all(shapely.Polygon(corners).is_valid for corners in barriers):
        raise ValueError("An air barrier folds over.")
    if np.linalg.norm(magnets, axis=2).max() > RADIUS - 2 * BRIDGE:
        raise ValueError("A magnet comes too near the surface.")
    if pockets[0].distance(pockets[1]) < BRIDGE:
        raise ValueError("The two layers meet.")

    def mirrored(halves):
        return [shapely.Polygon(corners * [1, sign]) for corners in halves for sign in (1, -1)]

    return {"magnet": mirrored(magnets), "air": mirrored(barriers)}


def magnet_mass(p):
    area = sum(2 * p[f"{layer}_length"] * p[f"{layer}_thickness"] for layer in LAYERS)
    return {"magnet_mass": 4 * area * STACK * MAGNET_DENSITY}
