"""A bagged forest on its training rows, each tree judged on the rows that it did not draw."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from certified.adapters.bags import out_of_bag_rows
from certified.adapters.fitted import library_errors
from certified.adapters.vote import Vote, slack_of
from certified.certificate.certificate import Certificate
from certified.certificate.document import Description, assemble, model_of
from certified.certificate.issuing import issue
from certified.certificate.ledger import entry
from certified.claims.contents import Sample
from certified.claims.study import Claim, Study
from certified.evidence.canonical import header_bytes, row_bytes
from certified.evidence.coding import CodedChunk, Coding
from certified.evidence.out_of_bag import summarize_out_of_bag
from certified.evidence.posterior import Posterior
from certified.evidence.table import Array
from certified.evidence.weights import read_prior, read_weights
from certified.exact.rounding import to_text
from certified.methods import Proof
from certified.models.case import Case
from certified.models.votes import checked_votes, in_evidence_order, refuse_unknown_labels
from certified.theorems.first_order import first_order
from certified.theorems.tandem import tandem

OUT_OF_BAG = "out-of-bag"

_SHARE = Fraction(1, 2)


def certify_out_of_bag(case: Case, vote: Vote, settings: Study) -> Certificate:
    labels, voters, slack = case.labels, len(vote.weights), slack_of(vote)
    refuse_unknown_labels(labels)
    own_labels = np.argsort(labels.of_outputs)[labels.of_rows]
    with library_errors():
        left_out = out_of_bag_rows(case.parts.final, case.parts.transform(case.rows), own_labels)

    coding = Coding("soft", labels.classes)
    digest = hashlib.sha256(header_bytes(coding, voters))

    def on_labels() -> Iterator[tuple[Array, Array]]:
        for span, votes in checked_votes(case, vote):
            shares = in_evidence_order(np.asarray(votes) * left_out[span, :, None], labels)
            of_rows = labels.of_rows[span]
            digest.update(row_bytes(CodedChunk(of_rows.astype(coding.index_type), shares), coding))
            yield shares[np.arange(len(shares)), :, of_rows], left_out[span]

    losses, ledger = {}, []
    means = summarize_out_of_bag(voters, on_labels())
    for (name, mean), theorem in zip(means.items(), (first_order, tandem), strict=True):
        loss = Fraction(to_text(mean.loss, 10, "upper"))
        losses[name] = replace(mean, loss=loss)
        # The weights are the prior, so KL is 0.
        value = partial(theorem, loss, 0, mean.rows, settings.safe_delta * _SHARE, slack)
        ledger.append(entry(name, Proof(value), settings.delta, _SHARE, Claim()))

    uniform = Posterior(read_weights(None, voters), read_prior(None, voters))
    model = model_of(uniform, slack, description=Description(case.source))
    sample = Sample(coding.kind, coding.classes, len(left_out), (digest.hexdigest(),), (), losses)
    return issue(assemble(OUT_OF_BAG, settings, model, sample, ledger))
