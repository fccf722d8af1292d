"""Honest slips in a study's rows that would pass a model that should fail."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from certified import InputError, certify, certify_study, certify_votes, summarize_study


def rows(*kinds, columns=("label", "prediction", "site")):
    """Each kind is a number of rows, and their cells."""
    cells = [cells for times, *cells in kinds for _ in range(times)]
    return pd.DataFrame(cells, columns=columns[: len(cells[0])])


def certified(data, *claims, **more):
    return certify_study({"seen_by": "nobody", "claims": list(claims)}, data, **more)


GOOD = (100, "yes", "yes", "north"), (100, "no", "no", "south")
COST = {"metric": "cost", "costs": {"yes": {"no": 1}}}


@pytest.mark.parametrize(
    ("odd", "claim", "cause"),
    [
        (("yes", "timeout", "north"), COST, "row 200.*'timeout', which costs does not name"),
        (("Bad", "no", "north"), COST, "'Bad', which costs does not name"),
        (("no", "timeout", "north"), "specificity", "count as right on every negative row"),
        (("no", "timeout", "north"), "precision at prevalence 1%", "count as right on every"),
        (("yes\u200b", "no", "north"), "recall", "differ only in their spelling"),
        (("yes", "no", "North"), "recall where site = north", "row 200.*'North'.*would leave out"),
        (("yes", "no", "north."), {"metric": "error", "by": "site", "groups": ["north"]}, "leave"),
        (("yes", "no", "north"), "error versus Prediction", "this model's own column"),
    ],
)
def test_a_slip_is_refused_with_its_place(odd, claim, cause):
    with pytest.raises(InputError, match=cause):
        certified(rows(*GOOD, (50, *odd)), claim, positive="yes")


@pytest.mark.parametrize(
    ("odd", "said"),
    [
        (("Y", "no", "north"), "every other class is negative: Y (50 rows), no (100 rows)."),
        (("Y", "no", "north"), "The label 'Y' never occurs in 'prediction'."),
        (("no", "1", "north"), "No row has the label '1', which 'prediction' predicts."),
    ],
)
def test_a_stray_class_is_printed_with_the_claim(odd, said):
    certificate = certified(rows(*GOOD, (50, *odd)), "precision", positive="yes")
    assert said in " ".join(str(certificate).split())


@pytest.mark.parametrize(
    ("claim", "columns", "warning"),
    [
        ("error where site = south or sout", {}, "no row has 'sout' as its 'site'"),
        ("error by site", {}, "'North' and 'north' count as two groups"),
        ("error", {"unit": "site"}, "the units 'North' and 'north' differ only in letter case"),
    ],
)
def test_doubtful_names_get_a_warning_from_shards_too(claim, columns, warning, caplog, tmp_path):
    study = {"seen_by": "nobody", "columns": columns, "claims": [claim], "method": "chernoff"}
    summarize_study(study, rows(*GOOD)).save(tmp_path / "one.json")
    certify_study(study, [tmp_path / "one.json", summarize_study(study, rows((5, *GOOD[0][1:])))])
    assert "count as" not in caplog.text and "'south'" not in caplog.text
    certify_study(study, rows(*GOOD, (5, "no", "no", "North")))
    assert warning in caplog.text


def test_a_missing_unit_and_an_unused_positive_class_are_refused():
    with pytest.raises(InputError, match=r"row 200.*'NA', which looks like a missing value"):
        certified(rows(*GOOD, (50, "yes", "no", "NA")), "error", unit="site")
    with pytest.raises(InputError, match="the positive class 'maybe' never occurs"):
        certified(rows(*GOOD), "error", positive="maybe")


def test_a_name_that_is_an_output_and_another_column_is_refused():
    answers = pd.DataFrame({"id": range(4), "label": [0, 0, 0, 1]})
    truth = answers.assign(label=[0, 1, 0, 1])
    with pytest.raises(InputError, match="by names 'label', which is both an output"):
        certified(answers, "error by label", labels=truth, id="id", prediction="label")
    X, y = np.arange(4.0)[:, None], [0, 0, 1, 1]
    asked = {"seen_by": "nobody", "data": {"score": [5] * 4}}
    with pytest.raises(InputError, match="column names 'score', which is both an output"):
        certify(lambda X: X[:, 0], X, y, claims=["auc", "mean(score, 0..5)"], **asked)


def test_columns_in_another_order_are_joined_or_refused():
    frame = rows(*GOOD).assign(id=range(200)).set_index("id")
    backward = frame[::-1]
    joined = certified(frame, "error", labels=backward.label, id="id")
    assert joined.sample.confusion == {"no": {"no": 100}, "yes": {"yes": 100}}
    asked = {"seen_by": "nobody", "claims": ["error by site"]}
    for X, y, data, cause in [
        (frame, frame.label, {"site": backward.site}, "X and data"),
        (frame.to_numpy(), frame.label, backward, "y and data"),
        (frame.reset_index(), [*frame.label], backward.reset_index(), "differ in the column 'id'"),
    ]:
        with pytest.raises(InputError, match=cause):
            certify(lambda X: ["yes"] * len(X), X, y, data=data, **asked)


def test_a_null_in_an_arrow_dictionary_is_missing():
    table = pa.Table.from_pandas(rows(*GOOD, (9, "yes", None, "north")).astype("category"))
    with pytest.raises(InputError, match=r"row 200.*is empty"):
        certified(table, "error")
    with pytest.raises(InputError, match="200"):
        certify_votes(table.select(["prediction"]), table["label"], seen_by="nobody")


def test_copies_are_seen_where_positives_are_rare(caplog):
    rare = rows((20, 1, 1), (5000, 0, 0)).sample(frac=1, random_state=0)
    with pytest.raises(InputError, match="hold the same rows"):
        certified([rare, rare.copy()], "recall")
    certified(pd.concat([rare, rare]), "recall")
    assert "the index repeats" in caplog.text


def test_a_goal_that_every_model_meets_and_a_threshold_are_explained():
    assert "every model would meet that goal" in str(certified(rows(*GOOD), "error <= 1"))
    scores = {"label": [0, 1] * 50, "score": range(100)}
    assert "That holds for 99 of the rows." in str(certified(scores, "recall", threshold="50%"))


def test_bands_are_groups():
    banded = rows(*GOOD).assign(age=pd.cut(range(200), [-1, 99, 200]))
    assert [c.group for c in certified(banded, "error by age").claims] == ["(-1, 99]", "(99, 200]"]


@pytest.mark.parametrize(
    ("name", "text", "claim", "cause"),
    [
        ("a.csv", "score;ms\n0,9;1.234\n0,1;900\n", "mean(ms, 0..5000)", "--decimal comma"),
        ("a.csv", "dose,x\n10%,1\n20%,1\n", "mean(dose) by dose", "must hold plain numbers"),
        ("a.jsonl", '{"x": 1}\n{"x": 0, "x": 1}\n', "mean(x)", "a key twice"),
    ],
)
def test_a_file_with_two_readings_is_refused(name, text, claim, cause, run):
    Path(name).write_text(text)
    outcome = run("certify", name, "--seen-by", "nobody", "--claim", claim)
    assert outcome.code == 2 and cause in outcome.err and "line 2" in outcome.err
