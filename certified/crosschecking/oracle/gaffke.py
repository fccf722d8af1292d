"""Gaffke's bound: by residues if few rows lie on one side of it, or else by the trapezoid rule."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from certified.crosschecking.oracle.arithmetic import Real, ln, mp, rational, real, root
from certified.errors import InputError

# Each distinct x − B, with its count.
Offsets = Sequence[tuple[Fraction, int]]

_FEW_ROWS = 60
_MAX_TERMS = 20_000


def gaffke(values: Sequence[Fraction], delta: Fraction, counts: Sequence[int] = ()) -> Real:
    rows = Counter({Fraction(1): 1})
    for value, count in zip(values, counts or [1] * len(values), strict=True):
        rows[value] += count
    if len(rows := +rows) == 1:
        return mp.one
    if 2 * delta > 1:
        return -_quantile({-x: n for x, n in rows.items()}, 1 - delta)
    return _quantile(rows, delta)


def _quantile(rows: dict[Fraction, int], level: Fraction) -> Real:
    low, high, size = min(rows), max(rows), sum(rows.values())
    negligible = mp.ldexp(real(level), -mp.prec)

    def at(log_odds: Real) -> Fraction:
        return high - (high - low) / (1 + rational(mp.exp(log_odds)))

    def shortfall(log_odds: Real) -> Real:
        bound = at(log_odds)
        tail = _tail([(x - bound, n) for x, n in rows.items()], negligible)
        return ln(level) - mp.log(max(tail, negligible))

    mean = mp.fsum(real((x - low) * n) for x, n in rows.items()) / size
    rest = mp.fsum(real((high - x) * n) for x, n in rows.items()) / size
    spread = mp.sqrt(mp.fsum(n * (real(x - low) - mean) ** 2 for x, n in rows.items())) / size
    step = min(spread * (1 / mean + 1 / rest), mp.one)
    return real(at(root(shortfall, mp.log(mean / rest), step)))


def _tail(offsets: Offsets, negligible: Real) -> Real:
    """P[Σ (xᵢ − B)·Eᵢ > 0], to within about `negligible`."""
    if sum(n for a, n in offsets if a > 0) <= _FEW_ROWS:
        return _residues(offsets, negligible)
    if sum(n for a, n in offsets if a < 0) <= _FEW_ROWS:
        return mp.fsub(1, _residues([(-a, n) for a, n in offsets], negligible), exact=True)
    return _trapezoid([(real(a), n) for a, n in offsets], negligible)


def _residues(offsets: Offsets, negligible: Real) -> Real:
    """Each a > 0 adds the coefficient of wⁿ⁻¹ in Π ((1 − r)/(1 − rw))^m/(1 − w), r = b/(b − a)."""
    _afford(len(offsets) * sum(n for a, n in offsets if a > 0))
    total = mp.zero
    for a, n in ((a, n) for a, n in offsets if a > 0):
        ratios = [(b / (b - a), m) for b, m in offsets if b != a]
        # The terms cancel, so the precision must reach from the largest down to the tolerance.
        largest = mp.fsum(m * ln(abs(1 - r)) for r, m in ratios)
        largest += n * mp.log(1 + mp.fsum(m * abs(real(r)) for r, m in ratios))
        with mp.workprec(max(int(1.5 * largest), 0) - mp.mag(negligible) + 80):
            sums = [1 + mp.fsum(m * real(r) ** k for r, m in ratios) for k in range(1, n)]
            series = [mp.one]
            for k in range(1, n):
                series.append(mp.fdot(sums[:k], series[::-1]) / k)
            term = series[-1] * mp.fprod(real(1 - r) ** m for r, m in ratios)
        if abs(term) > negligible:
            total = mp.fadd(total, term, exact=True)
    return total


def _trapezoid(offsets: Sequence[tuple[Real, int]], negligible: Real) -> Real:
    """(h/2π)·Σₖ M(c + ikh)/(c + ikh) is Σⱼ e^(cjL)·P[Y > jL], where L = 2π/h."""

    def log_transform(s: Real) -> Real:
        _afford(len(offsets) * (terms + 1))
        with mp.extraprec(50):
            return -mp.fsum(n * mp.log(1 - s * a) for a, n in offsets)

    pole = 1 / max(a for a, _ in offsets)
    drift, variance = (mp.fsum(n * a**k for a, n in offsets) for k in (1, 2))
    c = min(max(-drift / variance, mp.sqrt(mp.prec / variance)), pole / 2)
    terms = 0
    length = (max(log_transform(1.9 * c), 0) - mp.log(negligible)) / (0.9 * c)
    step = 2 * mp.pi / length
    with mp.extraprec(mp.prec):
        total = term = mp.exp(log_transform(c)) / (2 * c)
        while abs(term) * step * (terms + 1) > negligible:
            terms += 1
            s = mp.mpc(c, terms * step)
            term = mp.exp(log_transform(s)) / s
            total += term.real
        return total * step / mp.pi


def _afford(terms: int) -> None:
    if terms > _MAX_TERMS:
        raise InputError("a second opinion on gaffke would take too long for these values")
