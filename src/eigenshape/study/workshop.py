"""Builds designs for the search: their shapes, coordinates and measures."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError, ShapeError, StoreError, suggestion
from eigenshape.geometry import Geometry
from eigenshape.goals import Goals
from eigenshape.problem import Problem
from eigenshape.search.situation import Built
from eigenshape.shapes.basis import Eigenbasis
from eigenshape.shapes.measures import BUILT_IN
from eigenshape.space import Space
from eigenshape.store import Build, Record, Store
from eigenshape.study.cad.emulator import Emulator
from eigenshape.study.cad.history import History
from eigenshape.study.cad.repeats import Rechecked, Sightings
from eigenshape.study.cad.sources import Cached, Exported
from eigenshape.study.cad.survey import failed, shape_measures
from eigenshape.threads import one_thread
from eigenshape.trial import Outputs, Params, Trial


class Made(NamedTuple):
    geometry: Geometry | None
    built: Built


class Plan(NamedTuple):
    """`survey` names the stored basis. The log starts with the survey's `surveyed` builds."""

    survey: str | None = None
    surveyed: int = 0

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Plan:
        return cls(settings.get("survey"), settings.get("surveyed", 0))


Source = Rechecked | Cached | Exported | None


class Workshop:
    """With no `problem`, it knows only what is stored, and `space` and `goals` must be given."""

    def __init__(
        self,
        store: Store,
        problem: Problem | None,
        plan: Plan,
        *,
        source: Source = None,
        space: Space | None = None,
        goals: Goals | None = None,
    ) -> None:
        self.store, self.problem, self.plan, self.source = store, problem, plan, source
        self.survey = plan.survey
        self._space, self._goals = (problem.space, problem.goals) if problem else (space, goals)
        self._last: tuple[Params, Made] | None = None
        # While the best design stays, every proposal asks for the same neighbours of it.
        self._recent = lru_cache(3 * self.space.columns + 32)(lambda items: self.build(dict(items)))
        self._records: tuple[Record, ...] = ()
        for name in problem.shape_measures if problem else ():
            if name not in BUILT_IN:
                raise EigenshapeError(f"There is no measure {name!r}. {suggestion(name, BUILT_IN)}")

    @property
    def space(self) -> Space:
        assert self._space is not None
        return self._space

    @cached_property
    def basis(self) -> Eigenbasis | None:
        if self.survey is None:
            return None
        path = self.store.folder / self.survey
        try:
            return Eigenbasis.load(path, self.problem and self.problem.features)
        except Exception as error:
            raise StoreError(
                f"The basis {path} is missing or damaged ({error}). Delete what is left of it and "
                "run the study again: it is then fitted anew, and the trials are kept."
            ) from error

    @cached_property
    def log(self) -> list[Build]:
        """The survey's builds."""
        return self.store.builds(self.survey)[: self.plan.surveyed]

    @property
    def is_emulated(self) -> bool:
        """Whether builds are too few, or too noisy, to search on."""
        is_noisy = self.basis is not None and self.basis.noisy
        is_slow = isinstance(self.source, Cached | Exported) if self.problem else self._was_slow
        return self.space.columns > 0 and (is_noisy or is_slow)

    @cached_property
    def _was_slow(self) -> bool:
        return bool(self.store.settings().get("slow"))

    @property
    def candidates_only(self) -> bool:
        return isinstance(self.source, Exported) and not self.source.beyond

    @property
    def candidates(self) -> list[Params] | None:
        """The designs to choose from, if the search may not leave them."""
        if not (self.candidates_only and isinstance(self.source, Exported)):
            return None
        return [params for params in self.source.designs if self.space.contains(params)]

    def require_problem(self) -> Problem:
        if self.problem is None:
            raise EigenshapeError(
                "This needs the study's shape or measures, which `Study.open` does not have. Use "
                "es.Study(folder, problem)."
            )
        return self.problem

    def measure(self, params: Params) -> Outputs:
        return self.problem.measure(params) if self.problem else {}

    def geometry(self, params: Params) -> Geometry | None:
        """None if the problem has no shapes, or this design's is yet to be exported."""
        self.require_problem()
        geometry = self.source(params) if self.source else None
        self.note(params, geometry)
        return geometry

    def rebuilt(self, params: Params) -> Geometry | None:
        """As `geometry`, but past the cache."""
        if isinstance(self.source, Cached):
            return self.source.function(params)
        return self.geometry(params)

    def note(self, params: Params, geometry: Geometry | None) -> None:
        """Raises ShapeError if slow CAD has given this shape for another design."""
        if geometry and isinstance(self.source, Cached):
            try:
                self._sightings.check(params, geometry)
            except ShapeError:
                self.source.cache.remove(params)
                raise

    @cached_property
    def _sightings(self) -> Sightings:
        hidden = self.basis.hidden if self.basis else ~self.space.continuous
        return Sightings(self.log, self.space, hidden)

    def prepare(self, designs: Sequence[Params]) -> None:
        """Have slow CAD build these, several at a time."""
        if isinstance(self.source, Cached):
            for _ in self.source.attempts(designs):
                pass

    def make(self, params: Params) -> Made:
        if self._last is None or self._last[0] != params:
            geometry = self.geometry(params)
            self._last = dict(params), Made(geometry, self.assess(params, geometry))
        return self._last[1]

    def assess(self, params: Params, geometry: Geometry | None) -> Built:
        problem = self.require_problem()
        if geometry is None and isinstance(self.source, Exported):
            return self.sketch(params)
        with one_thread():
            coordinates = np.empty(0) if self.basis is None else self.basis.coordinates(geometry)
        return Built(coordinates, shape_measures(problem, geometry) | problem.measure(params))

    def build(self, params: Params, /) -> Built:
        return self.make(params).built

    def logged(self, params: Params) -> Build:
        """A true build, failed or not, as the log keeps it."""
        try:
            return Build(params, *self.build(params))
        except ShapeError as error:
            return failed(params, error)

    def recalled(self, build: Build) -> Built:
        if build.error is not None or build.coordinates is None:
            raise ShapeError(build.error)
        measures = {name: build.measures[name] for name in self._measures}
        return Built(build.coordinates, measures | self.measure(build.params))

    def sketch(self, params: Params, /) -> Built:
        """As `build`, but always quick: where builds are few or noisy, the emulator answers."""
        if self.problem is not None and not self.is_emulated:
            return self._recent(tuple(params.items()))
        if self.problem is None and not self._is_remembered:
            self.require_problem()
        known, u = self._exports.get(self.space.key(params)), self.space.encode(params)
        if known and self.candidates_only:
            return self.recalled(known)
        with one_thread():
            emulator = self.emulator()
            measures = self.recalled(known).measures if known else emulator.measures(u)
            return Built(emulator.coordinates(u), measures | self.measure(params))

    @cached_property
    def _exports(self) -> dict[object, Build]:
        is_exported = isinstance(self.source, Exported)
        return {self.space.key(build.params): build for build in self.log if is_exported}

    @cached_property
    def _measures(self) -> Sequence[str]:
        """Those of the shape, which the survey has logged."""
        if self.problem is not None:
            return self.problem.shape_measures
        return next((list(build.measures) for build in self.log if build.error is None), [])

    @cached_property
    def _is_remembered(self) -> bool:
        """Whether the stored builds tell all that the goals read of a design."""
        assert self._goals is not None
        known = {*self._goals.outputs, *self.space.names, *self._measures}
        return known.issuperset(self._goals.names)

    @cached_property
    def history(self) -> History:
        return History(self.store, self.survey, self.log, self.space, self._measures)

    def emulator(self, refused: Sequence[Build] = ()) -> Emulator:
        if isinstance(self.source, Exported):
            return self.history.first_emulator
        return self.history.emulator(refused)

    def coordinates(self, trial: Trial, emulator: Emulator | None = None, /) -> Array | None:
        """Where new designs are emulated, trials are too: a model must see both by one map."""
        stored = self._stored_coordinates(trial)
        if stored is None or not self.is_emulated or self.candidates_only:
            return stored
        with one_thread():
            return (emulator or self.emulator()).coordinates(self.space.encode(trial.params))

    def _stored_coordinates(self, trial: Trial) -> Array | None:
        if trial.id >= len(self._records) or self._records[trial.id].trial is not trial:
            self._records = self.store.snapshot().records
        record = self._records[trial.id]
        if record.survey == self.survey:
            return record.coordinates
        # Stored by a process that still had an earlier basis.
        geometry = self.store.shape(trial.id)
        return self.basis.coordinates(geometry) if self.basis and geometry else None
