"""Studies from the command and from Python: their values, gates, files and stored forms."""

import csv
import json
import pickle
import subprocess
import sys
import tomllib
from fractions import Fraction
from importlib.resources import files
from pathlib import Path

import jsonschema
import msgspec
import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

from certified import (
    AssumptionError,
    Certificate,
    InputError,
    Study,
    StudyShard,
    certify_shards,
    certify_study,
    certify_votes,
    compare,
    summarize_study,
    verify,
)
from certified.claims import version_2, version_2_workflow

STUDIES = Path(__file__).parents[1] / "data" / "studies"
STORED = Path(__file__).parent / "stored"
ROWS = STUDIES / "predictions.csv"
FRAME = pd.read_csv(ROWS)
NAMES = ("release", "patients", "threshold")
EXPECTED = list(csv.DictReader((STUDIES / "expected.csv").read_text().splitlines()))
SHORT = ("--seen-by", "nobody", "--prediction", "new", "--positive", "yes")


def study(*claims, **more):
    columns = {"prediction": "new", "positive": "yes"} | more.pop("columns", {})
    return {"seen_by": "nobody", "columns": columns, "claims": list(claims), **more}


def results(certificate):
    return certificate.to_dict()["claims"]


@pytest.mark.parametrize("name", NAMES)
def test_the_reference_values_are_met_from_the_safe_side(run, name):
    outcome = run("certify", ROWS, "--study", STUDIES / f"{name}.toml", "--json", "-o", "c.json")
    document, wanted = json.loads(outcome.out), [row for row in EXPECTED if row["study"] == name]
    assert (outcome.code, document["met"]) == ((1, False) if name == "patients" else (0, True))
    for claim, row in zip(document["claims"], wanted, strict=True):
        assert (claim["name"], claim.get("group", "")) == (row["name"], row["group"])
        assert claim.get("met") == {"true": True, "false": False, "": None}[row["met"]]
        for side, sign in (("lower", -1), ("upper", 1)):
            assert (side in claim) == bool(row[side])
            # The reference is rounded to seven places.
            assert not row[side] or -5e-8 <= sign * (float(claim[side]) - float(row[side])) <= 5e-4

    checked = run("verify", "c.json", "--evidence", ROWS, "--json")
    verdict = json.loads(checked.out)
    assert (checked.code, verdict["depth"]) == (0, "evidence")
    assert (verdict["claims"], verdict["met"]) == (document["claims"], document["met"])
    assert document["study_digest"] in run("study", STUDIES / f"{name}.toml").out
    assert certify_study(STUDIES / f"{name}.toml", FRAME).to_json() == outcome.out


@pytest.mark.parametrize("name", NAMES)
def test_stored_certificates_open_whole_and_fit_the_schema(name):
    stored = Certificate.load(STORED / f"{name}-v2.json")
    assert verify(stored, ROWS).valid
    assert version_2.encode(stored) == stored.to_dict()
    assert stored.study == Study.load(STUDIES / f"{name}.toml")
    assert str(pickle.loads(pickle.dumps(stored))) == str(stored)
    schema = json.loads((files("certified") / "claims" / "schema-2.json").read_text())
    kinds = [version_2.Document, version_2_workflow.WorkflowDocument]
    either, parts = msgspec.json.schema_components(kinds)
    assert schema == {"anyOf": list(either), "$defs": parts}
    jsonschema.validate(stored.to_dict(), schema)


def test_a_stored_summary_still_certifies():
    shard = StudyShard.load(STORED / "summary-v2.json")
    assert results(certify_study(shard.study, shard)) == results(
        certify_study(shard.study, FRAME[:60])
    )


def test_the_short_form_is_the_same_study(run):
    claims = ("--claim", "recall >= 90%", "--claim", "precision")
    outcome = run("certify", ROWS, *SHORT, *claims, "-o", "c.json")
    assert outcome.code == 0 and "PASS recall: at least 91.7" in outcome.out
    long = study({"metric": "recall", "at_least": 0.9}, {"metric": "precision"})
    certificate = Certificate.load("c.json")
    assert certificate == certify_study(long, FRAME)
    recall, precision = certificate.claims
    assert float(recall.lower) == pytest.approx(beta.ppf(0.025, 832, 58), abs=1e-9)
    assert (recall.upper, recall.met, precision.met) == (None, True, None)


def test_a_missed_goal_fails_and_is_still_written(run):
    outcome = run("certify", ROWS, *SHORT, "--claim", "recall >= 0.93", "-o", "c.json")
    assert outcome.code == 1 and outcome.out.startswith("FAIL")
    verdict = verify("c.json")
    assert verdict.valid and not verdict.met


def test_all_goals_does_not_say_that_the_bounds_hold_together():
    text = " ".join(str(certify_study(STUDIES / "patients.toml", FRAME)).split())
    assert "With probability" not in text and "not claimed together" in text
    assert "average over units of each unit's own value" in text


def test_an_empty_denominator_gives_the_trivial_bound():
    certificate = certify_study(study("precision >= 0.5", "recall"), FRAME.assign(new="no"))
    assert results(certificate)[0] == {"name": "precision", "lower": "0", "met": False}
    assert "no rows predicted positive" in str(certificate) and "vacuous" in str(certificate)


