"""The sharp bound's parts against brute force."""

import itertools
import math
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certified import bounds, certify_margins, certify_votes, quantities
from certified.core.exact.bound import bound_of
from certified.core.inequalities.urn import support_divergence, urn_divergence
from certified.core.statistics import GRID
from certified.core.theorems import menu
from certified.search import sharp as search
from certified.search.urn import divergences
from tests.core import oracles
from tests.core.oracles import encloses, mp, real


@st.composite
def distributions(draw):
    weights = draw(st.lists(st.integers(1, 9), min_size=1, max_size=3))
    masses = [Fraction(draw(st.integers(1, 4)), 12) for _ in weights]
    return [Fraction(weight, sum(weights)) for weight in weights], masses


def urn_chance(sequence, masses, strength):
    chance, seen = Fraction(1), Counter()
    for drawn, voter in enumerate(sequence):
        chance *= (strength * masses[voter] + seen[voter]) / (strength + drawn)
        seen[voter] += 1
    return chance


def support_chance(sequence, masses, strength):
    """From the sizes up to 4 only, so a little below the prior's own chance."""
    chance = Fraction(0)
    for size in range(1, 5):
        for chosen in itertools.product(range(len(masses)), repeat=size):
            even = [Fraction(chosen.count(voter), size) for voter in range(len(masses))]
            picked = math.prod(masses[voter] for voter in chosen) / (size * (size + 1))
            chance += picked * urn_chance(sequence, even, strength * size)
    return chance


def brute_divergence(shares, draws, chance):
    total = 0
    for sequence in itertools.product(range(len(shares)), repeat=draws):
        mass = math.prod(shares[voter] for voter in sequence)
        total += real(mass) * mp.log(real(mass / chance(sequence)))
    return total


def enclosed(formula, *arguments):
    return bound_of(lambda: formula(*arguments), 25, ceiling=None)


@given(distributions(), st.integers(1, 5), st.sampled_from([1, 4, 4096]))
def test_the_urns_divergence_is_the_sum_over_all_sequences(pair, draws, strength):
    shares, masses = pair
    exact = brute_divergence(shares, draws, lambda drawn: urn_chance(drawn, masses, strength))
    assert encloses(enclosed(urn_divergence, shares, masses, draws, strength), exact)


@settings(max_examples=10)
@given(distributions(), st.integers(1, 3), st.sampled_from([1, 8]))
def test_the_support_formula_is_at_least_the_true_divergence(pair, draws, strength):
    shares, masses = pair
    above = brute_divergence(shares, draws, lambda drawn: support_chance(drawn, masses, strength))
    assert real(enclosed(support_divergence, shares, masses, draws, strength).upper) >= above


@pytest.mark.parametrize("mass", [Fraction(1, 10), Fraction(1, 10**500)])
def test_the_window_of_terms_and_its_tails_enclose_the_full_sum(mass):
    draws, shares = 1024, [Fraction(1, 1000), Fraction(3, 10), Fraction(699, 1000)]
    start = real(4 * mass)
    rising = [mp.loggamma(start + n) - mp.loggamma(start) for n in range(draws + 1)]
    exact = mp.loggamma(4 + draws) - mp.loggamma(4)
    for q in map(real, shares):
        exact += draws * q * mp.log(q)
        exact -= sum(
            math.comb(draws, n) * q**n * (1 - q) ** (draws - n) * rising[n]
            for n in range(draws + 1)
        )
    assert encloses(enclosed(urn_divergence, shares, [mass] * 3, draws, 4), exact)


@pytest.mark.parametrize("draws", [1, 64, 4096, 2**16])
def test_the_search_sees_the_same_divergences(draws):
    shares = [Fraction(weight, 1000) for weight in (1, 9, 90, 300, 600)]
    masses = [Fraction(1, size) for size in (5, 50, 500, 10**9, 7)]
    priors = [("urn", 1), ("urn", 1024), ("support", 2)]
    rough = divergences(np.array(shares, float), np.log(np.array(masses, float)), draws, priors)
    for (name, strength), value in zip(priors, rough, strict=True):
        formula = urn_divergence if name == "urn" else support_divergence
        exact = bound_of(lambda f=formula, s=strength: f(shares, masses, draws, s), 8, ceiling=None)
        assert value == pytest.approx(float(exact), abs=2e-3)


