"""The workflows and a study's ledger spend the shares of δ that the lemmas are about."""

from fractions import Fraction

import pytest
from sympy import S

from certified import Study
from certified.claims import workflows
from certified.claims.shares import claim_delta, events_of, share_of
from tests.proofs.formulas import at, script

DELTA = Fraction(1, 20)
GROUPS = ["north", "south", "west"]


@pytest.mark.parametrize("size", [1, 2, 77])
def test_the_masses_of_rounds_and_of_bits(size):
    masses = script("selection-masses")
    (stopped,) = workflows.Selection(models=3, chosen=0, rounds=size).prices(DELTA)
    assert S(stopped.share / stopped.options) == at(masses.PLACE, k=size - 1) / 3
    (stored,) = workflows.Compression(bits=size).prices(DELTA)
    assert S(stored.share / stored.options / 2**size) == at(masses.STRING, b=size)


def test_a_twin_and_a_carried_certificate_add_the_disagreement():
    lemma, risk, gap = script("carry-over"), Fraction(1, 8), Fraction(1, 30)
    twin, carried = workflows.Twin(fitted_rows=9), workflows.CarryOver("0.02", "0.125", {})
    assert tuple(S(price.share) for price in twin.prices(DELTA)) == lemma.TWIN_SHARES
    assert S(carried.prices(DELTA)[0].share) == at(lemma.REST, base=Fraction("0.02"), delta=DELTA)
    assert twin.total([risk, gap]) == carried.total([gap]) == lemma.total(risk, gap)


def test_the_draws_and_the_rows_of_a_gaussian_posterior():
    gaussian = workflows.Gaussian(5, 100, 10, "gaffke", 1, 1, 0, 0, "")
    assert tuple(S(x.share) for x in gaussian.prices(DELTA)) == script("batch-means").SHARES


def study_of(*claims, **more):
    return Study.load({"seen_by": "nobody", "claims": list(claims), **more})


def shares(study, question):
    return {(claim.side, S(share)) for claim, _, share in events_of(study, question, GROUPS, "ab")}


def test_the_shares_of_all_bounds():
    lemma, by_site = script("union-of-shares"), {"by": "site", "side": "both"}
    study = study_of(
        {"metric": "balanced-accuracy", "share": 3, **by_site},
        {"metric": "error", "gap": True, **by_site},
        attempts=7,
    )
    plain, gap = study.questions
    sizes = {"total": 4, "groups": 3, "sides": 2}
    for question, share in (
        (plain, at(lemma.SHARE, weight=3, parts=2, **sizes)),
        (gap, at(lemma.GAP_SHARE, weight=1, parts=1, **sizes)),
    ):
        assert shares(study, question) == {("lower", share), ("upper", share)}
    assert S(claim_delta(study, gap)) == S(DELTA) / 4 / at(lemma.OPTIONS, attempts=7, mass=1)


def test_the_shares_of_all_goals():
    lemma, listed = script("all-goals"), {"metric": "error", "by": "site", "groups": GROUPS}
    study = study_of(
        listed | {"name": "each", "at_most": 0.5},
        listed | {"name": "near", "gap": True, "at_most": 0.5},
        listed | {"name": "far", "gap": True, "at_least": 0.1},
        *({"metric": "error", "name": by, "by": by, "at_most": 0.5} for by in ("age", "ward")),
        control="all-goals",
    )
    each, near, far, *searches = study.questions
    assert shares(study, each) == {("upper", 1)}
    assert shares(study, near) == {("upper", at(lemma.GAP_ABOVE, parts=1))}
    assert shares(study, far) == {("lower", at(lemma.GAP_BELOW, parts=1, groups=3))}
    assert {S(share_of(study, x)) for x in searches} == {at(lemma.SEARCH_SHARE, searches=2)}
