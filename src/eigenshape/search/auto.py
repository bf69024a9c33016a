"""The default method: a trust-region search over the parameters, on a model of the shape."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

from eigenshape.errors import EigenshapeError
from eigenshape.search.acquisition import CAUTION, Acquisition
from eigenshape.search.admission import first_admitted
from eigenshape.search.designs import Design, Designs
from eigenshape.search.embedding import embedding_for
from eigenshape.search.evidence import Evidence
from eigenshape.search.maximise import maximisers, ranked
from eigenshape.search.region import least_radius, radius
from eigenshape.search.situation import Proposal, Situation
from eigenshape.search.stall import challenger, idle_runs, scouts, twins
from eigenshape.search.start import start_designs
from eigenshape.search.surrogate import FEWEST_RESULTS, Surrogate

PATIENCE = 8
"""After so many idle runs, one in three is a scout, and one follows up a far result."""

SUSPICION = 12
"""After so many, one run tests for noise."""

DARING = 1.25
"""On a simulated front, small, sure gains are always to be had between two neighbours. Wider
deviations keep them from crowding out the runs that move the front."""

SWINGS = (3, 1 / 3)
"""Along the limit on a field, safe runs and bold ones take turns. At any one caution, most runs
break the limit somewhere, yet their steps are too short to show a slope through the noise."""


@dataclass(frozen=True)
class Auto:
    """The default method. Its options switch parts off, to measure what they are worth."""

    name: ClassVar[str] = "auto"

    uses_shape: bool = True
    energies: bool = True
    trust_region: bool = True
    scouts: bool = True
    start: int = 4

    def __post_init__(self) -> None:
        if not isinstance(self.start, int) or self.start < 1:
            raise EigenshapeError(f"`start` counts runs, from 1 up, but is {self.start!r:.80}.")

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, **asdict(self)}

    def propose(self, situation: Situation) -> Proposal:
        space, designs = situation.space, Designs(situation)
        evidence = Evidence.gather(situation, designs)
        parallel = max(situation.state.get("parallel", 1), len(evidence.pending) + 1)
        state: dict[str, Any] = {"parallel": parallel}
        begun = len(evidence.rows) + len(evidence.pending)
        if begun < self.start or len(evidence.rows) < FEWEST_RESULTS or not space.columns:
            return Proposal(
                first_admitted(designs, start_designs(situation, designs, evidence)), state
            )

        embedding = embedding_for(designs, evidence, self.energies)
        surrogate = Surrogate(designs, evidence, embedding, situation.state.get("fit", {}))
        state["fit"] = surrogate.state
        options: Iterable[Design | None]
        if situation.candidates is not None:
            candidates = [designs.of(params) for params in situation.candidates]
            options = ranked(Acquisition(surrogate), candidates)
        else:
            options = self._options(situation, surrogate, parallel)
        return Proposal(first_admitted(designs, options), state)

    def _options(
        self, situation: Situation, surrogate: Surrogate, parallel: int
    ) -> Iterator[Design | None]:
        designs, evidence, generator = surrogate.designs, surrogate.evidence, situation.generator()
        idle = idle_runs(evidence) / math.sqrt(parallel)
        if idle >= SUSPICION:
            yield from twins(designs, evidence, generator)
        turn = len(situation.trials) % 3 if self.scouts and idle >= PATIENCE else None
        if turn == 0:
            yield from scouts(designs, evidence, surrogate.embedding, generator)
        row = challenger(evidence, surrogate.embedding) if turn == 1 else None
        swing = SWINGS[len(situation.trials) % 2] if surrogate.has_groups else 1
        daring = DARING if evidence.has_simulated_front else 1
        score = Acquisition(surrogate, only=row, caution=swing * CAUTION, daring=daring)
        if row is not None:
            gap = (score.leaders - evidence.rows[evidence.leaders()[0]])[:, designs.u]
            size = abs(gap).max() / 4
        elif turn == 1 or not self.trust_region:
            size = 1.0
        else:
            size = max(
                radius(designs.space, evidence, self.start, parallel),
                least_radius(designs.space, evidence, is_noisy=surrogate.is_noisy),
            )
        yield from maximisers(score, designs, score.leaders, size, generator)
