"""Bentkus's inequality: a sum of losses has a lower tail of at most e times the binomial's.

Markov's inequality on the hinge (h − S)₊ is worst for coins. Their tail F is log-concave, so it
lies under an exponential that touches it at k, and the hinge's mean is the integral of F up to h.
"""

from sympy import E, Expr, exp, oo, symbols

from certified.lemmas import Lemma, Steps, Twin, binomial_pmf, identity, inequality, integers, reals

m, j, k, p, x, a, b, rate, reach, tail, before, now = symbols(
    "m j k p x a b rate reach tail before now"
)

FACTOR = E


def proof(factor: Expr = FACTOR) -> Steps:
    yield (
        "The hinge (a − x)₊ lies under its chord on [0, 1], so a coin of the same mean in place of "
        "a loss x raises E(h − S)₊",
        inequality(a - x, (1 - x) * a, {a: reals(0, 1), x: reals(0, a)}),
    )
    coins = {p: reals(0, 1, "()"), m: integers(1)}

    def fall(count: Expr) -> Expr:
        return count * (1 - p) / ((m - count + 1) * p)

    yield (
        "With f the binomial's terms, f(j − 1)/f(j) is w(j) = j(1 − p)/((m − j + 1)p)",
        identity(
            binomial_pmf(j - 1, m, p) / binomial_pmf(j, m, p), fall(j), coins | {j: integers(1, m)}
        ),
    )
    yield "w rises with j", inequality(fall(j), fall(j + 1), coins | {j: integers(0, m - 1)})
    yield (
        "u = F/f has u(0) = 1 and u(j) = 1 + u(j − 1)·w(j), so by induction it rises too",
        inequality(
            1 + before * a,
            1 + now * b,
            {before: reals(0), now: reals(before), a: reals(0), b: reals(a)},
        ),
    )
    yield (
        "So F(j)/F(j − 1) = u/(u − 1) falls. With λ = ln(F(k + 1)/F(k)) > 0, "
        "F(x) ≤ F(k)·e^(λ(x−k))",
        inequality(
            now / (now - 1), before / (before - 1), {before: reals(1, oo, "()"), now: reals(before)}
        ),
    )
    setting = {tail: reals(0, 1, "(]"), rate: reals(0, oo, "()"), k: integers(0)}
    area = tail * exp(rate * (x - k)) / rate
    yield (
        "That has the integral F(k)·e^(λ(h−k))/λ up to h, which bounds E(h − S)₊",
        identity(area.diff(x), tail * exp(rate * (x - k)), setting | {x: reals()}),
    )
    markov = area.subs(x, k + reach) / reach
    yield (
        "Markov's inequality divides it by h − k. At h = k + 1/λ that leaves e·F(k)",
        identity(markov.subs(reach, 1 / rate), factor * tail, setting),
    )


LEMMA = Lemma(
    statement="""For the sum S of m independent losses in [0, 1] with mean p in (0, 1), and a whole
        k < m, Pr[S ≤ k] ≤ e·F(k; m, p). So Pr[p̂ ≤ q] is at most e·F(⌈mq⌉; m, p), and for q ≤ p at
        most exp(−m·kl(q‖p)) too. The largest p at which the smaller of them is at least δ is below
        the true mean with probability at most δ.""",
    source="derived here; known as the Hoeffding–Bentkus bound",
    proof=proof,
    twin=Twin("no factor e", {"factor": 1}),
    assumes=(
        "Markov's inequality.",
        "Independent losses may be replaced one at a time, given the others.",
        "E(h − S)₊ is the integral of Pr[S ≤ x] over x up to h.",
        "A sequence whose ratios fall lies under the geometric one through two neighbouring terms.",
        "Pr[G(p̂) < δ] ≤ δ for any G that is at least the distribution function of p̂.",
    ),
    uses=("chernoff", "binomial-tail-monotone"),
)

if __name__ == "__main__":
    LEMMA.main()
