"""The whole acquisition's gradient, through every kind of part, against finite differences."""

import numpy as np
import pytest
from differences import numerical_gradient
from search.toys import HEIGHTS, new_study, sag, wire

from eigenshape.search.acquisition import Acquisition
from eigenshape.search.surrogate import Surrogate

GOALS = {
    "plain": {"minimize": "stretch"},
    "formula": {"maximize": "level / (1 + stretch) - 0.1 * load"},
    "field": {"minimize": "max(height) + rms(height)"},
    "limits": {"minimize": "stretch", "constraints": ["level <= 0", "abs(height) <= 0.45"]},
    "groups": {"minimize": "stretch", "constraints": "rms(height) + level <= 0.4"},
    "two": {"minimize": ["stretch", "perimeter"], "maximize": "level", "measures": "perimeter"},
}


def bent(outputs):
    """A model that is exact has no doubt left, and its score is too steep for differences."""
    return {name: np.sin(3 * value) for name, value in outputs.items()}


@pytest.mark.parametrize("goals", GOALS.values(), ids=GOALS)
def test_the_gradient(goals, tmp_path):
    study = new_study(tmp_path, HEIGHTS | {"load": (0.0, 1.0)}, shape=wire, **goals)
    generator = np.random.default_rng(0)
    points = generator.random((16, 7))
    runs = [(p, bent(sag(p))) for p in map(study.space.decode, points[:10])]
    study.add_many([*runs, *((study.space.decode(u), "no mesh") for u in points[10:13])])
    study.ask()
    surrogate = Surrogate.fit(study.situation())
    score = Acquisition(surrogate, daring=1.25)
    rows = np.array([surrogate.designs.at(u).row for u in points[13:]])
    expected = numerical_gradient(lambda rows: score(rows)[0].sum(), rows, step=1e-5)
    np.testing.assert_allclose(score(rows)[1](), expected, atol=2e-3 * np.abs(expected).max())
