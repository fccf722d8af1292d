"""What is certified is the user's rows: ids, classes and scores are never misread in silence."""

import io
import json
import re
import sys
import zipfile
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import beta

from certified import InputError, certify_votes, summarize
from certified.data.readers import text
from certified.data.readers.vectors import read_vector
from certified.quantities import margins
from tests.data.helpers import read_rows, saved

HELD_OUT = ("--seen-by", "nobody")
LABELS = np.arange(200) % 2
ONCE = pd.DataFrame({"prediction": LABELS ^ (np.arange(200) < 20), "label": LABELS})
WRITERS = {
    "t.csv": lambda frame, path, index: frame.to_csv(path, index=index),
    "t.parquet": lambda frame, path, index: frame.to_parquet(path, index=index),
    "t.xlsx": lambda frame, path, index: frame.to_excel(path, index=index),
}


def bound_in(outcome):
    assert outcome.code == 0, outcome.err
    return float(re.search(r"at most ([\d.]+)%", outcome.out)[1]) / 100


def visits(name, spell):
    frame = ONCE.assign(**{name: [spell(7000 + 3 * at) for at in range(200)]})
    return pd.concat([frame] * 3).sample(frac=1, random_state=0)


@pytest.mark.parametrize("file", WRITERS)
@pytest.mark.parametrize(
    ("name", "spell"), [("example", int), ("patientID", "p{}".format), ("Kennung", "K-{}".format)]
)
def test_an_id_that_repeats_is_named_although_it_is_left_out(run, caplog, file, name, spell):
    WRITERS[file](visits(name, spell), file, False)
    refusal = run("certify", file, *HELD_OUT).err
    assert "600 rows have only 200 different ids" in refusal
    assert re.search(f"too low. Keep one row per id.*--ignore {name}", refusal)
    assert run("summarize", file, "--ignore", name).code == 0
    (warning,) = caplog.messages
    assert f"column {name!r} repeats: 600 rows have only 200 different ids" in warning


@pytest.mark.parametrize("file", WRITERS)
def test_a_saved_index_that_repeats_is_named(run, caplog, file):
    WRITERS[file](ONCE.sample(frac=1, random_state=0), file, True)
    assert run("summarize", file).code == 0
    assert not caplog.text
    WRITERS[file](visits("id", int).drop(columns="id"), file, True)
    assert run("summarize", file).code == 0
    assert "600 rows have only 200 different ids" in caplog.text


def test_other_columns_that_are_left_out_draw_no_warning(tmp_path, caplog):
    rng = np.random.default_rng(0)
    others = {
        "id": rng.permutation(200),
        "age": rng.integers(20, 80, 200),
        "fold": rng.integers(0, 10, 200),
        "pulse": rng.normal(70, 10, 200).astype(int),
        "seen": [f"2024-03-{day:02}" for day in rng.integers(1, 29, 200)],
        "confidence": rng.random(200).round(2),
    }
    read_rows(saved(tmp_path, ONCE.assign(**others).to_csv()), ignore=tuple(others))
    assert not caplog.text


