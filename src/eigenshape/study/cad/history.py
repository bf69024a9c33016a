"""All that a study has really built, and the emulator that has learnt from it."""

from collections.abc import Sequence

from eigenshape.space import Space
from eigenshape.store import Build, Store
from eigenshape.study.cad.emulator import Emulator


class History:
    """`log` is the builds of the survey, and `measures` names those of the shape."""

    def __init__(
        self,
        store: Store,
        survey: str | None,
        log: Sequence[Build],
        space: Space,
        measures: Sequence[str],
    ) -> None:
        self._store, self._survey, self._log = store, survey, log
        self._space, self._measures = space, measures
        self.first_emulator = Emulator(log, space, measures)
        self._latest: tuple[object, Emulator] | None = None

    def builds(self, refused: Sequence[Build] = ()) -> list[Build]:
        """Every true build, once: the log, the trials that have a shape, and then `refused`."""
        records, shaped = self._store.snapshot().records, set(self._store.trials_with_shapes())
        of_trials = [
            Build(record.trial.params, record.coordinates, record.trial.measures)
            for record in records
            if record.trial.id in shaped and record.survey == self._survey
            if record.coordinates is not None
        ]
        later = self._store.builds(self._survey, skip=len(self._log))
        usable = (
            build
            for build in [*self._log, *later, *of_trials, *refused]
            if build.error or all(name in build.measures for name in self._measures)
        )
        return list({self._space.key(build.params): build for build in usable}.values())

    def emulator(self, refused: Sequence[Build] = ()) -> Emulator:
        state = self._store.snapshot().revision, [build.params for build in refused]
        if self._latest is None or self._latest[0] != state:
            builds = self.builds(refused)
            self._latest = state, Emulator(builds, self._space, self._measures, self.first_emulator)
        return self._latest[1]
