"""The algebra behind computing Gaffke's bound. That the bound is valid is cited."""

from typing import Any

from sympy import log, oo, symbols

from certified.lemmas import Lemma, Steps, Twin, identity, inequality, reals

a, b, s, r, t = symbols("a b s r t")


def mix(above: Any, below: Any, without_below: Any, without_above: Any) -> Any:
    """A tail, from the tails without one row below B and without one above it."""
    return (above * without_below + below * without_above) / (above + below)


def proof(swapped: bool = False) -> Steps:
    rising, falling = 1 / (1 - s * a), 1 / (1 + s * b)
    weights = (b, a) if swapped else (a, b)
    yield (
        "By their transforms, aE − bE′ is a mixture of aE and −bE′, in the ratio a : b",
        identity(
            rising * falling,
            mix(*weights, rising, falling),
            {a: reals(0, 1, "()"), b: reals(0, 1, "()"), s: reals(0, 1, "()")},
        ),
    )
    # With s = x + it, r stands for (1 − xa)², and b for a².
    decay = t * log(r + b * t**2).diff(t) / 2
    positive = {x: reals(0, oo, "()") for x in (r, b, t)}
    yield "Each row adds |ta/(1 − sa)|² to ν", identity(decay, b * t**2 / (r + b * t**2), positive)
    yield "ν does not fall as t grows", inequality(0, decay.diff(t), positive)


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
        "A distribution is determined by its Laplace transform.",
    ),
)

if __name__ == "__main__":
    LEMMA.main()
