"""`certified.crosscheck`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from certified.core.exact.numbers import shown, to_fraction, to_integer
from certified.core.exact.rounding import Side
from certified.crosschecking.alternatives import find_alternative
from certified.crosschecking.axes import Where, axes_of, ranges_text
from certified.crosschecking.hunt import Hunt
from certified.crosschecking.judge import Tolerance
from certified.crosschecking.result import Crosscheck
from certified.crosschecking.space import space_of
from certified.crosschecking.subject import Subject, as_called, check_call, reproduction, subject_of
from certified.crosschecking.targets import Target, find_target
from certified.crosschecking.worker import Limits, Worker
from certified.errors import InputError
from certified.system.caller import option
from certified.system.progress import track

COVERAGE = "coverage"
BUDGET, COVERAGE_BUDGET = 6000, 90_000
SECONDS = 30
TIMEOUT = 2

_DAY = 86_400
_SIDES: dict[object, Side] = {None: "upper", "below": "upper", "above": "lower"}

Ranges = Mapping[Any, object] | str | Sequence[str] | None


def crosscheck(
    function: Callable[..., object] | str,
    against: str | None = None,
    *,
    formula: object = None,
    solve: object = None,
    unsafe: str | None = None,
    call: str | None = None,
    where: Ranges = None,
    tolerance: float | str = 0,
    seed: int = 0,
    budget: int | None = None,
    seconds: float = SECONDS,
    timeout: float = TIMEOUT,
) -> Crosscheck:
    """Look for inputs at which `function` is on the unsafe side of an exact value.

    function: a callable, or "MODULE:FUNCTION" or "FILE.py:FUNCTION". It runs in another process.
    against: a bound's name, or "coverage" for a function f(losses, delta) that bounds a mean.
    formula: in its place, the truth as text, as a sympy expression or as a function on Arb balls.
    solve: the unknown, if the formula is a monotone equation and the truth is its root.
    unsafe: for a formula or for coverage, whether a value "below" (the default) or "above" is.
    call: how to call it, as in "f(delta, errors + 1, samples - errors)". By default it gets the
        inputs in the order of `certified list`, or a formula's variables by name.
    where: inputs to fix or narrow, as in {"delta": 0.05, "samples": (2, 10**6)} or "0 < x < 1".
    tolerance: the unsafe error that may pass: 1e-9 (absolute), "1e-9rel", "4ulp" or "rounding".
    budget, seconds: the most inputs and time for the run.
    timeout: the processor seconds after which a call has hung. Waiting gets twice as long.
    seed: the same one gives the same run, unless a limit on time is reached.
    """
    coverage = str(against).lower() == COVERAGE and formula is None and solve is None
    if budget is None:
        budget = COVERAGE_BUDGET if coverage else BUDGET
    seed, budget = to_integer(seed, "seed"), to_integer(budget, "budget")
    if not 1 <= budget <= 10**9:
        raise InputError(f"budget must be from 1 to 10^9 inputs, not {shown(budget)}")
    limits = Limits(budget, _duration(seconds, "seconds"), _duration(timeout, "timeout"))
    allowed, call = Tolerance.read(tolerance), None if call is None else str(call).strip()
    if coverage:
        from certified.crosschecking.coverage.check import check_coverage

        if allowed != Tolerance():
            raise InputError(f"coverage takes no {option('tolerance')}: a miss is a miss")
        return check_coverage(
            subject_of(function), call, _ranges(where), _side(unsafe), seed, limits
        )
    target, ranges = choose_target(against, formula, solve, unsafe, where)
    return _compare(subject_of(function), target, call, ranges, allowed, seed, limits)


def choose_target(
    against: str | None, formula: object, solve: object, unsafe: str | None, where: Ranges
) -> tuple[Target, Where]:
    """What to compare with, and the ranges that narrow its inputs."""
    if (against is None) == (formula is None):
        raise InputError(f"give either {option('against')} or {option('formula')}")
    if formula is not None:
        from certified.crosschecking.formula.target import formula_target

        own = formula_target(formula, where, solve, _side(unsafe))
        return own, own.where
    if solve is not None:
        raise InputError(f"{option('solve')} needs {option('formula')}")
    target, ranges = find_target(str(against)), _ranges(where)
    if unsafe is not None and _side(unsafe) != target.side:
        raise InputError(f"{target.name} has its own unsafe side; leave out {option('unsafe')}")
    axes_of(target, ranges)
    given = {target.input(name) for name in ranges}
    return replace(target, free=tuple(item for item in target.free if item not in given)), ranges


def _ranges(where: Ranges) -> Where:
    if where is None or isinstance(where, Mapping):
        return where or {}
    from certified.crosschecking.formula.variables import limits_of

    return limits_of(where)


def _side(unsafe: str | None) -> Side:
    if not isinstance(unsafe, str | None) or unsafe not in _SIDES:
        raise InputError(f"{option('unsafe')} must be below or above, not {shown(unsafe)}")
    return _SIDES[unsafe]


def _compare(
    subject: Subject,
    target: Target,
    call: str | None,
    where: Where,
    allowed: Tolerance,
    seed: int,
    limits: Limits,
) -> Crosscheck:
    axes = axes_of(target, where)
    if call is not None:
        check_call(call, target, [axis.item.keyword for axis in axes if axis.fixed])
    with Worker(subject, target, call) as worker, track("Trying inputs", limits.budget) as advance:
        target = as_called(target, worker.call)
        hunt = Hunt(worker, space_of(target, where), allowed, limits, advance)
        examples = hunt.run(Random(seed))
    if not hunt.findings:
        problem = f"no valid input of {target.name} was found in those ranges"
        raise InputError("; ".join([problem, *target.notes()]).removesuffix("."))

    notes = worker.notes() + target.notes()
    if hunt.skipped:
        notes.append(f"{hunt.skipped:,} inputs were left out, as they are like those that hung.")
    if hunt.out_of_time:
        notes.append(
            f"the limit of {hunt.seconds:.3g} s cut the run short of its {limits.budget:,} inputs."
        )
    findings = tuple(hunt.findings.values())
    far_off = sum(item.grade in ("unsafe", "failed") for item in findings)
    if call is None and 2 * far_off > len(findings):
        notes.append(
            f"it was called as {worker.call}. If it takes other arguments, give {option('call')}."
        )
    return Crosscheck(
        subject.name,
        target.name,
        tuple(notes),
        findings,
        tuple((item, reproduction(subject, worker.call, target, item.case)) for item in examples),
        allowed,
        seed,
        target.ranges or ranges_text(target, where),
        target.outline(),
        find_alternative(target, findings, allowed, limits.seconds / 2),
    )


def _duration(value: object, name: str) -> float:
    exact = to_fraction(value, name)
    if not 0.001 <= exact <= _DAY:
        raise InputError(f"{name} must be from 0.001 to {_DAY} seconds, not {shown(value)}")
    return float(exact)
