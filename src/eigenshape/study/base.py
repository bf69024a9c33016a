"""A study that lasts: it proposes designs and drives a solver."""

import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, overload

from eigenshape import runner
from eigenshape.errors import EigenshapeError, SearchExhausted, StoreError, whole_number
from eigenshape.evaluate.duration import Duration
from eigenshape.evaluate.launcher import Launcher
from eigenshape.evaluate.solver import Solver
from eigenshape.goals import Goals
from eigenshape.problem import Problem
from eigenshape.search.best import best_trial
from eigenshape.search.methods import as_method, from_json
from eigenshape.search.situation import Situation
from eigenshape.search.surrogate import Prediction, Surrogate
from eigenshape.shapes.basis import Eigenbasis
from eigenshape.space import Space
from eigenshape.store import Record, Store
from eigenshape.study.cad.proposing import proposed
from eigenshape.study.intake import Intake
from eigenshape.study.ledger import detached
from eigenshape.study.setup import set_up
from eigenshape.study.workshop import Plan, Workshop
from eigenshape.threads import one_thread
from eigenshape.trial import Params, Trial, check_room


class BaseStudy(Intake):
    """Creates the study in `folder`, or resumes it.

    A `seed` or `method` that is not given stays as stored; a new study takes 0 and "auto".
    """

    def __init__(
        self,
        folder: str | os.PathLike[str],
        problem: Problem,
        seed: int | None = None,
        method: object = None,
    ) -> None:
        if not isinstance(problem, Problem):
            raise EigenshapeError(f"A study needs an es.Problem(...), not {problem!r:.80}.")
        # Checked first, so that a mistake leaves no folder behind.
        self.space, self.goals = problem.space, problem.goals
        seed = None if seed is None else whole_number(seed, "seed", least=0)
        as_method(method or "auto")
        self.folder = _absolute(folder)
        self.store = Store(self.folder, create=True)
        self.workshop, self.seed, self.method = set_up(self.store, problem, seed, method)
        self._revive()

    @classmethod
    def open(cls, folder: str | os.PathLike[str], goals: Goals | None = None) -> Self:
        """A stored study, without the user's code. With `goals`, it is judged by those."""
        study = cls.__new__(cls)
        study.folder = _absolute(folder)
        study.store = Store(study.folder)
        if not (stored := study.store.settings()):
            raise StoreError(f"The study in {study.folder} has not been set up yet. Run it first.")
        study.space, study.goals = (
            Space.from_json(stored["space"]),
            goals or Goals(**stored["goals"]),
        )
        study.seed, study.method = stored["seed"], from_json(stored["method"])
        needs_code = stored["has_shape"] or len(study.goals.known) > len(study.space.names)
        problem = None if needs_code else Problem(study.space.parameters, **study.goals.texts)
        study.workshop = Workshop(
            study.store, problem, Plan.of(stored), space=study.space, goals=study.goals
        )
        return study

    @property
    def basis(self) -> Eigenbasis | None:
        return self.workshop.basis

    def situation(self) -> Situation:
        _, records, state = self.store.snapshot()
        trials = [record.trial for record in records]
        return Situation(self.space, self.goals, trials, self.workshop, self.seed, state)

    @property
    def best(self) -> Trial | None:
        """The best feasible trial, or None. Under noise the model chooses it.

        With several objectives, it is the best in the first: see `front`.
        """
        best = best_trial(self.situation())
        return best and detached(best)

    @overload
    def ask(self, *, origin: Literal["ask", "run"] = "ask") -> Trial: ...
    @overload
    def ask(self, n: int) -> list[Trial]: ...

    def ask(
        self, n: int | None = None, *, origin: Literal["ask", "run"] = "ask"
    ) -> Trial | list[Trial]:
        """The next design, or a list of `n` distinct ones, stored as pending trials.

        A list is shorter if the designs run out; with none left, this raises SearchExhausted.
        """
        if n is None:
            return self._ask(origin)
        asked: list[Trial] = []
        check_room(len(self._trials()) + whole_number(n, "n", least=1))
        try:
            while len(asked) < n:
                asked.append(self._ask(origin))
        except SearchExhausted:
            if not asked:
                raise
        return asked

    def _ask(self, origin: Literal["ask", "run"]) -> Trial:
        # The proposal is made outside the transaction, so that it keeps no `tell` waiting.
        while True:
            situation = self.situation()
            check_room(len(situation.trials) + 1)
            with one_thread():
                (params, state), refused = proposed(self.method.propose, situation, self.workshop)
            geometry, built = self.workshop.make(params)
            trial = Trial(
                len(situation.trials),
                params,
                measures=built.measures,
                origin=origin,
                created=time.time(),
            )
            with self.store.writing() as writer:
                if len(writer.records) == trial.id:
                    writer.put(Record(trial, self.workshop.survey, built.coordinates))
                    writer.put_shape(trial.id, geometry)
                    writer.set(state=state)
                    writer.log(self.workshop.survey, refused)
                    return detached(trial)

    def predict(
        self, designs: Mapping[str, Any] | Sequence[Mapping[str, Any]]
    ) -> dict[str, Prediction]:
        """The mean and standard deviation of each objective and of each output that the goals read.

        For a list of designs, each has a row for every design.
        """
        is_many = isinstance(designs, Iterable) and not isinstance(designs, Mapping)
        checked = [self.space.checked(params) for params in (designs if is_many else [designs])]
        for params in checked:
            for name in self.space.unencoded(params):
                raise EigenshapeError(
                    f"{name!r} is fixed, so the model knows nothing of {params[name]!r}. "
                    "Give it bounds, and run the study further."
                )
        with one_thread():
            predicted = Surrogate.fit(self.situation()).predict(checked)
        if isinstance(designs, Mapping):
            return {name: Prediction(mean[0], std[0]) for name, (mean, std) in predicted.items()}
        return predicted

    def run(
        self,
        solve: Callable[[Params], Any] | Solver,
        budget: int = 100,
        *,
        workers: int = 1,
        backend: object = None,
        timeout: Duration | None = None,
        target: float | None = None,
        time_limit: Duration | None = None,
        retries: int = 5,
        progress: bool | None = None,
    ) -> runner.Stop:
        """Solve designs until the study has spent `budget` runs in all, and say why it stopped.

        `solve` is a function of a dict of parameters, or an `es.Command`. Up to `workers` runs go
        on at once, on `backend`, and each fails after `timeout`. Nothing new is launched once the
        best feasible design reaches `target`, or after `time_limit`; runs under way are awaited.
        A run that the machine spoils is repeated up to `retries` times.
        """
        limits = runner.Limits(self.goals, budget, workers, retries, target, time_limit)
        check_room(len(self._trials()) + limits.budget - self.spent)
        launcher = Launcher(self, solve, backend, timeout, limits.workers)
        return runner.run(self, launcher, limits, progress)


def _absolute(folder: object) -> Path:
    if not isinstance(folder, str | os.PathLike):
        raise EigenshapeError(f"A study is named by its folder, as 'wing', not {folder!r:.80}.")
    return Path(folder).expanduser().absolute()
