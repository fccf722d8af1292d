"""Coq's checkers for votes, against the oracle and the verifier. Run with `pytest -m coq`."""

import math
from fractions import Fraction
from pathlib import Path

import pytest

from certified.claims.version_1 import encode_tree
from certified.core.trees import Split, Tree
from certified.exports.coq.trees import tree_literal
from certified.verifier.prior import tree_factors
from tests.exports.coq.running import coq_accepts, shell
from tests.verifier import oracle
from tests.verifier.examples import table

pytestmark = [pytest.mark.coq, pytest.mark.usefixtures("run")]

SHARP = {"draws": 64, "threshold": 35, "prior": "urn", "strength": 4}
TWO = table(rows=6000, failures=300)
SOFT = table("soft", ("a", "b", "c", "d"), rows=6000, failures=60)


def moved(certificate, side, factor):
    """With the claim's bound on one side scaled. Coq is asked about the claim alone."""
    bound = str(Fraction(certificate["claim"][side]) * factor)
    return certificate | {"claim": certificate["claim"] | {side: bound}}


def assert_coq_agrees_with_the_oracle(development, certificate, side="upper"):
    """The oracle's bound is a relative 10⁻¹³ on the safe side of the value."""
    assert 0 < Fraction(certificate["claim"][side]) < 1
    assert coq_accepts(development, certificate)
    stronger = 1 - Fraction(1, 10**12) if side == "upper" else 1 + Fraction(1, 10**10)
    assert not coq_accepts(development, moved(certificate, side, stronger))


@pytest.mark.parametrize(
    ("theorem", "witness"),
    [
        ("schapire", {"draws": 200, "margin": "0.4"}),
        ("averaging-sqrt", {"draws": 200, "margin": "2/5"}),
        # A margin of 3/7 falls in the bin 7021, whose lower end is this θ: its rows count as small.
        ("averaging", {"draws": 200, "margin": "7021/16384"}),
        ("averaging-fixed", {"draws": 90, "margin": "0.42", "threshold": 54}),
    ],
)
def test_the_margin_theorems_to_twelve_digits(development, theorem, witness):
    assert_coq_agrees_with_the_oracle(development, oracle.certify(TWO, theorem, witness))


def test_many_classes_with_soft_voters_and_slack_to_twelve_digits(development):
    certificate = oracle.certify(SOFT, "sharp", SHARP, slack="0.01")
    assert all(certificate["evidence"]["groups"][0][name] for name in ("wrong", "leads"))
    assert_coq_agrees_with_the_oracle(development, certificate)


def test_the_lower_side_with_slack_to_ten_digits(development):
    votes = table(rows=6000, failures=2000)
    certificate = oracle.certify(
        votes, "sharp", SHARP | {"threshold": 41}, slack="0.05", lower=True
    )
    assert_coq_agrees_with_the_oracle(development, certificate, "lower")


@pytest.mark.parametrize(("pairs", "better"), [("0.09", "first-order"), ("0.01", "tandem")])
def test_out_of_bag_to_twelve_digits(development, pairs, better):
    losses = {"first-order": {"rows": 2200, "loss": "0.1"}, "tandem": {"rows": 800, "loss": pairs}}
    certificate = oracle.certify_out_of_bag(SOFT, losses)
    assert min(certificate["ledger"], key=lambda e: Fraction(e["bound"]))["theorem"] == better
    assert_coq_agrees_with_the_oracle(development, certificate)


def test_the_mass_of_every_kind_of_tree_is_exactly_the_verifier_s(development):
    splits = [Split(6, "at", at) for at in [(5, -1, 0), (1, 0, -1), (0, 0, 0), (5, -1, 1)]]
    splits += [Split(0, "at", at, True) for at in [(1 - 2**31, -12, -2), (1024, 3, 2), (-1, 0, 0)]]
    splits += [Split(1, "raw", (2**32 - 1,)), Split(2, "in", (0,)), Split(3, "in", (2, 3, 700))]
    trees = [Tree((2,)), Tree((-1,), "float64-flush", 0, 0)]
    trees += [Tree((split, 0, 2)) for split in splits]
    trees += [Tree((*splits[:4], 1, *splits[4:], *range(-5, 5)), "float64", 2, 15)]
    lines = ["From Coq Require Import QArith.", "From Certified Require Import CodeChecker."]
    for tree in trees:
        factors = tree_factors(encode_tree(tree), 7, {"classes": "abc", "kind": "soft"})
        top, bottom = math.prod(x**n for x, n in factors.items()).as_integer_ratio()
        for mass, answer in [(f"{top} # {bottom}", "true"), (f"{top} # {bottom} - 1", "false")]:
            check = f"check_code 7 3 [{tree_literal(tree)}] [(1%Z, {mass})]"
            lines += [f"Goal {check} = {answer}. now vm_compute. Qed."]
    Path("Masses.v").write_text("\n".join(lines), encoding="utf-8")
    code, log = shell(".", "coqc", "-q", "-Q", development, "Certified", "Masses.v")
    assert code == 0, log
