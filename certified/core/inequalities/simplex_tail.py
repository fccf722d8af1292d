"""T(B) = P[Σ Dᵢxᵢ > B], for weights D that are uniform on the simplex.

With M(s) = Π (1 − s·(xᵢ − B))⁻¹ and f(s) = M(s)/s, Laplace inversion gives T = Im ∫ f(s) ds / π.
The path starts between 0 and the first positive pole and ends at i∞. Every pole is real, so any
path through the upper half plane will do. On a vertical line, f oscillates for a long way if the
values are on several scales. So we follow the steepest descent of |f| from its saddle point, where
little cancels and the steps can grow geometrically. How the path is chosen affects only the width
of the result.
"""

import math
from functools import lru_cache
from typing import NamedTuple

from flint import acb, arb, ctx

from certified.core.exact.balls import maximum
from certified.core.inequalities.clusters import Cluster

_MAX_SADDLE_STEPS = 300


class _Shape(NamedTuple):
    """f(s + w) = f(s)·Π (1 − w·u)⁻¹, with u = 1/(pole − s) for each pole, the one at 0 included.

    `slope` is Σ u. `nearest` is at least max |u|, and `curvature` at least Σ |u|². `decay` is at
    most ν = −d ln|M| / d ln t, at s = x + it.
    """

    slope: acb
    nearest: arb
    curvature: arb
    decay: arb


def simplex_tail(values: Cluster, top: arb, bound: arb, bits: int) -> tuple[arb, arb]:
    """T to about `bits` bits, and an unproved estimate of −T′, for a bound below the top value."""
    start = _saddle(values, bound, 1 / (top - bound))
    if not (start > 0 and start * (top - bound) < 1):
        return arb.nan(), arb.nan()
    s, direction = acb(start), acb(0, 1)
    shape = _shape(values, bound, s)
    # T is about the height of the saddle times its width.
    size = abs(_transform(values, bound, s) / s) / shape.curvature.sqrt()
    tolerance, budget = size * arb((1, -bits - 4)), arb(bits // 4 + 4)
    tail = density = acb(0)
    for _ in range(20 * bits + 200):
        # A step keeps clear of the poles, and changes ln f by no more than about the budget.
        rates = shape.nearest / 0.6, (shape.curvature / budget).sqrt(), abs(shape.slope) / budget
        end = (s + direction / max(rate.mid() for rate in rates)).mid()
        if not end.imag > 0:
            break
        part, moment = _segment(values, bound, s, end, tolerance)
        tail, density, s = tail + part, density + moment, end
        shape = _shape(values, bound, s)
        # Straight up from here, ln|M| is concave in ln t and |s| ≥ t, so ∫|f| is at most |M|/ν.
        rest = abs(_transform(values, bound, s)) / shape.decay
        if not rest > tolerance:
            density *= values.count - 1
            return (tail.imag + arb(0, rest)) / arb.pi(), density.imag / arb.pi()
        direction = -shape.slope.conjugate().mid().sgn()
    return arb.nan(), arb.nan()


def _segment(values: Cluster, bound: arb, start: acb, end: acb, tolerance: arb) -> tuple[acb, acb]:
    """∫ f, and an estimate of ∫ M, by Gauss–Legendre quadrature."""
    middle, half = (start + end) / 2, (end - start) / 2
    shape = _shape(values, bound, middle)
    radius = min((0.85 / shape.nearest).mid(), (3 * abs(half)).mid())
    reach, axis = radius * shape.nearest, radius / abs(half)
    if not (reach < 1 and axis > 1.5):
        return acb(arb.nan(), arb.nan()), acb(0)
    # On the disc of that radius, `bend` bounds Σ −ln(1 − w·u) past its linear term.
    bend = shape.curvature * (-(-reach).log1p() - reach) / shape.nearest**2
    growth = (abs(shape.slope) * radius + bend).exp()
    peak = abs(_transform(values, bound, middle) / middle) * growth
    # The disc holds the Bernstein ellipse ρ, so n nodes err by at most scale·ρ^(2 − 2n).
    rho = axis + (axis * axis - 1).sqrt()
    scale = 64 * peak * abs(half) / (15 * (rho * rho - 1))
    needed = float((scale / tolerance).log() / rho.log()) / 2 + 1
    count = 2 * math.ceil(min(needed, ctx.prec) / 2) if needed > 2 else 2
    total = moment = acb(0)
    for node, weight in _gauss_legendre(count, ctx.prec):
        s = middle + half * node
        term = weight * _transform(values, bound, s)
        total, moment = total + term / s, moment + term
    error = arb(0, scale / rho ** (2 * count - 2))
    return total * half + acb(error, error), moment * half


@lru_cache(maxsize=256)
def _gauss_legendre(count: int, precision: int) -> list[tuple[arb, arb]]:
    return [arb.legendre_p_root(count, k, weight=True) for k in range(count)]


def _transform(values: Cluster, bound: arb, s: acb) -> acb:
    """M(s). In a cluster, 1 − s·(x − B) = q·(1 − (s/q)·(x − centre))."""
    total = acb(0)
    for part in values.seen_from(bound + 1 / s):
        q = 1 - s * (part.centre - bound)
        total -= part.count * q.log()
        if not part.single:
            total += part.logarithms(s / q)
    return total.exp()


def _shape(values: Cluster, bound: arb, s: acb) -> _Shape:
    size = abs(s)
    slope, nearest, most, least = -1 / s, 1 / size, 1 / (size * size), arb(0)
    for part in values.seen_from(bound + 1 / s):
        offset, squares = part.centre - bound, part.squares(bound)
        q = 1 - s * offset
        slope += part.count * offset / q
        if not part.single:
            slope += part.slope(s / q) / (q * q)
        near, far = abs(q) - size * part.radius, abs(q) + size * part.radius
        nearest = maximum(nearest, (abs(offset) + part.radius) / near if near > 0 else arb.nan())
        most, least = most + squares / (near * near), least + squares / (far * far)
    return _Shape(slope, nearest, most, least * s.imag * s.imag)


def _saddle(values: Cluster, bound: arb, pole: arb) -> arb:
    """Untrusted: near where the convex ln f is least, between 0 and the pole."""
    low, high, s = arb(0), pole, (pole / 2).mid()
    for _ in range(_MAX_SADDLE_STEPS):
        shape = _shape(values, bound, acb(s))
        slope = shape.slope.real
        if not 16 * slope * slope > shape.curvature:
            break
        low, high = (low, s) if slope > 0 else (s, high)
        better = s - slope / shape.curvature
        s = (better if low < better < high else (low + high) / 2).mid()
    return s
