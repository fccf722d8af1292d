"""The ledger of δ: each event's share, its witness and its bound."""

from fractions import Fraction

from certified.caller import option
from certified.claims.contents import Event, Spelled
from certified.claims.study import Claim, Study
from certified.claims.version_1 import DIGITS
from certified.errors import AssumptionError
from certified.evidence.capacity import check_size
from certified.evidence.posterior import DeclaredPosterior, Posterior
from certified.evidence.summary import Evidence
from certified.exact.precision import enclose
from certified.exact.rounding import exact_text, to_text
from certified.methods import Case, Proof, prove
from certified.progress import track
from certified.settings import MARGIN_METHODS

# Left between the claim and the exact value, so that a checker decides at a modest precision.
_GAP = Fraction(1, 10**12)
# The fewest fields in each method's witness.
_WITNESS_FIELDS = {"sharp": 4, **dict.fromkeys(MARGIN_METHODS, 2)}


def build_ledger(
    evidence: Evidence, posterior: Posterior | DeclaredPosterior, settings: Study
) -> list[Event]:
    if settings.interval and settings.method == "sharp" and len(evidence.coding.classes) == 1:
        raise AssumptionError(
            "the lower side of sharp is proved only for two classes, and these rows show one; "
            f"list both with {option('classes')}, or leave out {option('interval')}"
        )
    method = settings.method or ""
    check_size(evidence, settings.per_class, len(settings.sides), _WITNESS_FIELDS.get(method, 0))
    groups = {None: evidence.overall} | {group.label: group for group in evidence.groups}
    claims, ledger = settings.claims([group.label for group in evidence.groups]), []
    with track("Proving bounds", len(claims)) as advance:
        for claim, share in claims.items():
            delta, limit = settings.safe_delta * share, settings.max_draws
            summary, slack = groups[claim.label], evidence.slack
            case = Case(summary, posterior, delta, slack, claim.side, limit, settings.draws)
            ledger.append(entry(method, prove(method, case), settings.delta, share, claim))
            advance(1)
    return ledger


def overall_share(settings: Study) -> Fraction:
    return settings.claims()[Claim()]


def entry(rule: str, proof: Proof, delta: Fraction, share: Fraction, claim: Claim) -> Event:
    """`delta` is the whole claim's."""
    lower, upper = enclose(proof.evaluate, DIGITS + 1, ceiling=1)
    bound = min(upper * (1 + _GAP), Fraction(1)) if claim.side == "upper" else lower * (1 - _GAP)
    return Event(
        claim,
        rule,
        Spelled(share),
        Spelled(proof.options),
        Spelled(exact_text(delta * share / proof.options)),
        proof.witness,
        Spelled(to_text(bound, DIGITS, claim.side)),
    )
