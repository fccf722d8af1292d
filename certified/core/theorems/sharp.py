"""The sharp averaging bound: Langford and Seeger's Theorem 5 with every loose step removed.

    R ≤ kl⁺( meanᵢ F(j; N, (1+tᵢ)/2),  (D(Qᴺ‖Π) + ln(ξ(m)/δ))/m ) / F(j; N, (1+η)/2)

Draw N voters from Q, and let the loss be "at most j are right". On a row of margin t its mean is
F(j; N, (1+t)/2), which is at least the divisor when t ≤ η. The exact-moment bound covers that loss
for any prior Π on N-tuples. With many classes, a row adds F at each lead over another class, or at
its margin if the vote gets it wrong.
"""

from fractions import Fraction

from flint import arb, ctx

from certified.core.exact.balls import ball, maximum
from certified.core.inequalities.binomial import lower_tail, weighted_lower_tails
from certified.core.inequalities.divergence import kl_divergence
from certified.core.inequalities.urn import support_divergence, urn_divergence
from certified.core.posterior import DeclaredPosterior, Posterior
from certified.core.statistics import GRID, Summary
from certified.core.theorems.exact_moment import EXACT_MOMENT, exact_moment
from certified.core.theorems.menu import Witness
from certified.core.theorems.theorem import VOTE_ERROR, Theorem


def sharp(
    summary: Summary,
    posterior: Posterior | DeclaredPosterior,
    witness: Witness,
    delta: Fraction,
    slack: Fraction = Fraction(0),
) -> arb:
    """The bound at one witness. `delta` is that witness's own share."""
    risk, cost = sample_loss(summary, witness), divergence(posterior, witness)
    caught = lower_tail(witness.threshold, witness.draws, (1 + slack) / 2)
    return exact_moment(risk, cost, summary.rows, delta) / caught


def sharp_lower(
    summary: Summary,
    posterior: Posterior | DeclaredPosterior,
    witness: Witness,
    delta: Fraction,
    slack: Fraction = Fraction(0),
) -> arb:
    """R from below, for two classes: the bound on the negated margins covers Pr[t ≥ −η]."""
    return maximum(1 - sharp(summary.negated(), posterior, witness, delta, slack), arb(0))


def sample_loss(summary: Summary, witness: Witness) -> arb:
    terms = ((GRID + index, count) for index, count in summary.loss_terms())
    return weighted_lower_tails(witness.threshold, witness.draws, terms, 2 * GRID) / summary.rows


def divergence(posterior: Posterior | DeclaredPosterior, witness: Witness) -> arb:
    """D(Qᴺ‖Π), or a bound on it."""
    if witness.strength is None:
        return witness.draws * posterior_kl(posterior)
    if isinstance(posterior, DeclaredPosterior):
        raise ValueError("only the product prior applies when the weights are unknown")
    formula = urn_divergence if witness.prior == "urn" else support_divergence
    return posterior.measured(formula, witness.draws, witness.strength, precision=ctx.prec)


def posterior_kl(posterior: Posterior | DeclaredPosterior) -> arb:
    if isinstance(posterior, DeclaredPosterior):
        return ball(posterior.kl)
    return posterior.measured(kl_divergence, precision=ctx.prec)


SHARP = Theorem(
    name="sharp",
    formula="kl⁺(mean F(j; N, (1+t)/2), (D(Qᴺ‖Π) + ln(ξ(m)/δ))/m) / F(j; N, (1+η)/2)",
    bounds=VOTE_ERROR,
    source="Langford and Seeger 2001, Theorem 5, with its loose steps removed",
    lemmas=(
        *EXACT_MOMENT.lemmas,
        "randomised-rounding",
        "averaging-step",
        "binomial-tail-monotone",
        "product-divergence",
        "urn-distribution",
        "urn-divergence",
        "support-prior",
        "many-classes",
        "delta-shares",
        "vote-lower-bound",
    ),
    inputs=(),
    evaluate=sharp,
)
