"""A regression model of one output, with scikit-learn's conventions."""

import inspect
import numbers
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Literal, Self, get_args, overload

import numpy as np

from eigenshape.arrays import Array, Indices
from eigenshape.errors import EigenshapeError, suggestion
from eigenshape.search.surrogate import FEWEST_RESULTS, Prediction
from eigenshape.shapes.basis import Eigenbasis
from eigenshape.space import Space
from eigenshape.standalone.predictors import Kind, Predictor, fitted
from eigenshape.standalone.workshop import FunctionWorkshop
from eigenshape.threads import one_thread
from eigenshape.trial import Params, Trial

MOST_DESIGNS = 1000
BATCH = 500


class Regressor:
    """A Gaussian process from designs to one output, which sees them through their shapes.

    `model` is the default method's ("auto"); anisotropic on the "parameters", on the leading
    "modes" or on the "active" ones; "additive", which adds an isotropic process on the inactive
    modes; or anisotropic on the components of partial least squares ("pls"). `modes` counts the
    modes (by default those that explain 99.99% of the variance) or the components (3).

    `shape` and `bounds` are as in `Eigenbasis.fit`, which is called unless a `basis` is given.
    With no shape the parameters stand in for the modes, and the bounds default to the data's.
    """

    def __init__(
        self,
        model: Kind = "auto",
        *,
        shape: Callable[[Any], Any] | None = None,
        bounds: Any = None,
        basis: Eigenbasis | None = None,
        modes: int | None = None,
    ) -> None:
        self.model, self.modes = model, modes
        self.shape, self.bounds, self.basis = shape, bounds, basis

    def fit(self, X: Any, y: Any) -> Self:
        """X has a design a row: an array, or with named bounds also dicts or a data frame."""
        if self.model not in get_args(Kind.__value__):
            hint = suggestion(str(self.model), get_args(Kind.__value__))
            raise EigenshapeError(f"There is no model {self.model!r:.80}. {hint}")
        if not (
            self.modes is None or (isinstance(self.modes, numbers.Integral) and self.modes > 0)
        ):
            raise EigenshapeError(f"`modes` is a whole number from 1 up, not {self.modes!r:.80}.")
        bounds = self._data_bounds(X) if self.bounds is None else self.bounds
        sees_shape = self.model != "parameters"
        workshop = (
            FunctionWorkshop(self.shape, bounds, self.basis)
            if sees_shape
            else FunctionWorkshop(None, bounds, None)
        )
        designs = _designs(X, workshop)
        values = _outputs(y, len(designs))
        if not FEWEST_RESULTS <= len(designs) <= MOST_DESIGNS:
            raise EigenshapeError(
                f"A fit takes {FEWEST_RESULTS} to {MOST_DESIGNS:,} designs, not {len(designs):,}."
            )
        pairs = enumerate(zip(designs, values.tolist(), strict=True))
        trials = [Trial(i, params, "done", {"y": value}) for i, (params, value) in pairs]
        task = workshop.situation(trials), self.model, self.modes
        with one_thread():
            self.__dict__["_predictor"] = fitted(*task)
        self._workshop, self._task = workshop, task
        self.basis_, self.n_features_in_ = workshop.basis, len(workshop.space.names)
        return self

    def _data_bounds(self, X: Any) -> Any:
        if self.shape is not None:
            raise EigenshapeError("A `shape` needs `bounds`: its basis is sampled within them.")
        table = _numbers(X, "Without `bounds`, X")
        if table.ndim != 2 or not table.size:
            raise EigenshapeError(f"X needs a row for each design, not the shape {table.shape}.")
        # A column that never varied may still do so in the designs to predict.
        lower, spans = table.min(axis=0), np.ptp(table, axis=0)
        upper = lower + np.where(spans > 0, spans, np.abs(lower) + 1)
        pairs = list(zip(lower, upper, strict=True))
        return dict(zip(map(str, X.columns), pairs, strict=True)) if _is_frame(X) else pairs

    @cached_property
    def _predictor(self) -> Predictor:
        if not hasattr(self, "_task"):
            raise _NotFitted("The model has not been fitted. Call `fit` first.")
        with one_thread():
            return fitted(*self._task)

    def __getstate__(self) -> dict[str, Any]:
        """A copy fits itself again, to the same result, when it is first used."""
        return {name: value for name, value in vars(self).items() if name != "_predictor"}

    @property
    def active_(self) -> Indices | None:
        """The selected modes, counted from 0, of an "active" or "additive" model."""
        return self._predictor.active

    @overload
    def predict(self, X: Any, return_std: Literal[False] = False) -> Array: ...
    @overload
    def predict(self, X: Any, return_std: Literal[True]) -> Prediction: ...

    def predict(self, X: Any, return_std: bool = False) -> Array | Prediction:
        """The means (m,), or with `return_std` the means and their standard deviations."""
        predict = self._predictor.predict
        designs = _designs(X, self._workshop)
        with one_thread():
            batches = [
                predict(self._workshop.rows(designs[start : start + BATCH]))
                for start in range(0, len(designs), BATCH)
            ]
        mean, std = np.hstack([np.empty((2, 0)), *batches])
        return Prediction(mean, std) if return_std else mean

    def score(self, X: Any, y: Any) -> float:
        """The coefficient of determination, R2."""
        predicted = self.predict(X)
        values = _outputs(y, len(predicted))
        if not len(values) or not np.ptp(values):
            raise EigenshapeError("R2 needs at least two different values of y.")
        return float(1 - np.mean((values - predicted) ** 2) / values.var())

    def leave_one_out(self) -> Prediction:
        """Each fitted design as the others predict it, noise included.

        Hyperparameters, active modes and components stay as fitted to all the designs.
        """
        predictor = self._predictor
        table = np.full((2, len(self._task[0].trials)), np.nan)
        table[:, predictor.ids] = predictor.left_out
        return Prediction(*table)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        known = self.get_params()
        if unknown := [name for name in params if name not in known]:
            hint = suggestion(unknown[0], known)
            raise EigenshapeError(f"A Regressor has no parameter {unknown[0]!r}. {hint}")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        # Only scikit-learn calls this.
        from sklearn.utils import RegressorTags, Tags, TargetTags

        return Tags("regressor", TargetTags(required=True), regressor_tags=RegressorTags())

    def __repr__(self) -> str:
        return f"Regressor({self.model!r}{f', modes={self.modes}' if self.modes else ''})"


