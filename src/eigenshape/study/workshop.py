"""Builds designs for the search: their shapes, coordinates and measures."""

import os
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError, ShapeError, StoreError, suggestion
from eigenshape.formats.geometry import read_shape
from eigenshape.problem import Problem
from eigenshape.search.situation import Built
from eigenshape.shapes.basis import Eigenbasis
from eigenshape.shapes.geometry import Geometry, as_geometry
from eigenshape.shapes.measures import BUILT_IN
from eigenshape.store import Record, Store
from eigenshape.trial import Params, Trial


class Made(NamedTuple):
    geometry: Geometry | None
    built: Built


class Workshop:
    """`survey` names the stored basis. With no `problem`, it knows only the stored trials."""

    def __init__(self, store: Store, problem: Problem | None, survey: str | None) -> None:
        self.store, self.problem, self.survey = store, problem, survey
        self._last: tuple[Params, Made] | None = None
        self._records: tuple[Record, ...] = ()
        for name in problem.shape_measures if problem else ():
            if name not in BUILT_IN:
                raise EigenshapeError(f"There is no measure {name!r}. {suggestion(name, BUILT_IN)}")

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

    def _problem(self) -> Problem:
        if self.problem is None:
            raise EigenshapeError(
                "This needs the study's shape or measures, which `Study.open` does not have. Use "
                "es.Study(folder, problem)."
            )
        return self.problem

    def geometry(self, params: Params) -> Geometry | None:
        function = self._problem().shape
        if not callable(function):
            return None
        try:
            shape = function(dict(params))
        except EigenshapeError:
            raise
        except Exception as error:
            raise ShapeError(
                f"The shape function raised {type(error).__name__}: {error}"
            ) from error
        return as_geometry(read_shape(shape) if isinstance(shape, str | os.PathLike) else shape)

    def make(self, params: Params) -> Made:
        if self._last is None or self._last[0] != params:
            geometry = self.geometry(params)
            self._last = dict(params), Made(geometry, self.assess(params, geometry))
        return self._last[1]

    def assess(self, params: Params, geometry: Geometry | None) -> Built:
        problem = self._problem()
        measures = {name: BUILT_IN[name](geometry) for name in problem.shape_measures}
        coordinates = np.empty(0) if self.basis is None else self.basis.coordinates(geometry)
        return Built(coordinates, measures | problem.measure(params))

    def build(self, params: Params, /) -> Built:
        return self.make(params).built

    sketch = build

    def coordinates(self, trial: Trial, /) -> Array | None:
        if trial.id >= len(self._records):
            self._records = self.store.snapshot().records
        record = self._records[trial.id]
        if record.survey == self.survey:
            return record.coordinates
        # Stored by a process that still had an earlier basis.
        geometry = self.store.shape(trial.id)
        return self.basis.coordinates(geometry) if self.basis and geometry else None
