"""What a cross-check found."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from certified.core.exact.rounding import Side, to_decimal
from certified.crosschecking.alternatives import Alternative
from certified.crosschecking.judge import (
    GRADES,
    Error,
    Finding,
    Kind,
    Tolerance,
    Value,
    approximate,
    inputs_text,
    plain,
)
from certified.crosschecking.page import render
from certified.crosschecking.targets import TARGETS, TINY, Target
from certified.system.caller import option
from certified.system.files import PathLike, write_atomically


@dataclass(frozen=True, repr=False)
class Crosscheck:
    """`str()` gives the summary, and `bool()` says whether the function passed.

    notes: remarks on the run, such as that a limit on time cut it short.
    """

    function: str
    against: str
    notes: tuple[str, ...]
    _findings: tuple[Finding, ...]
    _examples: tuple[tuple[Finding, str], ...]
    _tolerance: Tolerance
    _seed: int | None = None
    _ranges: tuple[str, ...] = ()
    _outline: Target | None = None
    _alternative: Alternative | None = None

    @property
    def tried(self) -> int:
        """How many inputs were judged."""
        return len(self._findings)

    @property
    def passed(self) -> bool:
        """Whether each gave a value, and none was unsafe beyond the tolerance."""
        return not self._not_allowed

    @property
    def counts(self) -> dict[str, int]:
        """How many cases are safe, loose, rounding (unsafe by that alone), unsafe and failed."""
        found = Counter(item.kind for item in self._findings)
        return {kind.value: found[kind] for kind in Kind}

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Crosscheck of {self.function} against {self.against}: {self._verdict}>"

    def __str__(self) -> str:
        counts = [f"  {GRADES[grade]:26}{count:>7,}" for grade, count in self._grades.items()]
        lines = [self._heading]
        for part in filter(None, (self._lead, counts)):
            lines += ["", *part]
        for _, title, details in self._blocks:
            lines += ["", title, *(f"  {label:11}{text}" for label, text in details)]
        if self.notes:
            lines += ["", *(f"Note: {note}" for note in self.notes)]
        return "\n".join([*lines, "", self._verdict])

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON. An infinite error is the string "inf"."""
        everyday = [item for item in self._findings if item.everyday]
        return {
            "function": self.function,
            "against": self.against,
            "side": self._target.side,
            "seed": self._seed,
            "where": list(self._ranges),
            "tolerance": str(self._tolerance),
            "passed": self.passed,
            "verdict": self._verdict,
            "tried": self.tried,
            "counts": self.counts,
            "worst": _worst_fields(self._findings),
            "everyday": {
                "tried": len(everyday),
                "counts": {kind.value: sum(x.kind is kind for x in everyday) for kind in Kind},
                "worst": _worst_fields(everyday),
            },
            "alternative": self._alternative and asdict(self._alternative),
            "examples": [self._example_fields(*example) for example in self._examples],
            "notes": list(self.notes),
        }

    def save_report(self, path: PathLike) -> None:
        """Write one self-contained HTML page, with a map of the error over the inputs."""
        page = render(self._target, self._findings, counts=self._grades, **self._words)
        write_atomically(path, page)

    @property
    def _words(self) -> dict[str, object]:
        words = {"heading": self._heading, "verdict": self._verdict, "lead": self._lead}
        return {"result": self, "examples": self._blocks, **words}

    @property
    def _blocks(self) -> list[tuple[str, str, list[tuple[str, str]]]]:
        """Each example's grade, title and details."""
        return [(x.grade, self._title(x), self._details(x, line)) for x, line in self._examples]

    @property
    def _target(self) -> Target:
        return self._outline or TARGETS[self.against]

    @cached_property
    def _not_allowed(self) -> list[Finding]:
        return [item for item in self._findings if not self._tolerance.allows(item)]

    @property
    def _grades(self) -> dict[str, int]:
        found = Counter(item.grade for item in self._findings)
        return {grade: found[grade] for grade in GRADES if found[grade] or grade != "slight"}

    @property
    def _lead(self) -> list[str]:
        """What a reviewer needs first, if anything is wrong."""
        if not any(item.unsafe or item.kind is Kind.FAILED for item in self._findings):
            return []
        everyday = [item for item in self._findings if item.everyday]
        others = [item for item in self._findings if not item.everyday]
        groups = {"everyday inputs": everyday, "other inputs": others}
        if not self._is_sorted:
            groups = {"inputs": everyday + others}
        lines = [
            f"On {len(group):,} {name.removesuffix('s' * (len(group) == 1))}: {_faults(group)}."
            for name, group in groups.items()
            if group
        ]
        return lines + ([str(self._alternative)] if self._alternative else [])

    @cached_property
    def _is_sorted(self) -> bool:
        """Whether everyday inputs are told from others. A table's rows are not."""
        return any(item.everyday and not item.place for item in self._findings)

    def _title(self, finding: Finding) -> str:
        title = GRADES[finding.grade].capitalize()
        if self._is_sorted and finding.kind is not Kind.LOOSE:
            title += ", on an everyday input" if finding.everyday else ", on an unusual input"
        return title

    @property
    def _unsafe_words(self) -> str:
        side = "below" if self._target.side == "upper" else "above"
        return f"a value {side} the truth is unsafe"

    @property
    def _heading(self) -> str:
        settings = [] if self._seed is None else [f"seed {self._seed}"]
        return f"{self.function} against {self.against}, where {self._unsafe_words}" + (
            f" ({', '.join([*settings, *self._ranges])})" if settings or self._ranges else ""
        )

    @property
    def _verdict(self) -> str:
        tried = f"{self.tried:,} {'input' if self.tried == 1 else 'inputs'}"
        lenient = str(self._tolerance) != "0"
        unsafe = f"unsafe beyond the tolerance ({self._tolerance})" if lenient else "unsafe"
        if self.passed:
            return f"PASSED: {tried} tried, and none was {unsafe}. This is not a proof."
        rejected, advice = self._not_allowed, ""
        if all(item.grade == "rounding" for item in rejected):
            advice = f" That is by rounding alone, which {option('tolerance', 'rounding')} allows."
        elif all(item.unsafe and item.error.absolute < 1e-15 for item in rejected):
            advice = f" Each error is below 1e-15, which {option('tolerance', '1e-15')} allows."
        found = f"{len(rejected):,} of {tried} gave no value or one that is {unsafe}"
        return f"FAILED: {found}.{advice}"

    def _details(self, finding: Finding, line: str) -> list[tuple[str, str]]:
        rows = [("at", finding.place), ("input", inputs_text(self._target, finding.case))]
        if finding.value is None or finding.truth is None:
            rows.append(("outcome", finding.failure))
        else:
            rows += [
                ("value", _value_text(finding.value)),
                ("truth", self._truth_text(finding.truth)),
                ("error", _sizes(finding.error)),
            ]
        return [(label, text) for label, text in [*rows, ("reproduce", line)] if text]

    def _truth_text(self, truth: Value) -> str:
        if abs(truth) == TINY:
            return "below 1e-1000" if truth > 0 else "between -1e-1000 and 0"
        return str(truth) if isinstance(truth, float) else _digits(truth, self._target.side)

    def _example_fields(self, finding: Finding, line: str) -> dict[str, Any]:
        inputs = zip(self._target.inputs, finding.case, strict=True)
        found: dict[str, Any] = {
            "kind": finding.kind.value,
            "grade": GRADES[finding.grade],
            "everyday": finding.everyday,
            "inputs": {item.name: plain(value) for item, value in inputs},
        }
        if finding.value is None or finding.truth is None:
            found["failure"] = finding.failure
        else:
            found["value"] = _value_text(finding.value)
            found["truth"] = self._truth_text(finding.truth)
            found["error"] = _error_fields(finding.error)
        return found | ({"place": finding.place} if finding.place else {"reproduce": line})


