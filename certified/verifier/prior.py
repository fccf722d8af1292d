"""The model: its weights, its prior and the divergence between them."""

import math
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from hashlib import sha256
from itertools import accumulate

from .basics import (
    MAX_NUMBER_LENGTH,
    Json,
    Undecided,
    canonical,
    matches,
    require,
    require_fields,
    rises,
)
from .intervals import Interval, enclose, ln, power, total


@dataclass(frozen=True)
class Model:
    slack: Fraction
    voters: int
    kl: Interval
    support: Counter[tuple[Fraction, Interval]]  # how many voters have each (Q_h, P_h)
    divergences: dict[tuple[int, str, int], Interval] = field(default_factory=dict)  # found so far


def split_factor(split: Json, reading: str) -> tuple[Fraction, int]:
    """The mass of a split's test, as a factor and a number of halvings."""
    require(len(split) == 3, "a split must have exactly one test")
    if "raw" in split:
        digits = 8 if reading == "float32" else 16
        require(matches(f"[0-9a-f]{{{digits}}}", split["raw"]), "a raw threshold is malformed")
        return Fraction(1), 4 * digits + 2
    if "in" in split:
        require(split["in"] and rises([-1, *split["in"], 2**16]), "a category set is malformed")
        last = split["in"][-1]
        return Fraction(1, (last + 1) * (last + 2)), 3 + last
    require(len(split["at"]) == 3, "a threshold must be three integers")
    n, e, k = split["at"]
    require(abs(n) < 2**31 and -12 <= e <= 3 and abs(k) <= 2, "a threshold is out of range")
    indicator = Fraction(1, 8) if split["at"] in ([5, -1, 0], [1, 0, -1], [0, 0, 0]) else 0
    return Fraction(1, 2 ** ((14 if k else 12) + n.bit_length())) + indicator, 0


def tree_factors(tree: Json, features: int, evidence: Json) -> Counter[Fraction]:
    """The tree's mass under the code prior, as factors with their exponents."""
    classes, scored, b = len(evidence["classes"]), "class" in tree, tree.get("precision", 0)
    require_fields(tree, "a tree", precision=scored)
    if scored:
        require(classes > 1 and evidence["kind"] == "soft", "a tree of scores needs soft evidence")
        require(0 <= tree["class"] < classes and 0 <= b <= 15, "a tree's class or precision is off")
    values = range(-(2**b), 2**b + 1) if scored else range(classes)
    factors = Counter([Fraction(3, 4) if tree["reading"] == "float32" else Fraction(1, 8)])
    factors[Fraction(1, 64 * classes) if scored else Fraction(3, 4)] += 1
    branches, splitting = 1, Fraction(3, 4)
    for node in tree["nodes"]:
        require(branches > 0, "a tree has nodes after its end")
        if isinstance(node, int):
            require(node in values, "a tree has a leaf out of range")
            factors[(1 - splitting) / len(values)] += 1
        else:
            require(0 <= node["feature"] < features, "a split names no feature")
            factor, halvings = split_factor(node, tree["reading"])
            factors[splitting * factor / (2 * features)] += 1
            factors[Fraction(1, 2)] += halvings
        branches, splitting = branches + (-1 if isinstance(node, int) else 1), Fraction(1, 3)
    require(branches == 0, "a tree is unfinished")
    return factors


def mass_or_more(text: str) -> Fraction:
    """A mass that is too tiny to be quick as a fraction is rounded up."""
    return Fraction(text if "/" in text else max(Decimal(text), Decimal("1e-9000")))


def check_prior(model: Json, evidence: Json) -> list[Interval]:
    """The masses P_h. They can be too tiny to be quick as fractions, so intervals go first."""
    texts, coded = [voter["mass"] for voter in model["support"]], model["prior"] == "code"
    masses = [enclose(Fraction(text) if "/" in text else Decimal(text)) for text in texts]
    require(all(mass.low > 0 for mass in masses), "a prior mass is not positive")
    rough = total(masses)
    require(rough.low <= 1, "the prior's masses sum to more than 1")
    for exact in accumulate(map(mass_or_more, texts)) if rough.high > 1 else ():
        require(exact <= 1, "the prior's masses sum to more than 1")
        if exact.denominator.bit_length() > 2**16:
            raise Undecided("the prior's masses are too intricate to tell their sum from 1")
    if model["prior"] == "uniform":
        even = Fraction(1, model["voters"])
        require(all(Fraction(text) == even for text in texts), "a uniform mass is not 1/voters")
    for voter, mass in zip(model["support"], masses, strict=True):
        require_fields(voter, "each voter of this prior", tree=coded)
        if coded:  # only for: votes
            factors = tree_factors(voter["tree"], model["features"], evidence).items()
            limit = math.prod((power(x, n) for x, n in factors), start=enclose(1))
            fits = mass.high <= limit.low
            if not fits and mass.low <= limit.high:
                if mass.low.adjusted() < -MAX_NUMBER_LENGTH:
                    raise Undecided(f"the mass of voter {voter['voter']} is too close to tell")
                fits = Fraction(voter["mass"]) <= math.prod(x**n for x, n in factors)
            require(fits, f"voter {voter['voter']} has more mass than the code gives its tree")
    if coded:
        require(model["features"] > 0 and "range" not in model, "the code does not fit this model")
        trees = {canonical(voter["tree"]) for voter in model["support"]}
        require(len(trees) == len(masses), "a tree is listed twice, so its mass counts twice")
    return masses


def check_model(model: Json, evidence: Json) -> Model:
    content = {name: value for name, value in model.items() if name != "digest"}
    require(sha256(canonical(content)).hexdigest() == model["digest"], "model.digest is wrong")
    slack, vote = Fraction(model["slack"]), model["kind"] == "vote"
    require(0 <= slack < 1, "model.slack is outside [0, 1)")
    classes, real = evidence["classes"], evidence["kind"] in ("binary64", "rational")
    ordered = len(classes) == len(set(classes)) == 2 if real else classes and rises(classes)
    require(ordered, "evidence.classes must be distinct and sorted, or two for real outputs")
    require_fields(model, "model", voters=vote, prior=vote, support=vote, kl=not vote)
    require_fields(model, "model", range=vote and real, features=model.get("prior") == "code")
    if source := model.get("source"):
        require(model["origin"] == "given" or source["weights"] == "new", "fitted weights are new")
        outputs = source.get("classes", [])
        require(len(set(outputs) & set(classes)) == len(outputs), "model.source.classes is wrong")
    if not vote:
        require(real and model["origin"] == "given", "a posterior is given, with real outputs")
        require(Fraction(model["kl"]) >= 0, "model.kl is negative")
        return Model(slack, 1, enclose(Fraction(model["kl"])), Counter())
    require(Fraction(model.get("range", 1)) > 0, "model.range is not positive")
    return check_vote(model, evidence, slack)


def check_vote(model: Json, evidence: Json, slack: Fraction) -> Model:
    columns = [voter["voter"] for voter in model["support"]]
    require(columns and rises([-1, *columns, model["voters"]]), "the support's columns are wrong")
    weights = [Fraction(voter["weight"]) for voter in model["support"]]
    require(all(w > 0 and w.denominator == 1 for w in weights), "a weight is no positive integer")
    whole, masses = sum(weights), check_prior(model, evidence)
    support = Counter((weight / whole, mass) for weight, mass in zip(weights, masses, strict=True))
    kl = total(ln(enclose(q) / p) * (q * times) for (q, p), times in support.items())
    return Model(slack, model["voters"], kl, support)
