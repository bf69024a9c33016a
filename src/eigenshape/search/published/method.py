"""Select the active modes, fit, maximise the expected improvement, and solve for a design."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Literal, get_args

import numpy as np
import scipy

from eigenshape.arrays import Array
from eigenshape.errors import EigenshapeError
from eigenshape.gp.selection import RATIO
from eigenshape.search.acquisition import Acquisition
from eigenshape.search.admission import anywhere, first_admitted, repaired
from eigenshape.search.designs import Design, Designs
from eigenshape.search.evidence import Evidence
from eigenshape.search.maximise import maximisers, ranked
from eigenshape.search.published.axes import EXPLAINED, axes_of
from eigenshape.search.published.model import Kind, Kriging
from eigenshape.search.published.preimage import preimage
from eigenshape.search.published.replicas import replicated, still_valid
from eigenshape.search.published.subspace import Search, wanted_points
from eigenshape.search.situation import Proposal, Situation
from eigenshape.search.start import start_designs
from eigenshape.search.surrogate import FEWEST_RESULTS

type Manifold = Literal["replicate", "near", "ignore"]


@dataclass(frozen=True)
class Published:
    """The method of Gaudrie et al., with its variants.

    `model` is anisotropic on the active modes and isotropic on the rest ("additive"), on the
    "active" modes alone, or "anisotropic" on all. `search` covers the active modes and a random
    "line" in the rest; the "active" ones, with the rest at their mean, "averaged" out or drawn by
    "monte_carlo"; "all" modes; or the "parameters". Where the maximiser may be no real shape,
    `manifold` can "replicate" the result there, keep the search "near" sampled shapes, or "ignore"
    it. Without `uses_shape`, the parameters stand in for the modes.

    The modes explain the share `explained` of the variance. `penalty` (n / modes by default) and
    `ratio` select the active ones. The first `start` runs fill the box.
    """

    name: ClassVar[str] = "published"

    model: Kind = "additive"
    search: Search = "line"
    manifold: Manifold = "replicate"
    explained: float = EXPLAINED
    penalty: float | None = None
    ratio: float = RATIO
    start: int = 10
    uses_shape: bool = True

    def __post_init__(self) -> None:
        for name, kind in (("model", Kind), ("search", Search), ("manifold", Manifold)):
            listed = ", ".join(map(repr, get_args(kind.__value__)))
            self._check(name, getattr(self, name) in get_args(kind.__value__), f"one of {listed}")
        self._check("explained", _within(self.explained, 1e-9, 1), "a share, such as 0.9999")
        self._check("penalty", self.penalty is None or _within(self.penalty, 0), "0 or more")
        self._check("ratio", _within(self.ratio, 1), "1 or more")
        is_count = isinstance(self.start, int) and _within(self.start, 1, 10_000)
        self._check("start", is_count, "a whole number from 1 to 10,000")
        self._check("uses_shape", isinstance(self.uses_shape, bool), "true or false")

    def _check(self, name: str, holds: bool, wanted: str) -> None:
        if not holds:
            given = f"{getattr(self, name)!r:.80}"
            raise EigenshapeError(f"The published method's `{name}` must be {wanted}, not {given}.")

    def to_json(self) -> dict[str, Any]:
        return {"name": self.name, **asdict(self)}

    def propose(self, situation: Situation) -> Proposal:
        space, designs = situation.space, Designs(situation)
        evidence = Evidence.gather(situation, designs)
        begun = len(evidence.rows) + len(evidence.pending)
        if begun < self.start or len(evidence.rows) < FEWEST_RESULTS or not space.columns:
            return Proposal(first_admitted(designs, self._start(situation, designs, evidence)), {})

        axes = axes_of(situation.workshop.basis, space.columns, self.explained)
        replicates = self.manifold == "replicate"
        replicas = still_valid(situation, designs, axes) if replicates else {}
        seen = replicated(situation, designs, evidence, axes, replicas)
        model = Kriging(designs, seen, axes, self.model, self.penalty, self.ratio)
        score, generator = Acquisition(model), situation.generator()
        leaders = evidence.rows[evidence.leaders()]
        aims: dict[tuple[Any, ...], Array] = {}

        def options() -> Iterator[Design | None]:
            if situation.candidates is not None:
                yield from ranked(score, [designs.of(params) for params in situation.candidates])
                return
            if self.search != "parameters":
                near = self.manifold == "near"
                active = np.ones(len(axes.indices), bool) if self.search == "all" else model.active
                for point in wanted_points(
                    score, axes, active, score.leaders, self.search, near, generator
                ):
                    if found := preimage(designs, axes, point, generator):
                        aims.setdefault(space.key(found[0].params), found[1])
                        yield found[0]
            # Also where every pre-image has been tried already.
            yield from maximisers(score, designs, leaders, 1.0, generator)

        params = first_admitted(designs, options())
        if replicates and (wanted := aims.get(space.key(params))) is not None:
            built = axes(np.r_[space.encode(params), situation.workshop.build(params).coordinates])
            if np.linalg.norm(wanted - built) > axes.resolution:
                replica = {"wanted": wanted.tolist(), "built": built.tolist()}
                replicas[str(len(situation.trials))] = replica
        return Proposal(params, {"replicas": replicas})

    def _start(
        self, situation: Situation, designs: Designs, evidence: Evidence
    ) -> Iterator[Design | None]:
        """The baseline, and then a Latin hypercube."""
        if (
            situation.candidates is not None
            or not len(designs.tried)
            or not situation.space.columns
        ):
            return start_designs(situation, designs, evidence)
        cube = scipy.stats.qmc.LatinHypercube(situation.space.columns, rng=situation.seed)
        points = cube.random(self.start - 1)[len(designs.tried) - 1 :]
        return itertools.chain(
            (repaired(designs, u) for u in points), anywhere(designs, situation.generator())
        )


def _within(value: object, least: float, most: float = math.inf) -> bool:
    return isinstance(value, int | float) and math.isfinite(value) and least <= value <= most
