"""tightness.csv holds float values of each bound at δ = 0.05 on the tables in data/votes."""

import csv
from pathlib import Path

import numpy as np
import pytest

from certified import certify_votes

DATA = Path(__file__).parents[1] / "data"
with (DATA / "tightness.csv").open() as stream:
    ROWS = list(csv.DictReader(stream))


def certify(table, **options):
    with np.load(DATA / "votes" / f"{table}.npz") as arrays:
        return certify_votes(arrays["votes"], arrays["labels"], arrays["weights"], **options)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["table"])
def test_sharp_matches_the_reference_and_covers_the_error_on_unseen_rows(row):
    bound = float(certify(row["table"], seen_by="weights").bound)
    assert bound == pytest.approx(float(row["sharp"]), rel=0.005)
    unseen = certify(f"{row['table']}.test", seen_by="nobody").sample_error
    assert float(unseen) == pytest.approx(float(row["test_error"]), abs=1e-5)
    assert unseen < bound


@pytest.mark.parametrize(
    "row", [row for row in ROWS if row["holdout_binomial"]], ids=lambda row: row["table"]
)
def test_held_out_rows_get_the_binomial_bound(row):
    certificate = certify(row["table"], seen_by="nobody")
    assert certificate.theorem == "binomial"
    assert float(certificate.bound) == pytest.approx(float(row["holdout_binomial"]), abs=1e-5)
