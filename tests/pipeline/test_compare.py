import json
import pickle
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from certified import (
    AssumptionError,
    Certificate,
    InputError,
    bounds,
    certify_margins,
    certify_votes,
    compare,
)
from certified.claims.rules import RULES
from tests.core import published_oracles as oracles
from tests.rules import TABLE_METHODS, of_family

CERTIFICATES = Path(__file__).parents[1] / "certificates"


def table(rows=600, voters=9, classes=2):
    random = np.random.default_rng(7)
    labels = random.integers(0, classes, rows)
    errs = random.random((rows, voters)) < random.beta(1, 7, (rows, 1))
    return (labels[:, None] + errs) % classes, labels


VOTES, LABELS = table()


@pytest.fixture
def saved(run):
    np.savez("votes.npz", votes=VOTES, labels=LABELS)
    return "votes.npz"


def test_every_bound_is_given_or_explained_and_agrees_with_certify():
    found = compare(VOTES, LABELS, seen_by="nobody", delta="0.01", draws=101)
    assert sorted([*found.bounds, *found.skipped]) == sorted(RULES)
    assert list(found.bounds.values()) == sorted(found.bounds.values())
    for method in TABLE_METHODS:
        draws = 101 if method == "averaging-fixed" else None
        certificate = certify_votes(
            VOTES, LABELS, seen_by="nobody", delta="0.01", method=method, draws=draws
        )
        assert float(found.bounds[method]) == pytest.approx(float(certificate.bound), rel=2e-9)
    assert pickle.loads(pickle.dumps(found)) == found


@pytest.mark.parametrize("weights", [np.arange(1, 10), np.sqrt(np.arange(1, 10))])
def test_binning_the_margins_never_lowers_a_bound(weights):
    found = compare(VOTES, LABELS, weights, seen_by="weights")
    w, shares = oracles.wrong_weights(VOTES, LABELS, weights)
    exact = oracles.published(w, shares, oracles.xi(len(w)))
    searched = found.witnesses["dirichlet-margin"]
    at_witness = oracles.dirichlet_margin(
        w,
        shares,
        float(searched["concentration"]),
        1e-4 * 5000 ** (searched["grid-point"] / 1000),
        np.log(20_000 * oracles.xi(len(w))),
    )
    assert at_witness < exact["dirichlet-margin"] * 1.001
    # The oracle's μ lies on a grid, which costs it up to 10⁻⁸.
    for name, value in (exact | {"dirichlet-margin": at_witness}).items():
        assert value - 1e-8 <= float(found.bounds[name]) <= value * 1.001, name


@pytest.mark.parametrize(
    ("options", "reasons"),
    [
        (
            {},
            dict.fromkeys(of_family("hold-out"), "nobody") | {"maurer": "Gibbs", "occam": "single"},
        ),
        ({"prior": ["1/10"] * 9}, {"schapire": "uniform", "dirichlet-margin": "uniform"}),
        ({"slack": "0.01"}, {"averaging": "slack", "c-bound-joint": "slack"}),
        ({"classes": [0, 1, 2]}, {"c-bound": "two classes", "c-bound-joint": "two classes"}),
        ({"range": 1, "classes": [0, 1]}, {"dirichlet-margin": "one class"}),
    ],
)
def test_why_a_bound_does_not_apply(options, reasons):
    found = compare(
        2 * VOTES - 1 if "range" in options else VOTES, LABELS, seen_by="weights", **options
    )
    for name, words in reasons.items():
        assert words in found.skipped[name] and found.skipped[name] in " ".join(str(found).split())
    assert {"sharp", "tandem", "cc-tandem", "randomised-vote"} <= set(found.bounds)


def test_one_chosen_voter_gets_occams_bound():
    found = compare(VOTES, LABELS, [1] + [0] * 8, seen_by="weights")
    occam = bounds.occam_binomial(
        errors=int(np.sum(VOTES[:, 0] != LABELS)), samples=600, prior_mass="1/9", digits=10
    )
    assert found.bounds["occam-binomial"] == occam == min(found.bounds.values())


