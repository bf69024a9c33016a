"""Trials, shapes, builds and settings, to and from their tables."""

import io
import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from eigenshape.arrays import Array
from eigenshape.geometry import Geometry
from eigenshape.store.database import Database
from eigenshape.trial import Outputs, Params, Trial


class Record(NamedTuple):
    """A stored trial. `coordinates` stand in the basis of `survey`; None for an invalid shape."""

    trial: Trial
    survey: str | None = None
    coordinates: Array | None = None


class Build(NamedTuple):
    """What one true build showed: an `error`, or else the shape's coordinates and measures.

    `digest` tells its shape, or its exported file, from any other.
    """

    params: Params
    coordinates: Array | None
    measures: Outputs
    digest: str | None = None
    error: str | None = None


class Snapshot(NamedTuple):
    """Every trial by id, and the method's state. Unchanged records are shared between snapshots."""

    revision: int
    records: tuple[Record, ...]
    state: dict[str, Any]


class Store:
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        self.database = Database(folder, create=create)
        self._latest = Snapshot(0, (), {})

    def snapshot(self) -> Snapshot:
        with self.database.reading() as connection:
            connection.execute("BEGIN")
            return self._refreshed(connection)

    def _refreshed(self, connection: sqlite3.Connection) -> Snapshot:
        """Parse only the rows that were written since the last look."""
        revision, known, state = latest = self._latest
        rows = connection.execute("SELECT * FROM trials WHERE revision > ?", [revision]).fetchall()
        if not rows:
            return latest
        records = list(known)
        for row in sorted(rows):
            records[row[0] : row[0] + 1] = [_record(*row)]
        if len(records) > len(known):
            row = connection.execute("SELECT value FROM settings WHERE name = 'state'").fetchone()
            state = json.loads(row[0]) if row else {}
        self._latest = latest = Snapshot(max(row[1] for row in rows), tuple(records), state)
        return latest

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        with self.database.writing() as connection:
            yield Writer(connection, self._refreshed(connection))

    def _select(self, query: str, *values: object) -> list[Any]:
        with self.database.reading() as connection:
            return connection.execute(query, values).fetchall()

    def settings(self) -> dict[str, Any]:
        return {name: json.loads(value) for name, value in self._select("SELECT * FROM settings")}

    def shape(self, trial_id: int) -> Geometry | None:
        rows = self._select("SELECT geometry FROM shapes WHERE trial = ?", trial_id)
        return unpacked(rows[0][0]) if rows else None

    def trials_with_shapes(self) -> list[int]:
        return [row[0] for row in self._select("SELECT trial FROM shapes ORDER BY trial")]

    def history(self, trial_id: int) -> list[Trial]:
        rows = self._select("SELECT was FROM history WHERE trial = ? ORDER BY rowid", trial_id)
        return [Trial(**json.loads(was)) for (was,) in rows]

    def builds(self, survey: str | None, skip: int = 0) -> list[Build]:
        rows = self._select(
            "SELECT params, coordinates, measures, digest, error FROM builds WHERE survey = ? "
            "ORDER BY id LIMIT -1 OFFSET ?",
            survey or "",
            skip,
        )
        return [Build(json.loads(p), _array(c), json.loads(m), *rest) for p, c, m, *rest in rows]


class Writer:
    """One transaction. `records` are current, and follow what it writes."""

    def __init__(self, connection: sqlite3.Connection, snapshot: Snapshot) -> None:
        self._execute = connection.execute
        self._revision = snapshot.revision + 1
        self.records = list(snapshot.records)

    def put(self, record: Record) -> None:
        """Add the next trial, or replace one."""
        trial = record.trial
        reason = trial.reason and trial.reason.encode(errors="backslashreplace").decode()
        self._execute(
            "REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                *(trial.id, self._revision, trial.state, trial.origin, trial.excluded, reason),
                *(trial.created, trial.finished),
                *map(json.dumps, (trial.params, trial.outputs, trial.measures)),
                *(record.survey, _blob(record.coordinates)),
            ],
        )
        self.records[trial.id : trial.id + 1] = [record]

    def put_shape(self, trial_id: int, geometry: Geometry | None) -> None:
        if geometry is None:
            self._execute("DELETE FROM shapes WHERE trial = ?", [trial_id])
        else:
            self._execute("REPLACE INTO shapes VALUES (?, ?)", [trial_id, packed(geometry)])

    def archive(self, trial: Trial) -> None:
        """Keep what a trial was before a correction."""
        was = json.dumps(asdict(trial))
        self._execute("INSERT INTO history VALUES (?, ?, ?)", [trial.id, time.time(), was])

    def set(self, **settings: Any) -> None:
        for name, value in settings.items():
            self._execute("REPLACE INTO settings VALUES (?, ?)", [name, json.dumps(value)])

    def log(self, survey: str | None, builds: Iterable[Build]) -> None:
        for params, coordinates, measures, digest, error in builds:
            self._execute(
                "INSERT INTO builds VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                [
                    survey or "",
                    json.dumps(params),
                    error,
                    digest,
                    json.dumps(measures),
                    _blob(coordinates),
                ],
            )

    def forget_builds(self) -> None:
        self._execute("DELETE FROM builds")


def _record(*row: Any) -> Record:
    number, _, state, origin, excluded, reason, created, finished, *texts, survey, coordinates = row
    params, outputs, measures = map(json.loads, texts)
    trial = Trial(
        number, params, state, outputs, measures, reason, origin, bool(excluded), created, finished
    )
    return Record(trial, survey, _array(coordinates))


def _blob(array: Array | None) -> bytes | None:
    return None if array is None else array.astype("<f8").tobytes()


def _array(blob: bytes | None) -> Array | None:
    return None if blob is None else np.frombuffer(blob, "<f8").astype(float)


def packed(geometry: Geometry) -> bytes:
    """The geometry as the bytes of an .npz file."""
    buffer = io.BytesIO()
    np.savez(buffer, **geometry.to_arrays())
    return buffer.getvalue()


def unpacked(data: bytes) -> Geometry:
    with np.load(io.BytesIO(data)) as arrays:
        return Geometry.from_arrays(arrays)
