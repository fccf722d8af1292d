"""Gaffke's bound on the mean of a loss in [0, 1].

Add a row with the loss 1, and weight the m + 1 rows by D, uniform on the simplex. The 1 − δ
quantile of Σ Dᵢxᵢ is below the true mean with probability at most δ. That theorem is cited, and not
proved here. On losses of 0 and 1 it is the binomial bound.
"""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from flint import arb

from certified.core.inequalities.gaffke import gaffke_upper
from certified.core.theorems.inputs import DELTA, MAX_COUNT, Input
from certified.core.theorems.theorem import FIXED_LOSS, Theorem, Values
from certified.errors import InputError

VALUES = Input("values", "x", "the losses", True, high=1, many=True, most_distinct=500_000)
COUNTS = Input(
    "counts",
    "n",
    "how many rows have each loss, by default one",
    None,
    whole=True,
    many=True,
    optional=True,
)


def gaffke(
    values: Sequence[Fraction], delta: Fraction, counts: Sequence[int] | None = None
) -> arb | Fraction:
    # A pair of integers hashes much faster than a fraction.
    rows: Counter[tuple[int, int]] = Counter()
    for value, count in zip(values, counts or [1] * len(values), strict=True):
        rows[value.as_integer_ratio()] += count
    return gaffke_upper([(Fraction(*ratio), n) for ratio, n in rows.items() if n], delta)


def _check(given: Values) -> None:
    if "counts" not in given:
        return
    values, counts = given["values"], given["counts"]
    if len(counts) != len(values):
        raise InputError(
            f"values and counts must have the same length, not {len(values)} and {len(counts)}"
        )
    if not 1 <= sum(counts) <= MAX_COUNT:
        raise InputError(f"counts must add up to between 1 and 10^15, not {sum(counts)}")


GAFFKE = Theorem(
    name="gaffke",
    formula="the 1 − δ quantile of Σ Dᵢxᵢ over the rows and one more of 1, with D uniform on the "
    "simplex",
    bounds=FIXED_LOSS,
    source="Gaffke 2005; proved by Vlassis and Thomas, arXiv 2607.08415",
    lemmas=("gaffke",),
    inputs=(VALUES, COUNTS, DELTA),
    evaluate=gaffke,
    check=_check,
)
