import gzip

import numpy as np
import pandas as pd
import pytest

from certified.data.readers import limits, source
from certified.data.readers.frames import read_frame
from certified.data.readers.records import read_records
from certified.data.readers.tables import read_table
from certified.data.readers.vectors import read_vector
from certified.errors import InputError
from tests.data.helpers import read_rows, saved

TABLE = pd.DataFrame({"a": [1] * 30, "b": [1] * 30, "label": [1] * 30})
WRITERS = {
    "t.csv": lambda path: TABLE.to_csv(path, index=False),
    "t.csv.gz": lambda path: TABLE.to_csv(path, index=False),
    "t.npz": lambda path: np.savez_compressed(path, votes=TABLE, X=TABLE, labels=TABLE.label),
    "t.parquet": TABLE.to_parquet,
    "t.xlsx": TABLE.to_excel,
}


@pytest.mark.parametrize(
    ("limit", "value", "read", "names"),
    [
        ("ROWS", 29, read_rows, list(WRITERS)),
        ("COLUMNS", 2, read_rows, list(WRITERS)),
        ("EXPANDED_BYTES", 100, read_table, ["t.csv.gz", "t.npz", "t.parquet"]),
        ("ROW_BYTES", 8, read_table, ["t.npz"]),
        ("WORKBOOK_BYTES", 1000, read_table, ["t.xlsx"]),
        ("FRAME_CELLS", 50, read_frame, list(WRITERS)),
        ("LIST_CELLS", 50, read_records, ["t.csv", "t.parquet", "t.xlsx"]),
    ],
)
def test_each_limit_holds_in_each_format(tmp_path, monkeypatch, limit, value, read, names):
    for name in names:
        WRITERS[name](tmp_path / name)
        read(tmp_path / name)
    monkeypatch.setattr(limits, limit, value)
    for name in names:
        with pytest.raises(InputError, match=f"{name}.* too large: the limit is {value:,} "):
            read(tmp_path / name)


@pytest.mark.parametrize(
    ("filling", "message"),
    [(b"1", "characters in a line"), (b"\n", "empty rows"), (b"1,1\n", "once expanded")],
)
def test_a_gzip_bomb_is_refused_from_its_start(tmp_path, monkeypatch, filling, message):
    monkeypatch.setattr(limits, "EMPTY_ROWS", 1000)
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 2**26)
    if filling == b"1,1\n":
        monkeypatch.setattr(source._Gunzip, "_ENOUGH_TO_PROJECT", 2**20)
    member = gzip.compress(filling * (2**22 // len(filling)))
    path = saved(tmp_path, gzip.compress(b"a,label\n") + member * 2000)
    with pytest.raises(InputError, match=message):
        for number, _ in enumerate(read_table(path).chunks()):
            assert number < 5


def test_large_json_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "JSON_BYTES", 10)
    with pytest.raises(InputError, match="too large"):
        read_vector(saved(tmp_path, "[1, 2, 3, 4, 5]"), "weights")
