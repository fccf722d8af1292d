"""The theorems. Each is one `Rule` in `RULES`: when it applies, its price and its inequality."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from .basics import G, Json, require, require_fields
from .intervals import DOWN, UP, Interval, Real, enclose, exp, ln, sqrt, total
from .prior import Model
from .summary import Summary
from .tails import bin_loss, cdf, kl_beyond, log_rising, mean_log_rising, xi

OFF = "the witness is off the menu:"
PRIORS = [("product", None), *(("urn", 4**i) for i in range(7))]
PRIORS += [("support", 2**i) for i in range(4)]
ORDERS = {"first-order": 1, "tandem": 2}


@dataclass(frozen=True)
class Entry:
    """One line of the ledger, as an upper bound."""

    theorem: str
    bound: Fraction
    delta: Fraction
    witness: Json
    sample: Summary
    model: Model


@dataclass(frozen=True)
class Rule:
    """Everything that is particular to one theorem. `Json` is the certificate, then the witness."""

    surplus: Callable[[Entry], Interval]  # at least 0 just if the entry's bound B < 1 is valid
    conditions: Callable[[Json], None] = lambda _: None  # raises Invalid if it does not apply
    witness: str = ""  # the names of the witness's fields
    price: Callable[[Json, Json], int] = lambda *_: 1  # δ's divisor; raises Invalid off the menu
    fixed_draws: bool = False  # whether the assumptions declare N
    lower: tuple[str, Callable[[Json], bool]] | None = None  # when it has a lower bound too
    lower_assumes: str = ""
    seen_by_means: str = ""  # in place of the declaration's usual meaning
    work: Callable[..., Iterable[int]] = lambda *_: ()  # what it adds to `cost.steps`


def is_exact(certificate: Json) -> bool:
    return Fraction(certificate["model"]["slack"]) == 0


def held_out(certificate: Json) -> None:
    unseen = certificate["assumptions"]["seen_by"] == "nobody"
    require(unseen, f"{certificate['theorem']} needs rows seen by nobody")


def binomial(e: Entry) -> Interval:
    return enclose(e.delta) - cdf(e.sample.errors, e.sample.rows, e.bound)


def chernoff(e: Entry) -> Interval:
    m = e.sample.rows
    return kl_beyond(Fraction(e.sample.errors, m), e.bound) - ln(1 / e.delta) / m


def hoeffding(e: Entry) -> Interval:
    m = e.sample.rows
    return enclose(e.bound - Fraction(e.sample.errors, m)) - sqrt(ln(1 / e.delta) / (2 * m))


def pac_bayes(e: Entry, q: Real, p: Real, divergence: Interval) -> Interval:
    """The surplus of p ≥ kl⁺(q, (divergence + ln(ξ(m)/δ′))/m)."""
    m = e.sample.rows
    return kl_beyond(q, p) - (divergence + ln(xi(m) / e.delta)) / m


def urn(n: int, alpha: int, voters: Iterable[tuple[int, Fraction, Interval]]) -> Interval:
    """U(α, a_h), given how many voters have each Q_h and a_h."""
    terms = ((ln(q) * (n * q) - mean_log_rising(a, n, q)) * times for times, q, a in voters)
    return log_rising(alpha, n) + total(terms)


def tuple_divergence(model: Model, n: int, prior: str, strength: int) -> Interval:
    if prior == "product":
        return model.kl * n
    support = model.support.items()
    if prior == "urn":
        return urn(n, strength, ((times, q, p * strength) for (q, p), times in support))
    r = model.support.total()
    naming = ln(r * (r + 1)) - log_rising(1, r) - total(ln(p) * times for (_, p), times in support)
    even = ((times, q, enclose(strength)) for (q, _), times in support)
    return naming + urn(n, strength * r, even)


def sharp(e: Entry) -> Interval:
    n, j, sample = e.witness["draws"], e.witness["threshold"], e.sample
    # With more than two classes every row is in `wrong` or in `leads`; with fewer both are empty.
    histogram = (sample.wrong + sample.leads) or sample.margins
    low = high = Decimal(0)
    for b, rows in histogram.items():
        loss = bin_loss(j, n, b)
        low, high = DOWN.fma(loss.low, rows, low), UP.fma(loss.high, rows, high)
    if (choice := (n, e.witness["prior"], e.witness["strength"])) not in e.model.divergences:
        e.model.divergences[choice] = tuple_divergence(e.model, *choice)
    p = cdf(j, n, (1 + e.model.slack) / 2) * e.bound
    return pac_bayes(e, Interval(low, high) / sample.rows, p, e.model.divergences[choice])


def sharp_price(certificate: Json, witness: Json) -> int:
    n = witness["draws"]
    require(n in [2**i for i in range(19)], f"{OFF} draws")
    thresholds = [min(n - 1, (2 * (n - 1) + math.isqrt(i * i * n)) // 4) for i in range(6)]
    require(witness["threshold"] in thresholds, f"{OFF} threshold")
    priors = PRIORS if "support" in certificate["model"] else PRIORS[:1]
    require((witness["prior"], witness["strength"]) in priors, f"{OFF} prior and strength")
    return 19 * len(thresholds) * len(PRIORS)


def sharp_work(lines: list[Json], bins: Json, voters: set[Any], longest: int) -> Iterator[int]:
    """Each bin's tail and each urn is computed once. The witnesses are not yet checked."""
    known: dict[tuple[Any, ...], set[int]] = defaultdict(set)
    urns, masses = set(), {mass for _, mass in voters}
    for line in lines:
        witness, used = line["witness"], bins[line["class"]]
        n = abs(witness.get("draws", 0))
        seen = known[n, witness.get("threshold"), line["side"]]
        # Hoeffding's bound settles all but a window of the bins.
        yield min(len(used - seen), 24 * G // math.isqrt(n + 1)) * (50 + 2 * math.isqrt(n))
        seen |= used
        choice = n, witness.get("prior"), witness.get("strength")
        if witness.get("strength") and choice not in urns:
            urns.add(choice)
            yield 800 * len(masses) + len(voters) * (300 + longest**2 // 2000)
            yield (100 + longest) * math.isqrt(n * len(voters))


def no_slack(certificate: Json) -> None:
    require(is_exact(certificate), f"{certificate['theorem']} allows no slack")


def uniform_vote(certificate: Json) -> None:
    no_slack(certificate)
    uniform = certificate["model"].get("prior") == "uniform"
    require(uniform, f"{certificate['theorem']} needs a vote with the uniform prior")


def margin_price(certificate: Json, witness: Json) -> int:
    n, declared = int(witness["draws"]), certificate["assumptions"].get("draws")
    require(1 <= n <= 2**20 and 0 <= witness.get("threshold", 0) <= n, f"{OFF} draws and threshold")
    require(0 < Fraction(witness["margin"]) <= 1, f"{OFF} margin")
    require(declared in (None, n), f"{OFF} draws is not as declared")
    return n * (n + 1) ** 2 if declared is None else n + 1


def margin_terms(e: Entry) -> tuple[int, Fraction, Interval, Interval]:
    """N, θ, the share s of small margins, and exp(−Nθ²/8)."""
    n, theta = e.witness["draws"], Fraction(e.witness["margin"])
    small = sum(rows for b, rows in e.sample.margins.items() if b <= G * theta)
    return n, theta, enclose(Fraction(small, e.sample.rows)), exp(-n * theta**2 / 8)


def averaging_budget(e: Entry) -> Interval:
    m = e.sample.rows
    require(m > 1, "the bound is stronger than this theorem gives for one row")
    return (ln(2 * m / e.delta) + e.model.kl * int(e.witness["draws"])) / (m - 1)


def schapire(e: Entry) -> Interval:
    n, _, s, tail = margin_terms(e)
    deviation = sqrt((ln(e.model.voters) * n + ln(1 / e.delta)) / (2 * e.sample.rows))
    return enclose(e.bound) - s - tail * 2 - deviation


def averaging_sqrt(e: Entry) -> Interval:
    _, _, s, tail = margin_terms(e)
    return enclose(e.bound) - s - tail * 2 - sqrt(averaging_budget(e) / 2)


def averaging(e: Entry) -> Interval:
    _, _, s, tail = margin_terms(e)
    return kl_beyond(s + tail, enclose(e.bound) - tail) - averaging_budget(e)


def averaging_binomial(e: Entry) -> Interval:
    (n, theta, s, _), j = margin_terms(e), e.witness["threshold"]
    p = cdf(j, n, Fraction(1, 2)) + (e.bound - 1)
    return kl_beyond(s + cdf(j, n, (1 + theta) / 2), p) - averaging_budget(e)


def moment(e: Entry) -> Interval:
    order = ORDERS[e.theorem]
    wrong = sum(rows * (G - b) ** order for b, rows in e.sample.margins.items())
    mean = Fraction(wrong, e.sample.rows * (2 * G) ** order)
    q = mean if e.sample.loss is None else e.sample.loss
    return pac_bayes(e, q, e.bound * ((1 - e.model.slack) / 2) ** order, e.model.kl * order)


def bagged(certificate: Json) -> None:
    model, evidence = certificate["model"], certificate["evidence"]
    found = certificate["assumptions"]["seen_by"], model.get("prior"), model["origin"]
    require(found == ("model", "uniform", "given"), "out-of-bag does not fit this model")
    require(evidence["kind"] == "soft", "out-of-bag needs soft evidence")
    require(len(evidence["digests"]) == 1, "out-of-bag allows no shards")
    require_fields(certificate["claim"], "an out-of-bag claim", per_class=False)


BLIND = "each voter used only the rows that it drew, blindly, and nothing was tuned"
THRESHOLDED = Rule(averaging_binomial, no_slack, "draws margin threshold", margin_price)
RULES = {
    "binomial": Rule(binomial, held_out, lower=("without slack", is_exact)),
    "chernoff": Rule(chernoff, held_out),
    "hoeffding": Rule(hoeffding, held_out),
    "schapire": Rule(schapire, uniform_vote, "draws margin", margin_price),
    "averaging-sqrt": Rule(averaging_sqrt, no_slack, "draws margin", margin_price),
    "averaging": Rule(averaging, no_slack, "draws margin", margin_price),
    "averaging-binomial": THRESHOLDED,
    "averaging-fixed": replace(THRESHOLDED, fixed_draws=True),
    "first-order": Rule(moment),
    "tandem": Rule(moment),
    "sharp": Rule(
        sharp,
        witness="draws threshold prior strength",
        price=sharp_price,
        lower=("with two classes", lambda c: len(c["evidence"]["classes"]) == 2),
        lower_assumes="no voter ever names a third class",
        work=sharp_work,
    ),
    "out-of-bag": Rule(moment, bagged, seen_by_means=BLIND),  # its entries are those of ORDERS
}
