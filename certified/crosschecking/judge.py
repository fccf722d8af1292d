"""Which side of the truth a value is on, and how far from it."""

import math
import re
import sys
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Any

from certified.core.exact.numbers import shown
from certified.core.exact.rounding import exact_text
from certified.crosschecking.targets import TINY, Case, Target
from certified.errors import InputError

_SHOWN = 200

# A finite number, exactly, or ±inf.
Value = Fraction | float

ROUNDING = 1e-12
LOOSE = 1e-3
# An error within either of these changes no figure that a paper would print.
SLIGHT_ABSOLUTE, SLIGHT_RELATIVE = 1e-9, 1e-6
# Padding a result by up to this many times the target's noise, about 1e-9, is not called loose.
_PADDING = 2**20
# A value that is still inside the enclosure at the last of these counts as equal to the truth.
DIGITS = (22, 80, 400)


class Kind(StrEnum):
    SAFE = "safe"
    LOOSE = "loose"
    ROUNDING = "rounding"
    UNSAFE = "unsafe"
    FAILED = "failed"


# What a reader is told, from the mildest. Programs see "slight" as a kind of "unsafe".
GRADES = {
    "safe": "safe",
    "loose": "needlessly loose",
    "rounding": "unsafe by rounding alone",
    "slight": "slightly unsafe",
    "unsafe": "materially unsafe",
    "failed": "failed",
}


@dataclass(frozen=True)
class Error:
    absolute: float = 0.0
    relative: float = 0.0
    ulps: float = 0.0


@dataclass(frozen=True)
class Finding:
    """`failure` says why there is no value, and `place` where a recorded case stands."""

    case: Case
    kind: Kind
    value: Value | None = None
    truth: Value | None = None
    error: Error = Error()
    failure: str = ""
    place: str = ""
    everyday: bool = False

    @property
    def unsafe(self) -> bool:
        return self.kind in (Kind.ROUNDING, Kind.UNSAFE)

    @property
    def grade(self) -> str:
        slight = self.error.absolute <= SLIGHT_ABSOLUTE or self.error.relative <= SLIGHT_RELATIVE
        return "slight" if slight and self.kind is Kind.UNSAFE else self.kind.value

    @property
    def rank(self) -> int:
        return list(GRADES).index(self.grade)


def judge(target: Target, case: Case, value: Value) -> Finding:
    values = target.exact(case)
    upward = target.side == "upper"
    if value == (-math.inf if upward else math.inf):
        return Finding(case, Kind.FAILED, failure=f"returned {value}")
    meant = _within_reach(target, value)
    for digits in DIGITS:
        enclosure = target.enclosure(values, digits)
        lower, upper = enclosure or (math.inf, math.inf)
        safe_end, unsafe_end = (upper, lower) if upward else (lower, upper)
        if meant == safe_end or not lower <= meant <= upper:
            break
    if meant == math.inf and lower > sys.float_info.max and upward:
        return Finding(case, Kind.SAFE, value, upper)
    unsafe = meant < unsafe_end if upward else meant > unsafe_end
    truth = unsafe_end if unsafe else safe_end
    error = Error() if lower <= meant <= upper else _error(meant, truth)
    if unsafe:
        slight = error.relative <= ROUNDING or error.absolute <= target.noise
        kind = Kind.ROUNDING if slight else Kind.UNSAFE
    else:
        loose = error.relative > LOOSE and error.absolute > _PADDING * target.noise
        kind = Kind.LOOSE if loose else Kind.SAFE
    return Finding(case, kind, value, truth, error)


def _within_reach(target: Target, value: Value) -> Value:
    """A bound of 1.3 on a probability says what 1 says, and is no looser."""
    if target.signed:
        return (TINY if value > 0 else -TINY) if value and -TINY < value < TINY else value
    if target.side == "lower":
        return Fraction(0) if value < TINY else value
    if target.ceiling is not None and value > target.ceiling:
        return Fraction(target.ceiling)
    return TINY if 0 < value < TINY else value


def _error(value: Value, truth: Value) -> Error:
    if isinstance(value, float) or isinstance(truth, float):
        return Error(math.inf, math.inf, math.inf)
    gap = abs(value - truth)
    ulp = Fraction(math.ulp(min(approximate(abs(truth)), sys.float_info.max)))
    return Error(
        approximate(gap),
        approximate(gap / abs(truth)) if truth else math.inf,
        approximate(gap / ulp),
    )


def approximate(value: Value) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


@dataclass(frozen=True)
class Tolerance:
    """How far on the unsafe side a value may be. `measure` is a field of `Error`, or "rounding"."""

    measure: str = "absolute"
    limit: float = 0.0

    @classmethod
    def read(cls, given: object) -> "Tolerance":
        text = str(given).strip().lower()
        if text == "rounding":
            return cls("rounding")
        parts = re.fullmatch(r"((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?) ?(rel|ulps?)?", text)
        if not parts or math.isinf(float(parts[1])):
            raise InputError(
                "tolerance must be an absolute error such as 1e-9, a relative one such as "
                f"1e-9rel, a count such as 4ulp, or the word rounding; not {shown(given)}"
            )
        measure = {None: "absolute", "rel": "relative"}.get(parts[2], "ulps")
        return cls(measure, float(parts[1]))

    def allows(self, finding: Finding) -> bool:
        if not finding.unsafe:
            return finding.kind is not Kind.FAILED
        if self.measure == "rounding":
            return finding.kind is Kind.ROUNDING
        return self.limit > 0 and self.size(finding) <= self.limit

    def size(self, finding: Finding) -> float:
        return float(getattr(finding.error, self.measure, finding.error.absolute))

    def __str__(self) -> str:
        if self.measure == "rounding":
            return self.measure
        return f"{self.limit:g}" + {"absolute": "", "relative": "rel", "ulps": "ulp"}[self.measure]


def inputs_text(target: Target, case: Case) -> str:
    pairs = zip(target.keywords, case, strict=True)
    texts = (f"{keyword}={plain(value)}".replace("'", "") for keyword, value in pairs)
    return ", ".join(x if len(x) <= _SHOWN else f"{x[:_SHOWN]}..." for x in texts)


def plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(plain, value))
    if isinstance(value, Fraction):
        return float(value) if approximate(value) == value else exact_text(value)
    return value
