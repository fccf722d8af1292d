"""The exact losses of voters, and of pairs of voters, on the rows that they did not draw."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from .basics import Json, NotVotes, Undecided, require
from .rows import SOFT_TOTAL
from .tables import Layout
from .tally import soft_totals

MAX_BAGGED = 2**14  # every pair has its sum, which at this size takes gigabytes
LANE = 13  # bytes for a sum of products: each is at most 2^60, and there are fewer than 2^40 rows
BAG_BLOCK = 2**14  # rows that join the bit sets at once


class BagTally:
    """Sums over the rows that were added. A loss is in units of 2^-30, and 0 on a drawn row."""

    def __init__(self, layout: Layout) -> None:
        if layout.voters > MAX_BAGGED:
            raise Undecided(f"the pairs of more than {MAX_BAGGED:,} voters are too many to check")
        self.voters, self.classes, self.rows = layout.voters, len(layout.classes), 0
        self.losses = [0] * self.voters
        # Lane g of products[h], for g ≤ h, is the sum of loss_h·loss_g.
        self.products = [0] * self.voters
        # left_out[h] has a bit for each row, set if h did not draw it. The latest rows are digits.
        self.left_out, self.digits = [0] * self.voters, bytearray()

    def add(self, label: int, votes: Sequence[int]) -> None:
        totals = soft_totals(votes, self.classes)
        if not set(totals) <= {0, SOFT_TOTAL}:
            raise NotVotes("a soft vote adds up neither to 0 nor to 1, which is written as 2^30")
        lanes = 0
        for h, (whole, own) in enumerate(zip(totals, votes[label :: self.classes], strict=True)):
            if loss := whole - own:
                lanes |= loss << (8 * LANE * h)
                self.losses[h] += loss
                self.products[h] += loss * lanes
        self.digits += b"".join([b"1" if whole else b"0" for whole in totals])
        self.rows += 1
        if self.rows % BAG_BLOCK == 0:
            self.pack_digits()

    def pack_digits(self) -> None:
        for h in range(self.voters if self.digits else 0):
            column = self.digits[h :: self.voters]
            self.left_out[h] = self.left_out[h] << len(column) | int(column, 2)
        self.digits.clear()

    def sums(self, weights: dict[int, int]) -> dict[str, Counter[int]]:
        """For each n, the weighted sum of the losses of the voters, or pairs, that leave n rows.

        Voters without weight add nothing, but their n is listed.
        """
        self.pack_digits()
        singles, pairs = Counter[int](), Counter[int]()
        for h, rows in enumerate(self.left_out):
            weight, lanes = weights.get(h, 0), self.products[h].to_bytes(LANE * (h + 1), "little")
            singles[rows.bit_count()] += weight * self.losses[h]
            for g in range(h + 1):
                both = weight * weights.get(g, 0) * (1 if g == h else 2)
                product = int.from_bytes(lanes[LANE * g : LANE * (g + 1)], "little")
                pairs[(rows & self.left_out[g]).bit_count()] += both * product
        return {"first-order": singles, "tandem": pairs}


def check_bags(evidence: Json, tally: BagTally, weights: dict[int, int]) -> None:
    rows = evidence["rows"]
    require(tally.rows == rows, f"the evidence has {tally.rows} rows, not {rows}")
    one = sum(weights.values()) * SOFT_TOTAL
    for order, (name, sums) in enumerate(tally.sums(weights).items(), 1):
        stated, place = evidence["out_of_bag"][name], f"evidence.out_of_bag.{name}"
        require(stated["rows"] == min(sums), f"{place}.rows must be {min(sums)}")
        loss = sum(Fraction(part, n) for n, part in sums.items()) / Fraction(one**order)
        require(Fraction(stated["loss"]) >= loss, f"{place}.loss is less than the evidence gives")
