"""Check a certificate of a classifier's true error. Needs Python 3.11 and nothing else.

    python -I -S verify.py CERTIFICATE [--evidence FILE]... [--model FILE] [--json]

The exit status is 0 for valid, 1 for invalid or undecided, and 2 for a file that cannot be read.

This file follows "Certificate format, version 1" and shares no code with the program that writes
certificates. It never searches, and no float takes part in a decision. Its parts, in order:

1. Form: strict JSON, limits, fields and types.
2. Intervals: decimal arithmetic that rounds outward.
3. Binomial tails and divergences.
4. Theorems: one inequality each.
5. Consistency: the model and its prior, the summary and the ledger.
6. Evidence: digests and summaries, recomputed from the rows.
7. The verdict.
"""

from __future__ import annotations

import argparse
import ast
import csv
import decimal
import io
import json
import math
import os
import re
import shutil
import struct
import sys
import tempfile
import unicodedata
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache, partial
from hashlib import file_digest, sha256
from itertools import accumulate, chain, count
from operator import mul
from pathlib import Path
from typing import IO, Any

Json = dict[str, Any]
File = str | os.PathLike[str]
Row = tuple[Any, Sequence[Any]]  # a label and its votes

G = 2**14
SOFT_TOTAL = 2**30
MAX_BYTES = 64 * 2**20
MAX_MARKS = 5_000_000
MAX_NESTING = 16
MAX_NUMBER_LENGTH = 4000
MAX_ROWS = 10**12
MAX_CLASSES = 2**16
MAX_STEPS = 10**8
HOLDERS = {"predicate": "an in-toto Statement", "certificate": "a saved classifier"}


class Unreadable(ValueError):
    """A file is not a certificate, or not a table. There is no verdict."""


class TooCostly(Unreadable):
    """A certificate would take minutes or more to check."""


class Invalid(Exception):
    """The certificate does not prove its claim."""


class NotVotes(Invalid):
    """A table does not even have the shape of the certificate's votes."""


