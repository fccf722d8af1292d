"""Summaries against exact fractions, row by row."""

import hashlib
import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certified import certify_votes
from certified.core.statistics import GRID
from certified.data.evidence import histograms
from certified.data.evidence.summarise import summarise
from certified.data.evidence.summary import merge
from certified.data.evidence.table import SOFT_TOTAL, Chunk, Table, table_from_arrays
from certified.data.evidence.weights import read_weights

# Sums of these land on, and within a rounding error of, ties and the edges of bins.
WEIGHTS = st.sampled_from(
    [1, 1, 2, 3, 0, 0.1, 0.2, 0.3, 1e-30, 1 + 2**-52, Fraction(1, 3), 2**60, 2**60 + 1, 2**45]
)
SLACKS = st.sampled_from([Fraction(0), Fraction(0), Fraction(1, 3), Fraction(1, 10**20)])
OUTPUTS = [0.1, 0.2, -0.3, 0.3, -0.1, 0.0, -0.0, 1.0, -1.0, 0.5, 5e-324, -5e-324, 2**-14]


@st.composite
def tables(draw, cells, classes):
    weights = draw(st.lists(WEIGHTS, min_size=1, max_size=5).filter(any))
    row = st.tuples(
        st.lists(cells, min_size=len(weights), max_size=len(weights)), st.integers(0, classes - 1)
    )
    votes, labels = zip(*draw(st.lists(row, min_size=1, max_size=12)), strict=True)
    return list(votes), list(labels), weights


def check(summary, distributions, labels, weights, slack):
    """`distributions[row][voter][class]` is that voter's exact probability for the class."""
    shares = [Fraction(weight) / sum(map(Fraction, weights)) for weight in weights]
    margins, wrong, leads = Counter(), Counter(), Counter()
    for row, label in zip(distributions, labels, strict=True):
        by_class = [
            sum(q * p for q, p in zip(shares, column, strict=True))
            for column in zip(*row, strict=True)
        ]
        gaps = [by_class[label] - other for c, other in enumerate(by_class) if c != label]
        margin = math.floor(GRID * (2 * by_class[label] - 1))
        margins[margin] += 1
        if min(gaps) <= slack:
            wrong[margin] += 1
        else:
            leads.update(math.floor(GRID * gap) for gap in gaps)
    assert (summary.rows, summary.errors) == (len(labels), wrong.total())
    assert dict(summary.margins) == margins
    if len(by_class) > 2:
        assert (dict(summary.wrong), dict(summary.leads)) == (wrong, leads)


@pytest.mark.parametrize("classes", [2, 4, 9])
@settings(max_examples=150)
@given(data=st.data(), slack=SLACKS, dtype=st.sampled_from([np.int8, np.int64, float, str, object]))
def test_hard_votes(classes, data, slack, dtype):
    votes, labels, weights = data.draw(tables(st.integers(0, classes - 1), classes))
    table = table_from_arrays(np.array(votes).astype(dtype), labels)
    evidence = summarise(table, read_weights(weights), range(classes), None, slack)
    one_hot = [[[int(vote == c) for c in range(classes)] for vote in row] for row in votes]
    check(evidence.overall, one_hot, labels, weights, slack)


@settings(max_examples=200)
@given(tables(st.sampled_from(OUTPUTS), 2), SLACKS, st.sampled_from([1, 3, "1.1"]), st.booleans())
def test_real_outputs(drawn, slack, limit, as_text):
    votes, labels, weights = drawn
    if as_text:
        votes = [[repr(value) for value in row] for row in votes]
    evidence = summarise(
        table_from_arrays(votes, labels), read_weights(weights), (0, 1), limit, slack
    )
    signed = [[Fraction(value) / Fraction(limit) for value in row] for row in votes]
    check(
        evidence.overall,
        [[[(1 - value) / 2, (1 + value) / 2] for value in row] for row in signed],
        labels,
        weights,
        slack,
    )


