"""A Python function as the solver, called here or in a process of its own."""

import pickle
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from eigenshape.errors import EigenshapeError, TryAgain
from eigenshape.evaluate.attempt import Attempt, Outcome, Stage, read_json, write_json
from eigenshape.evaluate.solver import PARAMS, FetchShape, Solver, write_params
from eigenshape.evaluate.stage import TRY_AGAIN, last_words
from eigenshape.trial import Params, Trial, plain_outputs

_WORKER = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from eigenshape.evaluate.function import work; work(sys.argv[1])"
)
_RETURNED = "returned.json"


class Function(Solver):
    def __init__(self, function: Callable[[Params], Any]) -> None:
        self.function = function

    def call(self, params: Params, *, log_errors: bool = False) -> Outcome:
        try:
            return Outcome("done", outputs=self.function(dict(params)))
        except Exception as error:
            if log_errors:
                traceback.print_exc()
            reason = type(error).__name__ + (f": {error}" if str(error) else "")
            return Outcome("retry" if isinstance(error, TryAgain) else "failed", reason)

    def check(self, parameters: Sequence[str]) -> None:
        self._pickled()

    def prepare(self, trial: Trial, attempt: Attempt, geometry: FetchShape) -> list[Stage]:
        write_params(attempt.trial_folder, trial.params)
        attempt.function_file.write_bytes(self._pickled())
        arguments = [sys.executable, "-u", "-c", _WORKER, str(attempt.folder), *map(str, sys.path)]
        # The driver's folder, so that relative paths mean the same with one worker as with many.
        return [Stage("solver", arguments, str(Path.cwd()), None, {})]

    def collect(self, attempt: Attempt) -> Outcome:
        try:
            return Outcome(**read_json(attempt.folder / _RETURNED))
        except FileNotFoundError:
            log = attempt.trial_folder / "solver.log"
            return Outcome("failed", f"The solver exited without returning.{last_words(log)}")

    def _pickled(self) -> bytes:
        import cloudpickle

        try:
            return bytes(cloudpickle.dumps(self.function))
        except Exception as error:
            raise EigenshapeError(
                f"The solver cannot be sent to another process: {error}. Create such objects "
                "inside the function, or run it with workers=1, no timeout and no backend."
            ) from error


def storable(outcome: Outcome) -> Outcome:
    """The outcome with outputs that JSON can hold. The study says whether they are usable."""
    outputs = outcome.outputs
    if isinstance(outputs, Mapping):
        outputs = plain_outputs(outputs)
    elif outputs is not None:
        outputs = plain_outputs({"bare": outputs})["bare"]
    return outcome._replace(outputs=outputs)


def work(folder: str) -> None:
    """The main program of a worker process."""
    attempt = Attempt(Path(folder))
    pickled = attempt.function_file.read_bytes()
    attempt.function_file.unlink()
    try:
        function = Function(pickle.loads(pickled))
    except Exception as error:
        outcome = Outcome(
            "broken",
            f"A worker cannot load the solver: {error!r}. Its modules must be importable there.",
        )
    else:
        outcome = function.call(read_json(attempt.trial_folder / PARAMS), log_errors=True)
    try:
        write_json(attempt.folder / _RETURNED, storable(outcome)._asdict())
    except OSError:
        traceback.print_exc()
        sys.exit(TRY_AGAIN)
