"""The sharp bound as a smooth function of the weights, with normal tails for binomial ones."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy.optimize import minimize
from scipy.special import digamma, gammaln, ndtr, softmax

from certified.core.inequalities.kl_float import guess
from certified.core.theorems import menu
from certified.search.floats import Floats, kl_upper, log_of, log_xi
from certified.search.weights.leads import distinct_leads
from certified.search.weights.pool import FEW_CLASSES, Pool, Vote

# The menu's thresholds, in standard deviations above the middle.
_SHIFTS = np.arange(6) / 2
_STRENGTHS = (1, 2, 4, 8)


@dataclass(frozen=True)
class Target:
    """`rows` counts the whole table, and `delta` is the share of the bound on all its rows."""

    rows: int
    delta: Fraction
    slack: float = 0.0
    max_draws: int = menu.DRAWS[-1]
    max_voters: int = 200

    @property
    def fixed_cost(self) -> float:
        return log_xi(self.rows) - log_of(self.delta / menu.SIZE)

    @property
    def draws(self) -> list[int]:
        """Every other N of the menu, as the bound is flat near the best."""
        return [n for n in menu.DRAWS if n <= self.max_draws][::-2][::-1]


@dataclass(frozen=True)
class Tuned:
    vote: Vote
    value: float


class _Bound:
    """For one set of voters. The support prior prices a sparse vote, the product a dense one."""

    def __init__(self, pool: Pool, target: Target, vote: Vote, dense: bool) -> None:
        self._gaps, self._row_shares = distinct_leads(pool, vote.columns)
        self._log_masses, self._target, self._dense = pool.log_masses(vote.columns), target, dense
        self._fixed_cost = target.fixed_cost

    def best(self, shares: Floats, ladder: list[int]) -> tuple[float, float, int]:
        """The least value at any of these N, with its threshold and strength."""
        lead, repeats = _thinned(self._gaps.at(shares), self._gaps.repeats)
        found = []
        for draws in ladder:
            cost, strength = min((self._cost(shares, draws, b)[0], b) for b in _STRENGTHS)
            scaled = math.sqrt(draws) * lead
            risks = [(1 - _product(ndtr(scaled - z), repeats)) @ self._row_shares for z in _SHIFTS]
            caught = np.maximum(ndtr(_SHIFTS - self._target.slack * math.sqrt(draws)), 1e-300)
            values = kl_upper(risks, cost / self._target.rows) / caught
            found.append((float(values.min()), float(_SHIFTS[np.argmin(values)]), strength))
        return min(found)

    def log_value(
        self, logits: Floats, draws: int, shift: float, strength: int
    ) -> tuple[float, Floats]:
        """Up to a constant, with its gradient."""
        shares, root = np.maximum(softmax(logits), 1e-300), math.sqrt(draws)
        scaled = np.clip(root * self._gaps.at(shares) - shift, -8, 9)
        right = ndtr(scaled)
        all_right = _product(right, self._gaps.repeats)
        risk = min(max(float((1 - all_right) @ self._row_shares), 1e-15), 1 - 1e-9)
        density = np.exp(-scaled * scaled / 2) * (scaled > -8) / math.sqrt(2 * math.pi)
        pull = density / right * (all_right * self._row_shares)
        risk_slope = -root * self._gaps.sums(pull * self._gaps.repeats)
        cost, cost_slope = self._cost(shares, draws, strength)
        p = guess(risk, cost / self._target.rows)
        if not risk < p < 1:
            return 0.0, np.zeros(len(logits))
        # The derivative of kl(risk‖p) = cost/m, solved for that of ln p.
        log_odds = math.log(p * (1 - risk) / (risk * (1 - p)))
        slope = (log_odds * risk_slope + cost_slope / self._target.rows) * (1 - p) / (p - risk)
        return math.log(p), shares * (slope - shares @ slope)

    def _cost(self, shares: Floats, draws: int, strength: int) -> tuple[float, Floats]:
        """The numerator of the budget, and its gradient up to a constant."""
        logs, size = np.log(np.maximum(shares, 1e-300)), len(shares)
        if self._dense:
            slope = draws * (logs - self._log_masses)
            return max(float(shares @ slope), 0.0) + self._fixed_cost, slope
        means = draws * shares
        at = strength + means
        naming = math.log(size * (size + 1)) - math.lgamma(size + 1) - float(self._log_masses.sum())
        urn = math.lgamma(strength * size + draws) - math.lgamma(strength * size)
        repeats = gammaln(at) - math.lgamma(strength) + means * (1 - shares) / (2 * at - 1)
        cost = naming + max(urn + float(means @ logs - repeats.sum()), 0.0)
        slope = draws * (logs - digamma(at) - (2 * strength - 1) / (2 * at - 1) ** 2)
        return cost + self._fixed_cost, slope


def _product(factors: Floats, repeats: Floats) -> Floats:
    """Over the rivals, each as often as it is repeated."""
    product = factors.prod(axis=0)
    for rival in np.flatnonzero(repeats > 1):
        product *= factors[rival] ** (repeats[rival, 0] - 1)
    return np.asarray(product)


def _thinned(lead: Floats, repeats: Floats) -> tuple[Floats, Floats]:
    """Of many rivals, each row's nearest few, and then one for each ever longer run of the rest."""
    if len(lead) < FEW_CLASSES:
        return lead, repeats
    # A repeated rival has no weight, so it is also the last in order.
    edges = np.unique(np.geomspace(1, len(lead), 9).round().astype(int)) - 1
    middles = (edges + np.append(edges[1:] - 1, edges[-1])) // 2
    return np.sort(lead, axis=0)[middles], np.add.reduceat(repeats, edges)


def value(pool: Pool, target: Target, vote: Vote) -> float:
    bound, shares = _Bound(pool, target, vote, False), vote.weights / vote.weights.sum()
    return bound.best(shares, target.draws[-7:])[0]


def tune(pool: Pool, target: Target, vote: Vote, *, dense: bool = False) -> Tuned:
    """Minimise at each N in turn. A small N is smooth, and leads the way for the larger ones."""
    bound, shares = _Bound(pool, target, vote, dense), vote.weights / vote.weights.sum()
    ladder = target.draws[-8:] if dense else target.draws[-7:]
    least, best = bound.best(shares, ladder)[0], shares
    for draws in ladder:
        # Start from the better of the last step's weights and the best so far.
        (before, *witness), shares = min(
            ((bound.best(start, [draws]), start) for start in (shares, best)), key=lambda x: x[0][0]
        )
        if len(shares) == 1 or before > 4 * least:
            continue
        logits = np.log(np.maximum(shares, 1e-12))
        found = minimize(
            bound.log_value,
            logits,
            (draws, *witness),
            "L-BFGS-B",
            jac=True,
            options={"maxfun": 40, "ftol": 1e-5},
        )
        shares = softmax(found.x)
        if (after := bound.best(shares, [draws])[0]) < least:
            least, best = after, shares
    # The logistic refit of a neighbour starts from these weights, so they keep their scale.
    return Tuned(Vote(vote.columns, best * vote.weights.sum()), least)
