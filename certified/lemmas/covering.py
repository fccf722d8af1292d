"""Proving an inequality on a box by covering it with Arb balls."""

from collections import deque
from contextlib import suppress

import sympy
from flint import arb, fmpq
from sympy import Expr, Rational, Symbol

from certified.core.exact.precision import working_precision
from certified.lemmas.balls import BITS, enclose, sign_of_ball
from certified.lemmas.clock import check_time
from certified.lemmas.domain import Domain
from certified.lemmas.functions import xlogx
from certified.lemmas.points import Point, is_witness
from certified.lemmas.signs import ANY, Signs
from certified.lemmas.verdict import UndecidedError

_MOST_BOXES = 5000
# Slopes are worth their cost only if so many plain balls have not been enough.
_PLAIN_BOXES = 30
_SMOOTH: tuple[type, ...] = (
    sympy.exp,
    sympy.log,
    sympy.erf,
    sympy.erfc,
    sympy.sin,
    sympy.cos,
    sympy.atan,
    xlogx,
)
_SMOOTH += (sympy.sinh, sympy.cosh, sympy.tanh)
_Box = list[tuple[fmpq, fmpq]]


def is_box(domain: Domain) -> bool:
    return all(span.low.is_Rational and span.high.is_Rational for span in domain.values())


def cover(left: Expr, right: Expr, allowed: Signs, domain: Domain) -> Point | None:
    """None if right − left has an allowed sign on the whole box, or else a point where it has not.

    Raises if neither is found.
    """
    spans = domain.values()
    boxes = deque([[(fmpq(s.low.p, s.low.q), fmpq(s.high.p, s.high.q)) for s in spans]])
    slopes: dict[Symbol, Expr] = {}
    for count in range(_MOST_BOXES):
        if not boxes:
            return None
        check_time()
        box = boxes.popleft()
        if count == _PLAIN_BOXES:
            slopes = _slopes(right - left, domain)
        known = _signs_on(left, right, domain, box, slopes)
        if known <= allowed:
            continue
        widths = [high - low for low, high in box]
        middle = [
            fmpq(((low + high) / 2).floor()) if span.whole else (low + high) / 2
            for (low, high), span in zip(box, spans, strict=True)
        ]
        if not known & allowed:
            point = {x: Rational(int(v.p), int(v.q)) for x, v in zip(domain, middle, strict=True)}
            if is_witness(left, right, allowed, domain, point):
                return point
        # A box this narrow is around a pole or a zero, and no half of it will do better.
        if max(widths, default=0) * 2**BITS < 1:
            break
        side = widths.index(max(widths))
        (low, high), cut = box[side], middle[side]
        for half in ((low, cut), (cut + 1 if list(spans)[side].whole else cut, high)):
            boxes.append([*box[:side], half, *box[side + 1 :]])
    raise UndecidedError("no covering was found")


def _slopes(gap: Expr, domain: Domain) -> dict[Symbol, Expr]:
    """Empty unless the gap is smooth on every box on which Arb can enclose it."""
    calls = gap.atoms(sympy.Function, sympy.Max, sympy.Min, sympy.Sum)
    if not all(isinstance(call, _SMOOTH) for call in calls):
        return {}
    return {x: gap.diff(x) for x, span in domain.items() if not span.whole}


def _signs_on(
    left: Expr, right: Expr, domain: Domain, box: _Box, slopes: dict[Symbol, Expr]
) -> Signs:
    with working_precision(BITS):
        balls = {x: arb(low).union(arb(high)) for x, (low, high) in zip(domain, box, strict=True)}
        known = ANY
        with suppress(UndecidedError):
            known = sign_of_ball(enclose(right, balls) - enclose(left, balls))
            if slopes and len(known) > 1:
                # The mean value theorem, from the middle of the box.
                middle = balls | {x: balls[x].mid() for x in slopes}
                gap = enclose(right, middle) - enclose(left, middle)
                for x, slope in slopes.items():
                    gap += enclose(slope, balls) * (balls[x] - middle[x])
                known &= sign_of_ball(gap)
        return known
