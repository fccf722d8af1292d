"""Each theorem's threshold between valid and invalid lies where the oracle puts it."""

import itertools
import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certified.verifier import verify
from certified.verifier.basics import Invalid
from certified.verifier.form import certificate_shape
from certified.verifier.ledger import witness_options
from certified.verifier.rules import PRIORS, RULES
from tests.verifier import oracle
from tests.verifier.examples import MAKERS, SHARP, example, forged, table


def assert_on_the_edge(certificate):
    """Valid as it is, and invalid once any bound is stronger by one part in 10¹²."""
    assert verify(certificate).status == "valid"
    for line in certificate["ledger"]:
        text = line["bound"]
        upper = Fraction(text) if line["side"] == "upper" else 1 - Fraction(text)
        stronger = upper * (1 - Fraction(1, 10**12))
        line["bound"] = str(stronger if line["side"] == "upper" else 1 - stronger)
        assert "is stronger than" in verify(certificate).reason
        line["bound"] = text


@pytest.mark.parametrize("name", MAKERS)
def test_examples(name):
    certificate = example(name)
    assert 0 < Fraction(certificate["claim"]["upper"]) < 1
    assert_on_the_edge(certificate)


def test_the_examples_cover_every_theorem_and_a_useful_lower_bound():
    theorems = certificate_shape()["theorem"]
    assert {example(name)["theorem"] for name in MAKERS} == theorems
    assert all(Fraction(example(name)["claim"]["lower"]) > 0 for name in ("sharp", "binomial"))


