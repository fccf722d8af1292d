"""Gaffke's bound, against the exact recurrence and exact failure probabilities."""

import csv
import json
import math
import random
from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from flint import acb, arb
from hypothesis import given, settings
from hypothesis import strategies as st

from certified import bounds
from certified.core.exact.balls import ball, ends
from certified.core.exact.precision import enclose, first_bits, working_precision
from certified.core.inequalities import gaffke, simplex_tail
from certified.core.inequalities.clusters import Cluster
from certified.crosschecking.oracle.opinion import second_opinion
from certified.errors import InputError
from tests.planting import planted

with (Path(__file__).parents[1] / "data" / "gaffke.csv").open() as stream:
    ROWS = list(csv.DictReader(stream))

losses = st.integers(0, 20_000).map(lambda k: Fraction(k, 20_000)) | st.sampled_from(
    [Fraction(0), Fraction(1, 3), Fraction(1, 2), Fraction(1), Fraction(1, 10**9)]
)
samples = st.lists(losses, min_size=1, max_size=25)
DELTAS = [Fraction(x) for x in ("0.05", "0.5", "0.7", "0.999999", "1e-6", "1e-30")]
deltas = st.sampled_from(DELTAS)


def exact_tail(values, bound):
    """P[Σ (xᵢ − B)·Eᵢ > 0], with the added row of 1."""
    below = [bound - x for x in values if x < bound]
    tails, tail = [0] * len(below), 0
    for a in (x - bound for x in (*values, 1) if x > bound):
        tail = 1
        for j, b in enumerate(below):
            tail = tails[j] = (a * tail + b * tails[j]) / (a + b)
    return tail


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["counts"])
def test_the_command_encloses_the_reference(run, row):
    flags = [f"--{name}={row[name]}" for name in ("values", "counts", "delta")]
    result = json.loads(run("bound", "gaffke", *flags, "--digits", 22, "--json").out)
    lower, upper, cut = (Fraction(x) for x in (result["lower"], result["upper"], row["value"]))
    assert cut <= lower <= upper < cut + Fraction(1, 10**16)


@given(samples, deltas, st.sampled_from([3, 7, 17]))
def test_the_exact_tail_crosses_delta_inside_the_ball(values, delta, digits):
    histogram = list(Counter(values).items())
    lower, upper = enclose(lambda: gaffke.gaffke_upper(histogram, delta), digits)
    assert lower == 1 or exact_tail(values, lower) >= delta >= exact_tail(values, upper)


def tail_is_enclosed(values, bound, bits):
    with working_precision(120):
        rows = [(ball(x), n) for x, n in sorted(Counter([*values, Fraction(1)]).items())]
        tail, _ = simplex_tail.simplex_tail(Cluster(rows, bits), arb(1), ball(bound), bits)
        lower, upper = ends(tail)
    return lower <= exact_tail(values, bound) <= upper


@given(samples, st.integers(1, 63), st.sampled_from([1, 6, 20]))
def test_a_coarse_tail_is_enclosed_too(values, position, bits):
    # With few bits, the error terms make up the whole radius.
    assert tail_is_enclosed(values, Fraction(position, 64), bits)


def test_a_tail_without_its_error_terms_is_caught():
    def bare(honest, *arguments):
        return tuple(part.mid() for part in honest(*arguments))

    with planted((simplex_tail.simplex_tail, bare)):
        assert not tail_is_enclosed([Fraction(0), Fraction(1, 3)], Fraction(1, 2), 20)


@pytest.mark.parametrize("v", [acb(0.7), acb(-0.7), acb(0.3, 0.6)])
def test_a_clusters_series_allows_for_its_remainder(v):
    with working_precision(120):
        rows = [(arb(k * k) / 64, 1 + k % 3) for k in range(9)]
        cluster = Cluster(rows, 0)
        offsets = [(x - cluster.centre, n) for x, n in rows]
        assert cluster.logarithms(v).contains(-sum(n * (1 - v * d).log() for d, n in offsets))
        assert cluster.slope(v).contains(sum(n * d / (1 - v * d) for d, n in offsets))


