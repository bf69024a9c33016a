"""The problems by name, in groups."""

from benchmarks.problems import airfoils, analytic, awkward, hull, magnet, physics, plates, xfoil

_GROUPS = {
    "reference": [
        airfoils.NACA22,
        airfoils.FFD60,
        analytic.CIRCLE39,
        analytic.HEART40,
        analytic.CATENOID29,
        plates.HOLE30,
    ],
    "tuning": [
        physics.COLUMN20,
        physics.FIN20,  # parameters that the shape does not show matter most
        physics.GRATING24,  # the optimum is rough
        hull.HULL32,  # a 3-D mesh
        awkward.RAY20,  # several basins, the best far from the baseline
        awkward.FILTER20,  # the shape says nothing about the cost
    ],
    # Chosen apart from all tuning. Run these only to confirm, never to choose between methods.
    "set_aside": [
        physics.HORN24,
        physics.SLIDE24,  # a strongly nonlinear CAD map
        awkward.BEARING22,  # a poor, rough baseline
        xfoil.CST20,  # the real XFOIL
        magnet.POLE18,
    ],
    "engineering": [
        airfoils.NACA22_LIMITS,
        airfoils.NACA22_FRONT,
        plates.BRACKET24_FRONT,
        plates.HOLE30_FIELD,
        analytic.CHOKE16,
    ],
}
CASES = {case.name: case for group in _GROUPS.values() for case in group}
GROUPS = {name: [case.name for case in group] for name, group in _GROUPS.items()}
SCALAR_GROUPS = ("reference", "tuning", "set_aside")
