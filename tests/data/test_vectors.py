import csv
import io
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from certified.data.readers.options import ReadOptions
from certified.data.readers.vectors import read_vector
from certified.data.readers.writing import csv_text, write_weights
from certified.errors import InputError
from tests.data.helpers import saved

NAMES = ("tree_a", "tree_b", "tree_c")
WEIGHTS = [Fraction(1, 2), Fraction(1, 4), Fraction(2)]
PAIRS = "tree_c,2\ntree_a,0.5\ntree_b,0.25\n"

SAME = [
    "0.5\n0.25\n2\n",
    "1/2\n1 / 4\n2e0",
    "weight\r\n0.5\r\n\r\n0.25\r\n2\r\n",
    "Weights of March\n\nalpha\n0.5\n0.25\n2\n",
    "# 3 weights\n0.5\n0.25\n2\n",
    "# weight\n0.5\n0.25\n2\n",
    "0,5\n0,25\n2\n",
    "Weight\n0,5\n0,25\n2,0\n",
    "Weights, March\nWeight\n0,5\n0,25\n2,0\n",
    '"0,5"\n"0,25"\n2\n',
    "0.5,\n0.25,\n2,\n",
    "0.5,0.25,2",
    "0.5, 0.25, 2,\n",
    "0.5 0.25  2\n",
    "0,5 0,25 2\n",
    "0,5;0,25;2\n",
    "0,5\t0,25\t2\n".encode("utf-16"),
    "weights,0.5,0.25,2\n",
    "Title\n0.5,0.25,2\n",
    PAIRS,
    PAIRS.upper().replace("_", " "),
    PAIRS.replace(",", " "),
    PAIRS.replace(",", ";").replace(".", ","),
    "voter,weight\n" + PAIRS,
    "Report,\n,\nname,alpha\n" + PAIRS,
    "sep=,\nvoter,weight\n" + PAIRS,
    ",0\n" + PAIRS,
    "weight,voter\n2,tree_c\n0.5,tree_a\n0.25,tree_b\n",
    "2,tree_c\n0.5,tree_a\n0.25,tree_b\n",
    "voter,prior,weight,remark\ntree_c,0.1,2,ok\ntree_a,0.1,0.5,\ntree_b,0.1,0.25,ok\n",
    "prior,weight\n1,0.5\n1,0.25\n1,2\n",
    "depth,weight\n7,0.5\n2,0.25\n1,2\n",
    "voter,weight\n3,2\n1,0.5\n2,0.25\n",
    ",voter,weight\n0,tree_c,2\n1,tree_a,0.5\n2,tree_b,0.25\n",
    ",name,alpha\n0,tree_c,2\n1,tree_a,0.5\n2,tree_b,0.25\n",
    ",0\n0,0.5\n1,0.25\n2,2\n",
    ",weight\n2,2\n0,0.5\n1,0.25\n",
    '"","x"\n"1",0.5\n"2",0.25\n"3",2\n',
    "tree_c,tree_a,tree_b\n2,0.5,0.25\n",
    ",tree_c,tree_a,tree_b\n0,2,0.5,0.25\n",
    "0,1,2\n0.5,0.25,2\n",
    "[0.5, 0.25, 2]",
    '\ufeff["1/2", "1/4", 2]',
    '{"tree_c": 2, "tree_a": 0.5, "tree_b": 0.25}',
    '{"Weights": [0.5, 0.25, 2], "made": "today"}',
    '{"weights": {"tree_c": 2, "tree_a": 0.5, "tree_b": 0.25}}',
    '{"0": 0.5, "1": 0.25, "2": 2}',
]


def read(folder, content, what="weights", names=NAMES, **options):
    values = read_vector(saved(folder, content, "w.csv"), what, names, ReadOptions(**options))
    return [Fraction(value) for value in values]


@pytest.mark.parametrize("content", SAME)
def test_ordinary_forms_give_the_clean_weights(tmp_path, content):
    assert read(tmp_path, content) == WEIGHTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("weight\n", "holds no numbers"),
        ("[]", "holds no weights"),
        ("1\n2\n", "2 values for the weights, but the table has 3 voters"),
        ("0\n1\n2\n3\n", "pandas column name"),
        ("1\nx\n2\n", "line 2: 'x' is not a number"),
        ("NaN\n1\n2\n3\n", "line 1: 'NaN' is not a number"),
        ("1,,2", "column 2: the value is empty"),
        ("tree_a,\ntree_b,1\ntree_c,1\n", "line 1: the value is empty"),
        ("tree_a,n/a\ntree_b,1\ntree_c,1\n", "line 1: 'n/a' is not a number"),
        ("tree_a,1\ntree_b,1\n", "no value for 'tree_c'"),
        (PAIRS + "Total,2.75\n", "line 4: the table has no voter 'Total'"),
        (PAIRS + "tree_a,1\n", "line 4: 'tree_a' is given twice"),
        ('{"tree_a": 1, "tree_a": 2, "tree_b": 1, "tree_c": 1}', "given twice"),
        ("a;1,250\nb;2,500\nc;1\n", "--decimal point"),
        ("0,5\n1,25\n2,5\n", "line 1: '0,5' is one number with --decimal comma"),
        ("1,2,3\n4,5,6\n7,8,9\n", "3 columns; head the one"),
        ("rank,weight\n3,1\n2,2\n1,3\n", "'rank' may give the voters' positions"),
        ("x,y\n0.1,1\n0.2,2\n0.3,3\n", "2 columns; head the one"),
        ("voter,weight\n,1\n,2\n,3\n", "given twice"),
        ("[1, NaN, 2]", "item 2: 'NaN' is not a number"),
        ("[1, true, null]", "item 2: true is not a finite number"),
        ("[1, [2], 3]", "item 2: a list"),
        ("[1, 2,\n", "line 2, column 1: not valid JSON"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_bad_weights_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=f"w.csv.*{message}"):
        read(tmp_path, content)


