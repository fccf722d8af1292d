"""What holds for every bound. A new one is tested by being listed in the catalogue."""

import ast
from fractions import Fraction
from itertools import product
from pathlib import Path

import flint
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from certified.claims.evaluation import complete, evaluate
from certified.claims.rules import CATALOGUE
from certified.core.exact.numbers import as_printed
from certified.core.theorems.inputs import MAX_COUNT
from certified.crosschecking import oracle
from certified.crosschecking.oracle.formulas import FORMULAS
from certified.crosschecking.oracle.opinion import second_opinion
from certified.crosschecking.targets import TARGETS
from certified.testing import inputs

every_bound = pytest.mark.parametrize("theorem", CATALOGUE.values(), ids=list(CATALOGUE))

END_POINTS = {
    "samples": [1, 2, MAX_COUNT],
    "draws": [1],
    "ratio": [1 + Fraction(1, 10**30), "1e300"],
    "power": [0, MAX_COUNT],
    "values": [(0, 0), (1, 1), (0, 1)],
    "counts": [(1, 0), (0, 1), (MAX_COUNT - 1, 1), (1, MAX_COUNT - 1)],
    "delta": ["1e-300", 1 - Fraction(1, 10**30)],
}
ORDINARY = {
    "samples": 5000,
    "draws": 120,
    "threshold": 0,
    "errors": 1,
    "margin": "0.7",
    "hypotheses": 3,
    "grid-point": 900,
    "concentration": 300,
    "predictors": 1000,
    "ratio": 2,
    "power": 10,
    "values": ("0.1", "0.7"),
    "counts": (20, 3),
}


def exact(theorem, floats):
    return TARGETS[theorem.name].exact(tuple(floats.values()))


def printed_as(value, name):
    if isinstance(value, tuple):
        return tuple(as_printed(entry, name) for entry in value)
    return as_printed(value, name)


def assert_encloses(theorem, values, bound, digits):
    opinion = second_opinion(theorem.name, values, bound.lower, bound.upper, digits)
    assert opinion.inside, f"{opinion.value} is outside {bound!r} at {values}"
    assert 0 <= bound.lower <= bound.upper <= 1
    # Two units of the last digit, unless the value is too small to be held as a fraction.
    assert (bound.upper - bound.lower) * 10 ** (digits - 1) <= 2 * bound.upper or (
        bound.lower == 0 and bound.upper < Fraction(1, 10**10_000)
    )


def test_every_name_has_a_second_opinion():
    assert set(FORMULAS) == set(TARGETS) >= set(CATALOGUE)


def test_the_second_opinion_shares_no_code_with_the_first():
    imported = {
        node.module if isinstance(node, ast.ImportFrom) else node.names[0].name
        for path in Path(oracle.__file__).parent.glob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Import | ast.ImportFrom)
    }
    ours = {name for name in imported if name.startswith(("certified", "flint", "scipy"))}
    assert {name for name in ours if not name.startswith(oracle.__name__)} == {"certified.errors"}


@every_bound
@settings(max_examples=20)
@given(data=st.data())
def test_the_enclosure_holds_the_second_opinion(theorem, data):
    values = exact(theorem, data.draw(inputs(theorem.name)))
    digits = data.draw(st.sampled_from([17, 3, 40]))
    assert_encloses(theorem, values, evaluate(theorem, values, digits), digits)


@every_bound
@settings(max_examples=15)
@given(data=st.data())
def test_more_digits_give_a_nested_enclosure(theorem, data):
    values = exact(theorem, data.draw(inputs(theorem.name)))
    digits = data.draw(st.integers(1, 20))
    coarse, fine = (evaluate(theorem, values, count) for count in (digits, digits + 25))
    assert coarse.lower <= fine.lower <= fine.upper <= coarse.upper


@every_bound
@settings(max_examples=12)
@given(data=st.data())
def test_the_value_moves_as_each_input_says(theorem, data):
    first, second = (exact(theorem, data.draw(inputs(theorem.name))) for _ in range(2))
    at_first = evaluate(theorem, first)
    for item in theorem.inputs:
        moved = first | {item.keyword: second[item.keyword]}
        if item.rising is None or not TARGETS[theorem.name].allows(tuple(moved.values())):
            continue
        if item.many:
            moved[item.keyword] = tuple(map(max, first[item.keyword], second[item.keyword]))
        at_moved = evaluate(theorem, moved)
        grew = moved[item.keyword] > first[item.keyword]
        low, high = (at_first, at_moved) if grew == item.rising else (at_moved, at_first)
        assert low.lower <= high.upper, f"{item.name}: from {first} to {moved}"


def end_points(item):
    ends = [end for end in (item.low, item.high) if end is not None and item.allows(end)]
    return END_POINTS.get(item.name, ends)


