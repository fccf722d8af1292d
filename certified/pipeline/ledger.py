"""The ledger of δ: for each claim, its events with their shares, witnesses and bounds."""

from collections.abc import Iterator
from fractions import Fraction

from certified.claims.contents import Event, Spelled
from certified.claims.rules.rule import Proof, Rule
from certified.claims.study import Study
from certified.claims.version_1 import DIGITS
from certified.core.exact.precision import enclose
from certified.core.exact.rounding import Side, to_text
from certified.pipeline.measurement import Measurement
from certified.system.progress import track

# Left between the claim and the exact value, so that a checker decides at a modest precision.
_GAP = Fraction(1, 10**12)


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
