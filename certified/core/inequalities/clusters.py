"""Many values as a few clusters, so that Σ n·ln(1 − v·(x − centre)) costs one short series each."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, starmap
from operator import mul

from flint import acb, acb_poly, arb

from certified.core.exact.balls import maximum

# So few values cost no more one by one than as a series.
_FEW = 6
_PARTS = 8


class Cluster:
    """Values in rising order, with their counts. Its series is good to about `bits` bits."""

    def __init__(self, rows: Sequence[tuple[arb, int]], bits: int) -> None:
        self._rows, self._bits = rows, bits
        first, last = rows[0][0], rows[-1][0]
        self.single = len(rows) == 1
        self.count = sum(count for _, count in rows)
        self.centre, self.radius = first, arb(0)
        if not self.single:
            # About the mean, a large count at one end does not swell the remainder.
            self.centre = (sum(starmap(mul, rows), arb(0)) / self.count).mid()
            self.radius = maximum(last - self.centre, self.centre - first)

    def seen_from(self, point: acb) -> Iterator["Cluster"]:
        """A partition into single values, and clusters that are four radii from the point."""
        if self.single or (len(self._rows) > _FEW and 4 * self.radius < abs(point - self.centre)):
            yield self
        else:
            for part in self._parts:
                yield from part.seen_from(point)

    def squares(self, origin: arb) -> arb:
        """Σ n·(x − origin)²."""
        shift = self.centre - origin
        if self.single:
            return self.count * shift * shift
        return (self.count * shift + 2 * self._sums[1]) * shift + self._sums[2]

    def logarithms(self, v: acb) -> acb:
        """−Σ n·ln(1 − v·(x − centre))."""
        return acb(self._series(v) + v * self._remainder(v))

    def slope(self, v: acb) -> acb:
        """The derivative of that."""
        return acb(self._series.derivative()(v) + self._remainder(v))

    def _remainder(self, v: acb) -> acb:
        """With Sₖ = Σ n·(x − centre)ᵏ, each |Sₖ| is at most S₂·radiusᵏ⁻²: a geometric series."""
        ratio = abs(v) * self.radius
        if not ratio < 1:
            return acb(arb.nan())
        size = arb(0, self._sums[2] * abs(v) * ratio ** (len(self._sums) - 2) / (1 - ratio))
        return acb(size, size)

    @cached_property
    def _sums(self) -> list[arb]:
        offsets = [value - self.centre for value, _ in self._rows]
        powers = [arb(count) for _, count in self._rows]
        sums = [arb(self.count)]
        # Four radii away, each term gains two bits.
        for _ in range(self._bits // 2 + 6):
            powers = list(map(mul, powers, offsets))
            sums.append(sum(powers, arb(0)))
        return sums

    @cached_property
    def _series(self) -> acb_poly:
        return acb_poly([total / k if k else 0 for k, total in enumerate(self._sums)])

    @cached_property
    def _parts(self) -> list["Cluster"]:
        """Parts of equal width, which sets an outlier apart at once."""
        scale = _PARTS / (2 * self.radius.upper())
        groups = groupby(self._rows, lambda row: float((row[0] - self.centre) * scale) // 1)
        parts = [list(part) for _, part in groups]
        if len(self._rows) <= _FEW or len(parts) == 1:
            parts = [[row] for row in self._rows]
        return [Cluster(part, self._bits) for part in parts]
