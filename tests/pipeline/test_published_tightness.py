"""The published bounds on real votes, against reference values and plain float code."""

import csv
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from tests.benchmarks import tightness
from tests.core import published_oracles as oracles

DATA = Path(__file__).parents[1] / "data"
with (DATA / "tightness.csv").open() as stream:
    REFERENCE = {row["table"]: row for row in csv.DictReader(stream)}

# The reference has 2√m for ξ(m) in these.
LOOSE_MOMENT = ("tandem", "cc-tandem", "randomised-vote", "dirichlet-margin")

measured = cache(tightness.measure)


@pytest.mark.parametrize("table", REFERENCE)
def test_each_bound_is_its_reference_value_but_for_the_exact_moment(table):
    with np.load(DATA / "votes" / f"{table}.npz") as arrays:
        w, shares = oracles.wrong_weights(arrays["votes"], arrays["labels"], arrays["weights"])
    exact = oracles.published(w, shares, oracles.xi(len(w)))
    loose = oracles.published(w, shares, 2 * np.sqrt(len(w)))
    bounds = measured(tightness.TABLES / f"{table}.npz").comparison.bounds
    for name in exact:
        if not REFERENCE[table][name]:
            assert bounds.get(name, 1) >= 1
            continue
        ours, reference = float(bounds[name]), float(REFERENCE[table][name])
        assert ours <= reference * 1.002, name
        assert ours == pytest.approx(exact[name], rel=5e-4), name
        explained = loose if name in LOOSE_MOMENT else exact
        assert explained[name] == pytest.approx(reference, rel=2e-3), name


def test_the_page_is_what_its_command_writes():
    results = [measured(path) for path in tightness.tables_in(tightness.TABLES)]
    # Fitting is slow, and its result depends on the machine's floats.
    written, fresh = (
        text.partition(tightness.FITTED_HEADING)[0]
        for text in (tightness.PAGE.read_text(encoding="utf-8"), tightness.page(results, []))
    )
    assert written == fresh, "run python tests/benchmarks/tightness.py"
