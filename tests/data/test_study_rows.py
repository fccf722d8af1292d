"""The files and frames that hold a study's rows. Each gives the clean table's certificate."""

import csv
import gzip
import io
import json
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from certified import AssumptionError, Certificate, InputError, certify_study
from certified.data.columns import rows as named_rows
from certified.data.readers import text
from certified.data.readers.plain import short_decimals, split_columns

FRAME = pd.read_csv(Path(__file__).parent / "studies" / "predictions.csv")[:400]
FRAME = FRAME.assign(site=FRAME.site.replace("west", "Zürich, Süd"))
CLAIMS = ["recall by site", "auc", "mean(score) <= 0.5", "error versus old"]
COLUMNS = {"prediction": "new", "positive": "yes", "id": "row"}
STUDY = {"seen_by": "nobody", "columns": COLUMNS, "claims": CLAIMS}
FLAGS = ["--seen-by", "nobody", *(x for k, v in COLUMNS.items() for x in (f"--{k}", v))]
FLAGS += [x for claim in CLAIMS for x in ("--claim", claim)]
CLEAN = certify_study(STUDY, FRAME)


def study(*claims, **columns):
    columns = {"prediction": "new", "positive": "yes"} | columns
    return {"seen_by": "nobody", "columns": columns, "claims": list(claims)}


def claims_of(certificate):
    return certificate.to_dict()["claims"]


WRITERS = {
    "plain.csv": lambda path: FRAME.to_csv(path, index=False),
    "index.csv": FRAME.to_csv,
    "quoted.csv": lambda path: FRAME.to_csv(path, index=False, quoting=1, lineterminator="\r\n"),
    "german.csv": lambda path: FRAME.to_csv(path, sep=";", decimal=",", encoding="cp1252"),
    "wide.txt": lambda path: FRAME.to_csv(path, sep="\t", encoding="utf-16", index=False),
    "title.csv": lambda path: path.write_text(
        "Export\n\n" + FRAME.to_csv(index=False) + ",,,,,,\n"
    ),
    "padded.csv": lambda path: path.write_text(FRAME.to_csv(sep="|").replace("|", " | ")),
    "upper.csv": lambda path: FRAME.rename(columns=str.upper).to_csv(path, index=False),
    "percent.csv": lambda path: FRAME.assign(score=FRAME.score.map("{:.2%}".format)).to_csv(path),
    "prompts.csv": lambda path: FRAME.assign(prompt='Say "hi",\nthen go').to_csv(path, index=False),
    "packed.csv.gz": lambda path: path.write_bytes(gzip.compress(FRAME.to_csv().encode())),
    "sheet.xlsx": lambda path: FRAME.to_excel(path, index=False),
    "columns.parquet": FRAME.astype({"site": "category", "score": "float32"}).to_parquet,
    "indexed.parquet": FRAME.assign(row=FRAME.row.astype(str)).set_index("row").to_parquet,
    "lines.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_file_gives_one_certificate_and_is_its_evidence(run, monkeypatch, name):
    monkeypatch.setattr(text, "PIECE_CHARACTERS", 3000)
    monkeypatch.setattr(named_rows, "BATCH_ROWS", 150)
    WRITERS[name](Path(name))
    assert run("certify", name, *FLAGS, "-o", "c.json").code == 0
    assert Certificate.load("c.json") == CLEAN
    assert "Depth: evidence" in (outcome := run("verify", "c.json", "--evidence", name)).out
    assert outcome.code == 0


class Tensor:
    """As torch has it: no array while it carries a gradient."""

    def __init__(self, values, gradient=True):
        self.values, self.gradient, self.dtype = np.asarray(values), gradient, "torch.float32"

    def detach(self):
        return Tensor(self.values, False)

    def cpu(self):
        return self

    def __array__(self, dtype=None, copy=None):
        assert not self.gradient
        return self.values


@pytest.mark.parametrize(
    "data",
    [
        FRAME.set_index("row"),
        FRAME.convert_dtypes(),
        FRAME.astype({"site": "category", "score": "float32"}),
        pl.from_pandas(FRAME),
        pl.from_pandas(FRAME).lazy(),
        pa.Table.from_pandas(FRAME),
        pa.RecordBatch.from_pandas(FRAME),
        FRAME.to_dict("list"),
        FRAME.to_dict("records"),
        FRAME.to_records(),
        {**FRAME.to_dict("series"), "score": Tensor(FRAME.score.astype("float32"))},
    ],
    ids=lambda data: type(data).__name__,
)
def test_every_frame_gives_one_certificate(data):
    assert certify_study(STUDY, data) == CLEAN


def test_a_dash_is_standard_input(run, monkeypatch):
    for content in (FRAME.to_csv(), FRAME.to_json(orient="records", lines=True)):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
        assert run("certify", "-", *FLAGS, "--json").out == CLEAN.to_json()


def test_nested_fields_are_named_by_their_path(run):
    records = [
        {"reply": [new], "gold": {"class": label}, "judge": {"ok": new == label}}
        for new, label in zip(FRAME.new, FRAME.label, strict=True)
    ]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, records)) + "\n\n")
    flags = "a.jsonl", "--seen-by", "nobody", "--label", "gold.class", "--json"
    both = "--claim", "accuracy", "--claim", "mean(judge.ok)"
    accuracy, mean = json.loads(run("certify", *flags, *both, "--prediction", "reply.0").out)[
        "claims"
    ]
    assert 0 < float(accuracy["lower"]) - float(mean["lower"]) < 1e-8
    assert "line 1, field 'reply' is ['yes']" in run("certify", *flags, "--prediction", "reply").err
    Path("a.jsonl").write_text("\n".join(map(json.dumps, [*records, {"reply": []}])))
    assert (
        "line 401, field 'reply.0' is empty"
        in run("certify", *flags, "--prediction", "reply.0").err
    )
    Path("a.jsonl").write_text("\n".join(map(json.dumps, records))[:-9])
    assert (
        "line 400 is not a whole JSON object"
        in run("certify", *flags, "--prediction", "reply.0").err
    )


