"""The moment bounds for a bagged forest, each voter judged on the rows that it did not draw.

The prior is on the voters' positions, so the divergence is 0. A mean over more than n rows is the
average of the means over their subsets of n rows, so ξ at the fewest rows n bounds its moment too.
"""

from certified.core.theorems.first_order import FIRST_ORDER
from certified.core.theorems.tandem import TANDEM
from certified.core.theorems.theorem import Theorem

OUT_OF_BAG = Theorem(
    name="out-of-bag",
    formula="the lesser of first-order and tandem on the rows left out, each at δ/2",
    bounds="the true error of a bagged forest, from its own training rows",
    source="Masegosa et al. 2020",
    lemmas=tuple(dict.fromkeys(("out-of-bag", *FIRST_ORDER.lemmas, *TANDEM.lemmas))),
    inputs=(),
    evaluate=min,
)
