"""A rough forecast of Coq's time on a claim, to warn before a long wait.

The constants are CPU seconds, fitted to runs on one core of an AMD EPYC machine.
"""

import math
from collections.abc import Sequence

from certified.claims.contents import Voter
from certified.exports.coq.source import Export

PATIENCE = 300
DEVELOPMENT = 50
PER_FACTOR = 6e-6
PER_URN_TERM = 2.5e-4
PER_LOGARITHM = 5e-3
PER_BIN = 1e-3
PER_DRAW = 6e-5
PER_PAIR_OF_LINES = 7e-4
PER_NODE = 1e-3


def slowness_warning(export: Export) -> str | None:
    """What to tell the user if `make` is likely to take more than five minutes."""
    draws = export.draws
    if (seconds := DEVELOPMENT + export.seconds(draws)) <= PATIENCE:
        return None
    warning = f"make may take about {math.ceil(seconds / 60)} minutes"
    if not draws:
        return (
            f"{warning}, as its time grows with the numbers of errors, classes, groups and voters"
        )
    while draws and DEVELOPMENT + export.seconds(draws) > PATIENCE:
        draws //= 2
    if not draws:
        return f"{warning}. With so many voters or classes, --max-draws would not help enough"
    return (
        f"{warning} at N = {export.draws}. For a quicker check of a looser bound, certify again"
        f" with --max-draws {draws}"
    )


def tail_seconds(hits: int) -> float:
    return 2 * hits * PER_FACTOR


def line_seconds(rows: int) -> float:
    """Of a study's line, at its slowest."""
    return 3 * PER_LOGARITHM + tail_seconds(rows)


def sharp_seconds(voters: Sequence[Voter], bins: int, draws: int, prior: str) -> float:
    seconds = draws * PER_DRAW + bins * PER_BIN
    if prior == "product":
        return seconds + len(voters) * PER_LOGARITHM
    total = sum(voter.weight.exact for voter in voters)
    for voter in voters:
        share = float(voter.weight.exact / total)
        window = 18 * math.sqrt(draws * share * (1 - share))
        # Only the urn computes with the masses themselves, whose length then matters.
        bits = voter.mass.exact.denominator.bit_length() if prior == "urn" else 0
        seconds += 5 * PER_LOGARITHM + window * PER_URN_TERM * (1 + bits / 600)
    return seconds
