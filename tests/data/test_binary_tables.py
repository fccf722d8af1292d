import sys
import tracemalloc
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from certified.data.readers import npy
from certified.data.readers.options import ReadOptions
from certified.data.readers.tables import read_table
from certified.data.readers.tidy import tidy_copy
from certified.errors import InputError, MissingExtraError
from tests.data.helpers import read_rows, rows_of, saved

RANDOM = np.random.default_rng(0)
VOTES, LABELS = RANDOM.integers(0, 3, (70, 5)), RANDOM.integers(0, 3, 70)
ROWS = np.column_stack([VOTES, LABELS]).tolist()
FRAME = pd.DataFrame(ROWS, columns=[*"abcde", "label"])


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr("certified.data.evidence.table._CHUNK_CELLS", 1)
    monkeypatch.setattr(npy, "_SLAB_BYTES", 200)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["i1", ">i4", "f4", "U1", "S1", "?"])
def test_npz_in_any_layout(tmp_path, small_chunks, save, order, dtype):
    votes, labels = VOTES.astype(dtype, order=order), LABELS.astype(dtype)
    save(tmp_path / "t.npz", votes=votes, labels=labels)
    assert read_rows(tmp_path / "t.npz") == np.column_stack([votes, labels]).tolist()


def test_npz_weights_prior_and_other_arrays(tmp_path, caplog):
    path = tmp_path / "t.npz"
    np.savez(path, Votes=VOTES, labels=LABELS[:, None], weights=range(5), prior=[0.2] * 5, w=[1])
    table = read_table(path)
    assert (table.weights.tolist(), table.prior.tolist()) == ([0, 1, 2, 3, 4], [0.2] * 5)
    assert rows_of(table) == ROWS
    assert table.place(3, 1) == f"{path}, votes[3, 1]"
    assert "not using the arrays 'w'" in caplog.text


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": VOTES, "labels": LABELS}, "no array 'votes', only 'X', 'labels'"),
        ({"votes": VOTES}, "no array 'labels'"),
        ({"votes": VOTES.T, "labels": LABELS}, "transposed"),
        ({"votes": VOTES[:0], "labels": LABELS[:0]}, "empty"),
        ({"votes": 1, "labels": 1}, "one row per example"),
        ({"votes": VOTES.astype(object), "labels": LABELS}, "pickled"),
        ({"votes": VOTES.astype(complex), "labels": LABELS}, "complex128"),
        ({"votes": VOTES, "labels": LABELS, "weights": [1, 2]}, "there are 5 voters"),
    ],
)
def test_bad_npz(tmp_path, arrays, message):
    np.savez(tmp_path / "t.npz", **arrays)
    with pytest.raises(InputError, match=f"t.npz.*{message}"):
        read_rows(tmp_path / "t.npz")


def test_a_flipped_bit_in_an_npz_is_noticed(tmp_path):
    np.savez(tmp_path / "t.npz", votes=np.zeros((9000, 9), "i1"), labels=np.zeros(9000))
    content = bytearray((tmp_path / "t.npz").read_bytes())
    content[80_000] ^= 1
    with pytest.raises(InputError, match="damaged"):
        read_rows(saved(tmp_path, content))


@pytest.mark.parametrize("form", ["C", "F", "csv"])
def test_memory_does_not_follow_the_size_of_the_table(tmp_path, monkeypatch, form):
    monkeypatch.setattr(npy, "_SLAB_BYTES", 2**20)
    rows, path = 300_000, tmp_path / "t.npz"
    if form == "csv":
        saved(
            tmp_path, ",".join(f"v{i}" for i in range(100)) + ",label\n" + "1," * 100 + "1\n", path
        )
        with path.open("a") as file:
            file.write(("1," * 100 + "1\n") * (rows - 1))
    else:
        np.savez(path, votes=np.ones((rows, 100), "i1", form), labels=np.ones(rows, "i1"))
    table = read_table(path)
    tracemalloc.start()
    count = sum(len(chunk.labels) for chunk in table.chunks())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == rows
    assert peak < rows * 100 / 3


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.set_axis(RANDOM.permutation(70)),
        FRAME.set_axis(RANDOM.permutation(70)).rename_axis("patient"),
        FRAME.set_index("label"),
        FRAME.astype({"a": float, "b": "int8", "c": "Int64"}),
        FRAME.astype("category"),
    ],
)
def test_parquet_from_pandas(tmp_path, small_chunks, frame):
    frame.to_parquet(tmp_path / "t.parquet", row_group_size=30)
    assert read_table(tmp_path / "t.parquet").names == tuple("abcde")
    assert read_rows(tmp_path / "t.parquet") == ROWS


