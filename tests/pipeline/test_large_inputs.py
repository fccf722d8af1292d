"""Many classes, tiny prior masses, and what is too large for a certificate."""

import itertools
import json
import math
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certified import InputError, bounds, certify_votes, fit_weights, quantities, summarize
from certified.claims.rules.rule import Rule
from certified.core.exact.numbers import to_fraction
from certified.core.exact.rounding import exact_text, to_decimal
from certified.core.theorems import sharp
from certified.data.evidence import capacity
from certified.data.evidence.out_of_bag import summarize_out_of_bag
from certified.data.evidence.weights import read_prior, read_weights

LABELS = np.arange(40) % 2
VOTES = np.column_stack([LABELS] * 3)
LARGE = st.builds(
    lambda whole, twos, fives, threes: (
        whole * Fraction(2) ** twos * Fraction(5) ** fives * Fraction(3) ** threes
    ),
    st.integers(-(10**12), 10**12),
    *[st.sampled_from([0, 0, 1, -1, 4100, -4100, -4101]) | st.integers(-5000, 5000)] * 3,
)


def noisy(rows, classes, voters):
    rng = np.random.default_rng(0)
    labels = np.arange(rows) % classes
    guesses = rng.integers(0, classes, (rows, voters))
    return np.where(rng.random(guesses.shape) < 0.7, labels[:, None], guesses), labels


@settings(max_examples=150)
@given(LARGE, st.sampled_from([1, 10, 30]))
def test_long_fractions_round_and_print_as_short_ones_do(value, digits):
    for side, rounding in (("upper", ROUND_CEILING), ("lower", ROUND_FLOOR)):
        plain = Context(digits, rounding, MIN_EMIN, MAX_EMAX)
        assert to_decimal(value, digits, side) == plain.divide(value.numerator, value.denominator)
    text = exact_text(value)
    assert to_fraction(text, "it") == value
    assert ("/" in text) == bool(10**6000 % value.denominator)


@pytest.mark.parametrize(
    ("mass", "base", "power"),
    [(Fraction(1, 2**2867200), 2, 2867200), ("1e-863113", 10, 863113), ("1e-999999", 10, 999999)],
    ids=["fraction", "text", "the least"],
)
def test_the_mass_of_a_large_model(mass, base, power):
    certificate = certify_votes(VOTES, LABELS, [1, 0, 0], prior=[mass, 0.5, 0.25], seen_by="model")
    kl = quantities.kl_divergence([1, 0], [mass, 0.5])
    with mpmath.workdps(60):
        stated = mpmath.mpf(certificate.to_dict()["model"]["support"][0]["mass"])
        assert -1e-50 < 1 - stated * mpmath.mpf(base) ** power < 1e-29
    assert float(kl) == pytest.approx(power * math.log(base), rel=1e-14)
    occam = bounds.occam(risk=0, samples=10**9, prior_mass=mass, delta="0.5")
    assert float(occam) >= power * math.log(base) / 10**9 * 0.99


def test_a_tiny_mass_in_a_prior_file(run):
    np.savez("t.npz", votes=VOTES, labels=LABELS)
    for mass, code in (("1e-863113", 0), ("1e-1000000", 2)):
        Path("p.txt").write_text(f"{mass}\n0.5\n0.25\n")
        outcome = run("certify", "t.npz", "--seen-by", "model", "--prior", "p.txt", "--json")
        assert outcome.code == code
        assert "±999999" in outcome.err if code else mass in outcome.out


