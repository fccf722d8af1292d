"""Random claims, with each verdict checked by an evaluator that shares no code with the kit."""

import random
from collections import Counter

import mpmath
import sympy
from sympy import Abs, Max, Min, Rational, S, Sum, cosh, erf, exp, gamma, log, oo, sqrt, tanh

from certified.lemmas import identity, induction, inequality, integers, reals, xlogx
from tests.proofs.literature import TRUE

x, y, n, k = sympy.symbols("x y n k")
ENDS = [-oo, S(-2), S(-1), S(0), S(0), S.Half, S(1), S(1), S(2), oo]
GRID = sorted({Rational(a, b) for a in range(-4, 5) for b in (1, 2, 3)} | {S(-9), S(9)})
STEPS = [S(10) ** power for power in (-30, -9, -4, -2, -1, 0, 1, 2, 6, 20)]
SECONDS = 0.3
TOTAL = ("sinh", "cosh", "tanh", "erf", "erfc", "sin", "cos", "atan")
NOISE = mpmath.mpf(10) ** -40


class UndefinedError(Exception):
    pass


def value(expression, point):
    """In mpmath, with the real domain of each function enforced."""
    if expression.is_Symbol:
        return value(point[expression], {})
    if expression.is_Rational:
        return mpmath.mpf(expression.p) / expression.q
    if expression.is_NumberSymbol:
        return +{sympy.E: mpmath.e, sympy.pi: mpmath.pi, sympy.EulerGamma: mpmath.euler}[expression]
    if isinstance(expression, Sum):
        ((index, first, last),) = expression.limits
        places = range(int(value(first, point)), int(value(last, point)) + 1)
        if places.stop - places.start > 300:
            raise OverflowError
        return mpmath.fsum(value(expression.function, point | {index: S(i)}) for i in places)
    parts = [value(part, point) for part in expression.args]
    if expression.is_Add:
        total = mpmath.fsum(parts)
        return total if abs(total) > NOISE**7 * max(map(abs, parts)) else mpmath.mpf(0)
    if expression.is_Mul:
        return mpmath.fprod(parts)
    if any(abs(part) > 10**30 for part in parts):
        raise OverflowError
    match expression.func, parts:
        case sympy.Pow, [a, b] if a > 0 or (a == 0 and b >= 0) or (a < 0 and mpmath.isint(b)):
            return a**b
        case sympy.exp, [a]:
            return mpmath.exp(a)
        case sympy.log, [a] if a > 0:
            return mpmath.log(a)
        case sympy.gamma, [a] if a > 0:
            return mpmath.gamma(a)
        case sympy.factorial, [a] if a > -1:
            return mpmath.factorial(a)
        case sympy.binomial, [a, b] if a > -1 and -1 < b < a + 1:
            return mpmath.binomial(a, b)
        case sympy.harmonic, [a] if a > -1:
            return mpmath.harmonic(a)
        case sympy.Abs, [a]:
            return abs(a)
        case sympy.Max | sympy.Min, _:
            return max(parts) if expression.func == Max else min(parts)
        case function, [a] if function.__name__ in TOTAL:
            return getattr(mpmath, function.__name__)(a)
        case function, [a] if function is xlogx and a >= 0:
            return a * mpmath.log(a) if a else a
    raise UndefinedError(expression)


def inside(span, place, point):
    low, high = span.low.xreplace(point), span.high.xreplace(point)
    above = place > low or (span.has_low and place == low)
    below = place < high or (span.has_high and place == high)
    return bool(above and below) and (place.is_Integer or not span.whole)


def random_point(rng, domain):
    """Small fractions, ends and ties, and points at every distance from those; or None."""
    point = {}
    for variable, span in domain.items():
        ends = [end.xreplace(point) for end in (span.low, span.high)]
        ends = [
            end if end.is_Rational else Rational(str(end.n(20))) for end in ends if end.is_finite
        ]
        for _ in range(30):
            place = rng.choice([rng.choice(GRID), rng.choice([S(0), S(1), *ends, *point.values()])])
            if len(ends) == 2 and rng.random() < 0.4:
                place = ends[0] + (ends[1] - ends[0]) * Rational(rng.randrange(61), 60)
            elif rng.random() < 0.5:
                place += rng.choice(STEPS) * rng.choice([-3, -1, 1, 3])
            if inside(span, place, point):
                point[variable] = place
                break
        else:
            return None
    return point


