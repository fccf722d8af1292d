"""The parts of a certificate, in whatever format it is stored.

They hold what it states. Only the verifier can say whether that is consistent, or true.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from certified.claims.study import OVERALL, Claim, Study, Witness
from certified.core.exact.numbers import MAX_MASS_EXPONENT, to_fraction
from certified.core.exact.rounding import exact_text
from certified.core.posterior import DeclaredPosterior, Posterior, Prior, Weights
from certified.core.statistics import MeanLoss, Summary, combine
from certified.core.trees import Tree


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
    """What is kept of the rows: `groups` of margins or, out of bag, each rule's mean loss."""

    kind: str
    classes: tuple[str, ...]
    rows: int
    digests: tuple[str, ...]
    groups: tuple[Summary, ...] = ()
    out_of_bag: Mapping[str, MeanLoss] = field(default_factory=dict)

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

    def summary(self, label: str | None) -> Summary:
        return self.overall if label is None else self._by_label[label]

    @cached_property
    def _by_label(self) -> dict[str | None, Summary]:
        return {group.label: group for group in self.groups}


@dataclass(frozen=True)
class Event:
    """One rule, applied for one claim at one share of δ: a line of the ledger.

    Choosing the `witness` divided δ by `options`, which left `delta`.
    """

    claim: Claim
    rule: str
    share: Spelled
    options: Spelled
    delta: Spelled
    witness: Witness
    bound: Spelled


@dataclass(frozen=True)
class Contents:
    """With probability at least 1 − δ, every claim holds with its number in `bounds`."""

    study: Study
    rule: str
    model: Model
    sample: Sample
    events: tuple[Event, ...]
    bounds: Mapping[Claim, Spelled]

    @property
    def upper(self) -> Spelled:
        return self.bounds[OVERALL]

    @property
    def labels(self) -> list[str]:
        """The classes that have claims of their own."""
        return [c.label for c in self.bounds if c.label is not None and c.side == "upper"]
