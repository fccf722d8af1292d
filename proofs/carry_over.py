"""A bound on one classifier carries over to another, at the price of their disagreement."""

from sympy import Expr, Rational, S, symbols

from certified.lemmas import Lemma, Steps, Twin, identity, inequality, reals

only_f, only_g, alike, apart, risk, gap, risk_bound, gap_bound, delta, base = symbols(
    "only_f only_g alike apart risk gap risk_bound gap_bound delta base"
)

TWIN_SHARES = (Rational(3, 4), Rational(1, 4))
REST = 1 - base / delta


def total(risk: Expr, disagreement: Expr) -> Expr:
    return risk + disagreement


def proof(weight: Expr = 1) -> Steps:
    # A row on which either errs is of one of four kinds. Both can err apart, with many classes.
    kinds = {chance: reals(0) for chance in (only_f, only_g, alike, apart)}
    f_errs, g_errs = only_f + alike + apart, only_g + alike + apart
    yield (
        "Where f errs, g errs too or the two differ",
        inequality(f_errs, total(g_errs, weight * (only_f + only_g + apart)), kinds),
    )
    bounds = {risk: reals(0), gap: reals(0), risk_bound: reals(risk), gap_bound: reals(gap)}
    yield (
        "A bound on each term bounds their sum",
        inequality(total(risk, gap), total(risk_bound, gap_bound), bounds),
    )
    confidence = {delta: reals(0, 1, "()")}
    yield (
        "For a refitted twin, 3δ/4 for its error and δ/4 for the disagreement spend δ",
        identity(sum(share * delta for share in TWIN_SHARES), delta, confidence),
    )
    yield (
        "After a certificate at δ₀ < δ, the share 1 − δ₀/δ for the disagreement spends the rest",
        identity(base + REST * delta, delta, confidence | {base: reals(0, delta, "()")}),
    )


LEMMA = Lemma(
    statement="""R(f) ≤ R(g) + Pr[f(x) ≠ g(x)] for any two classifiers. So a bound on R(g) at δ₀,
        plus the binomial bound at δ − δ₀ on their disagreement, bounds R(f) with probability
        1 − δ.""",
    source="this project",
    proof=proof,
    twin=Twin("half of the disagreement", {"weight": S.Half}),
    assumes=(
        "Neither classifier depends on the unlabelled rows, so their disagreements are binomial.",
        "The union bound.",
    ),
    uses=("binomial-test-set",),
)

if __name__ == "__main__":
    LEMMA.main()