class Undecided(Exception):
    """The verifier could not tell."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Invalid(reason)


# 1. Form ------------------------------------------------------------------------------------------


def matches(pattern: str, value: object, longest: int = MAX_NUMBER_LENGTH) -> bool:
    return isinstance(value, str) and len(value) <= longest and bool(re.fullmatch(pattern, value))


def is_integer(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 2**53 and value % 1 == 0


EXACT = r"-?(0|[1-9][0-9]*)(/[1-9][0-9]*|(\.[0-9]+)?(e[+-]?[0-9]{1,%d})?)"
EXAMPLES = f'a string such as "0.05", "1.5e-7" or "1/3", of at most {MAX_NUMBER_LENGTH} characters'
NUMBER = f"{EXAMPLES}, and 4 digits in the exponent"
MASS = f"{EXAMPLES}, and 6 digits in the exponent"
INTEGER = "an integer below 2^53, with no exponent"
DIGEST = "64 lower-case hexadecimal digits"
TEXT = "a non-empty string of Unicode characters"
BIN = "a pair of integers [bin, count]"
LEAVES: dict[str | None, Callable[[Any], bool]] = {
    None: lambda x: x is None,
    NUMBER: lambda x: matches(EXACT % 4, x),
    MASS: lambda x: matches(EXACT % 6, x),
    INTEGER: is_integer,
    DIGEST: lambda x: matches("[0-9a-f]{64}", x),
    TEXT: lambda x: matches(r"[^\ud800-\udfff]+", x, MAX_BYTES),
    BIN: lambda x: type(x) is list and len(x) == 2 and is_integer(x[0]) and is_integer(x[1]),
}


def certificate_shape() -> Json:
    """A shape is a leaf, a set of strings, [item], (leaf, another shape) or a dict of fields.

    A field that ends in "?" may be absent; part 5 says when.
    """
    tests: Json = {"at?": [INTEGER], "raw?": TEXT, "in?": [INTEGER]}
    nodes = [(INTEGER, {"feature": INTEGER, "missing": {"left", "right"}, **tests})]
    tree: Json = {"reading": {"float32", "float64", "float64-flush"}, "nodes": nodes}
    tree |= {"class?": INTEGER, "precision?": INTEGER}
    source: Json = {"library": TEXT, "version": TEXT, "type": TEXT, "weights": {"own", "new"}}
    source |= {"classes?": [TEXT], "digest?": DIGEST, "file?": DIGEST}
    model: Json = {"kind": {"vote", "posterior"}, "origin": {"given", "reweighted"}}
    model |= {"slack": NUMBER, "digest": DIGEST, "range?": NUMBER, "kl?": NUMBER, "source?": source}
    model |= {"voters?": INTEGER, "prior?": {"uniform", "given", "code"}, "features?": INTEGER}
    model |= {"support?": [{"voter": INTEGER, "weight": NUMBER, "mass": MASS, "tree?": tree}]}
    group: Json = {"class": (None, TEXT), "rows": INTEGER, "errors": INTEGER, "margins": [BIN]}
    group |= {"wrong?": [BIN], "leads?": [BIN]}
    evidence: Json = {"kind": {"hard", "soft", "binary64", "rational"}, "classes": [TEXT]}
    evidence |= {"rows": INTEGER, "digests": [DIGEST], "groups?": [group]}
    evidence |= {"out_of_bag?": {name: {"rows": INTEGER, "loss": NUMBER} for name in MOMENT}}
    witness: Json = {"draws?": INTEGER, "threshold?": INTEGER, "margin?": NUMBER}
    witness |= {"prior?": {"product", "urn", "support"}, "strength?": (None, INTEGER)}
    line: Json = {"class": (None, TEXT), "side": {"upper", "lower"}, "theorem": set(THEOREMS)}
    line |= {"share": NUMBER, "options": NUMBER, "delta": NUMBER, "bound": NUMBER}
    claim: Json = {"quantity": {"true-error"}, "delta": NUMBER, "upper": NUMBER, "lower?": NUMBER}
    claim |= {"per_class?": [{"class": TEXT, "upper": NUMBER, "lower?": NUMBER}]}
    return {
        "format": TEXT,
        "version": INTEGER,
        "theorem": {*THEOREMS, "out-of-bag"},
        "claim": claim,
        "assumptions": {"seen_by": {"nobody", "weights", "model"}, "draws?": INTEGER},
        "model": model,
        "evidence": evidence,
        "ledger": [{**line, "witness": witness}],
    }


def shaped(value: Any, shape: Any, place: str) -> Any:
    """The value, if it has the shape. Protocol Buffers write 1.0, which becomes 1."""

    def expect(condition: bool, what: str) -> None:
        if not condition:
            raise Unreadable(f"{place.lstrip('.') or 'the top level'} must {what}")

    if isinstance(shape, str):
        expect(LEAVES[shape](value), f"be {shape}")
        return int(value) if shape == INTEGER else [*map(int, value)] if shape == BIN else value
    if isinstance(shape, set):
        expect(isinstance(value, str) and value in shape, f"be one of {', '.join(sorted(shape))}")
        return value
    if isinstance(shape, tuple):
        if value is None and shape[0] is None:
            return None
        return shaped(value, shape[0] if LEAVES[shape[0]](value) else shape[1], place)
    if isinstance(shape, list):
        expect(isinstance(value, list), "be a list")
        if shape == [BIN] and are_plain_bins(value):
            return value
        return [shaped(item, shape[0], f"{place}[{index}]") for index, item in enumerate(value)]
    expect(isinstance(value, dict), "be an object")
    fields, copy = {name.rstrip("?"): inner for name, inner in shape.items()}, {}
    for name in value:
        expect(name in fields, f"not have the unknown field {name!r:.60}")
        copy[name] = shaped(value[name], fields[name], f"{place}.{name}")
    for name in shape:
        expect(name.endswith("?") or name in value, f"have the field {name!r}")
    return copy


def are_plain_bins(pairs: list[Any]) -> bool:
    """A short cut, since a certificate may have a million bins."""
    if set(map(type, pairs)) != {list} or set(map(len, pairs)) != {2}:
        return False
    numbers = list(chain.from_iterable(pairs))
    return set(map(type, numbers)) == {int} and max(map(abs, numbers)) < 2**53


def unique_keys(pairs: list[tuple[str, Any]]) -> Json:
    if len(fields := dict(pairs)) < len(pairs):
        repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise Unreadable(f"an object has the duplicate key {repeated!r:.60}")
    return fields


def parse_json(data: bytes) -> Any:
    """Fractions, exponents and long integers come out as infinity, which no shape admits."""
    if len(data) > MAX_BYTES:
        raise Unreadable(f"it is larger than the limit of {MAX_BYTES >> 20} MiB")
    if sum(map(data.count, b'[]{},"')) > MAX_MARKS:
        raise Unreadable(f"it is past the limit of {MAX_MARKS} brackets, commas and quotes")
    brackets = re.sub(rb'"(?:[^"\\]++|\\.)*+"?|[^][{}"]++', b"", data)
    if any(depth > MAX_NESTING for depth in accumulate(1 if b in b"[{" else -1 for b in brackets)):
        raise Unreadable(f"it is nested deeper than the limit of {MAX_NESTING} levels")
    try:
        return json.loads(
            data.decode("utf-8-sig"),
            object_pairs_hook=unique_keys,
            parse_float=lambda text: float(text) if matches(r"-?[0-9]+\.0+", text) else math.inf,
            parse_int=lambda digits: int(digits) if len(digits) < 20 else math.inf,
        )
    except (UnicodeDecodeError, json.JSONDecodeError) as error:
        raise Unreadable(f"it is not complete JSON in UTF-8 ({error})") from None


def read_certificate(source: Any) -> Json:
    """The fields of a path, a dict or an object with `to_dict()`, once their form is checked."""
    is_file = isinstance(source, str | os.PathLike)
    try:
        if is_file:
            with Path(source).open("rb") as stream:
                document = parse_json(stream.read(MAX_BYTES + 1))
        else:
            document = source.to_dict() if hasattr(source, "to_dict") else source
        for key, holder in HOLDERS.items():
            if isinstance(document, dict) and key in document:
                raise Unreadable(f"it is {holder}; save its {key} as a file")
        if not isinstance(document, dict) or document.get("format") != "certified-certificate":
            raise Unreadable('it is not an object whose format is "certified-certificate"')
        if (version := shaped(document.get("version"), INTEGER, "version")) != 1:
            hint = "; use a newer verifier" if version > 1 else ""
            raise Unreadable(f"it has version {version}, and only version 1 is known here{hint}")
        certificate: Json = shaped(document, certificate_shape(), "")
        evidence = certificate["evidence"]
        if evidence["rows"] > MAX_ROWS or len(evidence["classes"]) > MAX_CLASSES:
            raise Unreadable(f"it is past the limits of {MAX_ROWS} rows and {MAX_CLASSES} classes")
    except OSError as error:
        raise Unreadable(f"cannot read {source!s:.300}: {error.strerror}") from None
    except ValueError as error:
        raise Unreadable(f"{source if is_file else 'this'} is not a certificate: {error}") from None
    return certificate


def steps(certificate: Json) -> Iterator[int]:
    """The work of checking the arithmetic, piece by piece. A step is about a microsecond."""

    def digits(number: str) -> int:
        return len(number) + abs(int(number.partition("e")[2] or 0))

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
    known: dict[tuple[Any, ...], set[int]] = defaultdict(set)
    urns, masses = set(), {mass for _, mass in voters}
    for line in certificate["ledger"]:
        witness, name = line["witness"], line["class"]
        numbers = [line["bound"], line["delta"], model["slack"], witness.get("margin", "")]
        n, length = abs(witness.get("draws", 0)), sum(map(digits, numbers))
        terms = math.isqrt(abs(rows.get(name, 0))) + math.isqrt(n)
        yield 800 + length**2 // 5000 + terms * (3 + length // 100) + 2 * len(bins[name])
        if line["theorem"] != "sharp":
            continue
        seen = known[n, witness.get("threshold"), line["side"]]
        # Hoeffding's bound settles all but a window of the bins.
        fresh = min(len(bins[name] - seen), 24 * G // math.isqrt(n + 1))
        yield fresh * (50 + 2 * math.isqrt(n))
        seen |= bins[name]
        if (strength := witness.get("strength")) and (
            n,
            witness.get("prior"),
            strength,
        ) not in urns:
            urns.add((n, witness.get("prior"), strength))
            yield 800 * len(masses) + len(voters) * (300 + longest**2 // 2000)
            yield (100 + longest) * math.isqrt(n * len(voters))


def canonical(value: Json) -> bytes:
    """RFC 8785, for values with ASCII keys and no floats."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


# 2. Intervals -------------------------------------------------------------------------------------

TRAPS = [decimal.InvalidOperation, decimal.DivisionByZero, decimal.Overflow]
DOWN, UP = (
    decimal.Context(40, rounding, decimal.MIN_EMIN, decimal.MAX_EMAX, clamp=0, traps=TRAPS)
    for rounding in (decimal.ROUND_FLOOR, decimal.ROUND_CEILING)
)


@dataclass(frozen=True, slots=True)
class Interval:
    """Two decimals with the exact value between them."""

    low: Decimal
    high: Decimal

    def __add__(self, other: Real) -> Interval:
        other = enclose(other)
        return Interval(DOWN.add(self.low, other.low), UP.add(self.high, other.high))

    def __sub__(self, other: Real) -> Interval:
        other = enclose(other)
        return Interval(DOWN.subtract(self.low, other.high), UP.subtract(self.high, other.low))

    def __mul__(self, other: Real) -> Interval:
        other = enclose(other)
        if self.low >= 0 <= other.low:
            return Interval(DOWN.multiply(self.low, other.low), UP.multiply(self.high, other.high))
        ends = [(a, b) for a in (self.low, self.high) for b in (other.low, other.high)]
        low = min(DOWN.multiply(a, b) for a, b in ends)
        return Interval(low, max(UP.multiply(a, b) for a, b in ends))

    def __truediv__(self, other: Real) -> Interval:
        other = enclose(other)
        if other.low <= 0:
            raise ArithmeticError("a divisor is not known to be positive")
        return self * Interval(DOWN.divide(1, other.high), UP.divide(1, other.low))


