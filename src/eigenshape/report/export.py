"""A trial's geometry as a file."""

import os
from pathlib import Path

from eigenshape.errors import EigenshapeError
from eigenshape.evaluate.shape_command import ShapeCommand
from eigenshape.formats.geometry import write_shape
from eigenshape.formats.geometry.files import FORMATS
from eigenshape.problem import Exports, Problem
from eigenshape.study.base import BaseStudy
from eigenshape.trial import Params


def export_shape(
    study: BaseStudy, problem: Problem | None, path: Path, trial_id: int | None
) -> Path:
    """Shapes that came in no format that is written become STL, or CSV if they are outlines."""
    trial = study.best if trial_id is None else study.trial(trial_id)
    if trial is None:
        raise EigenshapeError("No design is feasible yet. To export another, name its trial.")
    if (shape := study.shape_of(trial.id)) is None:
        raise EigenshapeError(f"The study holds no shape for trial {trial.id}.")
    if not path.suffix:
        suffix = _source_suffix(problem, trial.params) if problem else ""
        fallback = ".stl" if shape.is_mesh else ".csv"
        path = path.with_name(path.name + (suffix if can_write(suffix) else fallback))
    write_shape(path := path.expanduser().absolute(), shape)
    return path


def can_write(suffix: str) -> bool:
    return suffix.lower() in FORMATS and FORMATS[suffix.lower()].write is not None


def _source_suffix(problem: Problem, params: Params) -> str:
    if isinstance(problem.shape, ShapeCommand):
        source = problem.shape.file
    elif isinstance(problem.shape, Exports):
        source = next((shape for _, shape in problem.shape.pairs if shape is not None), "")
    else:
        source = problem.shape(dict(params)) if problem.shape else ""
    return Path(source).suffix if isinstance(source, str | os.PathLike) else ""
