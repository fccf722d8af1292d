"""The verifier's check of Gaffke's bound, against three other ways to compute T."""

import random
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta

from certified.verifier import gaffke
from certified.verifier.basics import TooCostly, Undecided
from certified.verifier.gaffke import gaffke_holds
from tests.verifier import oracle

mp = oracle.mp
GRID = 20000
SLACK = Fraction(1, 10**9)
DELTAS = [Fraction(text) for text in ("0.999999", "0.5", "0.05", "1e-9", "1e-30", "1e-300")]

places = st.one_of(st.integers(0, GRID), st.sampled_from([0, 1, 2, 9999, 10000, 10001, GRID]))
histograms = st.dictionaries(places, st.integers(1, 6), min_size=1, max_size=6).map(
    lambda counts: sorted(counts.items())
)
bounds = st.one_of(
    st.fractions(0, 1, max_denominator=10**12), places.map(lambda k: Fraction(k, GRID))
)


def by_recurrence(histogram, bound):
    """T in fractions: the exponentials on the two sides race, one pair at a time."""
    gaps = [Fraction(k, GRID) - bound for k, n in [*histogram, (GRID, 1)] for _ in range(n)]
    below = [-gap for gap in gaps if gap < 0]
    row = [Fraction(0)] * (len(below) + 1)
    for a in (gap for gap in gaps if gap > 0):
        row[0] = Fraction(1)
        for j, b in enumerate(below, 1):
            row[j] = (a * row[j - 1] + b * row[j]) / (a + b)
    return row[-1]


def by_residues(histogram, bound):
    """T from the poles on the side with fewer rows, at a precision that outlasts cancellation."""
    counts = Counter(dict(histogram)) + Counter({GRID: 1})
    gaps = [(Fraction(k, GRID) - bound, n) for k, n in counts.items()]
    above, below = ([(a, n) for a, n in gaps if a * sign > 0] for sign in (1, -1))
    side = min(above, below, key=lambda side: sum(n for _, n in side))
    with mp.workdps(400 + 6 * sum(n for _, n in side)):
        result = mp.zero
        for a, order in side:
            others = [(oracle.real(b / (b - a)), n) for b, n in gaps if b != a]
            sums = [mp.fsum(n * z**k for z, n in others) for k in range(1, order)]
            terms = [mp.fprod((1 - z) ** n for z, n in others)]
            for k in range(1, order):
                terms.append(mp.fdot(sums[:k], terms[::-1]) / k)
            result += mp.fsum(terms)
        return result if side is above else 1 - result


def turning_point(histogram, delta):
    """A refuted bound and a proved one, at most 10⁻⁹ apart."""
    low, high = Fraction(0), Fraction(1)
    while high - low > SLACK:
        middle = low + (high - low) * Fraction(499, 1000)
        middle = Fraction(round(middle * 10**13), 10**13)
        holds = gaffke_holds(histogram, GRID, middle, delta)
        low, high = (low, middle) if holds else (middle, high)
    return low, high


@given(histograms, bounds)
def test_every_enclosure_holds_the_exact_value(histogram, bound):
    truth, seen, honest = by_recurrence(histogram, bound), [], gaffke.gaffke_enclosures

    def watched(*arguments):
        seen.extend(honest(*arguments))
        return seen

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gaffke, "gaffke_enclosures", watched)
        if 0 < truth < 1:
            with pytest.raises(Undecided):
                gaffke_holds(histogram, GRID, bound, truth)
        else:
            assert gaffke_holds(histogram, GRID, bound, DELTAS[1]) == (truth == 0)
    assert all(tail.low <= truth <= tail.high for tail in seen)
    assert not seen or Fraction(seen[-1].high) - Fraction(seen[-1].low) < truth / 10**10


@given(histograms, bounds)
def test_the_slack_is_enough_on_both_sides(histogram, bound):
    delta = by_recurrence(histogram, bound)
    if 0 < delta <= DELTAS[0]:
        assert gaffke_holds(histogram, GRID, bound + SLACK, delta)
        assert not gaffke_holds(histogram, GRID, bound - SLACK, delta)


@given(st.integers(4, 100), st.integers(-30, 30), st.integers(1, 30), st.integers(1, 3))
def test_one_segment_is_enclosed_at_any_tolerance(bits, dx, dy, n):
    poles, s, w = [(0, 1), (300, n), (-200, 2 * n), (10**6, 10**4)], 120 + 50j, complex(dx, dy)

    def ratio(u):
        return mp.fprod((1 - u * mp.mpc(w) / (p - s)) ** -count for p, count in poles)

    series = gaffke.log_series(poles, 120, 50, dx, dy, gaffke.FIXED_ONE >> bits)
    with mp.workdps(45):
        truths = ratio(mp.one), mp.quad(ratio, [0, 1], method="gauss-legendre")
    for disc, truth in zip(gaffke.exp_series(*series), truths, strict=True):
        assert abs(mp.mpc(disc.x, disc.y) - truth * gaffke.FIXED_ONE) <= disc.radius


