"""One pass over a table: its summaries and its digest."""

import hashlib
import math
from fractions import Fraction

import numpy as np

from certified.core.exact.defaults import own_arithmetic
from certified.core.exact.numbers import larger_reading, shown
from certified.core.posterior import Weights
from certified.core.statistics import Summary
from certified.data.evidence.canonical import header_bytes, row_bytes
from certified.data.evidence.capacity import check_support
from certified.data.evidence.coding import coded_chunks, with_coding
from certified.data.evidence.histograms import LabelledHistograms
from certified.data.evidence.scores import Scorer, Scores
from certified.data.evidence.summary import Coding, Evidence
from certified.data.evidence.table import Table
from certified.errors import InputError
from certified.system.progress import track


@own_arithmetic
def summarise(
    table: Table, weights: Weights, classes: object = None, range: object = None, slack: object = 0
) -> Evidence:
    """`classes`, `range` and `slack` are as the user gave them."""
    check_support(weights)
    if table.summariser:
        return table.summariser(weights, classes, range, slack)
    eta = read_slack(slack)
    return with_coding(
        table, classes, range, lambda coding: summarise_coded(table, coding, weights, eta)
    )


@own_arithmetic
def summarise_coded(table: Table, coding: Coding, weights: Weights, slack: Fraction) -> Evidence:
    digest = hashlib.sha256(header_bytes(coding, table.voters))
    scorer, tally = Scorer(coding, weights), _Tally(coding.classes, slack)
    with track("Reading rows") as advance:
        for chunk in coded_chunks(table, coding):
            digest.update(row_bytes(chunk, coding))
            for scores in scorer.decisive(chunk, slack):
                tally.add(scores)
            advance(len(chunk.labels))
    return Evidence(coding, weights, slack, (digest.hexdigest(),), tally.groups())


def read_slack(value: object) -> Fraction:
    slack = larger_reading(value, "slack")
    if not 0 <= slack < 1:
        raise InputError(f"slack must be in [0, 1), not {shown(value)}")
    return slack


class _Tally:
    def __init__(self, classes: tuple[str, ...], slack: Fraction) -> None:
        self._classes, self._slack, self._many = classes, slack, len(classes) > 2
        self._rows, self._errors = np.zeros((2, len(classes)), np.int64)
        self._margins, self._wrong, self._leads = (LabelledHistograms() for _ in range(3))

    def add(self, scores: Scores) -> None:
        labels, total, leads = scores.labels, scores.total, scores.leads()
        wrong = leads.min(axis=1) <= math.floor(self._slack * total)
        self._rows += np.bincount(labels, minlength=len(self._classes))
        self._errors += np.bincount(labels[wrong], minlength=len(self._classes))
        margins = scores.margins() if self._many else leads[:, 0]
        self._margins.add(labels, margins, total)
        if not self._many:
            return
        self._wrong.add(labels[wrong], margins[wrong], total)
        labels, leads, whole = labels[~wrong], leads[~wrong], scores.on_label()[~wrong]
        # The lead over every class without weight is the same, so those are counted together.
        contested = leads != whole[:, None]
        rivals = contested.sum(axis=1)
        self._leads.add(np.repeat(labels, rivals), leads[contested], total)
        self._leads.add(labels, whole, total, len(self._classes) - 1 - rivals)

    def groups(self) -> tuple[Summary, ...]:
        return tuple(
            Summary(
                name,
                int(self._rows[label]),
                int(self._errors[label]),
                self._margins.of(label),
                self._wrong.of(label) if self._many else None,
                self._leads.of(label) if self._many else None,
            )
            for label, name in enumerate(self._classes)
            if self._rows[label]
        )
