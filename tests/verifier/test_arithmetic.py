"""The verifier's enclosures hold the value that mpmath gives, and are narrow."""

import decimal
import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from certified.verifier import form, intervals, tails, verify
from certified.verifier.intervals import enclose
from tests.verifier import oracle
from tests.verifier.examples import example

mp = oracle.mp
shares = st.fractions(0, 1, max_denominator=10**6)


def assert_encloses(interval, truth, relative=1e-20, absolute=0):
    low, high = mp.mpf(str(interval.low)), mp.mpf(str(interval.high))
    noise = abs(truth) * mp.mpf(10) ** -70
    assert low - noise <= truth <= high + noise
    assert high - low <= relative * abs(truth) + absolute


@given(st.fractions(), st.fractions(), shares.filter(bool))
def test_operations_round_outward(x, y, z):
    a, b = enclose(x), enclose(y)
    for interval, truth in [(a + b, x + y), (a - b, x - y), (a * b, x * y), (a / z, x / z)]:
        assert interval.low <= truth <= interval.high
    assert intervals.power(z, 37).low <= z**37 <= intervals.power(z, 37).high
    assert_encloses(intervals.ln(z), mp.log(oracle.real(z)), 1e-30, 1e-38)
    assert_encloses(intervals.exp(z), mp.exp(oracle.real(z)), 1e-37)
    assert_encloses(intervals.sqrt(z), mp.sqrt(oracle.real(z)), 1e-36)


@pytest.mark.parametrize("a", ["1e-5000", "1/100", "1", "63.5", "64", "4096"])
@pytest.mark.parametrize("n", [1, 2, 63, 2**18, 10**12])
def test_log_rising(a, n):
    start = mp.mpf(Fraction(a).numerator) / Fraction(a).denominator
    truth = mp.loggamma(start + n) - mp.loggamma(start)
    assert_encloses(tails.log_rising(Fraction(a), n), truth, absolute=1e-28)


@given(st.integers(1, 120), shares, shares)
def test_cdf_against_exact_fractions(n, position, p):
    j = math.floor(position * n)
    truth = sum(oracle.pmf(k, n, p) for k in range(j + 1))
    assert_encloses(tails.cdf(j, n, p), oracle.real(truth))


def test_cdf_of_many_rows():
    n, p = 10**9, Fraction(7, 10**7)
    assert_encloses(tails.cdf(200, n, p), oracle.cdf(200, n, oracle.real(p)))
    assert_encloses(tails.cdf(2**19, 2**20 + 1, Fraction(1, 2)), mp.mpf(0.5))


@pytest.mark.parametrize("b", [-16384, -12200, -12000, -1, 0, 12000, 12300, 16384])
def test_bins_on_both_sides_of_the_shortcut(b):
    truth = oracle.cdf(128, 256, mp.mpf(2**14 + b) / 2**15)
    assert_encloses(tails.bin_loss(128, 256, b), truth, absolute=1e-30)


@pytest.mark.parametrize("m", [1, 2, 3, 100, 4316, 10**5])
def test_xi(m):
    assert_encloses(tails.xi(m), oracle.xi(m))


@pytest.mark.parametrize("a", ["1e-999999", "1/196", "1", "1000.5"])
@pytest.mark.parametrize(
    ("n", "q"), [(1, "1/3"), (8, "1"), (8, "1e-30"), (64, "0.999"), (64, "1/50"), (256, "0.4")]
)
def test_mean_log_rising(a, n, q):
    start = enclose(Fraction(a) if "/" in a else decimal.Decimal(a))
    exact_start = oracle.real(a) if "/" in a else mp.mpf(a)
    truth = oracle.mean_log_rising(exact_start, n, oracle.real(q))
    assert_encloses(tails.mean_log_rising(start, n, Fraction(q)), truth, 1e-18, 1e-14)


def test_the_callers_decimal_context_is_neither_used_nor_changed():
    for function in (vars(intervals) | vars(tails)).values():
        getattr(function, "cache_clear", list)()
    with decimal.localcontext(prec=1, traps=list(decimal.getcontext().flags)) as context:
        context.clear_flags()
        assert all(verify(example(name)) for name in ("sharp", "sharp-code", "averaging"))
        assert context.prec == 1
        assert not any(context.flags.values())


def test_stirlings_coefficients():
    wanted = [Fraction(*mp.bernfrac(k)) / (k * (k - 1)) for k in range(2, 16, 2)]
    assert list(map(Fraction, tails.STIRLING)) == wanted


@given(st.integers(1, 200), shares.filter(lambda p: 0 < p < 1), shares)
def test_each_falling_term_loses_less_than_its_index(n, p, position):
    k = min(n, math.floor(position * (n + 1) * p))
    terms = [*tails.masses_below(k, n, p), *[0] * k]
    for i in range(1, k + 1):
        exact = tails.unit(n) * oracle.pmf(k - i, n, p) / oracle.pmf(k, n, p)
        assert 0 <= exact - terms[i - 1] < i


@given(st.integers(2**128, 2**129) | st.integers(2**129, 2**150))
def test_log_step_loses_less_than_256_units(x):
    assert 0 <= mp.log1p(mp.mpf(2**128) / x) * 2**128 - tails.log_step(x) < 2**8


def test_the_first_difference_at_the_tiniest_mass_that_the_form_admits():
    text = f"0.{'0' * 3989}1e-999999"
    assert form.LEAVES[form.MASS](text) and not form.LEAVES[form.MASS](f"0.0{text[2:]}")
    assert not form.LEAVES[form.MASS]("1e-1000000")
    a = enclose(decimal.Decimal(text))
    first = int((intervals.ln((a + 1) / a) * 2**128).low)
    assert 0 <= mp.log(10) * 1_003_989 * 2**128 - first < 2**20
