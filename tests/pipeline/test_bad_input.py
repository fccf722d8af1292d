"""Bad input never gets a number, and the error names the cause and the place."""

import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from certified import (
    AssumptionError,
    InputError,
    certify_margins,
    certify_votes,
    quantities,
    verify,
)

GOOD = {"votes": [[0, 1], [1, 1], [0, 0]], "labels": [0, 1, 0], "seen_by": "weights"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seen_by": None}, "seen_by is required"),
        ({"seen_by": "me"}, "cannot be 'me'"),
        ({"weights": [1, math.nan]}, r"weights\[1\] must be a finite number"),
        ({"weights": [1, -1]}, r"weights\[1\] is negative"),
        ({"weights": [0, 0.0]}, "all 0"),
        ({"weights": [1, 2, 3]}, "3 values, but there are 2 voters"),
        ({"weights": 1}, "one number per voter"),
        ({"weights": {"a": 1}}, "columns have none"),
        ({"weights": pd.Series([3, 1]).sort_values()}, "counts the voters out of order"),
        ({"weights": [1, "1e-5000"]}, "round them"),
        ({"prior": [0.6, 0.5]}, "sums to 1.1"),
        ({"prior": ["0.5", "0.500000002"]}, "sums to"),
        ({"prior": [1, 0]}, r"prior\[1\] is 0 but weights\[1\] is positive"),
        ({"prior": [0.5, -0.1]}, r"prior\[1\] is negative"),
        *(({"delta": delta}, "delta must be") for delta in (0, 1, -0.1, 5, math.nan, "5%")),
        ({"delta": 1 - Fraction(1, 10**15)}, "delta must be at most 0.999999"),
        ({"delta": "1e-5000"}, r"do not fit in a certificate's format: ledger\[0\].delta"),
        ({"votes": [[0, 1], [1], [0, 0]]}, "ragged: row 1"),
        ({"votes": [], "labels": []}, "empty"),
        ({"votes": [[], [], []]}, "empty"),
        ({"votes": [0, 1, 0]}, "one column per voter"),
        ({"votes": [[0, 1, 0], [1, 1, 0]]}, "transposed"),
        ({"votes": [[0, 1], [1, math.nan], [0, 0]]}, r"votes\[1, 1\] is nan"),
        ({"votes": [[0, 1], [1, 1], [None, 0]]}, r"votes\[2, 0\] is empty"),
        ({"votes": np.ma.masked_equal(GOOD["votes"], 1)}, r"votes\[0, 1\] is masked"),
        ({"labels": ["0", " ", "0"]}, r"labels\[1\] is empty"),
        ({"labels": ["0", "NA", "0"]}, r"labels\[1\] .* missing value"),
        ({"labels": pd.array([0, None, 0], dtype="Int64")}, r"labels\[1\]"),
        ({"labels": [-1, 1, -1]}, r"codings that do not meet: votes\[0, 0\]"),
        ({"labels": ["no", "yes", "no"]}, "codings that do not meet"),
        ({"votes": [[0, 1], [1, -1], [0, 0]]}, r"codings that do not meet: votes\[1, 1\]"),
        ({"votes": [["a", "B"]], "labels": ["b"]}, "differ only in letter case"),
        ({"votes": [[0.2, 1], [1, 1], [0, 0]]}, "probabilities"),
        ({"classes": [1, 2]}, r"labels\[0\] is 0, which is not one of the classes"),
        ({"range": 1}, "look like probabilities"),
        ({"range": 0}, "range must be positive"),
        ({"range": 1, "votes": [[0, -1], [1.5, 0], [0, 0]]}, r"votes\[1, 0\] is 1.5, outside"),
        ({"range": 1, "votes": [[0, -1], [0, "x"], [0, 0]]}, r"votes\[1, 1\] must be a finite"),
        ({"range": 1, "votes": [[0, -1], [0, math.nan], [0, 0]]}, r"votes\[1, 1\] must be a fin"),
        (
            {"range": 1, "votes": [[0, -1], [1, 1], [0, 0]], "labels": ["a", "b", "a"]},
            r"classes=\[negative, positive\]",
        ),
        ({"range": 1, "classes": {0, 1}}, "a set has no order"),
        ({"slack": 1}, "slack must be in"),
        ({"method": "best"}, "no method called"),
        ({"method": "averaging-fixed"}, "needs draws"),
        ({"draws": 5}, "only for averaging-fixed"),
        ({"max_draws": 0}, "max-draws must be from 1"),
        ({"fit_weights": "magic"}, "boost or bound"),
        ({"rounds": 5}, 'only for fit_weights="boost"'),
    ],
)
def test_malformed_input(change, message):
    with pytest.raises(InputError, match=message):
        certify_votes(**GOOD | change)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seen_by": "nobody", "fit_weights": "boost"}, "no longer seen by nobody"),
        ({"seen_by": "model"}, "Give prior"),
        ({"method": "binomial"}, "needs rows that nobody has seen"),
        ({"method": "langford-seeger"}, "Gibbs risk"),
        ({"method": "schapire", "prior": [0.4, 0.6]}, "uniform prior"),
        ({"method": "averaging", "slack": 0.1}, "does not allow for slack"),
        ({"method": "averaging", "interval": True}, "no lower bound"),
        ({"interval": True, "classes": [0, 1, 2]}, "only for two classes"),
        ({"interval": True, "votes": [[1, 1]], "labels": [1]}, "these rows show one"),
        ({"interval": True, "seen_by": "nobody", "slack": 0.1}, "no interval"),
    ],
)
def test_a_theorem_is_applied_only_where_it_holds(change, message):
    with pytest.raises(AssumptionError, match=message):
        certify_votes(**GOOD | change)