@pytest.mark.parametrize(
    ("histogram", "grid", "delta", "cut"),
    [
        ([(0, 855), (1, 145)], 1, "0.05", "0.1645899117657066"),
        ([(0, 10), (1, 960), (2, 30)], 2, "0.05", "0.5158426839233049"),
        ([(k, 40) for k in range(5)], 10, "0.05", "0.2217593555690889"),
        ([(1, 12)], 4, "0.01", "0.4890309482065290"),
        ([(0, 3), (1, 2), (2, 1)], 3, "0.05", "0.5582688137596060"),
        (list(enumerate([500000, 300000, 100000, 70000, 30000])), 4, "1e-9", "0.2090924736214492"),
    ],
)
def test_reference_values(histogram, grid, delta, cut):
    for gap in (SLACK, Fraction(1, 10**12)):
        assert gaffke_holds(histogram, grid, Fraction(cut) + gap, Fraction(delta))
        assert not gaffke_holds(histogram, grid, Fraction(cut) - gap, Fraction(delta))


@pytest.mark.parametrize("delta", DELTAS[:5], ids=float)
@pytest.mark.parametrize("m", [10**3, 10**6, 10**9, 10**12])
@pytest.mark.parametrize("rate", [0.001, 0.5, 0.99])
def test_two_values_give_the_beta_quantile(rate, m, delta):
    ones = int(rate * m)
    exact = Fraction(beta.isf(float(delta), ones + 1, m - ones))
    histogram = [(0, m - ones), (GRID, ones)]
    assert gaffke_holds(histogram, GRID, exact + SLACK, delta)
    assert not gaffke_holds(histogram, GRID, exact - SLACK, delta)


SHAPES = {
    "one row": [(7000, 1)],
    "all 0": [(0, 10**5)],
    "all 0, the most rows": [(0, 10**12)],
    "all equal": [(6000, 10**4)],
    "one outlier": [(0, 10**9), (GRID, 1)],
    "one 0": [(0, 1), (GRID, 10**6)],
    "nearly all ½": [(0, 1), (10000, 10**4), (GRID, 1)],
    "nearly all ½, many rows": [(0, 3), (10000, 10**9), (GRID, 2)],
    "a few just above": [(0, 10**6), (1, 20), (2, 3)],
    "a few at each scale": [(0, 10**7), (1, 9), (30, 4), (900, 2), (19999, 1)],
}


@pytest.mark.parametrize("delta", DELTAS, ids=float)
@pytest.mark.parametrize("shape", SHAPES)
def test_lopsided_shapes_against_residues(shape, delta):
    low, high = turning_point(SHAPES[shape], delta)
    assert by_residues(SHAPES[shape], high) <= oracle.real(delta) < by_residues(SHAPES[shape], low)


@pytest.mark.parametrize(("values", "most"), [(2000, 2), (GRID + 1, 999)])
def test_many_values_by_symmetry(values, most):
    """With the added row these losses are symmetric about ½, so T(½) = ½."""
    rng = random.Random(0)
    half = [(k, rng.randint(1, most)) for k in rng.sample(range(1, GRID // 2), values // 2 - 1)]
    histogram = sorted([(0, 1), *half, *((GRID - k, n) for k, n in half)])
    assert gaffke_holds(histogram, GRID, Fraction(1, 2) + SLACK, Fraction(1, 2))
    assert not gaffke_holds(histogram, GRID, Fraction(1, 2) - SLACK, Fraction(1, 2))


@pytest.mark.parametrize(
    ("bound", "holds"),
    [(-5, False), (0, False), (1, True), (10**400, True), (Fraction(1, 2), True)],
    ids=["negative", "0", "1", "huge", "½"],
)
def test_bounds_at_and_next_to_the_ends_and_a_grid_value(bound, holds):
    for nudge in (0, Fraction(1, 10**38), Fraction(1, 10**4000)):
        for near in (bound - nudge, bound + nudge):
            histogram = [(0, 10**12), (10000, 5), (GRID, 1)]
            assert gaffke_holds(histogram, GRID, Fraction(near), DELTAS[4]) == holds


def test_all_ones_allow_no_bound_below_1():
    assert not gaffke_holds([(GRID, 10**6)], GRID, 1 - SLACK, DELTAS[0])


def test_a_long_bound_at_the_turning_point_is_undecided():
    bound = 1 - Fraction(1, 10**100)
    with pytest.raises(Undecided):
        gaffke_holds([(0, 1)], GRID, bound, 1 - bound)


def test_too_many_rows_are_refused():
    with pytest.raises(TooCostly):
        gaffke_holds([(0, 10**400)], GRID, SLACK, DELTAS[2])


@pytest.mark.parametrize("factor", [1e-6, 0.5j, -1, 2, 1e6])
def test_a_bad_path_cannot_prove_a_false_bound(factor, monkeypatch):
    honest, histogram, bound = gaffke.downhill, [(0, 9), (5000, 3)], Fraction(1, 3)
    monkeypatch.setattr(gaffke, "downhill", lambda *arguments: honest(*arguments) * factor)
    with pytest.raises(Undecided):
        gaffke_holds(histogram, GRID, bound, by_recurrence(histogram, bound))


def test_pi():
    assert mp.mpf(str(gaffke.PI.low)) < mp.pi < mp.mpf(str(gaffke.PI.high))