def test_parquet_values_are_not_rounded_or_dropped(tmp_path):
    path = tmp_path / "t.parquet"
    columns = {"a": [2**60 + 1, 1], "b.c": [0.1, 0.2], "label": ["x", None]}
    pl.DataFrame(columns).write_parquet(path)
    assert read_rows(path, real=True) == [[2**60 + 1, 0.1, "x"], [1, 0.2, None]]
    assert read_table(path).place(1, None) == f"{path}, row 2, column 'label'"
    pq.write_table(pa.table({"a": [Decimal("0.1"), None], "label": [True, False]}), path)
    assert read_rows(path, real=True) == [[Decimal("0.1"), True], [None, False]]
    FRAME.astype(str).astype("category").to_parquet(path)
    assert read_rows(path) == FRAME.astype(str).to_numpy().tolist()


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (FRAME.assign(id=range(70)), "--ignore id"),
        (FRAME.assign(fold="test"), "--ignore fold"),
        (FRAME.assign(p=[[1, 2]] * 70), "holds lists"),
        (FRAME.drop(columns="label"), "no column 'label'.*--label"),
        (FRAME[:0], "no rows"),
    ],
)
def test_bad_parquet(tmp_path, frame, message):
    frame.to_parquet(tmp_path / "t.parquet")
    with pytest.raises(InputError, match=message):
        read_rows(tmp_path / "t.parquet")


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx"


def test_xlsx_with_a_title_an_offset_and_other_sheets(tmp_path):
    rows = [[], [None, "Votes"], [None, "a", " Label"], [None, 0.1, True], [], [None, 1.0, "x "]]
    path = workbook(tmp_path, notes=[["Read me"]], data=rows, blank=[])
    assert read_rows(path, real=True) == [["0.1", "True"], ["1", "x"]]
    assert read_table(path).place(1, 0) == f"{path}, sheet 'data', row 6, column 'a'"


def test_xlsx_with_several_tables_needs_the_flag(tmp_path):
    path = workbook(tmp_path, train=[["a", "label"], [0, 0]], test=[["a", "label"], [1, 1]])
    with pytest.raises(InputError, match="'train', 'test'; choose one with --sheet"):
        read_rows(path)
    assert read_rows(path, sheet="TEST") == [["1", "1"]]
    with pytest.raises(InputError, match="no sheet 'dev'"):
        read_rows(path, sheet="dev")


@pytest.mark.parametrize(("cell", "message"), [("#N/A", "an error"), ("=A2", "no saved value")])
def test_a_row_of_broken_cells_does_not_pass_for_an_empty_row(tmp_path, cell, message):
    path = workbook(tmp_path, data=[["a", "label"], [0, 0], [cell, cell], [1, 1]])
    with pytest.raises(InputError, match=f"cell A3: .*{message}"):
        read_rows(path)


def test_a_far_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path, data=[["a", "label"], [0, 0]]))
    book.active["ZZ100000"] = 1
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match=r"too large.*cells"):
        read_rows(tmp_path / "t.xlsx")


def test_missing_extras_are_named_and_csv_needs_none(tmp_path, monkeypatch):
    FRAME.to_parquet(tmp_path / "t.parquet")
    book = workbook(tmp_path, data=[["a", "label"], [0, 0]])
    for module in ("pyarrow", "python_calamine", "pandas"):
        monkeypatch.setitem(sys.modules, module, None)
    for path, extra in ((tmp_path / "t.parquet", "parquet"), (book, "excel")):
        with pytest.raises(MissingExtraError, match=rf"\[{extra}\]"):
            read_table(path)
    assert read_rows(saved(tmp_path, "a,label\n1,0\n")) == [["1", "0"]]


def test_a_tidy_copy_holds_the_same_cells(tmp_path):
    copy = tmp_path / "copy.csv"
    path = saved(tmp_path, 'Title\nid;a;Truth\n1;"x,y";=z\n2;é;é\n'.encode("utf-16"))
    tidy_copy(path, ReadOptions(label="truth", ignore=("id",)), copy)
    assert copy.read_bytes().decode() == '0,label\r\n"x,y",=z\r\né,é\r\n'
    np.savez(tmp_path / "t.npz", votes=np.float32([[0.1]]), labels=[0.1])
    tidy_copy(tmp_path / "t.npz", ReadOptions(real=True), copy)
    assert copy.read_text() == "0,label\n13421773/134217728,0.1\n"