@given(st.integers(0, 12), st.floats(0, 1), st.integers(0, 3), deltas)
def test_on_errors_it_is_the_binomial_bound(power, share, few, delta):
    rows = 10**power + few
    for errors in (few, int(share * rows), rows - few):
        ours = bounds.gaffke([0, 1], [rows - errors, errors], delta, digits=12)
        binomial = bounds.binomial(errors, rows, delta, digits=20)
        assert ours.lower <= binomial.lower <= binomial.upper <= ours.upper


@settings(max_examples=25)
@given(samples, losses, deltas, st.sampled_from([1, 10**6]))
def test_it_rises_with_each_value(values, other, delta, count):
    low, high = (
        bounds.gaffke([x, *values[1:]], [count] * len(values), delta, digits=12)
        for x in sorted((values[0], other))
    )
    assert low.lower <= high.upper


GRID = [Fraction(k, 20_000) for k in range(20_001)]
SHAPES = {
    "one row": {"0": 1},
    "all equal": {"1/4": 10**12},
    "all 0": {"0": 10**12},
    "one outlier": {"0": 10**9, "0.35": 1},
    "one low outlier": {"0": 1, "1": 10**12},
    "paired": {"0": 1, "1/2": 10**9, "1": 1},
    "three scales": {"0": 10**9, "0.00005": 1000},
    "close values": {"0": 10, "0.5": 10**4, "0.50005": 10**4},
    "halving": {Fraction(1, 2**k): 1 for k in range(60)},
    "many beside a huge count": {0: 10**12} | dict.fromkeys(GRID[1::40], 1),
    "many huge counts": dict.fromkeys(GRID[::40], 10**9),
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=list(SHAPES))
def test_every_shape_takes_few_steps_at_the_first_precision(shape):
    histogram, calls = [(Fraction(x), n) for x, n in shape.items()], []

    def counted(honest, *arguments):
        calls.append(1)
        return honest(*arguments)

    for delta in DELTAS:
        calls.clear()
        with planted((simplex_tail._transform, counted)), working_precision(first_bits(7)):
            assert gaffke.gaffke_upper(histogram, delta).rel_accuracy_bits() >= 34
        assert len(calls) < 2000


@pytest.mark.parametrize(
    ("values", "counts"),
    [
        (GRID[::2000], [10**11] * 11),
        ([0, *GRID[1000:20_000:1000]], [10**12, *[1] * 19]),
        (GRID[::10_000], [3, 10**9, 2]),
        (GRID[::10_000], [300, 10**9, 200]),
    ],
)
@pytest.mark.parametrize("delta", ["1e-9", "0.9"])
def test_large_samples_hold_the_second_opinion(values, counts, delta):
    bound = bounds.gaffke(values, counts, delta, digits=13)
    inputs = {"values": values, "counts": counts, "delta": Fraction(delta)}
    assert second_opinion("gaffke", inputs, bound.lower, bound.upper, 13).inside


def test_many_values_agree_with_their_sum_one_by_one():
    rng = random.Random(0)
    values = [rng.random() ** 8 for _ in range(300)]

    def apart(honest, cluster, point):
        return (Cluster([row], 0) for row in cluster._rows)

    clustered = bounds.gaffke(values, digits=9)
    with planted((Cluster.seen_from, apart)):
        assert bounds.gaffke(values, digits=9) == clustered


