"""All that a report says of a study. Each part is worked out when it is first wanted."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import combinations

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError
from eigenshape.geometry import Geometry
from eigenshape.report import charts, model_charts, tables, views
from eigenshape.report.figure import Figure
from eigenshape.report.models import Models
from eigenshape.report.outlook import outlook
from eigenshape.report.records import failure_kinds
from eigenshape.report.sensitivity import Sensitivity
from eigenshape.report.standing import Standing
from eigenshape.report.trust import Validation, validations
from eigenshape.study.base import BaseStudy
from eigenshape.trial import Trial

MOST_QUANTITIES, MOST_PARAMETERS, MOST_PICKS = 8, 12, 60


class Findings:
    def __init__(self, study: BaseStudy) -> None:
        self.study, self.standing = study, Standing(study.situation())
        self.models, basis = Models(self.standing.situation), study.basis
        self.basis = basis if basis is not None and len(basis.variances) else None
        standing = self.standing
        self.outlook = outlook(standing)
        self.failures = failure_kinds(study.failures().items())
        self.picks = _evenly(standing.front, MOST_PICKS) if len(study.goals.objectives) > 1 else []
        self._shapes: dict[int, Geometry | None] = {}

    def shape(self, trial: Trial | None) -> Geometry | None:
        if trial is not None and trial.id not in self._shapes:
            self._shapes[trial.id] = self.study.shape_of(trial.id)
        return self._shapes[trial.id] if trial else None

    def values(self, trial: Trial) -> dict[str, object]:
        return tables.named_values(self.standing, trial)

    def settings(self, trial: Trial) -> list[tables.Setting]:
        return tables.settings(self.standing, trial)

    def table(self) -> tables.TrialTable:
        return tables.trial_table(self.standing, self.study.folder)

    def convergence(self, index: int) -> Figure:
        return charts.convergence(self.standing, index)

    def fronts(self) -> list[Figure]:
        pairs = combinations(range(len(self.standing.goals.objectives)), 2)
        return [charts.front(self.standing, self.picks, *pair) for pair in pairs]

    def overlay(self, trials: Sequence[Trial]) -> Figure | None:
        standing = self.standing
        name = "best" if list(trials) == [standing.best] else None
        shapes = {name or f"trial {t.id}": shape for t in trials if (shape := self.shape(t))}
        other = None if list(trials) == [standing.reference] else self.shape(standing.reference)
        return views.overlay(shapes, other, standing.reference_name) if shapes else None

    @cached_property
    def has_model(self) -> bool:
        with suppress(EigenshapeError):
            return self.models.whole is not None
        return False

    @cached_property
    def sensitivity(self) -> Sensitivity:
        return Sensitivity(self.models.whole, self.study.workshop)

    @cached_property
    def centre(self) -> Trial:
        """The design that sensitivities are taken at: the best that the model knows."""
        shown, evidence = self.standing.shown, self.models.whole.evidence
        if shown and self.sensitivity.knows(shown):
            return shown
        return self.standing.trials[int(evidence.ids[evidence.leaders()[0]])]

    @cached_property
    def quantities(self) -> list[str]:
        return list(self.sensitivity.quantities)[:MOST_QUANTITIES] if self.has_model else []

    def tornado(self, name: str, trial: Trial, most: int = MOST_PARAMETERS) -> Figure:
        return model_charts.tornado(name, self.sensitivity.changes(trial)[name][:most])

    def pressing(self, stuck: Sequence[tables.Setting]) -> list[str]:
        """Those past whose bound the model expects the first objective to improve markedly."""
        if not self.has_model or self.centre is not self.standing.shown:
            return []
        objective = self.standing.goals.objectives[0]
        slopes = self.sensitivity.tangent(self.centre)[0][objective.text]
        costs = dict(zip(self.sensitivity.numbers, objective.sign * slopes, strict=True))
        gains = {s.name: costs[s.name] * (1 if s.stuck == "lower" else -1) for s in stuck}
        marked = 0.02 * np.abs(slopes).max()
        return sorted((n for n in gains if gains[n] > marked), key=lambda name: -gains[name])

    def gain(self, name: str, trial: Trial) -> Array | None:
        """For each node of a trial's shape, how much moving it outward helps, for its area."""
        if self.basis is None or (shape := self.shape(trial)) is None:
            return None
        gradient = self.sensitivity.by_modes(trial)[name]
        if not (outward := self.basis.outward(shape)).any():
            return None
        return np.asarray(-self.sensitivity.quantities[name].sign * gradient @ outward)

    def surface_maps(self, name: str, trials: Sequence[Trial] = ()) -> list[Figure]:
        """By default at the reference and at the best, on one scale."""
        reference = self.standing.reference
        if not trials:
            is_other = (
                reference and reference is not self.centre and self.sensitivity.knows(reference)
            )
            trials = [reference, self.centre] if reference and is_other else [self.centre]
        gains = {t.id: gain for t in trials if (gain := self.gain(name, t)) is not None}
        scale = max((float(np.quantile(np.abs(gain), 0.97)) for gain in gains.values()), default=0)
        most = min(3000, 7000 // len(self.quantities))
        return [
            views.surface_map(shape, gains[t.id], scale, self._caption(name, t), most)
            for t in trials
            if t.id in gains and (shape := self.shape(t))
        ]

    def _caption(self, name: str, trial: Trial) -> str:
        doubt = " (a rough guess)" if self.sensitivity.is_doubtful(name, trial) else ""
        return f"To {self.sensitivity.quantities[name].aim} at {self.label(trial)}{doubt}"

    def label(self, trial: Trial) -> str:
        if trial == self.standing.best and not self.picks:
            return "the best design"
        is_reference = trial == self.standing.reference
        return f"the {self.standing.reference_name}" if is_reference else f"trial {trial.id}"

    @cached_property
    def shares(self) -> dict[str, Array]:
        """Of each quantity's change, by mode, over designs from the whole of the study."""
        if self.basis is None or not self.has_model:
            return {}
        ids = _evenly(self.models.whole.evidence.ids.tolist(), 8)
        shares = self.sensitivity.shares([self.standing.trials[trial_id] for trial_id in ids])
        return {name: share for name, share in shares.items() if share.any()}

    def mode_shares(self, name: str) -> Figure:
        return model_charts.mode_shares(name, self.shares[name])

    def eigenshapes(self) -> dict[int, Figure]:
        if self.basis is None:
            return {}
        weights = list(self.shares.values()) or [self.basis.variances]
        return views.eigenshapes(self.basis, np.max(weights, axis=0))

    @cached_property
    def validations(self) -> dict[str, Validation]:
        return validations(self.models.main) if self.has_model else {}

    @cached_property
    def plain_validations(self) -> dict[str, Validation]:
        return validations(self.models.plain) if self.basis and self.validations else {}

    def validation(self, name: str) -> Figure:
        return model_charts.validation(self.validations[name])


def _evenly[Item](items: Sequence[Item], most: int) -> list[Item]:
    places = np.linspace(0, len(items) - 1, min(len(items), most))
    return [items[round(place)] for place in places]
