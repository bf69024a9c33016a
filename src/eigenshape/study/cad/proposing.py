"""Proposals with few builds: the method searches on sketches, and only its choice is built."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError, SearchExhausted, ShapeError
from eigenshape.goals import Constraint, Goals, as_entries
from eigenshape.search.situation import Built, Proposal, Situation
from eigenshape.shapes.basis import Eigenbasis
from eigenshape.store import Build
from eigenshape.study.cad.sources import Cached
from eigenshape.study.workshop import Workshop
from eigenshape.trial import Outputs, Params, Trial

MOST_REFUSED = 12

LEEWAYS = (1.0, 3.0, 8.0, 20.0)
"""How far inside a limit on a measure to aim, in the emulator's recent misses, by attempt."""


def proposed(
    propose: Callable[[Situation], Proposal], situation: Situation, workshop: Workshop
) -> tuple[Proposal, list[Build]]:
    """A design that holds when it is really built, and the builds that were refused before it.

    Each refusal refines the emulator and makes the next attempt more careful.
    """
    refused: list[Build] = []
    workshop.require_problem()
    if (candidates := workshop.candidates) is not None:
        return _among(propose, replace(situation, candidates=candidates)), refused
    if not workshop.is_emulated:
        return propose(situation), refused
    while len(refused) < MOST_REFUSED:
        try:
            proposal = propose(replace(situation, workshop=Sketches(workshop, situation, refused)))
        except SearchExhausted:
            # Only the emulator says so, and it may be wrong about the last designs.
            sketches = Sketches(workshop, situation, refused, careful=False)
            proposal = propose(replace(situation, workshop=sketches))
        build = workshop.logged(proposal.params)
        if build.error is None and _holds(situation.goals, build.params | build.measures):
            return proposal, refused
        refused.append(build)
    if _is_working(workshop):
        # Or a second run would try the same designs, and end here again.
        with workshop.store.writing() as writer:
            writer.log(workshop.survey, refused)
    elif isinstance(workshop.source, Cached):
        workshop.source.forget_failures()
    cause = (refused[-1].error or "Its measures break a constraint").rstrip(".")
    raise EigenshapeError(
        f"{MOST_REFUSED} designs in a row were built in vain. The last: {cause}. Check that CAD "
        "works and that the limits can be met, then run again."
    )


def _is_working(workshop: Workshop) -> bool:
    """Whether CAD still builds a design that it built before, as it does not without a licence."""
    good = next((build for build in workshop.history.builds() if build.error is None), None)
    try:
        return good is not None and workshop.rebuilt(good.params) is not None
    except ShapeError:
        return False


def _among(propose: Callable[[Situation], Proposal], situation: Situation) -> Proposal:
    try:
        return propose(situation)
    except SearchExhausted:
        raise SearchExhausted(
            "No exported shape is left that is untried and within the bounds and constraints. "
            "Export more, or go beyond them with es.Exports(pairs, beyond=True)."
        ) from None


def _least_margin(constraint: Constraint, known: Params) -> float:
    values = {name: as_entries(known[name], name) for name in constraint.formula.names}
    return float(constraint.margins(values).min())


def _holds(goals: Goals, known: Params) -> bool:
    finite = all(np.isfinite(as_entries(known[n], n)).all() for n in goals.names if n in known)
    return finite and not goals.broken(known)


class Sketches:
    """The workshop as a method sees it. It builds nothing, and errs on the safe side."""

    def __init__(
        self,
        workshop: Workshop,
        situation: Situation,
        refused: Sequence[Build],
        careful: bool = True,
    ) -> None:
        self._workshop, self._space, self._goals = workshop, situation.space, situation.goals
        self._emulator = workshop.emulator(refused)
        self._careful, self._refusals = careful, len(refused)
        self._failures = sum(build.error is not None for build in refused)
        builds = workshop.history.builds(refused)
        self._latest = next((b for b in reversed(builds) if b.error is None), None)
        # Slopes are taken at tried designs, and must not mix true measures with sketched ones.
        tried = {self._space.key(t.params) for t in situation.trials if t.state != "cancelled"}
        self._known = {key: b for b in builds if (key := self._space.key(b.params)) not in tried}

    @property
    def basis(self) -> Eigenbasis | None:
        return self._workshop.basis

    def coordinates(self, trial: Trial, /) -> Array | None:
        return self._workshop.coordinates(trial, self._emulator)

    def sketch(self, params: Params, /) -> Built:
        u = self._space.encode(params)
        if known := self._known.get(self._space.key(params)):
            measures = self._workshop.recalled(known).measures
            return Built(self._emulator.coordinates(u), measures)
        if self._careful and not self._emulator.allows(u, self._failures):
            raise ShapeError("Designs like this one could not be built.")
        measures = {n: v + self._shifts.get(n, 0) for n, v in self._emulator.measures(u).items()}
        return Built(self._emulator.coordinates(u), measures | self._workshop.measure(params))

    build = sketch

    @cached_property
    def _shifts(self) -> Outputs:
        """Moves each measure of the shape towards the limit that it was last nearest to."""
        shifts: Outputs = {}
        if not (self._careful and self._latest):
            return shifts
        leeway = LEEWAYS[min(self._refusals, len(LEEWAYS) - 1)]
        with suppress(ShapeError):
            known = self._latest.params | self._workshop.recalled(self._latest).measures
            for name, miss in self._emulator.misses().items():
                limits = [c for c in self._goals.constraints if c.cheap and name in c.formula.names]
                miss += 1e-9 * abs(known[name])
                steps = []
                for limit in limits:
                    margin = _least_margin(limit, known)
                    if loss := margin - _least_margin(limit, known | {name: known[name] + miss}):
                        steps.append((margin / abs(loss), np.sign(loss)))
                if steps:
                    shifts[name] = min(steps)[1] * leeway * miss
        return shifts