def test_a_folder_of_parts(run):
    FRAME.to_parquet("parts", partition_cols=["site"])
    Path("parts/_SUCCESS").touch()
    Path("parts/empty.csv").write_text("row,new,label\n")
    assert run("certify", "parts", *FLAGS, "-o", "c.json").code == 0
    assert claims_of(Certificate.load("c.json")) == claims_of(CLEAN)
    assert run("verify", "c.json", "--evidence", "parts").code == 0

    Path("twice").mkdir()
    FRAME.to_csv("twice/a.csv")
    FRAME.to_parquet("twice/a.parquet")
    assert "hold the same rows" in run("certify", "twice", *FLAGS[:6]).err


def test_labels_are_joined_on_the_id(run):
    FRAME[["row", "new", "old", "score"]].rename(columns={"new": "y"}).to_csv("p.csv", index=False)
    labels = (
        FRAME[["row", "site", "label"]]
        .rename(columns={"label": "y"})
        .sample(frac=1, random_state=0)
    )
    flags = "certify", "p.csv", "--labels", "l.csv", *FLAGS, "--prediction", "y", "--label", "y"
    labels.to_csv("l.csv", index=False)
    assert json.loads(run(*flags, "--json", "-o", "c.json").out)["claims"] == claims_of(CLEAN)
    assert run("verify", "c.json", "--evidence", "p.csv", "--labels", "l.csv").code == 0
    without_id = [flag for flag in flags if flag not in ("--id", "row")]
    assert "Join them on that column with --id" in run(*without_id).err
    for changed, message in [
        (labels[labels.row != 5], "p.csv, line 7, column 'row': the id '5' is not in l.csv"),
        (
            pd.concat([labels, labels[:1].assign(row=999)]),
            "line 402, column 'row': the id '999' has no prediction",
        ),
        (
            pd.concat([labels, labels[:1]]),
            "repeats: l.csv, line 2, column 'row' and l.csv, line 402",
        ),
        (labels.assign(row=labels.row.mask(labels.row == 5)), "column 'row' is empty"),
        (labels.drop(columns="row"), "l.csv has no column 'row', for the id"),
    ]:
        changed.to_csv("l.csv", index=False)
        assert message in run(*flags).err


