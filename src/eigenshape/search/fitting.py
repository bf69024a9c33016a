"""Fits a model to each formula, and chooses among the ways to do so."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from eigenshape.arrays import Array, Indices
from eigenshape.formula import Formula
from eigenshape.gp.kernels import Normal
from eigenshape.gp.model import Model
from eigenshape.knobs import K
from eigenshape.search.embedding import Embedding
from eigenshape.search.evidence import Evidence
from eigenshape.search.response import Composed, Modelled, Response
from eigenshape.search.warp import Warp

REVIEW_EVERY = 10
"""Results between reviews, at which fits restart from the prior and all choices are made again."""

ITERATIONS = 25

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
        self._bowls = embedding.bowls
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

    def response(self, formula: Formula, values: Array, worse: int) -> Response:
        """For a formula that took these values (n,). `worse` is 1 if more is worse, -1 if less is."""
        fields = self._evidence.values
        outputs = [name for name in formula.names if name not in self._known]

        def direct() -> Modelled:
            return self.modelled(formula.key, values[:, None], worse)

        if outputs == [formula.key] or any(
            name not in fields or fields[name].shape[1] > MOST_ENTRIES for name in outputs
        ):
            return direct()
        choice = None if self._review else self._previous.get("composed", {}).get(formula.key)
        if choice is not False:
            signs = self._signs(formula)
            composed = Composed(
                formula,
                {name: self.modelled(name, fields[name], worse * signs[name]) for name in outputs},
                {name: self._known[name] for name in formula.names if name in self._known},
                1e-6 * (float(np.median(np.abs(values - np.median(values)))) or 1e-6),
            )
        if choice is None and outputs:
            through = self._miss(values, composed.leave_one_out(self._evidence.rows[self.used])[0])
            alone = self._miss(values, direct().leave_one_out()[0][:, 0])
            choice = bool(through <= K("prefer", 1.5) * alone)
        self.state["composed"][formula.key] = choice
        return direct() if choice is False else composed

    def _signs(self, formula: Formula) -> dict[str, int]:
        """Whether the formula rises or falls with each scalar, at the best design."""
        best = self._leaders[0]
        values = {name: entries[best] for name, entries in self._evidence.values.items()}
        known = {name: self._evidence.rows[best, place] for name, place in self._known.items()}
        slopes = formula.with_gradient(values | known)[1](np.ones(1))
        return defaultdict(int, {n: int(np.sign(np.nan_to_num(s[0]))) for n, s in slopes.items()})

    def _miss(self, values: Array, predicted: Array) -> float:
        """The mean error on the half of the results that is nearest to the best designs."""
        remoteness = self._remoteness[self.used]
        return float(
            np.abs(values[self.used] - predicted)[remoteness <= np.median(remoteness)].mean()
        )

    def modelled(self, key: str, y: Array, worse: int = 0) -> Modelled:
        """For a quantity (n, k). Formulas that read the same output share its model."""
        if key not in self._models:
            warps = [Warp.around(y, y[self._leaders], tight=tight) for tight in (False, True)]
            choice = self._previous.get("tight", {}).get(key)
            is_outlier = np.abs(warps[0](y[-1])).max() > K("outlier", 0.1)
            choices = [False, True] if self._review or is_outlier or choice is None else [choice]
            if y.shape[1] > 1:
                choices, worse = [False], 0
            fits = {tight: self._fit(key, y, warps[tight], worse) for tight in choices}
            tight = min(fits, key=lambda tight: fits[tight][1])
            theta, warp = fits[tight][0], warps[tight]
            self.state["theta"][key], self.state["tight"][key] = theta.tolist(), tight
            posterior = self._model(warp(y), self.used, worse).condition(theta)
            self._models[key] = Modelled(posterior, warp)
        return self._models[key]

    def evidence_of_noise(self, key: str, y: Array, worse: int) -> float:
        """The log ratio of the best fits to a scalar (n, 1) with noise and without."""
        model = self._model(self.modelled(key, y, worse).warp(y), self._fitted, worse)
        if not model.y.any():
            return 0.0
        starts = [np.array(self.state["theta"][key]), model.priors[0]]
        exact = replace(model, noise_profiles=1e-30 * model.noise_profiles)
        return exact.fit(starts, 2 * ITERATIONS)[1] - model.fit(starts, 2 * ITERATIONS)[1]

    def _fit(self, key: str, y: Array, warp: Warp, worse: int) -> tuple[Array, float]:
        """theta, and a loss that can be compared between warps."""
        model = self._model(warp(y), self._fitted, worse)
        prior = model.priors[0]
        last = np.array(self._previous.get("theta", {}).get(key, ()))
        starts = [last] * (last.shape == prior.shape)
        if self._review or not starts:
            starts.append(prior)
        if not model.y.any():
            return prior, 0.0
        theta, loss = model.fit(starts, K("iters", ITERATIONS))
        stretch = np.log(warp.inverse(model.y)[1])
        return theta, loss + float(stretch.sum()) - np.log(warp.band)

    def _model(self, warped: Array, rows: Indices, worse: int) -> Model:
        # One scale for all the bowls: one that the runs have hardly varied must not become steep.
        spread = (self._x @ self._bowls.T).std(axis=0).max(initial=0)
        bowls = list(self._bowls * (worse * warped.std() / spread)) if worse and spread else []
        return Model(
            self._kernel,
            self._x[rows],
            warped[rows],
            np.ones((1, len(rows))),
            [Normal(-10, 4)],
            bowls,
            [Normal(K("bowl", -0.5), 1.2)] * len(bowls),
        )