@pytest.mark.parametrize(
    ("margins", "kl", "message"),
    [
        ([0.5, 1.01], 1, r"margins\[1\] is 1.01, outside"),
        ([0.5, math.nan], 1, r"margins\[1\] must be a finite"),
        ([], 1, "one number per row"),
        ([[0.5]], 1, "one number per row"),
        ([0.5], -1, "kl must be at least 0"),
    ],
)
def test_bad_margins(margins, kl, message):
    with pytest.raises(InputError, match=message):
        certify_margins(margins, kl)


@pytest.mark.parametrize("method", ["sharp", "averaging", "averaging-binomial", "tandem"])
def test_a_divergence_beyond_the_range_of_floats_is_only_vacuous(method):
    assert certify_margins([0.5] * 9, "1e900", method=method).bound.upper == 1


def test_a_prior_is_scaled_down_within_rounding_and_never_up():
    def masses(prior):
        certificate = certify_votes([[1] * len(prior)], [1], prior=prior, seen_by="model")
        return [Fraction(item["mass"]) for item in certificate.to_dict()["model"]["support"]]

    assert masses([0.01] * 100) == [Fraction(1, 100)] * 100
    assert masses(["0.1", "1e-400"]) == [Fraction(1, 10), Fraction(1, 10**400)]


def test_named_weights_follow_their_columns():
    frame = pd.DataFrame(GOOD["votes"], columns=["a", "b"])
    for weights in ({"b": 1, "a": 3}, pd.Series({"b": 1, "a": 3}), pd.Series([3, 1])):
        assert certify_votes(frame, GOOD["labels"], weights, seen_by="nobody").weights == [3, 1]
    with pytest.raises(InputError, match="'b' has no value"):
        certify_votes(frame, GOOD["labels"], {"a": 1}, seen_by="nobody")


def test_pandas_objects_in_different_orders_are_not_paired_by_position():
    frame, labels = pd.DataFrame(GOOD["votes"]), pd.Series(GOOD["labels"])
    with pytest.raises(InputError, match="votes and labels have the same index in different"):
        certify_votes(frame, labels.sort_values(), seen_by="nobody")
    # Predictions are numbered afresh, while the labels keep their numbers from before a split.
    split = certify_votes(frame, labels.set_axis([7, 2, 5]), seen_by="nobody")
    assert split == certify_votes(frame, labels, seen_by="nobody")

    named = pd.Series({"a": 0.75, "b": 0.25})
    with pytest.raises(InputError, match="weights and prior have the same index in different"):
        certify_votes(**GOOD, weights=named, prior=named.sort_values())
    for quantity in (quantities.kl_divergence, quantities.gibbs_error):
        with pytest.raises(InputError, match="the same index in different orders"):
            quantity(named, named.sort_values())


def test_an_arrow_table_has_names_and_a_frame_of_weights_is_refused():
    table = pa.table({"a": [0, 1], "b": [1, 1]})
    assert certify_votes(table, [0, 1], {"b": 1, "a": 3}, seen_by="nobody").weights == [3, 1]
    with pytest.raises(InputError, match="one number per voter"):
        certify_votes(table, [0, 1], pd.DataFrame({"w": {"a": 3, "b": 1}}), seen_by="nobody")


def test_classes_that_doubles_cannot_tell_apart_are_not_merged():
    # Both voters are always wrong, and columns of two types become doubles.
    wrong = np.array([1, 0]) + 2**60
    frame = pd.DataFrame({"a": wrong, "b": wrong.astype(np.uint64)})
    with pytest.raises(InputError, match="not a class"):
        certify_votes(frame, wrong[::-1].astype(float), seen_by="nobody")
    assert certify_votes(wrong[:, None], wrong[::-1], seen_by="nobody").sample_error == 1


@pytest.mark.parametrize("method", ["binomial", "chernoff", "hoeffding"])
def test_the_verifier_decides_at_the_largest_delta(method):
    perfect = {"votes": [[0], [1]] * 150, "labels": [0, 1] * 150, "seen_by": "nobody"}
    assert verify(certify_votes(**perfect, method=method, delta=0.999999)).valid
