"""The search for weights, on a pool of stumps."""

from fractions import Fraction

import numpy as np
import pytest

from certified.search.weights import search_weights
from certified.search.weights.smooth import Target
from certified.search.weights.stumps import StumpPool


@pytest.fixture(scope="module")
def pool():
    """The label is the majority of 19 features' signs. The last feature is right on 80% of rows."""
    rng = np.random.default_rng(0)
    features = rng.choice([-1, 1], (3000, 30)) * rng.uniform(0.01, 1, (3000, 30))
    labels = ((features[:, :19] > 0).sum(axis=1) > 9).astype(int)
    features[:, -1] = np.where(rng.random(3000) < 0.8, labels, 1 - labels)
    return StumpPool(features, labels, 2, 32)


def test_stumps_that_help_only_together_are_found_among_their_near_copies(pool):
    best, *_ = search_weights(pool, Target(3000, Fraction(1, 20)), [])
    assert ((pool.votes(best.columns) @ best.weights > best.weights.sum() / 2) == pool.labels).all()


@pytest.mark.parametrize("most", [1, 18])
def test_a_crowd_is_cut_to_the_most_voters_allowed(pool, most):
    found = search_weights(pool, Target(3000, Fraction(1, 20), max_voters=most), [])
    assert all(len(vote.columns) <= most for vote in found)
