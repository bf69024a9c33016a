"""The models that a report questions. They need none of the user's code."""

from dataclasses import dataclass, replace
from functools import cached_property

from eigenshape.arrays import Array
from eigenshape.goals import Goals
from eigenshape.search.situation import Built, Situation
from eigenshape.search.surrogate import Surrogate
from eigenshape.trial import Params, Trial


@dataclass(frozen=True)
class _Shapeless:
    basis: None = None

    def build(self, params: Params, /) -> Built:
        raise NotImplementedError("A report builds nothing.")

    sketch = build

    def coordinates(self, trial: Trial, /) -> Array | None:
        return None


class Models:
    """Each raises EigenshapeError while there are too few results."""

    def __init__(self, situation: Situation) -> None:
        self.situation = situation

    @cached_property
    def main(self) -> Surrogate:
        return Surrogate.fit(self.situation)

    @cached_property
    def plain(self) -> Surrogate:
        """The same results, seen through the parameters alone."""
        seen = set(self.main.evidence.ids.tolist())
        trials = [replace(t, excluded=t.id not in seen) for t in self.situation.trials]
        return Surrogate.fit(
            replace(self.situation, workshop=_Shapeless(), trials=trials, state={})
        )

    @cached_property
    def whole(self) -> Surrogate:
        """As `main`, with the measures modelled too, since their code may be out of reach."""
        situation = self.situation
        goals = Goals(**situation.goals.texts, known=situation.space.names)
        if goals.outputs == situation.goals.outputs:
            return self.main
        trials = [replace(t, outputs=t.outputs | t.measures) for t in situation.trials]
        return Surrogate.fit(
            replace(situation, goals=goals, trials=trials, state={"fit": self.main.state})
        )
