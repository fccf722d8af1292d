"""`--against coverage`."""

import re
from collections import Counter
from dataclasses import replace

from certified.core.exact.rounding import Side
from certified.core.theorems.inputs import DELTA
from certified.crosschecking.axes import Where, axes_of, ranges_text
from certified.crosschecking.coverage.result import Coverage
from certified.crosschecking.coverage.run import SETTINGS, TARGET, Run, families
from certified.crosschecking.coverage.trial import Trial
from certified.crosschecking.judge import Tolerance
from certified.crosschecking.subject import Subject, check_call, preamble, reproduction, tidied
from certified.crosschecking.worker import Limits, Worker
from certified.system.caller import option
from certified.system.progress import track

_MAX_FAILURES = 3
# A run does not pass with so few calls, or with a suspect so many standard deviations above δ.
_TOO_FEW, _LIKELY = 100, 3.5


def check_coverage(
    subject: Subject, call: str | None, where: Where | None, side: Side, seed: int, limits: Limits
) -> Coverage:
    target, among = replace(TARGET, side=side), families(where, side == "upper")
    if call is not None:
        check_call(call, target, [DELTA.keyword] * axes_of(SETTINGS, where)[1].fixed)
    with Worker(subject, target, call) as worker, track("Trying samples") as advance:
        run = Run(worker, among, side == "upper", seed, limits, advance)
        run.run()
    calls = Counter({survey.family: survey.calls for survey in run.surveys})
    for trial in run.trials:
        calls[trial.family] += trial.calls
    refutation = next((trial for trial in run.trials if trial.refutes), None)
    notes = worker.notes()
    more = f"raise {option('seconds' if run.out_of_time else 'budget')}"
    suspect = max(run.trials, key=lambda trial: trial.surprise, default=None)
    if suspect and suspect.surprise > 2 and not refutation:
        notes.append(
            f"it may miss too often on {suspect.family.rows:,} losses that are each "
            f"{suspect.family.words(suspect.weight)}. To settle that, {more}."
        )
    elif run.calls <= _TOO_FEW and not (refutation or run.failed):
        notes.append(f"so few calls can show hardly any fault; {more}.")
    elif run.out_of_time and not refutation:
        notes.append(f"the search stopped at its limit on time. To look harder, {more}.")
    is_open = run.calls <= _TOO_FEW or bool(suspect and suspect.surprise > _LIKELY)
    failures = list(run.failures.values())[:_MAX_FAILURES]
    return Coverage(
        subject.name,
        target.name,
        tuple(notes),
        tuple(failures),
        tuple((item, reproduction(subject, worker.call, target, item.case)) for item in failures),
        Tolerance(),
        seed,
        ranges_text(SETTINGS, where),
        target,
        _calls=tuple(calls.items()),
        _failed=run.failed,
        _trial=refutation,
        _line=_simulation(subject, worker.call, refutation) if refutation else "",
        _unsettled=is_open and not (refutation or run.failed),
    )


def _simulation(subject: Subject, call: str, trial: Trial) -> str:
    """One line of Python that prints the share of misses on other samples."""
    family, sign = trial.family, "<" if trial.upward else ">"
    value = tidied(call)
    value = value if re.fullmatch(r"f\([^()]*\)(\[\w+\])*", value) else f"({value})"
    samples = f"({family.code(trial.weight)} for _ in range({trial.looked[1]}))"
    misses = f"[{value} {sign} {float(trial.mean)!r} for losses in {samples}]"
    setup = ["rng = np.random.default_rng(0)", f"delta = {family.delta!r}"]
    return "; ".join([*preamble(subject, call, True), *setup, f"print(np.mean({misses}))"])
