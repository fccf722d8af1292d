import gzip
import os
import threading

import pandas as pd
import pytest

from certified.data.readers import text
from certified.data.readers.options import ReadOptions
from certified.data.readers.tables import read_table
from certified.errors import InputError
from tests.data.helpers import read_rows, rows_of, saved

CLEAN = "a,b,label\n1,0,1\n0,0,0\n1,1,0\n"
ROWS = [["1", "0", "1"], ["0", "0", "0"], ["1", "1", "0"]]

SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": " a   b  label\n 1   0      1\n 0   0      0\n 1   1      0\n",
    "savetxt": "# " + CLEAN,
    "savetxt with spaces": "# " + CLEAN.replace(",", " "),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no final line end": CLEAN.rstrip(),
    "gzip": gzip.compress(CLEAN.encode("utf-16")),
    "title": "Votes, March\n\n" + CLEAN,
    "padded title": "Votes;;\n;;\n" + CLEAN.replace(",", ";"),
    "title that says label": "The label is last\n" + CLEAN,
    "comments": "# made on: 1,2,3\n# label,truth\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n  \n,,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes and spaces": '"a" , "b" , "label" \n"1" , "0" , "1"\n0,0,0\n1,1,0\n',
    "header case": CLEAN.replace("label", " LABEL"),
    "label first": "label,a,b\n1,1,0\n0,0,0\n0,1,1\n",
    "label between": "a,label,b\n1,1,0\n0,0,0\n1,0,1\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "empty first column": ",a,b,label\n,1,0,1\n,0,0,0\n,1,1,0\n",
    "pandas index": ",a,b,label\n0,1,0,1\n1,0,0,0\n2,1,1,0\n",
    "shuffled index": ",a,b,label\n71,1,0,1\n5,0,0,0\n23,1,1,0\n",
    "index saved twice": ",Unnamed: 0,a,b,label\n0,7,1,0,1\n1,4,0,0,0\n2,9,1,1,0\n",
    "write.csv": '"","a","b","label"\n"1",1,0,1\n"2",0,0,0\n"3",1,1,0\n',
    "write.table": '"a" "b" "label"\n"1" 1 0 1\n"2" 0 0 0\n"3" 1 1 0\n',
}


@pytest.mark.parametrize("piece", [7, text.PIECE_CHARACTERS])
@pytest.mark.parametrize("form", SAME)
def test_ordinary_forms_give_the_clean_table(tmp_path, monkeypatch, form, piece):
    monkeypatch.setattr(text, "PIECE_CHARACTERS", piece)
    table = read_table(saved(tmp_path, SAME[form]))
    assert table.names == ("a", "b")
    assert rows_of(table) == rows_of(table) == ROWS


