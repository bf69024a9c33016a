import json
import math

import numpy as np
import pytest
import scipy.optimize

import eigenshape as es
from eigenshape.space import Space

MIXED = {
    "alloy": es.Choice("al", "ti", 3, baseline="ti"),
    "plain": (0.1, 0.7),
    "fixed": 2.5,
    "log": es.Real(1e-7, 3.3, log=True),
    "stepped": es.Real(0.1, 0.75, step=0.1, baseline=0.3),
    "ribs": es.Integer(2, 8),
    "cells": es.Integer(1, 1000, log=True),
}


def test_any_point_decodes_to_an_allowed_design_that_encodes_back():
    space = Space(MIXED)
    for u in np.random.default_rng(0).uniform(-0.2, 1.2, (500, space.columns)):
        params = space.decode(u)
        assert list(params) == list(MIXED)
        assert all(space.parameters[name].allows(value) for name, value in params.items())
        assert type(params["ribs"]) is type(params["cells"]) is int
        assert space.decode(space.encode(params)) == pytest.approx(params)
        assert json.loads(json.dumps(params)) == params


@pytest.mark.parametrize("log", [False, True])
def test_the_bounds_are_reached_exactly_and_never_crossed(log):
    generator = np.random.default_rng(0)
    bounds = np.sort(10 ** generator.uniform(-9, 9, (300, 2)))
    space = Space({f"x{i}": es.Real(*pair, log=log) for i, pair in enumerate(bounds)})
    for end in (0, 1):
        assert list(space.decode(np.full(300, float(end))).values()) == list(bounds[:, end])
        assert space.contains(space.decode(np.full(300, abs(end - 1e-16))))


def test_a_finite_space_lists_each_design_once():
    space = Space({"t": es.Real(0.1, 0.45, step=0.1), "n": es.Integer(2, 3), "c": es.Choice("a")})
    designs = [tuple(params.values()) for params in space.every_design()]
    assert designs == [(t, n, "a") for t in (0.1, 0.2, 0.3, 0.4) for n in (2, 3)]
    assert space.size == 8


def test_the_baseline_is_the_middle_where_none_is_given():
    baseline = Space(MIXED).baseline
    expected = {"alloy": "ti", "plain": 0.4, "fixed": 2.5, "log": math.sqrt(3.3e-7)}
    assert baseline == pytest.approx(expected | {"stepped": 0.3, "ribs": 5, "cells": 32})


def test_a_space_survives_json():
    space = Space(MIXED)
    assert Space.from_json(json.loads(json.dumps(space.to_json()))).parameters == space.parameters


def test_bounds_may_be_an_array_or_scipys():
    expected = Space({"x0": (0, 1), "x1": (-2, 2)}).parameters
    for bounds in (np.array([[0, 1], [-2, 2]]), scipy.optimize.Bounds([0, -2], [1, 2])):
        assert Space.from_bounds(bounds).parameters == expected


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Space({}), "at least one parameter"),
        (lambda: Space({1: (0, 1)}), "must be text"),
        (lambda: Space({"x": (0, 1, 2)}), "needs bounds"),
        (lambda: Space({"x": ["al", "ti"]}), "es.Choice"),
        (lambda: Space({"x": (-1e308, 1e308)}), "too far apart"),
        (lambda: Space({f"x{i}": (0, 1) for i in range(1001)}), "limit is 1,000"),
        (lambda: es.Real(0, 1, log=True), "above zero"),
        (lambda: es.Real(0, 1, step=0), "above zero"),
        (lambda: es.Real(0, 1, step=1e-320), "too fine"),
        (lambda: es.Real(0, 1, baseline=2), "not among"),
        (lambda: es.Real(0, 1, step=0.5, baseline=0.2), "steps of 0.5"),
        (lambda: es.Integer(0, 2.5), "whole number"),
        (lambda: es.Choice(), "all differ"),
        (lambda: es.Choice("a", "a"), "all differ"),
        (lambda: es.Choice("a", None), "text, a number or a boolean"),
        (lambda: es.Choice("steel", "ti", baseline="Steel"), "Did you mean 'steel'"),
    ],
)
def test_a_bad_parameter_is_named(make, message):
    with pytest.raises(es.EigenshapeError, match=message):
        make()


def test_a_users_design_is_made_plain_and_checked():
    space = Space({"width": (0, 1), "n": es.Integer(1, 3), "fixed": 7})
    checked = space.checked({"n": np.float64(2), "width": np.float32(4)})
    assert json.dumps(checked) == '{"width": 4.0, "n": 2, "fixed": 7.0}'
    for params, message in [
        ({"width": 0}, "no value for 'n'"),
        ({"Width": 0, "n": 1}, "Did you mean 'width'"),
        ({"width": math.nan, "n": 1}, "finite"),
        ({"width": 0, "n": 1.5}, "whole"),
        ([0, 1], "dict"),
    ]:
        with pytest.raises(es.EigenshapeError, match=message):
            space.checked(params)


@pytest.mark.parametrize(
    ("change", "is_inside", "lost"),
    [
        ({}, True, []),
        ({"stepped": 0.33}, True, []),
        ({"plain": 0.09}, False, []),
        ({"log": 3.4}, False, []),
        ({"ribs": 2.5}, False, []),
        ({"fixed": 2.6}, False, ["fixed"]),
        ({"alloy": "steel"}, False, ["alloy"]),
    ],
)
def test_a_design_from_elsewhere_is_placed(change, is_inside, lost):
    space = Space(MIXED)
    assert space.contains(space.baseline | change) == is_inside
    assert space.unencoded(space.baseline | change) == lost
