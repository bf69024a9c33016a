"""The default method: a trust-region search over the parameters, on a model of the shape."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, ClassVar

import numpy as np

from eigenshape.knobs import K
from eigenshape.search.acquisition import Acquisition
from eigenshape.search.admission import first_admitted
from eigenshape.search.designs import Design, Designs
from eigenshape.search.embedding import ShapeEmbedding
from eigenshape.search.evidence import Evidence
from eigenshape.search.maximise import maximisers, ranked
from eigenshape.search.noise import TWIN_GAP, Twins
from eigenshape.search.region import first_radius, radius
from eigenshape.search.situation import Proposal, Situation
from eigenshape.search.stall import idle_runs, scouts, twins
from eigenshape.search.start import start_designs
from eigenshape.search.surrogate import FEWEST_RESULTS, Surrogate

PATIENCE = 6
"""After so many idle runs, one in three is a scout, and one may go anywhere in the box."""


@dataclass(frozen=True)
class Auto:
    """The default method. Its options switch parts off, to measure what they are worth."""

    name: ClassVar[str] = "auto"

    uses_shape: bool = True
    energies: bool = True
    trust_region: bool = True
    scouts: bool = True
    start: int = K("start", 4)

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

        embedding = ShapeEmbedding(situation.workshop.basis, space.columns, self.energies)
        surrogate = Surrogate(designs, evidence, embedding, situation.state.get("fit", {}))
        state["fit"] = surrogate.state
        score = Acquisition(surrogate)
        if situation.candidates is not None:
            options = ranked(score, [designs.of(params) for params in situation.candidates])
            return Proposal(first_admitted(designs, options), state)
        return Proposal(
            first_admitted(designs, self._options(situation, surrogate, score, parallel)), state
        )

    def _options(
        self, situation: Situation, surrogate: Surrogate, score: Acquisition, parallel: int
    ) -> Iterator[Design | None]:
        designs, evidence, generator = surrogate.designs, surrogate.evidence, situation.generator()
        idle = idle_runs(evidence) / math.sqrt(parallel)
        if idle >= 2 * PATIENCE and not Twins(evidence.rows[:, designs.u]):
            twin_reach = evidence.rows[evidence.leaders()[0]]
            if (np.abs(evidence.pending - twin_reach)[:, designs.u] > TWIN_GAP).any(axis=1).all():
                yield from twins(designs, twin_reach, generator)
        turn = (
            len(situation.trials) % K("cycle", 3)
            if self.scouts and idle >= K("patience", PATIENCE)
            else None
        )
        if turn == 0:
            yield from scouts(designs, evidence, surrogate.embedding, generator)
        size = radius(designs.space, evidence, self.start, parallel)
        if any(fit["noisy"] for fit in surrogate.state["fits"].values()):
            # Steps that shrink with every unlucky run would soon be lost in the noise.
            size = max(size, 2 * first_radius(designs.space))
        if turn == 1 or not self.trust_region:
            size = 1.0
        yield from maximisers(score, designs, score.leaders, size, generator)
