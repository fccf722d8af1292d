"""Whether a function that fails one bound is safe by another, for the same quantity."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from certified.core.theorems.gaffke import GAFFKE
from certified.core.theorems.inputs import ERRORS, RISK, SAMPLES
from certified.core.theorems.theorem import FIXED_CLASSIFIER, Theorem
from certified.crosschecking.judge import Finding, Kind, Tolerance, judge
from certified.crosschecking.targets import TARGETS, Target
from certified.errors import CertifiedError

_GLANCE = 12


@dataclass(frozen=True)
class Alternative:
    """At no everyday input is the function unsafe by `name`, and at `exceptions` others it is."""

    name: str
    matches: bool
    exceptions: int
    needs_counts: bool

    def __str__(self) -> str:
        relation = "equals" if self.matches else "is on the safe side of"
        scope = "every everyday input" if self.exceptions else "every input that gave a value"
        return (
            f"It may be another bound: up to rounding it {relation} {self.name}, which is valid "
            f"for the same quantity{' if each loss is 0 or 1' * self.needs_counts}, at {scope}"
            + (f", but it is unsafe at {self.exceptions:,} of the others" * bool(self.exceptions))
            + "."
        )


def find_alternative(
    target: Target, findings: Sequence[Finding], tolerance: Tolerance, seconds: float
) -> Alternative | None:
    """The nearest such bound of the catalogue. One bound must serve at all the inputs."""
    answered = [item for item in findings if item.value is not None]
    faults = [item for item in answered if _is_fault(item) and not tolerance.allows(item)]
    if not faults:
        return None
    deadline = time.monotonic() + seconds
    faults.sort(key=lambda item: (not item.everyday, -item.error.absolute))
    # If only remote inputs fail, another bound has to explain those.
    required = [item for item in answered if item.everyday or not faults[0].everyday]
    glance = faults[:1] + required[:: math.ceil(len(required) / _GLANCE)]

    def judged(other: Target, among: Sequence[Finding]) -> Iterator[Finding]:
        for item in among:
            if time.monotonic() > deadline:
                raise TimeoutError
            yield _judge_by(other, target, item)

    def all_safe(other: Target, among: Sequence[Finding]) -> list[Finding]:
        safe = []
        for item in judged(other, among):
            if _is_fault(item):
                return []
            safe.append(item)
        return safe

    try:
        near = [(other, seen) for other in _rivals(target) if (seen := all_safe(other, glance))]
        near.sort(key=lambda pair: sum(item.error.absolute for item in pair[1]))
        for other, _ in near:
            if seen := all_safe(other, required):
                rest = [item for item in answered if faults[0].everyday and not item.everyday]
                others = list(judged(other, rest))
                exceptions = sum(_is_fault(item) for item in others)
                matches = all(map(_is_close, seen if exceptions else seen + others))
                counts = ERRORS in other.inputs and ERRORS not in target.inputs
                return Alternative(other.name, matches, exceptions, counts)
    except TimeoutError:
        pass
    return None


def _is_fault(finding: Finding) -> bool:
    return finding.kind in (Kind.UNSAFE, Kind.FAILED)


def _is_close(finding: Finding) -> bool:
    return finding.error.relative <= 1e-9 or finding.error.absolute <= 1e-15


def _rivals(target: Target) -> Iterator[Target]:
    if target.theorem is None:
        return
    # A parameter that may be tuned on the rows cannot stand for one that must be fixed before.
    known = {item.name for item in target.inputs if item not in target.theorem.free}
    if SAMPLES.name in known and known & {RISK.name, ERRORS.name}:
        known |= {RISK.name, ERRORS.name}
    for other in TARGETS.values():
        same = other.theorem and _quantity(other.theorem) == _quantity(target.theorem)
        if same and other.side == target.side and other.name != target.name:
            other = other.leaving(other.free)
            if {item.name for item in other.inputs} <= known:
                yield other


def _quantity(theorem: Theorem) -> str:
    """A classifier's error is the mean of a loss. A bound that counts errors says so itself."""
    return GAFFKE.bounds if theorem.bounds == FIXED_CLASSIFIER else theorem.bounds


def _judge_by(other: Target, target: Target, finding: Finding) -> Finding:
    values = {item.name: value for item, value in zip(target.inputs, finding.case, strict=True)}
    if ERRORS.name in values:
        values.setdefault(RISK.name, Fraction(values[ERRORS.name], values[SAMPLES.name]))
    elif ERRORS in other.inputs:
        # The float 0.1 is a little above a tenth, but 0.1 of 1,000 rows is 100.
        errors = Fraction(values[RISK.name]) * values[SAMPLES.name]
        values[ERRORS.name] = math.ceil(errors * (1 - Fraction(1, 2**52)))
    case = tuple(values[item.name] for item in other.inputs)
    pairs = zip(other.inputs, case, strict=True)
    try:
        if finding.value is not None and all(item.many or item.allows(x) for item, x in pairs):
            return judge(other, case, finding.value)
    except CertifiedError:
        pass
    return Finding(case, Kind.FAILED)
