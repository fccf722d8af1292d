"""What a study's bundle shows, what it catches, and where it is written."""

import csv
import json
import shutil
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import certified
from certified import InputError, Study, certify, certify_study, verify
from tests.exports.bundle.checking import CHANGES, bare, change_lines, contents, relisted

STUDY = """seen_by = "nobody"
about = { model = "=cmd|'/c calc'!A0" }
columns = { id = "loan" }
[[claims]]
metric = "error"
at_most = "40%"
by = "@site"
"""
LABELS = np.arange(400) % 2
ROWS = pd.DataFrame({"loan": np.arange(400), "label": LABELS, "prediction": LABELS})
ROWS["@site"] = np.resize(["=1+1", "'-a", "São, SP", "-3", "+x"], 400)
ROWS.loc[:30, "prediction"] = 0
MAKE = "certify", "rows.parquet", "--study", "s.toml", "--model", "m.onnx", "--attach", "card é.md"


@pytest.fixture
def folder(run):
    ROWS.to_parquet("rows.parquet")
    for name, text in {"s.toml": STUDY, "m.onnx": "\x08\x07weights", "card é.md": "card"}.items():
        Path(name).write_text(text, "utf-8")
    outcome = run(*MAKE, "--bundle", "audit", "-o", "c.json")
    assert outcome.code == 0
    assert sha256(Path("audit/SHA256SUMS").read_bytes()).hexdigest() in outcome.out
    return Path("audit")


def test_its_files_and_its_verdict(folder, run):
    assert list(contents(folder)) == [
        *("README.txt", "SHA256SUMS", "attachments/card__.md", "certificate.json", "model/m.onnx"),
        *("report.html", "rows.csv", "study.toml", "verify.py"),
    ]
    done = bare(folder, "--study", "../s.toml")
    assert (done.returncode, done.stdout) == (0, run("verify", folder, "--study", "s.toml").out)
    for shown in ("every goal is met", "attachment 'card é.md'", "saved model is", "was given"):
        assert shown in done.stdout.partition("Not checked")[0]
    assert Study.load(folder / "study.toml").digest == Study.load("s.toml").digest
    lines = (folder / "verify.py").read_text("utf-8").count("\n")
    assert f"in {lines:,} lines" in (folder / "README.txt").read_text()


def test_no_cell_is_a_formula(folder):
    with (folder / "rows.csv").open(encoding="utf-8") as text:
        cells = {cell for row in csv.reader(text) for cell in row}
    assert {"'=1+1", "''-a", "'+x", "'@site"} <= cells
    assert [cell for cell in cells if cell[0] in "=+-@"] == ["-3"]


def test_the_same_input_gives_the_same_bytes_by_every_way(folder, run):
    run(*MAKE, "--bundle", "second", "-o", "other.json")
    files = "--evidence", "rows.parquet", *MAKE[4:]
    assert run("bundle", "c.json", *files).code == 0
    certify_study("s.toml", ROWS, model="m.onnx", attach="card é.md", bundle="python")
    assert all(contents(Path(f)) == contents(folder) for f in ("second", "c-bundle", "python"))


def test_any_file_changed_removed_or_added_is_exit_1(folder):
    for name, data in contents(folder).items():
        (folder / name).write_bytes(data + b"\n#")
        assert verify(folder).status == "invalid", name
        (folder / name).unlink()
        assert "removed" in verify(folder).reason
        (folder / name).write_bytes(data)
    for stray in (".DS_Store", "SHA256SUMS.sig"):
        (folder / stray).touch()
    assert verify(folder)
    (folder / "model" / "better.onnx").touch()
    done = bare(folder)
    assert (done.returncode, done.stderr) == (1, "") and "better.onnx' was added" in done.stdout


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("model/m.onnx", "weights", "others", "is not the certificate's model"),
        ("attachments/card__.md", "card", "other", "not one of the certificate's attachments"),
        ("study.toml", '"0.4"', '"0.3"', "claims[0].at_most"),
        ("certificate.json", '"hits": ', '"hits": 1', "ledger"),
        ("certificate.json", "{", "[", "is not a certificate"),
        ("rows.csv", ",399", ",400", "rows.csv"),
        ("rows.csv", '"loan"', '"debt"', "rows.csv"),
    ],
)
def test_a_swap_is_caught_even_with_a_new_list(folder, name, old, new, cause):
    text = (folder / name).read_text("utf-8")
    (folder / name).write_text(text.replace(old, new), "utf-8")
    done = bare(relisted(folder))
    assert (done.returncode, done.stderr) == (1, "") and cause in done.stdout.partition("\n")[0]


