import numpy as np
import pandas as pd
import pytest

from certified.data.readers import text
from certified.data.readers.frames import read_frame
from certified.data.readers.options import ReadOptions
from certified.data.readers.records import read_records
from certified.errors import InputError
from tests.data.helpers import saved

RECORDS = "risk,kl,value\n0.020,12,1.50e-1\n0,3.5,nan\n"


@pytest.mark.parametrize("columns", [(), ("risk", "kl", "delta")])
@pytest.mark.parametrize(
    "content",
    [
        RECORDS,
        RECORDS.replace(",", ";").replace(".", ","),
        ("Run of March\n\n" + RECORDS.replace(",", "\t")).encode("utf-16"),
        ",Risk,KL,Value\n0,0.020,12,1.50e-1\n\n1,0,3.5,nan\n",
    ],
)
def test_records_keep_their_printed_digits(tmp_path, content, columns):
    records = read_records(saved(tmp_path, content), columns)
    assert [row.cells for row in records.rows] == [["0.020", "12", "1.50e-1"], ["0", "3.5", "nan"]]
    assert (records.column("KL"), records.column("delta")) == (1, None)


def test_records_know_their_places(tmp_path):
    path = saved(tmp_path, "Title\n" + RECORDS)
    records = read_records(path)
    assert records.place(records.rows[1], 2) == f"{path}, line 4, column 'value'"


def test_thousands_in_records(tmp_path):
    path = saved(tmp_path, 'm,risk\n"10,000",0.5\n"1,000,000",0.25\n')
    with pytest.raises(InputError, match=r"line 2, column 'm'.*--decimal"):
        read_records(path)
    records = read_records(path, options=ReadOptions(decimal="point"))
    assert [row.cells[0] for row in records.rows] == ["10000", "1000000"]
    path = saved(tmp_path, "m;risk\n10\u00a0000;1.234,5\n")
    assert read_records(path).rows[0].cells == ["10000", "1234.5"]


@pytest.mark.parametrize(
    ("content", "message"),
    [("1,2\n3,4\n", "needs a header"), ("a,b\n", "no rows"), (RECORDS + "1,2\n", "line 4")],
)
def test_bad_records(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read_records(saved(tmp_path, content))


FEATURES = pd.DataFrame(
    {
        "count": [1, 2, 3],
        "size": [0.3, np.nan, -1e30],
        "ripe": [True, False, True],
        "code": ["01", "2,5", "x"],
        "label": ["a", "b", "a"],
    }
)
WRITERS = {
    "f.csv": FEATURES.to_csv,
    "german.csv": lambda path: FEATURES.to_csv(path, sep=";", decimal=",", na_rep="NA"),
    "f.parquet": FEATURES.to_parquet,
}


@pytest.mark.parametrize("name", WRITERS)
def test_frames_are_typed_as_pandas_types_them(tmp_path, monkeypatch, name):
    monkeypatch.setattr(text, "PIECE_CHARACTERS", 8)
    WRITERS[name](tmp_path / name)
    frame = read_frame(tmp_path / name)
    assert frame.names == ("count", "size", "ripe", "code")
    assert [column.dtype.kind for column in frame.columns] == list("ifbO")
    for column, title in zip(frame.columns, frame.names, strict=True):
        np.testing.assert_array_equal(column, FEATURES[title].to_numpy())
    assert frame.labels.tolist() == ["a", "b", "a"]
    assert frame.matrix()[0].tolist() == [1, 0.3, True, "01"]


def test_a_frame_from_npz(tmp_path):
    features = np.arange(6, dtype=np.float32).reshape(3, 2).copy("F")
    np.savez(tmp_path / "f.npz", X=features, y=[0, 1, 0])
    frame = read_frame(tmp_path / "f.npz")
    assert frame.matrix().dtype == np.float32
    assert (frame.matrix().tolist(), frame.labels.tolist()) == (features.tolist(), [0, 1, 0])
    np.savez(tmp_path / "f.npz", X=features, y=[0, 1])
    with pytest.raises(InputError, match=r"\(3, 2\) and \(2,\)"):
        read_frame(tmp_path / "f.npz")
