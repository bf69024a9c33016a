"""The files through which the driver and a supervisor agree on one attempt at a trial.

An attempt is the folder `.attempts/N` in the trial's folder. Its files appear and then stay:

    order.json    by the driver       what to run
    job.json      by the driver       the back end's id for it
    claim.json    by whoever is first only its maker may run the order
    stop          by anyone           asks the supervisor to end the solver
    outcome.json  by the claim's maker, or by the driver once that is dead; no solver runs after it
    closed        by anyone           the outcome is in the study, or is no longer wanted

No run is launched twice, because a claim can be made only once and attempt N + 1 begins only after
attempt N has its outcome. No run is lost, because the outcome waits on disk until it is closed, and
it is closed only after the study has committed it.
"""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

ATTEMPTS = ".attempts"

DRIVER = {"driver": True}
"""The owner of a claim that was taken so that nothing runs."""


class Outcome(NamedTuple):
    """How an attempt ended.

    "done": it ran to its end. "failed": the design is at fault. "retry": the machine is.
    "broken": the command cannot be started at all. "stopped": it was ended on request.
    """

    kind: Literal["done", "failed", "retry", "broken", "stopped"]
    reason: str = ""
    outputs: Any = None
    disk_was_full: bool = False


class Stage(NamedTuple):
    """One program to run. Its output goes to `<name>.log` in the trial's folder."""

    name: str
    arguments: list[str]
    cwd: str
    stdin: str | None
    env: dict[str, str]


class Order(NamedTuple):
    """The stages to run in turn. `marker` is a variable's name that only their processes carry."""

    stages: list[Stage]
    marker: str
    timeout: float | None

    @classmethod
    def new(cls, stages: list[Stage], timeout: float | None) -> Self:
        return cls(stages, f"EIGENSHAPE_{os.urandom(16).hex()}", timeout)


class Attempt(NamedTuple):
    folder: Path

    @classmethod
    def latest(cls, trial_folder: Path) -> Self | None:
        numbers = [
            int(order.parent.name) for order in trial_folder.glob(f"{ATTEMPTS}/*/order.json")
        ]
        return cls(trial_folder / ATTEMPTS / str(max(numbers))) if numbers else None

    @classmethod
    def begin(cls, trial_folder: Path) -> Self:
        """The next attempt. The files of the last move aside, so that none is taken for new."""
        last = cls.latest(trial_folder)
        attempt = cls(trial_folder / ATTEMPTS / str(last.number + 1 if last else 1))
        attempt.folder.mkdir(parents=True, exist_ok=True)
        if leftovers := [path for path in trial_folder.iterdir() if path.name != ATTEMPTS]:
            aside = (last or attempt).folder / "files"
            while aside.exists():
                aside = aside.with_name(aside.name + "+")
            aside.mkdir()
            for path in leftovers:
                path.rename(aside / path.name)
        return attempt

    @property
    def number(self) -> int:
        return int(self.folder.name)

    @property
    def trial_folder(self) -> Path:
        return self.folder.parents[1]

    @property
    def log(self) -> Path:
        """Where the supervisor's own errors go, and those of the back end."""
        return self.folder / "supervisor.log"

    @property
    def function_file(self) -> Path:
        """Holds a pickled Python solver until its process has loaded it."""
        return self.folder / "function.pickle"

    def write_order(self, order: Order) -> None:
        write_json(self.folder / "order.json", order._asdict())

    def order(self) -> Order:
        order = Order(**read_json(self.folder / "order.json"))
        return order._replace(stages=[Stage(*stage) for stage in order.stages])

    def ordered_at(self) -> float:
        """When the order was written, by the clock of the file system."""
        return (self.folder / "order.json").stat().st_mtime

    def note_job(self, backend: str, job: str) -> None:
        # No sync and no error: without the id, a new driver only gives up a place in the queue.
        with suppress(OSError):
            (self.folder / "job.json").write_text(json.dumps({backend: job}), encoding="utf-8")

    def job(self, backend: str) -> str:
        """The id that this back end gave the attempt, if any."""
        try:
            return str(read_json(self.folder / "job.json").get(backend, ""))
        except FileNotFoundError, ValueError:
            return ""

    def claim(self, owner: dict[str, Any]) -> bool:
        """True for the first caller, on whichever machine, and False for every other."""
        try:
            file = (self.folder / "claim.json").open("x", encoding="utf-8")
        except FileExistsError:
            return False
        with suppress(OSError), file:  # On a full disk the claim stands without its owner's name.
            json.dump(owner, file)
        return True

    def owner(self) -> dict[str, Any] | None:
        """None before the claim, and empty while its maker is unknown."""
        try:
            return dict(read_json(self.folder / "claim.json"))
        except FileNotFoundError:
            return None
        except ValueError:
            return {}

    def beat(self) -> None:
        """Show other machines that the claim's maker lives."""
        with suppress(OSError):
            os.utime(self.folder / "claim.json")

    def last_beat(self) -> float:
        return (self.folder / "claim.json").stat().st_mtime

    def stop(self) -> None:
        (self.folder / "stop").touch()

    def must_stop(self) -> bool:
        return (self.folder / "stop").exists() or self.is_closed()

    def conclude(self, outcome: Outcome) -> None:
        self.function_file.unlink(missing_ok=True)
        write_json(self.folder / "outcome.json", outcome._asdict())

    def outcome(self) -> Outcome | None:
        try:
            return Outcome(**read_json(self.folder / "outcome.json"))
        except FileNotFoundError:
            return None

    def close(self) -> None:
        (self.folder / "closed").touch()

    def is_closed(self) -> bool:
        return (self.folder / "closed").exists()


def abandon(trial_folder: Path) -> None:
    """End the trial's solver, if one runs, and disregard its outcome. This needs no driver."""
    if attempt := Attempt.latest(trial_folder):
        attempt.close()


def write_json(path: Path, value: object) -> None:
    """Readers see the whole file or none, also after a power cut."""
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    with partial.open("w", encoding="utf-8") as file:
        json.dump(value, file, indent=1)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))
