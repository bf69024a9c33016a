"""The shapes of CAD that cannot be scripted: those in the user's table, and those asked for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from eigenshape.errors import EigenshapeError
from eigenshape.formats.exports import (
    ID_HEADINGS,
    Export,
    identical_files,
    join,
    name_key,
    read_designs,
    shape_files,
)
from eigenshape.formats.geometry import SUFFIXES
from eigenshape.formats.headings import folded
from eigenshape.formats.runs import Run, RunTable
from eigenshape.formats.text import listing
from eigenshape.problem import Exports
from eigenshape.space import Space
from eigenshape.studyfile import schema
from eigenshape.trial import Params, Trial


def design_name(trial: Trial) -> str:
    """The name to export a new design under. Its last digits tell one study's from another's."""
    return f"trial_{trial.id:04d}_{int(trial.created * 1000) % 10_000:04d}"


class ExportFolder:
    """A file named after a trial needs no row in the table: the trial has its parameters.

    Until its result is told, they may not be the values really built, so it is left out. `built`
    holds the values of those being told. With `beyond`, the search may leave the folder.
    """

    def __init__(
        self, section: schema.Shape, space: Space, base: Path, trials: Sequence[Trial]
    ) -> None:
        assert section.folder is not None and section.table is not None
        self.folder, self.table, self.sheet = (
            base / section.folder,
            base / section.table,
            section.sheet,
        )
        self.built = {t.id: t.params for t in trials if t.state in ("done", "failed")}
        self.beyond = False
        self._space, self._pattern = space, section.pattern
        files = shape_files(self.folder, SUFFIXES, section.pattern)
        files.pop(self.table, None)
        self._suffixes = Counter(path.suffix for path in files)
        self._ids = {design_name(trial): trial.id for trial in trials}
        listed = read_designs(self.table, space, section.id, section.sheet)
        self._own = join({design_name(trial): trial.params for trial in trials}, files).exports
        taken = {export.path for export in self._own}
        self._joined = join(
            {name: params for name, params in listed.items() if name not in self._ids},
            {path: name for path, name in files.items() if path not in taken},
        )
        self._listed = {space.key(export.params) for export in self._joined.exports}
        self._id_headings = [folded(name) for name in (section.id, *ID_HEADINGS) if name]

    @property
    def exports(self) -> list[Export]:
        """One for each design."""
        own = [
            export._replace(params=self.built[self._ids[export.name]])
            for export in self._own
            if self._ids[export.name] in self.built
        ]
        first: dict[object, Export] = {}
        for export in [*self._joined.exports, *own]:
            first.setdefault(self._space.key(export.params), export)
        return list(first.values())

    def shape(self) -> Exports:
        try:
            return Exports([(e.params, e.path) for e in self.exports], beyond=self.beyond)
        except EigenshapeError as error:
            raise EigenshapeError(" ".join([str(error), *self.remarks()])) from None

    def has_file(self, trial: Trial) -> bool:
        """Whether a shape was exported under the trial's own name."""
        return any(export.name == design_name(trial) for export in self._own)

    def awaited(self, trial: Trial) -> list[str]:
        """The file that a trial's shape is still to be exported as, if any."""
        is_there = self.has_file(trial) or self._space.key(trial.params) in self._listed
        return [] if is_there else [label["file"] for label in self.labels([trial])]

    def labels(self, trials: Iterable[Trial]) -> list[Params]:
        """Each trial's design and file: those that exist, or else the ones to export it as."""
        known = {self._space.key(export.params): export for export in self.exports}
        pattern = self._pattern or "{id}" + max(self._suffixes, key=self._suffixes.__getitem__)
        labels = []
        for trial in trials:
            name = design_name(trial)
            new = Export(name, trial.params, Path(pattern.replace("{id}", name)))
            export = known.get(self._space.key(trial.params), new)
            labels.append({"design": export.name, "file": export.path.name})
        return labels

    def completed(self, table: RunTable) -> list[Run]:
        """A table's runs. One that names an exported design has that design's values."""
        known = {
            name_key(name): export.params
            for export in [*self._joined.exports, *self.exports]
            for name in (export.name, export.path.name, export.path.stem)
        }
        runs = []
        for run in table:
            names = (table.note(run.row, heading) for heading in self._id_headings)
            params = next((known[key] for key in map(name_key, names) if key in known), {})
            runs.append(replace(run, params=params | self.unrounded(params, run.params)))
        return runs

    def unrounded(self, design: Params, given: Params) -> Params:
        """An exported design's own values if `given` only shows them with fewer decimals."""

        def is_rounded(value: object, shown: object) -> bool:
            if not isinstance(value, float) or not isinstance(shown, float):
                return value == shown
            decimals = len(np.format_float_positional(shown).partition(".")[2])
            return abs(value - shown) <= 0.51 * 10.0**-decimals

        is_exported = bool(design) and self._space.key(design) in self._listed
        is_same = is_exported and all(is_rounded(design[name], given[name]) for name in given)
        return design if is_same else given

    def remarks(self) -> list[str]:
        """Orphans and duplicates, a sentence for each kind."""
        used = self.exports
        names = {export.name for export in used}
        kinds = {
            f"Rows of {self.table.name} that have no file": self._joined.rows_without_file,
            f"Files that have no row in {self.table.name}, and are left out": [
                path.name for path in self._joined.files_without_row
            ],
            "Rows that repeat an earlier design's values, and are left out": [
                export.name for export in self._joined.exports if export.name not in names
            ],
            "Identical files for different designs (did CAD fail to rebuild?)": [
                " = ".join(path.name for path in group)
                for group in identical_files(export.path for export in used)
            ],
        }
        return [f"{kind}: {listing(found)}." for kind, found in kinds.items() if found]
