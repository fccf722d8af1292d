"""One formula for each name, as the mathematics states it, before the cap at 1.

Each takes exact inputs by keyword. Nothing here is imported from `theorems` or `inequalities`.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from certified.crosschecking.oracle.arithmetic import Real, ln, mp, rational, real
from certified.crosschecking.oracle.binomial import lower_tail, tail_inverse, upper_tail, xi
from certified.crosschecking.oracle.cantelli import cantelli_supremum
from certified.crosschecking.oracle.gaffke import gaffke
from certified.crosschecking.oracle.kl import binary_kl, divergence, kl_lower, kl_upper

HALF = Fraction(1, 2)


def _deviation(risk: Real, cost: Real, samples: int) -> Real:
    return real(risk) + mp.sqrt(cost / (2 * samples))


def _maurer_cost(kl: Fraction, samples: int, delta: Fraction) -> Real:
    return real(kl) + mp.log(2 * mp.sqrt(samples)) - ln(delta)


def _moment_budget(kl: Fraction, samples: int, delta: Fraction) -> Real:
    return (real(kl) + mp.log(xi(samples)) - ln(delta)) / samples


def _maurer(risk: Real, kl: Fraction, samples: int, delta: Fraction) -> Real:
    return kl_upper(risk, _maurer_cost(kl, samples, delta) / samples)


def _exact_moment(risk: Fraction, kl: Fraction, samples: int, delta: Fraction) -> Real:
    return kl_upper(risk, _moment_budget(kl, samples, delta))


def _binomial_lower(errors: int, samples: int, delta: Fraction) -> Real:
    _, complement = tail_inverse(samples - errors, samples, delta)
    return complement


def _langford_seeger(risk: Real, kl: Fraction, samples: int, delta: Fraction) -> Real:
    if samples == 1:
        return mp.one
    return kl_upper(risk, (real(kl) + ln(2 * samples / delta)) / (samples - 1))


def _cross_entropy(risk: Fraction, cross_entropy: Fraction, samples: int, delta: Fraction) -> Real:
    return _deviation(risk, real(cross_entropy) - ln(delta), samples)


def _stray(draws: int, margin: Fraction) -> Real:
    return mp.exp(-draws * real(margin) ** 2 / 8)


def _share(delta: Fraction, draws: int) -> Fraction:
    return delta / (draws * (draws + 1) ** 2)


def _schapire(
    margin_risk: Fraction,
    margin: Fraction,
    hypotheses: Fraction,
    samples: int,
    delta: Fraction,
    draws: int,
) -> Real:
    cost = draws * ln(hypotheses) - ln(_share(delta, draws))
    return _deviation(margin_risk, cost, samples) + 2 * _stray(draws, margin)


def _averaging(
    margin_risk: Fraction, margin: Fraction, kl: Fraction, samples: int, delta: Fraction, draws: int
) -> Real:
    e = _stray(draws, margin)
    return _langford_seeger(real(margin_risk) + e, draws * kl, samples, _share(delta, draws)) + e


def _averaging_sqrt(
    margin_risk: Fraction, margin: Fraction, kl: Fraction, samples: int, delta: Fraction, draws: int
) -> Real:
    if samples == 1:
        return mp.one
    cost = real(draws * kl) + ln(2 * samples / _share(delta, draws))
    return _deviation(margin_risk, cost, samples - 1) + 2 * _stray(draws, margin)


def _averaging_binomial(share: Callable[[Fraction, int], Fraction]) -> Callable[..., Real]:
    def formula(
        margin_risk: Fraction,
        margin: Fraction,
        kl: Fraction,
        samples: int,
        delta: Fraction,
        draws: int,
        threshold: int,
    ) -> Real:
        loss = real(margin_risk) + lower_tail(threshold, draws, (1 + margin) / 2)
        gibbs = _langford_seeger(loss, draws * kl, samples, share(delta, draws))
        return gibbs + upper_tail(threshold, draws, HALF)

    return formula


def _cc_tandem(
    risk: Fraction,
    disagreement: Fraction,
    kl: Fraction,
    samples: int,
    delta: Fraction,
    mu: Fraction,
) -> Real:
    tandem = _exact_moment(risk - disagreement / 2, 2 * kl, samples, delta / 2)
    gibbs = (kl_lower if mu >= 0 else kl_upper)(risk, _moment_budget(kl, samples, delta / 2))
    return (tandem - 2 * real(mu) * gibbs + real(mu**2)) / real(HALF - mu) ** 2


def _c_bound(
    risk: Fraction, disagreement: Fraction, kl: Fraction, samples: int, delta: Fraction
) -> Real:
    gibbs = min(mp.one / 2, _exact_moment(risk, kl, samples, delta / 2))
    split = kl_lower(disagreement, _moment_budget(2 * kl, samples, delta / 2))
    return 1 - (1 - 2 * gibbs) ** 2 / (1 - 2 * split)


def _c_bound_joint(
    risk: Fraction, disagreement: Fraction, kl: Fraction, samples: int, delta: Fraction
) -> Real:
    budget = (real(2 * kl) + mp.log(xi(samples) + samples) - ln(delta)) / samples
    return cantelli_supremum(risk - disagreement / 2, disagreement, budget)


def _dirichlet_margin(
    dirichlet_risk: Fraction,
    dirichlet_kl: Fraction,
    samples: int,
    delta: Fraction,
    concentration: Fraction,
    grid_point: int,
) -> Real:
    gamma = mp.root(5000, 1000) ** grid_point / 10**4
    missed = mp.exp(-2 * real(concentration + 1) * gamma**2)
    return _exact_moment(dirichlet_risk, dirichlet_kl, samples, delta / 1000) + missed


def _catoni(risk: Fraction, kl: Fraction, samples: int, delta: Fraction, scale: Fraction) -> Real:
    exponent = real(scale * risk) + (real(kl) - ln(delta)) / samples
    return mp.expm1(-exponent) / mp.expm1(-real(scale))


def _catoni_grid(
    risk: Fraction, kl: Fraction, samples: int, delta: Fraction, ratio: Fraction, power: int
) -> Real:
    weight = mp.exp(power * ln(ratio))
    cost = weight * real(risk) + real(kl) + ln((power + 1) * (power + 2) / delta)
    # A larger exponent changes no bit, and mpmath would not finish it.
    above, below = (mp.expm1(-min(x / samples, mp.prec)) for x in (cost, weight))
    return above / below


def _hoeffding_bentkus(risk: Fraction, samples: int, delta: Fraction) -> Real:
    bentkus, _ = tail_inverse(math.ceil(samples * risk), samples, delta / rational(+mp.e))
    return min(bentkus, kl_upper(risk, -ln(delta) / samples))


def _empirical_bernstein(risk: Fraction, variance: Fraction, samples: int, delta: Fraction) -> Real:
    if samples == 1:
        return mp.one
    cost = ln(2 / delta)
    return _deviation(risk, 4 * real(variance) * cost, samples) + cost * 7 / (3 * samples - 3)


def _split_kl(
    excess: Fraction,
    shortfall: Fraction,
    split: Fraction,
    kl: Fraction,
    samples: int,
    delta: Fraction,
) -> Real:
    budget = (real(kl) + mp.log(4 * mp.sqrt(samples)) - ln(delta)) / samples
    below = kl_lower(min(shortfall, 1 - excess), budget)
    return real(split) * (1 - below) + real(1 - split) * kl_upper(excess, budget)


def _lambda(risk: Fraction, kl: Fraction, samples: int, delta: Fraction, lambda_: Fraction) -> Real:
    epsilon = _maurer_cost(kl, samples, delta) / samples
    return real(risk / (1 - lambda_ / 2)) + epsilon / real(lambda_ * (1 - lambda_ / 2))


def _quadratic(risk: Fraction, kl: Fraction, samples: int, delta: Fraction) -> Real:
    epsilon = _maurer_cost(kl, samples, delta) / samples
    return real(risk) + epsilon + mp.sqrt(epsilon * (epsilon + 2 * real(risk)))


def _monte_carlo(
    risk: Fraction,
    kl: Fraction,
    samples: int,
    delta: Fraction,
    predictors: int,
    sampling_delta: Fraction,
) -> Real:
    return _maurer(kl_upper(risk, ln(2 / sampling_delta) / predictors), kl, samples, delta)


def _gaussian_kl(mean: Fraction, std: Fraction, prior_mean: Fraction, prior_std: Fraction) -> Real:
    ratio = std / prior_std
    return real((ratio**2 - 1 + ((mean - prior_mean) / prior_std) ** 2) / 2) - ln(ratio)


def _surprise(posterior: Sequence[Fraction], prior: Sequence[Fraction]) -> Real:
    return -mp.fsum(real(q) * ln(p) for q, p in zip(posterior, prior, strict=True) if q)


FORMULAS: dict[str, Callable[..., Real]] = {
    "kl-upper": kl_upper,
    "kl-lower": kl_lower,
    "hoeffding": lambda risk, samples, delta: _deviation(risk, -ln(delta), samples),
    "chernoff": lambda risk, samples, delta: kl_upper(risk, -ln(delta) / samples),
    "binomial": lambda errors, samples, delta: tail_inverse(errors, samples, delta)[0],
    "binomial-lower": _binomial_lower,
    "gaffke": gaffke,
    "hoeffding-bentkus": _hoeffding_bentkus,
    "empirical-bernstein": _empirical_bernstein,
    "occam": lambda risk, prior_mass, samples, delta: _deviation(
        risk, -ln(prior_mass * delta), samples
    ),
    "occam-binomial": lambda errors, prior_mass, samples, delta: tail_inverse(
        errors, samples, prior_mass * delta
    )[0],
    "mcallester": lambda risk, kl, samples, delta: (
        real(risk) + mp.sqrt((real(kl) + ln(samples / delta) + 2) / (2 * samples - 1))
    ),
    "langford-seeger": _langford_seeger,
    "cross-entropy": _cross_entropy,
    "mcallester-sqrt": lambda risk, kl, samples, delta: _deviation(
        risk, _maurer_cost(kl, samples, delta), samples
    ),
    "pac-bayes-or-occam": lambda risk, kl, cross_entropy, samples, delta: min(
        _langford_seeger(risk, kl, samples, delta / 2),
        _cross_entropy(risk, cross_entropy, samples, delta / 2),
    ),
    "maurer": _maurer,
    "exact-moment": _exact_moment,
    "schapire": _schapire,
    "averaging": _averaging,
    "averaging-binomial": _averaging_binomial(_share),
    "averaging-fixed": _averaging_binomial(lambda delta, draws: delta / (draws + 1)),
    "averaging-sqrt": _averaging_sqrt,
    "first-order": lambda risk, kl, samples, delta: 2 * _exact_moment(risk, kl, samples, delta),
    "tandem": lambda tandem_risk, kl, samples, delta: (
        4 * _exact_moment(tandem_risk, 2 * kl, samples, delta)
    ),
    "cc-tandem": _cc_tandem,
    "c-bound": _c_bound,
    "c-bound-joint": _c_bound_joint,
    "randomised-vote": lambda randomised_risk, kl, samples, delta: (
        2 * _exact_moment(randomised_risk, 100 * kl, samples, delta)
    ),
    "dirichlet-margin": _dirichlet_margin,
    "catoni": _catoni,
    "catoni-grid": _catoni_grid,
    "lambda": _lambda,
    "quadratic": _quadratic,
    "monte-carlo": _monte_carlo,
    "split-kl": _split_kl,
    "binary-kl": binary_kl,
    "kl-divergence": divergence,
    "distribution-cross-entropy": _surprise,
    "gaussian-kl": _gaussian_kl,
    "entropy": lambda posterior: _surprise(posterior, posterior),
    "binomial-tail": lambda errors, samples, probability: lower_tail(errors, samples, probability),
    "binomial-upper-tail": lambda errors, samples, probability: upper_tail(
        errors, samples, probability
    ),
}
