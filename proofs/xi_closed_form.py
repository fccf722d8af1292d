"""The closed forms of ξ(m).

The first is Abel's identity at x = y = 0:

    Σₖ C(n, k)(x + k)ᵏ(y + n − k)^(n−k) = Σᵢ n!/i!·(x + y + n)ⁱ.

On each side the derivative in y is n times the same side at n − 1 and y + 1. So by induction the
two differ by a constant in y, and at y = −x − n both are n!.
"""

from sympy import Expr, Sum, binomial, exp, factorial, oo, symbols

from certified.lemmas import (
    Lemma,
    Steps,
    Twin,
    binomial_pmf,
    identity,
    induction,
    integers,
    reals,
    spot_check,
    xi,
)

m, n, k, i, x, y = symbols("m n k i x y")

SERIES = factorial(m) / m**m * Sum(m**i / factorial(i), (i, 0, m))


def left_term(k: Expr, n: Expr, y: Expr) -> Expr:
    return binomial(n, k) * (x + k) ** k * (y + n - k) ** (n - k)


def right_term(i: Expr, n: Expr, y: Expr) -> Expr:
    return factorial(n) / factorial(i) * (x + y + n) ** i


def proof(series: Expr = SERIES) -> Steps:
    positive = {x: reals(0, oo, "()"), y: reals(0, oo, "()"), n: integers(1)}
    yield (
        "Term k on the left, differentiated in y, is n times term k at n − 1 and y + 1",
        identity(
            left_term(k, n, y).diff(y),
            n * left_term(k, n - 1, y + 1),
            positive | {k: integers(0, n - 1)},
        ),
    )
    yield (
        "Term i on the right, differentiated in y, is n times term i − 1 at n − 1 and y + 1",
        identity(
            right_term(i, n, y).diff(y),
            n * right_term(i - 1, n - 1, y + 1),
            positive | {i: integers(1, n)},
        ),
    )
    yield (
        "The two terms left out do not depend on y",
        identity(left_term(n, n, y) + right_term(0, n, y), (x + n) ** n + factorial(n), positive),
    )
    yield (
        "Base case: at n = 0 each side is its one term, 1",
        identity(left_term(0, 0, y), right_term(0, 0, y), positive),
    )
    yield (
        "Abel's identity itself, for n ≤ 5",
        spot_check(
            identity(
                sum(left_term(place, size, y) for place in range(size + 1)),
                sum(right_term(place, size, y) for place in range(size + 1)),
                {x: reals(), y: reals()},
            )
            for size in range(6)
        ),
    )
    yield (
        "At x = y = 0 the left side's terms are mᵐ times those of ξ",
        identity(
            left_term(k, m, 0).subs(x, 0),
            m**m * binomial_pmf(k, m, k / m),
            {m: integers(1), k: integers(0, m)},
        ),
    )
    yield (
        "There the right side's terms, up to any n, add up to mᵐ times the series up to n",
        induction(
            Sum(right_term(i, m, 0).subs(x, 0), (i, 0, n)),
            "=",
            m**m * series.replace(Sum, lambda term, _: Sum(term, (i, 0, n))),
            {m: integers(1), n: integers(0, m)},
            on=n,
        ),
    )
    yield (
        "e⁻ˣ·Σᵢ xⁱ/i! has derivative −xⁿe⁻ˣ/n!, as Γ(n + 1, x)/n! has",
        induction(
            Sum((exp(-x) * x**i / factorial(i)).diff(x), (i, 0, n)),
            "=",
            -(x**n) * exp(-x) / factorial(n),
            {x: reals(0, oo, "()"), n: integers(0)},
            on=n,
        ),
    )
    incomplete_gamma = factorial(m) * exp(-m) * Sum(m**i / factorial(i), (i, 0, m))
    yield (
        "So the two are equal, and at x = n = m the series is eᵐ·m⁻ᵐ·Γ(m + 1, m)",
        identity(series, exp(m) / m**m * incomplete_gamma, {m: integers(1)}),
    )
    yield (
        "The sum that defines ξ equals the series, for m ≤ 12",
        spot_check(identity(xi(size), series.subs(m, size)) for size in range(1, 13)),
    )


LEMMA = Lemma(
    statement="ξ(m) = m!·m⁻ᵐ·Σᵢ mⁱ/i! over i = 0, …, m, which is eᵐ·m⁻ᵐ·Γ(m + 1, m).",
    source="this project, through Abel's binomial identity",
    proof=proof,
    twin=Twin("(m + 1)ᵐ in place of mᵐ", {"series": SERIES * m**m / (m + 1) ** m}),
    assumes=(
        "Polynomials that agree for all positive x and y agree everywhere.",
        "The induction on n that joins the steps: equal derivatives and one equal value suffice.",
        "The n-th finite difference of xⁿ is n!. That is the left side at y = −x − n.",
        "Γ(n + 1, x) and a polynomial times e⁻ˣ both tend to 0 as x grows.",
    ),
)

if __name__ == "__main__":
    LEMMA.main()
