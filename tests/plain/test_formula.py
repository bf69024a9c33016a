"""Formulas against plain NumPy, and their gradients against finite differences."""

import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import eigenshape as es
from eigenshape.formula import Formula
from eigenshape.traced import FUNCTIONS

CASES = {
    "a": lambda a, b, s: a,
    "a / b": lambda a, b, s: a / b,
    "0.6*a + 4e-1*b - 1.e1": lambda a, b, s: 0.6 * a + 0.4 * b - 10,
    "-a^2 + 2^-b": lambda a, b, s: -(a**2) + 2**-b,
    "a ** b ** 2 * +a": lambda a, b, s: a ** (b**2) * a,
    "a * s - b": lambda a, b, s: a * s - b,
    "max(s) - min(s)": lambda a, b, s: np.ptp(s),
    "max(a, b, 0.7) * min(s, a)": lambda a, b, s: max(a, b, 0.7) * np.minimum(s, a),
    "mean(s) + sum(s * s) / std(s)": lambda a, b, s: s.mean() + s @ s / s.std(),
    "norm(s - a) * rms(s)": lambda a, b, s: np.linalg.norm(s - a) * np.sqrt(s @ s / len(s)),
    "s[0] / s[-1] + sum(s[1:4:2])": lambda a, b, s: s[0] / s[-1] + s[1] + s[3],
    "abs(s[1:] - s[:-1])": lambda a, b, s: np.abs(np.diff(s)),
    "(a * s)[2]": lambda a, b, s: a * s[2],
    "sqrt(a) * exp(b) + log(s) / log10(3 + a)": lambda a, b, s: (
        a**0.5 * np.exp(b) + np.log(s) / np.log10(3 + a)
    ),
    "sin(a) * cos(s) + tan(b)": lambda a, b, s: np.sin(a) * np.cos(s) + np.tan(b),
    "degrees(atan(a)) + tanh(radians(s))": lambda a, b, s: (
        np.arctan(a) * 180 / np.pi + np.tanh(s * np.pi / 180)
    ),
}


def batch(seed=0):
    generator = np.random.default_rng(seed)
    return {n: generator.uniform(0.3, 1.2, (3, k)) for n, k in [("a", 1), ("b", 1), ("s", 5)]}


def assert_gradient(formula, values):
    value, pull = formula.with_gradient(values)
    weights = np.random.default_rng(1).normal(size=value.shape)
    gradients = pull(weights)
    assert gradients.keys() == set(formula.names)
    for name in formula.names:
        steps = 1e-6 * np.eye(values[name].shape[-1])
        changes = [
            formula(values | {name: values[name] + step})
            - formula(values | {name: values[name] - step})
            for step in steps
        ]
        expected = np.transpose((np.array(changes) * weights).sum(axis=-1)) / 2e-6
        np.testing.assert_allclose(gradients[name], expected, 1e-5, 1e-6, err_msg=formula.text)


def test_the_cases_cover_every_function():
    assert all(f"{name}(" in " ".join(CASES) for name in FUNCTIONS)


@pytest.mark.parametrize("text", CASES)
def test_value_and_gradient(text):
    values = batch()
    rows = zip(values["a"][:, 0], values["b"][:, 0], values["s"], strict=True)
    expected = [np.atleast_1d(CASES[text](*row)) for row in rows]
    np.testing.assert_allclose(Formula(text)(values), expected, rtol=1e-12)
    assert_gradient(Formula(text), values)


def test_gradients_of_random_formulas():
    forms = ["({} + {})", "({} - {})", "({} * {})", "{} / (2 + sin({}))", "max({}, {})"]
    forms += ["mean({})", "max({})", "norm({})", "tanh({})", "({})[0]", "({})^2", "std(s * {})"]
    choose = random.Random(0).choice

    def grown(depth):
        if not depth:
            return choose(["a", "b", "s", "s[1]"])
        return choose(forms).format(grown(depth - 1), choose([grown(depth - 1), "0.5"]))

    for seed in range(150):
        assert_gradient(Formula(grown(3)), batch(seed))


def test_a_norm_has_a_finite_gradient_at_zero():
    _, pull = Formula("norm(s) + std(s)").with_gradient({"s": np.zeros(3)})
    np.testing.assert_array_equal(pull(np.ones(1))["s"], 0)


@pytest.mark.parametrize(
    ("text", "name"),
    [("2*yield", "yield"), ("2*`Cd (f)`", "Cd (f)"), ("2*µ", "µ"), ("max(max, 2*max)", "max")],
)
def test_any_name_may_be_used(text, name):
    assert Formula(text).names == (name,)
    assert Formula(text)({name: np.array([3.0])}) == 6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "Cannot read"),
        ("cl /", "Cannot read"),
        ("2 cl", "Cannot read"),
        ("cl·cd", "Cannot read"),
        ("cl # / cd", "Cannot read"),
        ("0,5 * cl", "decimal points"),
        ("cl.real", "may hold only"),
        ("cl % 2", "may hold only"),
        ("s[a]", "may hold only"),
        ("'cl'", "may hold only"),
        ("cl >= 1", "may hold only"),
        ("sqr(cl)", "Did you mean 'sqrt'"),
        ("open(cl)", "unknown function"),
        ("log(cl, 2)", "one argument"),
        pytest.param("+".join("a" * 300), "use a field", id="deep"),
        pytest.param("a" * 10_001, "limit is 10,000", id="long"),
    ],
)
def test_what_is_not_arithmetic_is_refused_when_it_is_read(text, message):
    with pytest.raises(es.EigenshapeError, match=message):
        Formula(text)


@pytest.mark.parametrize("text", ["s[5]", "s + s[1:3]", "max(s[9:])", "sum(s[5:9])"])
def test_fields_of_the_wrong_size_are_named(text):
    with pytest.raises(es.EigenshapeError, match="s has 5 value"):
        Formula(text)(batch())


def test_arithmetic_out_of_range_gives_no_number_and_no_warning():
    for text in ("1 / a", "log(a - 1)", "9^9^9 + a"):
        assert not np.isfinite(Formula(text)({"a": np.zeros(1)}))


def test_threads_do_not_see_each_others_values():
    formula = Formula("+".join("a" * 50))
    with ThreadPoolExecutor(4) as pool:
        sums = pool.map(lambda a: formula({"a": np.array([a])})[0], range(400))
    assert list(sums) == list(range(0, 20_000, 50))