def worst_failure_probability(support, rows, delta):
    """Over every distribution on three values whose masses are in twentieths."""
    outcomes = []
    for sample in combinations_with_replacement(range(3), rows):
        counts = [sample.count(at) for at in range(3)]
        ways = math.factorial(rows) // math.prod(map(math.factorial, counts))
        outcomes.append((counts, ways, bounds.gaffke(support, counts, delta, digits=7).upper))

    def failure(masses):
        mean = sum(Fraction(x) * mass for x, mass in zip(support, masses, strict=True)) / 20
        missed = (ways * math.prod(map(pow, masses, n)) for n, ways, b in outcomes if b < mean)
        return Fraction(sum(missed), 20**rows)

    return max(failure((i, j, 20 - i - j)) for i in range(21) for j in range(21 - i))


WORLDS = [
    (("0", "1/2", "1"), 6, "0.05"),
    (("0", "0.05", "1"), 5, "0.2"),
    (("0.3", "0.4", "0.9"), 3, "0.7"),
]


@pytest.mark.parametrize(("support", "rows", "delta"), WORLDS)
def test_the_exact_failure_probability_is_at_most_delta(support, rows, delta):
    assert Fraction(delta) / 2 < worst_failure_probability(support, rows, delta) <= Fraction(delta)


@pytest.mark.parametrize(("support", "rows", "delta"), WORLDS)
def test_leaving_out_the_added_row_is_caught(support, rows, delta):
    with planted((gaffke.gaffke_upper, lambda honest, *given: gaffke.simplex_quantile(*given))):
        assert worst_failure_probability(support, rows, delta) > Fraction(delta)


def test_any_sequence_gives_the_same_bound(run):
    expected = bounds.gaffke(values=["0", "1/4", "1"], counts=[2, 1, 1])
    rows = [0.25, 0, 1, 0]
    for values in (rows, tuple(rows), iter(rows), np.float32(rows), pd.Series(rows, list("abcd"))):
        assert bounds.gaffke(values) == expected
    assert bounds.gaffke([*rows, 0.5], np.array([1, 1, 1, 1, 0])) == expected
    for text in ("0,25%,1,0", "0 1/4 1 0", "0, 0.25, 1, 0"):
        assert run("bound", "gaffke", "--values", text).out == f"{expected}\n"


def test_a_float_stands_for_the_larger_of_its_readings():
    small = np.float32(0.7)
    floats = bounds.gaffke([0.1, 0.3, float(small), small], digits=25)
    larger = max(Fraction(float(small)), Fraction(repr(float(small))))
    assert floats == bounds.gaffke([Fraction(0.1), "0.3", larger, "0.7"], digits=25)


@pytest.mark.parametrize(
    ("values", "counts", "message"),
    [
        (None, None, "gaffke needs values"),
        ([], None, "values is empty"),
        (0.5, None, "values must be a sequence"),
        ({0: 3, 1: 2}, None, "values must be a sequence"),
        (np.zeros((2, 2)), None, "values must be a sequence"),
        ([[0], [1]], None, r"values\[0\] must be a number"),
        ([0, 0, 1.5], None, r"values\[2\] must be in \[0, 1\], not 1.5"),
        ([0, math.nan], None, r"values\[1\] must be a finite number"),
        ([0, 1], [1], "the same length, not 2 and 1"),
        ([0, 1], [1, -1], r"counts\[1\] must be a whole number from 0"),
        ([0, 1], [1, 0.5], r"counts\[1\] must be a whole number"),
        ([0, 1], [0, 0], "counts must add up to between 1 and"),
        ([0, 1], [10**15, 1], "counts must add up to between 1 and"),
        (np.linspace(0, 1, 500_001), None, "more than 500,000 different entries.* round them up"),
    ],
)
def test_bad_input_is_refused(values, counts, message):
    with pytest.raises(InputError, match=message):
        bounds.gaffke(values, counts)


@pytest.mark.parametrize("text", ["", "0,,1", "0,5 0,7", "0;1"])
def test_the_command_refuses_a_list_that_is_not_clear(run, text):
    outcome = run("bound", "gaffke", "--values", text)
    assert outcome.code == 2 and "values" in outcome.err
