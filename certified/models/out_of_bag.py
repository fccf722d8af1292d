"""A bagged forest on its training rows, each tree judged on the rows that it did not draw."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import numpy as np

from certified.claims.contents import Sample
from certified.claims.version_1 import DIGITS
from certified.core.exact.rounding import to_decimal
from certified.core.posterior import Posterior
from certified.data.evidence.canonical import header_bytes, row_bytes
from certified.data.evidence.coding import CodedChunk
from certified.data.evidence.out_of_bag import summarize_out_of_bag
from certified.data.evidence.summary import Coding
from certified.data.evidence.table import Array
from certified.data.evidence.weights import read_prior, read_weights
from certified.data.sheets import Sheet, vote_sheet
from certified.models.adapters.bags import out_of_bag_rows
from certified.models.adapters.fitted import library_errors
from certified.models.adapters.vote import Vote, slack_of
from certified.models.votes import (
    ModelOnRows,
    checked_votes,
    in_evidence_order,
    refuse_unknown_labels,
)
from certified.pipeline.measurement import Measurement


def measure_out_of_bag(given: ModelOnRows, vote: Vote) -> Measurement:
    labels, voters, slack = given.labels, len(vote.weights), slack_of(vote)
    refuse_unknown_labels(labels)
    own_labels = np.argsort(labels.of_outputs)[labels.of_rows]
    with library_errors():
        left_out = out_of_bag_rows(given.parts.final, given.parts.transform(given.rows), own_labels)

    coding = Coding("soft", labels.classes)
    digest = hashlib.sha256(header_bytes(coding, voters))

    def chunks() -> Iterator[tuple[slice, Array, CodedChunk]]:
        for span, votes in checked_votes(given, vote):
            shares = in_evidence_order(np.asarray(votes) * left_out[span, :, None], labels)
            yield span, shares, CodedChunk(labels.of_rows[span].astype(coding.index_type), shares)

    def sheets() -> list[Sheet]:
        return [vote_sheet(voters, None, coding, (chunk for *_, chunk in chunks()))]

    def on_labels() -> Iterator[tuple[Array, Array]]:
        for span, shares, chunk in chunks():
            of_rows = labels.of_rows[span]
            digest.update(row_bytes(chunk, coding))
            yield shares[np.arange(len(shares)), :, of_rows], left_out[span]

    losses = {
        rule: replace(mean, loss=Fraction(to_decimal(mean.loss, DIGITS, "upper")))
        for rule, mean in summarize_out_of_bag(voters, on_labels()).items()
    }
    uniform = Posterior(read_weights(None, voters), read_prior(None, voters))
    sample = Sample(coding.kind, coding.classes, len(left_out), (digest.hexdigest(),), (), losses)
    return Measurement(sample, uniform, slack, source=given.source, sheets=sheets)
