"""Measuring a table of votes, after fitting its weights if the study asks for that."""

import logging
from dataclasses import dataclass
from functools import partial

from certified.claims.rules.choice import rule_for
from certified.claims.study import Study
from certified.core.posterior import Posterior
from certified.data.evidence.coding import find_coding
from certified.data.evidence.summarise import read_slack, summarise
from certified.data.evidence.summary import Evidence
from certified.data.evidence.table import Table, check_same_order
from certified.data.evidence.weights import read_prior, read_weights
from certified.data.sheets import vote_sheets
from certified.errors import InputError
from certified.pipeline.measurement import Measurement
from certified.pipeline.reweighting import refit


@dataclass(frozen=True)
class TableVote:
    """A table, and what its user says of the vote, unread. The table's own values fill any gaps."""

    table: Table
    weights: object = None
    prior: object = None
    classes: object = None
    range: object = None
    slack: object = 0

    def posterior(self, fitting: bool = False) -> Posterior:
        table = self.table
        if table.names is None:
            check_same_order(self.weights, self.prior, "weights and prior")
        masses = table.prior if self.prior is None else self.prior
        prior = read_prior(masses, table.voters, table.names)
        weights = table.weights if self.weights is None else self.weights
        if weights is None and fitting:
            # Only a starting point, so it leaves out the voters that the prior rules out.
            weights = [int(mass > 0) for mass in prior.masses]
            if not any(weights):
                raise InputError("the prior is 0 for every voter, so none can be given weight")
        return Posterior(read_weights(weights, table.voters, table.names), prior)

    def evidence(self, posterior: Posterior) -> Evidence:
        return summarise(self.table, posterior.weights, self.classes, self.range, self.slack)


def measure_table(vote: TableVote, study: Study) -> Measurement:
    posterior, slack = vote.posterior(bool(study.fit_weights)), read_slack(vote.slack)
    rule_for(study, posterior=posterior, slack=slack, bagged=False)
    if study.fit_weights:
        coding = find_coding(vote.table, vote.classes, vote.range)
        posterior, evidence = refit(vote.table, coding, posterior, slack, study)
    else:
        evidence = vote.evidence(posterior)
    labels = {group.label for group in evidence.groups}
    strays = [name for name in evidence.coding.classes if name not in labels]
    if strays and vote.classes is None and vote.range is None:
        logging.getLogger("certified").warning(
            "no row has the label %s; votes for it are read as votes for a class of its own",
            " or ".join(map(repr, strays[:5])),
        )
    sheets = partial(vote_sheets, vote.table, evidence.coding, len(evidence.digests))
    return Measurement.of(evidence, posterior, names=vote.table.names, sheets=sheets)
