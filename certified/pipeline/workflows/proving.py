"""From a workflow's steps to its certificate."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

from flint import arb

from certified.claims.contents import Contents, Event, Model, Sample, Source, Spelled
from certified.claims.study import Claim, Study
from certified.claims.version_1 import DIGITS
from certified.claims.workflows import Workflow
from certified.core.exact.precision import enclose
from certified.core.exact.rounding import to_decimal, to_text
from certified.core.statistics import GibbsLoss
from certified.data.sheets import Sheet, Sheets
from certified.pipeline.certificate import Certificate
from certified.pipeline.issuing import bundled
from certified.pipeline.ledger import bound_of_sample
from certified.pipeline.studies.api import attachments, issue_study
from certified.pipeline.workflows.steps import Step
from certified.system.files import PathLike


@dataclass(frozen=True)
class Worked:
    """A workflow that has been measured. `files` are attached, and `features` go in a bundle."""

    study: Study
    workflow: Workflow
    steps: Sequence[Step]
    sample: Sample
    model: Model = field(default_factory=lambda: model_of(None))
    files: Sequence[Path] = ()
    features: Sheets = tuple

    def attached(self, others: Sequence[Path]) -> list[Path]:
        return [*dict.fromkeys([*self.files, *others])]

    def sheets(self) -> Iterator[Sheet]:
        for sheets in (*(step.sheets for step in self.steps), self.features):
            yield from sheets()


def model_of(source: Source | None) -> Model:
    return Model(Spelled("0"), source=source)


def issue_workflow(
    worked: Worked,
    attach: Sequence[Path] = (),
    bundle: PathLike | None = None,
    model: Path | None = None,
) -> Certificate:
    """`model` is the file of a model that was not run."""
    files = worked.attached(attach)
    certificate = issue_study(_proved(worked), attachments(files, model))
    if bundle is not None:
        bundled(certificate, bundle, worked.sheets, model, files)
    return certificate


def stated_kl(divergence: Callable[[], arb]) -> Fraction:
    """A little above the value, even at 0, so that a checker decides at a modest precision."""
    upper = enclose(divergence, 15)[1] * (1 + Fraction(1, 10**14)) + Fraction(1, 10**20)
    return Fraction(to_decimal(upper, 15, "upper"))


def _proved(worked: Worked) -> Contents:
    study, workflow, events = worked.study, worked.workflow, list[Event]()
    claim = Claim(quantity=workflow.quantity)
    for (rule, share, options), step in zip(
        workflow.prices(study.delta), worked.steps, strict=True
    ):
        sample = step.sample
        if events and isinstance(sample, GibbsLoss):
            # A mean that was sampled is known only by its bound.
            sample = replace(sample, mean=events[-1].bound.exact)
        price = Spelled.of(share), Spelled.of(options), Spelled.of(study.delta * share / options)
        bound = bound_of_sample(rule, sample, "upper", study.safe_delta * share / options)
        events.append(
            Event(claim, rule, *price, {}, bound, None, sample, step.columns, step.digest)
        )
    total = min(workflow.total([event.bound.exact for event in events]), Fraction(1))
    bounds = {claim: Spelled(to_text(total, DIGITS, "upper"))}
    sample_of_all = replace(worked.sample, digests=tuple(sorted(s.digest for s in worked.steps)))
    return Contents(study, "", worked.model, sample_of_all, (*events,), bounds, workflow=workflow)
