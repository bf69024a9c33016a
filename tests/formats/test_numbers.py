import math

import numpy as np
import pytest

from eigenshape.formats.numbers import decimal_mark, parse_number


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12,5", 12.5),
        ("-.5E+1", -5),
        ("1.5D-03", 0.0015),
        ("0.25-100", 0.25e-100),
        ("\u22123", -3),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u202f234,5", 1234.5),
        ("1'234'567", 1234567),
        ("-inf", -math.inf),
    ],
)
def test_numbers_as_solvers_and_people_write_them(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize("text", ["nan", "-nan(ind)", "1.#QNAN0", "*******"])
def test_a_solvers_ways_to_print_no_number(text):
    assert math.isnan(parse_number(text))


@pytest.mark.parametrize("text", ["", "1_000", "1.2.3", "12 mm", "2026-03-04", "1,23,4", "50%"])
def test_what_is_not_a_number(text):
    assert parse_number(text) is None


def test_every_float_survives_with_either_mark():
    generator = np.random.default_rng(0)
    for value in (generator.normal(size=500) * 10.0 ** generator.integers(-30, 30, 500)).tolist():
        assert parse_number(repr(value)) == parse_number(repr(value).replace(".", ",")) == value


def test_three_decimals_prove_no_mark():
    assert [decimal_mark(text) for text in ("1,234", "0,234", "1.23", "12")] == [
        None,
        ",",
        ".",
        None,
    ]
