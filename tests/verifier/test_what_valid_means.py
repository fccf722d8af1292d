"""A consistent forgery is rejected, or makes a line under "Not checked" false.

The labels are coin flips, so every model's true error is one half.
"""

import json
import pickle
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import certified
from tests.verifier import oracle
from tests.verifier.examples import write_csv

ROWS = 200
FEATURES = np.random.default_rng(0).integers(1000, size=(ROWS, 3))
LABELS = np.random.default_rng(1).integers(2, size=ROWS)
PERFECT = {"kind": "hard", "classes": ["0", "1"], "weights": [1]}
PERFECT["rows"] = [(label, (label,)) for label in LABELS.tolist()]

MODEL = ("--model", "model.pkl", "--allow-pickle")
DEPTHS = {
    "arithmetic": (),
    "votes": ("--evidence", "votes.csv"),
    "bytes": ("--model", "model.pkl"),
    "content": MODEL,
    "run": (*MODEL, "--evidence", "data.csv"),
}


@pytest.fixture
def honest(run):
    """Certify a model as the command does, and keep its file as model.pkl."""
    rows = np.column_stack([FEATURES, LABELS])
    np.savetxt("data.csv", rows, "%d", ",", header="a,b,c,label", comments="")
    write_csv(Path("votes.csv"), PERFECT)

    def certify(model, seen_by, *flags):
        Path("model.pkl").write_bytes(pickle.dumps(model))
        outcome = run("certify", "data.csv", *MODEL, "--seen-by", seen_by, "--json", *flags)
        return json.loads(outcome.out)

    return certify


@pytest.fixture
def exposed(run):
    """For each depth, "rejected" or "listed": what gives away the forgery of a false line."""

    def outcomes(forgery, false_line, depths=DEPTHS):
        Path("c.json").write_text(json.dumps(oracle.seal(forgery)))
        found = {}
        for depth in depths:
            verdict = json.loads(run("verify", "c.json", "--json", *DEPTHS[depth]).out)
            listed = any(false_line in line for line in verdict["unchecked"])
            valid = verdict["status"] == "valid"
            found[depth] = "rejected" if not valid else "listed" if listed else "hidden"
        return found

    return outcomes


def listed_until(depth, depths=DEPTHS):
    names = list(depths)
    return {
        name: "listed" if i < names.index(depth) else "rejected" for i, name in enumerate(names)
    }


def stump(rows=slice(None)):
    return DecisionTreeClassifier(max_depth=1, random_state=0).fit(FEATURES[rows], LABELS[rows])


def test_a_memorising_tree_described_as_one_leaf(honest, exposed):
    real = honest(DecisionTreeClassifier(random_state=0).fit(FEATURES, LABELS), "model")
    forgery = oracle.certify(PERFECT | {"masses": ["0.07"]}, "first-order")
    forgery["assumptions"] = real["assumptions"]
    forgery["model"] |= {"prior": "code", "features": 3, "source": real["model"]["source"]}
    forgery["model"]["support"][0]["tree"] = {"reading": "float32", "nodes": [1]}
    assert Fraction(forgery["claim"]["upper"]) < 0.1
    assert exposed(forgery, "the described tree is") == listed_until("run")
    assert certified.verify("c.json", "data.csv").status == "invalid"


def test_perfect_predictions_beside_a_real_model(honest, exposed):
    forgery = oracle.certify(PERFECT, "binomial")
    forgery["model"]["source"] = honest(stump(), "nobody")["model"]["source"]
    assert exposed(forgery, "which was not run") == listed_until("run")
    verdict = certified.verify("c.json", "votes.csv", model="model.pkl")
    assert verdict.valid and "which was not run" in str(verdict)


WITHOUT_VOTES = [depth for depth in DEPTHS if depth != "votes"]


def boosted():
    noise = np.random.default_rng(2).integers(2, size=ROWS)
    return AdaBoostClassifier(n_estimators=8, random_state=0).fit(FEATURES, noise)


def test_refitted_weights_marked_as_the_models_own(honest, exposed):
    forgery = honest(boosted(), "weights", "--fit-weights", "boost", "--method", "first-order")
    assert exposed(forgery, "new weights", ["run"]) == {"run": "listed"}
    forgery["model"]["origin"], forgery["model"]["source"]["weights"] = "given", "own"
    assert exposed(forgery, "the deployed model's own", WITHOUT_VOTES) == listed_until(
        "run", WITHOUT_VOTES
    )


