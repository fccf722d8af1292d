"""Joining a search to its theorem, for the bounds that take a table's summary."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from itertools import accumulate

from flint import arb

from certified.caller import option
from certified.claims.study import MAX_DRAWS
from certified.errors import AssumptionError
from certified.evidence.posterior import DeclaredPosterior, Posterior
from certified.evidence.statistics import GRID, Summary
from certified.exact.balls import ends
from certified.exact.precision import working_precision
from certified.exact.rounding import Side, exact_text
from certified.inequalities.binomial_inverse import binomial_lower, binomial_upper
from certified.search.averaging import search_margin
from certified.settings import HOLD_OUT_METHODS, MARGIN_METHODS
from certified.theorems import menu
from certified.theorems.averaging import options as draw_options
from certified.theorems.catalogue import CATALOGUE
from certified.theorems.first_order import first_order
from certified.theorems.inputs import DRAWS, MARGIN
from certified.theorems.sharp import posterior_kl, sharp, sharp_lower
from certified.theorems.tandem import tandem
from certified.theorems.theorem import Values

_JUST_BELOW = Fraction(1, 10**9)


@dataclass(frozen=True)
class Case:
    """One side of one claim, with its share of δ before the witness is paid for."""

    summary: Summary
    posterior: Posterior | DeclaredPosterior
    delta: Fraction
    slack: Fraction = Fraction(0)
    side: Side = "upper"
    max_draws: int = MAX_DRAWS
    draws: int | None = None


@dataclass(frozen=True)
class Proof:
    """A theorem's value at the witness found. Choosing it divided δ by `options`."""

    evaluate: Callable[[], arb | Fraction]
    witness: Values = field(default_factory=dict)
    options: int = 1


def prove(method: str, event: Case) -> Proof:
    """Search for the witness of one of settings.METHODS."""
    if event.side == "lower" and method not in ("binomial", "sharp"):
        raise AssumptionError(f"{method} has no lower bound")
    if method in HOLD_OUT_METHODS:
        return _hold_out(method, event)
    if method in MARGIN_METHODS:
        return _at_a_margin(method, event)
    if method == "sharp":
        return _sharp(event)
    theorem, power = {"first-order": (first_order, 1), "tandem": (tandem, 2)}[method]
    risk, rows = event.summary.wrong_weight_moment(power), event.summary.rows
    return Proof(
        lambda: theorem(risk, posterior_kl(event.posterior), rows, event.delta, event.slack)
    )


def _hold_out(method: str, event: Case) -> Proof:
    errors, rows = event.summary.errors, event.summary.rows
    if method != "binomial":
        return Proof(lambda: CATALOGUE[method].evaluate(Fraction(errors, rows), rows, event.delta))
    if event.side == "lower" and event.slack:
        raise AssumptionError(
            "with slack the count of errors is only an upper bound, so binomial gives no interval"
        )
    inverse = binomial_upper if event.side == "upper" else binomial_lower
    return Proof(lambda: inverse(errors, rows, event.delta))


def _sharp(event: Case) -> Proof:
    from certified.search.sharp import best_witness

    theorem, searched = sharp, event.summary
    if event.side == "lower":
        if event.summary.leads is not None:
            raise AssumptionError(
                "the lower side of sharp is proved only for two classes; leave out "
                f"{option('interval')}, or use held-out rows with {option('seen_by', 'nobody')}"
            )
        theorem, searched = sharp_lower, event.summary.negated()
    share = event.delta / menu.SIZE
    witness, _ = best_witness(searched, event.posterior, share, event.slack, event.max_draws)
    return Proof(
        lambda: theorem(event.summary, event.posterior, witness, share, event.slack),
        asdict(witness),
        menu.SIZE,
    )


def _at_a_margin(method: str, event: Case) -> Proof:
    if event.slack:
        raise AssumptionError(f"{method} does not allow for slack; use sharp")
    theorem, summary, posterior = CATALOGUE[method], event.summary, event.posterior
    fixed: Values = {"samples": summary.rows, "delta": event.delta}
    if method == "schapire":
        if isinstance(posterior, DeclaredPosterior) or posterior.prior.kind != "uniform":
            raise AssumptionError("schapire needs a finite list of voters with the uniform prior")
        fixed["hypotheses"] = posterior.weights.voters
    if method == "averaging-fixed":
        fixed["draws"] = DRAWS.read(event.draws)
    with working_precision(64):
        rough_kl = {} if method == "schapire" else {"kl": ends(posterior_kl(posterior))[1]}
    found = search_margin(theorem, fixed | rough_kl, _margin_candidates(summary), event.max_draws)

    # The search chooses θ, N and j. All that follows from them is worked out again here.
    margin, draws = MARGIN.read(found["margin"]), int(DRAWS.read(found["draws"]))
    low = sum(count for index, count in summary.margins if index <= math.floor(margin * GRID))
    chosen: Values = {"draws": draws, "margin": margin}
    if "threshold" in found:
        chosen["threshold"] = min(max(found["threshold"], 0), draws)
    values = chosen | fixed | {"margin_risk": Fraction(low, summary.rows)}
    return Proof(
        lambda: theorem.evaluate(**values, **{name: posterior_kl(posterior) for name in rough_kl}),
        chosen | {"margin": exact_text(margin)},
        draws + 1 if method == "averaging-fixed" else draw_options(draws),
    )


def _margin_candidates(summary: Summary) -> list[tuple[Fraction, Fraction]]:
    """Each θ just below a bin in use, with the share of rows under it."""
    below = accumulate((count for _, count in summary.margins), initial=0)
    candidates = [
        (Fraction(index, GRID) - _JUST_BELOW, Fraction(count, summary.rows))
        for (index, _), count in zip(summary.margins, below, strict=False)
        if index > 0
    ]
    return candidates or [(Fraction(1), Fraction(1))]
