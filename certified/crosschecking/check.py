"""`certified.crosscheck`."""

from collections.abc import Callable, Mapping
from random import Random

from certified.core.exact.numbers import shown, to_fraction, to_integer
from certified.crosschecking.axes import ranges_text
from certified.crosschecking.hunt import Hunt
from certified.crosschecking.judge import Tolerance
from certified.crosschecking.result import Crosscheck
from certified.crosschecking.space import space_of
from certified.crosschecking.subject import check_call, reproduction, subject_of
from certified.crosschecking.targets import find_target
from certified.crosschecking.worker import Worker
from certified.errors import InputError
from certified.system.progress import track

BUDGET = 6000
SECONDS = 30
TIMEOUT = 2

_DAY = 86_400


def crosscheck(
    function: Callable[..., object] | str,
    against: str,
    *,
    call: str | None = None,
    where: Mapping[str, object] | None = None,
    tolerance: float | str = 0,
    seed: int = 0,
    budget: int = BUDGET,
    seconds: float = SECONDS,
    timeout: float = TIMEOUT,
) -> Crosscheck:
    """Look for inputs at which `function` is on the unsafe side of the exact value of `against`.

    function: a callable, or "MODULE:FUNCTION" or "FILE.py:FUNCTION". It runs in another process.
    call: how to call it, as in "f(delta, errors + 1, samples - errors)". By default it gets the
        inputs in the order of `certified list`.
    where: inputs to fix or narrow, as in {"delta": 0.05, "samples": (2, 10**6)}.
    tolerance: the unsafe error that may pass: 1e-9 (absolute), "1e-9rel", "4ulp" or "rounding".
    budget, seconds: the most inputs and time for the run. timeout: seconds for one call.
    """
    target, subject = find_target(against), subject_of(function)
    space, allowed = space_of(target, where), Tolerance.read(tolerance)
    seed, budget = to_integer(seed, "seed"), to_integer(budget, "budget")
    if not 1 <= budget <= 10**9:
        raise InputError(f"budget must be from 1 to 10^9 inputs, not {shown(budget)}")
    seconds, timeout = _duration(seconds, "seconds"), _duration(timeout, "timeout")
    if call is not None:
        call = str(call).strip()
        check_call(call, target, [axis.item.keyword for axis in space.axes if axis.fixed])

    with Worker(subject, target, call) as worker, track("Trying inputs", budget) as advance:
        hunt = Hunt(worker, space, allowed, budget, seconds, timeout, advance)
        examples = hunt.run(Random(seed))
    if not hunt.findings:
        raise InputError(f"no valid input of {target.name} was found in those ranges")

    notes = [f"in {count:,} calls the function {note}." for note, count in hunt.notes.items()]
    if hunt.skipped:
        notes.append(f"{hunt.skipped:,} inputs were left out, as they are like those that hung.")
    if worker.may_deadlock and worker.hung:
        notes.append(
            "other threads were running when the function's process was forked, so a hang may "
            "come from a lock that one of them held. The command runs it without them."
        )
    if hunt.out_of_time:
        notes.append(
            f"the limit of {hunt.seconds:.3g} s cut the run short of its {budget:,} inputs."
        )
    return Crosscheck(
        subject.name,
        target.name,
        tuple(notes),
        tuple(hunt.findings.values()),
        tuple((item, reproduction(subject, worker.call, target, item.case)) for item in examples),
        allowed,
        seed,
        ranges_text(target, where),
    )


def _duration(value: object, name: str) -> float:
    exact = to_fraction(value, name)
    if not 0.001 <= exact <= _DAY:
        raise InputError(f"{name} must be from 0.001 to {_DAY} seconds, not {shown(value)}")
    return float(exact)
