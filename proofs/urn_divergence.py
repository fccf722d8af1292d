"""The divergence from N independent draws to the Pólya urn."""

from collections.abc import Callable
from itertools import product

from sympy import Expr, Function, Mul, S, Sum, gamma, log, loggamma, oo, symbols

from certified.lemmas import (
    Lemma,
    Steps,
    Twin,
    binomial_cdf,
    binomial_pmf,
    identity,
    induction,
    inequality,
    integers,
    reals,
    spot_check,
)

alpha, q, p, n, k, j, h, g, voters, tuples = symbols("alpha q p n k j h g voters tuples")
Q, A, W = (Function(name, positive=True) for name in "QaW")
Own, Growth = Function("own"), Function("growth")
Drawn = Function("drawn", nonnegative=True)


def assembled(own: Expr, growth: Expr, alpha: Expr, draws: Expr) -> Expr:
    """From the voters' Σ n_h ln Q_h and Σ (lnΓ(αP_h + n_h) − lnΓ(αP_h)), or from their means."""
    return own + loggamma(alpha + draws) - loggamma(alpha) - growth


def divergence(weights: list[Expr], prior: list[Expr], alpha: Expr, draws: int) -> Expr:
    growth = sum(
        binomial_pmf(count, draws, weight)
        * (loggamma(alpha * mass + count) - loggamma(alpha * mass))
        for weight, mass in zip(weights, prior, strict=True)
        for count in range(draws + 1)
    )
    return assembled(sum(draws * weight * log(weight) for weight in weights), growth, alpha, draws)


def by_definition(weights: list[Expr], prior: list[Expr], draws: int) -> Expr:
    total = S.Zero
    for drawn in product(range(len(weights)), repeat=draws):
        posterior = Mul(*(weights[v] for v in drawn))
        urn = Mul(
            *((alpha * prior[v] + drawn[:i].count(v)) / (alpha + i) for i, v in enumerate(drawn))
        )
        total += posterior * log(posterior / urn)
    return total


def proof(formula: Callable[..., Expr] = assembled) -> Steps:
    def total(summand: Expr) -> Expr:
        return Sum(summand, (h, 1, voters))

    def over_tuples(summand: Expr) -> Expr:
        return Sum(summand, (g, 1, tuples))

    urn = {alpha: reals(0, oo, "()"), n: integers(1)}
    voter_factor, urn_factor = gamma(A(h) + Drawn(h)) / gamma(A(h)), gamma(alpha) / gamma(alpha + n)
    growth = loggamma(A(h) + Drawn(h)) - loggamma(A(h))
    yield (
        "With a = αP and the urn's closed form, one tuple's ln(Qᴺ/Π) is the formula at its counts",
        induction(
            total(log(Q(h) ** Drawn(h) / voter_factor)) - log(urn_factor),
            "=",
            formula(total(Drawn(h) * log(Q(h))), total(growth), alpha, n),
            urn | {voters: integers(0)},
            on=voters,
        ),
    )
    means = over_tuples(W(g) * Own(g)), over_tuples(W(g) * Growth(g))
    yield (
        "Over tuples whose masses W add up to 1, its mean is the formula at the means of its sums",
        induction(
            over_tuples(W(g) * formula(Own(g), Growth(g), alpha, n)),
            "=",
            formula(*means, alpha, n) + (over_tuples(W(g)) - 1) * formula(0, 0, alpha, n),
            urn | {tuples: integers(0)},
            on=tuples,
        ),
    )
    yield (
        "Σ k·P[Binomial(N, q) = k] up to j is Nq·F(j − 1; N − 1, q), so n_h has the mean N·Q_h",
        induction(
            Sum(k * binomial_pmf(k, n, q), (k, 0, j)),
            "=",
            n * q * binomial_cdf(j - 1, n - 1, q),
            {q: reals(0, 1, "()"), n: integers(1), j: integers(0, n)},
            on=j,
        ),
    )
    step = loggamma(alpha + k + 1) - loggamma(alpha + k)
    yield (
        "lnΓ(a + n) is convex in n, so a tangent plus any window of terms is below its mean",
        inequality(step, step.subs(k, k + 1), {alpha: reals(0, oo, "()"), k: integers(0)}),
    )
    inside = reals(0, 1, "()")
    weights, prior = [q, 1 - q], [p, (1 - p) / 2]
    yield (
        "The formula equals the sum over all tuples, for two voters and N ≤ 3",
        spot_check(
            identity(
                by_definition(weights, prior, draws),
                divergence(weights, prior, alpha, draws),
                {alpha: reals(0, oo, "()"), q: inside, p: inside},
            )
            for draws in (1, 2, 3)
        ),
    )


LEMMA = Lemma(
    statement="""D(Qᴺ‖urn) = N·ΣQ_h ln Q_h + lnΓ(α + N) − lnΓ(α) − Σ E[lnΓ(αP_h + n) − lnΓ(αP_h)],
        where n is Binomial(N, Q_h) and the sums run over Q_h > 0.""",
    source="this project",
    proof=proof,
    twin=Twin(
        "lnΓ(α + N − 1) in place of lnΓ(α + N)",
        {"formula": lambda own, growth, alpha, draws: assembled(own, growth, alpha, draws - 1)},
    ),
    assumes=(
        "Under Qᴺ a voter's count is binomial, and binomial probabilities add up to 1.",
        "A sum over tuples and a sum over voters may be swapped.",
    ),
    uses=("urn-distribution",),
)

if __name__ == "__main__":
    LEMMA.main()
