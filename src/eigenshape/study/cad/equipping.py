"""The workshop for a problem: the stored one if it still serves, or one from a new survey."""

from functools import cached_property
from typing import Any
from uuid import uuid4

import numpy as np

from eigenshape.errors import ShapeError, StoreError
from eigenshape.problem import Exports, Problem
from eigenshape.space import Space
from eigenshape.store import Build, Store
from eigenshape.study.cad import survey
from eigenshape.study.cad.changes import cache_holds, survey_holds
from eigenshape.study.cad.repeats import Rechecked
from eigenshape.study.cad.samples import reusing, slow_designs
from eigenshape.study.cad.sources import Cached, Exported, Function
from eigenshape.study.workshop import Plan, Source, Workshop
from eigenshape.trial import Params

REFIT_SHARE = 1 / 3
"""The basis of exported shapes is fitted anew once it has not seen this share of them."""


class Equipping:
    """`before` is the stored workshop with the present source of shapes. Nothing is committed."""

    def __init__(
        self, store: Store, problem: Problem, stored: dict[str, Any], seed: int, uses_shape: bool
    ) -> None:
        self._store, self._problem, self._stored, self._seed = store, problem, stored, seed
        self._wants_basis = problem.shape is not None and uses_shape and problem.space.columns > 0
        self._features = problem.features if isinstance(problem.features, str | None) else "custom"
        self._earlier = store.builds(stored.get("survey"))[: stored.get("surveyed", 0)]
        self._slow = problem.builds.slow
        if self._slow is None and callable(problem.shape):
            # Stored, since a resumed study must not take another course on a busier machine.
            self._slow = stored.get("slow")
        plan = Plan.of(stored)
        if plan.survey and not (
            (store.folder / plan.survey).is_file() and stored["features"] == self._features
        ):
            plan = Plan()
        self._is_timed_now = False
        self.before = Workshop(store, problem, plan, source=self._source())

    def settings(self, workshop: Workshop) -> dict[str, Any]:
        facts = {"features": self._features, "samples": self._problem.builds.samples}
        return facts | workshop.plan._asdict() | {"slow": self._slow}

    def _source(self) -> Source:
        shape = self._problem.shape
        if shape is None:
            return None
        if isinstance(shape, Exports):
            return Exported(shape, self._problem.space)
        cached = Cached(Function(shape), self._store.folder, self._problem.builds.workers)
        if self._slow is None:
            self._is_timed_now = cached.cache.is_empty() and not cached.function.is_command
            self._slow = cached.is_slow(self._designs)
        return cached if self._slow else Rechecked(cached.function)

    @cached_property
    def _designs(self) -> list[Params]:
        return slow_designs(self._problem, self._seed)

    @cached_property
    def _stamps(self) -> dict[object, str | None]:
        if not isinstance(source := self.before.source, Exported):
            return {}
        return {self._problem.space.key(params): source.stamp(params) for params in source.designs}

    @cached_property
    def _has_same_names(self) -> bool:
        return set(self._stored.get("space", ())) == set(self._problem.space.names)

    @cached_property
    def renewed(self) -> set[object]:
        """The keys of the exported designs whose shapes are new, or have changed."""
        key = self._problem.space.key
        known = {(key(b.params), b.digest) for b in self._earlier if self._has_same_names}
        return {design for design, stamp in self._stamps.items() if (design, stamp) not in known}

    def workshop(self, is_confirmed: bool) -> Workshop:
        """`is_confirmed` says that the trials have shown the geometry to be as it was."""
        before, source = self.before, self.before.source
        if isinstance(source, Exported):
            return self._of_exports(source)
        needs_survey = self._wants_basis or (self._slow and self._problem.shape_measures)
        if source is None or not needs_survey:
            return self._without_survey()
        is_comparable = self._has_same_names and before.log
        holds = bool(is_comparable) and (is_confirmed or survey_holds(before))
        if holds and self._is_current():
            return before
        if isinstance(source, Cached):
            return self._of_slow_cad(source, holds, is_changed=bool(is_comparable) and not holds)
        if self._problem.builds.slow is None and self._stored.get("slow") is False and not holds:
            # Another CAD may build at another speed.
            self._stored, self._slow = self._stored | {"slow": None}, None
            self.before = Workshop(self._store, self._problem, Plan(), source=self._source())
            return self.workshop(is_confirmed=False)
        return self._stocked(survey.quick_survey(source, self._problem, self._seed))

    def _is_current(self) -> bool:
        stored, problem = self._stored, self._problem
        return (
            bool(self.before.log)
            and (self.before.survey is not None) == self._wants_basis
            and list(stored["space"]) == list(problem.space.names)
            and Space.from_json(stored["space"]).parameters == problem.space.parameters
            and stored["samples"] == problem.builds.samples
            and set(stored["shape_measures"]) >= set(problem.shape_measures)
        )

    def _without_survey(self) -> Workshop:
        workshop = Workshop(self._store, self._problem, Plan(), source=self.before.source)
        workshop.log = []
        if self._store.snapshot().records:
            is_same = Plan.of(self._stored) == Plan()
            return self.before if is_same else workshop
        if isinstance(workshop.source, Cached) and not self._is_timed_now:
            workshop.source.cache.clear()
        _check_buildable(workshop, 20 if self._slow else 200)
        return workshop

    def _of_slow_cad(self, cad: Cached, holds: bool, is_changed: bool) -> Workshop:
        designs = self._designs
        if self._has_same_names and self._earlier and self._problem.designs is None:
            spaces = Space.from_json(self._stored["space"]), self._problem.space
            designs = designs if is_changed else reusing(designs, self._earlier, *spaces)
        is_trusted = holds or self._is_timed_now or cad.cache.is_empty()
        if not is_trusted and (is_changed or not cache_holds(cad, designs)):
            cad.cache.clear()
            # So that an interruption leaves no old survey to condemn the new shapes.
            with self._store.writing() as writer:
                writer.forget_builds()
        return self._stocked(survey.slow_survey(cad, self._problem, designs, self._wants_basis))

    def _of_exports(self, source: Exported) -> Workshop:
        before, key = self.before, self._problem.space.key
        stamps, unseen = list(self._stamps.values()), len(self.renewed)
        if basis := self._is_current() and before.basis:
            unseen = max(unseen, len(stamps) - len(basis.sample_points) - len(basis.failed_points))
        if not self._is_current() or unseen > REFIT_SHARE * len(stamps):
            fit = self._wants_basis
            return self._stocked(
                survey.survey_of(source, self._problem, source.designs, stamps, fit)
            )
        if not self.renewed and len(stamps) == len(before.log):
            return before
        known = {key(build.params): build for build in before.log}
        builds = [
            self._read(params)._replace(digest=stamp)
            if key(params) in self.renewed
            else known[key(params)]
            for params, stamp in zip(source.designs, stamps, strict=True)
        ]
        return self._stocked(survey.Surveyed(before.basis, builds), before.survey)

    def _read(self, params: Params) -> Build:
        assert self.before.source is not None
        geometry, build = survey.observed(self.before.source, self._problem, params)
        if geometry is None or self.before.basis is None:
            return build
        return build._replace(coordinates=self.before.basis.coordinates(geometry))

    def _stocked(self, surveyed: survey.Surveyed, name: str | None = None) -> Workshop:
        """Each basis gets a file of its own, so that a crash leaves the stored one whole."""
        basis, builds = surveyed
        if basis is not None and name is None:
            name = f"basis-{uuid4().hex[:8]}.npz"
            try:
                basis.save(self._store.folder / name)
            except OSError as error:
                folder = self._store.folder
                raise StoreError(f"Cannot store the basis in {folder}: {error}.") from error
        plan = Plan(name, len(builds))
        workshop = Workshop(self._store, self._problem, plan, source=self.before.source)
        workshop.log = builds
        # Loaded now, as a resumed study would, and before another process can replace the file.
        _ = workshop.basis
        return workshop


def _check_buildable(workshop: Workshop, tries: int) -> None:
    """With no survey, a broken shape function would otherwise show only as no design."""
    space = workshop.space
    points = np.random.default_rng(0).random((tries, space.columns))
    for params in [space.baseline, *map(space.decode, points)]:
        try:
            workshop.geometry(params)
        except ShapeError as error:
            cause = error
        else:
            return
    raise ShapeError(f"No design could be built. {cause}") from cause
