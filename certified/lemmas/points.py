"""Exact points of a domain, and the search among them for one where a claim fails."""

import random
from collections.abc import Iterator, Mapping

import sympy
from flint import fmpq
from sympy import Expr, Rational, Symbol, oo
from sympy.core.function import AppliedUndef

from certified.core.exact.precision import working_precision
from certified.lemmas.balls import BITS, Number, number, sign_of_ball
from certified.lemmas.cells import cells
from certified.lemmas.domain import Domain, Range
from certified.lemmas.signs import ANY, NOT_NEGATIVE, POSITIVE, Signs
from certified.lemmas.verdict import UndecidedError

Point = dict[Symbol, Expr]

_TRIES = 300
_MORE_BITS = 2048
_NEAR = [Rational(1, 2**bits) for bits in (5, 10, 20)]
_SHARES = [Rational(i, 16) for i in range(17)] + _NEAR + [1 - share for share in _NEAR]
_WHOLE_STEPS = [0, 1, 2, 3, 4, 5, 8, 16, 40]
_STEPS = [*_WHOLE_STEPS, 1000, 10**6, Rational(1, 2), Rational(3, 2), Rational(1, 4), *_NEAR]


def points_of(domain: Domain) -> Iterator[Point]:
    """Distinct rational points that are proved to lie in the domain, the same on every run."""
    generator = random.Random(0)
    seen = set()
    for _ in range(_TRIES):
        point: Point = {}
        for variable, span in domain.items():
            value = _pick(span, point, generator)
            if value is None:
                break
            point[variable] = value
        else:
            if tuple(point.values()) not in seen:
                seen.add(tuple(point.values()))
                yield point


def signs_at(left: Expr, right: Expr, point: Mapping[Symbol, Expr], bits: int = BITS) -> Signs:
    """The possible signs of right − left; all three if a side may be undefined."""
    try:
        with working_precision(bits):
            balls = _balls(point)
            known = sign_of_ball(number(right, balls) - number(left, balls))
    except UndecidedError:
        return ANY
    if known == ANY and left.is_Rational and right.is_Rational:
        return frozenset({int(sympy.sign(right - left))})
    return known


def exact_signs_at(left: Expr, right: Expr, point: Point) -> Signs:
    """As `signs_at`, but a tie is put to exact algebra. Raises if a side may be undefined."""
    known = signs_at(left, right, point)
    if len(known) == 1:
        return known
    (cell,) = cells({x: Range(at, at, True, True, at.is_Integer) for x, at in point.items()})
    return known & cell.algebra.sign(cell.value(right) - cell.value(left))


def check_defined_at(expression: Expr, point: Point) -> None:
    with working_precision(BITS):
        number(expression, _balls(point))


def is_witness(left: Expr, right: Expr, allowed: Signs, domain: Domain, point: Point) -> bool:
    """Whether `point` is in the domain, both sides are defined there, and the claim fails."""
    if list(point) != list(domain):
        return False
    try:
        for x, span in domain.items():
            if not _is_within(point[x], span, point):
                return False
        known = signs_at(left, right, point)
        if len(known) > 1 and not (left.has(sympy.Sum) or right.has(sympy.Sum)):
            known = signs_at(left, right, point, _MORE_BITS)
        # Equality refutes only a strict claim, and only algebra can show it.
        is_short = all(max(abs(value.p), value.q) < 2**16 for value in point.values())
        if len(known) > 1 and allowed == POSITIVE and is_short:
            known = exact_signs_at(left, right, point)
        return not known & allowed
    except UndecidedError:
        return False


def find_witness(left: Expr, right: Expr, allowed: Signs, domain: Domain) -> Point | None:
    """A point where both sides are defined and right − left surely has no allowed sign."""
    calls = sorted(left.atoms(AppliedUndef) | right.atoms(AppliedUndef), key=str)
    arity = {call.func: len(call.args) for call in calls}
    if any(len(call.args) != arity[call.func] for call in calls):
        return None
    samples = {function: _sample_function(i, arity[function]) for i, function in enumerate(arity)}
    for function, sample in samples.items():
        left, right = left.replace(function, sample), right.replace(function, sample)
    for point in points_of(domain):
        if not signs_at(left, right, point) & allowed:
            return point | samples
    return None


def _sample_function(place: int, arguments: int) -> Expr:
    """A positive function, which suits every declaration that the kit accepts."""
    names = sympy.symbols(f"x:{arguments}")
    body = Rational(1, place + 2) + sum((x + place + i) ** 2 / 8 for i, x in enumerate(names))
    return sympy.Lambda(names, body)


def _balls(point: Mapping[Symbol, Expr]) -> dict[Symbol, Number]:
    return {variable: number(value, {}) for variable, value in point.items()}


def _pick(span: Range, point: Point, generator: random.Random) -> Expr | None:
    try:
        low, high = (_near(end, point) for end in (span.low, span.high))
    except UndecidedError:
        return None
    step = sympy.S(generator.choice(_WHOLE_STEPS if span.whole else _STEPS))
    if low == -oo:
        value = step * generator.choice([-1, 1]) if high == oo else high - step
    else:
        value = low + (step if high == oo else (high - low) * generator.choice(_SHARES))
    if span.whole:
        value = sympy.floor(value)
    return value if _is_within(value, span, point) else None


def _is_within(value: Expr, span: Range, point: Point) -> bool:
    if not (value.is_Integer if span.whole else value.is_Rational):
        return False
    for end, side, included in ((span.low, 1, span.has_low), (span.high, -1, span.has_high)):
        if end not in (oo, -oo):
            room = signs_at(end, value, point) if side > 0 else signs_at(value, end, point)
            if not room <= (NOT_NEGATIVE if included else POSITIVE):
                return False
    return True


def _near(end: Expr, point: Point) -> Expr:
    """The end of a range if it is rational or infinite, and otherwise a rational close to it."""
    if end in (oo, -oo):
        return end
    with working_precision(BITS):
        value = number(end, _balls(point))
        if isinstance(value, fmpq):
            return Rational(int(value.p), int(value.q))
        ball = value
        if not abs(ball) < 2**BITS:
            raise UndecidedError("the end of a range is too large")
        return Rational(int((ball * 2**40).mid().floor().unique_fmpz() or 0), 2**40)
