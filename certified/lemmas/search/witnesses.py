"""Points where a claim seems to fail: a spread over every scale, refined where the gap is least."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product

import numpy as np
import sympy
from sympy import Expr, Rational, S, oo

from certified.lemmas.balls import MOST_TERMS
from certified.lemmas.domain import finite_ends
from certified.lemmas.goal import Goal
from certified.lemmas.points import Point
from certified.lemmas.search.floats import Floats, Sample, place, spread

_CLIMBERS, _ROUNDS = 240, 80
_SIMPLE = [S(0), S(1), S(-1), S.Half, S(2), Rational(1, 3)]
_FAR = [S(10) ** digits for digits in (10, 30, 100, 300, 1000, 4000)]


def plain_suspects(goal: Goal) -> list[Point]:
    """Those that a first look finds."""
    with np.errstate(all="ignore"):
        sample = place(goal.domain, spread(len(goal.domain)))
        found = list(_failures(goal, sample))
    return found + (list(islice(_ties(goal), 200)) if goal.strict else [])


def hidden_suspects(goal: Goal) -> list[Point]:
    """Those in a narrow dip, or beyond the range of floats."""
    if not goal.domain:
        return []
    with np.errstate(all="ignore"):
        if goal.gap.has(sympy.Sum):
            # A long sum is dear, so there is one point for each doubling of the whole variables.
            ladder = np.log(0.9 * MOST_TERMS / 2.0 ** np.arange(12))
            rows = [ladder * span.whole for _, span in goal.ranges]
            sample = place(goal.domain, np.array(rows))
            sample.terms = 2 * MOST_TERMS
            return list(_failures(goal, sample))
        sample, scores = _descend(goal)
        found = list(_failures(goal, sample))
        for i in np.argsort(scores)[:: _CLIMBERS // 12][:6]:
            found += _roundings(goal, sample, i)
    return found + list(_far(goal))


def _failures(goal: Goal, sample: Sample) -> Iterator[Point]:
    failing = np.flatnonzero(sample.each_sign(goal.gap) < 0)
    size = sum(np.abs(np.log(np.abs(value) + 1e-3)) for value, _ in sample.variables.values())
    for i in failing[np.argsort((size + np.zeros(sample.size))[failing])][:4]:
        yield from _roundings(goal, sample, i)


def _roundings(goal: Goal, sample: Sample, i: int) -> list[Point]:
    """Rational points near one of the sample, the shortest first."""
    values = [sample[x].value[i] for x in goal.domain]
    if not np.isfinite(values).all():
        return []
    found = [
        tuple(Rational(Fraction(value).limit_denominator(most)) for value in values)
        for most in (1, 4, 12, 100, 10**3, 10**4, 10**6, 10**9, 10**15, 10**330)
    ]
    return [dict(zip(goal.domain, point, strict=True)) for point in dict.fromkeys(found)]


def _descend(goal: Goal) -> tuple[Sample, Floats]:
    """Many random descents at once. Some hold one variable still, since the gap may be least
    where it is 0 whatever the others are, and the dip lie just beside that."""
    generator, dimension = np.random.default_rng(1), len(goal.domain)
    shape = (dimension, _CLIMBERS)
    kinds = np.arange(_CLIMBERS) % 3
    z = generator.normal(size=shape) * generator.choice([0.03, 1, 3, 10], shape)
    still = generator.integers(0, 2 * dimension, _CLIMBERS) if dimension > 1 else -1
    free = np.arange(dimension)[:, None] != still

    def score(coordinates: Floats) -> Floats:
        sample = place(goal.domain, coordinates)
        gap, error = sample[goal.gap]
        sides = np.abs(sample[goal.smaller].value) + np.abs(sample[goal.larger].value)
        terms = sum(np.abs(sample[term].value) for term in sympy.Add.make_args(goal.gap))
        scale = np.choose(kinds, [np.ones(_CLIMBERS), sides, terms])
        return np.asarray(np.nan_to_num((gap + 8 * error) / scale, nan=np.inf))

    best, stride = score(z), np.ones(_CLIMBERS)
    for _ in range(_ROUNDS):
        moving = free & (generator.random(shape) < max(0.7, 1 / dimension))
        tried = z + stride * generator.normal(size=shape) * moving
        scores = score(tried)
        better = scores < best
        z, best = np.where(better, tried, z), np.where(better, scores, best)
        stride = np.minimum(stride * np.where(better, 1.8, 0.7), 30)
    return place(goal.domain, z), best


def _ties(goal: Goal) -> Iterator[Point]:
    """Where two sides are most often equal: at ends, small numbers, and equal variables."""
    points: list[Point] = [{}]
    for x, span in goal.ranges:
        ends = [span.low] * span.has_low + [span.high] * span.has_high
        points = [
            {**point, x: value}
            for point in points[:100]
            for value in dict.fromkeys(
                [*point.values(), *(e.xreplace(point) for e in ends), *_SIMPLE]
            )
            if value.is_Rational and _seems_within(value, span.low, span.high, point)
        ]
    yield from points


def _seems_within(value: Expr, low: Expr, high: Expr, point: Point) -> bool:
    low, high = low.xreplace(point), high.xreplace(point)
    return not (low.is_Rational and value < low) and not (high.is_Rational and value > high)


def _far(goal: Goal) -> Iterator[Point]:
    """Each variable in the middle of its range, or very close to either end."""
    if any(end.atoms(sympy.Pow, sympy.Function) for _, s in goal.ranges for end in finite_ends(s)):
        return  # sympy would work out such an end exactly.
    for far, sides in product(_FAR, islice(product((1, -1, 0), repeat=len(goal.domain)), 27)):
        point: Point = {}
        for (x, span), side in zip(goal.ranges, sides, strict=True):
            low, high, step = span.low.xreplace(point), span.high.xreplace(point), far**side
            if low == -oo:
                value = side * far if high == oo else high - step
            else:
                value = low + (step if high == oo else (high - low) * step / (1 + step))
            point[x] = sympy.floor(value) if span.whole and value.is_Rational else value
        if all(value.is_Rational for value in point.values()):
            yield point
