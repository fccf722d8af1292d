"""On losses with two or three values, the exact chance that a bound is below the mean is at most δ.

Each check is run again with a fault planted in the product, and must then fail.
"""

from fractions import Fraction
from itertools import product
from math import comb, prod

import pytest
from flint import arb

from certified import bounds
from certified.core.exact.balls import ball, square_root
from certified.core.inequalities.binomial_inverse import binomial_upper
from certified.core.theorems.empirical_bernstein import empirical_bernstein
from certified.core.theorems.split_kl import split_kl
from tests.planting import changing, misreading, planted

HALF = Fraction(1, 2)


def chance_too_low(bound_of_losses, chances, rows):
    """`chances` maps each loss to its probability. Very unlikely samples count as misses."""
    truth, total = sum(x * chance for x, chance in chances.items()), 0
    for head in product(range(rows + 1), repeat=len(chances) - 1):
        if sum(head) > rows:
            continue
        counts = dict(zip(chances, (*head, rows - sum(head)), strict=True))
        ways = prod(comb(rows - sum(head[:i]), n) for i, n in enumerate(head))
        chance = ways * prod(float(chances[x]) ** n for x, n in counts.items())
        if chance < 1e-4 or bound_of_losses([x for x in counts for _ in range(counts[x])]) < truth:
            total += chance
    return total


def mean(values):
    return Fraction(sum(values)) / len(values)


def hoeffding_bentkus(delta):
    return lambda losses: bounds.hoeffding_bentkus(mean(losses), len(losses), delta)


def bernstein(losses):
    q, m = mean(losses), len(losses)
    return bounds.empirical_bernstein(q, sum((x - q) ** 2 for x in losses) / (m - 1), m, "0.25")


def split(losses):
    excess, shortfall = (mean([max(side * (2 * x - 1), 0) for x in losses]) for side in (1, -1))
    return bounds.split_kl(excess, shortfall, HALF, 0, len(losses), "0.25")


def two_values(low, chance_of_one):
    return {Fraction(low): 1 - Fraction(chance_of_one), 1: Fraction(chance_of_one)}


@pytest.mark.parametrize("chances", [two_values(0, "0.3"), two_values("0.1", "0.05")])
def test_hoeffding_bentkus_pays_for_the_rows_that_it_has(chances):
    assert chance_too_low(hoeffding_bentkus("0.25"), chances, 60) <= 0.25
    with planted(misreading(samples=60_000)):
        assert chance_too_low(hoeffding_bentkus("0.25"), chances, 60) > 0.25


def test_the_binomial_tail_needs_the_factor_e_on_other_losses_than_0_and_1():
    # Both losses are ½ with probability 0.9025, where F(1; 2, p) is only 0.724.
    check = (hoeffding_bentkus("0.8"), two_values("0.5", "0.05"), 2)
    assert chance_too_low(*check) <= 0.8
    with planted(changing(binomial_upper, "delta", lambda level: level * Fraction("2.718"))):
        assert chance_too_low(*check) > 0.8


def test_a_sample_without_variance_needs_the_last_term_of_empirical_bernstein():
    def normal_term_alone(honest, risk, variance, samples, delta):
        return ball(risk) + square_root(ball(2 * variance / samples) * arb(8).log())

    check = (bernstein, two_values(0, "0.02"), 60)
    assert chance_too_low(*check) <= 0.25
    with planted((empirical_bernstein, normal_term_alone)):
        assert chance_too_low(*check) > 0.25


def test_split_kl_bounds_the_shortfall_from_below():
    def from_above(honest, excess, shortfall, split, kl, samples, delta):
        most = bounds.maurer(shortfall, kl, samples, delta / 2).upper
        return honest(excess, 0, split, kl, samples, delta) - ball(split * most)

    check = (split, {0: Fraction(2, 5), HALF: Fraction(11, 20), 1: Fraction(1, 20)}, 24)
    assert chance_too_low(*check) <= 0.25
    with planted((split_kl, from_above)):
        assert chance_too_low(*check) > 0.25
