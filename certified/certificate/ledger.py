"""The ledger of δ: each event's share, its witness and its bound."""

from fractions import Fraction
from itertools import product
from typing import Any

from certified.caller import option
from certified.errors import AssumptionError
from certified.evidence.capacity import check_size
from certified.evidence.summary import Evidence
from certified.evidence.weights import DeclaredPosterior, Posterior
from certified.exact.precision import enclose
from certified.exact.rounding import Side, exact_text, to_text
from certified.methods import Event, Proof, prove
from certified.progress import track
from certified.settings import MARGIN_METHODS, Settings

Json = dict[str, Any]

CLAIM_DIGITS = 10
# Left between the claim and the exact value, so that a checker decides at a modest precision.
_GAP = Fraction(1, 10**12)
# The fewest fields in each method's witness.
_WITNESS_FIELDS = {"sharp": 4, **dict.fromkeys(MARGIN_METHODS, 2)}


def build_ledger(
    evidence: Evidence, posterior: Posterior | DeclaredPosterior, settings: Settings
) -> list[Json]:
    if settings.interval and settings.method == "sharp" and len(evidence.coding.classes) == 1:
        raise AssumptionError(
            "the lower side of sharp is proved only for two classes, and these rows show one; "
            f"list both with {option('classes')}, or leave out {option('interval')}"
        )
    whole = overall_share(settings)
    scopes = [(evidence.overall, whole)]
    sides: tuple[Side, ...] = ("upper", "lower") if settings.interval else ("upper",)
    check_size(evidence, settings.per_class, len(sides), _WITNESS_FIELDS.get(settings.method, 0))
    if settings.per_class:
        # The number of groups depends on the labels, so the overall share must not depend on it.
        scopes += [(group, whole / len(evidence.groups)) for group in evidence.groups]
    ledger = []
    with track("Proving bounds", len(scopes) * len(sides)) as advance:
        for (summary, share), side in product(scopes, sides):
            delta, limit = settings.safe_delta * share, settings.max_draws
            event = Event(summary, posterior, delta, evidence.slack, side, limit, settings.draws)
            proof = prove(settings.method, event)
            ledger.append(entry(settings.method, proof, settings.delta, share, summary.label, side))
            advance(1)
    return ledger


def overall_share(settings: Settings) -> Fraction:
    """The share of δ of each side of the bound on all rows. The classes together get as much."""
    return Fraction(1, (2 if settings.per_class else 1) * (2 if settings.interval else 1))


def entry(
    theorem: str,
    proof: Proof,
    delta: Fraction,
    share: Fraction,
    label: str | None = None,
    side: Side = "upper",
) -> Json:
    """`delta` is the whole claim's."""
    lower, upper = enclose(proof.evaluate, CLAIM_DIGITS + 1, ceiling=1)
    bound = min(upper * (1 + _GAP), Fraction(1)) if side == "upper" else lower * (1 - _GAP)
    return {
        "class": label,
        "side": side,
        "theorem": theorem,
        "share": str(share),
        "options": str(proof.options),
        "delta": exact_text(delta * share / proof.options),
        "witness": proof.witness,
        "bound": to_text(bound, CLAIM_DIGITS, side),
    }
