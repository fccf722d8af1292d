import json
import pickle
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from certified import InputError, certify_votes
from certified.data.evidence.canonical import json_digest
from certified.pipeline.shards.api import certify_shards, summarize
from certified.pipeline.shards.merging import widened
from certified.pipeline.shards.shard import Shard

RANDOM = np.random.default_rng(0)
LABELS = RANDOM.integers(0, 3, 400)
VOTES = np.where(RANDOM.random((400, 5)) < 0.8, LABELS[:, None], RANDOM.integers(0, 3, (400, 5)))
WEIGHTS = [0.1, 0.3, 0, 0.25, 0.35]
PRIOR = ["1/10", "3/10", "1/10", "1/5", "1/4"]


def without_digests(certificate):
    document = certificate if isinstance(certificate, dict) else certificate.to_dict()
    del document["evidence"]["digests"]
    return document


@pytest.mark.parametrize("real", [False, True])
def test_any_split_gives_the_certificate_of_the_whole(tmp_path, real):
    votes, labels = (VOTES / 2 - 0.4, LABELS // 2) if real else (VOTES, LABELS)
    vote = {"weights": WEIGHTS, "prior": PRIOR, "slack": "1/50", "range": 1 if real else None}
    claim = {"seen_by": "weights", "per_class": True, "max_draws": 16}
    whole = certify_votes(votes, labels, **vote, **claim)
    assert certify_shards(summarize(votes, labels, **vote), **claim) == whole
    order = RANDOM.permutation(400)
    shards = [summarize(votes[rows], labels[rows], **vote) for rows in np.split(order, [30, 250])]
    shards[0].save(tmp_path / "part")
    assert Shard.load(tmp_path / "part") == shards[0] == pickle.loads(pickle.dumps(shards[0]))
    merged = certify_shards([shards[2], tmp_path / "part", shards[1]], **claim)
    assert without_digests(merged) == without_digests(whole)


def test_shards_may_lack_classes():
    blocks = [["a"], ["b", "d"], ["a", "b", "c"]]
    rows = [RANDOM.choice(classes, (40, 6)) for classes in blocks]
    claim = {"seen_by": "weights", "per_class": True, "max_draws": 4}
    merged = certify_shards([summarize(part[:, 1:], part[:, 0]) for part in rows], **claim)
    whole = np.concatenate(rows)
    assert without_digests(merged) == without_digests(
        certify_votes(whole[:, 1:], whole[:, 0], **claim)
    )


@given(
    st.integers(0, 2**32),
    st.integers(1, 4),
    st.lists(st.integers(1, 3) | st.integers(1, 2**15), min_size=1, max_size=4),
    st.sampled_from([0, Fraction(1, 3), Fraction(1, 2), Fraction(1, 2**15)]),
)
def test_widening_equals_summarising_among_more_classes(seed, count, weights, slack):
    rows = 2 * np.random.default_rng(seed).integers(0, count, (30, len(weights) + 1)) + 1
    own = range(1, 2 * count, 2)
    narrow = summarize(rows[:, 1:], rows[:, 0], weights, classes=own, slack=slack)._evidence
    for classes in ([0, *own], range(9)):
        wide = summarize(rows[:, 1:], rows[:, 0], weights, classes=classes, slack=slack)._evidence
        assert widened(narrow, wide.coding.classes).groups == wide.groups


def frame(names):
    return pd.DataFrame(VOTES[200:], columns=list(names))


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"votes": VOTES[:200], "labels": LABELS[:200]}, "hold the same rows"),
        ({"weights": [1, 1, 1, 1, 2]}, "different weights"),
        ({"slack": "0.1"}, "different slack"),
        ({"prior": PRIOR}, "different priors"),
        ({"classes": range(4)}, "the same classes"),
        ({"votes": VOTES[:200], "labels": LABELS[:200], "classes": range(4)}, "the same classes"),
        ({"votes": VOTES[200:, :4]}, "has 5 voters but shards.1. has 4"),
        ({"votes": frame("abced")}, "voter 4 is 'd' in shards.0. but 'e' in shards.1."),
        ({"votes": VOTES[200:] - 1, "labels": LABELS[200:] // 2, "range": 1}, "different"),
    ],
)
def test_shards_that_do_not_belong_together_are_refused(other, message):
    first = summarize(pd.DataFrame(VOTES[:200], columns=list("abcde")), LABELS[:200])
    second = summarize(**({"votes": frame("ABCDE"), "labels": LABELS[200:]} | other))
    with pytest.raises(InputError, match=message):
        certify_shards([first, second], seen_by="nobody")


@pytest.mark.parametrize(
    ("one", "other", "message"),
    [([0, 1], [-1, 1], "two codings"), (["cat", "dog"], ["Cat", "dog"], "letter case")],
)
def test_shards_in_different_codings_are_refused(one, other, message):
    shards = [summarize([[name] for name in names], names) for names in (one, other)]
    with pytest.raises(InputError, match=message):
        certify_shards(shards, seen_by="nobody")


def test_voters_that_differ_only_in_case_are_not_swapped():
    frame = pd.DataFrame(VOTES[:, :2], columns=["a", "A"])
    shards = [summarize(part, LABELS) for part in (frame, frame[["A", "a"]])]
    with pytest.raises(InputError, match="same voters in the same order"):
        certify_shards(shards, seen_by="nobody")


