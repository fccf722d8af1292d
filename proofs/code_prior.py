"""Kraft's inequality for the code of trees in docs/reference/formats/model.md."""

from sympy import Expr, Rational, Sum, symbols

from certified.lemmas import Lemma, Steps, Twin, identity, induction, inequality, integers, reals

classes, t, last, below, test = symbols("C t last below test")

INDICATOR = Rational(1, 8)


def proof(indicator: Expr = INDICATOR) -> Steps:
    # 2ᴸ integers have bit length L and each has the factor 2⁻ᴸ, so each of 32 lengths counts as 1.
    lengths, exponents = 32, 16
    spelled = lengths * exponents * (Rational(1, 2**12) + 4 * Rational(1, 2**14)) + 3 * indicator
    raw = Rational(2**32, 2**34)
    yield "The tests `at` take 5/8 and `raw` takes 1/4", inequality(spelled + raw, Rational(7, 8))
    yield "`raw` takes the same under float64", identity(Rational(2**64, 2**66), raw)
    yield (
        "The 2ᵗ category sets that end at t, over all t, take less than the remaining 1/8",
        induction(
            Sum(2**t / (2 ** (3 + t) * (t + 1) * (t + 2)), (t, 0, last)),
            "=",
            (1 - 1 / (last + 2)) / 8,
            {last: integers(0)},
            on=last,
        ),
    )
    yield "The three readings add up to 1", identity(Rational(3, 4) + 2 * Rational(1, 8), 1)
    yield (
        "So do the kinds of leaves: classes, or a score for one of C classes at 16 precisions",
        identity(Rational(3, 4) + 16 * classes / (64 * classes), 1, {classes: integers(1)}),
    )
    # below is the mass of all subtrees up to some depth, and test that of all the tests.
    masses = {below: reals(0, 1), test: reals(0, 1)}
    yield (
        "If the subtrees up to some depth have mass at most 1, so have those one level deeper",
        inequality(Rational(2, 3) + test * below**2 / 3, 1, masses),
    )
    yield "And so have whole trees", inequality(Rational(1, 4) + 3 * test * below**2 / 4, 1, masses)


LEMMA = Lemma(
    statement="The masses that the certificate format gives to trees add up to at most 1.",
    source="this project",
    proof=proof,
    twin=Twin("¼ in place of ⅛ for each indicator split", {"indicator": Rational(1, 4)}),
    assumes=(
        "The counts of spellings are as written here, and a uniform choice has total mass 1.",
        "A tree's mass is the product of its choices, so the total follows by induction on depth.",
    ),
)

if __name__ == "__main__":
    LEMMA.main()
