"""The work of checking the arithmetic, estimated before any of it is done."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate

from .basics import Json, TooCostly, kind_of
from .rules import RULES

MAX_STEPS = 10**8  # a step is about a microsecond


def digits(number: str) -> int:
    return len(number) + abs(int(number.partition("e")[2] or 0))


def common_digits(numbers: Sequence[str]) -> int:
    """The length of their sum. Unlike powers of ten, other denominators multiply."""
    denominators = {number.partition("/")[2] for number in numbers}
    return max(map(digits, numbers), default=0) + sum(map(len, denominators))


def study_steps(certificate: Json) -> Iterator[int]:
    study, ledger = certificate["study"], certificate["ledger"]
    candidates = study.get("candidates", {})
    prior, shares = candidates.get("prior", []), [claim["share"] for claim in study["claims"]]
    loose = [*candidates.get("thresholds", [])]  # numbers that are never added up
    loose += [r[side] for r in certificate["claims"] for side in ("lower", "upper") if side in r]
    for claim in study["claims"]:
        loose += [claim[key] for key in ("at_least", "at_most", "prevalence") if key in claim]
        loose += claim.get("range", [])
        loose += [cost for row in claim.get("costs", {}).values() for cost in row.values()]
    longest = max(map(digits, [study["delta"], *loose, *prior]))
    for numbers in (prior, shares):
        yield len(numbers) * (20 + common_digits(numbers) ** 2 // 5000)
    yield len(loose) * (20 + longest**2 // 5000)
    shared = longest + common_digits(shares) + common_digits([line["bound"] for line in ledger])
    yield from ledger_steps(ledger, shared)


def workflow_steps(certificate: Json) -> Iterator[int]:
    for voter in certificate.get("posterior", {}).get("support", []):
        yield 120 + digits(voter["weight"]) ** 2 // 10_000
    yield from ledger_steps(certificate["ledger"], digits(certificate["delta"]))
    yield from steps(certificate["base"]) if "base" in certificate else ()


def ledger_steps(ledger: list[Json], shared: int) -> Iterator[int]:
    for line in ledger:
        sample, length = line["sample"], sum(digits(line[k]) for k in ("share", "options", "delta"))
        yield 800 + (shared + length) ** 2 // 2000
        yield math.isqrt(abs(sample.get("rows", 0))) * (3 + digits(line["bound"]) // 100)
        bins = len(sample.get("bins", []))
        # A long bound is tried through its two neighbours.
        tries = 1 if digits(line["bound"]) < 30 else 2
        yield tries * (6000 + 50 * bins) if line["theorem"] == "gaffke" else 2 * bins


def steps(certificate: Json) -> Iterator[int]:
    ways = {"votes": vote_steps, "study": study_steps, "workflow": workflow_steps}
    return ways[kind_of(certificate)](certificate)


def require_affordable(certificate: Json) -> None:
    if any(work > MAX_STEPS for work in accumulate(steps(certificate))):
        raise TooCostly(f"checking the certificate is past the limit of {MAX_STEPS:,} steps")


def vote_steps(certificate: Json) -> Iterator[int]:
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
