"""Fits a model to each formula, and chooses among the ways to do so."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from eigenshape.arrays import Array
from eigenshape.formula import Formula
from eigenshape.gp.kernels import Normal
from eigenshape.gp.model import Model
from eigenshape.search.embedding import Embedding
from eigenshape.search.evidence import Evidence
from eigenshape.knobs import K
from eigenshape.search.response import Composed, Modelled, Response
from eigenshape.search.warp import Warp

REVIEW_EVERY = 10
"""Results between reviews, at which fits restart from the prior and all choices are made again."""

MOST_FITTED, MOST_CONDITIONED = 250, 1000
"""Past these counts, only the results nearest to the best designs are used."""

MOST_ENTRIES = 5000
"""A formula over longer fields is modelled by its value."""


class Fitter:
    """`state` is what the next fit starts from; `previous` is the last one's."""

    def __init__(
        self,
        evidence: Evidence,
        embedding: Embedding,
        known: Mapping[str, slice],
        previous: Mapping[str, Any],
    ) -> None:
        self._evidence, self._kernel, self._known = evidence, embedding.kernel, known
        self._leaders, count = evidence.leaders(), len(evidence.rows)
        self._remoteness = embedding.distances(evidence.rows, evidence.rows[self._leaders]).min(1)
        nearest = np.argsort(self._remoteness, kind="stable")
        self._fitted, self.used = (np.sort(nearest[:k]) for k in (MOST_FITTED, MOST_CONDITIONED))
        self._embedding = embedding
        self._x = embedding(evidence.rows)[0]
        reviewed = previous.get("reviewed", 0)
        self._review = not reviewed <= count < reviewed + min(REVIEW_EVERY, reviewed / 3)
        self._previous = previous
        self._models: dict[str, Modelled] = {}
        self.state: dict[str, Any] = {
            "reviewed": count if self._review else reviewed,
            "theta": {},
            "tight": {},
            "composed": {},
        }

    def response(self, formula: Formula, values: Array, lean: int = 0) -> Response:
        """For a formula that took these values (n,)."""
        fields = self._evidence.values
        outputs = [name for name in formula.names if name not in self._known]
        if outputs == [formula.key] or any(
            name not in fields or fields[name].shape[1] > MOST_ENTRIES for name in outputs
        ):
            return self.modelled(formula.key, values[:, None], lean)
        choice = None if self._review else self._previous.get("composed", {}).get(formula.key)
        if choice is not False:
            composed = Composed(
                formula,
                {name: self.modelled(name, fields[name]) for name in outputs},
                {name: self._known[name] for name in formula.names if name in self._known},
                1e-6 * (float(np.median(np.abs(values - np.median(values)))) or 1e-6),
            )
        if choice is None and outputs:
            through = self._miss(values, composed.leave_one_out(self._evidence.rows[self.used])[0])
            direct = self.modelled(formula.key, values[:, None]).leave_one_out()[0][:, 0]
            choice = bool(through <= K("prefer", 1.5) * self._miss(values, direct))
        self.state["composed"][formula.key] = choice
        return self.modelled(formula.key, values[:, None]) if choice is False else composed

    def _miss(self, values: Array, predicted: Array) -> float:
        """The mean error on the half of the results that is nearest to the best designs."""
        remoteness = self._remoteness[self.used]
        return float(
            np.abs(values[self.used] - predicted)[remoteness <= np.median(remoteness)].mean()
        )

    def modelled(self, key: str, y: Array, lean: int = 0) -> Modelled:
        """For a quantity (n, k). Formulas that read the same output share its model."""
        if key not in self._models:
            self._lean = lean
            warps = [Warp.around(y, y[self._leaders], tight=tight) for tight in (False, True)]
            choice = self._previous.get("tight", {}).get(key)
            outlier = np.abs(warps[0](y[-1])).max() > 1
            choices = [False, True] if self._review or outlier or choice is None else [choice]
            if y.shape[1] > 1 or K("tight", 0) is None:
                choices = [False]
            fits = {tight: self._fit(key, y, warps[tight]) for tight in choices}
            # The wide warp keeps a quadratic cost quadratic, so it has the benefit of the doubt.
            tight = min(fits, key=lambda tight: fits[tight][1] + (K("tight", 0) or 0) * tight)
            theta, warp = fits[tight][0], warps[tight]
            self.state["theta"][key], self.state["tight"][key] = theta.tolist(), tight
            self._models[key] = Modelled(self._model(warp(y), self.used).condition(theta), warp)
        return self._models[key]

    def _fit(self, key: str, y: Array, warp: Warp) -> tuple[Array, float]:
        """theta, and a loss that can be compared between warps."""
        model = self._model(warp(y), self._fitted)
        prior = model.priors[0]
        last = np.array(self._previous.get("theta", {}).get(key, ()))
        starts = [last] * (last.shape == prior.shape)
        if self._review or not starts:
            starts.append(prior)
        if not model.y.any():
            return prior, 0.0
        theta, loss = model.fit(starts, K("iters", 25))
        stretch = np.log(warp.inverse(model.y)[1])
        return theta, loss + float(stretch.sum()) - np.log(warp.band)

    def _model(self, warped: Array, rows: Any) -> Model:
        profiles, priors = [np.ones(len(warped))], [Normal(K("nugget", -10), K("nuggetsd", 4))]
        if K("far", None):
            profiles.append((12 * self._remoteness) ** K("far", None))
            priors.append(Normal(K("farmean", -6), 3))
        if K("bad", None):
            gap = (warped**2).mean(axis=1)
            profiles.append(gap / (gap.mean() or 1))
            priors.append(Normal(K("bad", None), 3))
        leanings = []
        if self._lean and K("bowl", None) is not None and hasattr(self._embedding, "bowls"):
            bowls = self._embedding.bowls
            sizes = (self._x @ bowls.T).std(axis=0).max() + 1e-12
            leanings = list(bowls * (self._lean * warped.std() / sizes))
        return Model(
            self._kernel,
            self._x[rows],
            warped[rows],
            np.array(profiles)[:, rows],
            priors,
            leanings,
            [Normal(K("bowl", None), K("bowlsd", 1.2))] * len(leanings),
        )