@pytest.mark.parametrize("draws", [1, 8, 64, 128, 1024])
def test_the_search_sees_the_same_tails(draws):
    margins = np.clip(np.round(np.linspace(-3, 3, 7) / math.sqrt(draws) * 256) / 256, -1, 1)
    thresholds = menu.thresholds(draws)
    exact = [[oracles.binomial_tail(j, draws, (1 + t) / 2) for t in margins] for j in thresholds]
    rough = search._tails(thresholds, draws, margins)
    assert rough == pytest.approx(np.array(exact, float), rel=1e-3, abs=1e-12)


def test_the_menu():
    assert menu.SIZE == 1368
    assert sum(len(menu.thresholds(n)) for n in menu.DRAWS) * len(menu.PRIORS) <= menu.SIZE
    assert menu.thresholds(1024) == [511, 519, 527, 535, 543, 551]
    for entry in [(3, 1, "urn", 1), (4, 0, "urn", 1), (4, 1, "urn", 2), (4, 1, "support", None)]:
        with pytest.raises(ValueError, match="not on the menu"):
            menu.Witness(*entry)


@pytest.mark.parametrize(("classes", "slack"), [(2, 0), (2, Fraction(1, 50)), (4, 0), (4, "0.02")])
def test_a_certificate_is_the_formula_at_its_witness(monkeypatch, classes, slack):
    draws, threshold, rows, weights = 4, 2, 300, [5, 2, 1]
    witness = menu.Witness(draws, threshold, "urn", 4)
    monkeypatch.setattr(search, "best_witness", lambda *_: (witness, 0.0))
    rng = np.random.default_rng(classes)
    labels = rng.integers(0, classes, rows)
    votes = np.where(
        rng.random((rows, 3)) < 0.85, labels[:, None], rng.integers(0, classes, (rows, 3))
    )
    certificate = certify_votes(votes, labels, weights, seen_by="weights", slack=slack)

    def tail(margin):
        return oracles.binomial_tail(threshold, draws, (1 + margin) / 2)

    loss = 0
    for row, label in zip(votes, labels, strict=True):
        by_class = [Fraction(int((row == c) @ weights), 8) for c in range(classes)]
        leads = [by_class[label] - by_class[c] for c in range(classes) if c != label]
        loss += tail(2 * by_class[label] - 1) if min(leads) <= 0 else sum(map(tail, leads))
    shares, masses = [Fraction(weight, 8) for weight in weights], [Fraction(1, 3)] * 3
    cost = brute_divergence(shares, draws, lambda drawn: urn_chance(drawn, masses, 4))
    budget = (cost + mp.log(real(oracles.xi(rows) * 1368 * 20))) / rows
    exact = oracles.kl_upper(real(loss / rows), budget) / real(tail(Fraction(slack)))
    assert exact < 1 and encloses(certificate.bound, exact)
    assert real(certificate.bound.upper) > exact * (1 + 1e-12)


def test_one_draw_gives_twice_the_gibbs_bound():
    margins = [Fraction(index, GRID) for index in range(GRID - 2000, GRID)]
    risk = (1 - sum(margins) / len(margins)) / 2
    gibbs = bounds.exact_moment(risk, 3, len(margins), Fraction(1, 20 * 1368))
    assert float(certify_margins(margins, 3, max_draws=1).bound) == pytest.approx(2 * float(gibbs))


def test_margins_alone_give_the_product_priors_bound():
    rng = np.random.default_rng(1)
    votes, labels = (rng.random((500, 25)) < 0.8).astype(int), np.ones(500, int)
    from_votes = certify_votes(votes, labels, seen_by="weights", classes=[0, 1])
    from_margins = certify_margins(quantities.margins(votes, labels), kl=0)
    assert from_margins.bound == from_votes.bound < 0.1


def test_the_search_finds_the_best_of_the_whole_menu(monkeypatch):
    rng = np.random.default_rng(2)
    votes, labels = (rng.random((400, 6)) < 0.9).astype(int), np.ones(400, int)

    def bound():
        options = {"seen_by": "weights", "max_draws": 8, "classes": [0, 1]}
        return float(certify_votes(votes, labels, [4, 3, 2, 0, 0, 1], **options).bound)

    searched, everything = bound(), []
    for draws in (1, 2, 4, 8):
        for threshold, prior in itertools.product(menu.thresholds(draws), menu.PRIORS):
            witness = menu.Witness(draws, threshold, *prior)
            monkeypatch.setattr(search, "best_witness", lambda *_, w=witness: (w, 0.0))
            everything.append(bound())
    assert searched == min(everything)