@pytest.mark.parametrize(
    ("prior", "scaled"),
    [
        (["1/3"] * 3, False),
        (["1/3", "1/3", "1e-20000"], False),
        (["1/3", "2/3", "1e-20000"], True),
        ([0.5, 0.5, Fraction(1, 2**1200)], True),
        (["0.5000000001", "0.5000000001", 0], True),
    ],
)
def test_a_prior_is_kept_unless_its_exact_sum_is_above_1(prior, scaled):
    exact, masses = [Fraction(mass) for mass in prior], read_prior(prior, 3).masses
    assert sum(masses) <= 1 and (list(masses) != exact) == scaled
    for old, new in zip(exact, masses, strict=True):
        assert old / max(sum(exact), 1) * (1 - Fraction(1, 10**28)) <= new <= old
    assert read_prior(masses, 3).masses == masses


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (lambda: {"prior": ["9e-1000000", 0, 0]}, r"prior\[0\] .* limit of ±999999"),
        (lambda: {"prior": [0.5, Fraction(1, 1 << 10**8), 0]}, r"prior\[1\] .* ±999999"),
        (lambda: {"weights": ["1e-10001", 1, 1]}, "±10000"),
        (lambda: {"weights": np.broadcast_to(1.0, 10**7 + 1)}, "limit of 10,000,000 values"),
        (lambda: {"weights": itertools.repeat(1)}, "limit of 10,000,000 values"),
    ],
)
def test_vectors_past_a_limit(options, message):
    with pytest.raises(InputError, match=message):
        certify_votes(VOTES, LABELS, seen_by="weights", **options())


def test_limits_on_a_whole_vector(monkeypatch):
    with pytest.raises(InputError, match="limit of 1,000,000 weights"):
        read_weights(np.ones(10**6 + 1))
    monkeypatch.setattr("certified.data.evidence.weights._MAX_PRIOR_ZEROS", 25_000)
    read_prior(["1e-10000"] * 2, 2)
    with pytest.raises(InputError, match="add up to more than the limit of 25,000"):
        read_prior(["1e-10000"] * 3, 3)
    with pytest.raises(InputError, match="limit of 64 MiB"):
        capacity.check_support(read_weights([1] + [2**11_000] * 21_000))


def test_too_many_trees_for_their_pairs():
    with pytest.raises(InputError, match="limit is 16,384 trees"):
        summarize_out_of_bag(10**6, [])


def test_too_many_voters_are_refused_before_any_row_is_read():
    unreadable = np.full((1, 333_334), np.nan)
    for call in (certify_votes, fit_weights):
        with pytest.raises(InputError, match="limit is 333,333"):
            call(unreadable, [0], seen_by="weights")
    with pytest.raises(InputError, match="limit is 333,333"):
        summarize(unreadable, [0])


@pytest.mark.parametrize(
    ("method", "interval"), [("binomial", False), ("binomial", True), ("sharp", False)]
)
def test_per_class_is_refused_before_any_proof_only_if_it_cannot_fit(method, interval, monkeypatch):
    def certify():
        options = {"seen_by": "nobody", "method": method, "interval": interval, "max_draws": 2}
        return certify_votes(*noisy(300, 150, 3), classes=range(150), per_class=True, **options)

    marks = sum(map(certify().to_json().count, '[]{},"'))
    monkeypatch.setattr(capacity, "MAX_MARKS", marks)
    certify()
    monkeypatch.setattr(capacity, "MAX_MARKS", marks * 96 // 100)
    monkeypatch.setattr(Rule, "prove", None)
    with pytest.raises(InputError, match=r"each of 150 classes, .* Leave out per_class"):
        certify()


def test_the_limit_on_voters_is_the_formats():
    support = certify_votes(VOTES, LABELS, seen_by="nobody").to_dict()["model"]["support"]
    marks = sum(map(json.dumps(support[0]).count, '[]{},"')) + 1
    assert 5_000_000 // marks == capacity.MAX_SUPPORT


def test_classes_share_each_divergence_and_get_the_bounds_they_would_get_alone(monkeypatch):
    votes, labels = noisy(1800, 6, 9)
    calls, events, prove = [], [], Rule.prove
    for name in ("kl_divergence", "urn_divergence", "support_divergence"):
        formula = getattr(sharp, name)
        monkeypatch.setattr(sharp, name, lambda *a, f=formula: calls.append((f, a)) or f(*a))
    monkeypatch.setattr(Rule, "prove", lambda rule, e: events.append(e) or prove(rule, e))
    certificate = certify_votes(votes, labels, range(1, 10), seen_by="weights", per_class=True)
    assert len(calls) == len(set(calls)) < 7
    for event in events[1:]:
        rows = labels == int(event.summary.label)
        options = {"seen_by": "weights", "classes": range(6), "delta": event.delta}
        alone = certify_votes(votes[rows], labels[rows], range(1, 10), **options)
        assert certificate.per_class[event.summary.label] == alone.bound < 1
