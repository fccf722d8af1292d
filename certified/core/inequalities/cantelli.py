"""The largest value of Cantelli's bound in a ball of the three-outcome kl.

A point p = (E, D, A) holds the chances that two voters both err, disagree, or are both right. The
margin then has the mean u = A − E and the second moment v = 1 − 2D, and Cantelli's bound is

    f(p) = 1 − u²/v = min over λ ≥ 0 of Σ pᵢxᵢ,   x = ((1+λ)², 1 − λ², (1−λ)²).

From above: for any λ ≥ 0 and ν ≥ (1+λ)², the inequality of the means gives
Σ pᵢ(ν − xᵢ) ≥ exp(−kl(q‖p))·Π(ν − xᵢ)^qᵢ, which bounds f on the whole ball at once.
From below: f is concave, so any one point bounds the supremum.
The two meet at pᵢ ∝ qᵢ/(ν − xᵢ). Finding that point is a search, on which only the width depends.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from flint import arb

from certified.core.exact.balls import ball, maximum, minimum
from certified.core.inequalities.kl import kl, kl_upper

_MAX_STEPS = 200


def largest_cantelli(both_wrong: Fraction, disagreement: Fraction, budget: arb) -> arb:
    """The supremum of f where kl(q‖p) ≤ budget and u² ≤ v, or 1 if that set reaches u ≤ 0.

    q is (both_wrong, disagreement, the rest). Unless its own u is at most 0, it must have u² ≤ v.
    """
    both_right = 1 - both_wrong - disagreement
    if both_wrong >= both_right:
        return arb(1)
    if not budget.is_finite():
        return arb.nan()
    # The nearest point with u = 0 keeps D and splits the rest evenly.
    agreement = 1 - disagreement
    if budget >= ball(agreement) * kl(both_wrong / agreement, Fraction(1, 2)):
        return arb(1)
    if not disagreement:
        wrong = minimum(kl_upper(both_wrong, budget), arb(0.5))
        return 4 * wrong * (1 - wrong)

    path = _Path(ball(both_wrong), ball(disagreement), ball(both_right))
    last = ball(both_right / both_wrong - 1).log().mid()
    tilt = _crossing(lambda s: path.point(s.exp())[0] - budget.mid(), last).exp().mid()
    return path.from_below(tilt, budget).union(path.from_above(tilt, budget))


@dataclass(frozen=True)
class _Path:
    """The maximisers for every budget, by the tilt θ = 4λ/(ν − (1+λ)²).

    ν − x is then proportional to (1, 1 + θy, 1 + θ), where y = (1+λ)/2.
    """

    wrong: arb
    split: arb
    right: arb

    def from_above(self, tilt: arb, budget: arb) -> arb:
        y = self._middle(tilt)
        return 4 * y * y - 4 * (2 * y - 1) / tilt * (self._log_mean(tilt, y) - budget).expm1()

    def from_below(self, tilt: arb, budget: arb) -> arb:
        distance, mean, square = self.point(tilt)
        if not square > 0:
            return arb.nan()
        lead = maximum(mean, arb(0))
        # If the point is outside the ball, this share of the way to it from q is inside.
        return minimum(budget / distance, arb(1)) * (1 - lead * lead / square)

    def point(self, tilt: arb) -> tuple[arb, arb, arb]:
        """kl(q‖p), u and v."""
        y = self._middle(tilt)
        split, right = self.split / (1 + tilt * y), self.right / (1 + tilt)
        total = self.wrong + split + right
        distance = self._log_mean(tilt, y) + total.log()
        return distance, (right - self.wrong) / total, 1 - 2 * split / total

    def _log_mean(self, tilt: arb, y: arb) -> arb:
        return self.split * (tilt * y).log1p() + self.right * tilt.log1p()

    def _middle(self, tilt: arb) -> arb:
        """An exact y ≥ ½ near the one at which λ = u/v, the larger root of a quadratic."""
        right = self.right / (1 + tilt)
        a = tilt * (self.wrong + right)
        b = self.wrong + right - tilt * right - self.split
        c = self.split / 2 - right
        y = (((b * b - 4 * a * c).mid().sqrt() - b) / (2 * a)).mid()
        return y if y > 0.5 else arb(0.5)


def _crossing(rising: Callable[[arb], arb], last: arb) -> arb:
    """Untrusted: where a function passes 0, at or before `last`, by the Illinois method."""
    high, above = last, rising(last)
    low, below = high, above
    for step in range(_MAX_STEPS):
        if not below > 0:
            break
        high, above = low, below
        low = (last - 2**step).mid()
        below = rising(low)
    if not below < 0 < above:
        return low
    rose = None
    for _ in range(_MAX_STEPS):
        near = high - low < 1
        middle = (low + (high - low) * ((below / (below - above)).mid() if near else 0.5)).mid()
        value = rising(middle)
        if not (low < middle < high and (value < 0 or value > 0)):
            break
        damping = 2 if near and rose == (value > 0) else 1
        rose = value > 0
        if rose:
            high, above, below = middle, value.mid(), below / damping
        else:
            low, below, above = middle, value.mid(), above / damping
    return middle
