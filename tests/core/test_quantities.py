"""kl, binomial tails, ξ and the divergences against plain definitions."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certified import InputError, bounds, quantities
from certified.core.exact.bound import bound_of
from certified.core.inequalities import binomial, binomial_inverse
from tests.core import oracles
from tests.core.oracles import encloses, mp, real

CHANCES = st.fractions(0, 1, max_denominator=10**6) | st.sampled_from(
    [Fraction(1, 10**40), 1 - Fraction(1, 10**40), Fraction(1, 2)]
)
COUNTS = st.integers(1, 300).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n)))


@settings(max_examples=200)
@given(COUNTS, CHANCES, st.sampled_from([1, 17, 45]))
def test_the_binomial_tail_is_enclosed_tightly(counts, p, digits):
    exact = oracles.binomial_tail(*counts, p)
    bound = quantities.binomial_tail(*counts, p, digits=digits)
    assert bound.lower <= exact <= bound.upper
    assert bound.upper - bound.lower <= exact * Fraction(21, 10**digits)


@settings(max_examples=300)
@given(COUNTS, CHANCES, st.integers(0, 40), st.integers(4, 60))
def test_the_continued_fraction_brackets_its_value_at_any_depth(counts, p, depth, scale):
    k, n = counts
    if not (k < n and k + 1 <= (n + 1) * p < n + 1):
        return
    tail = oracles.binomial_tail(k, n, p)
    exact = (n - k) * p * (tail - oracles.binomial_tail(k - 1, n, p)) / tail
    low, high = binomial._continued_fraction(k, n, p.numerator, p.denominator, min(depth, k), scale)
    assert low <= exact * 2**scale and (exact * 2**scale <= high or high == depth == 0)


@given(
    st.sampled_from([(0, 1), (1, 2), (4, 8), (35, 64), (263, 512), (10, 512)]),
    st.dictionaries(st.integers(0, 64), st.integers(1, 10**6), min_size=1, max_size=8),
)
def test_a_sum_of_tails_is_enclosed(counts, histogram):
    pairs = [(Fraction(step, 64), count) for step, count in histogram.items()]
    exact = sum(count * oracles.binomial_tail(*counts, p) for p, count in pairs)
    bound = bound_of(lambda: binomial.weighted_lower_tails(*counts, pairs), 12, ceiling=None)
    assert bound.lower <= exact <= bound.upper


@pytest.mark.parametrize("guess", [None, Fraction(1, 10**9), Fraction(10**9), Fraction(1, 69)])
def test_binomial_does_not_trust_its_guess(monkeypatch, guess):
    monkeypatch.setattr(binomial_inverse, "_guess_odds", lambda *_: guess)
    bound = bounds.binomial(999, 70081, "0.05")
    assert str(bound) == "0.015013676261108952"


@pytest.mark.parametrize("samples", [10**10, 10**15])
def test_the_lower_bound_for_one_error_in_very_many_rows(samples):
    exact = -mp.expm1(mp.log(real(Fraction(39, 40))) / samples)
    assert encloses(bounds.binomial_lower(1, samples, "0.025"), exact)


@given(st.integers(1, 120))
def test_xi(m):
    bound = quantities.xi(m, digits=30)
    assert bound.lower <= oracles.xi(m) <= bound.upper


@given(CHANCES, CHANCES.filter(lambda p: 0 < p < 1))
def test_kl(q, p):
    assert encloses(quantities.kl(q, p, digits=25), oracles.kl(real(q), real(p)), noise=1e-38)


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(1, 50)), min_size=1, max_size=6))
def test_divergence_entropy_and_cross_entropy(pairs):
    weights = [weight for weight, _ in pairs] + [1]
    prior = [Fraction(mass, 400) for _, mass in pairs] + [Fraction(1, 7)]
    terms = [(real(w) / sum(weights), real(p)) for w, p in zip(weights, prior, strict=True) if w]
    entropy, cross = (-sum(q * mp.log(pair[i]) for pair in terms for q in pair[:1]) for i in (0, 1))
    assert encloses(quantities.entropy(weights), entropy)
    assert encloses(quantities.cross_entropy(weights, prior), cross)
    assert encloses(quantities.kl_divergence(weights, prior), cross - entropy)


def test_equal_distributions_have_no_divergence():
    assert quantities.kl_divergence([0.01] * 100, [0.01] * 100).upper == 0


def test_gibbs_errors_are_averages_of_the_voters_errors():
    votes, labels = [["a", "b", "c"], ["a", "a", "b"], ["c", "c", "c"]], ["a", "b", "c"]
    assert quantities.margins(votes, labels, [1, 2, 5]) == [Fraction(-3, 4), Fraction(1, 4), 1]
    assert quantities.gibbs_empirical_error(votes, labels, [1, 2, 5]) == Fraction(5, 12)
    assert quantities.gibbs_error(["1/3", "2/3", "1/3"], [1, 2, 5]) == Fraction(5, 12)


def test_an_infinite_divergence_is_refused():
    with pytest.raises(InputError, match="infinite"):
        quantities.kl("0.5", 1)
    with pytest.raises(InputError, match=r"prior\[1\] is 0"):
        quantities.kl_divergence([1, 1], [1, 0])
