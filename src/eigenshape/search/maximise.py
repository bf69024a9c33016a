"""Maximises a score of rows over the parameters, so that every proposal is a real design."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from eigenshape.arrays import Array
from eigenshape.search.acquisition import Score
from eigenshape.search.admission import anywhere, linear_margins, repaired, retreated
from eigenshape.search.ascent import climb
from eigenshape.search.designs import Design, Designs, Tangent
from eigenshape.search.region import Region
from eigenshape.search.steps import smoother

SCREENED, CLIMBERS = 192, 3

ITERATIONS = {False: 16, True: 30}
"""Of a climb, by whether it is hard: over the whole box, along limits, or before rounding."""


def ranked(score: Score, designs: Sequence[Design | None]) -> list[Design]:
    """The admissible ones, best first."""
    valid = [design for design in designs if design is not None and design.admissible]
    if not valid:
        return []
    values = score(np.array([design.row for design in valid]))[0]
    return [valid[index] for index in np.argsort(-values, kind="stable")]


def maximisers(
    score: Score, designs: Designs, leaders: Array, radius: float, generator: np.random.Generator
) -> Iterator[Design | None]:
    """Designs within `radius` of the rows `leaders`, best first, and then designs from anywhere.

    Rows are linearised in u for the search, and built only to judge its summits.
    """
    region = Region.around(designs.space, leaders[:, designs.u], radius)
    middle = leaders[generator.integers(len(leaders))]
    tangent = designs.tangent(middle[designs.u], middle)
    # Between two neighbours on a front there is usually room for another.
    places = generator.uniform(-0.5, len(leaders) - 0.5, SCREENED).clip(0, len(leaders) - 1)
    origins = np.maximum(1 - np.abs(places[:, None] - np.arange(len(leaders))), 0) @ leaders
    points = region.sample(origins[:, designs.u], smoother(designs, tangent), generator)
    values = score(origins + (points - origins[:, designs.u]) @ tangent.slopes)[0]
    order = np.argsort(-values, kind="stable")
    if len(leaders) > 1 and (first := designs.at(points[order[0]])):
        tangent = tangent.through(first)

    is_hard = radius >= 1 or bool(designs.cheap) or not designs.space.continuous.all()

    def summits(
        tangent: Tangent, starts: Array, region: Region = region, *, stepped: bool
    ) -> list[Design | None]:
        free = (
            np.arange(len(region.lower)) < designs.space.ordered
            if stepped
            else designs.space.continuous
        )
        lower, upper = np.where(free, region.lower, starts), np.where(free, region.upper, starts)
        margins = linear_margins(designs, tangent)
        tops = climb(_along(score, tangent), starts, lower, upper, ITERATIONS[is_hard], margins)
        safe = region.centres[np.argmin(((region.centres - starts[0]) ** 2).sum(axis=1))]
        return [
            repaired(designs, u, tangent) or retreated(designs, u, safe, generator) for u in tops
        ]

    found = summits(tangent, points[order[: 2 if designs.cheap else CLIMBERS]], stepped=True)
    if designs.cheap:
        # A long climb along a limit's tangent ends far off the limit, if that is curved.
        near = Region.around(designs.space, tangent.u[None], radius * 0.02 ** generator.random())
        found += summits(tangent, tangent.u[None], near, stepped=False)
    for best in ranked(score, found)[:1]:
        error = np.linalg.norm((tangent(best.u) - best.row)[designs.coordinates])
        step = np.linalg.norm((best.row - tangent.row)[designs.coordinates])
        if error > 0.1 * step:
            tangent = designs.tangent(best.u, best.row)
        if is_hard or error > 0.02 * step:
            found += summits(tangent.through(best), best.u[None], stepped=False)
    # Where rounding or a limit has spoilt the summits, a screened point may be better.
    fresh = (u for u in points[order] if designs.is_new(u))
    found += [designs.at(u) for u, _ in zip(fresh, range(CLIMBERS), strict=False)]
    yield from ranked(score, found)
    yield from map(designs.at, fresh)
    yield from anywhere(designs, generator)


def _along(score: Score, tangent: Tangent) -> Score:
    def at(points: Array) -> tuple[Array, Callable[[], Array]]:
        values, gradient = score(tangent(points))
        return values, lambda: gradient() @ tangent.slopes.T

    return at
