"""Whatever `certify` accepts, `verify --evidence` accepts too."""

import csv
import gzip
import io
import os
import threading
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from certified import InputError, verify

HOLD_OUT = ("--seen-by", "nobody", "-o", "c.json")
CLASSES = [
    ("0", "1"),
    ("−1", "+1"),
    ("0.50", "1.50"),
    ("0,5", "1,0"),
    ("TRUE", "false"),
    ("e\u0301", "\u212b"),
    ('say "no"', "no, never"),
    (" a", "b\u00a0"),
    ("007", "1e3"),
    (str(2**70), "'=b"),
]
OUTPUTS = [
    "-1",
    "0.1",
    "−0.25",
    "0,5",
    "1/3",
    "-1 / 7",
    "0.5/2",
    "1e-5000",
    "-1e-10000",
    "+.5",
    "-0",
]
OUTPUTS += ["0." + "3" * 5000, "1E-00002"]
NUMPY_TYPES = ["?", "u1", ">i8", "f2", "f4", ">f8", "g", "U9", "S9"]
ARROW_TYPES = {
    pa.bool_(): bool,
    pa.int8(): int,
    pa.uint64(): lambda x: abs(int(x)),
    pa.float32(): float,
    pa.float64(): float,
    pa.decimal128(5, 2): lambda x: Decimal(f"{x:.2f}"),
    pa.string(): str,
    pa.large_binary(): lambda x: str(x).encode(),
    pa.dictionary(pa.int8(), pa.string()): str,
}
NUMBERS = [(0, 1), (-1, 1), (0.5, 1.5), (0.1, 2)]


def rows_from(draw, votes, labels):
    row = st.tuples(st.sampled_from(votes), st.sampled_from(votes), st.sampled_from(labels))
    more = draw(st.lists(row, max_size=6))
    return [(votes[0], votes[1], labels[0]), (votes[1], votes[0], labels[1]), *more]


def text_rows(draw, real):
    if real:
        return rows_from(draw, ["-1", *draw(st.permutations(OUTPUTS))[:3]], ("-1", "1"))
    return rows_from(draw, classes := draw(st.sampled_from(CLASSES)), classes)


def number_rows(draw, real):
    classes = (-1, 1) if real else draw(st.sampled_from(NUMBERS))
    return rows_from(draw, (-1, 0.1, 0.25, 1) if real else classes, classes)


def text_file(draw, real):
    def rarely():
        return draw(st.integers(0, 4)) == 4

    rows = [("a", "b", "Label" if rarely() else "label"), *text_rows(draw, real)]
    if rarely():
        index = draw(st.sampled_from(["", "Unnamed: 0", "__index_level_0__"]))
        rows = [(i - 1 if i else index, *row) for i, row in enumerate(rows)]
    rows = [(*row, "") for row in rows] if rarely() else rows
    rows = [*rows[:2], [""] * len(rows[0]), *rows[2:]] if rarely() else rows
    rows = [["Results"], *rows] if rarely() else rows
    text = io.StringIO()
    delimiter = draw(st.sampled_from(";\t|")) if rarely() else ","
    quoting = csv.QUOTE_ALL if rarely() else csv.QUOTE_MINIMAL
    ending = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=ending).writerows(rows)
    written = text.getvalue().replace('","', '", "') if rarely() else text.getvalue()
    encoding = draw(st.sampled_from(["utf-8-sig", "utf-16", "cp1252"])) if rarely() else "utf-8"
    content = written.encode(encoding, "replace")
    Path("table").write_bytes(gzip.compress(content) if rarely() else content)


def npz_file(draw, real):
    rows = np.array(number_rows(draw, real))
    votes = rows[:, :2].astype(draw(st.sampled_from(NUMPY_TYPES)), draw(st.sampled_from("CF")))
    if real and votes.dtype == np.longdouble:
        votes /= 3
    labels = rows[:, 2].astype(votes.dtype if not real else int)
    key = draw(st.sampled_from(["labels", "label"]))
    with Path("table").open("wb") as stream:
        np.savez(stream, votes=votes, **{key: labels})


def parquet_file(draw, real):
    kind, cast = draw(st.sampled_from(list(ARROW_TYPES.items())))
    a, b, labels = (
        pa.array(map(cast, column), kind) for column in zip(*number_rows(draw, real), strict=True)
    )
    pq.write_table(pa.table({"a": a, "b": b, "label": labels}), "table")


def xlsx_file(draw, real):
    book = openpyxl.Workbook()
    for row in [("a", "b", "label"), *draw(st.sampled_from([text_rows, number_rows]))(draw, real)]:
        book.active.append(row)
    book.save("table")


@pytest.mark.parametrize("real", [False, True], ids=["classes", "outputs"])
@pytest.mark.parametrize("write", [text_file, npz_file, parquet_file, xlsx_file])
@settings(
    max_examples=15,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(data=st.data())
def test_any_table_that_is_certified_is_its_own_evidence(run, write, real, data):
    write(data.draw, real)
    assume(run("certify", "table", *HOLD_OUT, *(["--range", "1"] * real)).code == 0)
    outcome = run("verify", "c.json", "--evidence", "table")
    assert outcome.code == 0, outcome
    try:
        verdict = verify("c.json", "table")
    except InputError:
        # The verifier alone may decline to read a file, but never misreads it.
        assert "own readers" in outcome.out
    else:
        assert verdict.valid and "own readers" not in outcome.out


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("delimiter", ",;")
def test_evidence_from_a_pipe(run, delimiter):
    """Its shard uses two of the three classes, so the verifier reads it twice."""
    text = "label,a\nx,x\ny,y\nx,y\n".replace(",", delimiter)
    Path("table").write_text(text)
    Path("other").write_text("label,a\nz,z\n")
    assert run("summarize", "table").code == run("summarize", "other").code == 0
    assert run("certify", "table.summary.json", "other.summary.json", *HOLD_OUT).code == 0
    os.mkfifo("pipe")

    def fill():
        threading.Thread(target=Path("pipe").write_text, args=[text], daemon=True).start()

    fill()
    outcome = run("verify", "c.json", "--evidence", "pipe", "--evidence", "other")
    assert outcome.code == 0 and ("reading of pipe:" in outcome.out) == (delimiter == ";")
    if delimiter == ",":
        fill()
        assert verify("c.json", ["pipe", "other"]).valid
