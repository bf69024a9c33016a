"""Each regression model as a function of designs' rows."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from eigenshape.arrays import Array, Indices
from eigenshape.gp.selection import anisotropic
from eigenshape.search.designs import Designs
from eigenshape.search.evidence import Evidence
from eigenshape.search.published.axes import Axes, axes_of
from eigenshape.search.published.model import Kind as Published
from eigenshape.search.published.model import Kriging, modelled
from eigenshape.search.response import Modelled
from eigenshape.search.situation import Situation
from eigenshape.search.surrogate import Prediction, Surrogate

type Kind = Literal["auto", "parameters", "modes", "active", "additive", "pls"]

PLS_COMPONENTS = 3
_SELECTING: dict[str, Published] = {"active": "active", "additive": "additive"}


class Predictor(NamedTuple):
    """`left_out` is for the trials `ids`. `active` are the selected axes, where there are any."""

    predict: Callable[[Array], Prediction]
    left_out: Prediction
    ids: Indices
    active: Indices | None = None


def fitted(situation: Situation, kind: Kind, modes: int | None) -> Predictor:
    if kind == "auto":
        surrogate = Surrogate.fit(situation)
        return Predictor(
            lambda rows: surrogate.predict_rows(rows)["y"],
            surrogate.leave_one_out()["y"],
            np.array(surrogate.modelled_ids),
        )
    designs = Designs(situation)
    evidence = Evidence.gather(situation, designs)
    basis, columns = situation.workshop.basis, situation.space.columns
    if basis is None or modes is None or kind == "pls":
        axes = axes_of(basis, columns)
    else:
        axes = Axes(basis, columns, min(modes, len(basis.variances)))
    if kind == "pls":
        points, y = axes(evidence.rows), evidence.costs[:, 0]
        directions = pls_directions(points, y, modes or PLS_COMPONENTS)
        scores = points @ directions
        model = modelled(anisotropic(scores, np.ones(scores.shape[1], dtype=bool)), scores, y)
        return _predictor(model, lambda rows: axes(rows) @ directions, evidence.ids)
    selects = kind in _SELECTING
    kriging = Kriging(designs, evidence, axes, _SELECTING.get(kind, "anisotropic"))
    return _predictor(
        kriging.models[0], lambda rows: kriging.embedding(rows)[0], evidence.ids[kriging.used]
    )._replace(active=np.flatnonzero(kriging.active) if selects else None)


def _predictor(model: Modelled, inputs: Callable[[Array], Array], ids: Indices) -> Predictor:
    def flat(mean: Array, deviation: Array) -> Prediction:
        return Prediction(mean[:, 0], deviation[:, 0])

    return Predictor(
        lambda rows: flat(*model.moments(inputs(rows))), flat(*model.leave_one_out()), ids
    )


def pls_directions(x: Array, y: Array, count: int) -> Array:
    """Up to `count` directions (columns, r) whose scores are those of partial least squares."""
    left, y = x - x.mean(axis=0), y - y.mean()
    deflation = np.eye(x.shape[1])
    directions: list[Array] = []
    floor = 1e-10 * np.linalg.norm(left) * np.linalg.norm(y)
    while len(directions) < count and (size := np.linalg.norm(left.T @ y)) > floor:
        weights = left.T @ y / size
        scores = left @ weights
        loadings = left.T @ scores / (scores @ scores)
        directions.append(deflation @ weights)
        left -= np.outer(scores, loadings)
        deflation -= np.outer(directions[-1], loadings)
    return np.array(directions or deflation[:1]).T
