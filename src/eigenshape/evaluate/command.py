"""A solver that is a program, or several in turn."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from eigenshape.errors import EigenshapeError
from eigenshape.evaluate.attempt import Attempt, Outcome, Stage
from eigenshape.evaluate.duration import Duration, seconds
from eigenshape.evaluate.inputs import PathLike, Sources
from eigenshape.evaluate.recipe import Recipe, Stages
from eigenshape.evaluate.shape_command import ShapeCommand
from eigenshape.evaluate.solver import FetchShape, Solver
from eigenshape.evaluate.stage import last_words
from eigenshape.formats.dakota import DakotaResult, parameters_text
from eigenshape.formats.geometry import write_shape
from eigenshape.formats.results import JsonResult, Result
from eigenshape.trial import Trial

_DAKOTA_PARAMS = "params.in"
_CLOCK_SKEW = 60.0


class Command(Solver):
    """A program that solves one design, run without a shell in the trial's own folder.

    `command` is a list of arguments, or a dict of such lists to run in turn. In them, `{params}`,
    `{outputs}`, `{shape}` and `{folder}` become absolute paths, `{trial}` the trial's id,
    `{python}` this interpreter and `{name}` a parameter's value. An argument that names a file in
    `base`, by default the current folder, means that file.

    Before the run, `files` are copied into the folder and `templates` are filled in there. `shape`
    names a file to write the geometry to, or is the ShapeCommand that builds it. `stdin` names a
    file to feed to the command. Afterwards the `results` readers gather the outputs, by default
    from outputs.json. `timeout` covers all the stages together.

    Exit code 75 means that the machine is at fault: the run is repeated.
    """

    def __init__(
        self,
        command: Stages,
        *,
        results: Result | Sequence[Result] | None = None,
        templates: Sources = (),
        files: Sources = (),
        shape: PathLike | ShapeCommand | None = None,
        stdin: str | Mapping[str, str] | None = None,
        env: Mapping[str, Any] | None = None,
        timeout: Duration | None = None,
        base: PathLike | None = None,
    ) -> None:
        results = results or JsonResult()
        self._readers: list[Any] = list(results) if isinstance(results, list | tuple) else [results]
        if not all(hasattr(reader, "read") and hasattr(reader, "file") for reader in self._readers):
            raise EigenshapeError(
                "`results` takes a reader such as es.JsonResult('out.json'), or a list of them, "
                f"not {results!r:.80}."
            )
        if not isinstance(shape, str | os.PathLike | ShapeCommand | None):
            raise EigenshapeError(
                "A command's `shape` is the name of the file to write the geometry to, such as "
                f"'wing.dat', not {shape!r:.80}. The function belongs in the Problem."
            )
        self.timeout = seconds(timeout, "timeout")
        self._cad = shape if isinstance(shape, ShapeCommand) else None
        self._paths = {"outputs": str(self._readers[0].file)}
        if shape is not None:
            self._paths["shape"] = self._cad.file if self._cad else str(shape)
        self._dakota = self._readers[0] if isinstance(self._readers[0], DakotaResult) else None
        if self._dakota:
            self._paths["params"] = _DAKOTA_PARAMS
        products = [*self._paths.values(), *(reader.file for reader in self._readers)]
        self._recipe = Recipe(
            "solver", command, products,
            templates=templates, files=files, stdin=stdin, env=env, base=base,
        )  # fmt: skip
        if self._cad and (shared := self._cad.recipe.stages.keys() & self._recipe.stages):
            raise EigenshapeError(f"Two stages are called {min(shared)!r}: rename one.")

    def check(self, parameters: Sequence[str]) -> None:
        self._recipe.check(parameters, ["trial", *self._paths])

    def prepare(self, trial: Trial, attempt: Attempt, geometry: FetchShape) -> list[Stage]:
        folder = attempt.trial_folder
        paths = {name: folder / file for name, file in self._paths.items()}
        stages = self._cad.lay_out(folder, trial.params) if self._cad else []
        stages += self._recipe.lay_out(folder, trial.params, {"trial": trial.id, **paths})
        if "shape" in paths and not self._cad:
            if (shape := geometry()) is None:
                raise EigenshapeError(
                    f"The command wants the geometry in {self._paths['shape']}, but the problem "
                    "has no shape. Give it one, or remove `shape` from the command."
                )
            paths["shape"].parent.mkdir(parents=True, exist_ok=True)
            write_shape(paths["shape"], shape)
        if dakota := self._dakota:
            number = trial.id + 1  # Dakota counts from 1.
            text = parameters_text(trial.params, dakota.responses, number, aprepro=dakota.aprepro)
            paths["params"].write_text(text, encoding="utf-8")
        return stages

    def collect(self, attempt: Attempt) -> Outcome:
        folder, began = attempt.trial_folder, attempt.ordered_at()
        if shared := self._recipe.handed_over_outside(began):
            return Outcome(
                "broken",
                f"The stages pass {shared} to each other, so all runs share that one file. Remove "
                "it, and each run will make its own in its trial's folder.",
            )
        outputs: dict[str, Any] = {}
        try:
            for reader in self._readers:
                path = folder / reader.file
                if path.is_file() and path.stat().st_mtime < began - _CLOCK_SKEW:
                    raise EigenshapeError(f"{reader.file} is stale: it is older than this run.")
                outputs |= reader.read(folder)
        except EigenshapeError as error:
            said = last_words(folder / f"{list(self._recipe.stages)[-1]}.log")
            return Outcome("failed", f"The solver exited with code 0, but: {error}{said}")
        return Outcome("done", outputs=outputs)