MANY = "".join(f"{row},{row % 2},{row // 2 % 2},{row % 2}\n" for row in range(100, 130))
REFUSED = [
    ("", "is empty"),
    ("\n \n", "is empty"),
    ("a,label\n", "header, on line 1, but no rows"),
    ("a,b,truth\n1,0,1\n", "no column 'label': line 1 has 'a', 'b', 'truth'.*--label"),
    ("a;b;truth\n1;0;1\n", "line 1 has 'a', 'b', 'truth'"),
    ("a,b,true label\n1,0,1\n", "no column 'label'"),
    ("label\n1\n", "no column to read besides 'label'"),
    ("a,label,label\n1,0,1\n", "columns 2 and 3 are each named"),
    ("a,a,label\n1,0,1\n", "2 columns are named 'a'.*--keep a"),
    (CLEAN + "\n1,0\n", "line 6: the row has 2 cells but the table has 3 columns"),
    (CLEAN + "1,0,1,1\n", "line 5: the row has 4 cells"),
    (CLEAN + "# the end\n", "line 5: the row has 1 cell "),
    (CLEAN + CLEAN, "line 5, column 'label': 'label' repeats the header"),
    (CLEAN + "\ufeff" + CLEAN, "repeats the header"),
    ("1,0,1\n" + CLEAN, "line 1: this looks like a row of the table"),
    ("cat,dog,cat\n" + CLEAN, "line 1: this looks like a row of the table"),
    (CLEAN + '"1,0,1\n0,0,0\n', "line 5: a quote .* never closed"),
    (CLEAN + '"1,0,1\n"0,0,0\n', "line 5: a quote .* out of place"),
    (CLEAN + '"1,0,1\n0",0,0\n', "line 5, column 'a'.*several lines"),
    (CLEAN + "1,#DIV/0!,1\n", "line 5, column 'b': '#DIV/0!' is a spreadsheet's error"),
    (CLEAN.replace("l\n", "l\nint,int,int\n"), "line 2: this row holds only 'int'"),
    ("a|label\n---|---\ncat|cat\n", "line 2: .*part of the header"),
    ("label,a\n1,1\n0,1\nTotal,2\n", "line 4: the last row starts with 'Total'"),
    ("id,a,label\n0,1,1\n1,0,0\n2,0,1\n", "column 'id' looks like an id.*--ignore id.*--keep id"),
    ("patient,a,b,label\n" + MANY, "column 'patient' looks like an id"),
    ("n,a,b,label,split\n" + MANY.replace("\n", ",test\n"), "--ignore n"),
    (",a,label\n1,0,1\n1,0,0\n0,1,1\n", "has no name.*--ignore 'Unnamed: 0'"),
    (b"\x00\x01\x02\x00\x00\x00\xff\xfe" * 9, "NUL bytes"),
    (CLEAN.encode("utf-16")[:-1], "not valid utf-16"),
    (gzip.compress(CLEAN.encode())[:-6], "damaged or cut short"),
    (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old or password-protected Excel"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[case[1] for case in REFUSED])
def test_bad_tables_are_refused_with_cause_and_place(tmp_path, content, message):
    with pytest.raises(InputError, match=f"votes.csv.*{message}"):
        read_rows(saved(tmp_path, content))


def test_flags_settle_what_is_ambiguous(tmp_path):
    path = saved(tmp_path, "n,a,b,Truth,split\n" + MANY.replace("\n", ",test\n"))
    with pytest.raises(InputError, match="'split' holds no class, but 'test'"):
        read_rows(path, label="truth", ignore=("n",))
    for ignore in [("n", "SPLIT"), ("n,split",)]:
        assert read_rows(path, label="truth", ignore=ignore)[1] == ["1", "0", "1"]
    assert read_rows(path, label="truth", keep=("n", "split"))[0] == ["100", "0", "0", "test", "0"]
    with pytest.raises(InputError, match=r"no column 'm'.*--ignore"):
        read_rows(path, label="truth", ignore=("m",))
    with pytest.raises(InputError, match="also in use"):
        read_rows(path, label="truth", ignore=("truth",))
    assert read_rows(saved(tmp_path, "a,a,label\n1,0,1\n"), keep=("a",)) == [["1", "0", "1"]]


def test_a_constant_voter_is_kept_when_its_class_comes_late(tmp_path):
    path = saved(tmp_path, "a,b,label\n" + "x,y,x\n" * 1500 + "x,y,y\n")
    assert len(read_rows(path)) == 1501


def test_rows_that_other_readers_drop_or_change_are_kept(tmp_path):
    path = saved(tmp_path, 'a,label\n#1,#1\nNA,NA\n"x,""y""",007\n,1\n')
    assert read_rows(path) == [["#1", "#1"], ["NA", "NA"], ['x,"y"', "007"], ["", "1"]]


def test_a_late_value_in_a_nameless_column_is_refused(tmp_path):
    path = saved(tmp_path, "a,,label\n" + "1,,1\n" * 1500 + "1,0,1\n")
    with pytest.raises(InputError, match="line 1502, column 2: '0' is in a column without a name"):
        read_rows(path)
    assert len(read_rows(path, ignore=("Unnamed: 1",))) == 1501


def test_place_names_the_line_of_any_row(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "PIECE_CHARACTERS", 8)
    path = saved(tmp_path, 'Title\n\nnote,a,label\n"two\nlines",1,1\n\nx,0,0\ny,0,1\n')
    table = read_table(path, ReadOptions(ignore=("note",)))
    for _ in range(2):
        assert table.place(0, 0) == f"{path}, line 4, column 'a'"
        assert table.place(2, None) == f"{path}, line 8, column 'label'"
        assert len(rows_of(table)) == 3


def test_a_skipped_title_is_announced(tmp_path, caplog):
    read_rows(saved(tmp_path, "Votes\n\nof March\n" + CLEAN))
    assert "skipped the title on lines 1 to 3" in caplog.text


@pytest.mark.parametrize("plain_rows", [3, 20000])
@pytest.mark.parametrize("word", ["é", "½", "œ’", "Größe"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
)
def test_an_encoding_is_found_from_one_word(
    tmp_path, monkeypatch, caplog, encoding, word, plain_rows
):
    monkeypatch.setattr(text, "PIECE_CHARACTERS", 500)
    content = "a,label\n" + "0,1\n" * plain_rows + f"{word},{word}"
    assert read_rows(saved(tmp_path, content.encode(encoding)))[-1] == [word, word]
    assert caplog.text.count("Windows-1252") == (encoding == "cp1252")


def test_bytes_that_do_not_fit_the_encoding_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "PIECE_CHARACTERS", 500)
    joined = ("a,label\n" + "é,é\n" * 30000).encode() + "é,é\n".encode("cp1252")
    for content in (joined, "a,label\n、,、\n".encode("shift_jis")):
        with pytest.raises(InputError, match=r"is not valid .* --encoding"):
            read_rows(saved(tmp_path, content))


def test_encodings(tmp_path, caplog):
    content = "a,label\n" + "x,x\n" * 2000 + "été,€\n"
    assert read_rows(saved(tmp_path, content.encode("cp1252")))[-1] == ["été", "€"]
    assert caplog.text.count("Windows-1252") == 1
    path = saved(tmp_path, "a,label\nда,нет\n".encode("cp1251"))
    assert read_rows(path, encoding="cp1251") == [["да", "нет"]]
    assert read_rows(saved(tmp_path, "a,label\ne\u0301,é\n")) == [["é", "é"]]
    with pytest.raises(InputError, match="not a known text encoding"):
        ReadOptions(encoding="base64")


@pytest.mark.parametrize(
    "content",
    [
        "a,b,label\n0.10,-1.5e-3,1.0\n",
        "a;b;label\n0,10;-1,5e-3;1,0\n",
        'a,b,label\n"0,10","−1,5e-3","1,0"\n',
    ],
)
def test_real_outputs_stay_text(tmp_path, content):
    assert read_rows(saved(tmp_path, content), real=True) == [["0.10", "-1.5e-3", "1.0"]]


def test_a_mark_that_may_set_off_thousands_needs_the_flag(tmp_path):
    path = saved(tmp_path, "a;label\n1,250;1\n")
    with pytest.raises(
        InputError, match="line 2, column 'a': '1,250' is 1250 with --decimal point"
    ):
        read_rows(path, real=True)
    assert read_rows(path, real=True, decimal="comma") == [["1.250", "1"]]
    assert read_rows(path, real=True, decimal="point") == [["1250", "1"]]
    assert read_rows(saved(tmp_path, "a;label\n1,250;1\n0,5;1\n"), real=True)[0][0] == "1.250"
    assert read_rows(saved(tmp_path, "a;label\n1.250;1\n"), real=True)[0][0] == "1.250"
    with pytest.raises(InputError, match="--decimal"):
        read_rows(saved(tmp_path, "a;label\n1.250;1\n0,5;1\n"), real=True)


def test_a_pandas_index_of_any_kind_is_left_out(tmp_path):
    frame = pd.DataFrame({"a": [1, 0] * 6, "label": [1, 1, 0] * 4})
    expected = frame.astype(str).to_numpy().tolist()
    for index in (range(12), [*range(4)] * 3, pd.date_range("2020-01-01", periods=12)):
        frame.set_axis(index).to_csv(tmp_path / "votes.csv")
        assert read_rows(tmp_path / "votes.csv") == expected


def test_missing_files_and_folders(tmp_path):
    with pytest.raises(InputError, match=r"cannot read .*absent.csv: No such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="it is a folder"):
        read_table(tmp_path)


def test_a_file_that_changes_between_passes_is_refused(tmp_path):
    table = read_table(saved(tmp_path, CLEAN))
    saved(tmp_path, CLEAN + "1,1,1\n")
    with pytest.raises(InputError, match="changed while it was being read"):
        rows_of(table)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_can_be_read_twice(tmp_path):
    os.mkfifo(tmp_path / "votes.csv")
    threading.Thread(target=saved, args=(tmp_path, CLEAN), daemon=True).start()
    table = read_table(tmp_path / "votes.csv")
    assert rows_of(table) == rows_of(table) == ROWS
