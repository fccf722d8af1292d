"""Each workflow from the command gives what it gives from Python, and can be checked there."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from certified import Certificate, carry_over, verify
from tests.models.workflows.examples import TRAIN, UNLABELLED, VALID, VOTES, booster, example, tree

skops = pytest.importorskip("skops.io")


def table(name, X, **more):
    frame = pd.DataFrame(X, columns=[*"abc"]).assign(**more)
    frame.to_parquet(name) if name.endswith("parquet") else frame.to_csv(
        name, index="index" in name
    )
    return name


def certified(run, *arguments):
    done = run("certify", *arguments, "-o", "c.json", "--bundle", "b")
    assert done.code == 0, done.err
    assert verify("b").depth == "evidence"
    return Certificate.load("c.json")


def test_selection_and_running_the_model_again(run):
    skops.dump(booster(), "m.skops")
    flags = table("v.csv", VALID[0], label=VALID[1]), "--model", "m.skops"
    assert certified(run, *flags, "--seen-by", "selection").bound == example("rounds").bound
    assert run("verify", "c.json", "--evidence", *flags).code == 0
    assert (
        run("verify", "c.json", "--evidence", table("v.csv", TRAIN[0], label=1), *flags[1:]).code
        == 1
    )


@pytest.mark.parametrize("name", ["u.csv", "u.parquet", "u.npz", "blank.csv", "index.csv"])
def test_a_twin(run, name):
    skops.dump(tree(4), "m.skops")
    if name == "u.npz":
        np.savez(name, X=UNLABELLED)
    else:
        table(name, UNLABELLED, **({"label": ""} if name == "blank.csv" else {}))
    flags = table("t.csv", TRAIN[0], label=TRAIN[1]), "--model", "m.skops", "--seen-by", "model"
    assert certified(run, *flags, "--unlabelled", name).bound == example("twin").bound
    assert "chance does not explain" in run("certify", *flags, "--unlabelled", "t.csv").err


def test_columns_of_predictions(run):
    Path("m.xz").write_bytes(bytes(8))
    table("t.csv", TRAIN[0], truth=TRAIN[1], guess=tree(2).predict(TRAIN[0]))
    flags = "t.csv", "--seen-by", "model", "--label", "truth", "--prediction", "guess"
    assert certified(run, *flags, "--bits", 60).bound == example("compression").bound
    assert certified(run, *flags, "--compressed", "m.xz").workflow.bits == 64
    assert run("verify", "c.json", "--evidence", "t.csv", "--attach", "m.xz").code == 0

    example("list").save("old.json")
    old, new = tree(4).predict(UNLABELLED), tree(3).predict(UNLABELLED)
    flags = table("u.parquet", UNLABELLED, v1=old, prediction=new), "--carry-over", "old.json"
    assert certified(run, *flags, "--old", "v1").bound == carry_over("old.json", old, new).bound
    assert run("verify", "c.json", "--evidence", "u.parquet").code == 0
    assert run("report", "c.json").code == 0


def test_the_gibbs_risk(run):
    Path("w.txt").write_text("1\n3\n0\n")
    np.savez("v.npz", votes=VOTES, labels=VALID[1])
    for flags in (
        (table("v.csv", VOTES, label=VALID[1]), "--gibbs"),
        ("v.npz", "--gibbs"),
        (table("index.csv", (VALID[1][:, None] != VOTES) * 1), "--losses"),
        (
            table("l.csv", (VALID[1][:, None] != VOTES) * 1, id=range(200)),
            "--losses",
            "--ignore",
            "id",
        ),
    ):
        made = certified(run, *flags, "--weights", "w.txt", "--seen-by", "weights")
        assert made.bound == example("gibbs").bound
        assert run("verify", "c.json", "--evidence", flags[0]).code == 0
    np.savetxt("bare.csv", VOTES / 3, delimiter=",")
    assert "needs a header" in run("certify", "bare.csv", "--losses", "--seen-by", "weights").err


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--gibbs", "needs --seen-by"),
        ("--gibbs --seen-by weights --range 1", "does not go with --range"),
        ("--gibbs --bits 3", "does not go with"),
        ("--seen-by selection", "needs --model"),
        ("--seen-by model --bits 3 --claim recall", "does not go with --claim"),
        ("--old a", "goes with --carry-over"),
    ],
)
def test_flags_that_do_not_fit(run, flags, cause):
    done = run("certify", table("v.csv", VOTES, label=VALID[1]), *flags.split())
    assert done.code == 2 and cause in done.err
