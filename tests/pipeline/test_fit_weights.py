"""Weights that minimise the bound."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from certified import AssumptionError, InputError, certify_votes, fit_weights, verify
from certified.core.posterior import Posterior
from certified.data.evidence.weights import read_weights
from certified.pipeline import reweighting

VOTES = Path(__file__).parents[1] / "data" / "votes"


def noisy_votes(classes, rows=800, seed=0):
    """Five good voters among fifteen that guess."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, classes, rows)
    skill = np.where(np.arange(20) < 5, 0.8, 0.0)
    votes = np.where(
        rng.random((rows, 20)) < skill, labels[:, None], rng.integers(0, classes, (rows, 20))
    )
    return votes, labels


def hidden_majority(classes):
    """The label is the plain winner among 19 of 100 voters. The last knows it on most rows."""
    rng = np.random.default_rng(0)
    votes = rng.integers(0, classes, (2000, 100))
    counts = (votes[:, :19, None] == np.arange(classes)).sum(axis=1)
    labels, untied = counts.argmax(axis=1), np.diff(np.sort(counts))[:, -1] > 0
    votes[:, -1] = np.where(rng.random(2000) < 0.8, labels, votes[:, -1])
    return votes[untied], labels[untied]


@pytest.mark.parametrize(
    ("table", "target"), [("mushroom", "0.018"), ("chess", "0.128"), ("spambase", "0.153")]
)
def test_fitted_weights_reach_their_targets_and_hold_on_unseen_rows(table, target):
    seen, unseen = (np.load(VOTES / f"{table}-boosted{part}.npz") for part in ("", ".test"))
    fitted = fit_weights(seen["votes"], seen["labels"], seen["weights"], seen_by="weights")
    assert fitted.certificate.bound <= Fraction(target) < fitted.before.bound
    assert verify(fitted.certificate).valid
    assert fitted.certificate.to_dict()["model"]["origin"] == "reweighted"
    held_out = certify_votes(unseen["votes"], unseen["labels"], fitted.weights, seen_by="nobody")
    assert held_out.sample_error < fitted.certificate.bound


@pytest.mark.parametrize("classes", [2, 4])
def test_it_finds_the_good_voters_and_respects_the_prior(classes):
    votes, labels = noisy_votes(classes)
    prior = [0] + ["1/19"] * 19
    fitted = fit_weights(votes, labels, [0] + [1] * 19, prior=prior, seen_by="model")
    assert fitted.certificate.bound < fitted.before.bound
    assert fitted.weights[0] == 0 and sum(fitted.weights[1:5]) > 4 * sum(fitted.weights[5:])


@pytest.mark.parametrize("classes", [2, 3])
def test_voters_that_help_only_together_beat_one_that_is_good_alone(classes):
    votes, labels = hidden_majority(classes)
    planted = certify_votes(votes, labels, [1] * 19 + [0] * 81, seen_by="weights")
    fitted = fit_weights(votes, labels, seen_by="weights")
    assert float(fitted.certificate.bound) < 1.05 * float(planted.bound)


def test_voters_whose_noise_cancels_only_in_the_whole_vote():
    rng = np.random.default_rng(0)
    labels, outputs = rng.integers(0, 2, 2000), rng.uniform(-0.6, 0.6, (2000, 100))
    outputs[:, :18] += 0.01 * (2 * labels[:, None] - 1) - outputs[:, :18].mean(1, keepdims=True)
    fitted = fit_weights(outputs, labels, seen_by="weights", range=1)
    assert np.flatnonzero(fitted.weights).tolist() == list(range(18))
    assert fitted.certificate.bound < 0.2


def test_the_start_leaves_out_what_the_prior_rules_out_and_iterators_are_read_once():
    votes, labels = noisy_votes(2, rows=100)
    prior = iter([0] + ["1/19"] * 19)
    fitted = fit_weights(votes, labels, prior=prior, classes=iter([0, 1]), seen_by="weights")
    assert fitted.before.weights == [0] + [1] * 19 and fitted.weights[0] == 0


def test_real_outputs_with_slack():
    votes, labels = noisy_votes(2)
    outputs = (2 * votes - 1) * np.random.default_rng(1).random(votes.shape)
    fitted = fit_weights(outputs, labels, seen_by="weights", range=1, slack="0.01")
    assert fitted.certificate.bound < fitted.before.bound and verify(fitted.certificate).valid


def test_a_search_that_goes_wrong_returns_the_given_weights(monkeypatch):
    def guessers(table, evidence, given, settings):
        return [Posterior(read_weights([0] * 10 + [1] * 10), given.prior)]

    monkeypatch.setattr(reweighting, "_candidates", guessers)
    fitted = fit_weights(*noisy_votes(2), [3] * 5 + [0] * 15, seen_by="weights")
    assert fitted.weights == [1] * 5 + [0] * 15 and fitted.certificate.bound == fitted.before.bound


@pytest.mark.parametrize(
    ("votes", "labels"),
    [
        ([[1]], [1]),
        ([[0, 0], [1, 1]], [1, 0]),
        ([[1, 1, 1]] * 9, [1] * 9),
        ([[0, 1, 2]] * 3, [0, 1, 2]),
    ],
)
def test_degenerate_tables(votes, labels):
    for options in ({}, {"max_draws": 1}):
        fitted = fit_weights(votes, labels, seen_by="weights", **options)
        assert fitted.certificate.bound <= fitted.before.bound


def test_what_it_refuses():
    with pytest.raises(AssumptionError, match="no longer seen by nobody"):
        fit_weights(*noisy_votes(2), seen_by="nobody")
    with pytest.raises(InputError, match="minimises sharp"):
        certify_votes(*noisy_votes(2), seen_by="weights", fit_weights="bound", method="tandem")


def test_the_command_saves_the_weights_and_shows_before_and_after(run):
    votes, labels = noisy_votes(2)
    np.savez("t.npz", votes=votes, labels=labels)
    outcome = run(
        "certify", "t.npz", "--seen-by", "weights", "--fit-weights", "bound", "-o", "c.json"
    )
    before = certify_votes(votes, labels, seen_by="weights").sample_error * len(labels)
    assert "Before fitting: 20 voters" in outcome.out and f"({before} of 800 rows)" in outcome.out
    assert "After fitting" in outcome.out and "reweighted" in outcome.out
    again = run("certify", "t.npz", "--seen-by", "weights", "--weights", "c-weights.csv", "--json")
    assert json.loads(again.out)["claim"] == json.loads(Path("c.json").read_text())["claim"]
