"""The run: survey the families, look closer at the worst, and put a suspect on trial."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import product

import numpy as np

from certified.core.theorems.inputs import DELTA, SAMPLES, Input
from certified.crosschecking.axes import Axis, Where, axes_of
from certified.crosschecking.coverage.mixtures import SHAPES, Family, Floats
from certified.crosschecking.coverage.search import CAUTION, Survey
from certified.crosschecking.coverage.trial import LOOKS, Trial
from certified.crosschecking.judge import Finding, Kind, Value, approximate
from certified.crosschecking.targets import Target, unknown
from certified.crosschecking.worker import Limits, Worker
from certified.errors import InputError

LOSSES = Input("losses", "x", "independent losses", True, high=1, many=True)
TARGET = Target("coverage", "", (LOSSES, DELTA), unknown)
SETTINGS = Target("coverage", "", (SAMPLES, DELTA), unknown)

_ROWS, _MOST_ROWS = (30, 100, 10, 300, 1000), 10**5
# The shares of the budget and of the time in which to look for suspects, and to choose among them
# or sharpen the rate of one that is refuted. A trial that is still open has it all.
_SEARCHING, _CLOSING = 1 / 3, 1 / 2
_SUSPICIOUS = 1.7
_FIRST_BATCH, _BATCH, _BATCH_ROWS = 6, 200, 200_000
_ENOUGH = 1600


def families(where: Where | None, upward: bool) -> list[Family]:
    rows, delta = axes_of(SETTINGS, where)
    given = {SETTINGS.input(name) for name in where or {}}
    if rows.low > _MOST_ROWS:
        raise InputError(f"coverage is tried on at most {_MOST_ROWS:,} samples")
    sizes = [rows.clamp(size) for size in _ROWS]
    sizes += [rows.low, *([rows.high] if rows.high <= _MOST_ROWS else [])] * (SAMPLES in given)
    shapes = SHAPES if upward else [(a.mirrored(), b.mirrored()) for a, b in SHAPES]
    choices = product(shapes, dict.fromkeys(sizes), _levels(delta) if DELTA in given else [0.05])
    return [Family(mild, adverse, int(size), level) for (mild, adverse), size, level in choices]


def _levels(delta: Axis) -> list[float]:
    return list(dict.fromkeys(map(delta.clamp, (0.05, 0.01, 0.3))))


class Run:
    def __init__(
        self,
        worker: Worker,
        among: Sequence[Family],
        upward: bool,
        seed: int,
        limits: Limits,
        advance: Callable[[int], None],
    ) -> None:
        self.surveys = [Survey(family) for family in among]
        self.trials: list[Trial] = []
        self.failures: dict[str, Finding] = {}
        self.calls = self.failed = 0
        self.out_of_time = False
        self._worker, self._upward, self._advance = worker, upward, advance
        self._budget, self._seconds, self._timeout = limits
        self._searching, self._testing = np.random.default_rng([abs(seed), seed < 0]).spawn(2)
        self._started = time.monotonic()

    def run(self) -> None:
        surveying = 0
        while self._room(_CLOSING):
            top = max(self.surveys, key=_excess)
            guess, delta = top.guess, top.family.delta
            searching, ready = self._room(_SEARCHING), self._surveyed()
            if ready and guess.rate - delta > (2.5 if searching else 2) * guess.doubt:
                if self._try(top):
                    return
            elif searching and not (ready and guess.rate > delta and self.calls < 4 * surveying):
                surveying += self._ask(min(self.surveys, key=_spent), None)
            elif searching or guess.rate > _SUSPICIOUS * delta:
                self._ask(top, top.focused)
            else:
                break
        # No suspect is clear yet, but there is still room for a trial.
        top = max(self.surveys, key=lambda survey: _excess(survey, caution=1))
        if _excess(top, caution=1) > 0:
            self._try(top)

    def _surveyed(self) -> bool:
        """Whether the first shape has been seen at every size."""
        first = self.surveys[0].family
        shape = first.mild, first.adverse
        return all(x.calls for x in self.surveys if (x.family.mild, x.family.adverse) == shape)

    def _room(self, share: float) -> int:
        if self._worker.hung:
            return 0
        room = max(math.ceil(share * self._budget) - self.calls, 0)
        if room and self.calls and time.monotonic() - self._started > share * self._seconds:
            self.out_of_time = True
            return 0
        return room

    def _ask(
        self, survey: Survey, choose: Callable[[np.random.Generator, int], list[int]] | None
    ) -> int:
        family, rng = survey.family, self._searching
        size = min(max(survey.calls // 3, _FIRST_BATCH * (2 if choose else 1)), _batch(family))
        counts = (choose or survey.spread)(rng, size)
        samples = [family.with_count(rng, count) for count in counts]
        covering = math.inf if self._upward else -math.inf
        replies = self._values(family, samples, _CLOSING)
        values = [covering if value is None else approximate(value) for value in replies]
        if values:
            survey.add(counts[: len(values)], values)
        return len(values)

    def _try(self, survey: Survey) -> bool:
        """Whether the run is over."""
        family = survey.family
        trial = Trial(family, survey.guess.weight, self._upward, len(self.trials) + 1)
        self.trials.append(trial)
        begun = time.monotonic()
        while self._room(_CLOSING if trial.refutes else 1) and trial.calls < LOOKS[-1]:
            look = min(size for size in LOOKS if size > trial.calls)
            size = min(look - trial.calls, _batch(family))
            samples = [family.independent(self._testing, trial.weight) for _ in range(size)]
            for value in self._values(family, samples, 1):
                trial.add(value)
            if trial.refutes and trial.calls >= _ENOUGH:
                break
            if not trial.refutes and (room := self._room(1)):
                now = time.monotonic()
                in_time = trial.calls * (self._started + self._seconds - now) / (now - begun + 1e-9)
                if not trial.is_hopeful(min(room, max(in_time, 0))):
                    self.out_of_time |= trial.is_hopeful(room)
                    survey.clear()
                    return False
        return True

    def _values(
        self, family: Family, samples: list[Floats], share: float
    ) -> Iterator[Value | None]:
        while samples := samples[: self._room(share)]:
            # A hang ends the run, and a first call often has a library to import.
            timeout = self._timeout * (1 if self.calls else 5)
            for reply in self._worker.ask([(x, family.delta) for x in samples], timeout):
                losses, value, failure = samples.pop(0), reply.value, reply.failure
                self.calls += 1
                self._advance(1)
                if value is None:
                    self.failed += 1
                    cause = failure.partition(":")[0]
                    if cause not in self.failures or len(losses) < len(
                        self.failures[cause].case[0]
                    ):
                        case = tuple(losses.tolist()), family.delta
                        self.failures[cause] = Finding(case, Kind.FAILED, failure=failure)
                yield value


def _batch(family: Family) -> int:
    return min(_BATCH, _BATCH_ROWS // family.rows)


def _excess(survey: Survey, caution: float = CAUTION) -> float:
    """How far the estimate is above δ. A size near 100 is favoured: it is cheap, and usual."""
    decades = math.log10(survey.family.rows / 100)
    excess = (survey.guess.rate - caution * survey.guess.doubt) / survey.family.delta - 1
    return excess / max(10 ** (decades / 2), 1 - decades / 5)


def _spent(survey: Survey) -> float:
    """Counted in rows and not in time, so that a seed repeats. Costly shapes start later."""
    family = survey.family
    binary = abs(family.adverse.mean - family.mild.mean) == 1
    late, cost = (1, 1) if binary else (20, 3) if family.varied else (2, 3)
    return (survey.calls + late * _FIRST_BATCH) * cost * (family.rows + 100)
