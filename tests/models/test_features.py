"""A saved model gets the cells that pandas gives, and the labels as they are written."""

import gzip
import os
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from certified import InputError, certify
from certified.data.readers.frames import read_frame
from certified.data.readers.options import ReadOptions
from tests.models import zoo
from tests.models.test_saved import save, write_rows

AWKWARD = (
    "word, padded,code,flag,huge,fraction,label\n"
    "NA, red,01,True,9007199254740993,0.1234567890123456789,NA\n"
    'None,"two\r\nlines",02,false,1,1e-3,EU\n'
    "none,blue ,3,,2,inf,NA\n"
    'e\u0301,"",4,TRUE,3,-1.#IND,EU\n'
)


def assert_same(frame, expected):
    given = pd.concat(frame.columns, axis=1)
    expected = expected.drop(columns="label").reset_index(drop=True)
    pd.testing.assert_frame_equal(given, expected, check_exact=True, check_column_type=False)


def certified(run, *flags, data="rows.csv", model="m.pkl"):
    return run("certify", data, "--model", model, "--allow-pickle", "--seen-by", "nobody", *flags)


@pytest.mark.parametrize(
    ("content", "options", "arguments"),
    [
        (AWKWARD.encode(), {}, {}),
        (AWKWARD.encode("utf-8-sig"), {}, {}),
        (gzip.compress(AWKWARD.encode()), {}, {"compression": "gzip"}),
        (AWKWARD.replace(",", "\t").encode("utf-16"), {}, {"sep": "\t", "encoding": "utf-16"}),
        (("Report\n\n" + AWKWARD).encode(), {}, {"skiprows": 2}),
        ("a,label\né,NA\nb,EU\n\nc,NA\nd,EU\n".encode("cp1252"), {}, {"encoding": "cp1252"}),
        (
            "a,label\nя,NA\nb,EU\nc,NA\nd,EU\n".encode("cp1251"),
            {"encoding": "cp1251"},
            {"encoding": "cp1251"},
        ),
        (b'a,label\n"2,5",NA\n"3,5",EU\n1,NA\n2,EU\n', {}, {}),
        (b'a,label\n"2,5",NA\n"3,5",EU\n1,NA\n2,EU\n', {"decimal": "comma"}, {"decimal": ","}),
        (
            b"a;label\n1.234,5;NA\n0,125;EU\n1;NA\n2;EU\n",
            {},
            {"sep": ";", "decimal": ",", "thousands": "."},
        ),
        (
            b"a;day;label\n4,5;1.2.2020;NA\n0,5;2.2.2020;EU\n1;3.2.2020;NA\n2;4.2.2020;EU\n",
            {},
            {"sep": ";", "decimal": ","},
        ),
        (b'"a" "label"\n"1" 5 NA\n"2" 6 EU\n"3" 5 NA\n"4" 7 EU\n', {}, {"sep": " "}),
        (
            b"# a label\n5 NA\n6  EU\n5 NA\n7 EU\n",
            {},
            {"sep": r"\s+", "skiprows": 1, "names": ["a", "label"]},
        ),
        (b"# of rooms,a,a,label\n1,2,3,NA\n1,2,3,EU\n1,2,3,NA\n1,2,3,EU\n", {"keep": ("a",)}, {}),
    ],
)
def test_a_text_file_gives_the_cells_of_read_csv(tmp_path, content, options, arguments):
    (path := tmp_path / "data").write_bytes(content)
    frame = read_frame(path, ReadOptions(**options))
    assert_same(frame, pd.read_csv(path, **arguments))
    assert frame.labels.tolist() == ["NA", "EU", "NA", "EU"]


def test_a_type_that_changes_down_a_long_file_is_kept_and_named(tmp_path, caplog):
    others = "," * 2000
    header = "a" + "".join(f",c{at}" for at in range(2000))
    (path := tmp_path / "data.csv").write_text(
        f"{header},label\n" + f"1{others},x\n" * 600 + f"one{others},x\n"
    )
    assert {1, "1", "one"} == set(read_frame(path).columns[0])
    assert "reads equal cells differently" in caplog.text


def test_a_row_of_bare_separators_shifts_no_label(tmp_path):
    (path := tmp_path / "data.csv").write_text("a,label\n1,x\n,\n2,y\n,\n")
    frame = read_frame(path)
    assert (frame.columns[0].tolist(), frame.labels.tolist()) == ([1, 2], ["x", "y"])


