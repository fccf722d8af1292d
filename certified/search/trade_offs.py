"""The best μ of `cc-tandem`, λ of `lambda` and place in the grid of `catoni-grid`."""

import math
from fractions import Fraction

from certified.core.exact.defaults import own_arithmetic
from certified.core.theorems.inputs import MAX_COUNT
from certified.core.theorems.theorem import Theorem, Values
from certified.search.floats import approximate, kl_upper, log_of, log_xi


@own_arithmetic
def search_mu(theorem: Theorem, values: Values) -> Values:
    """`values` may also hold `slack`."""
    risk, kl, samples = float(values["risk"]), approximate(values["kl"]), values["samples"]
    threshold = float(1 - values.get("slack", 0)) / 2
    price = log_xi(samples) - log_of(values["delta"] / 2)
    both_wrong = float(values["risk"] - values["disagreement"] / 2)
    tandem = float(kl_upper(both_wrong, (2 * kl + price) / samples))
    high, rest = kl_upper([risk, 1 - risk], (kl + price) / samples)
    # Of the Gibbs risks that the event allows, the worst is the nearest to where the best μ is 0.
    worst = tandem / threshold
    gibbs = min(max(worst, 1 - rest), high)
    mu = threshold * (gibbs - worst) / (threshold - gibbs) if gibbs < threshold else 0.0
    return {"mu": _short(min(mu, threshold - 1e-11))}


def search_lambda(theorem: Theorem, values: Values) -> Values:
    samples = values["samples"]
    cost = approximate(values["kl"]) + math.log(samples) / 2 + log_of(2 / values["delta"])
    return {"lambda_": _short(2 / (1 + math.sqrt(1 + 2 * float(values["risk"]) * samples / cost)))}


def search_power(theorem: Theorem, values: Values) -> Values:
    """Scan the grid coarsely, then ever more finely around the best place."""
    risk, samples = float(values["risk"]), values["samples"]
    cost = approximate(values["kl"]) - log_of(values["delta"])
    step = max(math.log1p(approximate(values["ratio"] - 1)), 1e-300)

    def value(power: int) -> float:
        scale = math.exp(min(power * step, 700)) / samples
        exponent = scale * risk + (cost + math.log((power + 1) * (power + 2))) / samples
        return math.expm1(-exponent) / math.expm1(-scale)

    # Past C = 50 the divisor is 1 in floats, and the rest only grows.
    low, high = 0, min(math.ceil(math.log(50 * samples) / step), MAX_COUNT)
    while True:
        stride = max((high - low) // 64, 1)
        best = min(range(low, high + 1, stride), key=value)
        if stride == 1:
            return {"power": best}
        low, high = max(best - stride, low), min(best + stride, high)


def _short(value: float) -> Fraction:
    """Twelve digits are plenty: the bound is flat at its minimum."""
    return Fraction(f"{value:.12g}")
