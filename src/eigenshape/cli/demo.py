"""eigenshape demo"""

from pathlib import Path
from typing import Annotated

import typer

from eigenshape.examples import demo as airfoil


def demo(
    folder: Annotated[Path, typer.Option(help="Where to write.")] = Path("eigenshape-demo"),
    budget: Annotated[int, typer.Option(min=1, help="Solver runs in all.")] = 100,
) -> None:
    """Find the least drag of a 22-parameter airfoil, with NeuralFoil as the solver.

    It writes the study, the best airfoil and a report. Run again, it resumes.
    """
    study = airfoil.run(folder, budget)
    first, best = study.trial(0), study.best or study.trial(0)
    typer.echo(f"NACA 22 airfoil at 4 degrees and Re = 1e6. Solver runs: {study.spent}")
    if first.state == "done":
        before, after = first.outputs["cd"], best.outputs["cd"]
        typer.echo(f"Baseline drag: {before:.2f} counts")
        typer.echo(f"Best drag:     {after:.2f} counts ({1 - after / before:.1%} less)")
    typer.echo(f"Best airfoil:  {folder / 'best.dat'}")
    typer.echo(f"Report:        {folder / 'report.html'}")
