"""A shape that a program builds."""

import time
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from eigenshape.errors import EigenshapeError, ShapeError
from eigenshape.evaluate.attempt import Order, Outcome, Stage
from eigenshape.evaluate.duration import Duration, seconds
from eigenshape.evaluate.inputs import PathLike, Sources
from eigenshape.evaluate.processes import end_marked
from eigenshape.evaluate.recipe import Recipe, Stages
from eigenshape.evaluate.stage import last_words, run_stages
from eigenshape.formats.geometry import read_shape
from eigenshape.trial import Params

RETRY_DELAYS = (0.5, 2.0, 8.0)


class ShapeCommand:
    """A command that writes the geometry file `file`, for use as `Problem(shape=...)`.

    The other arguments are those of `Command`. Every call works in a new, empty folder, so calls
    may overlap and none can meet the file of another.
    """

    parallel = True

    def __init__(
        self,
        command: Stages,
        file: PathLike,
        *,
        templates: Sources = (),
        files: Sources = (),
        stdin: str | Mapping[str, str] | None = None,
        env: Mapping[str, Any] | None = None,
        timeout: Duration | None = "10m",
        base: PathLike | None = None,
    ) -> None:
        self.file = str(file)
        self.timeout = seconds(timeout, "timeout")
        self.recipe = Recipe(
            "shape", command, [self.file],
            templates=templates, files=files, stdin=stdin, env=env, base=base,
        )  # fmt: skip

    def __call__(self, params: Params) -> Any:
        """The geometry. Raises ShapeError if the design is at fault, else EigenshapeError."""
        self.recipe.check(params, ["shape"])
        for delay in (0.0, *RETRY_DELAYS):
            time.sleep(delay)
            with TemporaryDirectory(prefix="eigenshape-", ignore_cleanup_errors=True) as name:
                outcome = self._build(params, Path(name))
                if outcome.kind == "done":
                    return self._read(Path(name))
            if outcome.kind != "retry":
                break
        raise (ShapeError if outcome.kind == "failed" else EigenshapeError)(outcome.reason)

    def lay_out(self, folder: Path, params: Params) -> list[Stage]:
        return self.recipe.lay_out(folder, params, {"shape": folder / self.file})

    def _build(self, params: Params, folder: Path) -> Outcome:
        order = Order.new(self.lay_out(folder, params), self.timeout)
        outcome = None
        try:
            outcome = run_stages(order, folder)
        finally:
            if outcome is None or outcome.kind != "done":
                end_marked(order.marker)
        return outcome

    def _read(self, folder: Path) -> Any:
        if not (folder / self.file).is_file():
            said = last_words(folder / f"{list(self.recipe.stages)[-1]}.log")
            raise ShapeError(
                f"The shape command did not write {self.file} in the folder where it ran. Pass it "
                f"{{shape}}, the full path.{said}"
            )
        return read_shape(folder / self.file)