TYPED = pd.DataFrame(
    {
        "word": ["NA", " x", None],
        "code": ["01", "02", "03"],
        "day": pd.to_datetime(["2020-01-01", "2020-01-02", None]),
        "count": pd.array([1, None, 3], "Int64"),
        "kind": pd.Categorical([5, 3, 5], [5, 4, 3]),
        "label": ["NA", "EU", "NA"],
    }
)


@pytest.mark.filterwarnings("ignore:The default engine")
@pytest.mark.parametrize("corner", [0, 2])
def test_a_workbook_gives_the_cells_of_read_excel(tmp_path, corner):
    path = tmp_path / "data.xlsx"
    with pd.ExcelWriter(path) as book:
        TYPED[::-1].to_excel(book, sheet_name="other", index=False)
        TYPED.to_excel(book, sheet_name="rows", index=False, startrow=corner, startcol=corner)
    frame = read_frame(path, ReadOptions(sheet="rows"))
    assert_same(frame, pd.read_excel(path, "rows", header=corner).iloc[:, corner:])
    assert frame.labels.tolist() == ["NA", "EU", "NA"]


def test_a_parquet_file_gives_the_cells_of_read_parquet(tmp_path):
    TYPED.set_index(pd.Index([7, 3, 9], name="id")).to_parquet(path := tmp_path / "data.parquet")
    frame = read_frame(path)
    assert_same(frame, pd.read_parquet(path))
    assert read_frame(path, ReadOptions(label="id")).labels.tolist() == [7, 3, 9]


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("a,b,label\n0,2,x,\n1,4,y,\n", "line 2: .*first column for an index"),
        ("a,b,label\n1,2,x\n3,4,y,\n", "read_csv.*line 3"),
        ("a,b,label\n1,2,x\n3,y\n", "line 3"),
        ("a,a,label\n1,2,x\n", "2 columns are named 'a'"),
        ('a,b,label\n1, "p,q",x\n2, "p,q",y\n', "line 2.*space before a quote"),
        ("a,label\n1,x\n2,\n", "line 3, column 'label' is empty"),
        ("a;label\n0,5;x\n1.234;y\n", "line 3.*--decimal"),
    ],
)
def test_a_guess_of_pandas_is_refused_at_its_place(tmp_path, content, reason):
    (path := tmp_path / "data.csv").write_text(content)
    with pytest.raises(InputError, match=reason):
        read_frame(path)


def encoding_pipeline():
    encode = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore")
    )
    return make_pipeline(make_column_transformer((encode, ["region"])), LogisticRegression())


def test_an_imputer_gets_the_missing_values_that_it_was_fitted_on(run):
    region = np.random.default_rng(0).choice(["north", "south", "NA"], 400, p=[0.4, 0.45, 0.15])
    write_rows(pd.DataFrame({"region": region}), (region == "north").astype(int))
    table = pd.read_csv("rows.csv")
    model = encoding_pipeline().fit(table[["region"]], table["label"])
    # As an unknown word, NA would get the other class.
    model[-1].intercept_ += model[-1].coef_.max() / 2
    save(model, "m.pkl")
    wrong = sum(model.predict(table[["region"]]) != table["label"])
    assert wrong != sum(model.predict(pd.DataFrame({"region": region})) != table["label"])
    outcome = certified(run)
    assert (f"({wrong} of 400" in outcome.out, outcome.err) == (True, "")


def test_cells_that_an_encoder_does_not_know_are_named(run, caplog):
    X, y = pd.DataFrame({"region": ["north", "NA", "south"] * 20}), [0, 1, 1] * 20
    model = GridSearchCV(encoding_pipeline(), {}, cv=2).fit(X, y)
    certify(model, X, y, seen_by="nobody")
    assert not caplog.text
    certify(model, X.replace("north", "North"), y, seen_by="nobody")
    assert re.search(r"'North'.*column 'region'.*20 of 60", caplog.text)
    save(make_pipeline(OneHotEncoder(handle_unknown="ignore"), zoo.tree()).fit(X, y), "m.pkl")
    write_rows(X, y)
    assert "knows the category 'NA'" in certified(run).err


@pytest.mark.parametrize("model", [zoo.lgbm(), zoo.hist()])
def test_cells_that_boosted_trees_do_not_know_are_named(run, model):
    X, y = zoo.rows("frame")
    save(model.fit(X, y), "m.pkl")
    write_rows(X.assign(colour=X["colour"].cat.rename_categories({"red": "rot"})), y)
    assert "without the categories 'rot'" in certified(run).err