@pytest.mark.parametrize("shards", [[], None, [3], ["absent.json"]])
def test_what_is_no_list_of_shards(shards):
    with pytest.raises(InputError):
        certify_shards(shards, seen_by="nobody")


def test_a_damaged_summary_is_refused_or_unchanged(tmp_path):
    path, shard = tmp_path / "part", summarize(VOTES[:20], LABELS[:20], WEIGHTS, prior=PRIOR)
    shard.save(path)
    content, refused = path.read_bytes(), 0
    for at in RANDOM.integers(0, len(content), 300):
        path.write_bytes(content[:at] + RANDOM.choice([b"1", b'"', b"-", b" "]) + content[at + 1 :])
        try:
            assert Shard.load(path) == shard
        except InputError:
            refused += 1
    assert refused > 200


@pytest.mark.parametrize("classes", [2, 3])
def test_a_fresh_digest_does_not_excuse_wrong_fields(tmp_path, classes):
    path = tmp_path / "part"
    summarize(VOTES % classes, LABELS % classes).save(path)
    text = path.read_text()
    junk = (0, -1, 1.5, "x", [], [[1, 1]], {"a": 1})
    for in_group in (False, True):
        keys = json.loads(text)["groups"][0] if in_group else json.loads(text)
        for key, value in ((key, value) for key in {*keys, "more"} - {"digest"} for value in junk):
            if key in keys and keys[key] == value and type(keys[key]) is type(value):
                continue
            fields = json.loads(text)
            (fields["groups"][0] if in_group else fields)[key] = value
            del fields["digest"]
            path.write_text(json.dumps(fields | {"digest": json_digest(fields)}))
            with pytest.raises(InputError, match="part"):
                Shard.load(path)


@pytest.fixture
def parts(run, tmp_path):
    """The table in three shards of three formats, each summarised."""
    table = pd.DataFrame(VOTES, columns=list("abcde")).assign(label=LABELS)
    table.to_csv("whole.csv", index=False)
    pd.Series(WEIGHTS, list("abcde")).to_csv("w.csv")
    pd.Series(PRIOR, list("abcde"))[::-1].to_csv("p.csv")
    one, two, three = (table[a:b] for a, b in pairwise([0, 100, 250, 400]))
    one.to_csv("a.csv.gz", sep=";")
    two.to_parquet("b.parquet")
    three.to_csv("c.tsv", sep="\t", index=False)
    for name in ("a.csv.gz", "b.parquet", "c.tsv"):
        assert run("summarize", name, "--weights", "w.csv", "-o", name[0]).code == 0
    return ["a", "b", "c"]


def test_the_commands_merge_and_the_verifier_checks_the_shards(run, parts):
    claim = ["--seen-by", "weights", "--max-draws", 8, "--prior", "p.csv", "--json"]
    merged = run("certify", *parts, "--weights", "w.csv", *claim, "-o", "cert.json")
    whole = run("certify", "whole.csv", "--weights", "w.csv", *claim)
    assert without_digests(json.loads(merged.out)) == without_digests(json.loads(whole.out))
    evidence = [f"--evidence={name}" for name in ("a.csv.gz", "b.parquet", "c.tsv")]
    assert run("verify", "cert.json", *evidence).code == 0


def test_the_commands_refuse_what_would_mislead(run, parts, tmp_path):
    (tmp_path / "equal.csv").write_text("1,1,1,1,1")
    (tmp_path / "other.json").write_text("{}")
    for arguments, message in [
        (["a", "b", "a"], "a and a hold the same rows"),
        (["a", "whole.csv"], "whole.csv is not a summary"),
        (["a", "absent"], "cannot read absent"),
        (["a", "other.json"], "other.json is JSON, but not a summary"),
        (["a", "--weights", "equal.csv"], "--weights is not what"),
        (["a", "--slack", "0.1"], "--slack is not what"),
        (["a", "--range", "1"], "--range is not what"),
        (["a", "--classes", "0,1"], "--classes is not what"),
        (["a", "--fit-weights", "boost"], "needs the rows"),
    ]:
        outcome = run("certify", *arguments, "--seen-by", "weights", "-o", "cert.json")
        assert (outcome.code, message in outcome.err) == (2, True), outcome.err
    assert not (tmp_path / "cert.json").exists()
    assert "not a table" in run("summarize", "a").err
    assert "will not write" in run("summarize", "whole.csv", "-o", "whole.csv").err


def test_the_verifier_accepts_shards_that_lack_classes(run, tmp_path):
    for name, rows in {"a": "x,x\nx,x\n", "b": "y,z\nz,z\ny,y\n"}.items():
        (tmp_path / f"{name}.csv").write_text("voter,label\n" + rows)
        assert run("summarize", f"{name}.csv").code == 0
    summaries = ["a.csv.summary.json", "b.csv.summary.json"]
    assert run("certify", *summaries, "--seen-by", "nobody", "-o", "cert.json").code == 0
    assert run("verify", "cert.json", "--evidence", "a.csv", "--evidence", "b.csv").code == 0
    assert run("verify", "cert.json", "--evidence", "a.csv").code == 1
