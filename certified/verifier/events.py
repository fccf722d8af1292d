"""Whether a study's δ is shared as the format says, and every bound and result follows."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from .basics import Json, Undecided, require, require_fields
from .gaffke import gaffke_holds
from .intervals import Interval, enclose, ln, power
from .metrics import combined
from .samples import GRID, sample_sizes, sample_sum
from .study import SIDES, Claim, Study
from .tails import cdf, kl_beyond, xi

EPSILON = Fraction(5, 10**10)  # pays for rounding the values to whole steps
Bounds = dict[str | None, Fraction]  # by group


def required_events(claim: Claim) -> Iterator[tuple[str, str | None, str, str | None]]:
    """In order: the side of the claim that each event serves, its group, its side and its part."""
    if "gap" in claim.fields:  # only for: gap
        return product(claim.sides, claim.groups, SIDES, claim.parts)
    return ((s, g, s, part) for g, s, part in product(claim.groups, claim.sides, claim.parts))


def check_shares(stated: Json, study: Study, claims: list[Claim]) -> None:
    delta, all_goals = Fraction(stated["delta"]), stated["control"] == "all-goals"
    whole = sum(Fraction(claim.fields["share"]) for claim in claims)
    searches = {claim.search for claim in claims} - {None}
    for index, claim in enumerate(claims):
        gap = "gap" in claim.fields
        size = len(claim.groups) * len(claim.sides) * len(claim.parts) * (2 if gap else 1)
        require(len(claim.lines) == size, f"study.claims[{index}] needs {size} ledger entries")
        own = Fraction(1, len(searches) if claim.search else 1)
        each = (own if all_goals else Fraction(claim.fields["share"]) / whole) / size
        for (place, line), event in zip(claim.lines.items(), required_events(claim), strict=True):
            wanted = dict(zip(("for", "group", "side", "part"), event, strict=True))
            wanted |= {"metric": claim.fields["metric"], "theorem": claim.theorem}
            for key, value in wanted.items():
                spelled = "absent" if value is None else f"{value!r:.60}"
                require(line.get(key) == value, f"ledger[{place}].{key} must be {spelled}")
            groups_share = not all_goals or (gap and line["for"] == "lower")
            share = each if groups_share else each * len(claim.groups)
            due = {"share": share, "options": study.options, "delta": delta * share / study.options}
            for key, number in due.items():
                require(Fraction(line[key]) == number, f"ledger[{place}].{key} is not the format's")


def bound_holds(line: Json) -> bool:
    """Whether the event's theorem gives its bound. Raises Undecided if that is too close."""
    sample, bound, delta = line["sample"], Fraction(line["bound"]), Fraction(line["delta"])
    if line["theorem"] == "exact-moment":  # only for: exact-moment
        budget = (ln(xi(sample["rows"]) / delta) + Fraction(sample["kl"])) / sample["rows"]
        return bound == 1 or is_nonnegative(kl_beyond(Fraction(sample["mean"]), bound) - budget)
    (reached, most), bins = sample_sum(sample), sample.get("bins", [])
    if line.get("side") == "lower":
        bound, reached, bins = 1 - bound, most - reached, [(GRID - k, n) for k, n in bins[::-1]]
    if bound == 1 or most == 0:
        return bound == 1
    if "bins" in sample:  # only for: gaffke, chernoff
        bound -= EPSILON
    if line["theorem"] == "gaffke":  # only for: gaffke
        return gaffke_holds([(k, n) for k, n in bins], GRID, bound, delta)
    if line["theorem"] == "binomial":
        surplus = enclose(delta) - cdf(reached, most, bound)
    if line["theorem"] == "occam-binomial":  # only for: occam-binomial
        surplus = power(Fraction(1, 2), sample["bits"]) * delta - cdf(reached, most, bound)
    if line["theorem"] in ("chernoff", "u-statistic"):  # only for: chernoff, auc
        budget = ln(1 / delta) / min(sample_sizes(sample))
        surplus = kl_beyond(Fraction(reached, most), bound) - budget
    return is_nonnegative(surplus)