def _faults(findings: Sequence[Finding]) -> str:
    parts = []
    if unsafe := [item for item in findings if item.unsafe]:
        grade = max(unsafe, key=lambda item: item.rank).grade
        errors = [item.error for item in unsafe if item.grade == grade]
        size = f"{max(error.absolute for error in errors):.3g}"
        relative = max(error.relative for error in errors)
        if 1e-4 <= relative <= 1:
            size += f" and {100 * relative:.3g}% of the truth"
        elif relative < 1:
            size += f" and {relative:.2g} of the truth"
        elif relative < math.inf:
            size += f" and {relative:.3g} times the truth"
        parts.append(f"{GRADES[grade]} at {len(errors):,}, by up to {size}")
    if failed := sum(item.kind is Kind.FAILED for item in findings):
        parts.append(f"no value at {failed:,}")
    return "; ".join(parts) or "never unsafe"


def _worst_fields(findings: Sequence[Finding]) -> dict[str, float | str] | None:
    """Each measure's maximum, which need not all come from one case."""
    errors = [vars(item.error).values() for item in findings if item.unsafe]
    return _error_fields(Error(*map(max, zip(*errors, strict=True)))) if errors else None


def _value_text(value: Value) -> str:
    nearest = approximate(value)
    if isinstance(value, float) or nearest == value:
        return repr(nearest)
    return _digits(value, "upper")


def _digits(value: Fraction, side: Side) -> str:
    """Twenty digits, with an exponent where a float's repr has one."""
    rounded = to_decimal(value, 20, side)
    return format(rounded, "f" if -5 < rounded.adjusted() < 16 else "e")


def _sizes(error: Error) -> str:
    return f"{error.absolute:.3g} absolute, {error.relative:.3g} relative, {error.ulps:.3g} ulps"


def _error_fields(error: Error) -> dict[str, float | str]:
    return {name: size if math.isfinite(size) else "inf" for name, size in vars(error).items()}