def test_one_repeat_far_down_is_found_and_told_once(run, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(text, "PIECE_CHARACTERS", 500)
    rows = "".join(f"u{at},0,0\n" for at in range(2000)) + "u7,2,2\n"
    path = saved(tmp_path, "user,a,label\n" + rows)
    assert "2,001 rows have only 2,000 different ids, such as 'u7'" in run("summarize", path).err
    run("summarize", path, "--ignore", "user")
    assert len(caplog.messages) == 1


def test_ids_in_arrays_and_frames(run, caplog):
    np.savez("t.npz", votes=ONCE[["prediction"]], labels=LABELS, patient_ids=np.arange(200) // 4)
    run("summarize", "t.npz")
    assert "'patient_ids' repeats: 200 rows have only 50" in caplog.text
    frame = visits("user", int).set_index("user")
    summarize(frame[["prediction"]], frame.label)
    assert "the index 'user' repeats: 600 rows have only 200" in caplog.text
    caplog.clear()
    summarize(ONCE[["prediction"]].set_axis(["image"], axis=1), LABELS)
    assert not caplog.text
    summarize(ONCE, ONCE.label)
    assert "the column 'label' votes" in caplog.text


def test_an_id_is_no_real_output(run):
    visits("subject", lambda at: at % 50).to_csv("t.csv", index=False)
    assert "only 50 different ids" in run("summarize", "t.csv", "--range", "100").err


def test_every_extra_column_is_named_in_one_run(run):
    at = np.arange(200)
    extra = {"id": at, "site": "north", "p": at / 201, "fold": at % 10, "": at % 2, "notes": ""}
    ONCE.assign(**extra).to_csv("t.csv", index=False)
    ignored = re.findall(r"--ignore ('.*?'|\w+)", run("certify", "t.csv", *HELD_OUT).err)
    assert ignored == ["id", "site", "p", "fold", "'Unnamed: 6'", "notes"]
    flags = [word for name in ignored for word in ("--ignore", name.strip("'"))]
    found = bound_in(run("certify", "t.csv", *HELD_OUT, *flags))
    assert found == pytest.approx(beta.ppf(0.95, 21, 180), abs=1e-4)


def test_indexes_that_pair_rows_otherwise(caplog):
    votes = ONCE[["prediction"]].set_axis(3 * np.arange(200))
    with pytest.raises(InputError, match="different indexes"):
        summarize(votes, ONCE.label.set_axis(votes.index + 3))
    with pytest.raises(InputError, match="different orders"):
        summarize([pd.Series({"a": 0, "b": 1}), pd.Series({"b": 0, "a": 1})], [0, 1])
    summarize(votes, ONCE.label)
    assert not caplog.text
    summarize(votes, ONCE.label.set_axis(votes.index + 1))
    assert "nothing in common" in caplog.text


@pytest.mark.parametrize("header", ["b,a,label", "label,a,b"])
def test_files_joined_with_their_columns_in_another_order(tmp_path, header):
    with pytest.raises(InputError, match=r"line 4.* in another order"):
        read_rows(saved(tmp_path, f"a,b,label\n0,1,1\n1,1,0\n{header}\n0,1,1\n"))


PAIRS = [("250.0", "250.00"), ("true", "1"), ("True", "TRUE"), (" a", "a"), ("1e2", "100")]


@pytest.mark.parametrize("pair", [*PAIRS, (b"+1", b"1"), (Fraction(1, 3), 1 / 3)])
@pytest.mark.parametrize("call", [summarize, margins])
def test_two_spellings_in_a_callers_array_are_refused(pair, call):
    one, other = pair
    with pytest.raises(InputError, match=r"the labels .* would be read as one class"):
        call([[one], [one]], [one, other])
    with pytest.raises(InputError, match=r"the votes .* would be read as one class"):
        call([[one], [other]], [one, one], classes=[one])


def test_votes_spelled_unlike_their_labels_get_a_warning(caplog):
    summarize([["250.00"], ["7"]], ["250.0", "7"])
    assert "the labels '250.0' and the votes '250.00' are read as one class" in caplog.text


@pytest.mark.parametrize("pair", PAIRS)
@pytest.mark.parametrize("file", ["t.csv", "t.parquet", "t.xlsx", "t.npz"])
def test_two_spellings_in_a_file_get_one_warning(run, caplog, file, pair):
    frame = pd.DataFrame({"a": [pair[1]] * 2, "label": pair})
    if file == "t.npz":
        np.savez(file, votes=[[pair[1]]] * 2, labels=pair)
    else:
        WRITERS[file](frame, file, False)
    assert run("summarize", file).code == 0
    (warning,) = caplog.messages
    assert "are read as one class" in warning


def test_spaces_inside_quotes_are_part_of_a_class(tmp_path):
    content = 'a,label\n"x"" ,y" ,"x"",y"  \n"x, """" ,y","z" \n'
    assert read_rows(saved(tmp_path, content)) == [['x" ,y', 'x",y'], ['x, "" ,y', "z"]]
    content = 'note,a,label\n"two\nlines," ,"x"" ,y" ,1\n'
    assert read_rows(saved(tmp_path, content), ignore=("note",)) == [['x" ,y', "1"]]


def workbook(path, rows, settings=None, value=None):
    """With other calculation `settings`, and a stored `value` for each formula."""
    book, draft = openpyxl.Workbook(), io.BytesIO()
    for row in [["a", "label"], *rows]:
        book.active.append(row)
    book.save(draft)
    with zipfile.ZipFile(draft) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            content = old.read(name).decode()
            if settings is not None:
                content = re.sub("<calcPr[^>]*>", f"<calcPr {settings}/>", content)
            if value is not None:
                content = re.sub("</f><v ?(/>|></v>)", f"</f><v>{value}</v>", content)
            new.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("settings", "value"),
    [
        ('fullCalcOnLoad="1"', 0),
        ('fullCalcOnLoad="true"', 1),
        ('calcMode="manual" calcOnSave="0"', 1),
        ('calcCompleted="0"', 1),
        ("", 0),
        ("", None),
    ],
)
def test_formulas_that_nobody_calculated_are_refused(tmp_path, settings, value):
    path = workbook(tmp_path / "t.xlsx", [["=1", "=2-1"]] * 3, settings, value)
    with pytest.raises(InputError, match=r"cell A2: .*formula.*recalculate"):
        read_rows(path)


def test_calculated_formulas_are_read(tmp_path):
    path = workbook(tmp_path / "t.xlsx", [["=1", "=2-1"]] * 3, 'calcId="191029"', 1)
    assert read_rows(path) == [["1", "1"]] * 3


def test_a_workbooks_large_classes_must_be_text(tmp_path):
    large = [2**53, 2**53 + 1]
    for row in (large, [large[1], "x"]):
        with pytest.raises(InputError, match="write the classes as text"):
            read_rows(workbook(tmp_path / "t.xlsx", [row]))
    row = list(map(str, large))
    assert read_rows(workbook(tmp_path / "t.xlsx", [row])) == [row]


def sampled(seed, rows, accuracy, classes=1000):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, classes, rows)
    return np.where(rng.random(rows) < accuracy, labels, rng.integers(0, classes, rows)), labels