def test_without_rows_the_verdict_says_what_that_costs(folder, run):
    outcome = run(*MAKE, "--bundle", "private", "--no-rows")
    assert "must take the counts on trust" in outcome.out
    assert not any(name.startswith(("rows", "model", "att")) for name in contents(Path("private")))
    done = bare("private")
    assert done.returncode == 0 and "Depth: arithmetic" in done.stdout
    assert "a consistent forgery of them cannot be seen" in done.stdout
    assert "Depth: evidence" in bare("private", "--evidence", "../audit/rows.csv").stdout
    assert "--bundle" in run(*MAKE, "--no-rows").err


def test_a_model_that_was_not_run_is_checked_beside_the_rows(folder, run):
    outcome = run("verify", "c.json", "--evidence", "rows.parquet", "--model", "m.onnx", "--json")
    verdict = json.loads(outcome.out)
    assert verdict["depth"] == "evidence" and "saved model is" in verdict["checked"][-1]
    assert run("verify", "c.json", "--model", "s.toml").code == 1


def test_a_missed_goal_is_valid_and_is_said_first(folder):
    certify_study({"seen_by": "nobody", "claims": ["error <= 0.01"]}, ROWS, bundle="failed")
    done = bare("failed")
    assert done.returncode == 0 and done.stdout.startswith("valid, but GOALS NOT MET")


def test_only_an_untouched_bundle_is_replaced_and_a_refusal_leaves_it(folder, run):
    before = contents(folder)
    ROWS[::-1].to_parquet("other.parquet")
    refused = run("bundle", "c.json", "--evidence", "other.parquet", "-o", folder)
    assert refused.code == 2 and "no bundle was written" in refused.err
    assert contents(folder) == before and not list(Path().glob(".certified-*"))
    assert run(*MAKE, "--bundle", folder).code == 0
    (folder / "SHA256SUMS.sig").write_text("signed")
    for place, cause in ((folder, "will not replace"), (".", "is inside it"), ("a/b", "no folder")):
        assert cause in run(*MAKE, "--bundle", place, "-o", "new.json").err
    assert not Path("new.json").exists() and (folder / "SHA256SUMS.sig").exists()


def test_a_model_that_the_certificate_does_not_name_is_refused(folder):
    certificate = certify_study("s.toml", ROWS)
    with pytest.raises(InputError, match="names no model"):
        certified.bundle(certificate, "b", ROWS, model="m.onnx")


X = np.random.default_rng(0).normal(size=(400, 3)) + LABELS[:, None]
MODEL = LogisticRegression().fit(X, LABELS)
ERROR = {"seen_by": "nobody", "claims": ["error"]}


@pytest.mark.parametrize("change", CHANGES)
def test_the_features_are_pinned(change, tmp_path):
    certify(MODEL, X, LABELS, bundle=tmp_path / "b", **ERROR)
    assert "400 rows, of which 400 are distinct" in str(verify(tmp_path / "b"))
    change_lines(tmp_path / "b" / "features.csv", CHANGES[change])
    assert "is not what the model was given" in verify(relisted(tmp_path / "b")).reason


def test_a_few_rows_repeated_do_not_pass_for_the_rows(tmp_path):
    certify(MODEL, X, LABELS, bundle=tmp_path / "real", **ERROR)
    kinds = 2 * LABELS + MODEL.predict(X)
    copies = X[[list(kinds).index(kind) for kind in kinds]]
    certify(MODEL, copies, LABELS, bundle=tmp_path / "copies", **ERROR)
    assert "400 rows, of which 4 are distinct" in str(verify(tmp_path / "copies"))
    for name in ("rows.csv", "features.csv"):
        shutil.copy(tmp_path / "copies" / name, tmp_path / "real")
    assert verify(relisted(tmp_path / "real")).status == "invalid"


