"""What the search does once it stops gaining."""

import numpy as np
from search.toys import SQUARE, new_study

from eigenshape.search.stall import scouts
from eigenshape.search.surrogate import Surrogate


def test_scouts_keep_out_of_a_region_that_fails(tmp_path):
    """The far side of the wall is the least explored, and would otherwise draw every scout."""
    study = new_study(tmp_path, SQUARE, minimize="cost")
    for x in (0.0, 0.1, 0.2, 0.3, 0.4, 0.5):
        for y in np.linspace(0, 1, 6):
            if x < 0.35:
                study.add({"x": x, "y": y}, {"cost": (x - 0.2) ** 2 + (y - 0.4) ** 2})
            else:
                study.add({"x": x, "y": y}, {"cost": 1e30})
    model = Surrogate.fit(study.situation())
    found = scouts(model.designs, model.evidence, model.embedding, np.random.default_rng(0))
    reached = [design.params["x"] for design in found]
    assert reached
    assert max(reached) < 0.4
