"""Joining a search to its theorem, for the bounds that take a few numbers."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from fractions import Fraction

from certified import search
from certified.claims.rules import RULES
from certified.core.exact import effort
from certified.core.exact.bound import DEFAULT_DIGITS, Bound, bound_of
from certified.core.exact.rounding import to_decimal
from certified.core.theorems.gaffke import VALUES
from certified.core.theorems.hoeffding_bentkus import HOEFFDING_BENTKUS
from certified.core.theorems.inputs import ERRORS, MARGIN, MARGIN_RISK, MARGINS, SAMPLES, THRESHOLD
from certified.core.theorems.theorem import Theorem, Values
from certified.errors import InputError

# A row whose margin equals θ counts against it, so each θ tried is this much below a margin.
_JUST_BELOW = 1 - Fraction(1, 10**12)


def evaluate(
    theorem: Theorem, given: Mapping[str, object], digits: object = DEFAULT_DIGITS
) -> Bound:
    """The bound at the given inputs, by keyword, with whatever is left out searched."""
    return evaluate_complete(theorem, *complete(theorem, given), digits)


def evaluate_complete(theorem: Theorem, values: Values, witness: Values, digits: object) -> Bound:
    return bound_of(
        lambda: theorem.evaluate(**values),
        digits,
        side=theorem.side,
        witness=witness,
        effort=lambda bits: effort_of(theorem, values)(bits),
    )


def effort_of(theorem: Theorem, values: Values) -> effort.Effort:
    """Only ξ, the binomial tails and Gaffke's integral cost more than a few logarithms."""
    if VALUES in theorem.inputs:
        return effort.of_gaffke(len(set(values["values"])))
    if uses := theorem.formula.count("ξ"):
        moment = effort.of_xi(values["samples"])
        return lambda bits: uses * moment(bits)
    if ERRORS in theorem.inputs:
        errors, samples = values["errors"], values["samples"]
        level = values["delta"] * values.get("prior_mass", 1)
        below = (2 * level <= 1) == (theorem.side == "upper")
        return effort.of_tail_inverse(level, errors if below else samples - errors, samples)
    if theorem is HOEFFDING_BENTKUS:
        errors = math.ceil(values["risk"] * values["samples"])
        inverse = effort.of_tail_inverse(values["delta"] / 3, errors, values["samples"])
        return lambda bits: 2 * inverse(bits)
    if THRESHOLD in theorem.inputs:
        low, high = (
            effort.of_tail(values["threshold"], values["draws"], Fraction(1 + margin, 2))
            for margin in (0, values["margin"])
        )
        return lambda bits: low(bits) + high(bits)
    return effort.negligible


def complete(theorem: Theorem, given: Mapping[str, object]) -> tuple[Values, Values]:
    """All of the exact inputs, and those among them that were searched."""
    witness: Values = {}
    if given.get("margins") is not None and MARGIN in theorem.inputs:
        values, witness = _from_margins(theorem, dict(given))
    else:
        values = theorem.read(given)
        find = RULES[theorem.name].search_inputs
        if find and any(item.keyword not in values for item in theorem.free):
            witness = find(theorem, values)
    # Reading the witness as an input holds the search to the theorem's ranges.
    return (theorem.read(values | witness) if witness else values), witness


def _from_margins(theorem: Theorem, given: dict[str, object]) -> tuple[Values, Values]:
    margins = sorted(MARGINS.read_all(given.pop("margins")), key=lambda t: (float(t), t))
    if given.get(MARGIN_RISK.keyword) is not None:
        raise InputError("give either margins or margin-risk, not both")
    values = theorem.read(given, optional=(MARGIN, MARGIN_RISK, SAMPLES))
    if values.setdefault("samples", len(margins)) != len(margins):
        raise InputError(f"samples is {values['samples']}, but there are {len(margins)} margins")
    if "margin" in values:
        thetas = [values["margin"]]
    else:
        below = (to_decimal(t * _JUST_BELOW, 12, "lower") for t in margins if t > 0)
        thetas = [Fraction(theta) for theta in dict.fromkeys(below)] or [Fraction(1)]
    candidates = [(t, Fraction(bisect_right(margins, t), len(margins))) for t in thetas]
    found = search.averaging.search_margin(theorem, values, candidates)
    values["margin_risk"] = found.pop("margin_risk")
    return values, {name: value for name, value in found.items() if name not in values}
