"""A rule: a theorem, with when it applies, what its witness costs and what its terms are."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn

from flint import arb

from certified.claims.rules.terms import Terms
from certified.claims.study import MAX_DRAWS, Witness
from certified.core.exact.rounding import Side
from certified.core.posterior import DeclaredPosterior, Posterior
from certified.core.statistics import MeanLoss, Summary
from certified.core.theorems.theorem import Theorem, Values
from certified.errors import AssumptionError, CertifiedError


@dataclass(frozen=True, kw_only=True, eq=False)
class Situation:
    """What decides whether a rule applies. The defaults stand for what is not known yet.

    `hard`: each voter names one class. `bagged`: each is judged on the rows that it did not draw.
    `rounded_down`: the margins are known only from below.
    """

    seen_by: str
    side: Side = "upper"
    per_class: bool = False
    draws: int | None = None
    posterior: Posterior | DeclaredPosterior | None = None
    slack: Fraction = Fraction(0)
    classes: int = 2
    hard: bool = True
    bagged: bool | None = None
    rounded_down: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class Case(Situation):
    """One claim's statistic, and its share of δ before the witness is paid for.

    The statistic is `summary` or, if bagged, each moment rule's entry in `out_of_bag`.
    """

    posterior: Posterior | DeclaredPosterior
    delta: Fraction
    summary: Summary
    out_of_bag: Mapping[str, MeanLoss] = field(default_factory=dict)
    max_draws: int = MAX_DRAWS


class Refusal(NamedTuple):
    """`reason` continues a sentence that begins with the rule's name."""

    reason: str
    remedy: str = ""
    error: type[CertifiedError] = AssumptionError


Condition = Callable[[Situation], Refusal | None]


class Proof(NamedTuple):
    """A rule's value at the witness found. Choosing it divided δ by `options`."""

    evaluate: Callable[[], arb | Fraction]
    witness: Witness
    options: int


def _missing(*given: object) -> NoReturn:
    raise NotImplementedError("this rule has no form for this use")


@dataclass(frozen=True, eq=False)
class Rule:
    """`value` decides. `search` and `search_inputs` are untrusted, and `terms` only explains.

    `search_inputs` fills in the theorem's free inputs when it is given a few numbers. A rule that
    has `parts` is the best of those, at equal shares of δ. One that has `words`, which describe it
    in a report, may stand in a certificate, and so needs its twin in the verifier. Its witness
    has at least so many `parameters`. One that has `of_statistic` may stand in version 2, as the
    upper bound on a sample's mean at a given δ.
    """

    theorem: Theorem
    conditions: tuple[Condition, ...]
    value: Callable[[Case, Witness], arb | Fraction] = _missing
    search: Callable[[Case], Witness] = lambda case: {}
    price: Callable[[Witness], int] = lambda witness: 1
    terms: Callable[[Case, Witness], Terms] = _missing
    words: str = ""
    family: str = ""
    parameters: int = 0
    parts: tuple["Rule", ...] = ()
    search_inputs: Callable[[Theorem, Values], Values] | None = None
    of_statistic: Callable[[Any, Fraction], arb | Fraction] = _missing

    @property
    def name(self) -> str:
        return self.theorem.name

    def refusal(self, situation: Situation) -> Refusal | None:
        return next(filter(None, (condition(situation) for condition in self.conditions)), None)

    def require(self, situation: Situation) -> None:
        if refusal := self.refusal(situation):
            remedy = f"; {refusal.remedy}" if refusal.remedy else ""
            raise refusal.error(f"{self.name} {refusal.reason}{remedy}")

    def prove(self, case: Case) -> Proof:
        witness = self.search(case)
        return Proof(lambda: self.value(case, witness), witness, self.price(witness))
