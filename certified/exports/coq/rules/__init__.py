"""For each theorem of version 1 that Coq covers: from a line of the ledger to its proof.

A rule raises `Uncovered` for a line that it cannot prove.
"""

from collections.abc import Callable

from certified.exports.coq.line import Line, Proof
from certified.exports.coq.rules import bags, hold_out, margins, moment, sharp

PROVERS: dict[str, Callable[[Line], Proof]] = {
    "binomial": hold_out.prove,
    "chernoff": hold_out.prove,
    "hoeffding": hold_out.prove,
    "first-order": moment.prove,
    "tandem": moment.prove,
    "sharp": sharp.prove,
    **dict.fromkeys(margins.THEOREMS, margins.prove),
    "out-of-bag": bags.prove,
}