@pytest.mark.parametrize(("rows", "accuracy"), [(20, 0.8), (200, 0.9), (100, 0.25), (2000, 0.7)])
@pytest.mark.parametrize("spell", ["{}", "n{:08}"])
def test_a_small_sample_of_many_classes_is_certified(run, rows, accuracy, spell):
    votes, labels = sampled(rows, rows, accuracy)
    pd.DataFrame({"class_id": votes, "label": labels}).map(spell.format).to_csv("t.csv")
    wrong = np.count_nonzero(votes != labels)
    expected = beta.ppf(0.95, wrong + 1, rows - wrong)
    assert bound_in(run("certify", "t.csv", *HELD_OUT)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("classes", [3, 12, 1000])
@pytest.mark.parametrize(
    "recode",
    [
        lambda votes: votes + 1,
        lambda votes: 7 * votes + 5,
        lambda votes: np.char.add("c", votes.astype(str)),
        lambda votes: np.where(votes % 3, votes.astype(str), "other"),
    ],
)
def test_votes_in_another_coding_are_still_refused(classes, recode):
    votes, labels = sampled(0, 300, 0.8, classes)
    with pytest.raises(InputError, match="codings that do not meet"):
        summarize(recode(votes)[:, None], labels)


def test_one_common_class_under_another_name_is_refused():
    votes, labels = sampled(0, 400, 0.9, 20)
    with pytest.raises(InputError, match="codings that do not meet"):
        summarize(np.where(votes == 4, 99, votes)[:, None], labels)


@pytest.mark.parametrize("labels", [[1] * 40, [0, 1] * 20, ["no", "yes"] * 20])
@pytest.mark.parametrize("scores", [[0.05] * 40, np.arange(40) / 41, -np.arange(1, 41) / 41])
def test_no_range_is_advised_for_scores_of_one_sign(run, labels, scores):
    pd.DataFrame({"score": scores, "label": labels}).to_csv("t.csv", index=False)
    refusal = run("certify", "t.csv", *HELD_OUT).err
    assert "probabilities" in refusal
    assert not re.search("--(range|keep|ignore|classes)| an id", refusal)


def test_a_range_is_advised_for_signed_outputs():
    with pytest.raises(InputError, match="range=A"):
        summarize([[0.5], [-0.25]], [1, 0])


def test_a_range_given_for_probabilities_is_refused_or_warned_of(caplog):
    with pytest.raises(InputError, match="look like probabilities"):
        summarize([[0.05]] * 300, [1] * 300, range=1)
    summarize([[0.05], [-0.05]], [1, 1], range=1)
    assert not caplog.text
    summarize([[0.05]] * 300, [1] * 300, range=1, classes=[0, 1])
    summarize([[-0.05]] * 300, [0] * 300, range=1)
    assert "no output is negative, so the vote is never for '0'" in caplog.messages[0]
    assert "no output is positive, so the vote is never for '1'" in caplog.messages[1]


@pytest.mark.parametrize(
    "change",
    [
        {"labels": ["no", "yes"]},
        {"labels": ["NA", "1"]},
        {"votes": [[None], [1]]},
        {"votes": [["A"], ["a"]], "labels": ["a", "a"]},
        {"classes": [0, 2]},
        {"votes": [[-1], [1]], "labels": ["a", "b"], "range": 1},
    ],
)
def test_a_program_gets_a_public_error_and_no_flags(change):
    with pytest.raises(InputError) as caught:
        certify_votes(**{"votes": [[0], [1]], "labels": [0, 1]} | change, seen_by="nobody")
    assert type(caught.value) is InputError
    assert "--" not in str(caught.value)


def test_other_kinds_of_file_are_called_what_they_are(run, tmp_path):
    saved(tmp_path, ONCE.to_json(orient="records", lines=True), "rows.jsonl")
    saved(tmp_path, ONCE.to_json(orient="records"), "rows.json")
    np.save("labels.npy", LABELS)
    for command in (["certify", "rows.json"], ["certify", "rows.json", "rows.json"]):
        assert "rows.json is JSON," in run(*command, *HELD_OUT).err
    assert "rows.json is JSON," in run("summarize", "rows.json").err
    assert "give the labels apart with --labels" in run("certify", "labels.npy", *HELD_OUT).err
    for file, kind in {"rows.jsonl": "JSON Lines", "labels.npy": "a .npy"}.items():
        assert f"{file} is {kind}" in run("compare", file, *HELD_OUT).err


def test_a_dash_is_standard_input(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(ONCE.to_csv().encode())))
    found = bound_in(run("certify", "-", *HELD_OUT))
    assert found == pytest.approx(beta.ppf(0.95, 21, 180), abs=1e-4)
    assert "standard input is empty" in run("summarize", "-").err


