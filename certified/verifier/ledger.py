"""Whether the theorem applies, δ is shared as the format says, and every bound follows."""

from collections.abc import Iterator
from fractions import Fraction

from .basics import Invalid, Json, Undecided, require, require_fields
from .form import WITNESS
from .prior import Model
from .rules import ORDERS, RULES, Entry
from .summary import Samples, Summary, mirrored

# What a line of the ledger must pay for: class, side, theorem, share, the claimed bound, the rows.
Event = tuple[str | None, str, str, Fraction, Fraction, Summary]


def check_theorem_applies(certificate: Json) -> None:
    model, assumptions = certificate["model"], certificate["assumptions"]
    rule, seen_by = RULES[certificate["theorem"]], assumptions["seen_by"]
    grouped = certificate["theorem"] != "out-of-bag"
    require_fields(assumptions, "assumptions", draws=rule.fixed_draws)
    require_fields(certificate["evidence"], "evidence", groups=grouped, out_of_bag=not grouped)
    require(seen_by != "nobody" or model["origin"] == "given", "fitted weights have seen the rows")
    rule.conditions(certificate)
    if grouped and seen_by == "model" and model.get("prior") == "uniform":
        raise Invalid("a uniform prior does not cover voters that were grown on the rows")
    if "lower" in certificate["claim"]:
        ways = ", or ".join(f"{name} {r.lower[0]}" for name, r in RULES.items() if r.lower)
        require(rule.lower and rule.lower[1](certificate), f"a lower bound needs {ways}")
        require("kl" not in model or "source" not in model, "a linear model has no lower bound")


def witness_options(certificate: Json, witness: Json) -> int:
    """Check that the witness is on the theorem's menu, and return the price of choosing it."""
    rule, names = RULES[certificate["theorem"]], (name.rstrip("?") for name in WITNESS)
    require_fields(witness, "the witness", **{name: name in rule.witness.split() for name in names})
    return rule.price(certificate, witness)


def grouped_events(certificate: Json, samples: Samples) -> Iterator[Event]:
    claim, classes = certificate["claim"], certificate["claim"].get("per_class", [])
    require([None, *(c["class"] for c in classes)] == [*samples], "per_class must fit the groups")
    sides = ["upper", "lower"] if "lower" in claim else ["upper"]
    for part in [claim, *classes]:
        require_fields(part, "each class of the claim", lower="lower" in claim)
        name = part.get("class")
        share = Fraction(1, len(sides) * (2 * len(classes) if name else 2 if classes else 1))
        for side in sides:
            yield name, side, certificate["theorem"], share, Fraction(part[side]), samples[name]


def out_of_bag_events(certificate: Json) -> Iterator[Event]:
    """The claim is the better of two bounds, so it binds only the line that is lower."""
    evidence, ledger = certificate["evidence"], certificate["ledger"]
    require(len(ledger) == 2, "the claim needs 2 entries in the ledger")
    best, most = min(ledger, key=lambda line: Fraction(line["bound"])), evidence["rows"]
    for theorem, line in zip(ORDERS, ledger, strict=True):
        part = evidence["out_of_bag"][theorem]
        rows, loss = part["rows"], Fraction(part["loss"])
        require(0 < rows <= most and 0 <= loss <= 1, "out_of_bag is out of range")
        claimed = Fraction(certificate["claim"]["upper"] if line is best else 1)
        yield None, "upper", theorem, Fraction(1, 2), claimed, Summary(rows, loss=loss)
        most = rows


def check_ledger(certificate: Json, model: Model, events: list[Event]) -> None:
    ledger, delta, close = certificate["ledger"], Fraction(certificate["claim"]["delta"]), []
    require(0 < delta < 1, "claim.delta is outside (0, 1)")
    require(len(ledger) == len(events), f"the claim needs {len(events)} entries in the ledger")
    for index, (name, side, theorem, share, claimed, sample) in enumerate(events):
        line, place = ledger[index], f"ledger[{index}]"
        for key, wanted in (("class", name), ("side", side), ("theorem", theorem)):
            require(line[key] == wanted, f"{place}.{key} must be {wanted!r}")
        options = witness_options(certificate, line["witness"])
        require(Fraction(line["share"]) == share, f"{place}.share must be {share}")
        require(Fraction(line["options"]) == options, f"{place}.options must be {options}")
        own, bound = delta * share / options, Fraction(line["bound"])
        require(Fraction(line["delta"]) == own, f"{place}.delta is not claim.delta*share/options")
        if side == "lower":
            bound, claimed, sample = 1 - bound, 1 - claimed, mirrored(sample)
        require(0 <= bound <= 1 and claimed <= 1, f"a bound of {place} is outside [0, 1]")
        require(bound <= claimed, f"the claim's {side} bound is stronger than that of {place}")
        if bound < 1:
            entry = Entry(theorem, bound, own, line["witness"], sample, model)
            surplus = RULES[certificate["theorem"]].surplus(entry)
            require(surplus.high >= 0, f"the bound of {place} is stronger than {theorem} gives")
            close += [place] if surplus.low < 0 else []
    if close:
        raise Undecided(f"the bound of {close[0]} is too close to the theorem's value to tell")
