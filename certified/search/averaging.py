"""The search for N, j and θ in the paper's margin bounds."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from certified.core.exact.defaults import own_arithmetic
from certified.core.theorems.theorem import Theorem, Values
from certified.search.floats import Floats, approximate, kl_upper, log_of, lower_tail

MAX_DRAWS = 10**12

_POINTS = 33
_KEPT_MARGINS = 6


@dataclass(frozen=True)
class _Problem:
    name: str
    cost: float
    samples: float
    log_delta: float
    draws: int | None
    threshold: int | None
    max_draws: int

    @property
    def has_threshold(self) -> bool:
        return self.name in ("averaging-binomial", "averaging-fixed")


def search_draws(theorem: Theorem, values: Values) -> Values:
    """The best N and j, of those that `values` leaves out."""
    candidates = [(values["margin"], values["margin_risk"])]
    found = search_margin(theorem, values, candidates)
    return {name: value for name, value in found.items() if name not in values}


@own_arithmetic
def search_margin(
    theorem: Theorem,
    values: Values,
    candidates: Sequence[tuple[Fraction, Fraction]],
    max_draws: int = MAX_DRAWS,
) -> Values:
    """The best of the rising pairs (θ, s), with its N and j."""
    problem = _Problem(
        theorem.name,
        approximate(values["kl"]) if "kl" in values else log_of(values["hypotheses"]),
        float(values["samples"]),
        log_of(values["delta"]),
        values.get("draws"),
        values.get("threshold"),
        max_draws,
    )
    margins, risks = np.array([[float(x) for x in pair] for pair in candidates]).T
    indices = np.arange(len(candidates))
    while len(indices) > 2 * _POINTS:
        # The value is jagged in θ, so several neighbourhoods stay in play.
        stride = -(-len(indices) // (2 * _POINTS))
        coarse = np.arange(0, len(indices), stride)
        picked = indices[coarse]
        best = coarse[np.argsort(_best_draws(problem, margins[picked], risks[picked])[0])]
        near = best[:_KEPT_MARGINS, None] + np.arange(1 - stride, stride)
        indices = indices[np.unique(np.clip(near, 0, len(indices) - 1))]
    least, draws, thresholds = _best_draws(problem, margins[indices], risks[indices])
    winner = int(np.argmin(least))
    margin, risk = candidates[indices[winner]]
    found: Values = {"margin": margin, "margin_risk": risk}
    found["draws"] = problem.draws or int(draws[winner])
    if problem.has_threshold:
        searched = min(int(thresholds[winner]), found["draws"])
        found["threshold"] = searched if problem.threshold is None else problem.threshold
    return found


def strays(margin: Any, draws: Any, threshold: Any) -> tuple[Floats, Floats]:
    """The chances that N draws lose a row that the vote wins by θ, and win one that it loses."""
    if threshold is None:
        return (stray := np.exp(-draws * margin**2 / 8)), stray
    missed = lower_tail(draws - threshold - 1, draws, 0.5) * (threshold < draws)
    return lower_tail(threshold, draws, (1 + margin) / 2), missed


def value(name: str, loss: Floats, missed: Floats, nats: Any, samples: float) -> Floats:
    """`nats` is the divergence plus ln(1/δ′)."""
    budget = (nats + math.log(2 * samples)) / max(samples - 1, 1e-9)
    if name in ("schapire", "averaging-sqrt"):
        return np.asarray(
            loss + missed + np.sqrt((nats / samples if name == "schapire" else budget) / 2)
        )
    return kl_upper(loss, budget) + missed


def _best_draws(problem: _Problem, margins: Floats, risks: Floats) -> tuple[Floats, Floats, Floats]:
    """For each θ: the least value, and its N and j."""

    def at(draws: Floats) -> tuple[Floats, Floats]:
        return _best_threshold(problem, margins[:, None], risks[:, None], draws)

    if problem.draws:
        draws = np.full((len(margins), 1), float(problem.draws))
    else:
        low, high = np.zeros(len(margins)), np.full(len(margins), math.log(problem.max_draws))
        for _ in range(4):
            grid = np.linspace(low, high, _POINTS, axis=1)
            best = np.argmin(at(np.round(np.exp(grid)).astype(float))[0], axis=1)[:, None]
            low, centre, high = (
                np.take_along_axis(grid, np.clip(best + step, 0, _POINTS - 1), axis=1)[:, 0]
                for step in (-1, 0, 1)
            )
        # A whole threshold makes the value ripple from one N to the next.
        nearby = np.round(np.exp(centre))[:, None] + np.arange(-_POINTS, _POINTS + 1)
        draws = np.clip(nearby, 1, problem.max_draws)
    values, thresholds = at(draws)
    best = np.argmin(values, axis=1)
    rows = np.arange(len(margins))
    return values[rows, best], draws[rows, best], thresholds[rows, best]


def _best_threshold(
    problem: _Problem, margin: Floats, risk: Floats, draws: Floats
) -> tuple[Floats, Floats]:
    log_options = np.log(draws + 1)
    if problem.name != "averaging-fixed":
        log_options = np.log(draws) + 2 * log_options
    cost = draws * problem.cost + log_options - problem.log_delta

    def at(threshold: Floats | None) -> Floats:
        inner, outer = strays(margin, draws, threshold)
        return value(problem.name, risk + inner, outer, cost, problem.samples)

    if not problem.has_threshold:
        return at(None), draws
    if problem.threshold is not None:
        given = np.full_like(draws, problem.threshold)
        return np.nan_to_num(at(given), nan=2.0), given
    # The two tails balance near N(2+θ)/4, and past 9 standard deviations the second is nothing.
    top = np.minimum(np.ceil(draws * (1 + margin) / 2), np.ceil(draws / 2 + 4.5 * np.sqrt(draws)))
    threshold = _descend(at, np.floor((draws - 1) / 2), np.minimum(top, draws - 1))
    return np.nan_to_num(at(threshold), nan=2.0), threshold


def _descend(at: Callable[[Floats], Floats], low: Floats, high: Floats) -> Floats:
    """The whole numbers at which `at` stops falling, by bisection."""
    while np.any(low < high):
        middle = np.floor((low + high) / 2)
        falling = (at(middle + 1) < at(middle)) & (low < high)
        low, high = np.where(falling, middle + 1, low), np.where(falling, high, middle)
    return low
