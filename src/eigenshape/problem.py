"""What the user wants optimised."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from eigenshape.errors import EigenshapeError, ShapeError
from eigenshape.goals import Goals, as_entries
from eigenshape.parameters import Choice
from eigenshape.space import Space
from eigenshape.trial import Outputs, Params, plain_outputs

type Measure = str | Callable[[Params], Mapping[str, Any]]


@dataclass(frozen=True)
class Builds:
    """How much geometry a study may build. What is left as None, the study decides.

    With `slow`, it builds `samples` designs to start (5 for each parameter, plus 50), keeps them on
    disk, and searches on an emulator. `workers` builds go on at once; above 1, the shape function
    must not write every design to the same file.
    """

    slow: bool | None = None
    samples: int | None = None
    workers: int | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.slow, bool | None):
            raise EigenshapeError(f"`slow` must be True or False, not {self.slow!r:.80}.")
        for name, least in (("samples", 10), ("workers", 1)):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int) and least <= value <= 100_000):
                raise EigenshapeError(
                    f"`{name}` must be a whole number from {least} to 100,000, not {value!r}."
                )


class Exports:
    """The shapes of CAD that cannot be scripted: pairs of a design and its shape or file.

    None stands for a design that CAD could not build. A study asks only for these designs or, with
    `beyond`, for any within the bounds, whose shapes it predicts until they are among the pairs.
    """

    def __init__(
        self, pairs: Iterable[tuple[Mapping[str, Any], Any]], *, beyond: bool = False
    ) -> None:
        self.beyond = beyond
        try:
            self.pairs = [(params, shape) for params, shape in pairs]
        except TypeError, ValueError:
            raise EigenshapeError(
                "Exports takes pairs of a design and its file, such as [({'r': 2.5}, 'a.stl')]."
            ) from None
        if (count := sum(shape is not None for _, shape in self.pairs)) < 3:
            raise EigenshapeError(
                f"There are {count} exported shapes. Export at least 3, and preferably "
                "several for each parameter."
            )


class Problem:
    """Parameters, a cheap shape, and formulas for the objectives and constraints.

    `shape` takes a dict of parameters and returns geometry; it raises for a design that cannot be
    built. For CAD that cannot be scripted it is an `Exports`; `builds` rations slow CAD.

    `measures` are cheap, exact quantities: a function from parameters to a dict, the names of
    built-in measures of the shape, or a list of both. A name in a formula that is neither a
    parameter nor a measure is an output of the solver. `features`, `designs` and
    `interchangeable` shape the basis, as in `Eigenbasis.fit`.
    """

    def __init__(
        self,
        parameters: Mapping[str, Any],
        *,
        shape: Callable[[Params], Any] | Exports | None = None,
        minimize: str | Sequence[str] | None = None,
        maximize: str | Sequence[str] | None = None,
        constraints: str | Sequence[str] = (),
        measures: Measure | Sequence[Measure] | None = None,
        features: str | Callable[[Any], Any] | None = None,
        designs: Any = None,
        interchangeable: Any = None,
        builds: Builds | None = None,
    ) -> None:
        self.space = Space(parameters)
        if not (shape is None or callable(shape) or isinstance(shape, Exports)):
            raise EigenshapeError(
                f"`shape` must be a function from parameters to geometry, not {shape!r:.80}."
            )
        if not isinstance(builds, Builds | None):
            raise EigenshapeError(f"`builds` takes an es.Builds(...), not {builds!r:.80}.")
        self.shape = shape
        self.builds = builds or Builds()
        self.features = features
        self.designs = designs
        self.interchangeable = interchangeable
        listed = measures if isinstance(measures, list | tuple) else [measures] if measures else []
        if not all(isinstance(measure, str) or callable(measure) for measure in listed):
            raise EigenshapeError(
                "`measures` takes a function that returns a dict, or names such as ['area'], not "
                f"{measures!r:.80}."
            )
        self.shape_measures = tuple(measure for measure in listed if isinstance(measure, str))
        self.measure_functions = tuple(measure for measure in listed if callable(measure))
        if self.shape_measures and shape is None:
            raise EigenshapeError(f"The measure {self.shape_measures[0]!r} needs a `shape`.")
        # Until the measures have been called their names are unknown: check the syntax alone.
        self._texts = Goals(minimize, maximize, constraints, known=None).texts

    def measure(self, params: Params) -> Outputs:
        """What the user's measure functions give. A design on which one raises is invalid."""
        measures: Outputs = {}
        for function in self.measure_functions:
            try:
                returned = function(dict(params))
            except Exception as error:
                raise ShapeError(f"`measures` raised {type(error).__name__}: {error}") from error
            measures |= plain_outputs(returned)
        return measures

    @cached_property
    def goals(self) -> Goals:
        measures = [*self.shape_measures, *self._measure_any_design()]
        if shared := [name for name in measures if name in self.space.names]:
            raise EigenshapeError(f"{shared[0]!r} is both a parameter and a measure: rename one.")
        goals = Goals(**self._texts, known=[*self.space.names, *measures])
        for name in goals.names:
            if isinstance(parameter := self.space.parameters.get(name), Choice):
                try:
                    as_entries(parameter.options, name)
                except EigenshapeError:
                    raise EigenshapeError(
                        f"A formula uses the choice {name!r}, whose options are not numbers. "
                        "Turn it into a number with a measure."
                    ) from None
        return goals

    def _measure_any_design(self) -> Outputs:
        try:
            return self.measure(self.space.baseline)
        except ShapeError as error:
            for u in np.random.default_rng(0).random((200, self.space.columns)):
                try:
                    return self.measure(self.space.decode(u))
                except ShapeError:
                    continue
            raise ShapeError(f"No design could be measured. {error}") from error
