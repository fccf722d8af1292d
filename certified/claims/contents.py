"""The parts of a certificate, in whatever format it is stored.

They hold what it states. Only the verifier can say whether that is consistent, or true.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from certified.claims.questions.parts import Candidate, Question
from certified.claims.study import TRUE_ERROR, Claim, Quantity, Study, Witness
from certified.claims.workflows import Workflow
from certified.core.exact.bound import Bound
from certified.core.exact.numbers import MAX_MASS_EXPONENT, to_fraction
from certified.core.exact.rounding import Side, exact_text
from certified.core.posterior import DeclaredPosterior, Posterior, Prior, Weights
from certified.core.statistics import MeanLoss, Statistic, Summary, combine
from certified.core.trees import Tree
from certified.data.evidence.dependence import WARNING

# In a confusion matrix, the prediction that stands for any class without a column of its own.
OTHER = ""


class Spelled(str):
    """An exact number with its spelling, which digests depend on and pages quote."""

    @classmethod
    def of(cls, number: Fraction | int) -> "Spelled":
        return cls(exact_text(number))

    @cached_property
    def exact(self) -> Fraction:
        return to_fraction(self, "a certificate's number", 2 * MAX_MASS_EXPONENT)


@dataclass(frozen=True)
class Source:
    """The fitted model that is certified. With `new_weights`, it is its members under those."""

    library: str
    version: str
    type: str
    new_weights: bool = False
    classes: tuple[str, ...] | None = None
    digest: str | None = None
    file: str | None = None


@dataclass(frozen=True)
class Voter:
    column: int
    weight: Spelled
    mass: Spelled
    tree: Tree | None = None


@dataclass(frozen=True)
class Model:
    """A vote among `voters` or, with `kl`, a posterior that is known only by its divergence.

    `support` has the voters with weight. `digest` is None until the model has been encoded.
    """

    slack: Spelled
    reweighted: bool = False
    source: Source | None = None
    kl: Spelled | None = None
    voters: int = 0
    prior: str = ""
    support: tuple[Voter, ...] = ()
    range: Spelled | None = None
    features: int | None = None
    digest: str | None = field(default=None, compare=False)

    def weights(self) -> list[int]:
        """One for each column."""
        positive = {voter.column: int(voter.weight.exact) for voter in self.support}
        return [positive.get(column, 0) for column in range(self.voters)]

    @cached_property
    def posterior(self) -> Posterior | DeclaredPosterior:
        """Its columns are renumbered from 0, since only the support's masses are stated."""
        if self.kl is not None:
            return DeclaredPosterior(self.kl.exact)
        whole = [int(voter.weight.exact) for voter in self.support]
        common = math.gcd(*whole)
        weights = Weights(self.voters, tuple(range(len(whole))), tuple(w // common for w in whole))
        unstated = [Fraction(0)] * (len(whole) < self.voters and self.prior != "uniform")
        masses = (*(voter.mass.exact for voter in self.support), *unstated)
        return Posterior(weights, Prior(self.prior, masses))


@dataclass(frozen=True)
class Sample:
    """What is kept of the rows: `groups` of margins or, out of bag, each rule's mean loss.

    In a study each event has its own sample. Here are then the rows of each class in `labels`,
    the digest of a model's `features`, and the `readings` that were decided for the user.
    `confusion` counts the rows by label and then prediction, in which "" is any other class.
    `fingerprints` are of the "labels", "ids" and "features", and depend on no model's outputs.
    """

    kind: str
    classes: tuple[str, ...]
    rows: int
    digests: tuple[str, ...]
    groups: tuple[Summary, ...] = ()
    out_of_bag: Mapping[str, MeanLoss] = field(default_factory=dict)
    labels: Mapping[str, int] = field(default_factory=dict)
    units: int | None = None
    features: str | None = None
    readings: tuple[str, ...] = ()
    confusion: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    fingerprints: Mapping[str, str] = field(default_factory=dict)

    @property
    def is_real_valued(self) -> bool:
        return self.kind in ("binary64", "rational")

    @property
    def errors(self) -> int | None:
        """None out of bag, where the voters are judged one by one."""
        return sum(group.errors for group in self.groups) if self.groups else None

    @cached_property
    def overall(self) -> Summary:
        return combine(self.groups, None) if self.groups else Summary(None, 0, 0, ())

    @property
    def warnings(self) -> list[str]:
        return [text for text in self.readings if text.startswith(WARNING)]

    def with_readings(self, more: Iterable[str]) -> "Sample":
        return replace(self, readings=tuple(dict.fromkeys((*self.readings, *more))))

    def summary(self, label: str | None) -> Summary:
        return self.overall if label is None else self._by_label[label]

    @cached_property
    def _by_label(self) -> dict[str | None, Summary]:
        return {group.label: group for group in self.groups}


class Attachment(NamedTuple):
    """A file, by its digest. With `is_model`, it is the model that gave the rows' outputs."""

    name: str
    digest: str
    is_model: bool = False


class Scope(NamedTuple):
    """What a study's event bounds: one side of one of a metric's parts, in one group."""

    group: str | None
    part: str | None
    side: Side


@dataclass(frozen=True)
class Event:
    """One rule, applied for one claim at one share of δ: a line of the ledger.

    Choosing the `witness`, or a candidate, divided δ by `options`, which left `delta`. In a
    workflow the sample was counted from the `columns` of a table of its own, which has `digest`.
    """

    claim: Claim
    rule: str
    share: Spelled
    options: Spelled
    delta: Spelled
    witness: Witness
    bound: Spelled
    scope: Scope | None = None
    sample: Statistic | None = None
    columns: tuple[str, ...] = ()
    digest: str | None = None


@dataclass(frozen=True, repr=False)
class Finding:
    """What is claimed of one quantity in one `group`, or of all rows if that is None."""

    quantity: Quantity | Question
    group: str | None
    ends: Mapping[Side, Fraction]

    @property
    def name(self) -> str:
        """The claim's name, which by default is its metric."""
        return self.quantity.name

    @property
    def lower(self) -> Bound | None:
        """The true value is at least this. None if that side was not claimed."""
        return self._bound("lower")

    @property
    def upper(self) -> Bound | None:
        """The true value is at most this. None if that side was not claimed."""
        return self._bound("upper")

    @property
    def met(self) -> bool | None:
        """Whether the bounds show the goal. None without one."""
        goals = self.quantity.goals if isinstance(self.quantity, Question) else {}
        leads = [
            (self.ends[side] - goal) * (1 if side == "lower" else -1)
            for side, goal in goals.items()
        ]
        return min(leads) >= 0 if leads else None

    def to_dict(self) -> dict[str, object]:
        """Ready for JSON, with numbers as exact strings."""
        ends = {str(side): exact_text(end) for side, end in sorted(self.ends.items())}
        fields = {"name": self.name, "group": self.group, **ends, "met": self.met}
        return {key: value for key, value in fields.items() if value is not None}

    def _bound(self, side: Side) -> Bound | None:
        return Bound(self.ends[side], self.ends[side], side) if side in self.ends else None

    def __repr__(self) -> str:
        return f"Finding({', '.join(f'{key}={value!r}' for key, value in self.to_dict().items())})"


@dataclass(frozen=True)
class Contents:
    """With probability at least 1 − δ, every claim holds with its number in `bounds`.

    Under a study's control all-goals, that is true only of each claim by itself. `chosen` is the
    study's way to predict, or the place or name of the model that was picked from several.
    """

    study: Study
    rule: str
    model: Model
    sample: Sample
    events: tuple[Event, ...]
    bounds: Mapping[Claim, Spelled]
    _: KW_ONLY
    chosen: Candidate | int | None = None
    attachments: tuple[Attachment, ...] = ()
    workflow: Workflow | None = None

    @property
    def claims(self) -> list[Finding]:
        """A `Finding` for each claim and group, in the study's order."""
        ends: dict[tuple[Quantity | Question, str | None], dict[Side, Fraction]] = {}
        for claim, bound in self.bounds.items():
            ends.setdefault((claim.quantity, claim.label), {})[claim.side] = bound.exact
        return [Finding(*about, found) for about, found in ends.items()]

    @property
    def met(self) -> bool:
        """Whether no goal is missed."""
        return all(finding.met is not False for finding in self.claims)

    @property
    def quantity(self) -> Quantity:
        """What is bounded, unless this is a study of metrics."""
        return self.workflow.quantity if self.workflow else TRUE_ERROR

    @property
    def overall(self) -> Claim:
        return Claim(quantity=self.quantity)

    @property
    def upper(self) -> Spelled:
        return self.bounds[self.overall]

    @property
    def labels(self) -> list[str]:
        """The classes that have claims of their own."""
        upper = (c for c in self.bounds if c.side == "upper" and c.quantity is TRUE_ERROR)
        return [claim.label for claim in upper if claim.label is not None]