SOFT = st.sampled_from([(4, 0, 0), (2, 2, 0), (1, 1, 2), (0, 1, 3)]).flatmap(st.permutations).map(
    lambda quarters: [part * SOFT_TOTAL // 4 for part in quarters]
) | st.just([SOFT_TOTAL // 2 + 1, SOFT_TOTAL // 2 - 1, 0])


@settings(max_examples=100)
@given(tables(SOFT, 3), SLACKS)
def test_soft_votes(drawn, slack):
    votes, labels, weights = drawn
    table = Table(len(weights), lambda: iter([Chunk(np.array(votes), np.array(labels))]))
    evidence = summarise(table, read_weights(weights), range(3), None, slack)
    exact = [[[Fraction(part, SOFT_TOTAL) for part in vote] for vote in row] for row in votes]
    check(evidence.overall, exact, labels, weights, slack)


def test_text_is_exact_where_floats_are_not():
    def errors(row):
        return certify_votes([row], [1], seen_by="nobody", range=1).sample_error

    assert errors(["0.1", "0.2", "-0.3"]) == 1
    assert errors([0.1, 0.2, -0.3]) == 0


def test_chunks_and_shards_change_nothing_even_when_a_class_comes_late():
    votes = np.random.default_rng(0).integers(0, 2, (60, 5))
    labels = votes[:, 0].copy()
    votes[-1, 0] = labels[-1] = 2
    weights = read_weights([0.1, 0.2, 0.3, 0.4, 0.7])
    whole = summarise(table_from_arrays(votes, labels), weights)
    pieces = [
        Chunk(votes[start : start + 7], labels[start : start + 7]) for start in range(0, 60, 7)
    ]
    assert summarise(Table(5, lambda: iter(pieces)), weights) == whole
    shards = [summarise(table_from_arrays(p.votes, p.labels), weights, range(3)) for p in pieces]
    merged = merge(shards, [str(index) for index in range(len(shards))])
    assert replace(merged, digests=whole.digests) == whole


@pytest.mark.parametrize(
    ("votes", "labels"),
    [
        ([[1, 0], [0, 0]], [1, 0]),
        (np.array([[1.0, 0], [-0.0, 0]]), np.array([True, False])),
        ([["+1", " 0 "], [" 0 ", " 0 "]], np.array([b"1.0", b"0"])),
        (np.asfortranarray([[1, 0], [0, 0]], dtype=">i4"), ("1.000e+00", 0)),
    ],
)
def test_the_digest_is_of_the_canonical_bytes(votes, labels):
    canonical = b'{"classes":["0","1"],"kind":"hard","voters":2}\n' + bytes([1, 1, 0, 0, 0, 0])
    digests = certify_votes(votes, labels, seen_by="nobody").to_dict()["evidence"]["digests"]
    assert digests == [hashlib.sha256(canonical).hexdigest()]


@pytest.mark.parametrize("weights", [[1, 2, 2, 3], [0.1, 0.2, 0.3, 2**-70]])
def test_histograms_that_are_merged_many_times(weights, monkeypatch):
    monkeypatch.setattr(histograms, "_BUFFER", 5)
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 12, 150)
    votes = (labels[:, None] + rng.choice([0, 0, 0, 1, 2, 11], (150, 4))) % 12
    pieces = [Chunk(votes[at : at + 7], labels[at : at + 7]) for at in range(0, 150, 7)]
    evidence = summarise(Table(4, lambda: iter(pieces)), read_weights(weights), range(12))
    one_hot = np.eye(12, dtype=int)[votes]
    check(evidence.overall, one_hot.tolist(), labels, weights, 0)
    for group in evidence.groups:
        rows = labels == int(group.label)
        check(group, one_hot[rows].tolist(), labels[rows], weights, 0)


def test_more_classes_than_fit_a_byte():
    labels = np.arange(300)
    votes = np.column_stack([labels, labels, (labels + 1) % 300])
    votes[:30, 0] = votes[:30, 2]
    assert certify_votes(votes, labels, seen_by="nobody").sample_error == Fraction(1, 10)