Real = Interval | Fraction | Decimal | int


def enclose(x: Real) -> Interval:
    if isinstance(x, Interval):
        return x
    if isinstance(x, (Decimal, int)):
        return Interval(Decimal(x), Decimal(x))
    return Interval(DOWN.divide(x.numerator, x.denominator), UP.divide(x.numerator, x.denominator))


def between(low: Real, high: Real) -> Interval:
    return Interval(enclose(low).low, enclose(high).high)


def total(terms: Iterable[Real]) -> Interval:
    return sum(map(enclose, terms), enclose(0))


# Decimal's ln and exp are correctly rounded to nearest in every mode, so each end steps outward.
@lru_cache(maxsize=1024)
def ln(x: Real) -> Interval:
    x = enclose(x)
    low = DOWN.ln(x.low)
    # ln is concave, so its tangent at the lower end stays above it.
    rise = UP.divide(UP.subtract(x.high, x.low), x.low)
    return Interval(DOWN.next_minus(low), UP.add(UP.next_plus(low), rise))


def exp(x: Real) -> Interval:
    x = enclose(x)
    return Interval(DOWN.next_minus(DOWN.exp(x.low)), UP.next_plus(UP.exp(x.high)))


def sqrt(x: Real) -> Interval:
    return exp(ln(x) / 2)


def power(base: Fraction, exponent: int) -> Interval:
    """For a base that is not negative."""
    x, low, high = enclose(base), Decimal(1), Decimal(1)
    for bit in f"{exponent:b}":
        low, high = DOWN.multiply(low, low), UP.multiply(high, high)
        if bit == "1":
            low, high = DOWN.multiply(low, x.low), UP.multiply(high, x.high)
    return Interval(low, high)


# 3. Binomial tails and divergences ----------------------------------------------------------------

# B_2k / (2k(2k − 1)) for k = 1, …, 7: the coefficients of Stirling's series.
STIRLING = ["1/12", "-1/360", "1/1260", "-1/1680", "1/1188", "-691/360360", "1/156"]
LOG_BITS = 128


@lru_cache(maxsize=1024)
def log_gamma(x: Interval) -> Interval:
    """ln Γ(x) − ln √(2π) for x > 0. Only differences are used, so the constant cancels."""
    shift = max(0, 64 - int(x.low))
    y = x + shift
    # For real y > 0 the remainder lies between 0 and the first term left out.
    series = between(Fraction(-3617, 122400), 0)
    for coefficient in reversed(STIRLING):
        series = series / (y * y) + Fraction(coefficient)
    rising = math.prod((x + i for i in range(shift)), start=enclose(1))
    return (y - Fraction(1, 2)) * ln(y) - y + series / y - ln(rising)


def log_rising(a: Real, n: int) -> Interval:
    """L(a, n) = ln(a(a + 1)…(a + n − 1)). In particular L(1, n) = ln n!."""
    return log_gamma(enclose(a) + n) - log_gamma(enclose(a))


def falling_terms(n: int, top: int, drop: int, bottom: int, rise: int) -> Iterator[int]:
    """r₁, r₁r₂, … in units of 1/unit(n), for rᵢ₊₁ = (top − i·drop)/(bottom + i·rise).

    The ratios must lie in [0, 1] and reach 0 after at most n terms. Each step then loses less than
    one unit, so every term is short by less than n units, and so is each term after we stop.
    """
    term = unit(n)
    while term := term * top // bottom:
        yield term
        top -= drop
        bottom += rise


def unit(n: int) -> int:
    return (n * n) << 72


def one_plus_sum(n: int, terms: Iterable[int]) -> Interval:
    """1 plus the exact sum of the series that `falling_terms` rounds down."""
    low = unit(n) + sum(terms)
    return between(low, low + n * n) / unit(n)


def masses_below(k: int, n: int, p: Fraction) -> Iterator[int]:
    """Binomial(n, p)'s masses at k − 1, k − 2, …, relative to that at k ≤ (n + 1)p."""
    if k == 0:
        return iter(())
    right, wrong = p.numerator, p.denominator - p.numerator
    return falling_terms(n, k * wrong, wrong, (n - k + 1) * right, right)


@lru_cache(maxsize=256)
def choose(n: int, k: int) -> Interval:
    return exp(log_rising(n - k + 1, k) - log_rising(1, k))


def cdf(j: int, n: int, p: Fraction) -> Interval:
    """F(j; n, p). The smaller tail is summed, from its largest term."""
    if j >= n or p == 0:
        return enclose(1)
    if p == 1:
        return enclose(0)
    if j > (n + 1) * p:
        return enclose(1) - cdf(n - j - 1, n, 1 - p)
    mass = choose(n, j) * power(p, j) * power(1 - p, n - j)
    return mass * one_plus_sum(n, masses_below(j, n, p))


NEGLIGIBLE = between(0, exp(-70))


@lru_cache(maxsize=2**18)
def bin_loss(j: int, n: int, b: int) -> Interval:
    """F(j; n, (1 + b/G)/2). Far from j, Hoeffding's bound exp(−2(np − j)²/n) is enough."""
    distance = n * (G + b) - 2 * G * j  # 2G(np − j)
    if distance**2 >= 140 * n * G * G:
        return NEGLIGIBLE if distance > 0 else enclose(1) - NEGLIGIBLE
    return cdf(j, n, Fraction(G + b, 2 * G))


@lru_cache(maxsize=256)
def xi(m: int) -> Interval:
    return one_plus_sum(m, falling_terms(m, m, 1, m, 0))


def kl_beyond(q: Real, p: Real) -> Interval:
    """kl(q‖p) if q < p < 1, else 0 or infinity. It reaches c > 0 just if p ≥ kl⁺(q, c)."""

    def at(q: Decimal, p: Decimal) -> Interval:
        if p >= 1 or p <= q:
            return enclose(Decimal("Infinity" if p >= 1 else 0))
        rest = enclose(1) - q
        return rest * ln(rest / (enclose(1) - p)) + (ln(enclose(q) / p) * q if q else 0)

    # It rises with p and falls with q, and q is not negative.
    q, p = enclose(q), enclose(p)
    return between(at(q.high, p.low), at(max(q.low, Decimal(0)), p.high))


@lru_cache(maxsize=2**16)
def log_step(x: int) -> int:
    """ln(1 + 1/x) = 2(y + y³/3 + y⁵/5 + …) for y = 1/(2x + 1) ≤ 1/3, in units of 2^−LOG_BITS."""
    y = (1 << 2 * LOG_BITS) // (2 * x + (1 << LOG_BITS))
    term, square, odd, result = 2 * y, y * y >> LOG_BITS, 1, 0
    while term:
        result += term // odd
        term, odd = term * square >> LOG_BITS, odd + 2
    return result


