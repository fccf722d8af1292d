"""The answer of a rule, and how far it reaches."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from sympy import Expr

from certified.lemmas.goal import Goal, Line, written

Status = Literal["proved", "refuted", "undecided"]
Reach = Literal["all values", "induction", "counterexample", "finite cases", "spot check"]


class UndecidedError(Exception):
    """The kit cannot go on. The rules turn this into an undecided verdict."""


@dataclass(frozen=True)
class Verdict:
    """True only if proved. A refutation has a `witness`; `reason` explains any other failure.

    status: "proved", "refuted" or "undecided".
    reach: how far the claim was checked, such as "all values".
    """

    status: Status
    reach: Reach = "all values"
    reason: str = ""
    witness: Mapping[Expr, Expr] = field(default_factory=dict)
    claim: Goal | None = field(default=None, compare=False, repr=False)
    """The inequality that was proved, for other proofs to use."""
    lines: tuple[Line, ...] = field(default=(), compare=False, repr=False)

    @property
    def steps(self) -> list[str]:
        """The proof, with what each step rests on indented below it."""
        return list(written(self.lines))

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __str__(self) -> str:
        if self:
            return f"proved ({self.reach})"
        if self.status == "undecided":
            return f"undecided (neither proved nor refuted): {self.reason}"
        point = ", ".join(f"{name} = {value}" for name, value in self.witness.items())
        return "refuted" + (f" at {point}" if point else "") + f": {self.reason}"


def finite_cases(verdicts: Iterable[Verdict]) -> Verdict:
    """All of `verdicts`, as some cases of a wider claim. The lemma then holds only for these."""
    return replace(_all_of(verdicts), reach="finite cases")


def spot_check(verdicts: Iterable[Verdict]) -> Verdict:
    """All of `verdicts`, as a check beside a proof. The lemma's reach does not depend on it."""
    return replace(_all_of(verdicts), reach="spot check")


def _all_of(verdicts: Iterable[Verdict]) -> Verdict:
    outcome = None
    for verdict in verdicts:
        if not isinstance(verdict, Verdict):
            raise TypeError(f"expected the verdict of a rule, got {verdict!r}")
        if verdict.status == "refuted":
            return verdict
        if outcome is None or outcome.status == "proved":
            outcome = verdict
    if outcome is None:
        return Verdict("undecided", reason="there are no cases")
    return replace(outcome, claim=None, lines=())  # They are those of one case alone.
