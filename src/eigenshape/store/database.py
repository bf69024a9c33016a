"""The SQLite file of a study: its format, and transactions on it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from eigenshape.errors import StoreError

FILE = "study.sqlite"
FORMAT = 1
APPLICATION_ID = int.from_bytes(b"EIGS")
BUSY_SECONDS = 120.0

_SCHEMA = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE trials (
        id INTEGER PRIMARY KEY, revision INTEGER NOT NULL, state TEXT NOT NULL,
        origin TEXT NOT NULL, excluded INTEGER NOT NULL, reason TEXT, created REAL NOT NULL,
        finished REAL, params TEXT NOT NULL, outputs TEXT NOT NULL, measures TEXT NOT NULL,
        survey TEXT, coordinates BLOB)""",
    "CREATE INDEX trials_by_revision ON trials (revision)",
    "CREATE TABLE shapes (trial INTEGER PRIMARY KEY, geometry BLOB NOT NULL)",
    "CREATE TABLE history (trial INTEGER NOT NULL, replaced REAL NOT NULL, was TEXT NOT NULL)",
    """CREATE TABLE builds (
        id INTEGER PRIMARY KEY AUTOINCREMENT, survey TEXT NOT NULL, params TEXT NOT NULL,
        error TEXT, digest TEXT, measures TEXT NOT NULL, coordinates BLOB)""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)


def exists(folder: str | os.PathLike[str]) -> bool:
    """Whether a study has been started in the folder."""
    path = Path(folder, FILE)
    return path.is_file() and path.stat().st_size > 0


class Database:
    """Holds no connection between transactions, so threads and forked processes may share it."""

    def __init__(self, folder: Path, *, create: bool) -> None:
        self.path = folder / FILE
        self.durable = True
        self._spare: list[sqlite3.Connection] | None = None
        self._uri = f"file:{quote(os.fsencode(self.path))}?mode=rw"
        if not exists(folder):
            if not create:
                raise StoreError(f"There is no study in {folder}. Check the path, or start one.")
            self._make_file()
        with self.reading() as connection:
            is_empty = self._check_format(connection)
        if is_empty:
            with self.writing() as connection:
                if self._check_format(connection):
                    for statement in _SCHEMA:
                        connection.execute(statement)

    def _make_file(self) -> None:
        folder = self.path.parent
        # A new trial 0 would take the old trial 0's result for its own.
        if any(folder.glob("trials/*")) and not exists(folder):
            raise StoreError(
                f"{folder} holds the trials of an earlier study, but its {FILE} is missing or "
                "empty. Restore that file, or choose another folder."
            )
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # Not Path.touch: closing the file would drop the locks of other threads.
            sqlite3.connect(self.path).close()
        except (OSError, sqlite3.Error) as error:
            raise StoreError(
                f"Cannot start a study in {folder}: {error}. Name a folder that you may write to."
            ) from error

    def _check_format(self, connection: sqlite3.Connection) -> bool:
        """Refuse what this version cannot read. True if the database is still empty."""
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != APPLICATION_ID:
            raise StoreError(f"{self.path} is another program's database. Choose another folder.")
        if version > FORMAT:
            raise StoreError(
                f"The study in {self.path.parent} has format {version}, written by a newer "
                f"eigenshape; this one reads format {FORMAT}. Upgrade eigenshape to open it."
            )
        return not tables

    @contextmanager
    def temporary(self) -> Iterator[None]:
        """For a study that one thread uses and then deletes: one connection, and no syncing."""
        self.durable, self._spare = False, []
        try:
            yield
        finally:
            for connection in self._spare:
                connection.close()
            self.durable, self._spare = True, None

    def _connection(self) -> sqlite3.Connection:
        if self._spare:
            return self._spare.pop()
        return sqlite3.connect(self._uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        try:
            connection = self._connection()
            try:
                yield connection
            except BaseException:
                connection.close()
                raise
            if self._spare is None:
                connection.close()
            else:
                connection.rollback()
                self._spare.append(connection)
        except sqlite3.Error as error:
            raise StoreError(self._explained(error)) from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All or nothing, and on the disk when it ends."""
        with self.reading() as connection:
            # The rollback journal is SQLite's default; WAL does not work over a network. EXTRA is
            # FULL and a sync of the folder, without which a power cut can undo the last commit.
            connection.execute(f"PRAGMA synchronous = {'EXTRA' if self.durable else 'OFF'}")
            connection.execute("BEGIN IMMEDIATE")
            yield connection
            connection.execute("COMMIT")

    def _explained(self, error: sqlite3.Error) -> str:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_NOTADB | sqlite3.SQLITE_CORRUPT | sqlite3.SQLITE_ERROR:
                return f"{self.path} is damaged or is no study ({error}). Restore it from a copy."
            case sqlite3.SQLITE_BUSY:
                return f"Another program keeps {self.path} locked. Close it and try again."
            case _:
                return (
                    f"Cannot use {self.path}: {error}. Check the disk's free space and the "
                    "folder's permissions, then try again. Nothing that was stored is lost."
                )
