"""The demonstration: the least drag of the NACA 22 airfoil."""

from importlib.util import find_spec
from pathlib import Path

from eigenshape.errors import EigenshapeError
from eigenshape.examples import naca
from eigenshape.report.study import Study


def run(folder: Path, budget: int = 100) -> Study:
    """Write study/, best.dat and report.html into the folder. A second call resumes the first."""
    if find_spec("neuralfoil") is None:
        raise EigenshapeError(
            "The demo's solver, NeuralFoil, is not installed. Run: pip install neuralfoil"
        )
    study = Study(folder / "study", naca.problem())
    study.run(naca.solve, budget)
    study.export_shape(folder / "best.dat")
    study.report(folder / "report.html", title="NACA 22 airfoil: least drag, in counts")
    return study
