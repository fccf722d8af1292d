"""What a cross-check found."""

import math
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from certified.core.exact.rounding import Side, to_decimal
from certified.crosschecking.judge import (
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
from certified.system.files import PathLike, write_atomically


@dataclass(frozen=True, repr=False)
class Crosscheck:
    """`str()` gives the summary, and `bool()` says whether the function passed."""

    function: str
    against: str
    notes: tuple[str, ...]
    _findings: tuple[Finding, ...]
    _examples: tuple[tuple[Finding, str], ...]
    _tolerance: Tolerance
    _seed: int | None = None
    _ranges: tuple[str, ...] = ()

    @property
    def tried(self) -> int:
        return len(self._findings)

    @property
    def passed(self) -> bool:
        return not self._rejected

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
        lines = [self._heading, ""]
        lines += [f"  {kind.label:26}{self.counts[kind]:>7,}" for kind in Kind]
        if self._worst:
            lines += ["", f"Worst unsafe error: {_sizes(self._worst)}"]
        for finding, line in self._examples:
            lines += ["", finding.kind.label.capitalize()]
            lines += [f"  {label:11}{text}" for label, text in self._details(finding, line)]
        if self.notes:
            lines += ["", *(f"Note: {note}" for note in self.notes)]
        return "\n".join([*lines, "", self._verdict])

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON. An infinite error is the string "inf"."""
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
            "worst": _error_fields(self._worst) if self._worst else None,
            "examples": [self._example_fields(*example) for example in self._examples],
            "notes": list(self.notes),
        }

    def save_report(self, path: PathLike) -> None:
        """Write one self-contained HTML page, with a map of the error over the inputs."""
        examples = [(item.kind, self._details(item, line)) for item, line in self._examples]
        words = {"result": self, "summary": self.to_dict(), "heading": self._heading}
        page = render(self._target, self._findings, examples=examples, **words)
        write_atomically(path, page.encode(errors="backslashreplace"))

    @property
    def _target(self) -> Target:
        return TARGETS[self.against]

    @cached_property
    def _rejected(self) -> int:
        return sum(not self._tolerance.allows(item) for item in self._findings)

    @cached_property
    def _worst(self) -> Error | None:
        """Each measure's maximum, which need not all come from one case."""
        errors = [vars(item.error).values() for item in self._findings if item.unsafe]
        return Error(*map(max, zip(*errors, strict=True))) if errors else None

    @property
    def _heading(self) -> str:
        side = "below" if self._target.side == "upper" else "above"
        settings = [] if self._seed is None else [f"seed {self._seed}"]
        return (
            f"{self.function} against {self.against}, where a value {side} the truth is unsafe"
            + (f" ({', '.join([*settings, *self._ranges])})" if settings or self._ranges else "")
        )

    @property
    def _verdict(self) -> str:
        tried = f"{self.tried:,} {'input' if self.tried == 1 else 'inputs'}"
        lenient = str(self._tolerance) != "0"
        unsafe = f"unsafe beyond the tolerance ({self._tolerance})" if lenient else "unsafe"
        if self.passed:
            return f"PASSED: {tried} tried, and none was {unsafe}. This is not a proof."
        return f"FAILED: {self._rejected:,} of {tried} gave no value or one that is {unsafe}."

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
        if truth == TINY:
            return "below 1e-1000"
        return str(truth) if isinstance(truth, float) else _digits(truth, self._target.side)

    def _example_fields(self, finding: Finding, line: str) -> dict[str, Any]:
        inputs = zip(self._target.inputs, finding.case, strict=True)
        found: dict[str, Any] = {
            "kind": finding.kind.value,
            "inputs": {item.name: plain(value) for item, value in inputs},
        }
        if finding.value is None or finding.truth is None:
            found["failure"] = finding.failure
        else:
            found["value"] = _value_text(finding.value)
            found["truth"] = self._truth_text(finding.truth)
            found["error"] = _error_fields(finding.error)
        return found | ({"place": finding.place} if finding.place else {"reproduce": line})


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
