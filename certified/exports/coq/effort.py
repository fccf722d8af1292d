"""A rough forecast of Coq's time on a claim, to warn before a long wait.

The constants are CPU seconds, fitted to runs on one core of an AMD EPYC machine.
"""

import math
from dataclasses import replace

from certified.exports.coq.claims import Claim, HoldOutClaim, VoteClaim

PATIENCE = 300
DEVELOPMENT = 50
PER_FACTOR = 6e-6
PER_URN_TERM = 2.5e-4
PER_LOGARITHM = 5e-3
PER_BIN = 1e-3
PER_DRAW = 6e-5


def slowness_warning(claim: Claim) -> str | None:
    """What to tell the user if `make` is likely to take more than five minutes."""
    seconds = _seconds(claim)
    if seconds <= PATIENCE:
        return None
    warning = f"make may take about {math.ceil(seconds / 60)} minutes"
    if isinstance(claim, HoldOutClaim):
        return f"{warning}, as its time grows with the number of errors"
    draws = claim.draws
    while draws and _seconds(replace(claim, draws=draws)) > PATIENCE:
        draws //= 2
    if not draws:
        return f"{warning}. With so many voters, --max-draws would not bring that down to five"
    return (
        f"{warning} at N = {claim.draws}. For a quicker check of a looser bound, certify again"
        f" with --max-draws {draws}"
    )


def _seconds(claim: Claim) -> float:
    if claim.upper == "1":
        return DEVELOPMENT
    if isinstance(claim, HoldOutClaim):
        return DEVELOPMENT + 2 * claim.errors * PER_FACTOR
    risk = claim.draws * PER_DRAW + len(claim.histogram) * PER_BIN
    return DEVELOPMENT + risk + _divergence_seconds(claim)


def _divergence_seconds(claim: VoteClaim) -> float:
    if claim.prior == "product":
        return len(claim.voters) * PER_LOGARITHM
    total, seconds = sum(voter.weight for voter in claim.voters), 0.0
    for voter in claim.voters:
        share = voter.weight / total
        window = 18 * math.sqrt(claim.draws * share * (1 - share))
        # Only the urn computes with the masses themselves, whose length then matters.
        bits = voter.mass.denominator.bit_length() if claim.prior == "urn" else 0
        seconds += 5 * PER_LOGARITHM + window * PER_URN_TERM * (1 + bits / 600)
    return seconds