def test_arrays_of_predictions_scores_and_logits(run):
    random = np.random.default_rng(0)
    labels, logits = random.integers(0, 3, 300), random.normal(size=(300, 3)).astype("float32")
    logits[np.arange(300), labels] += 2
    asked = {"seen_by": "nobody", "claims": [{"metric": "error", "side": "upper"}]}
    wanted = claims_of(certify_study(asked, {"prediction": logits.argmax(1), "label": labels}))
    np.save("labels.npy", labels)
    for values in (logits.argmax(1), np.asfortranarray(logits), logits):
        np.save("out.npy", values)
        outcome = run(
            "certify", "out.npy", "--labels", "labels.npy", "--seen-by", "nobody", "-o", "c.json"
        )
        assert claims_of(Certificate.load("c.json")) == wanted and "by position" in outcome.out
        assert run("verify", "c.json", "--evidence", "out.npy", "--labels", "labels.npy").code == 0
    assert "first largest of a row's 3 values" in outcome.out
    assert claims_of(certify_study(asked, Tensor(logits), labels=Tensor(labels))) == wanted
    with pytest.raises(InputError, match="299 rows and the predictions have 300"):
        certify_study(asked, logits, labels=labels[1:])
    with pytest.raises(InputError, match=r"the data\[4, 1\] is NaN"):
        certify_study(asked, np.where(logits == logits[4, 1], np.nan, logits), labels=labels)
    with pytest.raises(InputError, match="same index in different orders"):
        certify_study(study("error"), FRAME[["new"]], labels=FRAME.label[::-1])


@pytest.mark.parametrize("kind", ["float16", "float32", "float64", "str"])
def test_a_score_that_equals_the_threshold_is_positive(kind):
    data = {"score": np.array([0.7, 0.3, 0.1]).astype(kind), "label": [1, 0, 0]}
    for threshold, hits in (("0.7", 1), (0.3, 2), ("10%", 3)):
        asked = {"seen_by": "nobody", "claims": ["selection-rate <= 1"]}
        assert certify_study(asked, data, threshold=threshold).events[0].sample.hits == hits


def edited(column, value, row=5):
    return FRAME.assign(**{column: FRAME[column].astype(object).mask(FRAME.row == row, value)})


