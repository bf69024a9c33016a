"""Fits a model to each formula, and chooses among the ways to do so."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from eigenshape.arrays import Array
from eigenshape.formula import Formula
from eigenshape.gp.shared import Shared
from eigenshape.search.composed import Composed
from eigenshape.search.designs import Designs
from eigenshape.search.embedding import Embedding
from eigenshape.search.evidence import Evidence
from eigenshape.search.noise import Twins
from eigenshape.search.output import Output, moving_together
from eigenshape.search.quantity import Fit, Layout, Quantity, Role
from eigenshape.search.response import Modelled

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
        designs: Designs,
        previous: Mapping[str, Any],
        cautious: bool,
    ) -> None:
        self._evidence, self._known, count = evidence, designs.known, len(evidence.rows)
        self._leaders = evidence.leaders()
        self._remoteness = evidence.remoteness(evidence.rows, embedding.distances)
        nearest = np.argsort(self._remoteness, kind="stable")
        fitted, self.used = (np.sort(nearest[:k]) for k in (MOST_FITTED, MOST_CONDITIONED))
        twins = Twins(evidence.rows[:, designs.u])
        x = embedding(evidence.rows)[0]
        readings = zip(evidence.constraints, evidence.readings[self._leaders[0]], strict=True)
        self._must_change_sign = _read_by(
            c.formula for c, r in readings if np.sign(np.clip(r, c.lower, c.upper)) != np.sign(r)
        )
        kernels = Shared(embedding.kernel), Shared(embedding.local_kernel)
        self._layout = Layout(embedding.bowls, *kernels, x, self._leaders, fitted, self.used, twins)
        reviewed = previous.get("reviewed", 0)
        self._review = not reviewed <= count < reviewed + min(REVIEW_EVERY, reviewed / 3)
        self._previous, self._cautious = previous, cautious
        self._of_objectives = _read_by(objective.formula for objective in evidence.objectives)
        self._outputs: dict[str, Output] = {}
        self.state: dict[str, Any] = {
            "reviewed": count if self._review else reviewed,
            "fits": {},
            "composed": {},
        }

    @property
    def is_noisy(self) -> bool:
        """Whether any fit so far that an objective reads is."""
        return any(f["noisy"] for k, f in self.state["fits"].items() if k in self._of_objectives)

    def response(self, formula: Formula, values: Array, worse: int = 0) -> Modelled | Composed:
        """For a formula that took these values (n,). `worse` is as for a `Quantity`."""
        fields = self._evidence.values
        outputs = [name for name in formula.names if name not in self._known]

        def direct() -> Modelled:
            return self.output(formula.key, values[:, None], worse).models[0]

        if outputs == [formula.key] or any(
            name not in fields or fields[name].shape[1] > MOST_ENTRIES for name in outputs
        ):
            return direct()
        choice = None if self._review else self._previous.get("composed", {}).get(formula.key)
        if choice is not False:
            signs = self._signs(formula)
            composed = Composed(
                formula,
                {name: self.output(name, fields[name], worse * signs[name]) for name in outputs},
                {name: self._known[name] for name in formula.names if name in self._known},
                1e-6 * (float(np.median(np.abs(values - np.median(values)))) or 1e-6),
            )
        if choice is None and outputs:
            through = self._miss(values, composed.leave_one_out(self._evidence.rows[self.used])[0])
            alone = self._miss(values, direct().leave_one_out()[0][:, 0])
            choice = bool(through <= 1.5 * alone)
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

    def output(self, key: str, y: Array, worse: int = 0) -> Output:
        """For a quantity (n, k). Formulas that read the same output share its model."""
        if key in self._outputs:
            return self._outputs[key]
        role: Role = "objective" if key in self._of_objectives else "limit"
        may_log = role == "limit" and key not in self._must_change_sign
        if role == "limit" and 1 < y.shape[1] <= MOST_ENTRIES:
            # Each part of a field feels the parameters near it. A shared kernel would blame any
            # step for every entry, and so forbid thinning the tip for fear of the root.
            groups = moving_together(y[: self.state["reviewed"]])
            parts = (Quantity(self._layout, y[:, g], "group", 0, may_log) for g in groups)
            output = Output([self._fitted(f"{key} #{i}", q) for i, q in enumerate(parts)], groups)
        else:
            whole = Quantity(self._layout, y, role, worse if y.shape[1] == 1 else 0, may_log)
            output = Output.whole(self._fitted(key, whole))
        return self._outputs.setdefault(key, output)

    def _fitted(self, key: str, quantity: Quantity) -> Modelled:
        last = self._previous.get("fits", {}).get(key)
        fit = quantity.fit(last and Fit(**last), review=self._review, cautious=self._cautious)
        self.state["fits"][key] = fit._asdict()
        return quantity.conditioned(fit, cautious=self._cautious)


def _read_by(formulas: Iterable[Formula]) -> set[str]:
    """The keys of all the quantities that may be modelled for them."""
    return {key for formula in formulas for key in (formula.key, *formula.names)}
