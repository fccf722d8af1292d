"""Each bound's value, put together from the expressions in proofs/."""

import runpy
from functools import cache
from types import SimpleNamespace

import mpmath
import scipy.optimize
import sympy
from sympy import S

from certified.lemmas import binomial_cdf, kl, xi
from certified.lemmas.scripts import shipped_scripts

SCRIPTS = shipped_scripts()
DIGITS = 45


@cache
def script(name):
    return SimpleNamespace(**runpy.run_path(str(SCRIPTS[name])))


def at(expression, **values):
    """Substitute by name. Every symbol must be given."""
    return expression.xreplace({x: S(values[x.name]) for x in expression.free_symbols})


def as_mpf(expression):
    return mpmath.mpf(sympy.N(expression, DIGITS))


@cache
def numeric_kl():
    q, p = sympy.symbols("q p")
    xlogx = {"xlogx": lambda x: x * mpmath.log(x) if x else x}
    return sympy.lambdify((q, p), kl(q, p), [xlogx, "mpmath"])


def last_where(holds, inside, outside):
    """Bisect between a point where `holds` is true and one where it is not."""
    for _ in range(110):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return sympy.Float(inside, DIGITS)


def kl_inverse(q, budget, toward=1):
    with mpmath.workdps(DIGITS):
        q, budget = min(as_mpf(q), mpmath.mpf(1)), as_mpf(budget)
        if q == toward:
            return S(toward)
        return last_where(lambda p: numeric_kl()(q, p) <= budget, q, mpmath.mpf(toward))


def binomial(errors, samples, delta):
    p = sympy.Symbol("p")
    tail = sympy.lambdify(p, binomial_cdf(errors, samples, p), "mpmath")
    with mpmath.workdps(DIGITS):
        least = as_mpf(delta)
        return last_where(lambda bias: tail(bias) >= least, mpmath.mpf(0), mpmath.mpf(1))


def budget(divergence, moment, delta, exponent):
    """Lemma 1, at the K that Markov's inequality gives for `moment`."""
    return script("change-of-measure").bound(divergence, moment / delta, exponent)


def langford_seeger(risk, kl, samples, delta):
    return kl_inverse(risk, budget(kl, 2 * samples, delta, samples - 1))


def maurer_budget(kl, samples, delta):
    return budget(kl, 2 * sympy.sqrt(samples), delta, samples)


def exact_moment(risk, kl, samples, delta, toward=1):
    return kl_inverse(risk, budget(kl, xi(samples), delta, samples), toward)


def cross_entropy(risk, cross_entropy, samples, delta):
    squared = script("pac-bayes-finite").squared_deviation(cross_entropy)
    return risk + sympy.sqrt(at(squared, m=samples, delta=delta))


def stray(v):
    return at(script("averaging-step").TAIL, n=v.draws, theta=v.margin)


def share(v, name="SHARE"):
    return at(getattr(script("delta-shares"), name), n=v.draws, delta=v.delta)


def averaging_binomial(v, delta):
    loss = script("averaging-step").row_loss
    risk = v.margin_risk + loss(v.threshold, v.draws, v.margin)
    missed = 1 - loss(v.threshold, v.draws, S.Zero)
    return langford_seeger(risk, v.draws * v.kl, v.samples, delta) + missed


def deviation(name, v, **more):
    given = {"m": v.samples, "delta": v.delta, "D": getattr(v, "kl", None)}
    return at(script(name).DEVIATION, **given, **more)


def gibbs_end(v, toward=1):
    return exact_moment(v.risk, v.kl, v.samples, v.delta / 2, toward)


def pair_end(v, seen, toward):
    return exact_moment(seen, 2 * v.kl, v.samples, v.delta / 2, toward)


def cc_tandem(v):
    both_wrong = pair_end(v, v.risk - v.disagreement / 2, toward=1)
    gibbs = gibbs_end(v, toward=0 if v.mu >= 0 else 1)
    return script("cc-tandem").bound(both_wrong, gibbs, v.mu, (1 - v.slack) / 2)


def c_bound_joint(v):
    """The point of the set's edge where the C-bound's gradient is parallel to the divergence's."""
    e, d = sympy.symbols("e d")
    seen = v.risk - v.disagreement / 2, v.disagreement
    room = budget(2 * v.kl, xi(v.samples) + v.samples, v.delta, v.samples)
    distance = script("c-bound-joint").three_outcome_kl(*seen, e, d) - room
    value = script("c-bound").bound(e + d / 2, d)
    parallel = value.diff(e) * distance.diff(d) - value.diff(d) * distance.diff(e)
    in_floats = sympy.lambdify((e, d), [value, distance], "math")
    guess = scipy.optimize.minimize(
        lambda point: -in_floats(*point)[0],
        [float(x) for x in seen],
        bounds=[(1e-9, 0.45)] * 2,
        constraints={"type": "ineq", "fun": lambda point: -in_floats(*point)[1]},
    )
    equations = sympy.lambdify((e, d), [distance, parallel], "mpmath")
    with mpmath.workdps(DIGITS):
        best = mpmath.findroot(equations, list(guess.x))
        return at(value, e=sympy.Float(best[0], DIGITS), d=sympy.Float(best[1], DIGITS))


def randomised_vote(v):
    floor = min(script("randomised-vote").row_loss(100, (1 - v.slack) / 2), S.Half)
    return exact_moment(v.randomised_risk, 100 * v.kl, v.samples, v.delta) / floor


def dirichlet_margin(v):
    gap = S(5000) ** (v.grid_point / 1000) / 10_000 - v.slack / 2
    gibbs = exact_moment(v.dirichlet_risk, v.dirichlet_kl, v.samples, v.delta / 1000)
    return gibbs + script("dirichlet-margin").missed(v.concentration, sympy.N(gap, DIGITS))