@pytest.mark.parametrize(
    ("asked", "frame", "message"),
    [
        (
            study("error by sites"),
            FRAME,
            r"no column 'sites', for the by of claim 1 \('error'\); did you mean 'site'",
        ),
        (
            study("mean(score)"),
            edited("score", 1.5),
            r"line 7, column 'score' is 1.5, outside the range 0 to 1 of claim 1",
        ),
        (
            study("error", "brier"),
            edited("score", -2),
            r"line 7.*claim 2 \('brier'\). The Brier score needs",
        ),
        (
            study("auc"),
            edited("score", "high"),
            "line 7, column 'score' is 'high', but every row needs a finite",
        ),
        (study("auc"), edited("score", "inf"), "line 7, column 'score' is 'inf'"),
        (study("auc"), edited("score", None), "line 7, column 'score' is empty"),
        (study("error"), edited("new", None), "line 7, column 'new' is empty"),
        (
            study("error"),
            edited("label", "NA"),
            "line 7, column 'label' is 'NA', which looks like a missing",
        ),
        (study("error by site"), edited("site", "#REF!"), "line 7, column 'site' is '#REF!'"),
        (study("recall"), edited("label", "Yes"), "differ only in letter case"),
        (
            study("recall", positive="spam"),
            FRAME,
            "the positive class 'spam' never occurs; the classes are 'no', 'yes'",
        ),
        (study("recall", positive=None), FRAME, "needs positive, the class that counts"),
        (
            study("error", prediction="score"),
            FRAME,
            "line 2, column 'score' is 0.9978, which is a score",
        ),
        (study("error versus score"), FRAME, "versus needs the classes"),
        (study("error", prediction="Label"), FRAME, "both the labels and the model's output"),
        (
            study("error"),
            FRAME.assign(new=(FRAME.new == "yes") * 1),
            "Code the predictions and the labels alike",
        ),
        (
            study("error", id="row"),
            edited("row", 2),
            "'2' repeats: .*line 4, .*line 7.*name it with unit",
        ),
        (
            study({"metric": "cost", "costs": {"yes": {"No": 1}}}),
            FRAME,
            "costs names the class 'No'",
        ),
        (study("gap in error by site where site = north"), FRAME, "no groups to compare"),
        (
            study("error"),
            pd.concat([FRAME, pd.DataFrame([FRAME.columns], columns=FRAME.columns)]),
            "line 402.*repeats the header",
        ),
        (study("error"), edited("row", "Total", 399), "line 401: the last row starts with 'Total'"),
    ],
)
def test_bad_rows_are_refused_with_their_place(tmp_path, asked, frame, message):
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    with pytest.raises(InputError, match=message):
        certify_study(asked, path)


def test_a_unit_in_two_groups_needs_the_groups_listed():
    claim = {"metric": "error", "by": "label"}
    with pytest.raises(AssumptionError, match="has rows with several values of 'label'"):
        certify_study(study(claim, unit="unit"), FRAME)
    listed = certify_study(study(claim | {"groups": ["yes", "no"]}, unit="unit"), FRAME)
    assert [finding.group for finding in listed.claims] == ["yes", "no"]


def test_an_id_that_repeats_is_offered_as_a_unit(run):
    FRAME[["unit", "new", "label"]].set_axis(["patient", "prediction", "label"], axis=1).to_csv(
        "p.csv", index=False
    )
    held_out = "certify", "p.csv", "--seen-by", "nobody"
    for flags in ([], ["--ignore", "patient"], ["--claim", "error"]):
        assert "--unit" in run(*held_out, *flags).err
    outcome = run(*held_out, "--unit", "patient")
    assert (outcome.code, outcome.err) == (0, "") and "averaged over units" in outcome.out


CELLS = st.sampled_from(["a", "", " ", '"b"', '""', '"', '"c,d"', 'e"f', "é" * 9, '"g""h"', "1.5"])


@given(st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=4))
def test_the_quick_split_of_columns_agrees_with_the_csv_module(rows):
    piece = "".join(",".join(row) + "\n" for row in rows)
    if (columns := split_columns(piece, ",", 3, [2, 0])) is not None:
        parsed = list(csv.reader(io.StringIO(piece), strict=True))
        assert [[cell.decode() for cell in column] for column in columns] == [
            [row[at] for row in parsed] for at in (2, 0)
        ]


@given(
    st.lists(
        st.from_regex(r"[0-9]{0,9}\.?[0-9]{0,9}|[0-9.e-]{0,4}", fullmatch=True),
        min_size=1,
        max_size=3,
    )
)
def test_the_quick_reading_of_decimals_agrees_with_float(cells):
    numbers = short_decimals(np.array(cells, "S"))
    is_short = all(re.fullmatch(r"(?=.*\d)\d*\.?\d*", cell) and len(cell) <= 15 for cell in cells)
    assert (numbers is not None) == is_short
    assert numbers is None or numbers.tolist() == list(map(float, cells))