@lru_cache(maxsize=1024)
def mean_log_rising(a: Interval, n: int, q: Fraction) -> Interval:
    """E L(a, k) for k ~ Binomial(n, q): the tangent at the mode, plus the mean excess over it."""
    mode, one = min(n, math.floor((n + 1) * q)), 1 << LOG_BITS
    tangent = log_rising(a, mode) + ln(a + mode) * (n * q - mode)
    above, below = list(masses_below(n - mode, n, 1 - q)), list(masses_below(mode, n, q))
    start, first = int((a * one).low), int((ln((a + 1) / a) * one).low)

    def excesses(ks: Iterable[int]) -> Iterator[int]:
        """The second differences of L are ln(1 + 1/(a + k)), so two running sums undo them."""
        return accumulate(accumulate(log_step(start + k * one) if k else first for k in ks))

    weighted = sum(map(mul, above, chain([0], excesses(count(mode)))))
    weighted += sum(map(mul, below, excesses(count(mode - 1, -1))))
    # Each side's masses are short by less than n² units in all, and no excess is above `largest`.
    largest = ln((a + n) / a) * n
    excess = enclose(weighted) / one + between(0, largest * (2 * n * n))
    mass = unit(n) + sum(above) + sum(below)
    # Each second difference is off by far less than 2³⁰ units, and an excess holds at most n².
    error = Fraction(n * n << 30, one)
    return tangent + excess / between(mass, mass + 2 * n * n) + between(-error, error)


# 4. Theorems --------------------------------------------------------------------------------------
# Each returns a surplus: a quantity that is at least 0 just if the entry's bound B < 1 is valid.


@dataclass
class Summary:
    """The counts of one group, or of all rows."""

    rows: int = 0
    errors: int = 0
    margins: Counter[int] = field(default_factory=Counter)
    wrong: Counter[int] = field(default_factory=Counter)
    leads: Counter[int] = field(default_factory=Counter)


@dataclass
class OutOfBag(Summary):
    loss: Fraction = Fraction(1)


@dataclass(frozen=True)
class Model:
    slack: Fraction
    voters: int
    kl: Interval
    support: Counter[tuple[Fraction, Interval]]  # how many voters have each (Q_h, P_h)
    divergences: dict[tuple[int, str, int], Interval] = field(default_factory=dict)  # found so far


@dataclass(frozen=True)
class Entry:
    """One line of the ledger, as an upper bound."""

    bound: Fraction
    delta: Fraction
    witness: Json
    sample: Summary
    model: Model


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


def moment(e: Entry, order: int) -> Interval:
    wrong = sum(rows * (G - b) ** order for b, rows in e.sample.margins.items())
    mean = Fraction(wrong, e.sample.rows * (2 * G) ** order)
    q = e.sample.loss if isinstance(e.sample, OutOfBag) else mean
    return pac_bayes(e, q, e.bound * ((1 - e.model.slack) / 2) ** order, e.model.kl * order)


HOLD_OUT = {"binomial": binomial, "chernoff": chernoff, "hoeffding": hoeffding}
WITH_THRESHOLD = {"averaging-binomial": averaging_binomial, "averaging-fixed": averaging_binomial}
MARGIN = {"schapire": schapire, "averaging-sqrt": averaging_sqrt, "averaging": averaging}
MARGIN |= WITH_THRESHOLD
MOMENT = {"first-order": partial(moment, order=1), "tandem": partial(moment, order=2)}
THEOREMS: dict[str, Callable[[Entry], Interval]] = {**HOLD_OUT, **MARGIN, **MOMENT, "sharp": sharp}
PRIORS = [("product", None), *(("urn", 4**i) for i in range(7))]
PRIORS += [("support", 2**i) for i in range(4)]


# 5. Consistency -----------------------------------------------------------------------------------


Samples = dict[str | None, Summary]
# What a line of the ledger must pay for: class, side, theorem, share, the claimed bound, the rows.
Event = tuple[str | None, str, str, Fraction, Fraction, Summary]


def require_fields(holder: Json, place: str, **wanted: bool) -> None:
    for name, needed in wanted.items():
        require((name in holder) == needed, f"{place} must {'' if needed else 'not '}have {name}")


def rises(values: Sequence[Any]) -> bool:
    return list(values) == sorted(set(values))


def check_theorem_applies(certificate: Json) -> None:
    theorem, claim = certificate["theorem"], certificate["claim"]
    model, evidence = certificate["model"], certificate["evidence"]
    seen_by, exact = certificate["assumptions"]["seen_by"], Fraction(model["slack"]) == 0
    uniform, given = model.get("prior") == "uniform", model["origin"] == "given"
    bagged = theorem == "out-of-bag"
    require_fields(certificate["assumptions"], "assumptions", draws=theorem == "averaging-fixed")
    require_fields(evidence, "evidence", groups=not bagged, out_of_bag=bagged)
    require(seen_by == "nobody" or theorem not in HOLD_OUT, f"{theorem} needs rows seen by nobody")
    require(seen_by != "nobody" or given, "fitted weights have seen the rows")
    require(exact or theorem not in MARGIN, f"{theorem} allows no slack")
    require(uniform or theorem != "schapire", "schapire needs a vote with the uniform prior")
    if bagged:
        require(seen_by == "model" and uniform and given, "out-of-bag does not fit this model")
        require(evidence["kind"] == "soft", "out-of-bag needs soft evidence")
        require(len(evidence["digests"]) == 1, "out-of-bag allows no shards")
        require_fields(claim, "an out-of-bag claim", per_class=False)
    elif seen_by == "model":
        require(not uniform, "a uniform prior does not cover voters that were grown on the rows")
    if "lower" in claim:
        fits = {"binomial": exact, "sharp": len(evidence["classes"]) == 2}.get(theorem)
        require(fits, "a lower bound needs binomial without slack, or sharp with two classes")
        require("kl" not in model or "source" not in model, "a linear model has no lower bound")


