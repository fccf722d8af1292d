"""No certificate leaves unverified, and none is verified at any cost."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import certified
from certified.pipeline import ledger
from tests.verifier.examples import example

X = np.random.default_rng(0).normal(size=(400, 2))
Y = (X[:, 0] > 0).astype(int)
VOTES = np.column_stack([Y, Y, X[:, 0] > 0.1])

ROUTES = {
    "hold-out": lambda: certified.certify_votes(VOTES, Y, seen_by="nobody"),
    "vote": lambda: certified.certify_votes(VOTES, Y, seen_by="weights"),
    "margins": lambda: certified.certify_margins([0.9] * 400, kl=1),
    "shards": lambda: certified.certify_shards([certified.summarize(VOTES, Y)], seen_by="nobody"),
    "estimator": lambda: certified.CertifiedVoteClassifier().fit(X > 0, Y).certificate_,
    "tree": lambda: on_its_own_rows(DecisionTreeClassifier()),
    "linear": lambda: on_its_own_rows(LogisticRegression()),
    "forest": lambda: on_its_own_rows(RandomForestClassifier(5, random_state=0)),
}


def on_its_own_rows(model):
    return certified.certify(model.fit(X, Y), X, Y, seen_by="model")


@pytest.fixture
def fault(monkeypatch):
    """Every bound is written a hundredth too low."""
    monkeypatch.setattr(ledger, "_GAP", Fraction(-1, 100))


@pytest.mark.parametrize("route", ROUTES)
def test_a_planted_fault_is_an_internal_error(fault, route):
    with pytest.raises(certified.InternalError, match="stronger than"):
        ROUTES[route]()


def test_the_command_then_writes_and_prints_nothing(run, fault):
    np.savez("t.npz", votes=VOTES, labels=Y)
    outcome = run("certify", "t.npz", "--seen-by", "weights", "--fit-weights", "boost")
    assert (outcome.code, outcome.out) == (2, "") and "a fault in certified" in outcome.err
    assert list(Path().iterdir()) == [Path("t.npz")]


def test_masses_that_nearly_sum_to_1_beside_a_tiny_one():
    prior = ["0.5", "0.4" + "9" * 60, "1e-9999"]
    assert certified.certify_votes(VOTES, Y, seen_by="model", prior=prior).bound <= 1


def many_large_classes():
    certificate = example("binomial")
    group, line = certificate["evidence"]["groups"][0], certificate["ledger"][-1]
    names = [f"{i:04}" for i in range(1000)]
    certificate["evidence"]["groups"] = [group | {"class": c, "rows": 10**10} for c in names]
    certificate["ledger"] = [line | {"class": name} for name in names]
    return certificate


def long_bounds():
    certificate = example("binomial")
    certificate["evidence"]["rows"] = 10**12
    certificate["ledger"][0]["bound"] = "1e-9999"
    return certificate


def huge_weights():
    certificate = example("sharp")
    voter = certificate["model"]["support"][0]
    certificate["model"]["support"] = [voter | {"weight": f"{i}e9999"} for i in range(1, 20_000)]
    return certificate


@pytest.mark.parametrize("costly", [many_large_classes, long_bounds, huge_weights])
def test_a_costly_certificate_is_refused_before_any_work(costly, monkeypatch):
    monkeypatch.delattr("certified.verifier.votes.check_theorem_applies")
    with pytest.raises(certified.InputError, match="limit of 100,000,000 steps"):
        certified.verify(costly())


def test_the_limit_can_be_lifted_and_binds_the_producer_too(run, monkeypatch):
    monkeypatch.setattr("certified.verifier.cost.MAX_STEPS", 10)
    Path("c.json").write_text(json.dumps(example("tandem")))
    refused = run("verify", "c.json")
    assert refused.code == 2 and "--no-limit" in refused.err
    assert run("verify", "c.json", "--no-limit").code == 0
    assert certified.Certificate.load("c.json").theorem == "tandem"
    with pytest.raises(certified.InputError, match="fewer voters"):
        ROUTES["vote"]()
