"""The run: explore the inputs, search near the worst, then shrink them."""

import heapq
import math
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from random import Random

from certified.crosschecking.everyday import EVERYDAY, EXTREME, MODERATE, remoteness
from certified.crosschecking.judge import Finding, Kind, Tolerance, judge
from certified.crosschecking.returned import Reply
from certified.crosschecking.space import Space, explore
from certified.crosschecking.targets import Case
from certified.crosschecking.worker import Limits, Worker

# The shares of the budget and of the time by which exploring, and then searching, must end.
_EXPLORING, _SEARCHING = 0.75, 0.92
_BATCH = 64
_STARTS, _STEPS = 2, 6
_MAX_FAILURES = 5
_SHORTEST_LIMIT = 0.05


class Hunt:
    def __init__(
        self,
        worker: Worker,
        space: Space,
        tolerance: Tolerance,
        limits: Limits,
        advance: Callable[[int], None],
    ) -> None:
        self.findings: dict[Case, Finding] = {}
        self.skipped = 0
        self.out_of_time = False
        self._worker, self._space, self._tolerance = worker, space, tolerance
        self._budget, self.seconds, self._timeout = limits
        self._advance = advance
        self._remoteness = cache(partial(remoteness, space))
        self._started = time.monotonic()
        self._hangs: Counter[tuple[int, float]] = Counter()
        self._answers: Counter[tuple[int, float]] = Counter()

    def run(self, random: Random) -> list[Finding]:
        """Returns the examples to show, shrunk."""
        cases = explore(self._space, random, partial(self._is_late, _EXPLORING))
        while self._room(_EXPLORING) and (batch := list(islice(cases, _BATCH))):
            self._try(batch, _EXPLORING)
        self._search(random)
        worst = examples(self.findings.values(), self._tolerance, self._remoteness)
        # A shorter input can be less remote, which changes the order.
        return examples(map(self._shrink, worst), self._tolerance, self._remoteness)

    def _room(self, share: float) -> int:
        """How many more inputs may be tried within that share of the budget and of the time."""
        room = max(math.ceil(share * self._budget) - len(self.findings) - self.skipped, 0)
        return 0 if room and self.findings and self._is_late(share) else room

    def _is_late(self, share: float) -> bool:
        late = time.monotonic() - self._started > share * self.seconds
        self.out_of_time |= late
        return late

    def _try(self, cases: Iterable[Case], share: float) -> None:
        target = self._space.target
        new = (case for case in dict.fromkeys(cases) if case not in self.findings)
        waiting = [case for case in new if self._room(share) and target.allows(case)]
        while waiting := self._without_likely_hangs(waiting[: self._room(share)]):
            short = max(5 * self._worker.slowest, _SHORTEST_LIMIT) if self._hangs else math.inf
            for reply in self._worker.ask(list(waiting), min(short, self._timeout)):
                self._record(waiting.pop(0), reply)

    def _record(self, case: Case, reply: Reply) -> None:
        if reply.hung and not self._hangs:
            # The run has failed, so from now on both it and each call get less time.
            self.seconds /= 3
        (self._hangs if reply.hung else self._answers).update(self._regions(case))
        if reply.value is None:
            found = Finding(case, Kind.FAILED, failure=reply.failure)
        else:
            found = judge(self._space.target, case, reply.value)
        self.findings[case] = replace(found, everyday=self._remoteness(case) == EVERYDAY)
        self._advance(1)

    def _without_likely_hangs(self, cases: list[Case]) -> list[Case]:
        if not self._hangs:
            return cases
        kept = [
            case
            for case in cases
            if all(self._hangs[at] <= 1 + self._answers[at] for at in self._regions(case))
        ]
        self.skipped += len(cases) - len(kept)
        self._advance(len(cases) - len(kept))
        return kept

    def _regions(self, case: Case) -> list[tuple[int, float]]:
        """Each input's rough scale, with each end point as a scale of its own."""
        pairs = zip(self._space.axes, self._space.coordinates(case), strict=True)
        scales = (math.asinh(axis.position(value)) for axis, value in pairs)
        return [(at, round(scale, 0)) for at, scale in enumerate(scales)]

    def _search(self, random: Random) -> None:
        """Climb from the worst cases by each measure, or from the nearest misses if none is bad."""
        groups = _nested(self.findings.values(), self._remoteness)
        climbers = [
            (measure, start)
            for measure in ("absolute", "relative")
            for among in groups
            for start in heapq.nlargest(_STARTS, among, key=partial(_badness, measure))
        ]
        for _ in range(self._budget // _BATCH + 1):
            if not self._room(_SEARCHING):
                return
            steps = [
                [self._space.near(at.case, random) for _ in range(_STEPS)] for _, at in climbers
            ]
            self._try(chain.from_iterable(steps), _SEARCHING)
            climbers = [
                (measure, max([at, *self._alike(near, at)], key=partial(_badness, measure)))
                for (measure, at), near in zip(climbers, steps, strict=True)
            ]

    def _alike(self, cases: Iterable[Case], start: Finding) -> list[Finding]:
        """The findings for those cases, less any that are more remote than the start."""
        found = (self.findings[case] for case in cases if case in self.findings)
        limit = self._remoteness(start.case)
        return [item for item in found if self._remoteness(item.case) <= limit]

    def _shrink(self, original: Finding) -> Finding:
        if original.failure.startswith("hung"):
            return original
        best, improved = original, True
        while improved:
            improved = False
            shorter = {c for c in self._space.simpler(best.case) if _length(c) < _length(best.case)}
            for case in sorted(shorter, key=_length):
                self._try([case], 1)
                if any(self._shows_the_same(x, original) for x in self._alike([case], original)):
                    best, improved = self.findings[case], True
                    break
        return best

    def _shows_the_same(self, found: Finding, original: Finding) -> bool:
        tolerance = self._tolerance
        return (
            found.grade == original.grade
            and _cause(found) == _cause(original)
            and tolerance.allows(found) == tolerance.allows(original)
            and tolerance.size(found)
            >= tolerance.size(original) * (0.9 if original.everyday else 0.5)
        )


def examples(
    findings: Iterable[Finding], tolerance: Tolerance, remoteness: Callable[[Case], int]
) -> list[Finding]:
    """The worst unsafe case, the first failure of each cause, and the loosest case.

    A fault at δ = 1e-320 must not hide one at δ = 0.05. So the worst everyday case comes first, and
    a more remote one follows only if it is clearly worse.
    """
    unsafe, loose = [], []
    failures: dict[str, Finding] = {}
    for item in findings:
        if item.unsafe:
            unsafe.append(item)
        elif item.kind is Kind.LOOSE:
            loose.append(item)
        elif item.kind is Kind.FAILED:
            failures.setdefault(_cause(item), item)

    def gravity(item: Finding, margin: int = 1) -> tuple[bool, int, float]:
        return not tolerance.allows(item), item.rank, margin * tolerance.size(item)

    worst: list[Finding] = []
    for group in filter(None, _nested(unsafe, remoteness)):
        item = max(group, key=gravity)
        if not worst or gravity(item) > gravity(worst[-1], 2):
            worst.append(item)
    loosest = heapq.nlargest(1, loose, key=gravity)
    return [*worst, *islice(failures.values(), _MAX_FAILURES), *loosest]


def _nested(findings: Iterable[Finding], remoteness: Callable[[Case], int]) -> list[list[Finding]]:
    """The everyday findings, the moderate ones with those, and all."""
    ranked = [(remoteness(item.case), item) for item in findings]
    limits = (EVERYDAY, MODERATE, EXTREME)
    return [[item for rank, item in ranked if rank <= limit] for limit in limits]


def _cause(finding: Finding) -> str:
    return finding.failure.partition(":")[0]


def _badness(measure: str, finding: Finding) -> tuple[int, float]:
    size = getattr(finding.error, measure)
    if finding.unsafe:
        return finding.rank, size
    # An exact answer is no near miss: it is a bound of 1, or an end point.
    return (1, -size) if size else (0, 0.0)


def _length(case: Case) -> tuple[int, str]:
    """Characters and digits that are not zero both count, so that 1000 is simpler than 1234."""
    text = repr(case)
    return len(text) + sum(map(text.count, "123456789")), text