@pytest.mark.parametrize("votes", [[[1]], [[0]], [[1, 0]], [[1], [1], [1]]])
def test_the_smallest_tables(votes):
    found = compare(votes, [1] * len(votes), seen_by="nobody", classes=[0, 1])
    assert min(found.bounds.values()) == found.bounds["binomial"] > 0.6


def test_a_certificate_stands_for_its_table():
    options = {"seen_by": "weights", "delta": "0.1", "slack": "1/64"}
    certificate = certify_votes(VOTES, LABELS, range(1, 10), per_class=True, **options)
    assert compare(certificate) == compare(VOTES, LABELS, range(1, 10), **options)
    assert compare(certificate, delta="0.2").delta == Fraction(1, 5)
    with pytest.raises(InputError, match="already fixes weights"):
        compare(certificate, weights=[1] * 9)
    with pytest.raises(InputError, match="seen by weights, not nobody"):
        compare(certificate, seen_by="nobody")
    forged = certificate.to_dict()
    forged["evidence"]["groups"][0]["margins"][-1][1] += 1000
    with pytest.raises(InputError, match="the certificate is invalid"):
        compare(Certificate.load(forged))


def test_the_certificates_of_models_and_margins():
    for certificate in (
        Certificate.load(CERTIFICATES / "sharp-code.json"),
        certify_margins(np.linspace(-0.05, 1, 500), kl=0.5),
    ):
        found = compare(certificate)
        assert float(found.bounds["sharp"]) == pytest.approx(float(certificate.bound), rel=1e-6)
        assert {"dirichlet-margin", "schapire", "binomial"} <= set(found.skipped)
    with pytest.raises(AssumptionError, match="out-of-bag"):
        compare(CERTIFICATES / "out-of-bag.json")


def test_dask_arrays():
    import dask.array

    parts = dask.array.from_array(VOTES, chunks=(250, -1))
    assert compare(parts, LABELS, seen_by="weights") == compare(VOTES, LABELS, seen_by="weights")


def test_the_command_prints_a_table_and_draws_it(run, saved):
    shown = run("compare", saved, "--seen-by", "weights", "--plot", "bounds.svg")
    assert shown.code == 0 and "smallest of these afterwards is not valid" in shown.out
    found = compare(VOTES, LABELS, seen_by="weights")
    picture = Path("bounds.svg").read_text(encoding="utf-8")
    for name, bound in found.bounds.items():
        printed = next(row for row in map(str.split, shown.out.splitlines()) if row[:1] == [name])
        assert bound.upper <= Fraction(printed[1].rstrip("%")) / 100 < bound.upper * 1.002
        assert name in picture and printed[1] in picture
    assert "is not valid" in picture


def test_json_is_the_same_for_a_table_its_summary_and_its_certificate(run, saved):
    run("summarize", saved, "-o", "part.json")
    run("certify", saved, "--seen-by", "weights", "-o", "claim.json")
    expected = compare(VOTES, LABELS, seen_by="weights").to_list()
    assert {tuple(row) for row in expected} == {("theorem", "upper")}
    for source in (saved, "part.json", "claim.json"):
        shown = run("compare", source, "--seen-by", "weights", "--json")
        assert json.loads(shown.out) == expected and "is not valid" in shown.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "--seen-by is required"),
        (["--seen-by", "model"], "grown on these rows"),
        (["--seen-by", "nobody", "--delta", "1"], "delta must be"),
        (["--seen-by", "nobody", "--plot", "bounds.txt"], ".png, .svg or .pdf"),
        (["--seen-by", "nobody", "--plot", "missing/bounds.png"], "no folder"),
    ],
)
def test_bad_usage(run, saved, flags, message):
    shown = run("compare", saved, *flags)
    assert (shown.code, shown.out) == (2, "") and message in shown.err


def test_a_missing_matplotlib_is_named(run, saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    shown = run("compare", saved, "--seen-by", "nobody", "--plot", "bounds.png")
    assert shown.code == 2 and ".[plot]" in shown.err


def test_a_divergence_beyond_the_range_of_floats_is_only_vacuous():
    comparison = compare(certify_margins([0.5] * 9, "1e900"))
    assert {bound.upper for bound in comparison.bounds.values()} == {1}
