"""New weights for a table's voters."""

import math
from dataclasses import replace
from fractions import Fraction
from itertools import chain

import numpy as np

from certified.claims.rules.sharp import SHARP
from certified.claims.study import OVERALL, Study
from certified.core.exact.defaults import own_arithmetic
from certified.core.posterior import Posterior
from certified.data.evidence.capacity import check_support, support_problem
from certified.data.evidence.matrix import load_losses, load_matrix
from certified.data.evidence.summarise import summarise_coded
from certified.data.evidence.summary import Coding, Evidence
from certified.data.evidence.table import Table
from certified.data.evidence.weights import read_weights
from certified.pipeline.ledger import stated
from certified.pipeline.measurement import Measurement
from certified.search.boosting import boost, whole_weights
from certified.search.floats import log_of

_FINALISTS = 4


@own_arithmetic
def refit(
    table: Table, coding: Coding, given: Posterior, slack: Fraction, study: Study
) -> tuple[Posterior, Evidence]:
    """The weights that `study.fit_weights` finds, under the same prior, and their evidence."""

    def scored(posterior: Posterior) -> tuple[Posterior, Evidence]:
        return posterior, summarise_coded(table, coding, posterior.weights, slack)

    if study.fit_weights == "boost":
        allowed = np.array([mass > 0 for mass in given.prior.masses])
        boosted = boost(load_losses(table, coding), len(coding.classes), allowed, study.rounds)
        return scored(Posterior(read_weights(boosted), given.prior))

    # Each finalist is proved, and the given weights win a tie, so the result is never worse.
    check_support(given.weights)
    before = scored(given)
    found = _candidates(table, before[1], given, study)
    finalists = chain([before], (scored(new) for new in found if not support_problem(new.weights)))

    def bound(pair: tuple[Posterior, Evidence]) -> Fraction:
        """Only the upper bound on all rows decides, at the share of δ that it will have."""
        case = Measurement.of(pair[1], pair[0]).case(study, OVERALL, study.shares()[OVERALL])
        return stated(SHARP.prove(case)).exact

    return min(finalists, key=bound)


def _candidates(
    table: Table, evidence: Evidence, given: Posterior, study: Study
) -> list[Posterior]:
    from certified.search.weights import search_weights
    from certified.search.weights.pool import TablePool, sampled_rows
    from certified.search.weights.smooth import Target

    log_masses = np.array([log_of(mass) if mass else -math.inf for mass in given.prior.masses])
    start = np.zeros(len(log_masses))
    start[list(given.weights.support)] = [float(share) for share in given.weights.shares]
    prior = np.exp(log_masses - log_masses.max())
    starts = [start] if np.allclose(start, prior / prior.sum()) else [start, prior]
    delta = study.delta * study.shares()[OVERALL]
    coding, rows = evidence.coding, evidence.overall.rows
    target = Target(rows, delta, float(evidence.slack), study.max_draws)
    sample = sampled_rows(rows, len(coding.classes), table.voters if coding.kind == "soft" else 1)
    matrix = load_matrix(table, coding, sample)
    found = []
    for vote in search_weights(TablePool(matrix, log_masses), target, starts)[:_FINALISTS]:
        weights = np.zeros(len(log_masses))
        weights[vote.columns] = vote.weights
        found.append(replace(given, weights=read_weights(whole_weights(weights))))
    return list(dict.fromkeys(found))
