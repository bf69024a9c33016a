"""The first designs, chosen before there is anything to model."""

PAUSE_AFTER = 8
"""So many failures from the start say that the solver is broken, not that the designs are bad."""
