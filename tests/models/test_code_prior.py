"""The tree code is a prior, and a spelling keeps the meaning of its threshold."""

from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from certified.claims.version_1 import encode_tree
from certified.core.theorems.code_prior import split_at, split_mass, tree_mass
from certified.core.trees import Split, Tree, float_type, threshold_of
from certified.data.evidence.table import SOFT_TOTAL
from certified.errors import InputError
from tests.models.tree_votes import soft_votes

READINGS = ("float32", "float64", "float64-flush")


@pytest.mark.parametrize(("reading", "width"), [("float32", 32), ("float64", 64)])
def test_the_tests_of_a_split_have_the_mass_one(reading, width):
    def mass(test, *operands):
        return split_mass(Split(0, test, operands), reading)

    # Below 8, where the three common thresholds lie, every n is listed; above, one of each length.
    counts = dict.fromkeys(range(-7, 8), 1) | {2**length - 1: 2**length for length in range(4, 32)}
    decimals = sum(
        count * mass("at", n, e, k)
        for (n, count), e, k in product(counts.items(), range(-12, 4), range(-2, 3))
    )
    sets = sum(mass("in", *chosen) for r in range(1, 10) for chosen in combinations(range(9), r))
    assert decimals == Fraction(5, 8)
    assert mass("raw", 5) * 2**width == Fraction(1, 4)
    assert sets == Fraction(1, 8) * (1 - Fraction(1, 10))


def every_tree(depth, splits, leaves):
    found = [(leaf,) for leaf in leaves]
    if depth:
        below = every_tree(depth - 1, splits, leaves)
        found += [(split, *left, *right) for split, left, right in product(splits, below, below)]
    return found


@pytest.mark.parametrize(("classes", "scored"), [(2, None), (3, None), (2, 1)])
def test_the_enumerated_trees_have_the_mass_that_growing_them_at_random_gives(classes, scored):
    splits = [Split(0, "at", (5, -1, 0), side) for side in (False, True)]
    leaves = range(classes) if scored is None else (-1, 0, 1)
    trees = [Tree(nodes, "float32", scored) for nodes in every_tree(2, splits, leaves)]
    assert len({str(encode_tree(tree)) for tree in trees}) == len(trees)

    test = split_mass(splits[0], "float32")
    child = Fraction(2, 3) + Fraction(1, 3) * test * Fraction(2, 3) ** 2
    root = Fraction(1, 4) + Fraction(3, 4) * test * child**2
    kind = Fraction(3, 4) if scored is None else Fraction(1, 4) / classes / 16
    assert sum(tree_mass(tree, 1, classes) for tree in trees) == Fraction(3, 4) * kind * root


def test_the_single_leaves_of_every_reading_and_kind_have_a_quarter_of_the_mass():
    total = sum(tree_mass(Tree((c,), reading), 4, 3) for c in range(3) for reading in READINGS)
    for reading, scored, precision in product(READINGS, range(3), range(16)):
        total += (2 ** (precision + 1) + 1) * tree_mass(
            Tree((1,), reading, scored, precision), 4, 3
        )
    assert total == Fraction(1, 4)


def test_the_example_of_the_format():
    stump = Tree((Split(3, "at", (555, -4, 0)), 0, 1))
    assert tree_mass(stump, 10, 2) == Fraction(3, 1280 * 2**22)
    assert encode_tree(stump) == {
        "reading": "float32",
        "nodes": [{"feature": 3, "at": [555, -4, 0], "missing": "right"}, 0, 1],
    }


@pytest.mark.parametrize(
    "tree",
    [
        Tree(()),
        Tree((0, 1)),
        Tree((2,)),
        Tree((0,), precision=1),
        Tree((3,), scored_class=0, precision=1),
        Tree((0,), scored_class=2),
        Tree((0,), scored_class=0, precision=16),
        Tree((split_at(0, 1), 0)),
        Tree((split_at(4, 1), 0, 1)),
        Tree((Split(0, "at", (2**31, 0, 0)), 0, 1)),
        Tree((Split(0, "at", (1, 4, 0)), 0, 1)),
        Tree((Split(0, "at", (1, 0, 3)), 0, 1)),
        Tree((Split(0, "raw", (2**32,)), 0, 1)),
        Tree((Split(0, "in", ()), 0, 1)),
        Tree((Split(0, "in", (2, 1)), 0, 1)),
        Tree((Split(0, "in", (65536,)), 0, 1)),
    ],
)
def test_what_the_code_cannot_spell_has_no_mass(tree):
    with pytest.raises(InputError):
        tree_mass(tree, 4, 2)


@given(
    st.floats(allow_nan=False) | st.decimals(-1000, 1000, places=3).map(float),
    st.sampled_from(READINGS),
)
@example(1e39, "float32")
@example(-1e39, "float32")
@example(-1e-46, "float32")
def test_a_spelling_is_the_largest_float_not_above_the_threshold(threshold, reading):
    spelt = threshold_of(split_at(0, threshold, reading), reading)
    kind = float_type(reading)
    with np.errstate(over="ignore"):
        following = float(np.nextafter(kind(spelt), kind(np.inf)))
    assert spelt <= threshold
    assert following > threshold or spelt == np.inf


@pytest.mark.parametrize(("classes", "leaf"), list(product([2, 3, 7], [-4, -1, 0, 4])))
def test_a_scoring_leaf_casts_the_soft_vote_of_the_format(classes, leaf):
    vote = soft_votes([Tree((leaf,), "float32", 1, 2)], np.zeros((1, 1)), classes)[0, 0].tolist()
    others = SOFT_TOTAL * (1 - Fraction(leaf, 4 * (classes - 1))) / classes // 1
    assert vote == [others, SOFT_TOTAL - (classes - 1) * others] + [others] * (classes - 2)
    assert min(vote) >= 0
