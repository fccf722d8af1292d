"""Out-of-bag certificates, checked against their votes."""

import random
from fractions import Fraction
from hashlib import sha256
from itertools import product

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

import certified
from tests.verifier import oracle
from tests.verifier.soft_tables import write_soft_csv

ONE = 2**30


def bagged():
    """The voter without weight leaves the fewest rows."""
    rng = random.Random(0)

    def vote(chance):
        low, high = sorted(rng.choice([0, ONE, rng.randrange(ONE)]) for _ in range(2))
        return (low, high - low, ONE - high) if rng.random() < chance else (0, 0, 0)

    rows = [(rng.randrange(3), tuple(map(vote, (0.7, 0.3, 0.7, 0.6)))) for _ in range(50)]
    return {"kind": "soft", "classes": [*"abc"], "weights": [3, 0, 2, 5], "rows": rows}


def exact_losses(votes):
    """Straight from the format's table."""
    shares, found = [Fraction(w, sum(votes["weights"])) for w in votes["weights"]], {}
    for order, name in enumerate(("first-order", "tandem"), 1):
        counts, loss = [], 0
        for voters in product(range(len(shares)), repeat=order):
            left = [(y, row) for y, row in votes["rows"] if all(any(row[h]) for h in voters)]
            losses = [np.prod([1 - Fraction(row[h][y], ONE) for h in voters]) for y, row in left]
            loss += np.prod([shares[h] for h in voters]) * sum(losses) / len(left)
            counts.append(len(left))
        found[name] = {"rows": min(counts), "loss": str(loss)}
    return found


def stating(votes, losses):
    """A certificate with the digest of these votes."""
    filled = [(y, ((ONE, 0, 0),) * len(row)) for y, row in votes["rows"]]
    certificate = oracle.certify_out_of_bag(votes | {"rows": filled}, losses)
    digest = sha256(oracle.canonical_bytes(votes, votes["rows"]))
    certificate["evidence"]["digests"] = [digest.hexdigest()]
    return certificate


VOTES = bagged()


@pytest.mark.parametrize("block", [7, 10, 2**14])
def test_the_exact_losses_pass(block, tmp_path, monkeypatch):
    monkeypatch.setattr("certified.verifier.bags.BAG_BLOCK", block)
    certificate = stating(VOTES, exact_losses(VOTES))
    (tmp_path / "e").write_bytes(oracle.canonical_bytes(VOTES, VOTES["rows"]))
    for file in (tmp_path / "e", write_soft_csv(tmp_path / "t.csv", VOTES)):
        verdict = certified.verify(certificate, file)
        assert verdict.valid and "at least the exact one" in verdict.checked[-1]
        assert "mark the rows that each tree really drew" in str(verdict.unchecked)
    assert "zeros" not in str(certified.verify(certificate))


@pytest.mark.parametrize("name", ["first-order", "tandem"])
@pytest.mark.parametrize(("field", "change"), [("rows", 1), ("rows", -1), ("loss", "-1e-60")])
def test_any_other_count_or_a_smaller_loss_is_invalid(name, field, change, tmp_path):
    losses = exact_losses(VOTES)
    stated = losses[name][field]
    losses[name][field] = type(stated)(Fraction(stated) + Fraction(change))
    verdict = certified.verify(stating(VOTES, losses), write_soft_csv(tmp_path / "t.csv", VOTES))
    assert verdict.status == "invalid" and f"out_of_bag.{name}.{field}" in verdict.reason


def test_other_evidence_is_invalid(tmp_path):
    losses, file = exact_losses(VOTES), tmp_path / "e"
    certificate = stating(VOTES, losses)
    verdict = certified.verify(certificate, write_soft_csv(file, VOTES, VOTES["rows"][::-1]))
    assert verdict.status == "invalid" and "differs" in verdict.reason
    certificate["evidence"]["rows"] += 1
    assert "50 rows, not 51" in certified.verify(certificate, write_soft_csv(file, VOTES)).reason
    partial = VOTES | {"rows": [*VOTES["rows"], (0, ((1, 0, 0),) * 4)]}
    file.write_bytes(oracle.canonical_bytes(partial, partial["rows"]))
    verdict = certified.verify(stating(partial, losses), file)
    assert verdict.status == "invalid" and "in row 51, a soft vote adds up" in verdict.reason


def test_a_real_forest(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.integers(1000, size=(150, 10))
    y = (X[:, 0] + rng.integers(500, size=len(X)) > 700).astype(int)
    forest = RandomForestClassifier(5, random_state=0).fit(X, y)
    certificate = certified.certify(forest, X, y, seen_by="model")
    cast = np.stack([tree.predict_proba(X) * ONE for tree in forest.estimators_], 1).astype(int)
    for h, drawn in enumerate(forest.estimators_samples_):
        cast[drawn, h] = 0
    votes = {"classes": ["0", "1"], "weights": [1] * 5, "rows": list(zip(y, cast, strict=True))}
    assert certified.verify(certificate, write_soft_csv(tmp_path / "t.csv", votes))
    # As many features as the votes have columns.
    features = list(zip(y, X.reshape(cast.shape), strict=True))
    verdict = certified.verify(certificate, write_soft_csv(tmp_path / "t.csv", votes, features))
    assert verdict.status == "undecided" and "certified verify --model" in verdict.reason
