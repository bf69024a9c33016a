"""One call, as in SciPy."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from tempfile import mkdtemp
from typing import Any

import numpy as np
import scipy

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError, whole_number
from eigenshape.parameters import Choice
from eigenshape.problem import Problem
from eigenshape.space import Space, as_vector
from eigenshape.study.base import BaseStudy
from eigenshape.trial import check_room

_MESSAGES = {
    "budget": "The budget is spent.",
    "target": "The target is reached.",
    "exhausted": "Every design has been tried.",
    "interrupted": "Interrupted. This is the best of the runs that had finished.",
}


def minimize(
    fun: Callable[[Array], float],
    bounds: Any,
    *,
    shape: Callable[[Array], Any] | None = None,
    budget: int = 100,
    seed: int = 0,
    method: object = "auto",
    x0: Any = None,
    features: Any = None,
    workers: int = 1,
    target: float | None = None,
    folder: str | os.PathLike[str] | None = None,
    progress: bool | None = None,
) -> scipy.optimize.OptimizeResult:
    """Minimise `fun` within `bounds` in `budget` calls, starting with `x0` or the box's centre.

    `fun` and `shape` take a 1-D array. The result has `x`, `fun`, `nfev`, `success` and `message`,
    and every run in `x_iters` and `func_vals`, where a failed one is NaN. Ctrl-C returns what has
    finished. With a `folder`, the study is kept there, and the same call resumes it.
    """
    for name, function in (("fun", fun), ("shape", fun if shape is None else shape)):
        if not callable(function):
            raise EigenshapeError(f"`{name}` must be a function of an array, not {function!r:.80}.")
    check_room(whole_number(budget, "budget", least=1))
    problem = Problem(
        _parameters(Space.from_bounds(bounds), x0),
        shape=None if shape is None else lambda params: shape(as_vector(params)),
        minimize="fun",
        features=features,
    )
    with _study(folder, problem, seed, method) as study:
        try:
            stop: str = study.run(
                lambda params: {"fun": fun(as_vector(params))},
                budget,
                workers=workers,
                target=target,
                progress=progress,
            )
        except KeyboardInterrupt:
            if study.best is None:
                raise
            stop = "interrupted"
        return _result(study, stop)


@contextmanager
def _study(
    folder: str | os.PathLike[str] | None, problem: Problem, seed: int, method: object
) -> Iterator[BaseStudy]:
    """With no folder, a temporary study. That outlasts an error, if it holds a result."""
    if folder is not None:
        yield BaseStudy(folder, problem, seed, method)
        return
    place, study, is_kept = mkdtemp(prefix="eigenshape-"), None, False
    try:
        study = BaseStudy(place, problem, seed, method)
        with study.store.database.temporary():
            yield study
    except BaseException as error:
        is_kept = True  # Also if the study cannot be read just now.
        if is_kept := study is not None and bool(study.front):
            error.add_note(f"The finished runs are kept. To resume, pass folder={place!r}.")
        raise
    finally:
        if not is_kept:
            shutil.rmtree(place, ignore_errors=True)


def _parameters(space: Space, x0: Any) -> dict[str, Any]:
    if any(isinstance(parameter, Choice) for parameter in space.parameters.values()):
        raise EigenshapeError("`minimize` takes only numbers. For a choice, use an es.Problem.")
    if x0 is None:
        return space.parameters
    if np.shape(x0) != (len(space.names),):
        raise EigenshapeError(f"x0 needs {len(space.names)} numbers, one for each pair of bounds.")
    pairs = zip(space.parameters.items(), x0, strict=True)
    try:
        return {name: replace(parameter, baseline=value) for (name, parameter), value in pairs}
    except EigenshapeError as error:
        raise EigenshapeError(f"x0 must lie within the bounds. {error}") from None


def _result(study: BaseStudy, stop: str) -> scipy.optimize.OptimizeResult:
    runs, best = [t for t in study.trials if t.state in ("done", "failed")], study.best
    if best is None:
        cause = f" The last one: {runs[-1].reason}" if runs else ""
        message = f"No run succeeded.{cause}"
    return scipy.optimize.OptimizeResult(
        x=as_vector(best.params) if best else np.full(len(study.space.names), np.nan),
        fun=study.objective_values(best)[0] if best else np.nan,
        nfev=len(runs),
        nit=len(runs),
        success=best is not None and stop != "interrupted",
        message=_MESSAGES[stop] if best else message,
        x_iters=np.array([as_vector(trial.params) for trial in runs]),
        func_vals=np.array(
            [study.objective_values(t)[0] if t.state == "done" else np.nan for t in runs]
        ),
    )
