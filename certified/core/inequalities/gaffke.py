"""Gaffke's bound: the 1 − δ quantile of Σ Dᵢxᵢ, over the losses and one more row of 1.

Newton's method proposes points, and a bracket moves only to one whose tail is proved to be above
or below δ.
"""

from collections.abc import Sequence
from fractions import Fraction

from flint import arb, ctx

from certified.core.exact.balls import ball, log, square_root
from certified.core.exact.precision import goal_bits, working_precision
from certified.core.inequalities.clusters import Cluster
from certified.core.inequalities.simplex_tail import simplex_tail

Histogram = Sequence[tuple[Fraction, int]]

_MAX_STEPS = 100


def gaffke_upper(histogram: Histogram, delta: Fraction) -> arb | Fraction:
    """`histogram` has values in [0, 1], in any order, each with a positive count."""
    return simplex_quantile([*histogram, (Fraction(1), 1)], delta)


def simplex_quantile(histogram: Histogram, delta: Fraction) -> arb | Fraction:
    """The B with P[Σ Dᵢxᵢ > B] = δ, for D uniform on the simplex. No value is negative."""
    # Fractions compare slowly, so only those with the same float are compared.
    rows = sorted(histogram, key=lambda row: (float(row[0]), row[0]))
    if rows[0][0] == rows[-1][0]:
        return rows[0][0]
    goal = goal_bits()
    # The counts multiply every rounding error.
    with working_precision(ctx.prec + 2 * sum(count for _, count in rows).bit_length()):
        if 2 * delta > 1:
            return -_solve([(-ball(x), count) for x, count in reversed(rows)], 1 - delta, goal)
        return _solve([(ball(x), count) for x, count in rows], delta, goal)


def _solve(rows: Sequence[tuple[arb, int]], delta: Fraction, goal: int) -> arb:
    """The quantile for δ ≤ ½, where a tail's relative error costs the root no more than its own."""
    most, bits, level = goal + 8, 12, ball(delta)
    values, top = Cluster(rows, most), rows[-1][0]
    low, high, guess = rows[0][0].lower(), top.upper(), _normal_guess(rows, delta)
    for _ in range(_MAX_STEPS):
        if not low <= guess <= high:
            guess = (low + high) / 2
        margin = abs(guess) * arb((1, -goal - 3))
        if high - low < 4 * margin:
            break
        # Once the guess is right, a point just to each side of it closes the bracket.
        point = (guess + margin if 2 * guess < low + high else guess - margin).mid()
        tail, density = simplex_tail(values, top, point, bits)
        if tail > level:
            low = point
        elif tail < level:
            high = point
        elif tail.rel_accuracy_bits() < bits - 6:
            break
        # Near the top value, the tail is a power of the distance from it.
        excess, gap = (tail.mid() / level).log(), top - point
        guess = (top - gap * (-excess * tail.mid() / (gap * density.mid())).exp()).mid()
        # The next point has twice as many right bits, and its tail should double those.
        right = -float((abs(excess) + arb((1, -bits))).log_base(2))
        bits = min(most, 12 + 4 * int(right)) if right > 0 else 12
    return low.union(high)


def _normal_guess(rows: Sequence[tuple[arb, int]], delta: Fraction) -> arb:
    top, count = rows[-1][0], sum(n for _, n in rows)
    gap = sum((top - x) * n for x, n in rows) / arb(count)
    squares = sum((top - gap - x) * (top - gap - x) * n for x, n in rows) / arb(count)
    # Pólya's approximation to the normal quantile.
    distance = square_root(-log(4 * delta * (1 - delta)) * arb.pi() / 2 * squares / (count + 1))
    return (top - gap * (-distance / gap).exp()).mid()
