"""A study's plan, as JSON and in sentences."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction

from certified.claims.questions.metrics import metric_of
from certified.claims.shares import rule_of
from certified.claims.study import Study
from certified.claims.study_wording import goal, number, quantity
from certified.claims.wording import bullets, printable, wrapped
from certified.core.exact.rounding import exact_text, to_percent


@dataclass(frozen=True)
class GoalPlan:
    """With `needed` rows or more in each group's denominator, all pass with the chance `power`.

    claim, name, expected: the claim's number from 1, its name, and the value that is expected.
    delta: the δ of each event that serves the goal; the least, if they differ.
    groups: their number.
    parts: each class's rows, if they differ. `needed` is then the least.
    proved, assumes: whether `power` is proved, and if it is approximate, what it rests on.
    fraction, total: the share of the rows that count, and the rows that fill the denominators.
    missing: what to add, if `total` is None.
    """

    claim: int
    name: str
    expected: Fraction
    delta: Fraction
    groups: int
    needed: int
    parts: Mapping[str, int]
    power: Fraction
    proved: bool
    assumes: tuple[str, ...]
    fraction: Fraction | None
    total: int | None
    missing: str | None

    def to_dict(self) -> dict[str, object]:
        """Ready for JSON, with numbers other than counts as strings."""
        exact = {k: exact_text(x) if isinstance(x, Fraction) else x for k, x in vars(self).items()}
        return exact | {"assumes": list(self.assumes)}


@dataclass(frozen=True)
class StudyPlan:
    """On `total` rows, or units if the study has them, all goals pass with the chance `power`.

    goals: a `GoalPlan` for each claim that has a goal.
    """

    study: Study
    power: Fraction
    goals: tuple[GoalPlan, ...]

    @property
    def total(self) -> int | None:
        """The size that serves every goal. None if some goal's share of the rows is not known."""
        totals = [each.total for each in self.goals if each.total is not None]
        return max(totals) if len(totals) == len(self.goals) else None

    @property
    def proved(self) -> bool:
        """Whether every goal's power is proved, and none is approximate."""
        return all(each.proved for each in self.goals)

    @property
    def counts(self) -> str:
        """What the sizes count: "rows" or "units"."""
        return "units" if self.study.columns.unit else "rows"

    def to_dict(self) -> dict[str, object]:
        """Ready for JSON, with numbers other than counts as strings."""
        return {
            "study_digest": self.study.digest,
            "power": exact_text(self.power),
            "proved": self.proved,
            "counts": self.counts,
            "total": self.total,
            "goals": [each.to_dict() for each in self.goals],
        }

    def __str__(self) -> str:
        power = to_percent(self.power, 200, "lower")
        chance = f"at least {power}" if self.proved else f"approximately {power} or more"
        size = f"{self.total:,} {self.counts}" if self.total else f"the {self.counts} below"
        lines = [wrapped(f"With {size}, the chance that every goal passes is {chance}."), ""]
        for each in self.goals:
            title, *details = self._sentences(each)
            lines += [wrapped(title, f"{each.claim:3}. ", " " * 5), *bullets(details, " " * 7)]
        return "\n".join([*lines, "", *bullets(self._remarks(), "")])

    def _sentences(self, plan: GoalPlan) -> Iterator[str]:
        question = self.study.questions[plan.claim - 1]
        named = "" if question.name == question.metric else f"{printable(question.name)}: "
        expected = number(question, plan.expected, "lower", 6)
        yield f"{named}{quantity(self.study, question)}; {goal(question)}, expecting {expected}"
        among = metric_of(question, self.study.columns.unit).among.words
        sizes = [f"{n:,} {self._of(f'{part} rows')}" for part, n in plan.parts.items()]
        size = " and ".join(sizes) or f"{plan.needed:,} {self._of(among)}"
        each = f" in each of {plan.groups:,} groups" if question.by else ""
        yield f"needs {'' if plan.proved else 'about '}{size}{each}"
        power = to_percent(plan.power, 4, "lower")
        chance = f"at least {power} (proved)" if plan.proved else f"{power} (approximate)"
        rule = rule_of(self.study, question)
        yield f"δ = {exact_text(plan.delta)} for each {rule} bound; power {chance}"
        yield from (f"assumes {assumed}" for assumed in plan.assumes)
        least = " in the smallest group or class" * bool(question.by or "each class" in among)
        if plan.fraction is None:
            yield f"for the total, add {plan.missing}"
        elif plan.fraction < 1:
            share = to_percent(plan.fraction, 4, "lower")
            yield f"that takes {plan.total:,} {self.counts} in all, if {share} of them count{least}"

    def _of(self, rows: str) -> str:
        return f"units with {rows}".removesuffix(" with rows") if self.counts == "units" else rows

    def _remarks(self) -> Iterator[str]:
        if self.total is None:
            yield f"There is no total without the share of all {self.counts} that each goal counts."
        if len(self.goals) < len(self.study.questions):
            yield "Claims without a goal take their share of δ, and need no rows of their own."
        if self.study.candidates:
            yield "One candidate must have all the values expected. It may be any of them."
        yield (
            "The power holds if the true values are as expected, in every group. Fix the number of "
            f"{self.counts} before you look at any of them."
        )
