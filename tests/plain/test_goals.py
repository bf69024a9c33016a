import numpy as np
import pytest

import eigenshape as es
from eigenshape.goals import Goals
from eigenshape.trial import plain_outputs


def holds(text, known=(), **outputs):
    goals = Goals("y", constraints=text, known=known)
    values = goals.values(outputs, outputs | {"y": 0})
    verdict = all((c.margins(values) >= 0).all() for c in goals.constraints)
    assert verdict == all((c.worst_entry().margins(values) >= 0).all() for c in goals.constraints)
    return verdict


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("g >= -0.1", [-0.1, 5], [-0.11]),
        ("g ≤ 1/4", [0.25], [0.26]),
        ("g < 1", [0.999], [1]),
        ("1 < g", [1.001], [1]),
        ("1 <= g <= 2", [1, 2, [1, 1.5]], [0.9, 2.1, [1, 3], [0, 1]]),
        ("2 >= g >= 1", [1, 2], [0.9, 2.1]),
        ("g <= 2 * h", [2, [1, 2]], [2.1, [1, 3]]),
        ("0 <= g <= h", [0, 1], [-1, 1.1]),
        ("g == 100", [99.1, 100.9], [98.9, 101.1]),
        ("g == -100", [-99.1], [-101.1]),
        ("g == 0 +- 1e-2", [-0.009, 0.009], [0.011]),
        ("g == h ± 0.5", [0.5, 1.5], [0.4, 1.6]),
        ("g + -1 == 1 +/- 0.5", [1.5, 2.5], [1.4]),
    ],
)
def test_a_constraint_means_what_it_says(text, inside, outside):
    assert all(holds(text, g=value, h=1) for value in inside)
    assert not any(holds(text, g=value, h=1) for value in outside)


def test_a_cheap_equality_is_tight():
    assert holds("g == 100", known=["g"], g=100.00001)
    assert not holds("g == 100", known=["g"], g=100.01)


def test_a_constraint_is_cheap_if_it_reads_no_output():
    goals = Goals("y * x", constraints=["x <= area", "x <= g"], known=["x", "area"])
    assert [c.cheap for c in goals.constraints] == [True, False]
    assert goals.outputs == ("y", "g")


def test_costs_are_signed_so_that_less_is_better():
    goals = Goals(minimize="cd", maximize=["cl", "cl / cd"])
    np.testing.assert_array_equal(goals.costs(goals.values({}, {"cl": 6, "cd": 2})), [2, -6, -3])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"minimize": None}, "objective is missing"),
        ({"minimize": "1"}, "objective is missing"),
        ({"minimize": list("abcde")}, "limit is 4"),
        ({"minimize": len}, "formula in text"),
        ({"constraints": "g"}, "must be a comparison"),
        ({"constraints": "g != 1"}, "must be a comparison"),
        ({"constraints": "g >= 0,8"}, "decimal points"),
        ({"constraints": "g = 1"}, "Cannot read"),
        ({"constraints": "1 <= 2"}, "names no output"),
        ({"constraints": "2 <= g <= 1"}, "No value can meet"),
        ({"constraints": "g <= 1/0"}, "finite number"),
        ({"constraints": "g == 0"}, "needs a tolerance"),
        ({"constraints": "g == 1 +- h"}, "finite number"),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(es.EigenshapeError, match=message):
        Goals(**{"minimize": "y"} | options)


def test_outputs_become_plain_and_none_is_lost_for_another():
    given = {"a": np.float32(0.5), "b": np.eye(2), "c": True, "d": {"k": 1}, "e": np.array([1j])}
    outputs = plain_outputs(given | {"field": np.zeros(1_000_001), "none": None})
    assert np.isnan(outputs.pop("none"))
    with pytest.raises(es.EigenshapeError, match="limit of 1,000,000"):
        Goals("max(field)").values({}, {"field": outputs.pop("field")})
    assert outputs == {"a": 0.5, "b": [1, 0, 0, 1], "c": 1, "d": "{'k': 1}", "e": "[0.+1.j]"}
