"""One driver a study."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from eigenshape.errors import EigenshapeError

_FILE = "driver.lock"


@contextmanager
def sole_driver(folder: Path) -> Iterator[None]:
    """Refuse a second driver. The lock ends with its process, so it is never stale."""
    # SQLite's lock holds wherever the study's own does. Unlike flock, it does not pass to forked
    # workers, which would keep it after the driver's death.
    try:
        lock = sqlite3.connect(folder / _FILE, timeout=0.5)
    except sqlite3.Error as error:
        raise EigenshapeError(f"The folder {folder} must be writable: {error}.") from error
    with closing(lock):
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise EigenshapeError(f"The folder {folder} cannot be locked: {error}.") from error
            raise EigenshapeError(
                f"The study in {folder} is already being run by another driver. Wait for that "
                "one or stop it. For more runs at once, raise `workers`."
            ) from None
        yield


def is_driven(folder: Path) -> bool:
    """Whether a driver runs the study now."""
    if not (folder / _FILE).exists():
        return False
    try:
        with closing(sqlite3.connect(folder / _FILE, timeout=0)) as lock:
            lock.execute("PRAGMA user_version")
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
