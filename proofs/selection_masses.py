"""The prior masses of a place in a sequence, and of a string of bits."""

from sympy import Expr, Sum, symbols

from certified.lemmas import Lemma, Steps, Twin, induction, inequality, integers

k, b, last, models = symbols("k b last K")

PLACE = 32 / ((k + 32) * (k + 33))
STRING = 2**-b / (b * (b + 1))


def proof(place: Expr = PLACE, string: Expr = STRING) -> Steps:
    places, lengths = {last: integers(0)}, {last: integers(1)}
    yield (
        "The places 0, …, M have the mass 1 − 32/(M + 33)",
        induction(Sum(place, (k, 0, last)), "=", 1 - 32 / (last + 33), places, on=last),
    )
    yield "That is below 1", inequality(1 - 32 / (last + 33), 1, places, strict=True)
    yield (
        "The 2ᵇ strings of each length b from 1 to M have the mass 1 − 1/(M + 1)",
        induction(Sum(2**b * string, (b, 1, last)), "=", 1 - 1 / (last + 1), lengths, on=last),
    )
    yield "That is below 1 too", inequality(1 - 1 / (last + 1), 1, lengths, strict=True)
    yield (
        "The first M of K models or sequences, at 1/K each, have the mass M/K",
        induction(
            Sum(1 / models, (k, 1, last)),
            "=",
            last / models,
            {models: integers(1), last: integers(0, models)},
            on=last,
        ),
    )


LEMMA = Lemma(
    statement="""The masses 32/((k + 32)(k + 33)) over k ≥ 0 add up to at most 1. So do the masses
        2⁻ᵇ/(b(b + 1)) over all strings of b ≥ 1 bits, and 1/K over K models. So the binomial bound
        at δ times its mass holds for a model that the rows chose, stopped early or trained.""",
    source="this project, for Langford and Seeger, Theorem 4",
    proof=proof,
    twin=Twin("2⁻ᵇ, with nothing paid for the length", {"string": 2**-b}),
    assumes=("The list, the sequence or the decoder was fixed without the rows.",),
    uses=("all-hypotheses", "binomial-test-set"),
)

if __name__ == "__main__":
    LEMMA.main()
