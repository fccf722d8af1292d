"""Inputs with their enclosures, for testing an implementation in any language."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import islice
from random import Random
from typing import Any

from certified.core.exact.bound import read_digits
from certified.core.exact.precision import first_bits
from certified.core.exact.rounding import exact_text, to_text
from certified.crosschecking.axes import Where
from certified.crosschecking.space import explore, space_of
from certified.crosschecking.targets import TINY, Case, Target
from certified.errors import InputError
from certified.system.caller import option
from certified.system.progress import track

MAX_COUNT = 10**6
MAX_DIGITS = 1000
MAX_MINUTES = 10


def vectors(
    target: Target, count: int, digits: int, seed: int, where: Where
) -> list[dict[str, Any]]:
    """Every input is a float written out in full, so it is the same read as decimal or binary."""
    if not 1 <= count <= MAX_COUNT:
        raise InputError(f"{option('count')} must be from 1 to {MAX_COUNT:,}, not {count}")
    read_digits(digits, MAX_DIGITS)
    cases = _affordable(
        target, islice(explore(space_of(target, where), Random(seed)), count), digits
    )
    rows = []
    with track("Enclosing values", count) as advance:
        for case in cases:
            pairs = zip(target.inputs, case, strict=True)
            row = {item.name: _in_full(value) for item, value in pairs}
            row["lower"], row["upper"] = _ends(target.enclosure(target.exact(case), digits), digits)
            rows.append(row)
            advance(1)
    if not rows:
        raise InputError(f"no valid input of {target.name} was found in those ranges")
    return rows


def _affordable(target: Target, cases: Iterable[Case], digits: int) -> list[Case]:
    taken: list[Case] = []
    bits, seconds = first_bits(digits), 0.0
    for case in cases:
        seconds += target.effort(target.exact(case))(bits)
        if seconds > 60 * MAX_MINUTES:
            raise InputError(
                f"at {digits} digits, more than {len(taken):,} of these inputs would pass the "
                f"limit of about {MAX_MINUTES} minutes of work; lower {option('digits')} or "
                f"{option('count')}, or narrow the counts with {option('where')}"
            )
        taken.append(case)
    return taken


def _in_full(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_in_full, value))
    return value if isinstance(value, int) else exact_text(Fraction(value))


def _ends(enclosure: tuple[Fraction, Fraction] | None, digits: int) -> tuple[str, str]:
    if enclosure is None:
        return "inf", "inf"
    lower, upper = enclosure
    return to_text(0 if lower == TINY else lower, digits, "lower"), to_text(upper, digits, "upper")
