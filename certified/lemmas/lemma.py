"""A lemma: its statement, the steps that are checked, those that are not, and its false twin."""

import io
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NoReturn

from certified.errors import InputError
from certified.lemmas.verdict import Reach, Status, Verdict

Steps = Iterator[tuple[str, Verdict]]
"""What a proof yields: each step in words, with the verdict on it."""

_WEAKEST_FIRST: tuple[Reach, ...] = ("finite cases", "counterexample", "induction", "all values")
_REACH_IN_WORDS: dict[Reach, str] = {
    "all values": "for all values",
    "induction": "for all values, by induction",
    "counterexample": "by an exact counterexample",
    "finite cases": "for finite cases only",
}
_SPOT_CHECKS_DO_NOT_COUNT = """A spot check does not count toward a proof, and no other step tells
    the lemma from its false twin, so the steps do not show the part that the twin changes. Use the
    twin's arguments in a step that proves that part. If the small cases are all that you claim,
    write finite_cases in place of spot_check."""


@dataclass(frozen=True)
class Twin:
    """A false variant of a lemma: the same proof, called with other keyword arguments."""

    change: str
    arguments: Mapping[str, object]


@dataclass(frozen=True, kw_only=True)
class Lemma:
    """A statement with its proof, and a false twin that the proof must not prove.

    statement, source: the lemma in words, and where it comes from.
    proof: a generator of each step's words and verdict. `twin` changes its keyword arguments.
    assumes: each step that the lemma needs and that no rule checks.
    uses: the names of other lemmas that it rests on.
    """

    statement: str
    source: str
    proof: Callable[..., Steps]
    twin: Twin
    assumes: tuple[str, ...] = ()
    uses: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if isinstance(self.assumes, str) or isinstance(self.uses, str):
            raise InputError('assumes and uses are tuples; write ("…",) for a single entry')

    def check(self) -> "Report":
        """Run every step, then the twin's steps until one that is no spot check is refuted."""
        steps = tuple(_checked(self.proof()))
        spot_checked = False
        for words, verdict in _checked(self.proof(**self.twin.arguments)):
            if verdict.status == "refuted":
                if verdict.reach != "spot check":
                    return Report(self, steps, (words, verdict))
                spot_checked = True
        return Report(self, steps, None, spot_checked)

    def main(self) -> NoReturn:
        """Print the report, and exit with 0 only if it passed."""
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        report = self.check()
        print(report)
        raise SystemExit(0 if report else 1)


@dataclass(frozen=True)
class Report:
    """True only if every step is proved and a step that is no spot check refutes the twin."""

    lemma: Lemma
    steps: tuple[tuple[str, Verdict], ...]
    twin_refutation: tuple[str, Verdict] | None
    twin_fails_only_spot_checks: bool = False

    @property
    def status(self) -> Status:
        """For the whole lemma: "proved", "refuted" or "undecided"."""
        statuses = {verdict.status for _, verdict in self.steps}
        if "refuted" in statuses:
            return "refuted"
        return "proved" if statuses == {"proved"} and self.twin_refutation else "undecided"

    @property
    def reach(self) -> Reach:
        """That of the weakest step, leaving out spot checks unless there is nothing else."""
        reaches = {verdict.reach for _, verdict in self.steps}
        return next((reach for reach in _WEAKEST_FIRST if reach in reaches), "finite cases")

    def __bool__(self) -> bool:
        return self.status == "proved"

    def summary(self) -> str:
        if not self:
            return self.status.upper()
        count = len(self.lemma.assumes)
        assumed = f", with {count} step{'s' * (count > 1)} assumed" if count else ""
        given = ", given the lemmas that it uses" if self.lemma.uses else ""
        return f"checked {_REACH_IN_WORDS[self.reach]}{assumed}{given}"

    def text(self, every_step: bool) -> str:
        """Failed steps are always shown."""
        lemma = self.lemma
        rows = [("statement", lemma.statement), ("source", lemma.source)]
        if lemma.uses:
            rows.append(("uses", ", ".join(lemma.uses)))
        rows += [
            ("step", f"{words} [{verdict}]")
            for words, verdict in self.steps
            if every_step or not verdict
        ]
        if not self.steps:
            rows.append(("step", "the proof has no steps"))
        rows += [("assumed", words) for words in lemma.assumes]
        if self.twin_fails_only_spot_checks:
            rows.append(("twin", f"{lemma.twin.change} [NOT REFUTED, except by a spot check]"))
            rows.append(("why", _SPOT_CHECKS_DO_NOT_COUNT))
        elif self.twin_refutation is None:
            rows.append(("twin", f"{lemma.twin.change} [NOT REFUTED]"))
        elif every_step:
            rows.append(("twin", f"{lemma.twin.change} [{self.twin_refutation[1]}]"))
        rows.append(("result", self.summary()))
        return "\n".join(_row(label, words) for label, words in rows)

    def __str__(self) -> str:
        return self.text(every_step=True)


def _row(label: str, words: str) -> str:
    return textwrap.fill(
        " ".join(words.split()),
        width=100,
        initial_indent=f"  {label:<11}",
        subsequent_indent=" " * 13,
        break_on_hyphens=False,
    )


def _checked(steps: Steps) -> Steps:
    """Only a rule's verdict counts: a bare True must not pass for a proof."""
    for step in steps or ():
        match step:
            case (str(words), Verdict() as verdict):
                yield words, verdict
            case _:
                raise InputError(f"a proof must yield (words, verdict of a rule), got {step!r}")
