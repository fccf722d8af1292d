"""The search's short cuts for many classes, against its formulas written out."""

from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pytest

from certified import CertifiedVoteClassifier, InputError, certify_votes, fit_weights
from certified.data.evidence.coding import find_coding
from certified.data.evidence.matrix import load_losses, load_matrix
from certified.data.evidence.table import Chunk, Table
from certified.search.weights import stumps
from certified.search.weights.leads import leads


@pytest.mark.parametrize(("classes", "voters"), [(3, 5), (17, 200), (40, 6)])
def test_sums_over_rivals_are_those_over_every_class(classes, voters):
    rng = np.random.default_rng(0)
    votes, labels = rng.integers(0, classes, (30, voters)), rng.integers(0, classes, 30)
    votes[:, ::3], weights = labels[:, None], rng.random(voters) / voters
    gaps = (votes == labels[:, None]) * 1.0 - (votes == np.arange(classes)[:, None, None])
    every = np.exp(-gaps @ weights) * (np.arange(classes)[:, None] != labels)

    found = leads(SimpleNamespace(classes=classes), votes, labels)
    chances = np.exp(-found.at(weights)) * found.repeats
    products = np.einsum("cr,crv,crw->vw", every, gaps, gaps, optimize=True)
    assert np.allclose(found.by_class(chances), every.T)
    assert np.allclose(found.means(chances), np.einsum("cr,crv->rv", every, gaps))
    assert np.allclose(found.sums(chances), np.einsum("cr,crv->v", every, gaps))
    assert np.allclose(found.squares(chances), products.diagonal())
    assert np.allclose(found.products(chances, 4), products[:4])


def test_the_good_voters_are_found_among_100_classes():
    rng = np.random.default_rng(0)
    labels, skill = np.arange(400) % 100, np.where(np.arange(24) < 6, 0.85, 0)
    guesses = rng.integers(0, 100, (400, 24))
    votes = np.where(rng.random((400, 24)) < skill, labels[:, None], guesses)
    best = certify_votes(votes, labels, (skill > 0) * 1, seen_by="weights")
    fitted = fit_weights(votes, labels, [1] * 6 + [4] * 18, seen_by="weights")
    assert fitted.certificate.bound < best.bound.upper * Fraction(21, 20) < fitted.before.bound
    boosted = certify_votes(votes, labels, seen_by="weights", fit_weights="boost", rounds=5)
    assert not any(boosted.weights[6:])


def test_stumps_tell_17_classes_apart():
    labels = np.arange(3400) % 17
    model = CertifiedVoteClassifier(max_voters=18).fit(np.eye(17)[labels], labels)
    assert model.score(np.eye(17), np.arange(17)) == 1 and model.certificate_.bound < 0.25


def test_too_many_thresholds_are_refused(monkeypatch):
    monkeypatch.setattr(stumps, "_MAX_SIDES", 900)
    with pytest.raises(InputError, match=r"99 thresholds .* limit of 9;"):
        CertifiedVoteClassifier(thresholds=10**9).fit(np.arange(100)[:, None], np.arange(100) % 2)


def test_rows_are_picked_across_chunks():
    votes, labels = np.arange(40).reshape(20, 2) % 7, np.arange(20) % 7
    table = Table(
        2, lambda: (Chunk(votes[at : at + 4], labels[at : at + 4]) for at in range(0, 20, 4))
    )
    coding, rows = find_coding(table), np.array([0, 3, 4, 13, 19])
    matrix = load_matrix(table, coding, rows)
    assert (matrix.votes == votes[rows]).all() and (matrix.labels == labels[rows]).all()
    assert (load_losses(table, coding) == (labels != votes.T)).all()
