"""From a study's tallies to its certificate's contents: each candidate's events, and the choice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import cast

import numpy as np

from certified.claims.contents import Contents, Event, Model, Sample, Scope, Spelled
from certified.claims.questions.metrics import NEGATIVE, POSITIVE, metric_of
from certified.claims.questions.parts import Question
from certified.claims.questions.reading import MAX_GROUPS
from certified.claims.shares import combined, events_of, rule_of
from certified.claims.study import Claim, Study
from certified.claims.version_1 import DIGITS
from certified.core.exact.rounding import Side, to_text
from certified.core.statistics import Statistic
from certified.data.columns.fingerprints import as_digest
from certified.data.columns.rows import digest_of
from certified.data.columns.sums import Sums, first_repeat
from certified.data.readers.messages import quoted
from certified.errors import AssumptionError, InputError
from certified.pipeline.ledger import bound_of_sample
from certified.pipeline.studies.classes import check_classes
from certified.pipeline.studies.confusion import confusion_of
from certified.pipeline.studies.groups import warn_of_groups
from certified.pipeline.studies.measuring import too_many_groups
from certified.pipeline.studies.tallies import MEMBERS, Key, Tallies, count_of, losses_of, ranks_of
from certified.system.progress import track

_MAX_EVENTS, _MAX_PROOFS = 20_000, 500_000

Planned = tuple[int, Claim, Scope, Fraction]


def prove_study(study: Study, tallies: Tallies) -> Contents:
    if not tallies.rows:
        raise InputError("there are no rows")
    tallies.refuse_overlaps()
    remarks = check_classes(study, tallies)
    warn_of_groups(study, tallies)
    warned = tallies.warn_of_suspects()
    labels = dict(sorted(tallies.labels.items()))
    planned = [
        (place, *event)
        for place, question in enumerate(study.questions)
        for event in events_of(study, question, _groups(study, tallies, place), list(labels))
    ]
    if len(planned) > _MAX_EVENTS or len(planned) * len(study.options) > _MAX_PROOFS:
        raise InputError(
            f"the study needs {len(planned):,} bounds for each of its candidates, but the limits "
            f"are {_MAX_EVENTS:,} for one and {_MAX_PROOFS:,} for all. Ask about fewer groups"
        )
    sample = Sample(
        "rows",
        tuple(labels),
        tallies.rows,
        tuple(sorted(part.digest for part in tallies.parts)),
        labels=labels,
        units=len(tallies.units.totals()[0]) or None,
        readings=(*tallies.readings, *remarks, *warned),
        fingerprints=_fingerprints(study, tallies),
    )
    blank = Contents(study, "", Model(Spelled("0")), sample, (), {})
    best = max(_candidates(blank, tallies, planned), key=_merit)
    return replace(best, sample=replace(sample, confusion=confusion_of(best, tallies)))


def _fingerprints(study: Study, tallies: Tallies) -> dict[str, str]:
    labels = sorted(part.labels_digest for part in tallies.parts if part.labels_digest)
    found = {"labels": digest_of(labels)} if labels else {}
    return found | ({"ids": as_digest(tallies.sum_of_ids)} if study.columns.id else {})


def _groups(study: Study, tallies: Tallies, place: int) -> Sequence[str | None]:
    question = study.questions[place]
    members = {k.group: s for k, s in tallies.sums.items() if k[1::2] == (place, MEMBERS)}
    claim, by = f"claim {place + 1} ({quoted(question.name)})", quoted(question.by or "")
    if question.by is None or question.groups:
        return question.groups or [None]
    if len(members) > MAX_GROUPS:
        raise too_many_groups(question.by)
    if len(members) < (2 if question.gap else 1):
        found = f"all have one value of {by}" if members else "are none"
        raise InputError(f"{claim} has no groups to compare: the rows that it selects {found}")
    units = np.concatenate([sums.totals()[0] for sums in members.values()])
    if pair := first_repeat(units):
        raise AssumptionError(
            f"{claim}: the unit {quoted(units[pair[0]].decode())} has rows with several values of "
            f"{by}, so the groups cannot be counted after the fact. List them in the study, as "
            "groups = [...]"
        )
    return sorted(cast(str, group) for group in members)


def _candidates(blank: Contents, tallies: Tallies, planned: list[Planned]) -> Iterator[Contents]:
    study = blank.study
    # Neighbouring thresholds, and the claims on a score, have the same samples.
    bound_of = lru_cache(2 * len(planned))(bound_of_sample)
    with track("Proving bounds", len(planned) * len(study.options)) as advance:
        for candidate, (way, options) in enumerate(study.options.items()):
            events = []
            for place, claim, scope, share in planned:
                rule, delta = rule_of(study, study.questions[place]), study.delta * share / options
                sample = _sample(study, tallies, Key(candidate, place, *scope[:2]), scope.side)
                share_text, options_text, delta_text = map(Spelled.of, (share, options, delta))
                bound = bound_of(rule, sample, scope.side, delta)
                events.append(
                    Event(
                        claim, rule, share_text, options_text, delta_text, {}, bound, scope, sample
                    )
                )
                advance(1)
            yield replace(blank, events=tuple(events), bounds=_claims(study, events), chosen=way)


def _sample(study: Study, tallies: Tallies, key: Key, side: Side) -> Statistic:
    def sums(part: str | None) -> Sums:
        return tallies.sums.get(key._replace(part=part)) or Sums()

    question = study.questions[key.question]
    if metric_of(question, None).output != "prediction":
        key = key._replace(candidate=0)
    match rule_of(study, question):
        case "binomial":
            return count_of(sums(key.part))
        case "u-statistic":
            return ranks_of(sums(POSITIVE), sums(NEGATIVE))
        case _:
            return losses_of(sums(key.part), bool(study.columns.unit), side == "upper")


def _claims(study: Study, events: Sequence[Event]) -> dict[Claim, Spelled]:
    served: dict[Claim, dict[Scope, Fraction]] = defaultdict(dict)
    for event in events:
        served[event.claim][cast(Scope, event.scope)] = event.bound.exact
    return {
        claim: Spelled(to_text(combined(study, claim, bounds), DIGITS, claim.side))
        for claim, bounds in served.items()
    }


def _merit(contents: Contents) -> tuple[Fraction, Fraction]:
    """First how near its furthest goal is, as a share of the range, and then the first claim."""
    first, leads, misses = contents.study.questions[0], [], [Fraction(0)]
    lower_is_better = first.gap or metric_of(first, None).better == "lower"
    ranked = first.side if first.side != "both" else "upper" if lower_is_better else "lower"
    for claim, bound in contents.bounds.items():
        question, sign = cast(Question, claim.quantity), 1 if claim.side == "lower" else -1
        low, high = question.claim_range
        if claim.side in question.goals:
            misses.append(sign * (bound.exact - question.goals[claim.side]) / (high - low))
        if question == first and claim.side == ranked:
            leads.append(sign * bound.exact)
    return min(misses), min(leads)
