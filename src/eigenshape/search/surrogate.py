"""The models of a study's objectives and simulated constraints."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError
from eigenshape.search.composed import Composed
from eigenshape.search.designs import Designs
from eigenshape.search.embedding import Embedding, embedding_for
from eigenshape.search.evidence import Evidence
from eigenshape.search.fitting import Fitter
from eigenshape.search.invariant import invariant
from eigenshape.search.limits import by_group
from eigenshape.search.models import Models
from eigenshape.search.output import Output
from eigenshape.search.response import Modelled
from eigenshape.search.situation import Situation
from eigenshape.trial import Params

FEWEST_RESULTS = 3

WIDENING, DOUBT, MOST_DOUBT = 2.0, 0.3, 8.0
"""A search's runs lie along few directions, and hyperparameters fitted to them promise too much
for any other. So deviations are widened, and a share of the change that is predicted from the
nearest result is doubted, up to so many deviations. The benchmarks measure the coverage."""


class Prediction(NamedTuple):
    """Means and standard deviations, a row for each design. A field has a column for each entry."""

    mean: Array
    std: Array


class Surrogate(Models):
    """The default method's models, which also predict for users.

    `cautious` models also doubt the energy trend. They predict better, but search more slowly.
    """

    objectives: list[Modelled | Composed]

    def __init__(
        self,
        designs: Designs,
        evidence: Evidence,
        embedding: Embedding,
        previous: Mapping[str, Any],
        cautious: bool = False,
    ) -> None:
        super().__init__(designs, evidence)
        self.embedding = invariant(embedding, designs, evidence)
        self._fitter = Fitter(evidence, self.embedding, designs, previous, cautious)
        self.objectives = [
            self._fitter.response(objective.formula, objective.sign * costs, objective.sign)
            for objective, costs in zip(evidence.objectives, evidence.costs.T, strict=True)
        ]
        self.constraints = [
            (limit, part.as_measured())
            for limit, readings in zip(evidence.constraints, evidence.readings.T, strict=True)
            if not limit.cheap
            for part in by_group(
                limit, self._fitter.response(limit.formula, readings), evidence.values
            )
        ]
        self.has_groups = len(self.constraints) > sum(not c.cheap for c in evidence.constraints)
        self.state, self.is_noisy = self._fitter.state, self._fitter.is_noisy

    @classmethod
    def fit(cls, situation: Situation) -> Self:
        """The default method's models, whichever method the study uses."""
        if (surrogate := cls.fit_if_possible(situation)) is None:
            raise EigenshapeError(
                f"A model needs {FEWEST_RESULTS} results and a free parameter. Those at another "
                "value of a parameter that is now fixed do not count. Run the study first."
            )
        return surrogate

    @classmethod
    def fit_if_possible(cls, situation: Situation, *, constraints: bool = True) -> Self | None:
        """Without `constraints`, those get no models, though they still say what is feasible."""
        designs = Designs(situation)
        evidence = Evidence.gather(situation, designs)
        if len(evidence.rows) < FEWEST_RESULTS or not situation.space.columns:
            return None
        if not constraints:
            evidence = replace(evidence, constraints=(), readings=evidence.readings[:, :0])
        embedding = embedding_for(designs, evidence)
        return cls(designs, evidence, embedding, situation.state.get("fit", {}), cautious=True)

    def predict(self, designs: Sequence[Params]) -> dict[str, Prediction]:
        """Each objective by its text, and each output that the goals read by its name."""
        rows = []
        for params in designs:
            if (design := self.designs.of(params)) is None:
                raise EigenshapeError(f"This design cannot be built: {params!r:.200}")
            rows.append(design.row)
        return self.predict_rows(np.reshape(rows, (len(rows), self.evidence.rows.shape[1])))

    def predict_rows(self, rows: Array) -> dict[str, Prediction]:
        results = self.evidence.rows[self._fitter.used]
        nearest = self.embedding.distances(rows, results).argmin(axis=1)
        anchors, places = np.unique(nearest, return_inverse=True)
        points, predictions = self.points(np.vstack([rows, results[anchors]])), {}
        for name, response in self._named().items():
            if isinstance(response, Composed):
                means, deviations = response(points)[:2]
            else:
                means, deviations = _flat(*response.moments(points.x))
            mean, std = means[: len(rows)], deviations[: len(rows)]
            doubt = np.minimum(DOUBT * np.abs(mean - means[len(rows) + places]), MOST_DOUBT * std)
            predictions[name] = Prediction(mean, np.hypot(WIDENING * std, doubt))
        return predictions

    @property
    def modelled_ids(self) -> list[int]:
        """The trials that the models have seen, in the order of `leave_one_out`."""
        return [int(trial_id) for trial_id in self.evidence.ids[self._fitter.used]]

    def leave_one_out(self) -> dict[str, Prediction]:
        """Each result as the others predict it, noise included, with the hyperparameters kept."""
        rows = self.evidence.rows[self._fitter.used]
        return {
            name: _flat(*r.leave_one_out())
            if isinstance(r, Output)
            else Prediction(*r.leave_one_out(rows))
            for name, r in self._named().items()
        }

    def _named(self) -> dict[str, Output | Composed]:
        named: dict[str, Output | Composed] = {
            name: self._fitter.output(name, values)
            for name, values in self.evidence.values.items()
            if name not in self.designs.known
        }
        for objective, model in zip(self.evidence.objectives, self.objectives, strict=True):
            named[objective.text] = model if isinstance(model, Composed) else Output.whole(model)
        return named


def _flat(mean: Array, deviation: Array) -> Prediction:
    scalar = mean.shape[1] == 1
    return Prediction(mean[:, 0], deviation[:, 0]) if scalar else Prediction(mean, deviation)
