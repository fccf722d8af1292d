"""The algebra behind computing Gaffke's bound. That the bound is valid is cited."""

from typing import Any

from sympy import Function, Sum, log, oo, symbols

from certified.lemmas import (
    Lemma,
    Steps,
    Twin,
    binomial_pmf,
    identity,
    induction,
    inequality,
    integers,
    reals,
)

a, b, s, r, t, i, k, m, bound = symbols("a b s r t i k m B")
X, E, Rise = Function("x"), Function("E", positive=True), Function("rise", nonnegative=True)


def mix(above: Any, below: Any, without_below: Any, without_above: Any) -> Any:
    """A tail, from the tails without one row below B and without one above it."""
    return (above * without_below + below * without_above) / (above + below)


def proof(swapped: bool = False) -> Steps:
    losses, weights = Sum(X(i) * E(i), (i, 0, m)), Sum(E(i), (i, 0, m))
    yield (
        "With Dᵢ = Eᵢ/ΣE, Σ Dᵢxᵢ is above B just when Σ (xᵢ − B)·Eᵢ is positive",
        induction(
            Sum((X(i) - bound) * E(i), (i, 0, m)),
            "=",
            losses - bound * weights,
            {bound: reals(), m: integers(0)},
            on=m,
        ),
    )
    yield (
        "Raising losses raises that sum, so they may be rounded up",
        induction(losses, "<=", Sum((X(i) + Rise(i)) * E(i), (i, 0, m)), {m: integers(0)}, on=m),
    )
    rising, falling = 1 / (1 - s * a), 1 / (1 + s * b)
    ratio = (b, a) if swapped else (a, b)
    yield (
        "By their transforms, aE − bE′ is a mixture of aE and −bE′, in the ratio a : b",
        identity(
            rising * falling,
            mix(*ratio, rising, falling),
            {a: reals(0, 1, "()"), b: reals(0, 1, "()"), s: reals(0, 1, "()")},
        ),
    )
    yield (
        "On losses of 0 and 1 that is Pascal's rule, which makes T the binomial tail F(k; m, B)",
        identity(
            mix(1 - bound, bound, binomial_pmf(k, m - 1, bound), binomial_pmf(k - 1, m - 1, bound)),
            binomial_pmf(k, m, bound),
            {bound: reals(0, 1, "()"), m: integers(2), k: integers(1, m - 1)},
        ),
    )
    # With s = x + it, r stands for (1 − xa)², and b for a².
    decay = t * log(r + b * t**2).diff(t) / 2
    positive = {x: reals(0, oo, "()") for x in (r, b, t)}
    yield "Each row adds |ta/(1 − sa)|² to ν", identity(decay, b * t**2 / (r + b * t**2), positive)
    yield "ν does not fall as t grows", inequality(0, decay.diff(t), positive)
    yield (
        "So beyond t, |M|/t is at most a multiple of t^(−ν−1), whose integral is |M|/ν",
        identity((-(t**-r) / r).diff(t), t**-r / t, positive),
    )


LEMMA = Lemma(
    statement="""Let T(B) = Pr[Σ (xᵢ − B)·Eᵢ > 0], over the losses and one more row of 1, with
        independent unit exponentials Eᵢ. The B with T(B) = δ is below the true mean with
        probability at most δ. T follows a recurrence over the rows above and below B, and its
        transform M(x + it) falls at least as fast as t^−ν beyond any t.""",
    source="Vlassis and Thomas, arXiv 2607.08415, for the validity; the rest is derived here",
    proof=proof,
    twin=Twin("The mixture has the ratio b : a", {"swapped": True}),
    assumes=(
        "The theorem of Vlassis and Thomas, that the bound fails with probability at most δ.",
        "Independent unit exponentials, divided by their sum, are uniform on the simplex.",
        "A distribution is determined by its Laplace transform.",
    ),
)

if __name__ == "__main__":
    LEMMA.main()