def test_a_claim_that_a_constant_would_match_says_so(run):
    labels = np.r_[np.ones(142, int), np.zeros(2816, int)]
    loans = pd.DataFrame({"prediction": 0, "label": labels})
    loans.to_csv("loans.csv", index=False)
    said = "always answering 0 errs on 4.801% (142 of 2,958 rows)"
    for flags in ([], ["--claim", "error <= 6%"], ["--claim", "accuracy"], ["--per-class"]):
        assert said in " ".join(
            run("certify", "loans.csv", "--seen-by", "nobody", *flags).out.split()
        )
    assert said in run("certify", "loans.csv", "--seen-by", "nobody", "--json").err
    assert "constant" in str(certify_votes(loans[["prediction"]], labels, seen_by="nobody"))
    assert "constant" not in str(certify_votes(labels[:, None], labels, seen_by="nobody"))
    assert "constant" not in str(certify_study(study("error"), FRAME))
    assert "every row would do at least as well" in " ".join(
        str(certify_study(study("recall"), FRAME)).split()
    )


def test_when_no_candidate_passes_the_nearest_is_shown():
    asked = tomllib.loads((STUDIES / "threshold.toml").read_text())
    asked["claims"] = ["precision >= 0.93", "recall >= 0.93"]
    certificate = certify_study(asked, FRAME)
    assert not certificate.met and "comes nearest" in str(certificate)

    def shortfall(threshold):
        flagged, positive = FRAME.score >= float(threshold), FRAME.label == "yes"
        hits = (flagged & positive).sum()
        return 0.93 - min(beta.ppf(0.005, hits, n.sum() - hits + 1) for n in (flagged, positive))

    nearest = min(asked["candidates"]["thresholds"], key=shortfall)
    assert certificate.to_dict()["chosen"] == nearest


def test_columns_may_be_replaced_but_nothing_else(run, caplog):
    release = STUDIES / "release.toml"
    outcome = run("certify", ROWS, "--study", STUDIES / "patients.toml", "--prediction", "old")
    assert "digest is no longer" in outcome.err and "the column old" in outcome.out
    assert (
        run("certify", ROWS, "--study", release, "--delta", "5%", "--seen-by", "nobody").code == 0
    )
    for flags, message in [
        (["--delta", "0.1"], "--delta differs from the study's 0.05"),
        (["--claim", "recall"], "either a study or claims"),
        (["--per-class"], "--per-class is for the true error of a vote"),
        (["--slack", "0.1"], "--slack is for a table of votes"),
    ]:
        assert message in run("certify", ROWS, "--study", release, *flags).err


def test_attachments_are_pinned_and_checked(run):
    Path("model.onnx").write_bytes(b"weights")
    run("certify", ROWS, *SHORT, "--attach", "model.onnx", "-o", "c.json")
    assert "byte for byte" in run("verify", "c.json", "--attach", "model.onnx").out
    Path("model.onnx").write_bytes(b"other weights")
    assert run("verify", "c.json", "--attach", "model.onnx").code == 1
    assert "cannot read gone" in run("certify", ROWS, *SHORT, "--attach", "gone").err


def test_the_standalone_verifier_recounts_the_rows(run):
    run("verify", "--standalone", "verify.py")
    FRAME.assign(new=FRAME.new.mask(FRAME.row == 0, "no")).to_csv("edited.csv", index=False)
    command = [sys.executable, "-I", "-S", "verify.py", STORED / "release-v2.json", "--evidence"]
    codes = [
        subprocess.run([*command, f], capture_output=True).returncode for f in (ROWS, "edited.csv")
    ]
    assert codes == [0, 1]


@pytest.mark.parametrize("name", NAMES)
def test_summaries_merge_to_the_same_claims_even_across_a_unit(run, name):
    path, whole = STUDIES / f"{name}.toml", Certificate.load(STORED / f"{name}-v2.json")
    parts = [FRAME[FRAME.row % 3 == rest] for rest in range(3)]
    for number, part in enumerate(parts):
        part.to_csv(f"{number}.csv", index=False)
        assert run("summarize", f"{number}.csv", "--study", path, "-o", f"{number}.json").code == 0
    run("certify", "2.json", "0.json", "1.json", "-o", "c.json")
    merged = Certificate.load("c.json")
    assert results(merged) == results(whole) and merged.sample.units == whole.sample.units
    assert verify(merged, ["0.csv", "1.csv", "2.csv"]).valid
    assert certify_study(path, [summarize_study(path, part) for part in parts]) == merged


def test_summaries_that_do_not_belong_together_are_refused(tmp_path):
    asked, with_id = study("error"), study("error", columns={"id": "row"})
    shard = summarize_study(asked, FRAME[:900])
    with pytest.raises(InputError, match="hold the same rows"):
        certify_study(asked, [shard, shard])
    with pytest.raises(InputError, match="made for another study"):
        certify_study(study("recall"), [shard])
    with pytest.raises(InputError, match="the id '800' repeats"):
        certify_study(
            with_id, [summarize_study(with_id, part) for part in (FRAME[:900], FRAME[800:])]
        )
    shard.save(file := tmp_path / "part.json")
    with pytest.raises(InputError, match="Use certify_study"):
        certify_shards([file], seen_by="nobody")
    file.write_text(file.read_text().replace('"rows":900', '"rows":901'))
    with pytest.raises(InputError, match="damaged or edited"):
        certify_study(asked, [file])


@pytest.mark.parametrize("name", NAMES)
def test_dask_gives_the_same_claims(name):
    frame = pytest.importorskip("dask.dataframe").from_pandas(FRAME, npartitions=4)
    whole = results(Certificate.load(STORED / f"{name}-v2.json"))
    for parts in (frame, frame.shuffle("site", shuffle_method="tasks")):
        assert results(certify_study(STUDIES / f"{name}.toml", parts)) == whole


def test_what_is_only_for_votes_refuses_a_study():
    certificate = Certificate.load(STORED / "release-v2.json")
    with pytest.raises(AssumptionError, match="this is a study"):
        compare(certificate)
    with pytest.raises(InputError, match=r"bounds are in \.claims"):
        certificate.bound  # noqa: B018
    assert certificate.delta == Fraction(1, 20) and certificate.per_class == {}
