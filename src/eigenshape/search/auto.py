"""The default method: a trust-region search over the parameters, on a model of the shape."""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar

from eigenshape.search.acquisition import Acquisition
from eigenshape.search.admission import first_admitted
from eigenshape.search.designs import Designs
from eigenshape.search.embedding import ShapeEmbedding
from eigenshape.search.evidence import Evidence
from eigenshape.knobs import K
from eigenshape.search.maximise import maximisers, ranked
from eigenshape.search.region import radius
from eigenshape.search.situation import Proposal, Situation
from eigenshape.search.start import start_designs
from eigenshape.search.surrogate import FEWEST_RESULTS, Surrogate


@dataclass(frozen=True)
class Auto:
    """The default method. Its options switch parts off, to measure what they are worth."""

    name: ClassVar[str] = "auto"

    uses_shape: bool = True
    energies: bool = True
    trust_region: bool = True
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

        centre = evidence.rows[evidence.leaders()].mean(axis=0)
        embedding = ShapeEmbedding(situation.workshop.basis, space.columns, centre, self.energies)
        surrogate = Surrogate(designs, evidence, embedding, situation.state.get("fit", {}))
        score = Acquisition(surrogate)
        if situation.candidates is not None:
            options = ranked(score, [designs.of(params) for params in situation.candidates])
        else:
            size = radius(space, evidence, self.start, parallel) if self.trust_region else 1.0
            options = maximisers(score, designs, score.leaders, size, situation.generator())
        return Proposal(first_admitted(designs, options), state | {"fit": surrogate.state})
