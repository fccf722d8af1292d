"""What cannot fit in a certificate, refused before the work of proving it.

Each count is a floor on the real one, so nothing that would fit is refused.
"""

from collections.abc import Sequence

from certified.core.posterior import Weights
from certified.core.statistics import Summary
from certified.errors import InputError
from certified.system.caller import option
from certified.verifier.form import MAX_BYTES, MAX_MARKS

# The brackets, commas and quotes that the format spends on each part.
_VOTER_MARKS = 15
_BIN_MARKS = 4
_CLASS_MARKS = 3
_GROUP_MARKS = 32
_SIDE_MARKS = 47
_WITNESS_MARKS = 3
# A voter's line, without the digits of its weight.
_VOTER_BYTES = 45

MAX_SUPPORT = MAX_MARKS // _VOTER_MARKS


def support_problem(weights: Weights) -> str | None:
    """Why no certificate can list these weights, if none can."""
    voters = len(weights.support)
    if voters > MAX_SUPPORT:
        return (
            f"{voters:,} voters have weight, but a certificate lists each one, and its limit is "
            f"{MAX_SUPPORT:,}; give the rest the weight 0, in the deployed model too"
        )
    digits = sum(map(int.bit_length, weights.integers)) * 3 // 10
    if voters * _VOTER_BYTES + digits > MAX_BYTES:
        return (
            f"as whole numbers in the same ratio the weights have over {digits:,} digits, past a "
            f"certificate's limit of {MAX_BYTES >> 20} MiB; round them, in the deployed model too"
        )
    return None


def check_support(weights: Weights) -> None:
    if problem := support_problem(weights):
        raise InputError(problem)


def check_size(
    groups: Sequence[Summary], voters: int, classes: int, sides: int, witness_fields: int
) -> None:
    bins = sum(len(part or ()) for g in groups for part in (g.margins, g.wrong, g.leads))
    marks = voters * _VOTER_MARKS + classes * _CLASS_MARKS + bins * _BIN_MARKS
    marks += len(groups) * (_GROUP_MARKS + sides * (_SIDE_MARKS + witness_fields * _WITNESS_MARKS))
    if marks <= MAX_MARKS:
        return
    limit = f"past a certificate's limit of {MAX_MARKS:,} brackets, commas and quotes"
    if len(groups) > 1:
        raise InputError(
            f"a bound for each of {len(groups):,} classes, with histograms of {bins:,} bins in "
            f"all, is {limit}. Leave out {option('per_class')}"
            + ("; or use small whole weights, which fill fewer bins" if bins > 10**6 else "")
        )
    raise InputError(
        f"{voters:,} voters, {classes:,} classes and histograms of {bins:,} bins are together "
        f"{limit}; give some voters the weight 0, in the deployed model too"
    )
