"""Where the gap between the sample's error and the bound comes from.

The terms of the theorem are switched on one at a time, at the certificate's own witness. This
explains a valid certificate in floats. Nothing here is a bound, or decides one.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from certified.claims.contents import Contents, Event
from certified.claims.rules import RULES
from certified.claims.rules.choice import case_of
from certified.claims.rules.terms import Total
from certified.claims.study import OVERALL

# As fractions of the claim: how far a float value may be from the exact one, and mere noise.
_FLOAT_ERROR = 2e-3
_NOISE = 1e-8


@dataclass(frozen=True)
class Step:
    cause: str
    detail: str
    start: float
    end: float

    @property
    def points(self) -> str:
        """The step's size in percentage points, coarse enough not to pass for an exact figure."""
        size = 100 * (self.end - self.start)
        if size < 0.0001:
            return "< 0.0001"
        return f"≈ {size:.1f}" if size >= 1 else f"≈ {size:#.2g}"


def starting_point(certificate: Contents) -> tuple[str, Fraction]:
    sample = certificate.sample
    if sample.errors is not None:
        return "Error on the sample", Fraction(sample.errors, sample.rows)
    rule = _deciding_entry(certificate).rule
    who = "a voter" if rule == "first-order" else "a pair of voters"
    return f"Out-of-bag loss of {who}", sample.out_of_bag[rule].loss


def steps(certificate: Contents) -> list[Step]:
    """Steps that lead from the starting point to the claim. There are none if it is no higher."""
    claim = float(certificate.upper.exact)
    reached, listed = float(starting_point(certificate)[1]), []
    for cause, detail, value in totals(certificate):
        if min(value, claim) - reached > claim * _NOISE:
            listed.append(Step(cause, detail, reached, min(value, claim)))
            reached = listed[-1].end
    if claim - reached > claim * _FLOAT_ERROR:
        detail = "The certificate states a weaker bound than its theorem gives."
        listed.append(Step("Room to spare", detail, reached, claim))
    return [*listed[:-1], *(replace(last, end=claim) for last in listed[-1:])]


def totals(certificate: Contents) -> Iterator[Total]:
    """The last value is the theorem's own, before it is capped at 1."""
    entry = _deciding_entry(certificate)
    study, model = certificate.study, certificate.model
    delta, share = study.delta, entry.share.exact
    case = case_of(study, certificate.sample, model.posterior, model.slack.exact, OVERALL, share)
    parts = RULES[entry.rule].terms(case, entry.witness)
    yield from parts.lasting
    yield Total(
        "A finite sample",
        "The sample may have been a lucky one. This allows for that, at a sample size of "
        f"{parts.rows:,}.",
        parts.value(delta, 0),
    )
    yield Total(
        "Sharing δ",
        f"This bound has {share} of δ, and the other lines of the ledger have the rest.",
        parts.value(delta * share, 0),
    )
    yield Total(
        "Choosing the witness",
        "The theorem's free parameters were picked after seeing the rows, which divides δ by "
        f"{int(entry.options.exact):,}.",
        parts.value(entry.delta.exact, 0),
    )
    nats = f"{parts.divergence:,.0f}" if 10 <= parts.divergence < 1e9 else f"{parts.divergence:.2g}"
    yield Total(
        "Complexity of the model",
        "The theorem covers every vote at once, and charges each for its distance from the prior: "
        f"here about {nats} nats.",
        parts.value(entry.delta.exact, parts.divergence),
    )


def _deciding_entry(certificate: Contents) -> Event:
    events = (event for event in certificate.events if event.claim == OVERALL)
    return min(events, key=lambda event: event.bound.exact)