class _NotFitted(EigenshapeError, AttributeError):
    """Also an AttributeError, so that `hasattr(model, "active_")` works."""


def _is_frame(X: Any) -> bool:
    return hasattr(X, "columns") and hasattr(X, "to_dict")


def _numbers(given: Any, name: str) -> Array:
    try:
        values = np.asarray(given, dtype=float)
    except TypeError, ValueError:
        raise EigenshapeError(f"{name} must be an array of numbers, not {given!r:.80}.") from None
    if not np.isfinite(values).all():
        raise EigenshapeError(f"{name} must hold no NaN or infinity. Leave those designs out.")
    return values


def _outputs(y: Any, count: int) -> Array:
    values = _numbers(y, "y")
    if values.shape not in ((count,), (count, 1)):
        raise EigenshapeError(
            f"y needs one number for each of the {count} designs, not the shape {values.shape}."
        )
    return values.ravel()


def _designs(X: Any, workshop: FunctionWorkshop) -> list[Params]:
    if _is_frame(X):
        X = X.rename(columns=str).to_dict("records") if workshop.named else X.to_numpy()
    if isinstance(X, str | Mapping) or not np.iterable(X):
        raise EigenshapeError(f"X is a list or array with a design a row, not {X!r:.80}.")
    return [_design(row, workshop.space) for row in X]


def _design(row: Any, space: Space) -> Params:
    params = space.checked_row(row, "Each row of X")
    if lost := space.unencoded(params):
        raise EigenshapeError(
            f"The bounds do not allow {params[lost[0]]!r} for {lost[0]!r}. Widen them."
        )
    return params
