"""Proving an inequality on a box by covering it with Arb balls."""

from collections import deque

from flint import arb, fmpq
from sympy import Expr, Rational

from certified.core.exact.precision import working_precision
from certified.lemmas.balls import BITS, enclose, sign_of_ball
from certified.lemmas.domain import Domain
from certified.lemmas.points import Point, signs_at
from certified.lemmas.signs import ANY, Signs
from certified.lemmas.verdict import UndecidedError

_MOST_BOXES = 5000
_Box = list[tuple[fmpq, fmpq]]


def is_box(domain: Domain) -> bool:
    return all(span.low.is_Rational and span.high.is_Rational for span in domain.values())


def cover(left: Expr, right: Expr, allowed: Signs, domain: Domain) -> Point | None:
    """None if right − left has an allowed sign on the whole box, or else a point where it has not.

    Raises if neither is found.
    """
    spans = domain.values()
    boxes = deque([[(fmpq(s.low.p, s.low.q), fmpq(s.high.p, s.high.q)) for s in spans]])
    for _ in range(_MOST_BOXES):
        if not boxes:
            return None
        box = boxes.popleft()
        known = _signs_on(left, right, domain, box)
        if known <= allowed:
            continue
        widths = [high - low for low, high in box]
        middle = [
            fmpq(((low + high) / 2).floor()) if span.whole else (low + high) / 2
            for (low, high), span in zip(box, spans, strict=True)
        ]
        if not known & allowed:
            point = {x: Rational(int(v.p), int(v.q)) for x, v in zip(domain, middle, strict=True)}
            if not signs_at(left, right, point) & allowed:
                return point
        if not any(widths):
            break
        side = widths.index(max(widths))
        (low, high), cut = box[side], middle[side]
        for half in ((low, cut), (cut + 1 if list(spans)[side].whole else cut, high)):
            boxes.append([*box[:side], half, *box[side + 1 :]])
    raise UndecidedError("no covering was found")


def _signs_on(left: Expr, right: Expr, domain: Domain, box: _Box) -> Signs:
    with working_precision(BITS):
        balls = {x: arb(low).union(arb(high)) for x, (low, high) in zip(domain, box, strict=True)}
        try:
            return sign_of_ball(enclose(right, balls) - enclose(left, balls))
        except UndecidedError:
            return ANY
