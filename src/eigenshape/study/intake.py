"""Results that people bring: for asked designs, perhaps built a little otherwise, or their own."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from eigenshape.errors import EigenshapeError, ShapeError
from eigenshape.geometry import Geometry
from eigenshape.store import Record
from eigenshape.study import results
from eigenshape.study.ledger import Ledger, amend, detached
from eigenshape.study.workshop import Workshop
from eigenshape.trial import MAX_TRIALS, Params, Trial, check_room

type Design = Mapping[str, Any]


class Intake(Ledger):
    workshop: Workshop

    def tell(
        self, trial_id: int, outputs: object, *, params: Design | None = None, correct: bool = False
    ) -> Trial:
        """Store a result. One that is not finite makes a failed trial.

        The same result twice is harmless. A different one needs `correct=True`. `params` holds the
        values that were really built, where they differ from those asked for.
        """
        told = (trial_id, results.named(outputs, self.goals), params)
        return self.tell_many([told], correct=correct)[0]

    def tell_many(
        self, told: Iterable[tuple[int, object, Design | None]], *, correct: bool = False
    ) -> list[Trial]:
        """Triples of an id, outputs and `params` or None: all are stored, or none.

        Text in place of the outputs is the reason why the run failed.
        """
        # Shapes are built outside the transaction, so that slow CAD keeps nobody waiting.
        prepared = []
        for trial_id, outputs, params in _tuples(told, "id", "outputs", "params"):
            trial = self.trial(trial_id)
            built = trial.params if params is None else self.space.checked(params, trial.params)
            moved = None if built == trial.params else self._placed(trial, built)
            prepared.append((trial.id, outputs, moved))
        with self.store.writing() as writer:
            for trial_id, outputs, moved in prepared:
                old = writer.records[trial_id].trial
                record = moved[0] if moved else writer.records[trial_id]
                built_as = replace(old, params=record.trial.params, measures=record.trial.measures)
                new = results.settled(old, self._judged(built_as, outputs), correct)
                amend(writer, record._replace(trial=new))
                if moved:
                    writer.put_shape(trial_id, moved[1])
        return [detached(writer.records[trial_id].trial) for trial_id, _, _ in prepared]

    def add(self, params: Design, outputs: object) -> Trial:
        """A run made elsewhere. It costs no budget, and the same run twice is stored once."""
        return self.add_many([(params, outputs)])[0]

    def add_many(self, runs: Iterable[tuple[Design, object]]) -> list[Trial]:
        """Pairs of a design and its outputs: all are stored, or none.

        Text in place of the outputs is the reason why the run failed.
        """
        runs = _tuples(runs, "params", "outputs")
        blank = Trial(-1, {}, origin="add", created=time.time())
        designs = [self.space.checked(params) for params, _ in runs]
        # Before any shape is built. Only the outputs can tell whether a stored design is new too.
        stored = [self.space.key(trial.params) for trial in self._trials()]
        check_room(len(stored) + len({*map(self.space.key, designs)} - {*stored}))
        self.workshop.prepare(designs)
        prepared = []
        for params, (_, outputs) in zip(designs, runs, strict=True):
            record, geometry = self._placed(blank, params)
            prepared.append((self._judged(record.trial, outputs), record, geometry))
        added = []
        with self.store.writing() as writer:
            known = {results.fingerprint(record.trial): record.trial for record in writer.records}
            for trial, record, geometry in prepared:
                if (identity := results.fingerprint(trial)) not in known:
                    known[identity] = new = replace(trial, id=len(writer.records))
                    writer.put(record._replace(trial=new))
                    writer.put_shape(new.id, geometry)
                added.append(detached(known[identity]))
            check_room(len(writer.records))
        return added

    def _placed(self, trial: Trial, params: Params) -> tuple[Record, Geometry | None]:
        """The trial at another design, with that design's measures, coordinates and shape."""
        try:
            geometry, built = self.workshop.make(params)
        except ShapeError:
            # The run was really made, so it is kept, though no model can place it.
            unknown = {name: np.nan for name in self.goals.known if name not in params}
            trial = replace(trial, params=params, measures=unknown)
            return Record(trial, self.workshop.survey), None
        trial = replace(trial, params=params, measures=built.measures)
        return Record(trial, self.workshop.survey, built.coordinates), geometry

    def _judged(self, trial: Trial, outputs: object) -> Trial:
        if isinstance(outputs, str):
            return results.failed(trial, outputs)
        return results.finished(trial, results.named(outputs, self.goals), self.goals)


def _tuples(given: object, *parts: str) -> list[tuple[Any, ...]]:
    rows: list[Any] = [*islice(given, MAX_TRIALS + 1)] if isinstance(given, Iterable) else [given]
    check_room(len(rows))
    for row in rows:
        if not isinstance(row, tuple | list) or len(row) != len(parts):
            raise EigenshapeError(f"Expected a list of ({', '.join(parts)}), but got {row!r:.80}.")
    return [tuple(row) for row in rows]
