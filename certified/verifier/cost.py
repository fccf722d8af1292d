"""The work of checking the arithmetic, estimated before any of it is done."""

import math
from collections import defaultdict
from collections.abc import Iterator

from .basics import Json
from .rules import RULES

MAX_STEPS = 10**8  # a step is about a microsecond


def digits(number: str) -> int:
    return len(number) + abs(int(number.partition("e")[2] or 0))


def steps(certificate: Json) -> Iterator[int]:
    evidence, model = certificate["evidence"], certificate["model"]
    groups, support = evidence.get("groups", []), model.get("support", [])
    rows = {group["class"]: group["rows"] for group in groups} | {None: evidence["rows"]}
    bins: dict[str | None, set[int]] = defaultdict(set)
    for group in groups:
        used = {b for name in ("margins", "wrong", "leads") for b, _ in group.get(name, [])}
        bins[group["class"]] |= used
        bins[None] |= used
    voters = {(voter["weight"], voter["mass"]) for voter in support}
    longest = max((digits(weight) for weight, _ in voters), default=0)
    yield len(support) * (20 + longest**2 // 10_000) + 100 * len(voters)
    for line in certificate["ledger"]:
        witness, name = line["witness"], line["class"]
        numbers = [line["bound"], line["delta"], model["slack"], witness.get("margin", "")]
        n, length = abs(witness.get("draws", 0)), sum(map(digits, numbers))
        terms = math.isqrt(abs(rows.get(name, 0))) + math.isqrt(n)
        yield 800 + length**2 // 5000 + terms * (3 + length // 100) + 2 * len(bins[name])
    for theorem, rule in RULES.items():
        lines = [line for line in certificate["ledger"] if line["theorem"] == theorem]
        yield from rule.work(lines, bins, voters, longest)
