"""Each formula against a derivation that shares no code with it."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from certified import InputError, bounds
from certified.core.exact.bound import bound_of
from certified.core.inequalities.dirichlet import dirichlet_divergence, weighted_beta_tails
from certified.core.theorems.dirichlet_margin import gamma
from tests.core import published_oracles as oracles
from tests.core.oracles import encloses, kl, kl_upper, mp, real, xi

CANTELLI = [bounds.cc_tandem, bounds.c_bound, bounds.c_bound_joint]
shares = st.fractions(0, 1, max_denominator=1000)
sizes = st.sampled_from([1, 2, 30, 1000, 10**5])


def disagreement(risk, share):
    return 2 * risk * (1 - risk) * share


@given(shares, shares, sizes, st.sampled_from([0, 3]))
def test_the_joint_supremum_is_reached_on_the_ball_and_never_passed(double, share, m, divergence):
    g = double / 2
    d = disagreement(g, share)
    budget = (2 * divergence + np.log((oracles.xi(m) + m) * 20)) / m
    bound = bounds.c_bound_joint(g, d, divergence, m)
    reached = oracles.joint_supremum(float(g - d / 2), float(d), budget)
    assert reached <= float(bound) + 1e-11
    assert float(bound) <= reached + 1e-6


def test_the_joint_supremum_solves_the_conditions_of_lagrange_to_fifty_digits():
    e, d, m = real("0.05"), real("0.3"), 200
    budget = (4 + mp.log(20 * real(xi(m) + m))) / m

    def cantelli(x, y):
        return 1 - (1 - 2 * x - y) ** 2 / (1 - 2 * y)

    def distance(x, y):
        return sum(q * mp.log(q / p) for q, p in ((e, x), (d, y), (1 - e - d, 1 - x - y)))

    def parallel(*point):
        slopes = [[mp.diff(f, point, n) for n in ((1, 0), (0, 1))] for f in (cantelli, distance)]
        return slopes[0][0] * slopes[1][1] - slopes[0][1] * slopes[1][0]

    point = mp.findroot([lambda x, y: distance(x, y) - budget, parallel], (0.16, 0.27))
    assert encloses(bounds.c_bound_joint("0.2", "0.3", 2, m, digits=50), cantelli(*point))


def test_the_example_in_the_authors_repository():
    # The README of github.com/GRAAL-Research/majority-vote-bounds prints 0.360433, a little short.
    assert 0.360434 < bounds.c_bound_joint("0.2", "0.3", 2, 1000) < 0.36044


@pytest.mark.parametrize(
    ("risk", "share"),
    [("0.2", "0.7"), ("0.2", 1), ("1e-400", "0.5"), ("0.2", "1e-400"), ("0.44", "0.999999")],
)
def test_the_joint_supremum_reaches_any_number_of_digits(risk, share):
    inputs = (risk, disagreement(Fraction(risk), Fraction(share)), 1, 5000)
    rough, fine = (bounds.c_bound_joint(*inputs, digits=digits) for digits in (10, 1000))
    assert rough.lower <= fine.lower < fine.upper <= rough.upper < 1
    assert fine.upper - fine.lower <= fine.upper / 10**998


@given(shares, shares, shares, sizes, st.sampled_from(["-0.5", "0", "0.1", "0.49"]))
def test_the_cantelli_family_rises_in_risk_and_falls_in_disagreement(double, share, step, m, mu):
    g = double / 2
    d = disagreement(g, share)
    for bound, options in zip(CANTELLI, ({"mu": mu}, {}, {}), strict=True):
        here = bound(g, d, 1, m, **options)
        assert here.lower <= bound(g + step / 20, d, 1, m, **options).upper
        assert here.lower <= bound(g, d * step, 1, m, **options).upper


@given(shares, shares, sizes)
@example(Fraction(1, 2), Fraction(0), 1000)
@example(Fraction(1, 3), Fraction(0), 30)
def test_the_searched_mu_and_lambda_are_the_best(double, share, m):
    g = double / 2
    d = disagreement(g, share)
    best = bounds.cc_tandem(g, d, 1, m)
    for nudge in (Fraction(-1, 1000), Fraction(1, 1000), Fraction(-1, 4)):
        if (mu := best.witness["mu"] + nudge) < 0.5:
            assert best.lower <= bounds.cc_tandem(g, d, 1, m, mu=mu).upper
    quadratic = bounds.quadratic(g, 1, m)
    assert float(bounds.lambda_(g, 1, m)) == pytest.approx(float(quadratic), rel=1e-14)
    assert bounds.maurer(g, 1, m).lower <= quadratic.upper


@pytest.mark.parametrize("bound", CANTELLI)
def test_moments_that_no_sample_has_are_refused(bound):
    assert bound(0.1, 0.18, 0, 1000) < 1
    assert bound("0.9", "0.5", 0, 10**6).lower == 1
    with pytest.raises(InputError, match="disagreement cannot exceed"):
        bound("0.1", "0.181", 0, 1000)


def test_the_closed_forms_to_fifty_digits():
    q, m = real("0.1"), 300
    price, epsilon = mp.log(40 * real(xi(m))), (2 + mp.log(40 * mp.sqrt(m))) / m
    high, tandem = kl_upper(q, (2 + price) / m), kl_upper(real("0.02"), (4 + price) / m)
    low, apart = (1 - kl_upper(1 - x, (n + price) / m) for x, n in ((q, 2), (real("0.16"), 4)))
    tail = mp.exp(-202 * (mp.mpf(5000) ** real("0.85") / 10**4) ** 2)
    cases = [
        (bounds.cc_tandem, {"disagreement": "0.16", "mu": "1/8"}, (64 * tandem - 16 * low + 1) / 9),
        (bounds.cc_tandem, {"disagreement": "0.16", "mu": "-1/2"}, tandem + high + 0.25),
        (bounds.c_bound, {"disagreement": "0.16"}, 1 - (1 - 2 * high) ** 2 / (1 - 2 * apart)),
        (bounds.catoni, {"scale": 2}, mp.expm1(-2 * q - (2 + mp.log(20)) / m) / mp.expm1(-2)),
        (bounds.lambda_, {"lambda_": "0.5"}, (q + 2 * epsilon) / 0.75),
        (bounds.quadratic, {}, (mp.sqrt(q + epsilon / 2) + mp.sqrt(epsilon / 2)) ** 2),
        (
            bounds.monte_carlo,
            {"predictors": 500, "sampling_delta": "0.01"},
            kl_upper(kl_upper(q, mp.log(200) / 500), epsilon),
        ),
    ]
    for bound, inputs, value in cases:
        assert encloses(bound(risk="0.1", kl=2, samples=m, digits=50, **inputs), value)
    assert encloses(
        bounds.dirichlet_margin("0.1", 2, m, "0.05", 100, 850, digits=50),
        kl_upper(q, (2 + mp.log(20_000 * real(xi(m)))) / m) + tail,
    )
    half = real(bounds.randomised_vote("0.1", "0.02", m, digits=50).upper) / 2
    assert abs(kl(q, half) - (2 + mp.log(20 * real(xi(m)))) / m) < 1e-48


@pytest.mark.parametrize("concentration", ["0.1", "7.5", "400"])
def test_beta_tails(concentration):
    k, x = Fraction(concentration), mp.mpf(5000) ** real("0.8") / 10**4 + 0.5
    counts = [(Fraction(n, 20), n + 1) for n in range(21)]
    truth = 1 + sum(
        count * mp.betainc(real(k * mean), real(k * (1 - mean)), 0, x, regularized=True)
        for mean, count in counts[1:-1]
    )
    for digits in (5, 40):
        total = bound_of(
            lambda: weighted_beta_tails(gamma(800) + 0.5, k, counts), digits, ceiling=None
        )
        assert encloses(total, truth)


@pytest.mark.parametrize("parameters", [["0.2", "3"], ["5", "5", "1/3"], ["2"] * 50])
def test_the_dirichlet_divergence(parameters):
    exact = [Fraction(value) for value in parameters]
    value = float(bound_of(lambda: dirichlet_divergence(exact), ceiling=None))
    assert value == pytest.approx(oracles.dirichlet_divergence([float(x) for x in exact]))
