"""The ledger of δ: for each claim, its events with their shares, witnesses and bounds."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import cast

from certified.claims.contents import Event, Spelled
from certified.claims.rules import RULES
from certified.claims.rules.rule import Proof, Rule
from certified.claims.study import Study
from certified.claims.version_1 import DIGITS
from certified.core.exact.precision import enclose
from certified.core.exact.rounding import Side, to_text
from certified.core.statistics import Count, Losses, Ranks, Statistic
from certified.pipeline.measurement import Measurement
from certified.system.progress import track

# Left between the claim and the exact value, so that a checker decides at a modest precision.
_GAP = Fraction(1, 10**12)
# Version 2 asks for a quarter of this, for the steps. The rest lets a checker decide quickly.
_ROOM_FOR_STEPS = Fraction(2, 10**9)


def prove_claims(rule: Rule, study: Study, measured: Measurement) -> Iterator[Event]:
    claims = study.shares([group.label for group in measured.sample.groups])
    parts = rule.parts or (rule,)
    with track("Proving bounds", len(claims)) as advance:
        for claim, whole in claims.items():
            share = whole / len(parts)
            for part in parts:
                proof = part.prove(measured.case(study, claim, share))
                price = Spelled(share), Spelled(proof.options)
                left = Spelled.of(study.delta * share / proof.options)
                yield Event(
                    claim, part.name, *price, left, proof.witness, stated(proof, claim.side)
                )
            advance(1)


def stated(proof: Proof, side: Side = "upper") -> Spelled:
    lower, upper = enclose(proof.evaluate, DIGITS + 1, ceiling=1)
    bound = min(upper * (1 + _GAP), Fraction(1)) if side == "upper" else lower * (1 - _GAP)
    return Spelled(to_text(bound, DIGITS, side))


def bound_of_sample(rule: str, sample: Statistic, side: Side, delta: Fraction) -> Spelled:
    upper = Fraction(1)
    if sample.rows:
        seen = sample if side == "upper" else cast(Count | Losses | Ranks, sample).mirrored()
        value = stated(Proof(partial(RULES[rule].of_statistic, seen, delta), {}, 1)).exact
        upper = min(upper, value + (_ROOM_FOR_STEPS if isinstance(sample, Losses) else 0))
    return Spelled(to_text(upper if side == "upper" else 1 - upper, DIGITS, side))