@st.composite
def witnesses(draw, theorem):
    if theorem == "sharp":
        n, z = 2 ** draw(st.integers(0, 6)), draw(st.integers(0, 5)) / 2
        j = min(n - 1, math.floor((n - 1) / 2 + z * math.sqrt(n) / 2))
        prior, strength = draw(st.sampled_from(PRIORS))
        return {"draws": n, "threshold": j, "prior": prior, "strength": strength}
    if "margin" not in RULES[theorem].witness:
        return {}
    n = draw(st.integers(1, 60))
    witness = {"draws": n, "margin": draw(st.sampled_from(["1", "0.99", "3/7", "0.5"]))}
    threshold = {"threshold": draw(st.integers(n // 2, n))}
    return witness | threshold if "threshold" in RULES[theorem].witness else witness


@pytest.mark.parametrize("theorem", [name for name in RULES if name != "out-of-bag"])
@settings(max_examples=8)
@given(data=st.data())
def test_random_certificates(theorem, data):
    def pick(*choices):
        return data.draw(st.sampled_from(choices))

    weights = data.draw(st.lists(st.integers(0, 9), min_size=1, max_size=4).filter(any))
    rows = pick(1, 2, 40) if theorem == "binomial" else pick(900, 1, 2, 150)
    votes = table(pick("hard", "soft"), "abcd"[: pick(2, 1, 4)], weights, rows, pick(0, 2, 40))
    slack = "0" if "margin" in RULES[theorem].witness else pick("0", "0.2")
    two_sided = {"binomial": slack == "0", "sharp": len(votes["classes"]) == 2}.get(theorem)
    options = {"slack": slack, "delta": pick("0.05", "0.999", "1e-9"), "lower": two_sided}
    witness = data.draw(witnesses(theorem))
    assert_on_the_edge(
        oracle.certify(votes, theorem, witness, per_class=pick(False, True), **options)
    )


def one_sided(errors, rows, delta, bound):
    margins = [pair for pair in ([-16384, errors], [16384, rows - errors]) if pair[1]]
    certificate = oracle.certify(table(rows=2), "binomial")
    certificate["evidence"]["rows"] = rows
    certificate["evidence"]["groups"][0] |= {"rows": rows, "errors": errors, "margins": margins}
    certificate["claim"] |= {"delta": delta, "upper": bound}
    certificate["ledger"][0] |= {"delta": delta, "bound": bound}
    return verify(certificate).status


@pytest.mark.parametrize(
    ("errors", "rows", "delta", "bound", "status"),
    [
        (999, 70081, "0.05", "0.0031", "invalid"),  # what a float routine has returned
        (999, 70081, "0.05", "0.01502", "valid"),
        (0, 10**12, "1e-300", "6.907755277e-10", "valid"),
        (0, 10**12, "1e-300", "6.907755276e-10", "invalid"),
        (5, 5, "0.05", "0.9999999999", "invalid"),
        (5, 5, "0.05", "1", "valid"),
        (0, 5, "0.05", "0", "invalid"),
        (0, 1, "0.05", "0.95", "undecided"),  # exactly the value
    ],
)
def test_end_points(errors, rows, delta, bound, status):
    assert one_sided(errors, rows, delta, bound) == status


def test_an_invalid_line_outranks_an_undecided_one():
    certificate = oracle.certify(table(rows=1, failures=0), "binomial", delta="0.1", lower=True)
    certificate["ledger"][0]["bound"] = "0.95"
    assert verify(certificate).status == "undecided"
    certificate["ledger"][1]["bound"] = "0.5"
    assert verify(certificate).status == "invalid"


def test_the_menu_of_sharp_has_1368_options_at_most():
    certificate, accepted = example("sharp"), 0
    strengths = [None, *range(10), 16, 32, 64, 256, 1024, 4096, 16384]
    for prior, strength in itertools.product(["product", "urn", "support"], strengths):
        witness = SHARP | {"prior": prior, "strength": strength}
        accepted += on_the_menu(certificate, witness)
    assert accepted == 12
    near = range(2**17 - 10, 2**17 + 700)
    largest = [
        j for j in near if on_the_menu(certificate, SHARP | {"draws": 2**18, "threshold": j})
    ]
    assert largest == [131071, 131199, 131327, 131455, 131583, 131711]


def on_the_menu(certificate, witness):
    try:
        return witness_options(certificate, witness) == 1368
    except Invalid:
        return False


@pytest.mark.parametrize(
    ("reading", "test", "factor"),
    [
        ("float32", {"at": [5, -1, 0]}, Fraction(3, 4) * (Fraction(1, 8) + Fraction(1, 2**15))),
        ("float32", {"at": [0, 3, -2]}, Fraction(3, 4) / 2**14),
        ("float64", {"at": [-8, -12, 0]}, Fraction(1, 8) / 2**16),
        ("float32", {"raw": "3f800001"}, Fraction(3, 4) / 2**34),
        ("float64-flush", {"raw": "3ff0000000000001"}, Fraction(1, 8) / 2**66),
        ("float64", {"in": [0, 4]}, Fraction(1, 8) / 2**7 / 30),
    ],
)
def test_a_mass_may_equal_that_of_its_tree_and_no_more(reading, test, factor):
    split = {"feature": 0, "missing": "left", **test}
    tree = {"reading": reading, "nodes": [split, 0, {**split, "feature": 1}, 1, 0]}
    reading_factor = Fraction(3, 4) if reading == "float32" else Fraction(1, 8)
    splits = Fraction(3, 4) * Fraction(1, 3) * (factor / reading_factor / 20) ** 2
    mass = reading_factor * Fraction(3, 4) * splits * Fraction(1, 3) ** 3
    vacuous = {"ledger.0.bound": "1", "claim.upper": "1", "model.support.0.tree": tree}
    assert verify(forged("sharp-code", vacuous | {"model.support.0.mass": str(mass)}))
    more = str(mass * (1 + Fraction(1, 10**60)))
    verdict = verify(forged("sharp-code", vacuous | {"model.support.0.mass": more}))
    assert "more mass than the code gives" in verdict.reason


def test_the_tiniest_mass_is_paid_for():
    for witness in (
        SHARP,
        SHARP | {"prior": "support"},
        SHARP | {"prior": "product", "strength": None},
    ):
        changes = {"model.support.0.mass": "1.5e-999999", "ledger.0.witness": witness}
        assert "stronger than sharp gives" in verify(forged("sharp-code", changes)).reason
