"""From a study file to the problem, the solver and the study that it describes."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eigenshape import store
from eigenshape.errors import EigenshapeError, StoreError
from eigenshape.evaluate.solver import Solver
from eigenshape.goals import Goals
from eigenshape.problem import Problem
from eigenshape.report.study import Study
from eigenshape.space import Space
from eigenshape.studyfile import sections
from eigenshape.studyfile.functions import load_function
from eigenshape.studyfile.reading import read_settings

if TYPE_CHECKING:
    from eigenshape.studyfile.folder import ExportFolder


class StudyFile:
    """A checked study file. `wing.toml` keeps its study in the folder `wing` beside it.

    Only `problem`, `solver` and `study` load or run the user's code.
    """

    def __init__(self, path: str | os.PathLike[str] = "study.toml") -> None:
        self.path = _located(Path(path)).resolve()
        if self.path.is_dir():
            raise EigenshapeError(f"The study in {path} has no study file, which this needs.")
        self.base, self.folder = self.path.parent, self.path.with_suffix("")
        self.settings = read_settings(self.path)
        self.budget = self.settings.budget

    @contextmanager
    def _blaming(self, key: str) -> Iterator[None]:
        try:
            yield
        except EigenshapeError as error:
            raise type(error)(f"In {self.path.name}, {key}: {error}") from error

    @cached_property
    def _family(self) -> Any:
        with self._blaming("[shape]"):
            return self.settings.shape and sections.family(self.settings.shape, self.base)

    @cached_property
    def space(self) -> Space:
        parameters = dict(self._family.parameters) if self._family else {}
        for name, given in self.settings.parameters.items():
            with self._blaming(f"parameters.{name}"):
                parameters[name] = sections.parameter(given)
        return Space(parameters)

    @cached_property
    def _shape(self) -> dict[str, Any]:
        if self.settings.shape is None:
            return {}
        space = self.space
        with self._blaming("[shape]"):
            return sections.shape_options(self.settings.shape, space, self.base)

    @cached_property
    def exports(self) -> ExportFolder | None:
        """The folder of exported shapes, if [shape] names one."""
        section = self.settings.shape
        if section is None or section.folder is None:
            return None
        from eigenshape.studyfile.folder import ExportFolder

        trials = Study.open(self.folder).trials if self.is_started else []
        return ExportFolder(section, self.space, self.base, trials)

    def problem(self) -> Problem:
        settings = self.settings
        shape: dict[str, Any] = {"shape": self.exports.shape() if self.exports else self._family}
        with self._blaming("measures"):
            measures = [load_function(m, self.base) if ":" in m else m for m in settings.measures]
        return Problem(
            self.space.parameters,
            minimize=settings.minimize,
            maximize=settings.maximize,
            constraints=settings.constraints,
            measures=measures,
            **shape | self._shape,
        )

    def solver(self) -> Callable[..., Any] | Solver:
        if self.settings.solver is None:
            raise EigenshapeError(
                f"{self.path.name} has no [solver]. Add one, or hand out designs with `eigenshape "
                "ask` and bring back results with `eigenshape tell`."
            )
        shape = sections.shape_for_solver(self.settings.shape, self._shape.get("shape"))
        with self._blaming("[solver]"):
            return sections.solver(self.settings.solver, shape, self.space, self.base)

    def run_options(self) -> dict[str, Any]:
        """The keyword arguments of `Study.run`."""
        with self._blaming("[run]"):
            return sections.run_options(self.settings.run, self.settings.solver)

    def study(self) -> Study:
        """Create the study, or resume it and bring it into line with the file."""
        method: Any = self.settings.method
        if isinstance(method, dict):
            with self._blaming("method"):
                method = sections.method(method)
        return Study(self.folder, self.problem(), self.settings.seed, method)

    @property
    def is_started(self) -> bool:
        return store.exists(self.folder) and bool(store.Store(self.folder).settings())

    def open(self) -> Study:
        """The stored study, judged by the file's objectives and constraints."""
        if not self.is_started:
            raise StoreError(
                f"The study of {self.path.name} has not been started: there is none in "
                f"{self.folder}. Start it with `eigenshape run`, `ask` or `import`."
            )
        settings, known = self.settings, store.Store(self.folder).settings()["goals"]["known"]
        if any(":" not in name and name not in known for name in settings.measures):
            # The trials get a new measure only when the study is next resumed.
            return Study.open(self.folder)
        goals = Goals(settings.minimize, settings.maximize, settings.constraints, known)
        return Study.open(self.folder, goals)


def open_study(path: str | os.PathLike[str]) -> Study:
    """The stored study of a study file, or the one in a folder. None of the user's code runs."""
    file = study_file(path)
    return file.open() if file else Study.open(path)


def study_file(path: str | os.PathLike[str]) -> StudyFile | None:
    """None for the folder of a study that has no study file."""
    return StudyFile(path) if _located(Path(path)).is_file() else None


def _located(path: Path) -> Path:
    """A study file, given as itself, as its study's folder or as the folder that holds it."""
    if path.suffix.lower() == ".toml" and not path.is_dir():
        if not path.exists():
            others = sorted({p.name for p in path.parent.glob("*.toml")} - {"pyproject.toml"})
            hint = f"Did you mean {others[0]}?" if others else "`eigenshape init` writes one."
            raise EigenshapeError(f"There is no study file {path}. {hint}")
        return path
    for option in (Path(f"{path.resolve()}.toml"), path / "study.toml"):
        if option.is_file():
            return option
    if store.exists(path):
        return path
    hint = "Name the study file, such as study.toml, right after the command."
    if store.exists(path / "study"):
        hint = f"Did you mean {path / 'study'}?"
    raise EigenshapeError(f"{path} is not a study. {hint}")
