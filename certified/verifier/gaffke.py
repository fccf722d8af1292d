"""Gaffke's bound, as a contour integral.

docs/background/verifier-arithmetic.md derives each error bound.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul

from .basics import TooCostly, Undecided
from .intervals import Interval, between, enclose, power

FIXED_BITS = 128
FIXED_ONE = 1 << FIXED_BITS
MAX_SEGMENTS = 400
PI = between(0, Fraction(1, 10**30)) + Fraction("3.141592653589793238462643383279")

# The integrand is f(s) = M(s)/s, a constant times Π (p − s)^−n over these pairs (p, n).
Poles = Sequence[tuple[int, int]]


@dataclass(frozen=True, slots=True)
class Disc:
    """The complex numbers within `radius` of x + iy, all in units of 2⁻¹²⁸."""

    x: int
    y: int
    radius: int = 0

    def reach(self) -> int:
        return math.isqrt(self.x**2 + self.y**2) + 1 + self.radius

    def __mul__(self, other: Disc) -> Disc:
        x, y = self.x * other.x - self.y * other.y, self.x * other.y + self.y * other.x
        radius = self.radius * other.reach() + other.radius * self.reach()
        return Disc(x >> FIXED_BITS, y >> FIXED_BITS, (radius >> FIXED_BITS) + 3)


def gaffke_holds(
    histogram: Sequence[tuple[int, int]], grid: int, bound: Fraction, delta: Fraction
) -> bool:
    """Whether T(bound) ≤ δ, for 0 < δ < 1 and pairs (k, count) of the losses k/grid in [0, 1].

    Both answers are proved. Raises Undecided if T(bound) is too close to δ.
    """
    rows = [(k, n) for k, n in [*histogram, (grid, 1)] if n]
    if bound >= 1:
        return True
    if bound * grid <= min(rows)[0]:
        return False
    if bound.denominator > FIXED_ONE:
        # T falls as the bound rises, so two short neighbours can stand in for a long fraction.
        below = Fraction(math.floor(bound * FIXED_ONE), FIXED_ONE)
        if gaffke_holds(histogram, grid, below, delta):
            return True
        if not gaffke_holds(histogram, grid, below + Fraction(1, FIXED_ONE), delta):
            return False
    else:
        scale, level = grid * bound.denominator << FIXED_BITS, enclose(delta)
        gaps = [(k * bound.denominator - grid * bound.numerator, n) for k, n in rows]
        poles = [(0, 1), *((scale // gap, n) for gap, n in gaps if gap)]
        # Raising the bound by 10⁻⁹ takes at least the share 10⁻⁹(1 − δ) from T.
        accuracy = max(1 - float(level.low), 2**-36) * 2**-48
        for tail in gaffke_enclosures(poles, accuracy):
            if tail.high <= level.low or tail.low > level.high:
                return tail.high <= level.low
    raise Undecided("the bound is too close to Gaffke's exact one to tell")


def gaffke_enclosures(poles: Poles, accuracy: float) -> Iterator[Interval]:
    """Enclosures of T = Im ∫ f(s) ds/π, one for each segment of a path from c up to infinity."""
    order = sum(n for _, n in poles)
    if order > 2**48:
        raise TooCostly("there are too many rows for Gaffke's bound")
    rough = [(float(p), float(n)) for p, n in poles]
    c = saddle_point(rough)
    if not 0 < c < min(p for p, _ in poles if p > 0):
        raise Undecided("no path was found for Gaffke's bound")
    # M(c), widened for the rounding of the poles.
    scale = between(FIXED_ONE - 8 * order, FIXED_ONE + 8 * order) / FIXED_ONE
    scale = math.prod((power(Fraction(p, p - c), n) for p, n in poles if p), start=scale) / PI / c

    # `value` holds f(x + iy)/f(c), and `area` ± `error` the imaginary part of its integral so far.
    x, y, value, area, error = c, 0, Disc(FIXED_ONE, 0), 0, 0
    for _ in range(MAX_SEGMENTS):
        step = downhill(rough, complex(x, y))
        dx, dy = int(step.real), max(1, int(step.imag))
        # Where the integrand has become small, fewer of its digits matter.
        share = value.reach() * abs(step) / (area or abs(step) * FIXED_ONE)
        tolerance = int(accuracy / max(share, 2**-24) * FIXED_ONE)
        end, mean = exp_series(*log_series(poles, x, y, dx, dy, tolerance))
        piece = value * mean * Disc(dx << FIXED_BITS, dy << FIXED_BITS)
        area, error = area + piece.y, error + piece.radius
        x, y, value = x + dx, y + dy, value * end
        # The rest of the path goes straight up, and adds at most |f(s)|·|s|/ν.
        height = y * y << FIXED_BITS
        nu = sum(n * (height // ((p - x) ** 2 + y * y)) for p, n in poles if p)
        if nu == 0:
            continue
        rest = enclose(value.reach() * Disc(x, y).reach() << FIXED_BITS) / nu + error
        yield scale * between(enclose(area) - rest, rest + area) / FIXED_ONE
        if rest.high < 2 * error:
            return


def log_series(
    poles: Poles, x: int, y: int, dx: int, dy: int, tolerance: int
) -> tuple[list[int], list[int], int]:
    """ln f(s + uw)/f(s) = Σ Sₖuᵏ/k, for s = x + iy, w = dx + i·dy and Sₖ = Σ n·(w/(p − s))ᵏ.

    Returns the real and imaginary parts of S₁, S₂, …, and the series' error for 0 ≤ u ≤ 1.
    """
    real, imag = [0] * FIXED_BITS, [0] * FIXED_BITS
    small, closest, length = tolerance // len(poles) + 8, 9 * (dx * dx + dy * dy), 0
    for p, n in poles:
        p -= x
        if (distance := p * p + y * y) < closest:
            raise Undecided("the path for Gaffke's bound comes too close to a pole")
        zx = (dx * p - dy * y << FIXED_BITS) // distance
        zy = (dx * y + dy * p << FIXED_BITS) // distance
        a, b, k = n * zx, n * zy, 0
        while abs(a) + abs(b) > small:
            real[k] += a
            imag[k] += b
            a, b, k = a * zx - b * zy >> FIXED_BITS, a * zy + b * zx >> FIXED_BITS, k + 1
        length = max(length, k)
    return real[:length], imag[:length], 2 * small * len(poles) + 32 * sum(n for _, n in poles)


def exp_series(real: list[int], imag: list[int], error: int) -> tuple[Disc, Disc]:
    """The exponential of `log_series`: its value at u = 1, and its mean over 0 ≤ u ≤ 1."""
    sizes = list(enumerate((Disc(a, b).reach() for a, b in zip(real, imag, strict=True)), 1))
    # Whole numbers above Σ |Sₖ|·rᵏ/k, for r = 1 and r = 4.
    near, far = ((sum(s * r**k // k + 1 for k, s in sizes) >> FIXED_BITS) + 1 for r in (1, 4))
    if far > 1000 or error > FIXED_ONE:
        raise Undecided("a segment of the path for Gaffke's bound is too long")
    length = ((3**far << FIXED_BITS) // error).bit_length() // 2 + 1
    xs, ys = [FIXED_ONE], [0]
    for k in range(1, length):
        a = sum(map(mul, real, reversed(xs))) - sum(map(mul, imag, reversed(ys)))
        b = sum(map(mul, real, reversed(ys))) + sum(map(mul, imag, reversed(xs)))
        xs.append((a >> FIXED_BITS) // k)
        ys.append((b >> FIXED_BITS) // k)
    radius = error + 3**near * (2 * error + 4 * length)
    a, b = (sum(q // k for k, q in enumerate(part, 1)) for part in (xs, ys))
    return Disc(sum(xs), sum(ys), radius), Disc(a, b, radius)


def saddle_point(poles: Sequence[tuple[float, float]]) -> int:
    """Untrusted: where f is least between 0 and the next pole, by bisection on the odds."""
    top, high = min(p for p, _ in poles if p > 0), sum(n for _, n in poles)
    low = 1 / high
    while high > 1.001 * low:
        odds = math.sqrt(low * high)
        c = top * odds / (1 + odds)
        low, high = (low, odds) if sum([n / (p - c) for p, n in poles]) > 0 else (odds, high)
    return int(c)


def downhill(poles: Sequence[tuple[float, float]], s: complex) -> complex:
    """Untrusted: a step along which |f| falls fastest, short enough for the two series."""
    slope = sum([n / (p - s) for p, n in poles])
    distances = [abs(p - s) for p, _ in poles]
    bend = sum([n / (d * d) for (_, n), d in zip(poles, distances, strict=True)])
    length = 1 / max(4 / min(distances), math.sqrt(bend) / 2, abs(slope) / 6)
    return length * (-abs(slope) / slope if s.imag and slope else 1j)
