"""Back ends: each puts a supervisor somewhere, and knows nothing of solvers or results."""

import subprocess
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from eigenshape.errors import EigenshapeError, TryAgain
from eigenshape.evaluate.attempt import Attempt
from eigenshape.evaluate.stage import DETACHED


class Backend(ABC):
    name: str
    survives_interrupt = False
    """Whether runs go on after Ctrl-C."""

    @contextmanager
    def connected(self) -> Iterator[None]:
        """Held while the driver runs. Raises, before any run, if the back end cannot be used."""
        yield

    @abstractmethod
    def submit(self, attempt: Attempt) -> str:
        """Have `supervisor_command(attempt)` run, and return a job id, or raise TryAgain."""

    @abstractmethod
    def is_active(self, job: str) -> bool:
        """Whether the job is queued or running. False for a job that is unknown here."""

    @abstractmethod
    def cancel(self, job: str) -> None:
        """Take a job out of the queue, if that is possible."""

    def trouble(self, job: str) -> str:
        """What is known of why a job ended without its supervisor's word."""
        return ""

    def ran_out_of_time(self, attempt: Attempt) -> bool:
        """Whether the back end ended the job at a time limit of its own."""
        return False


def supervisor_command(attempt: Attempt) -> list[str]:
    return [sys.executable, "-P", str(Path(__file__).with_name("launch.py")), str(attempt.folder)]


class Local(Backend):
    """Processes on this machine."""

    name = "local"

    def __init__(self) -> None:
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    @contextmanager
    def connected(self) -> Iterator[None]:
        yield
        for process in self._processes.values():
            process.wait()

    def submit(self, attempt: Attempt) -> str:
        self._processes = {job: p for job, p in self._processes.items() if p.poll() is None}
        with attempt.log.open("ab") as log:
            process = subprocess.Popen(
                supervisor_command(attempt),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                **DETACHED,
            )
        self._processes[str(process.pid)] = process
        return str(process.pid)

    def is_active(self, job: str) -> bool:
        return job in self._processes and self._processes[job].poll() is None

    def cancel(self, job: str) -> None:
        """There is no queue."""


class Futures(Backend):
    """Any `concurrent.futures` executor whose workers see the study's folder."""

    name = "executor"

    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._futures: dict[str, Future[Any]] = {}

    def submit(self, attempt: Attempt) -> str:
        supervise = partial(
            subprocess.run,
            supervisor_command(attempt),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            **DETACHED,
        )
        job = uuid4().hex
        try:
            self._futures[job] = self._executor.submit(supervise)
        except Exception as error:
            raise TryAgain(f"The {self.name} back end takes no work: {error}.") from error
        return job

    def is_active(self, job: str) -> bool:
        return job in self._futures and not self._futures[job].done()

    def cancel(self, job: str) -> None:
        if job in self._futures:
            self._futures[job].cancel()

    def trouble(self, job: str) -> str:
        future = self._futures.get(job)
        if future is None or not future.done() or future.cancelled():
            return ""
        return f" {future.exception() or future.result().stderr.decode(errors='replace')[-300:]}"


class Dask(Futures):
    """A Dask cluster, given as a `distributed.Client` or as its scheduler's address."""

    name = "dask"

    def __init__(self, cluster: Any) -> None:
        self.cluster = cluster
        self._futures = {}

    @contextmanager
    def connected(self) -> Iterator[None]:
        client = self._connect() if isinstance(self.cluster, str) else self.cluster
        try:
            self._executor = client.get_executor(pure=False)
            yield
        finally:
            if client is not self.cluster:
                client.close()

    def _connect(self) -> Any:
        try:
            from distributed import Client
        except ImportError as error:
            raise EigenshapeError("The Dask back end needs `pip install distributed`.") from error
        try:
            return Client(self.cluster, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise EigenshapeError(
                f"No Dask scheduler answers at {self.cluster!r}: {error}. Start one with "
                "`dask scheduler`, or correct the address."
            ) from error


def as_backend(backend: object) -> Backend:
    if backend is None:
        return Local()
    if isinstance(backend, Backend):
        return backend
    if isinstance(backend, Executor):
        return Futures(backend)
    if hasattr(backend, "get_executor"):
        return Dask(backend)
    raise EigenshapeError(
        "backend must be es.Slurm(...), es.Dask(address), a Dask client, a concurrent.futures "
        f"executor, or None for this machine, but is {backend!r}."
    )