def is_nonnegative(surplus: Interval) -> bool:
    if surplus.low < 0 <= surplus.high:
        raise Undecided("it is too close to the theorem's value")
    return surplus.low >= 0


def check_bounds(ledger: list[Json]) -> None:
    doubts = []
    for index, line in enumerate(ledger):
        place = f"the bound of ledger[{index}]"
        try:
            require(bound_holds(line), f"{place} is stronger than {line['theorem']} gives")
        except Undecided as doubt:
            doubts.append(f"{place} could not be checked: {doubt}")
    if doubts:
        raise Undecided(doubts[0])


def group_bounds(claim: Claim, study: Study, serves: str, side: str) -> Bounds:
    """The metric of each group at its events' bounds, scaled back to the range."""
    parts = defaultdict(list)
    for line in claim.lines.values():
        if (line["for"], line["side"]) == (serves, side):
            parts[line.get("group")].append(Fraction(line["bound"]))
    paired, by_unit = "versus" in claim.fields, study.unit is not None
    low, width = (-claim.width, 2 * claim.width) if paired else (claim.low, claim.width)
    return {g: low + width * combined(claim.fields, parts[g], side, by_unit) for g in claim.groups}


def widest(tops: Bounds, bottoms: Bounds) -> Fraction:
    """The largest tops[g] − bottoms[h] for g ≠ h. The best two of each are enough."""
    highest = sorted(tops, key=tops.__getitem__)[-2:]
    lowest = sorted(bottoms, key=bottoms.__getitem__)[:2]
    return max(tops[g] - bottoms[h] for g in highest for h in lowest if g != h)


def proved_bounds(claim: Claim, study: Study, side: str) -> Bounds:
    if "gap" in claim.fields:  # only for: gap
        lows, highs = (group_bounds(claim, study, side, own) for own in SIDES)
        least = max(Fraction(0), widest(lows, highs))
        return {None: widest(highs, lows) if side == "upper" else least}
    return group_bounds(claim, study, side, side)


def result_groups(claim: Claim) -> list[str | None]:
    return [None] if "gap" in claim.fields else claim.groups


def reaches(value: Fraction, limit: Fraction, side: str) -> bool:
    """Whether a bound on this side is at least as strong as `limit`."""
    return value >= limit if side == "lower" else value <= limit


def check_results(certificate: Json, study: Study, claims: list[Claim]) -> None:
    for index, line in enumerate(certificate["ledger"]):
        require(0 <= Fraction(line["bound"]) <= 1, f"ledger[{index}].bound is outside [0, 1]")
    results, size = certificate["claims"], sum(len(result_groups(claim)) for claim in claims)
    require(len(results) == size, f"the study needs {size} entries in claims")
    entries = enumerate(results)
    for claim in claims:
        proved = {side: proved_bounds(claim, study, side) for side in claim.sides}
        keys = {"lower": "at_least", "upper": "at_most"}
        goals = {s: Fraction(claim.fields[key]) for s, key in keys.items() if key in claim.fields}
        for group in result_groups(claim):
            index, result = next(entries)
            place, named = f"claims[{index}]", (result["name"], result.get("group"))
            require(named == (claim.fields["name"], group), f"{place} has another name or group")
            require_fields(result, place, met=bool(goals), **{s: s in proved for s in SIDES})
            for side, bounds in proved.items():
                follows = reaches(bounds[group], Fraction(result[side]), side)
                require(follows, f"{place}.{side} is stronger than its events give")
            met = all(reaches(Fraction(result[s]), goal, s) for s, goal in goals.items())
            require(result.get("met", True) == met, f"{place}.met must be {str(met).lower()}")
    met = all(result.get("met", True) for result in results)
    require(certificate["met"] == met, f"met must be {str(met).lower()}")
