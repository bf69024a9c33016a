"""What the acquisition reads of a method's models."""

from collections.abc import Sequence

import numpy as np

from eigenshape.arrays import Array
from eigenshape.goals import Constraint
from eigenshape.search.designs import Designs
from eigenshape.search.embedding import Embedding
from eigenshape.search.evidence import Evidence
from eigenshape.search.response import Points, Response


class Models:
    """A response for each of the `objectives` and of the simulated `constraints`."""

    embedding: Embedding
    objectives: Sequence[Response]
    constraints: Sequence[tuple[Constraint, Response]]

    def __init__(self, designs: Designs, evidence: Evidence) -> None:
        self.designs, self.evidence = designs, evidence
        self.signs: Array = np.array([objective.sign for objective in evidence.objectives], float)

    def points(self, rows: Array) -> Points:
        return Points(rows, self.embedding(rows)[0])

    def costs(self, rows: Array) -> Array:
        """The expected costs (m, objectives), in the units of the responses' beliefs."""
        points = self.points(rows)
        means: Array = np.column_stack([response(points).mean for response in self.objectives])
        return means * self.signs