def test_the_decimal_flag_settles_pairs_against_decimals(tmp_path):
    assert read(tmp_path, "0,5\n1,25\n2,5\n", decimal="point") == [5, 25, 5]
    assert read(tmp_path, "0,5\n1,25\n2,5\n", decimal="comma") == [0.5, 1.25, 2.5]
    assert read(tmp_path, "1,5\n", names=("a", "b")) == [1, 5]
    assert read(tmp_path, "1,5\n", names=("a",)) == [1.5]


def test_numbers_as_names_are_names(tmp_path):
    assert read(tmp_path, "voter,weight\n0,5\n1,6\n2,7\n", names=("2", "0", "1")) == [7, 5, 6]
    assert read(tmp_path, "0,1,2\n5,6,7\n", names=("2", "0", "1")) == [7, 5, 6]
    with pytest.raises(InputError, match="no voter '0'"):
        read(tmp_path, "voter,weight\n0,5\n1,6\n2,7\n", names=("1", "2", "3"))


def test_named_weights_need_named_columns(tmp_path):
    with pytest.raises(InputError, match="columns have no names"):
        read(tmp_path, PAIRS, names=None)


def test_no_margin_is_lost(tmp_path):
    def margins(content):
        return read(tmp_path, content, "margins", None)

    assert margins("id,margin\nx,-0.5\nx,1\n") == margins("−0,5\n1\n") == [-0.5, 1]
    assert margins(",0\n7,-0.5\n3,1\n") == [-0.5, 1]
    for first in ("nan", "-inf", "#DIV/0!", "-0.5x", "0.5%", "about 0.5", '""'):
        with pytest.raises(InputError, match="line 1: "):
            margins(f"{first}\n0.5\n1\n")
    with pytest.raises(InputError, match="line 3: the value is empty"):
        margins('margin\n0.5\n""\n1\n')
    with pytest.raises(InputError, match="2 columns"):
        margins("0.5,0.25\n0.1,0.2\n")


def test_binary_formats(tmp_path):
    values = [0.5, 0.25, 2.0]
    frame = pd.DataFrame({"voter": NAMES, "weight": values})[::-1]
    np.save(tmp_path / "w.npy", np.array([values], np.float32))
    np.save(tmp_path / "long.npy", np.array(values, np.longdouble))
    np.savez(tmp_path / "w.npz", weights=values, prior=[1, 1, 1])
    frame.to_excel(tmp_path / "w.xlsx", startrow=2)
    frame.to_parquet(tmp_path / "w.parquet")
    for path in tmp_path.iterdir():
        assert [Fraction(value) for value in read_vector(path, "weights", NAMES)] == WEIGHTS
    np.save(tmp_path / "w.npy", [1, np.nan, 1])
    with pytest.raises(InputError, match=r"w.npy\[1\]: NaN is not a finite number"):
        read_vector(tmp_path / "w.npy", "weights")


def test_floats_in_binary_files_keep_their_binary_value(tmp_path):
    pd.DataFrame({"weight": [0.1]}).to_parquet(tmp_path / "w.parquet")
    np.save(tmp_path / "w.npy", [0.1])
    for path in tmp_path.iterdir():
        assert [Fraction(value) for value in read_vector(path, "weights")] == [Fraction(0.1)]


name = st.text("=+-@'\",;|\t #aAé01.\n", min_size=1, max_size=4) | st.sampled_from(
    ["weight", "voter", "nan", "# a", "sep=", "Unnamed: 0", "1,5"]
)
weight = st.floats(0, 1e30) | st.fractions(0) | st.integers(0)


@given(st.lists(st.tuples(name.map(str.strip).filter(bool), weight), min_size=1, max_size=4))
def test_written_weights_read_back_exactly(tmp_path_factory, pairs):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    names, weights = zip(*pairs, strict=True)
    for given_names in (names, None):
        write_weights(path, given_names, weights)
        values = read_vector(path, "weights", given_names)
        assert list(map(Fraction, values)) == list(map(Fraction, weights))


def test_text_stays_text_and_numbers_stay_numbers():
    row = ["=1+1", " @x", "-a", "+b", "\tc", "a;=b", "-0.5", -1e-9, Fraction(-1, 3), None]
    written = csv_text(["=h"], [row])
    assert list(csv.reader(io.StringIO(written))) == [
        ["'=h"],
        ["'=1+1", "' @x", "'-a", "'+b", "'\tc", "a;=b", "-0.5", "-1e-09", "-1/3", ""],
    ]
    assert '"a;=b"' in written
