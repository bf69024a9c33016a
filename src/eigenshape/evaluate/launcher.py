"""Starting the run of a trial, or finding the one that an earlier driver started."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

from eigenshape.errors import EigenshapeError, ShapeError, TryAgain
from eigenshape.evaluate.attempt import DRIVER, Attempt, Order, Outcome
from eigenshape.evaluate.backends import as_backend
from eigenshape.evaluate.duration import Duration, seconds
from eigenshape.evaluate.function import Function
from eigenshape.evaluate.run import Called, Run, Supervised
from eigenshape.evaluate.solver import Solver
from eigenshape.space import Space
from eigenshape.trial import Trial

_RESERVE = 2**18


class Site(Protocol):
    """What a launcher needs of a study."""

    @property
    def folder(self) -> Path: ...
    @property
    def space(self) -> Space: ...
    def trial_folder(self, trial_id: int, /) -> Path: ...
    def shape_of(self, trial_id: int, /) -> Any: ...


class Launcher:
    """Raises, before any run, if the solver or the back end cannot be used."""

    def __init__(
        self, study: Site, solve: object, backend: object, timeout: Duration | None, workers: int
    ) -> None:
        if not isinstance(solve, Solver) and not callable(solve):
            raise EigenshapeError(
                f"The solver must be a function or an es.Command([...]), but is {solve!r:.80}."
            )
        self.study, self.backend = study, as_backend(backend)
        self.solver = solve if isinstance(solve, Solver) else Function(solve)
        self.timeout = seconds(timeout, "timeout") or self.solver.timeout
        is_simple = workers == 1 and timeout is None and backend is None
        self._inline = self.solver if is_simple and isinstance(self.solver, Function) else None
        if not self._inline:
            self.solver.check(study.space.names)
        self._reserve = study.folder / ".reserve"

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Held while the driver runs."""
        try:
            if self._inline:
                # Room that is given up for a result which exists only in memory if the disk fills.
                self._reserve.write_bytes(os.urandom(_RESERVE))
            with self.backend.connected():
                yield
        finally:
            self._reserve.unlink(missing_ok=True)

    def attach(self, trial_id: int) -> Run | None:
        """The trial's earlier run, unless that is over and dealt with."""
        attempt = Attempt.latest(self.study.trial_folder(trial_id))
        if attempt is None or (attempt.is_closed() and attempt.outcome()):
            return None
        job = attempt.job(self.backend.name)
        return Supervised(attempt, self.solver, self.backend, job, inherited=True)

    def start(self, trial: Trial) -> Run:
        """Begin a new attempt. Only for a trial for which `attach` finds nothing."""
        folder = self.study.trial_folder(trial.id)
        ours = {"EIGENSHAPE_TRIAL": str(trial.id), "EIGENSHAPE_FOLDER": str(folder)}
        if self._inline:
            with _in_place(folder, ours):
                return Called(self._inline.call(trial.params), folder, self._reserve)
        attempt = Attempt.begin(folder)
        try:
            stages = self.solver.prepare(trial, attempt, lambda: self.study.shape_of(trial.id))
        except ShapeError as error:
            return Called(Outcome("failed", str(error)), folder, self._reserve)
        stages = [stage._replace(env=stage.env | ours) for stage in stages]
        attempt.write_order(Order.new(stages, self.timeout))
        try:
            job = self.backend.submit(attempt)
        except (TryAgain, EigenshapeError) as error:
            job = ""
            # A submission can report failure and still get through; then its claim comes first.
            if attempt.claim(DRIVER):
                is_passing = isinstance(error, TryAgain)
                attempt.conclude(Outcome("retry" if is_passing else "broken", str(error)))
        attempt.note_job(self.backend.name, job)
        return Supervised(attempt, self.solver, self.backend, job, inherited=False)


@contextmanager
def _in_place(folder: Path, env: dict[str, str]) -> Iterator[None]:
    """Give a function in this process what it would have in a worker. An unused folder goes."""
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        Attempt.begin(folder)
    before = {name: os.environ[name] for name in env if name in os.environ}
    os.environ.update(env)
    try:
        yield
    finally:
        for name in env:
            os.environ.pop(name, None)
        os.environ.update(before)
        with suppress(OSError):
            folder.rmdir()