@pytest.mark.parametrize("model", [zoo.lgbm(), zoo.xgb(enable_categorical=True)])
@pytest.mark.parametrize("data", ["rows.csv", "rows.parquet"])
def test_a_search_gets_its_categorical_types_back(run, model, data):
    X, y = zoo.rows("frame")
    X["colour"] = X["colour"].cat.rename_categories([5, 4, 3, 2, 1, 0])
    save(search := GridSearchCV(model, {}, cv=2).fit(X, y), "m.pkl")
    write_rows(X, y)
    X.assign(label=y).to_parquet("rows.parquet")
    outcome = certified(run, data=data)
    assert f"({sum(search.predict(X) != y)} of 300" in outcome.out, outcome.err


def test_names_are_found_behind_a_step_that_has_none(run):
    X, y = zoo.rows()
    X = pd.DataFrame(X, columns=list("abcde"))
    save(model := make_pipeline("passthrough", LogisticRegression()).fit(X, y), "m.pkl")
    write_rows(X[list("edcba")].assign(f=1, g=2), y)
    outcome = certified(run)
    assert f"({sum(model.predict(X) != y)} of 300" in outcome.out
    assert "does not use the columns 'f', 'g'" in outcome.err


def test_every_column_is_listed_when_there_are_too_many(run):
    X, y = zoo.rows()
    save(zoo.grown("xgb")[0], "m.pkl")
    write_rows(pd.DataFrame(X).add_prefix("x").assign(site=1, batch=2, note=3), y)
    assert re.search(r"'site', 'batch', 'note'.*--ignore", certified(run).err)
    assert "gets these in order: 'x0'" in certified(run, "--ignore", "site,batch,note").err


@pytest.mark.parametrize("data", ["rows.csv", "rows.parquet", "rows.npz"])
def test_two_spellings_of_a_label_in_a_file_get_one_warning(run, data):
    X, y = zoo.rows(classes=3)
    labels = np.array(["250.0", "250.00", "NA"])[y]
    save(zoo.tree().fit(X, np.where(y == 2, "NA", "250.0")), "m.pkl")
    write_rows(X, labels)
    pd.DataFrame(X).add_prefix("x").assign(label=labels).to_parquet("rows.parquet")
    np.savez("rows.npz", X=X, y=labels)
    outcome = certified(run, data=data)
    assert (outcome.code, outcome.err.count("read as one class")) == (0, 1)


def test_a_pipe_is_read_like_a_file(tmp_path):
    reading, writing = os.pipe()
    os.write(writing, AWKWARD.encode())
    os.close(writing)
    (path := tmp_path / "data.csv").write_bytes(AWKWARD.encode())
    assert_same(read_frame(f"/dev/fd/{reading}"), pd.read_csv(path))
    os.close(reading)


@pytest.mark.parametrize("data", ["rows.csv", "rows.parquet"])
@pytest.mark.parametrize(
    ("name", "flags"), [("patient_id", []), ("patient_id", ["--ignore", "patient_id"]), ("who", [])]
)
def test_an_id_that_repeats_is_named_though_the_model_does_not_read_it(run, data, name, flags):
    X, y = zoo.rows()
    X = pd.DataFrame(X, columns=list("abcde"))
    save(zoo.tree().fit(X, y), "m.pkl")
    for visits, warnings in ((3, 1), (1, 0)):
        table = X.assign(label=y, **{name: [f"P{row // visits}" for row in range(300)]})
        (table.to_csv if data == "rows.csv" else table.to_parquet)(data, index=False)
        outcome = certified(run, *flags, data=data)
        assert (outcome.code, outcome.err.count("only 100 different ids")) == (0, warnings)


def test_copied_rows_are_named_on_every_way_in(run, caplog):
    X, y = zoo.rows()
    model = zoo.grown("tree")[0]
    certify(model, X, y, seen_by="nobody")
    assert not caplog.text
    certify(model, pd.DataFrame(X, pd.Index(np.arange(300) // 3, name="id")), y, seen_by="nobody")
    assert "only 100 different ids" in caplog.text
    X, y, copies = np.tile(X, (2, 1)), np.tile(y, 2), "300 of the 600 rows repeat"
    certify(model, X, y, seen_by="nobody")
    assert caplog.text.count(copies) == 1
    save(model, "m.pkl")
    write_rows(pd.DataFrame(X).add_prefix("x").assign(serial=range(600)), y)
    np.savez("rows.npz", X=X, y=y)
    assert certified(run, "--ignore", "serial").err.count(copies) == 1
    assert certified(run, data="rows.npz").err.count(copies) == 1
