"""Each theorem in floats, taken apart at a valid certificate's witness. This only explains."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from certified.claims.contents import Contents, Event, Model
from certified.evidence.statistics import GRID, Histogram, Summary
from certified.exact.precision import enclose
from certified.inequalities.binomial_inverse import binomial_upper
from certified.search.floats import approximate, kl_upper, log_of, log_xi, lower_tail

_TINY = 1e-300


class Total(NamedTuple):
    """The theorem's value once this cause and those before it are counted."""

    cause: str
    detail: str
    value: float


@dataclass(frozen=True)
class Formula:
    """`lasting` is what no number of rows would remove. `value` takes δ′ and the divergence."""

    rows: int
    lasting: list[Total]
    value: Callable[[Fraction, float], float]
    divergence: float = 0.0


def formula(certificate: Contents, entry: Event) -> Formula:
    """For an upper entry on all rows."""
    if certificate.rule == "out-of-bag":
        return _out_of_bag(certificate, entry)
    return _FORMULAS[entry.rule](certificate.model, entry, certificate.sample.overall)


def _hold_out(model: Model, entry: Event, sample: Summary) -> Formula:
    k, m = sample.errors, sample.rows
    values: dict[str, Callable[[Fraction, float], float]] = {
        "binomial": lambda delta, _: float(enclose(lambda: binomial_upper(k, m, delta), 9)[1]),
        "chernoff": lambda delta, _: float(kl_upper(k / m, -log_of(delta) / m)),
        "hoeffding": lambda delta, _: k / m + math.sqrt(-log_of(delta) / (2 * m)),
    }
    return Formula(m, [], values[entry.rule])


def _sharp(model: Model, entry: Event, sample: Summary) -> Formula:
    witness = entry.witness
    n, j = witness["draws"], witness["threshold"]

    def loss(histogram: Histogram) -> float:
        bins, counts = np.array(histogram, dtype=float).reshape(-1, 2).T
        return float(lower_tail(j, n, (1 + bins / GRID) / 2) @ counts) / sample.rows

    caught = max(float(lower_tail(j, n, float((1 + model.slack.exact) / 2))), _TINY)
    risk = loss(sample.loss_terms())
    lasting = [
        Total(
            "Errors count extra",
            "The theorem judges a random draw of the voters, which can hide an error of the whole "
            "vote. It makes up for that by weighting the errors more.",
            min(loss(sample.wrong_margins()), 1) / caught,
        ),
        Total(
            "Narrow wins",
            "A row that is right by a small margin counts as part of an error.",
            min(risk, 1) / caught,
        ),
    ]
    divergence = _divergence(model, n, witness["prior"], witness["strength"])
    return _pac_bayes(sample.rows, lasting, risk, caught, divergence)


def _at_a_margin(model: Model, entry: Event, sample: Summary) -> Formula:
    theorem, witness, m = entry.rule, entry.witness, sample.rows
    n, theta = witness["draws"], Fraction(witness["margin"])
    small = sum(count for index, count in sample.margins if index <= GRID * theta) / m
    inner = outer = math.exp(-n * float(theta) ** 2 / 8)
    if "threshold" in witness:
        inner = float(lower_tail(witness["threshold"], n, float((1 + theta) / 2)))
        outer = 1 - float(lower_tail(witness["threshold"], n, 0.5))

    def value(delta: Fraction, divergence: float) -> float:
        if theorem == "schapire":
            return small + inner + outer + math.sqrt((divergence - log_of(delta)) / (2 * m))
        budget = (divergence + log_of(2 * m / delta)) / (m - 1) if m > 1 else math.inf
        if theorem == "averaging-sqrt":
            return small + inner + outer + math.sqrt(budget / 2)
        return float(kl_upper(small + inner, budget)) + outer

    lasting = [
        Total("Narrow wins", "Every row whose margin is at most θ counts as an error.", small),
        Total(
            "Drawing voters",
            "The theorem judges a random draw of the voters, which can differ from the whole vote.",
            small + inner + outer,
        ),
    ]
    divergence = n * math.log(model.voters) if theorem == "schapire" else _divergence(model, n)
    return Formula(m, lasting, value, divergence)


def _moment(model: Model, entry: Event, sample: Summary) -> Formula:
    order, divisor = _order_and_divisor(model, entry)
    risk = float(sample.wrong_weight_moment(order))
    detail = "The theorem counts the weight on wrong voters in every row, won or lost."
    lasting = [Total("Split votes", detail, risk / divisor)]
    return _pac_bayes(sample.rows, lasting, risk, divisor, _divergence(model, order))


def _out_of_bag(certificate: Contents, entry: Event) -> Formula:
    model, mean = certificate.model, certificate.sample.out_of_bag[entry.rule]
    order, divisor = _order_and_divisor(model, entry)
    risk = float(mean.loss)
    detail = f"The vote's error can be {'twice' if order == 1 else 'four times'} that loss."
    lasting = [Total("From voters to their vote", detail, risk / divisor)]
    return _pac_bayes(mean.rows, lasting, risk, divisor, _divergence(model, order))


def _order_and_divisor(model: Model, entry: Event) -> tuple[int, float]:
    order = 1 if entry.rule == "first-order" else 2
    return order, max(float((1 - model.slack.exact) / 2) ** order, _TINY)


def _pac_bayes(
    rows: int, lasting: list[Total], risk: float, divisor: float, divergence: float
) -> Formula:
    def value(delta: Fraction, cost: float) -> float:
        return float(kl_upper(risk, (cost + log_xi(rows) - log_of(delta)) / rows)) / divisor

    return Formula(rows, lasting, value, divergence)


def _divergence(
    model: Model, draws: int, prior: str = "product", strength: int | None = None
) -> float:
    """Of `draws` voters together, from the prior on such tuples."""
    if model.kl:
        return draws * approximate(model.kl.exact)
    from certified.search.urn import divergences

    weights = [voter.weight.exact for voter in model.support]
    whole = sum(weights)
    shares = np.array([float(weight / whole) for weight in weights])
    log_masses = np.array([log_of(voter.mass.exact) for voter in model.support])
    return float(divergences(shares, log_masses, draws, [(prior, strength)])[0])


_FORMULAS = {
    "binomial": _hold_out,
    "chernoff": _hold_out,
    "hoeffding": _hold_out,
    "sharp": _sharp,
    "schapire": _at_a_margin,
    "averaging": _at_a_margin,
    "averaging-sqrt": _at_a_margin,
    "averaging-binomial": _at_a_margin,
    "averaging-fixed": _at_a_margin,
    "first-order": _moment,
    "tandem": _moment,
}
