"""A subject that has been run on its rows: a table, shards, margins or a fitted model alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from certified.claims.contents import Model, Sample, Source, Spelled, Voter
from certified.claims.rules.choice import case_of
from certified.claims.rules.rule import Case
from certified.claims.study import OVERALL, Claim, Study
from certified.core.posterior import DeclaredPosterior, Posterior
from certified.core.trees import Tree
from certified.data.evidence.summary import Evidence
from certified.data.sheets import Sheets
from certified.errors import AssumptionError


@dataclass(frozen=True)
class Measurement:
    """`sample` has a group for each label. `names` and `trees`, if any, are one for each column.

    `sheets` reads the rows again, for a bundle. Summaries have none.
    """

    sample: Sample
    posterior: Posterior | DeclaredPosterior
    slack: Fraction
    range: Fraction | None = None
    names: tuple[str, ...] | None = None
    source: Source | None = None
    features: int | None = None
    trees: Sequence[Tree] | None = None
    sheets: Sheets = tuple

    @classmethod
    def of(
        cls, evidence: Evidence, posterior: Posterior | DeclaredPosterior, **described: Any
    ) -> "Measurement":
        if isinstance(posterior, Posterior) and posterior.weights != evidence.weights:
            raise AssumptionError("the rows were summarised with other weights than these")
        coding, rows = evidence.coding, sum(group.rows for group in evidence.groups)
        sample = Sample(coding.kind, coding.classes, rows, evidence.digests, evidence.groups)
        return cls(sample, posterior, evidence.slack, coding.range, **described)

    def case(self, study: Study, claim: Claim = OVERALL, share: Fraction = Fraction(1)) -> Case:
        return case_of(study, self.sample, self.posterior, self.slack, claim, share)

    def stated_sample(self, study: Study) -> Sample:
        if study.per_class or self.sample.out_of_bag:
            return self.sample
        return replace(self.sample, groups=(self.sample.overall,))

    def stated_model(self, study: Study) -> Model:
        vote = self.posterior
        if isinstance(vote, DeclaredPosterior):
            model = Model(Spelled("0"), kl=Spelled.of(vote.kl))
        else:
            limit = None if self.range is None else Spelled.of(self.range)
            model = replace(listed_model(vote, self.trees), range=limit, features=self.features)
        slack, reweighted = Spelled.of(self.slack), bool(study.fit_weights)
        return replace(model, slack=slack, reweighted=reweighted, source=self.source)


def listed_model(vote: Posterior, trees: Sequence[Tree] | None = None) -> Model:
    listed = zip(vote.weights.support, vote.weights.integers, vote.masses, strict=True)
    support = tuple(
        Voter(at, Spelled.of(weight), Spelled.of(mass), trees[at] if trees else None)
        for at, weight, mass in listed
    )
    return Model(Spelled("0"), voters=vote.weights.voters, prior=vote.prior.kind, support=support)
