"""One event for both e and d: a pair of voters has three outcomes.

The moment is m!/mᵐ times the coefficient of zᵐ in B³, where B = Σ nⁿzⁿ/n!, and ξ(m) is the same in
B². B = 1/(1 − T) where z = Te⁻ᵀ, so B³ − B² = z·B′, whose coefficient is m·mᵐ/m!.
"""

from sympy import Expr, Rational, S, binomial, exp, factorial, log, sqrt, symbols

from certified.lemmas import (
    Lemma,
    Steps,
    Twin,
    binomial_pmf,
    identity,
    inequality,
    integers,
    reals,
    spot_check,
    xi,
    xlogx,
)

t, m, i, j, e, d, g, x, y, a, b = symbols("t m i j e d g x y a b")


def three_outcome_kl(e_seen: Expr, d_seen: Expr, e: Expr, d: Expr) -> Expr:
    pairs = [(e_seen, e), (d_seen, d), (1 - e_seen - d_seen, 1 - e - d)]
    return sum(xlogx(seen) - seen * log(true) for seen, true in pairs)


def moment_term(i: Expr, j: Expr, m: Expr, e: Expr, d: Expr) -> Expr:
    ways = binomial(m, i) * binomial(m - i, j)
    return ways * S(e) ** i * S(d) ** j * S(1 - e - d) ** (m - i - j)


def coefficient(n: Expr) -> Expr:
    """That of zⁿ in B."""
    return n**n / factorial(n)


def proof(surplus: Expr = m) -> Steps:
    counts = {m: integers(1), i: integers(0, m), j: integers(0, m - i)}
    yield (
        "Each term of E exp(m·kl) is free of the true e and d",
        identity(
            moment_term(i, j, m, e, d) * exp(m * three_outcome_kl(i / m, j / m, e, d)),
            moment_term(i, j, m, i / m, j / m),
            counts | {e: reals(0, 1, "()"), d: reals(0, 1 - e, "()")},
        ),
    )
    yield (
        "It is the term (i, j) of the coefficient of zᵐ in B³, over that in B",
        identity(
            moment_term(i, j, m, i / m, j / m),
            coefficient(i) * coefficient(j) * coefficient(m - i - j) / coefficient(m),
            counts,
        ),
    )
    yield (
        "In the same way, the terms of ξ(m) are those of B²",
        identity(
            binomial_pmf(i, m, i / m),
            coefficient(i) * coefficient(m - i) / coefficient(m),
            {m: integers(1), i: integers(0, m)},
        ),
    )
    series, z = 1 / (1 - t), t * exp(-t)
    yield (
        "B³ − B² = z·dB/dz",
        identity(series**3 - series**2, z * series.diff(t) / z.diff(t), {t: reals(0, 1, "[)")}),
    )
    power = coefficient(m) * x**m
    yield (
        "So the moment less ξ(m) is the coefficient of zᵐ in z·dB/dz over that in B, which is m",
        identity(x * power.diff(x) / power, surplus, {m: integers(1), x: reals(0, 1, "()")}),
    )
    part = xlogx(x) - x * log(y)
    yield (
        "Each part x ln(x/y) of the divergence is jointly convex, so its sublevel sets are convex",
        inequality(
            0,
            a**2 * part.diff(x, x) + 2 * a * b * part.diff(x, y) + b**2 * part.diff(y, y),
            {x: reals(0, 1, "()"), y: reals(0, 1, "()"), a: reals(), b: reals()},
        ),
    )
    yield (
        "The true values satisfy g² ≤ e, which is d ≤ 2(√e − e)",
        inequality(2 * (g - e), 2 * (sqrt(e) - e), {g: reals(0, 1), e: reals(g**2, g)}),
    )
    yield (
        "g < ½ is 2e + d < 1",
        identity(2 * e + 2 * (g - e), 2 * g, {g: reals(0, 1), e: reals(g**2, g)}),
    )
    possible = {g: reals(0, S.Half, "[)"), e: reals(g**2, g), a: reals(0)}
    split = 2 * (g - e)
    linear = e * (1 + a) ** 2 + split * (1 - a**2) + (1 - e - split) * (1 - a) ** 2
    yield (
        "For any λ the C-bound is at most e(1 + λ)² + d(1 − λ²) + (1 − e − d)(1 − λ)². That is a "
        "mean over the outcomes, which Lemma 1 bounds on the whole set at once",
        inequality(1 - (1 - 2 * g) ** 2 / (1 - 2 * split), linear, possible),
    )
    yield (
        "The moment is ξ(m) + m, for m ≤ 10",
        spot_check(
            identity(
                sum(
                    moment_term(first, second, n, Rational(first, n), Rational(second, n))
                    for first in range(n + 1)
                    for second in range(n - first + 1)
                ),
                xi(n) + surplus.subs(m, n),
            )
            for n in range(1, 11)
        ),
    )


LEMMA = Lemma(
    statement="""With probability 1 − δ, the three-outcome kl from the sample's (e, d) to the true
        (e, d) is at most (2·D(Q‖P) + ln((ξ(m) + m)/δ))/m, and d ≤ 2(√e − e). So R is at most the
        supremum of the C-bound over that set.""",
    source="derived here; known as the second PAC-Bayes C-bound",
    proof=proof,
    twin=Twin("the moment is ξ(m)", {"surplus": S.Zero}),
    assumes=(
        "Lagrange inversion: Σ nⁿzⁿ/n! = 1/(1 − T) where z = Te⁻ᵀ.",
        "The coefficients of a product of series are the convolution of their coefficients.",
        "An outcome of probability 0 never occurs, and leaving it out lowers the moment.",
        "Markov's and Jensen's inequalities, as in exact-moment.",
    ),
    uses=("c-bound", "exact-moment", "change-of-measure"),
)

if __name__ == "__main__":
    LEMMA.main()