def monte_carlo(v):
    sampling = at(script("monte-carlo").BUDGET, n=v.predictors, delta=v.sampling_delta)
    return kl_inverse(kl_inverse(v.risk, sampling), maurer_budget(v.kl, v.samples, v.delta))


def gaffke(v):
    rows = [*(x for x, n in zip(v.values, v.counts, strict=True) for _ in range(n)), S.One]
    low, high = S.Zero, S.One
    for _ in range(100):
        middle = (low + high) / 2
        below = [middle - x for x in rows if x < middle]
        tails = [0] * len(below)
        for above in (x - middle for x in rows if x > middle):
            tail = 1
            for j, gap in enumerate(below):
                tail = tails[j] = script("gaffke").mix(above, gap, tail, tails[j])
        low, high = (middle, high) if not below or tails[-1] > v.delta else (low, middle)
    return high


def hoeffding_bentkus(v):
    chernoff = kl_inverse(v.risk, at(script("chernoff").BUDGET, m=v.samples, delta=v.delta))
    level = v.delta / script("hoeffding-bentkus").FACTOR
    return min(chernoff, binomial(sympy.ceiling(v.risk * v.samples), v.samples, level))


def catoni_grid(v):
    grid = script("catoni-grid")
    cost = budget(v.kl, 1, v.delta * at(grid.SHARE, i=v.power), v.samples)
    scale = at(grid.SCALE, alpha=v.ratio, i=v.power, m=v.samples)
    return script("catoni").bound(v.risk, cost, scale)


def split_kl(v):
    room = at(script("split-kl").BUDGET, D=v.kl, m=v.samples, delta=v.delta)
    ends = kl_inverse(v.excess, room), kl_inverse(v.shortfall, room, toward=0)
    return script("split-kl").joined(*ends, v.split)


FORMULAS = {
    "kl-upper": lambda v: kl_inverse(v.risk, v.budget),
    "kl-lower": lambda v: kl_inverse(v.risk, v.budget, toward=0),
    "hoeffding": lambda v: v.risk + deviation("hoeffding", v, n=v.samples),
    "chernoff": lambda v: kl_inverse(
        v.risk, at(script("chernoff").BUDGET, m=v.samples, delta=v.delta)
    ),
    "binomial": lambda v: binomial(v.errors, v.samples, v.delta),
    "binomial-lower": lambda v: 1 - binomial(v.samples - v.errors, v.samples, v.delta),
    "gaffke": gaffke,
    "hoeffding-bentkus": hoeffding_bentkus,
    "empirical-bernstein": lambda v: script("empirical-bernstein").bound(
        v.risk, v.variance, v.samples, sympy.log(2 / v.delta)
    ),
    "occam": lambda v: v.risk + deviation("per-hypothesis", v, mass=v.prior_mass),
    "occam-binomial": lambda v: binomial(v.errors, v.samples, v.prior_mass * v.delta),
    "mcallester": lambda v: v.risk + deviation("mcallester", v),
    "langford-seeger": lambda v: langford_seeger(v.risk, v.kl, v.samples, v.delta),
    "cross-entropy": lambda v: cross_entropy(v.risk, v.cross_entropy, v.samples, v.delta),
    "mcallester-sqrt": lambda v: v.risk + deviation("pac-bayes-sqrt", v),
    "pac-bayes-or-occam": lambda v: min(
        langford_seeger(v.risk, v.kl, v.samples, v.delta / 2),
        cross_entropy(v.risk, v.cross_entropy, v.samples, v.delta / 2),
    ),
    "maurer": lambda v: kl_inverse(v.risk, maurer_budget(v.kl, v.samples, v.delta)),
    "exact-moment": lambda v: exact_moment(v.risk, v.kl, v.samples, v.delta),
    "schapire": lambda v: (
        v.margin_risk + 2 * stray(v) + deviation("schapire", v, n=v.draws, H=v.hypotheses)
    ),
    "averaging": lambda v: (
        langford_seeger(v.margin_risk + stray(v), v.draws * v.kl, v.samples, share(v)) + stray(v)
    ),
    "averaging-binomial": lambda v: averaging_binomial(v, share(v)),
    "averaging-fixed": lambda v: averaging_binomial(v, share(v, "FIXED_SHARE")),
    "averaging-sqrt": lambda v: (
        v.margin_risk
        + 2 * stray(v)
        + sympy.sqrt(budget(v.draws * v.kl, 2 * v.samples, share(v), v.samples - 1) / 2)
    ),
    "first-order": lambda v: script("first-order").bound(
        exact_moment(v.risk, v.kl, v.samples, v.delta), v.slack
    ),
    "tandem": lambda v: script("tandem").bound(
        exact_moment(v.tandem_risk, 2 * v.kl, v.samples, v.delta), v.slack
    ),
    "cc-tandem": cc_tandem,
    "c-bound": lambda v: script("c-bound").bound(
        gibbs_end(v), pair_end(v, v.disagreement, toward=0), (1 - v.slack) / 2
    ),
    "c-bound-joint": c_bound_joint,
    "randomised-vote": randomised_vote,
    "dirichlet-margin": dirichlet_margin,
    "catoni": lambda v: script("catoni").bound(
        v.risk, budget(v.kl, 1, v.delta, v.samples), v.scale
    ),
    "lambda": lambda v: script("lambda-bound").bound(
        v.risk, maurer_budget(v.kl, v.samples, v.delta), v.lambda_
    ),
    "quadratic": lambda v: script("quadratic").bound(
        v.risk, maurer_budget(v.kl, v.samples, v.delta)
    ),
    "monte-carlo": monte_carlo,
    "catoni-grid": catoni_grid,
    "split-kl": split_kl,
}