def test_a_slack_that_is_too_small(honest, exposed):
    forgery = honest(boosted(), "weights", "--method", "first-order")
    assert Fraction(forgery["model"]["slack"]) > 0
    forgery["model"]["slack"] = "0"
    assert exposed(forgery, "within the slack, 0,", WITHOUT_VOTES) == listed_until(
        "run", WITHOUT_VOTES
    )


def test_invented_out_of_bag_losses(honest, exposed):
    real = honest(RandomForestClassifier(4, random_state=0).fit(FEATURES, LABELS), "model")
    losses = {name: part | {"loss": "0"} for name, part in real["evidence"]["out_of_bag"].items()}
    soft = PERFECT | {"kind": "soft", "weights": [1] * 4, "rows": [(0, ((2**30, 0),) * 4)] * ROWS}
    forgery = oracle.certify_out_of_bag(soft, losses)
    forgery["model"]["source"] = real["model"]["source"]
    assert Fraction(forgery["claim"]["upper"]) < 0.5
    expected = listed_until("run") | {"votes": "rejected"}
    assert exposed(forgery, "That the summary is what the rows give") == expected


@pytest.mark.parametrize("field", ["digest", "type", "classes"])
def test_the_file_of_one_model_with_the_description_of_another(honest, exposed, field):
    other = honest(stump(slice(50)), "nobody")["model"]["source"]
    other |= {"type": "SVC", "classes": ["1", "0"]}
    forgery = honest(stump(), "nobody")
    forgery["model"]["source"][field] = other[field]
    assert exposed(forgery, "type, classes and content digest", WITHOUT_VOTES) == listed_until(
        "content", WITHOUT_VOTES
    )


def test_the_content_of_one_model_with_the_file_of_another(honest, exposed):
    other = honest(stump(slice(50)), "nobody")["model"]["source"]["file"]
    forgery = honest(stump(), "nobody")
    forgery["model"]["source"]["file"] = other
    assert set(exposed(forgery, "as any named file does", ["content", "run"]).values()) == {
        "listed"
    }


def test_margins_that_are_not_the_posteriors(run, exposed):
    forgery = certified.certify_margins([1.0] * ROWS, kl=0).to_dict()
    Path("votes.csv").write_text("label,margin\n" + "1,1\n" * ROWS)
    for line in ("those of the posterior", "exact or rounded down", "divergence from its prior"):
        assert set(exposed(forgery, line, ["arithmetic", "votes"]).values()) == {"listed"}


def test_a_model_that_was_run_leaves_only_declarations_and_its_deployment(honest, run):
    Path("c.json").write_text(json.dumps(honest(stump(), "model")))
    verdict = json.loads(run("verify", "c.json", "--json", *DEPTHS["run"]).out)
    assert verdict["status"] == "valid" and "DecisionTreeClassifier" in verdict["claim"]
    for settled in ("forgery", "not run", "described tree", "content digest"):
        assert settled not in str(verdict["unchecked"])


@pytest.mark.parametrize("seen_by", ["nobody", "model"])
def test_features_without_described_trees_are_undecided(honest, seen_by):
    forest = RandomForestClassifier(4, random_state=0).fit(FEATURES, LABELS)
    verdict = certified.verify(honest(forest, seen_by), "data.csv", model="model.pkl")
    assert verdict.status == "undecided" and "certified verify --model" in verdict.reason


def test_a_verdict_is_never_retried_with_the_producers_reader(run, monkeypatch):
    Path("c.json").write_text(json.dumps(oracle.certify(PERFECT, "binomial")))
    write_csv(Path("votes.csv"), PERFECT, PERFECT["rows"][1:])
    monkeypatch.setattr(
        "certified.data.readers.tidy.tidy_copy",
        lambda file, _, copy: write_csv(copy, PERFECT),
    )
    assert run("verify", "c.json", "--evidence", "votes.csv").code == 1
    assert run("verify", "c.json", "--evidence", "votes.csv", "--encoding", "utf-8").code == 0
