"""`certified verify`."""

import json
from pathlib import Path

import openpyxl
import pytest

from certified.verifier import verify
from tests.verifier.examples import example, forged, made, write_csv, write_evidence


def save(certificate):
    Path("c.json").write_text(json.dumps(certificate))
    return "c.json"


def test_verdicts_and_exit_statuses(run):
    valid = run("verify", save(example("sharp")))
    assert (valid.code, valid.err) == (0, "")
    for words in ("valid: ", "Depth: arithmetic", "i.i.d.", "seen-by weights", "forgery", "third"):
        assert words in valid.out
    invalid = run("verify", save(forged("sharp", {"claim.upper": "0.1"})), "--json")
    assert invalid.code == 1
    assert json.loads(invalid.out) == verify("c.json").to_dict()
    assert json.loads(invalid.out)["status"] == "invalid"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "name the certificate"),
        (("absent.json",), "cannot read absent.json"),
        (("t.csv",), "t.csv is not a certificate"),
        (("c.json", "--evidence", "absent.csv"), "cannot read absent.csv"),
        (("c.json", "--evidence", "t.csv", "--label", "truth"), "truth"),
        (("c.json", "--model", "absent.json"), "cannot read absent.json"),
        (("c.json", "--standalone", "c.json"), "only writes the verifier"),
    ],
)
def test_bad_input(arguments, cause, run):
    save(example("schapire"))
    write_csv(Path("t.csv"), made("schapire")[0])
    outcome = run("verify", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert cause in outcome.err


def test_plain_tables_are_read_by_the_verifier(run):
    votes, certificate = made("tandem")
    first, _ = write_evidence(Path(), "tandem")
    write_csv(Path("t.csv"), votes, votes["rows"][1::2])
    outcome = run("verify", save(certificate), "--evidence", first, "--evidence", "t.csv")
    assert outcome.code == 0
    assert "Depth: evidence" in outcome.out
    assert "own readers" not in outcome.out


def test_other_tables_are_converted_and_the_verdict_says_so(run):
    votes, certificate = made("binomial")
    lines = write_csv(Path("plain.csv"), votes).read_text("utf-8-sig").splitlines()
    write_csv(Path("semicolons.csv"), votes, delimiter=";")
    numbered = (f"{f'row{i}' if i else 'key'},{line}" for i, line in enumerate(lines))
    Path("numbered.csv").write_text("\n".join(numbered))
    book = openpyxl.Workbook()
    for line in lines:
        book.active.append(line.split(","))
    book.save("book.xlsx")
    for file, *flags in (["semicolons.csv"], ["book.xlsx"], ["numbered.csv", "--ignore", "key"]):
        outcome = run("verify", save(certificate), "--evidence", file, *flags)
        assert outcome.code == 0
        assert f"The reading of {file}: certified's own readers" in outcome.out


@pytest.mark.parametrize("delimiter", ",;")
def test_a_wrong_table_is_named(delimiter, run):
    votes, certificate = made("binomial")
    write_csv(Path("t.csv"), votes, votes["rows"][1:], delimiter=delimiter)
    outcome = run("verify", save(certificate), "--evidence", "t.csv")
    assert outcome.code == 1
    assert outcome.out.startswith("invalid: t.csv is not the certificate's evidence")


def test_shards_with_different_classes_and_their_summaries(run):
    for name, other in (("one", "a"), ("two", "c")):
        Path(f"{name}.csv").write_text(f"label,u,v\nb,b,b\nb,b,{other}\n{other},{other},{other}\n")
        assert run("summarize", f"{name}.csv", "-o", f"{name}.part").code == 0
    assert run("certify", "one.part", "two.part", "--seen-by", "nobody", "-o", "c.json").code == 0
    assert run("verify", "c.json", "--evidence", "two.csv", "--evidence", "one.csv").code == 0
    refused = run("verify", "c.json", "--evidence", "one.part")
    assert refused.code == 2
    assert "one.part is a summary" in refused.err
