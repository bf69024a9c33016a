"""`python launch.py ATTEMPT` supervises an attempt. It is the command that each back end runs."""

import sys
from pathlib import Path
from types import ModuleType

if __name__ == "__main__":
    # An empty stand-in for the top of the package, whose imports would cost every run ten times
    # the start-up and the memory.
    package = sys.modules["eigenshape"] = ModuleType("eigenshape")
    package.__path__ = [str(Path(__file__).parents[1])]

    from eigenshape.evaluate.supervisor import supervise

    supervise(Path(sys.argv[1]))