def random_expression(rng, leaves, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice([*leaves, *leaves, S(1), S(2), S(-1), S.Half])
    a, b = (random_expression(rng, leaves, depth - 1) for _ in range(2))
    leaf = rng.choice(leaves)
    if not all(part.free_symbols or part.is_real for part in (a, b)) or (a + b).has(
        S.NaN, sympy.zoo
    ):
        return leaf
    return rng.choice(
        [
            *(lambda: a + b, lambda: a - b, lambda: a * b, lambda: a / b, lambda: a**2),
            *(lambda: a - leaf, lambda: sqrt(a), lambda: sqrt(sympy.expand(a**2))),
            *(lambda: log(a), lambda: exp(a), lambda: a**leaf, lambda: xlogx(a)),
            *(lambda: Abs(a - leaf), lambda: Max(a, b), lambda: Min(a, leaf), lambda: cosh(a)),
            lambda: gamma(leaf + rng.choice([-1, 0, 1, 2])) * a,
        ]
    )()


def random_range(rng, extra=()):
    low, high = sorted(rng.sample(ENDS, 2))
    if extra and rng.random() < 0.4:
        low, high = rng.choice([(extra[0], high), (low, extra[0])])
    return reals(low, high, rng.choice(["[]", "()", "[)", "(]"]))


def careless_rewrite(rng, expression):
    """Equal to `expression` for positive arguments, and often not otherwise."""
    return rng.choice(
        [
            lambda: sympy.expand(expression, force=True),
            lambda: sympy.powdenest(sympy.factor(expression, deep=True), force=True),
            lambda: sympy.logcombine(expression, force=True),
            lambda: sympy.together(expression),
        ]
    )()


def positive_expression(rng, depth):
    if depth == 0:
        return rng.choice([x, x, y, S(2), S(3)])
    a, b = positive_expression(rng, depth - 1), positive_expression(rng, rng.randrange(depth))
    return rng.choice([a + b, a * b, a / b, sqrt(a), sqrt(a + b), log(1 + a), exp(-a), a**b])


def near_miss(rng):
    """Two well-defined sides that differ in one leaf, so that the signs are hard to tell."""
    domain = {x: reals(rng.choice([0, 1]), rng.choice([2, oo]), "(]")}
    domain[y] = reals(rng.choice([0, 1, x]), oo, "()")
    left = right = positive_expression(rng, rng.choice([2, 3]))
    while right == left and left.free_symbols:
        leaf = rng.choice([x, y, S(2), S(3)])
        right = left.xreplace({leaf: rng.choice([x, y, x + 1, 2 * y, S(4)])})
    left, right = rng.sample([left, right], 2)
    strict = rng.random() < 0.3
    return decided(left, right, domain, strict)


def decided(left, right, domain, strict=False):
    verdict = inequality(left, right, domain, strict=strict, seconds=SECONDS)
    return left, "<" if strict else "<=", right, domain, verdict


def smooth_expression(rng, leaves):
    u = rng.choice([x, x, x**2, -x, 2 * x, x / 2, x * leaves[-1], x + leaves[-1]])
    functions = [exp(u), log(1 + u), sqrt(1 + u), 1 / (1 + u), cosh(u), tanh(u), erf(u), u**2, u**3]
    functions += [log(1 + exp(u)), (1 + u) * log(1 + u), sympy.sin(u), sympy.atan(u)]
    return rng.choice([*functions, (1 + x) ** leaves[-1]])


def touching(rng):
    """A function against its Taylor polynomial, so that the gap is 0 at a point."""
    domain = {y: random_range(rng)} if rng.random() < 0.3 else {}
    domain[x] = random_range(rng, list(domain))
    first, second = (smooth_expression(rng, list(domain)[::-1]) for _ in range(2))
    f = rng.choice([first, first + second, first - second, first * second])
    at, order = rng.choice([0, 0, 0, 1]), rng.choice([0, 1, 1, 2, 3])
    near = sum(
        f.diff(x, i).subs(x, at) * (x - at) ** i / sympy.factorial(i) for i in range(order + 1)
    )
    near += rng.choice([0, 0, 1, -1]) * rng.choice([1, S.Half, STEPS[2]]) * (x - at) ** (order + 1)
    if near.has(S.NaN, sympy.zoo, sympy.I, oo, -oo):
        return touching(rng)
    return decided(*rng.sample([f, near], 2), domain, rng.random() < 0.2)


def altered(rng):
    """A true inequality with one small change, which may or may not make it false."""
    left, right, domain, *strict = TRUE[rng.choice(sorted(TRUE))]
    sides, domain, side = [S(left), S(right)], dict(domain), rng.randrange(2)
    small = rng.choice(STEPS[:5]) * rng.choice([-1, 1])
    variable = rng.choice(list(domain))
    span = domain[variable]
    numbers = sorted(sides[side].atoms(Rational))
    match rng.randrange(6):
        case 0:
            sides[side] += small * rng.choice([1, variable, variable**2])
        case 1:
            sides[side] *= 1 + small
        case 2 if numbers and not sides[side].has(Sum):
            number = rng.choice(numbers)
            sides[side] = sides[side].xreplace(
                {number: number + rng.choice([1, STEPS[3], -STEPS[3]])}
            )
        case 3:
            low, high = (rng.choice([0, 1, 1 if span.whole else abs(small)]) for _ in range(2))
            domain[variable] = (integers if span.whole else reals)(span.low - low, span.high + high)
        case 4 if not span.whole:
            domain[variable] = reals(span.low, span.high)
        case _:
            strict = [True]
    return decided(*sides, domain, bool(strict))


def random_claim(rng):
    """The two sides, the relation, the domain and the kit's verdict."""
    domain = {x: random_range(rng)}
    if rng.random() < 0.4:
        domain[y] = random_range(rng, [x])
    right = random_expression(rng, list(domain), rng.choice([2, 2, 3]))
    if right.has(S.NaN, S.ComplexInfinity, sympy.I, sympy.AccumBounds, oo, -oo):
        return random_claim(rng)
    rule = rng.choice(["identity", "signs", "derivative", "induction"])
    if rule == "identity":
        left = careless_rewrite(rng, right)
        return left, "=", right, domain, identity(left, right, domain)
    if rule == "signs":
        return decided(rng.choice([S(0), S(0), S(1), x]), right, domain, rng.random() < 0.4)
    if rule == "derivative":
        along = list(domain)[-1]
        span = domain[along]
        start = rng.choice(
            [end for end in (span.low, span.high, S(0), S(1)) if end not in (oo, -oo)]
        )
        try:
            left = right.subs(along, start)
        except ValueError:  # sympy refuses a Max of what is undefined.
            return random_claim(rng)
        return left, "<=", right, domain, inequality(left, right, domain, along=along, start=start)
    domain = {x: domain[x], n: integers(rng.choice([0, 1]), rng.choice([3, 9]))}
    right = Sum(random_expression(rng, [x, k], 2), (k, 1, n))
    left = rng.choice([S(0), n, n * x])
    if rng.random() < 0.5:
        return decided(left, right, domain | {n: integers(domain[n].low)})
    factor = rng.choice([1, 1, 2, x])
    return left, "<=", right, domain, induction(left, "<=", right, domain, on=n, factor=factor)


def judge(rng, claim, points):
    """Fails if mpmath, at 300 digits, contradicts the verdict."""
    left, relation, right, domain, verdict = claim
    places = [random_point(rng, domain) for _ in range(points if verdict else 0)]
    for point in [verdict.witness] if verdict.status == "refuted" else filter(None, places):
        assert all(inside(domain[v], point[v], point) for v in domain), claim
        try:
            with mpmath.workdps(300):
                sides = value(left, point), value(right, point)
                gap, noise = sides[1] - sides[0], NOISE**4 * max(1, *map(abs, sides))
        except OverflowError:
            continue
        except UndefinedError:
            raise AssertionError(f"{claim} is undefined at {point}") from None
        if not verdict:
            assert gap != 0 if relation == "=" else gap <= noise, claim
        elif relation == "<" and gap == 0:
            # Rounding also gives 0, but not at a point that is short to write.
            assert any(max(abs(v.p), v.q) > 20 for v in point.values()), (claim, point)
        else:
            assert abs(gap) <= noise if relation == "=" else gap >= -noise, (claim, point)


def check_claims(make_claim, seeds, points=40):
    statuses = Counter()
    for seed in seeds:
        rng = random.Random(seed)
        claim = make_claim(rng)
        statuses[claim[-1].status] += 1
        judge(rng, claim, points)
    return statuses