def witness_options(certificate: Json, witness: Json) -> int:
    """Check that the witness is on the theorem's menu, and return the price of choosing it."""
    theorem = certificate["theorem"]
    is_sharp, is_margin = theorem == "sharp", theorem in MARGIN
    require_fields(witness, "the witness", prior=is_sharp, strength=is_sharp, margin=is_margin)
    require_fields(witness, "the witness", draws=is_sharp or is_margin)
    require_fields(witness, "the witness", threshold=is_sharp or theorem in WITH_THRESHOLD)
    n, j, off = witness.get("draws", 1), witness.get("threshold", 0), "the witness is off the menu:"
    if is_sharp:
        require(n in [2**i for i in range(19)], f"{off} draws")
        thresholds = [min(n - 1, (2 * (n - 1) + math.isqrt(i * i * n)) // 4) for i in range(6)]
        require(j in thresholds, f"{off} threshold")
        priors = PRIORS if "support" in certificate["model"] else PRIORS[:1]
        require((witness["prior"], witness["strength"]) in priors, f"{off} prior and strength")
        return 19 * len(thresholds) * len(PRIORS)
    if is_margin:
        require(1 <= n <= 2**20 and 0 <= j <= n, f"{off} draws and threshold")
        require(0 < Fraction(witness["margin"]) <= 1, f"{off} margin")
        require(certificate["assumptions"].get("draws", n) == n, f"{off} draws is not as declared")
        return int(n + 1 if theorem == "averaging-fixed" else n * (n + 1) ** 2)
    return 1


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
        if coded:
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
    columns = [voter["voter"] for voter in model["support"]]
    require(columns and rises([-1, *columns, model["voters"]]), "the support's columns are wrong")
    weights = [Fraction(voter["weight"]) for voter in model["support"]]
    require(all(w > 0 and w.denominator == 1 for w in weights), "a weight is no positive integer")
    whole, masses = sum(weights), check_prior(model, evidence)
    support = Counter((weight / whole, mass) for weight, mass in zip(weights, masses, strict=True))
    kl = total(ln(enclose(q) / p) * (q * times) for (q, p), times in support.items())
    return Model(slack, model["voters"], kl, support)


def check_group(group: Json, classes: int, slack: Fraction, place: str) -> Summary:
    def histogram(name: str) -> Counter[int]:
        pairs = group.get(name, [])
        require(rises([-G - 1, *(b for b, _ in pairs), G + 1]), f"{place}.{name} has a wrong bin")
        require(all(rows > 0 for _, rows in pairs), f"{place}.{name} has a count below 1")
        return Counter(dict(pairs))

    require_fields(group, place, wrong=classes > 2, leads=classes > 2)
    s = Summary(group["rows"], group["errors"], *map(histogram, ("margins", "wrong", "leads")))
    require(s.margins.total() == s.rows > 0, f"{place}.margins does not account for its rows")
    edge = math.floor(G * slack)
    if classes <= 2:
        surely = sum(rows for b, rows in s.margins.items() if b < edge)
        fits = surely <= s.errors <= surely + s.margins[edge]
    else:
        fits = s.wrong.total() == s.errors and s.wrong <= s.margins
        fits &= s.leads.total() == (classes - 1) * (s.rows - s.errors)
        fits &= max(s.wrong, default=edge) <= edge <= min(s.leads, default=edge)
    require(fits, f"the histograms of {place} do not fit its errors")
    return s


def check_summaries(certificate: Json, slack: Fraction) -> Samples:
    """The summary of all rows, under None, and then that of each class."""
    evidence = certificate["evidence"]
    classes, names = evidence["classes"], [group["class"] for group in evidence["groups"]]
    labels = set(names)
    wanted = [c for c in classes if c in labels] if "per_class" in certificate["claim"] else [None]
    require(names and names == wanted, "the groups do not fit the claim and the classes")
    whole, groups = Summary(), {}
    for index, group in enumerate(evidence["groups"]):
        part = check_group(group, len(classes), slack, f"evidence.groups[{index}]")
        groups[group["class"]] = part
        whole.rows, whole.errors = whole.rows + part.rows, whole.errors + part.errors
        for name in ("margins", "wrong", "leads"):
            getattr(whole, name).update(getattr(part, name))
    require(whole.rows == evidence["rows"], "the groups do not account for evidence.rows")
    return {None: whole, **groups}


def mirrored(sample: Summary) -> Summary:
    """The rows with right and wrong exchanged. An upper bound for them is a lower one for us."""
    margins: Counter[int] = Counter()
    for b, rows in sample.margins.items():
        margins[max(-G, -b - 1)] += rows
    return Summary(sample.rows, sample.rows - sample.errors, margins)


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
    for theorem, line in zip(MOMENT, ledger, strict=True):
        part = evidence["out_of_bag"][theorem]
        sample = OutOfBag(part["rows"], loss=Fraction(part["loss"]))
        require(0 < sample.rows <= most and 0 <= sample.loss <= 1, "out_of_bag is out of range")
        claimed = Fraction(certificate["claim"]["upper"] if line is best else 1)
        yield None, "upper", theorem, Fraction(1, 2), claimed, sample
        most = sample.rows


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
            surplus = THEOREMS[theorem](Entry(bound, own, line["witness"], sample, model))
            require(surplus.high >= 0, f"the bound of {place} is stronger than {theorem} gives")
            close += [place] if surplus.low < 0 else []
    if close:
        raise Undecided(f"the bound of {close[0]} is too close to the theorem's value to tell")


# 6. Evidence --------------------------------------------------------------------------------------

HEAD = b'{"classes":'  # how canonical evidence begins
WHOLE = r"[+-]?(0|[1-9][0-9]*)(\.[0-9]*)?([eE][+-]?[0-9]{1,3})?"
OUTPUT = r"[+-]?([0-9]+/[0-9]+|([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,4})?)"
MAX_OUTPUT_LENGTH = 2**17
RUN_IT = "Features are checked by running the model, with certified verify --model --evidence"
ROW_NAMES = r"(?i)|Unnamed: [0-9.]+|__\w+__"  # what data frames call an index with no name
NPY_CODES = {"b1": "?", "i1": "b", "u1": "B", "i2": "h", "u2": "H", "i4": "i", "u4": "I"}
NPY_CODES |= {"i8": "q", "u8": "Q", "f2": "e", "f4": "f", "f8": "d"}


def class_name(cell: object) -> str:
    text = str(cell).strip()
    if matches(WHOLE, text) and Fraction(text).denominator == 1:
        return str(Fraction(text))
    return {"true": "1", "false": "0"}.get(text.lower(), text)


def is_plain(cell: object) -> bool:
    """False if another reader might see another value: a decimal comma, a loose accent."""
    text = str(cell).strip()
    return matches('[^",−\ufeff]+', text) and unicodedata.is_normalized("NFC", text)


@contextmanager
def seekable(file: File) -> Iterator[IO[bytes]]:
    with Path(file).open("rb") as stream:
        if stream.seekable():
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            yield copy


def csv_rows(stream: IO[bytes], label: str) -> Iterator[Row]:
    """Only a plain file is read. One that could be read in two ways gets no verdict."""
    text = io.TextIOWrapper(stream, "utf-8-sig", newline="")
    try:
        lines = filter(None, csv.reader(text, skipinitialspace=True, strict=True))
        header = [name.strip() for name in next(lines, [])]
        if header.count(label) != 1:
            raise Unreadable(f"its first line must name one column {label!r}, between commas")
        if any(matches(ROW_NAMES, name) for name in header):
            raise Unreadable("a column has no name, so it may be an index and not a voter")
        column = header.index(label)
        for number, cells in enumerate(lines, 1):
            if len(cells) != len(header):
                raise Unreadable(f"row {number} has {len(cells)} cells, not {len(header)}")
            yield cells.pop(column), cells
    finally:
        if not stream.closed:
            text.detach()


def npy_rows(archive: zipfile.ZipFile, name: str, dimensions: int) -> Iterator[Sequence[Any]]:
    with archive.open(f"{name}.npy") as stream:
        length = int.from_bytes(stream.read(2 if stream.read(8)[6:7] == b"\x01" else 4), "little")
        header = ast.literal_eval(stream.read(min(length, 1000)).decode())
        kind, shape = header["descr"], header["shape"]
        if len(shape) != dimensions or not (kind[1:] in NPY_CODES or kind[1] in "US"):
            raise Unreadable(f"{name} must be {dimensions}-dimensional, of numbers or text")
        rows, width = shape if dimensions == 2 else (shape[0], 1)
        size, order = int(kind[2:]) * (4 if kind[1] == "U" else 1), kind[0].replace("|", "<")
        codec = "utf-8" if kind[1] == "S" else "utf-32-le" if order == "<" else "utf-32-be"
        columns = stream.read() if header["fortran_order"] else b""
        for row in range(rows if width * size else 0):
            starts = range(row * size, len(columns), rows * size)
            data = b"".join(columns[i : i + size] for i in starts) or stream.read(width * size)
            if kind[1:] in NPY_CODES:
                yield struct.unpack(f"{order}{width}{NPY_CODES[kind[1:]]}", data)
            else:
                cells = struct.unpack(f"{size}s" * (len(data) // size or 1), data)
                yield [cell.decode(codec).rstrip("\0") for cell in cells]


def npz_rows(stream: IO[bytes], label: str) -> Iterator[Row]:
    with zipfile.ZipFile(stream) as archive:
        named = label != "label" and f"{label}.npy" in archive.namelist()
        labels = (cells[0] for cells in npy_rows(archive, label if named else "labels", 1))
        yield from zip(labels, npy_rows(archive, "votes", 2), strict=True)


@dataclass(frozen=True)
class Layout:
    """The head of canonical evidence, which fixes how its rows are written."""

    classes: list[str]
    kind: str
    voters: int

    def head(self) -> bytes:
        return canonical(asdict(self)) + b"\n"

    def codes(self) -> tuple[str, str]:
        """The `struct` formats of a label and of a row's votes."""
        index = "B" if len(self.classes) <= 256 else "H"
        cells = self.voters * (len(self.classes) if self.kind == "soft" else 1)
        return f"<{index}", f"<{cells}" + {"hard": index, "soft": "I"}.get(self.kind, "d")

    def encode(self, label: int, votes: Sequence[Any]) -> bytes:
        label_code, votes_code = self.codes()
        if self.kind != "rational":
            return struct.pack(label_code, label) + struct.pack(votes_code, *votes)
        # Decimal prints an integer of any length, and int does not.
        lines = "".join(f"{Decimal(x.numerator)}/{Decimal(x.denominator)}\n" for x in votes)
        return struct.pack(label_code, label) + lines.encode()

    def decode(self, stream: IO[bytes]) -> Iterator[Row]:
        """Rows with classes by name, since a hard shard may list fewer than the certificate."""
        label_code, votes_code = self.codes()

        def name(index: int) -> str:
            require(index < len(self.classes), f"the index {index} is not a class")
            return self.classes[index]

        while label := stream.read(struct.calcsize(label_code)):
            votes: Sequence[Any]
            if self.kind == "rational":
                votes = [stream.readline(MAX_OUTPUT_LENGTH).decode() for _ in range(self.voters)]
            else:
                votes = struct.unpack(votes_code, stream.read(struct.calcsize(votes_code)))
            votes = list(map(name, votes)) if self.kind == "hard" else votes
            yield name(*struct.unpack(label_code, label)), votes

    def output(self, cell: Any) -> float | Fraction:
        if isinstance(cell, str):
            if not matches(OUTPUT, cell.strip(), MAX_OUTPUT_LENGTH):
                raise Unreadable(f"{cell!r:.60} is not a number")
            if self.kind == "rational" or "/" in cell:
                above, _, below = cell.partition("/")
                cell = Fraction(Decimal(above)) / int(Decimal(below or 1))
        return Fraction(cell) if self.kind == "rational" else float(cell) + 0.0  # −0 becomes +0

    def cells(self, stream: IO[bytes], label: str) -> Iterator[Row]:
        """The rows of canonical evidence, an NPZ file or a CSV file."""
        stream.seek(0)
        start = stream.read(len(HEAD))
        stream.seek(0)
        if start.startswith(HEAD):
            own = Layout(**parse_json(stream.readline(MAX_BYTES)))
            wanted = replace(self, classes=own.classes) if self.kind == "hard" else self
            require(own == wanted, "it has other classes, voters or kind of votes")
            return own.decode(stream)
        if self.kind == "soft":
            raise NotVotes("soft votes can be read only as canonical evidence")
        return npz_rows(stream, label) if start.startswith(b"PK\3\4") else csv_rows(stream, label)

    def rows(self, stream: IO[bytes], label: str) -> Iterator[Row]:
        """The file's rows, with classes as indices and outputs as exact numbers."""
        indices = {name: index for index, name in enumerate(self.classes)}

        @lru_cache(maxsize=MAX_CLASSES)
        def index(cell: object) -> int:
            if class_name(cell) not in indices:
                problem = NotVotes if is_plain(cell) else Unreadable
                raise problem(f"{cell!r:.60} is not a class of the certificate")
            return indices[class_name(cell)]

        readers: dict[str, Callable[[Any], Any]] = {"hard": index, "soft": int}
        width = self.voters * (len(self.classes) if self.kind == "soft" else 1)
        for number, (cell, cells) in enumerate(self.cells(stream, label), 1):
            if len(cells) != width:
                raise NotVotes(f"it has {len(cells)} voters, not {self.voters}")
            try:
                yield index(cell), list(map(readers.get(self.kind, self.output), cells))
            except (Invalid, Unreadable) as error:
                raise type(error)(f"in row {number}, {error}") from None


def row_weigher(layout: Layout, model: Json) -> Callable[[Sequence[Any]], list[int]]:
    """A function from a row's votes to whole numbers in proportion to its W_c."""
    support = model.get("support", [{"voter": 0, "weight": "1"}])
    voters = [(voter["voter"], int(Fraction(voter["weight"]))) for voter in support]
    size, whole = len(layout.classes), sum(weight for _, weight in voters)
    limit = Fraction(model.get("range", 1))

    def hard(votes: Sequence[int]) -> list[int]:
        weights = [0] * size
        for h, weight in voters:
            weights[votes[h]] += weight
        return weights

    def soft(votes: Sequence[int]) -> list[int]:
        sums = {sum(votes[i : i + size]) for i in range(0, len(votes), size)}
        require(sums == {SOFT_TOTAL}, "a soft vote does not add up to 1")
        return [sum(weight * votes[h * size + c] for h, weight in voters) for c in range(size)]

    def real(votes: Sequence[Any]) -> list[int]:
        ratios = [vote.as_integer_ratio() for vote in votes]
        if max(map(abs, votes)) > limit:
            raise NotVotes("an output is beyond the model's range")
        common = math.lcm(*(ratios[h][1] for h, _ in voters))
        output = sum(weight * ratios[h][0] * (common // ratios[h][1]) for h, weight in voters)
        one, f = whole * common * limit.numerator, output * limit.denominator
        return [one - f, one + f]

    return hard if layout.kind == "hard" else soft if layout.kind == "soft" else real


def count_row(summary: Summary, label: int, weights: list[int], slack: Fraction) -> None:
    whole, own = sum(weights), weights[label]
    leads = [own - weight for c, weight in enumerate(weights) if c != label]
    margin = G * (2 * own - whole) // whole
    errs = min(leads, default=whole) * slack.denominator <= slack.numerator * whole
    summary.rows += 1
    summary.errors += errs
    summary.margins[margin] += 1
    if len(weights) > 2 and errs:
        summary.wrong[margin] += 1
    elif len(weights) > 2:
        summary.leads.update(G * lead // whole for lead in leads)


def shard_digest(
    layout: Layout, stream: IO[bytes], label: str, listed: set[str], tally: Callable[..., None]
) -> str:
    """The listed digest that the shard has. Each of its rows goes to `tally`."""
    digest, used = sha256(layout.head()), set[int]()
    for y, votes in layout.rows(stream, label):
        digest.update(layout.encode(y, votes))
        tally(y, votes)
        if layout.kind == "hard" and len(used) < len(layout.classes):
            used |= {y, *votes}
    if 0 < len(used) < len(layout.classes) and digest.hexdigest() not in listed:
        # The other digest that a hard shard may have: with only the classes that it uses.
        narrow = replace(layout, classes=[layout.classes[c] for c in sorted(used)])
        digest = sha256(narrow.head())
        for row in narrow.rows(stream, label):
            digest.update(narrow.encode(*row))
    require(digest.hexdigest() in listed, "a value, or the order of rows or columns, differs")
    return digest.hexdigest()


def check_evidence(certificate: Json, samples: Samples, files: Sequence[File], label: str) -> None:
    evidence, model = certificate["evidence"], certificate["model"]
    if "groups" not in evidence:
        raise Undecided(f"out-of-bag rows can be checked only from the saved model. {RUN_IT}")
    layout = Layout(evidence["classes"], evidence["kind"], model.get("voters", 1))
    weigh, slack = row_weigher(layout, model), Fraction(model["slack"])
    by_class, listed = "per_class" in certificate["claim"], set(evidence["digests"])
    missing = set(listed)
    found: Samples = defaultdict(Summary)

    def tally(y: int, votes: Sequence[Any]) -> None:
        count_row(found[layout.classes[y] if by_class else None], y, weigh(votes), slack)

    for file in files:
        try:
            with seekable(file) as stream:
                digest = shard_digest(layout, stream, label, listed, tally)
            require(digest in missing, "this shard was given twice")
        except (Invalid, *DAMAGE) as error:
            if isinstance(error, NotVotes) and ("source" in model or "features" in model):
                hint = f". {RUN_IT}" if "source" in model else ""
                raise Undecided(f"{file} does not hold the votes ({error}){hint}") from None
            if isinstance(error, Invalid):
                raise Invalid(f"{file} is not the certificate's evidence: {error}") from None
            raise Unreadable(f"cannot read {file} as a table of votes: {error}") from None
        missing.remove(digest)
    require(not missing, f"{len(missing)} of {len(listed)} shards were not given")
    stated = {group["class"]: samples[group["class"]] for group in evidence["groups"]}
    require(found == stated, "the summary in the certificate does not follow from the evidence")


def check_model_file(model: Json, file: File) -> None:
    try:
        with Path(file).open("rb") as stream:
            digest = file_digest(stream, sha256).hexdigest()
    except OSError as error:
        raise Unreadable(f"cannot read {file}: {error.strerror}") from None
    if "source" not in model:
        raise Undecided(f"the certificate names no saved model to compare {file} with")
    if digest != model["source"].get("file"):
        raise Undecided(f"{file} is not the file that was certified; its content was not compared")


# What the standard library raises on a damaged file.
DAMAGE = (
    *(OSError, EOFError, ValueError, LookupError, TypeError, SyntaxError, ArithmeticError),
    *(RuntimeError, csv.Error, struct.error, zipfile.BadZipFile, zlib.error),
)


# 7. The verdict -----------------------------------------------------------------------------------

SEEN_BY = {
    "nobody": "neither the voters nor their weights used these rows, not even for tuning",
    "weights": "the list of all candidate voters, and the prior that the certificate gives them, "
    "were fixed without these rows",
    "model": "the prior was fixed without these rows, covers every voter that could be grown, and "
    "gives each column the mass of its own voter, which no other column shares",
    "out-of-bag": "each voter used only the rows that it drew, blindly, and nothing was tuned",
}
FROM_SUMMARY = "the claim follows from the certificate's summary and assumptions"
FROM_EVIDENCE = "the claim follows from the evidence and the certificate's assumptions"

# What can be shown beyond the arithmetic. The last two need the model's library, so never here.
SUMMARY = "the summary follows from the evidence"
BYTES = "the saved model has the digest source.file"
CONTENT = "the saved model has the digest, type and classes of source"
RUN = "on the rows, the saved model gives the evidence, the voters, their weights and the slack"


@dataclass(frozen=True)
class Verdict:
    """`checked` and `unchecked` say, in plain sentences, what was shown and what was not."""

    status: str  # "valid", "invalid" or "undecided"
    reason: str
    claim: str
    depth: str  # "arithmetic" or "evidence"
    checked: tuple[str, ...]
    unchecked: tuple[str, ...]
    digest: str  # of the certificate's RFC 8785 form

    @property
    def valid(self) -> bool:
        return self.status == "valid"

    def __bool__(self) -> bool:
        return self.valid

    def to_dict(self) -> Json:
        return {**asdict(self), "checked": list(self.checked), "unchecked": list(self.unchecked)}

    def __str__(self) -> str:
        lines = [f"{self.status}: {self.reason}\n\nClaim: {self.claim}\nDepth: {self.depth}"]
        for title, sentences in (("Checked", self.checked), ("Not checked", self.unchecked)):
            lines += [f"\n{title}:", *(f"- {s}" for s in sentences)] if sentences else []
        return "\n".join(lines)


def printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def claim_sentence(certificate: Json) -> str:
    def span(part: Json) -> str:
        lower = f"at least {part['lower']} and " if "lower" in part else ""
        return f"{lower}at most {part['upper']}"

    claim, subject = certificate["claim"], "the true error"
    if source := certificate["model"].get("source"):
        members = "the reweighted members of " if source["weights"] == "new" else ""
        subject += f" of {members}this {printable(source['type'])}"
    spans = [span(claim), *(f"on {c['class']!r}, {span(c)}" for c in claim.get("per_class", []))]
    return f"With probability at least 1 - {claim['delta']}, {subject} is {'; '.join(spans)}."


def unchecked(certificate: Json, shown: Collection[str]) -> tuple[str, ...]:
    """Each link from the arithmetic to the deployed model that was not `shown`.

    If they are all true, so is the claim.
    """
    links = evidence_links(certificate, shown), model_links(certificate, shown)
    return (*chain(*links), *declarations(certificate))


def evidence_links(certificate: Json, shown: Collection[str]) -> Iterator[str]:
    model = certificate["model"]
    if SUMMARY not in shown:
        yield (
            "That the summary is what the rows give under the certificate's weights and slack: "
            "without the evidence, a consistent forgery of the summary cannot be seen."
        )
    if RUN in shown:
        return
    whose = "the named model, which was not run" if "source" in model else "the deployed model"
    if "kl" in model:
        yield (
            f"That the margins in the evidence are those of the posterior behind {whose}, and are "
            "exact or rounded down."
        )
        yield f"That this posterior's divergence from its prior is at most {model['kl']}."
    else:
        yield f"That the votes in the evidence are those of {whose}."
    if "features" in model:
        yield "That the described trees are the model's voters, and cast these votes."


def model_links(certificate: Json, shown: Collection[str]) -> Iterator[str]:
    model, source = certificate["model"], certificate["model"].get("source", {})
    slack, weights = model["slack"], "the certificate's weights"
    refitted = model["origin"] == "reweighted" or source.get("weights") == "new"
    if source:
        yield "That the named model is the one that is deployed, and predicts each row by itself."
        if CONTENT not in shown:
            yield "That the named model has the type, classes and content digest that are stated."
        elif BYTES not in shown:
            yield (
                "That the given file holds the named model, as any named file does: its bytes "
                "were not matched, and a content digest leaves out code and the order of a dict."
            )
        if names := source.get("classes"):
            first = ", ".join(map(repr, names[:10])) + (" and so on" if names[10:] else "")
            yield f"That the deployed model's outputs stand for {first}, in this order."
    if refitted:
        yield "That the deployed model has the certificate's new weights, and not its own."
    elif RUN not in shown and model.get("voters", 1) > 1:
        yield f"That {weights} are the deployed model's own."
    # The hard vote of one voter is the prediction itself: it has no sum to round, and no ties.
    if certificate["evidence"]["kind"] != "hard" or model.get("voters") != 1:
        if refitted or RUN not in shown:
            rule = "the posterior's average" if "kl" in model else f"the vote under {weights}"
            yield (
                f"That the deployed model predicts by {rule}, with a lead that is always within "
                f"the slack, {slack}, of the exact one."
            )
        if "lower" in certificate["claim"]:
            yield "For the lower bound, that a tie counts as an error of the deployed model."


def declarations(certificate: Json) -> Iterator[str]:
    """What no program can check."""
    model, assumptions, theorem = (certificate[key] for key in ("model", "assumptions", "theorem"))
    yield "That the rows are i.i.d. draws from the distribution that the model will meet."
    meaning = SEEN_BY[theorem if theorem == "out-of-bag" else assumptions["seen_by"]]
    if "kl" in model and assumptions["seen_by"] != "nobody":
        meaning = "the posterior's prior was fixed without these rows"
    yield f"The declaration seen-by {assumptions['seen_by']}: {meaning}."
    yield "That the rows, theorem, delta and kind of claim were not picked after trying several."
    if "features" in model or ("source" in model and assumptions["seen_by"] == "model"):
        yield "That the features, their coding and the classes were chosen without the rows."
    if "range" in model:
        yield f"That the range {model['range']} was fixed beforehand and holds on every input."
        signs = " and ".join(map(repr, certificate["evidence"]["classes"][:2]))
        yield f"That a negative and a positive sum stand for {signs}, in this order."
    if "draws" in assumptions:
        yield "That the number of draws was fixed before the rows were seen."
    if "lower" in certificate["claim"] and theorem == "sharp":
        yield "For the lower bound, that no voter ever names a third class."


def verify(
    source: Any, files: Sequence[File] | None, saved: File | None, label: str, limited: bool = True
) -> Verdict:
    """Check a certificate, and its evidence and saved model if given. May raise Unreadable."""
    certificate, checked, shown = read_certificate(source), [], set()
    if limited and any(work > MAX_STEPS for work in accumulate(steps(certificate))):
        raise TooCostly(f"checking the certificate is past the limit of {MAX_STEPS:,} steps")
    status, reason = "valid", FROM_SUMMARY if files is None else FROM_EVIDENCE
    try:
        check_theorem_applies(certificate)
        evidence = certificate["evidence"]
        model = check_model(certificate["model"], evidence)
        require(evidence["digests"] and rises(evidence["digests"]), "the digests must rise")
        samples = check_summaries(certificate, model.slack) if "groups" in evidence else {}
        events = grouped_events(certificate, samples) if samples else out_of_bag_events(certificate)
        check_ledger(certificate, model, list(events))
        checked.append("The model, its prior and the summary are consistent.")
        checked.append("Every share of delta is the one that the format fixes.")
        checked.append(f"The theorem {certificate['theorem']} applies, and gives every bound.")
        if files is not None:
            check_evidence(certificate, samples, files, label)
            checked.append("The evidence has the stated digests, and the summary follows from it.")
            shown.add(SUMMARY)
        if saved is not None:
            check_model_file(certificate["model"], saved)
            checked.append("The saved model is, byte for byte, the one that is named.")
            shown.add(BYTES)
    except Invalid as error:
        status, reason = "invalid", str(error)
    except Undecided as error:
        status, reason = "undecided", str(error)
    except ArithmeticError:
        status, reason = "undecided", f"the numbers are too extreme for {UP.prec} digits"
    claim, depth = claim_sentence(certificate), "arithmetic" if files is None else "evidence"
    limits, digest = unchecked(certificate, shown), sha256(canonical(certificate)).hexdigest()
    return Verdict(status, f"{reason}.", claim, depth, tuple(checked), limits, digest)


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("certificate")
    parser.add_argument("--evidence", metavar="FILE", nargs="+", action="extend", help="each shard")
    parser.add_argument("--model", metavar="FILE", help="the saved model")
    parser.add_argument("--label", default="label", help="the label column of a CSV file")
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON")
    parser.add_argument("--no-limit", action="store_true", help="however long it takes")
    given = parser.parse_args()
    try:
        files, limited = given.evidence, not given.no_limit
        verdict = verify(given.certificate, files, given.model, given.label, limited)
        text = json.dumps(verdict.to_dict(), indent=2) if given.json else str(verdict)
        # A stream of our own fails here, where Python's would fail while it exits.
        encoding = "utf-8" if given.json else getattr(sys.stdout, "encoding", None)
        with open(1, "w", encoding=encoding, errors="backslashreplace", closefd=False) as output:
            print(text, file=output)
    except (Unreadable, OSError, MemoryError) as error:
        hint = "; --no-limit lifts it" if isinstance(error, TooCostly) else ""
        with suppress(OSError):
            os.write(2, f"error: {str(error) or 'out of memory'}{hint}\n".encode(errors="replace"))
        return 2
    return 0 if verdict.valid else 1


if __name__ == "__main__":
    sys.exit(main())