def test_decimal_text_has_the_evidence_of_its_fractions(run, tmp_path):
    rng = np.random.default_rng(0)
    odd = ["1", "-1.000", "+.5", "-0.0", "0", "25E-2", "1e-99", "0.99999999999999999999999", "1."]
    cells = np.array([*odd, *map(repr, rng.uniform(-1, 1, 291).tolist())]).reshape(100, 3)
    labels = rng.choice([-1, 1], 100)
    pd.DataFrame(cells).add_prefix("v").assign(label=labels).to_csv("t.csv", index=False)
    run("summarize", "t.csv", "--range", "1", "-o", "text.json")
    exact = [[Fraction(cell) for cell in row] for row in cells]
    summarize(exact, labels, range=1).save("exact.json")
    one, other = (json.loads((tmp_path / n).read_text()) for n in ("text.json", "exact.json"))
    assert (one["digests"], one["groups"]) == (other["digests"], other["groups"])
    with pytest.raises(InputError, match=r"votes\[0, 0\] .* outside the range"):
        summarize(np.array([["1.00000000000000000000001"]]), [1], range=1)


@pytest.mark.parametrize("name", ["w.csv", "w.json"])
def test_far_too_many_weights_are_refused_before_they_are_parsed(tmp_path, name):
    content = "x\n" * 20_000 if name == "w.csv" else json.dumps(["x"] * 20_000)
    with pytest.raises(InputError, match=r"has 20,000 .* but the table has 2 voters"):
        read_vector(saved(tmp_path, content, name), "weights", ["a", "b"])


def test_too_many_classes_are_refused_before_any_row_is_scored(monkeypatch):
    monkeypatch.setattr("certified.data.evidence.census.MAX_CLASSES", 300)
    monkeypatch.setattr("certified.data.evidence.table._CHUNK_CELLS", 280)
    monkeypatch.setattr("certified.data.evidence.summarise.Scorer", None)
    classes = np.arange(301)
    with pytest.raises(InputError, match="limit of 300 classes"):
        summarize(classes[:, None], classes)
