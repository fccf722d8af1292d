"""Hoeffding's bound for the AUC, the chance that a positive row scores above a negative one.

The sample's AUC is the average, over all ways to pair off min(n₊, n₋) positive and negative rows,
of a mean of that many independent values in [0, 1]. By Jensen's inequality its moment generating
function is at most that of one such mean, so the Chernoff bound holds with m = min(n₊, n₋).
"""

from certified.core.theorems.chernoff import chernoff
from certified.core.theorems.theorem import Theorem

U_STATISTIC = Theorem(
    name="u-statistic",
    formula="kl⁺(the sample's AUC, ln(1/δ)/min(n₊, n₋)), and kl⁻ from below",
    bounds="the true AUC of a score that was fixed before the rows were seen",
    source="Hoeffding 1963, section 5",
    lemmas=("u-statistic", "chernoff", "kl-monotone"),
    inputs=(),
    evaluate=chernoff,
)
