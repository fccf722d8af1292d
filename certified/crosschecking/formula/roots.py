"""Enclosing the root of a monotone equation. Guesses choose the points, and only signs decide."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from flint import arb, ctx

from certified.core.exact.precision import goal_bits
from certified.errors import InputError
from certified.lemmas.verdict import UndecidedError

# A place t is about exp(−|t|) from a finite end, so this is closer than 1e-1000.
_FURTHEST = 4096
_FIRST_PLACES = (-3, 0, 3)


@dataclass(frozen=True)
class Span:
    """The unknown's range, with None for no end. Every real number is a place within it."""

    low: arb | None
    high: arb | None

    def at(self, place: arb) -> arb:
        if self.low is None:
            return place.sinh() if self.high is None else self.high - (-place).exp()
        if self.high is None:
            return self.low + place.exp()
        inset = (self.high - self.low) / (1 + abs(place).exp())
        return self.low + inset if place < 0 else self.high - inset

    def has(self, x: arb) -> bool:
        return (self.low is None or x > self.low) and (self.high is None or x < self.high)


@dataclass(frozen=True)
class _Probe:
    place: arb
    x: arb
    gap: arb


def root(gap: Callable[[arb], arb], span: Span) -> arb:
    """A ball around the x at which `gap` changes sign, or else the end at which it is nearest 0.

    It is wide if the precision is too low. Raises UndecidedError if there is no ball at all.
    """
    if span.low is not None and span.high is not None and span.low.overlaps(span.high):
        return span.low.union(span.high)
    seen: list[_Probe] = []

    def probe(place: arb) -> _Probe:
        x = span.at(place).mid()
        if not span.has(x):
            raise UndecidedError("the point is too near an end")
        seen.append(_Probe(place, x, gap(x)))
        return seen[-1]

    for place in _FIRST_PLACES:
        probe(arb(place))
    for reach in (8, 64, _FURTHEST):
        for place in () if _direction(seen) else (-reach, reach):
            with suppress(UndecidedError):
                probe(arb(place))
    if not (direction := _direction(seen)):
        raise UndecidedError("the equation does not move with its unknown")
    if any(item.x.is_zero() and item.gap.is_zero() for item in seen):
        return arb(0)  # No bracket has any relative accuracy there.
    found = _search(probe, seen, span, direction)
    _direction(seen)
    return found


def _direction(seen: list[_Probe]) -> int:
    """1 if the gap is proved to rise somewhere, and −1 if it is proved to fall."""
    gaps = [item.gap for item in sorted(seen, key=_x)]
    least, most, moves = gaps[0].upper(), gaps[0].lower(), set()
    for gap in gaps[1:]:
        moves |= {int(gap > least), -int(gap < most)}
        least, most = min(least, gap.upper()), max(most, gap.lower())
    if moves >= {1, -1}:
        raise InputError("the equation is not monotone in its unknown; narrow the unknown's range")
    return sum(moves)


def _search(probe: Callable[[arb], _Probe], seen: list[_Probe], span: Span, direction: int) -> arb:
    def bracket() -> tuple[_Probe | None, _Probe | None]:
        below = (item for item in seen if direction * item.gap < 0)
        above = (item for item in seen if direction * item.gap > 0)
        return max(below, key=_x, default=None), min(above, key=_x, default=None)

    reach = 6
    with suppress(UndecidedError):
        while reach < 2 * _FURTHEST and not all(pair := bracket()):
            probe(arb(reach if pair[0] else -reach))
            reach *= 2
    low, high = bracket()
    if low and high:
        return _narrowed(probe, low, high, direction)
    nearest, end = (low, span.high) if low else (high, span.low)
    if nearest is None or end is None:
        raise UndecidedError("the equation has no root within reach")
    return nearest.x.union(end)


def _x(item: _Probe) -> arb:
    return item.x


def _narrowed(probe: Callable[[arb], _Probe], low: _Probe, high: _Probe, direction: int) -> arb:
    """By secants, with a bisection whenever three of them have not halved the step."""
    older, newer = low, high
    steps = [high.place - low.place] * 3
    for _ in range(2 * ctx.prec):
        if low.x.union(high.x).rel_accuracy_bits() >= goal_bits():
            break
        slope = (newer.gap.mid() - older.gap.mid()) / (newer.place - older.place)
        place = (newer.place - newer.gap.mid() / slope).mid()
        step = abs(place - newer.place)
        if not (low.place < place < high.place and 2 * step < steps[-3]):
            place, step = ((low.place + high.place) / 2).mid(), (high.place - low.place) / 2
        steps.append(step)
        older, newer = newer, probe(place)
        nudge = arb((1, -goal_bits() - 4))
        done = newer.gap.contains(0) or step < nudge.sqrt() * nudge.root(8)
        # Secants close in from one side, so the other needs a point of its own.
        for item in [newer, *(probe(place + way * nudge) for way in (-1, 1) if done)]:
            if direction * item.gap < 0 and item.x > low.x:
                low = item
            elif direction * item.gap > 0 and item.x < high.x:
                high = item
        if newer.gap.contains(0):
            break
    return low.x.union(high.x)
