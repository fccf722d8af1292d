"""Seeded fuzzing: a file is read correctly or refused with an InputError, and nothing else."""

import csv
import gzip
import io
import random
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from certified.data.readers import text
from certified.data.readers.frames import read_frame
from certified.data.readers.numbers import with_point
from certified.data.readers.options import ReadOptions
from certified.data.readers.plain import split_plain
from certified.data.readers.records import read_records
from certified.data.readers.tables import read_table
from certified.data.readers.vectors import read_vector
from certified.errors import InputError
from tests.data.helpers import rows_of, saved

ROUNDS = 200
CELLS = ["0", "1", "-1", "é", "", " ", '"x"', ' "y" ', '"', '""', 'a"b', "12345678", "123456789"]
JUNK = [*",;\t|\"'\n\r #.-e0/[]{}:\0é\ufeff", "label", "weight", "sep=", "NaN", ",,", "1,234"]


def test_the_fast_split_agrees_with_the_csv_module():
    rng, taken = random.Random(0), 0
    for _ in range(5 * ROUNDS):
        delimiter, width = rng.choice(",;\t|"), rng.randint(1, 4)
        cells = rng.sample([*CELLS, *"+.9z~", delimiter, "\n"], rng.choice([1, 2, 3, 12]))
        if rng.random() < 0.2:
            cells, width = ["x" * rng.randint(0, 39) + rng.choice("ab") for _ in range(40)], 9
        piece = "".join(
            delimiter.join(rng.choices(cells, k=width)) + "\n" for _ in range(rng.randint(1, 6))
        )
        if (found := split_plain(piece, delimiter)) is not None:
            taken += 1
            parsed = csv.reader(io.StringIO(piece), delimiter=delimiter, skipinitialspace=True)
            assert [[found[1][code].strip() for code in row] for row in found[0]] == [
                [cell.strip() for cell in row or [""]] for row in parsed
            ], piece
    assert taken > 2 * ROUNDS


def test_whatever_the_csv_module_writes_is_read_back(tmp_path, monkeypatch):
    rng = random.Random(1)
    classes = ["0", "1", "-1", "#", "NA", 'say "hi"', "a,b", "a;b", "a b", "é", "a long class name"]
    for _ in range(ROUNDS):
        monkeypatch.setattr(text, "PIECE_CHARACTERS", rng.choice([1, 10, 50, 1000]))
        names = [f"v{at}" for at in range(rng.randint(1, 4))]
        cells = rng.sample(classes, rng.randint(1, 3))
        rows = [rng.choices(cells, k=len(names) + 1) for _ in range(rng.randint(1, 30))]
        buffer = io.StringIO()
        writer = csv.writer(
            buffer,
            delimiter=rng.choice(",;\t|"),
            lineterminator=rng.choice(["\n", "\r\n", "\r\r\n"]),
            quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        )
        notes = rng.choice([["x"], ["", "two\nlines", '"\n\n"']])
        writer.writerows([["note", *names, "label"], *([rng.choice(notes), *row] for row in rows)])
        path = saved(tmp_path, buffer.getvalue().encode(rng.choice(["utf-8", "utf-16"])))
        table = read_table(path, ReadOptions(ignore=("note",), keep=tuple(names)))
        assert rows_of(table) == rows, buffer.getvalue()


def test_numbers_keep_their_value_in_every_locale():
    rng = random.Random(2)
    for _ in range(ROUNDS):
        number = f"{rng.uniform(-1, 1) * 10 ** rng.randint(0, 8):,.{rng.randint(0, 5)}f}"
        value = Fraction(number.replace(",", ""))
        for group, mark in [(",", "."), (".", ","), ("\u00a0", ","), ("'", "."), ("", ",")]:
            cell = number.translate({ord(","): group, ord("."): mark})
            assert Fraction(with_point(cell, "point" if mark == "." else "comma")) == value


def read_every_way(path):
    for read in (
        lambda: rows_of(read_table(path)),
        lambda: rows_of(read_table(path, ReadOptions(real=True))),
        lambda: read_frame(path).matrix(),
        lambda: read_records(path).rows,
        lambda: read_vector(path, "weights", ["a", "b"]),
        lambda: read_vector(path, "margins"),
    ):
        with suppress(InputError):
            assert len(read()) > 0


def test_mangled_text_never_crashes(tmp_path):
    rng = random.Random(3)
    seeds = [",a,b,label\n0,1,0,1\n1,0,0,0\n", "voter,weight\na,0.5\nb,1\n", "0,5\n1\n", '{"a": 1}']
    for _ in range(ROUNDS):
        characters = list(rng.choice([*seeds, ""]))
        for _ in range(rng.randint(1, 6)):
            at = rng.randint(0, len(characters))
            characters[at : at + rng.randint(0, 3)] = rng.choices(JUNK, k=rng.randint(0, 2))
        read_every_way(saved(tmp_path, "".join(characters)))


@pytest.mark.parametrize("form", ["npz", "npy", "gzip", "parquet", "xlsx"])
def test_damaged_binary_files_never_crash(tmp_path, form):
    frame, buffer = pd.DataFrame({"a": ["x", "y"], "b": [0, 1], "label": [1, 0]}), io.BytesIO()
    {
        "npz": lambda: np.savez(buffer, votes=np.eye(2), labels=[1, 0], weights=[1, 1]),
        "npy": lambda: np.save(buffer, [1, 2]),
        "gzip": lambda: buffer.write(gzip.compress(frame.to_csv().encode(), mtime=0)),
        "parquet": lambda: frame.to_parquet(buffer),
        "xlsx": lambda: frame.to_excel(buffer),
    }[form]()
    rng = random.Random(4)
    for _ in range(ROUNDS // 6):
        content = bytearray(buffer.getvalue())
        at = rng.randrange(len(content))
        content[at : rng.choice([at + 1, at + 1, at + 1, None])] = rng.randbytes(1)
        read_every_way(saved(tmp_path, content))
