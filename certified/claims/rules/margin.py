"""The paper's bounds, which count the rows below one margin θ."""

import math
from collections.abc import Callable
from fractions import Fraction
from itertools import accumulate

from flint import arb

from certified import search
from certified.claims.rules import conditions
from certified.claims.rules.rule import Case, Condition, Refusal, Rule, Situation
from certified.claims.rules.terms import Terms, Total
from certified.claims.study import Witness
from certified.core.exact.balls import ends
from certified.core.exact.precision import working_precision
from certified.core.exact.rounding import exact_text
from certified.core.posterior import Posterior
from certified.core.statistics import GRID, Summary
from certified.core.theorems import averaging, averaging_binomial, schapire
from certified.core.theorems.inputs import DRAWS, HYPOTHESES, MARGIN
from certified.core.theorems.sharp import posterior_kl
from certified.core.theorems.theorem import Theorem, Values
from certified.errors import InputError
from certified.system.caller import option

_JUST_BELOW = Fraction(1, 10**9)


def declared_draws(situation: Situation) -> Refusal | None:
    reason = f"needs {option('draws')}, an N chosen before the rows were seen"
    return Refusal(reason, error=InputError) if situation.draws is None else None


def _uniform_prior(situation: Situation) -> Refusal | None:
    fits = situation.posterior is None or conditions.has_uniform_prior(situation)
    return None if fits else conditions.NOT_UNIFORM


def _rule(
    theorem: Theorem,
    words: str,
    *needs: Condition,
    options: Callable[[int], int] = averaging.options,
) -> Rule:
    def known(case: Case) -> Values:
        """The inputs that are not searched. The divergence is a ball."""
        values: Values = {"samples": case.summary.rows, "delta": case.delta}
        if declared_draws in needs:
            values["draws"] = DRAWS.read(case.draws)
        if HYPOTHESES in theorem.inputs and isinstance(case.posterior, Posterior):
            return values | {"hypotheses": case.posterior.weights.voters}
        return values | {"kl": posterior_kl(case.posterior)}

    def find(case: Case) -> Witness:
        with working_precision(64):
            rough = {name: ends(x)[1] if name == "kl" else x for name, x in known(case).items()}
        candidates = _candidates(case.summary)
        found = search.averaging.search_margin(theorem, rough, candidates, case.max_draws)
        # Whatever the search returns is held to the theorem's ranges.
        draws = int(DRAWS.read(rough.get("draws", found["draws"])))
        witness: Values = {"draws": draws, "margin": exact_text(MARGIN.read(found["margin"]))}
        if "threshold" in found:
            witness["threshold"] = min(max(found["threshold"], 0), draws)
        return witness

    def value(case: Case, witness: Witness) -> arb | Fraction:
        theta = Fraction(witness["margin"])
        chosen = {**witness, "margin": theta, "margin_risk": _share_below(case.summary, theta)}
        return theorem.evaluate(**chosen | known(case))

    def terms(case: Case, witness: Witness) -> Terms:
        n, theta, m = witness["draws"], Fraction(witness["margin"]), case.summary.rows
        small, j = float(_share_below(case.summary, theta)), witness.get("threshold")
        inner, outer = search.averaging.strays(float(theta), n, j)
        lasting = [
            Total("Narrow wins", "Every row whose margin is at most θ counts as an error.", small),
            Total(
                "Drawing voters",
                "The theorem judges a random draw of the voters, which can differ from the whole "
                "vote.",
                float(small + inner + outer),
            ),
        ]

        def at(delta: Fraction, divergence: float) -> float:
            nats = divergence - search.floats.log_of(delta)
            return float(search.averaging.value(theorem.name, small + inner, outer, nats, m))

        voters = known(case).get("hypotheses")
        nats = n * math.log(voters) if voters else search.sharp.divergence(case.posterior, n)
        return Terms(m, at, lasting, nats)

    return Rule(
        theorem,
        (*conditions.VOTE, conditions.upper_only, *needs, conditions.without_slack),
        value,
        find,
        lambda witness: options(witness["draws"]),
        terms,
        words,
        family="margin bounds",
        parameters=2,
        search_inputs=lambda theorem, values: search.averaging.search_draws(theorem, values),
    )


def _share_below(summary: Summary, theta: Fraction) -> Fraction:
    last = math.floor(theta * GRID)
    return Fraction(sum(count for index, count in summary.margins if index <= last), summary.rows)


def _candidates(summary: Summary) -> list[tuple[Fraction, Fraction]]:
    """Each θ just below a bin in use, with the share of rows under it."""
    below = accumulate((count for _, count in summary.margins), initial=0)
    candidates = [
        (Fraction(index, GRID) - _JUST_BELOW, Fraction(count, summary.rows))
        for (index, _), count in zip(summary.margins, below, strict=False)
        if index > 0
    ]
    return candidates or [(Fraction(1), Fraction(1))]


SCHAPIRE = _rule(
    schapire.SCHAPIRE, "the margin bound of Schapire, Freund, Bartlett and Lee", _uniform_prior
)
AVERAGING = _rule(averaging.AVERAGING, "Langford and Seeger's bound for averaging classifiers")
AVERAGING_SQRT = _rule(
    averaging.AVERAGING_SQRT, "the square-root form of Langford and Seeger's averaging bound"
)
AVERAGING_BINOMIAL = _rule(
    averaging_binomial.AVERAGING_BINOMIAL,
    "Langford and Seeger's averaging bound with binomial tails",
)
AVERAGING_FIXED = _rule(
    averaging_binomial.AVERAGING_FIXED,
    "the averaging bound with binomial tails, at a declared N",
    declared_draws,
    options=lambda draws: draws + 1,
)