def corners(theorem):
    """Each end point alone, each beside one row and beside δ = 1e-300, and all of them at once."""
    usual = {item.keyword: ORDINARY.get(item.name, "0.05") for item in theorem.inputs}
    ends = {item.keyword: end_points(item) for item in theorem.inputs}
    changes = [{keyword: end} for keyword, values in ends.items() for end in values]
    besides = [{}, {"samples": 1}, {"delta": "1e-300"}] if "samples" in usual else [{}]
    found = [usual | beside | change for change, beside in product(changes, besides)]
    found += [usual | {k: v[side] for k, v in ends.items() if v} for side in (0, -1)]
    for values in list(found):
        if "disagreement" in values:
            risk = min(Fraction(values["risk"]), Fraction(1, 2))
            values["disagreement"] = min(Fraction(values["disagreement"]), 2 * risk * (1 - risk))
        if "shortfall" in values:
            values["shortfall"] = min(Fraction(values["shortfall"]), 1 - Fraction(values["excess"]))
        for item in theorem.inputs:
            if item.at_most:
                found.append(values | {item.keyword: values[item.at_most.keyword]})
    return [dict(items) for items in dict.fromkeys(tuple(values.items()) for values in found)]


@every_bound
def test_end_points(theorem):
    for given_values in corners(theorem):
        values = theorem.read(given_values)
        assert_encloses(theorem, values, evaluate(theorem, values), 17)


@pytest.mark.parametrize(
    ("name", "errors", "samples", "delta"),
    [
        ("binomial", 10**10 - 1, 10**10, "1e-12"),
        ("binomial", 10**10 - 1, 10**10, "0.05"),
        ("binomial", 0, 10**10, "0.999999999994"),
        ("binomial", 1000, MAX_COUNT, "0.05"),
        ("binomial-lower", 1, 10**12, "0.05"),
        ("binomial-lower", 2, MAX_COUNT, "1e-300"),
    ],
)
def test_few_errors_or_few_successes_in_a_huge_sample(name, errors, samples, delta):
    theorem = CATALOGUE[name]
    values = theorem.read({"errors": errors, "samples": samples, "delta": delta})
    assert_encloses(theorem, values, evaluate(theorem, values), 17)


@every_bound
@settings(max_examples=6)
@given(data=st.data())
def test_the_callers_precision_neither_matters_nor_changes(theorem, data):
    values = exact(theorem, data.draw(inputs(theorem.name)))
    expected, saved = evaluate(theorem, values), flint.ctx.prec
    bits = data.draw(st.sampled_from([2, 10]))
    flint.ctx.prec = bits
    try:
        assert evaluate(theorem, values) == expected
        assert flint.ctx.prec == bits
    finally:
        flint.ctx.prec = saved


@every_bound
@settings(max_examples=8)
@given(data=st.data())
def test_a_float_is_safe_in_both_of_its_readings(theorem, data):
    floats = data.draw(inputs(theorem.name))
    printed = {keyword: printed_as(value, keyword) for keyword, value in floats.items()}
    assume(TARGETS[theorem.name].allows(tuple(printed.values())))
    bound = evaluate(theorem, floats, 30)
    for reading in (exact(theorem, floats), printed):
        truth = evaluate(theorem, reading, 35)
        for shown in (Fraction(float(bound)), Fraction(repr(float(bound))), Fraction(str(bound))):
            assert shown >= truth.lower if theorem.side == "upper" else shown <= truth.upper


@pytest.mark.parametrize("name", [name for name, item in CATALOGUE.items() if item.free])
@settings(max_examples=8)
@given(data=st.data())
def test_a_searched_bound_is_the_formula_at_its_witness(name, data):
    theorem = CATALOGUE[name]
    left_out = {item.keyword: None for item in theorem.free}
    given_values = exact(theorem, data.draw(inputs(name))) | left_out
    bound = evaluate(theorem, given_values)
    assert set(bound.witness) == set(left_out)
    values, _ = complete(theorem, given_values | dict(bound.witness))
    assert_encloses(theorem, values, bound, 17)


@pytest.mark.parametrize("name", sorted(set(TARGETS) - set(CATALOGUE)))
@given(data=st.data())
def test_divergences_and_tails_hold_the_second_opinion(name, data):
    target = TARGETS[name]
    values = target.exact(tuple(data.draw(inputs(name)).values()))
    enclosure = target.enclosure(values, 25)
    if enclosure is None:
        assert FORMULAS[name](**values) == float("inf")
        return
    lower, upper = enclosure
    if lower == upper < Fraction(1, 10**999):
        lower = 0
    assert second_opinion(name, values, lower, upper, 25, target.ceiling).inside
