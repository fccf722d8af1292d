"""What a rule is asked to prove for one line of a version 1 ledger, and what it answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from certified.claims.contents import Contents
from certified.claims.study import Witness
from certified.core.exact.rounding import Side
from certified.core.statistics import Summary


@dataclass(frozen=True)
class Line:
    """`summary` is that of the line's rows, and is not mirrored for the lower side."""

    certificate: Contents
    side: Side
    summary: Summary
    witness: Witness


@dataclass(frozen=True, kw_only=True)
class Proof:
    """Coq text, written as if this line were the whole ledger.

    It may use `Row`, the distribution `D`, the sample `S`, and the rationals `delta` and `bound`.
    `delta` is the line's share of δ, before a witness is paid for. The ledger replaces the last
    four for each class and side, and renames what `numbers` defines.
    """

    module: str  # the files with `valid` and `sound`, separated by spaces
    fixed: Sequence[str]  # binders, for what is fixed before the rows are drawn
    setting: Sequence[str] = ()  # hypotheses on those and on D
    event: str  # of type `event Row`, without D, S or anything that the rows decided
    valid: str  # the lemma: setting -> is_valid event D
    chosen: Sequence[str] = ()  # binders, for what may depend on the rows
    model: Sequence[str] = ()  # definitions that all lines share
    numbers: Sequence[str]  # definitions of this line's own
    observed: Sequence[str]  # hypotheses that tie `chosen` and S to the definitions
    check: str  # a boolean
    sound: str  # the lemma: check = true -> event D (Q2R delta) S -> any hypotheses -> conclusion
    conclusion: str
    seconds: Callable[[int], float] = lambda _: 0  # of `check`, with at most so many draws