def test_two_certificates_from_the_same_rows_show_it():
    def marks(certificate):
        return certificate.to_dict()["evidence"]["fingerprints"]

    def of(rows, claim):
        return certify_study({"seen_by": "nobody", "claims": [claim]}, rows, id="loan")

    first, other_model = of(ROWS, "error"), of(ROWS.assign(prediction=1 - LABELS)[::-1], "recall")
    assert marks(first)["ids"] == marks(other_model)["ids"] != marks(of(ROWS[1:], "error"))["ids"]
    assert marks(first)["ids"][:16] in str(first) and marks(first)["ids"][:16] in str(verify(first))
    run = [marks(certify(MODEL, X[at], LABELS[at], **ERROR)) for at in (np.s_[:], np.s_[::-1])]
    assert run[0]["features"] == run[1]["features"] and run[0]["labels"] == marks(first)["labels"]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("confusion", {"0": {"0": 200}, "1": {"0": 14, "1": 186}}),
        ("fingerprints", {"ids": "0" * 64}),
        ("fingerprints", {"labels": "0" * 64}),
    ],
)
def test_what_the_page_shows_of_the_rows_is_recounted(folder, key, value):
    document = json.loads(Path("c.json").read_text("utf-8"))
    document["evidence"][key] = value
    assert verify(document)
    assert f"evidence.{key}" in verify(document, folder / "rows.csv").reason


def test_a_confusion_matrix_must_fit_the_labels(folder):
    document = json.loads(Path("c.json").read_text("utf-8"))
    for row in ({"1": 199}, {"0": -1, "1": 201}, {}):
        document["evidence"]["confusion"]["1"] = row
        assert "evidence.confusion does not fit" in verify(document).reason


def test_without_rows_free_text_is_not_quoted_and_shown_values_are_warned_of(run):
    rows = ROWS.assign(pay=ROWS["loan"], prediction=ROWS["prediction"].astype(str))
    rows.loc[7, "prediction"] = "Sorry, no word on Mr Secret"
    rows.to_csv("r.csv", index=False)
    claims = "--claim", "error", "--claim", "mean(pay, 0..400)"
    outcome = run("certify", "r.csv", "--seen-by", "nobody", *claims, "--bundle", "b", "--no-rows")
    assert "Mr Secret" in outcome.err and "shows every value behind 'mean'" in outcome.err
    assert "a text that is no row's label" in outcome.out
    assert not any(b"Secret" in data for data in contents(Path("b")).values())


def test_a_saved_certificates_bundle_keeps_the_caution_of_a_constant_prediction(tmp_path):
    labels, votes = np.where(np.arange(400) < 9, "=x", "y"), np.full((400, 1), "y")
    certificate = certified.certify_votes(votes, labels, seen_by="nobody", bundle=tmp_path / "a")
    certificate.save(tmp_path / "c.json")
    certified.bundle(tmp_path / "c.json", tmp_path / "b", votes, labels)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert b"constant prediction" in contents(tmp_path / "b")["report.html"]


def test_parts_in_any_order_give_one_bundle_and_joined_parts_are_named_as_the_cause(run):
    for name, part in {"a.csv": ROWS[:150], "b.csv": ROWS[150:], "all.csv": ROWS}.items():
        part.to_csv(name, index=False)
    certificate = certify_study(ERROR, ["a.csv", "b.csv"], bundle="one")
    certified.bundle(certificate, "other", ["b.csv", "a.csv"])
    assert contents(Path("one")) == contents(Path("other"))
    with pytest.raises(InputError, match=r"a given table is not.*has 2 parts"):
        certified.bundle(certificate, "joined", "all.csv")


def test_a_file_that_nothing_reads_is_named_and_each_study_is_checked(folder, run):
    Path("other.toml").write_text(STUDY.replace("40%", "41%"))
    assert bare(folder, "--study", "../other.toml", "--study", "../s.toml").returncode == 1
    assert bare(folder, "--study", "").returncode == 2
    assert "one study" in run("verify", folder, "--study", "other.toml", "--study", "s.toml").err
    (folder / "rows.csv").rename(folder / "more.csv")
    assert "does not pin them: 'README.txt', 'more.csv'" in str(verify(relisted(folder)))
    assert "certificate.json" in run("verify", folder, "--evidence", "rows.parquet").err
    assert "unzip it" in run("verify", shutil.make_archive("audit", "zip", folder)).err


def test_features_without_a_digest_are_said_to_pin_nothing(caplog):
    images = [bytes([label]) for label in LABELS]
    certificate = certify(lambda rows: [row[0] for row in rows], images, LABELS, **ERROR)
    assert "nothing in the certificate identifies the rows" in caplog.text
    assert "pins no id and no features" in str(verify(certificate))
