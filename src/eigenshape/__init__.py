"""Shape optimisation for solvers that take hours. The public names are listed in __init__.pyi."""

import lazy_loader

# Loaded on first use, so that the command line and each run's supervisor start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
