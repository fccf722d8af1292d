"""The verifier reads tables by itself, and tells the certified one from any other."""

import csv
import hashlib
import random
from fractions import Fraction

import numpy as np
import pytest

from certified.errors import InputError
from certified.verifier import verify
from certified.verifier.cells import class_name
from tests.verifier import oracle
from tests.verifier.examples import MAKERS, example, forged, made, table, write_csv, write_evidence
from tests.verifier.soft_tables import write_soft_csv


def arrays(votes):
    labels, rows = zip(*votes["rows"], strict=True)
    return np.array(rows), np.array(labels)


@pytest.mark.parametrize("name", [name for name in MAKERS if name != "out-of-bag"])
def test_canonical_evidence(name, tmp_path):
    verdict = verify(example(name), write_evidence(tmp_path, name))
    assert (verdict.status, verdict.depth) == ("valid", "evidence")


@pytest.mark.parametrize("name", ["binomial", "sharp-classes", "hoeffding", "sharp-posterior"])
def test_csv(name, tmp_path):
    votes, certificate = made(name)
    assert verify(certificate, write_csv(tmp_path / "t.csv", votes, quoting=csv.QUOTE_ALL))


DIGITS = table(classes=("0", "1"), rows=30)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["?", "i1", ">u2", "<i8", "f2", ">f4", "f8", "U3", ">U1", "S2"])
def test_npz(dtype, order, tmp_path):
    votes, labels = arrays(DIGITS)
    save = np.savez if order == "C" else np.savez_compressed
    save(tmp_path / "t.npz", votes=votes.astype(dtype, order=order), labels=labels.astype(dtype))
    assert verify(oracle.certify(DIGITS, "hoeffding"), tmp_path / "t.npz")


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        *((cell, "1") for cell in (" 1\t", "+1", "1.", "1.00e+00", "10e-1", "TRUE", True, 1.0)),
        *((cell, "0") for cell in ("-0", "-0.0", "False", -0.0)),
        *((cell, cell) for cell in ("01", "1.50", "1e9999", "1_0", "١", "a b", "2/2")),
        ("-1.5e1", "-15"),
        (0.5, "0.5"),
    ],
)
def test_class_names(cell, name):
    assert class_name(cell) == name


def test_more_than_256_classes_take_two_bytes(tmp_path):
    votes = table(classes=[f"c{i:03}" for i in range(257)], weights=(1, 2), rows=2)
    votes["rows"] += [(256, (256, 256))]
    assert verify(oracle.certify(votes, "hoeffding"), write_csv(tmp_path / "t.csv", votes))


def test_one_class_is_never_wrong(tmp_path):
    votes = table(classes=["only"], rows=9)
    certificate = oracle.certify(votes, "hoeffding")
    assert verify(certificate, write_csv(tmp_path / "t.csv", votes))


@pytest.mark.parametrize(("kind", "errors"), [("rational", 3), ("binary64", 2)])
def test_near_ties_are_decided_exactly(kind, errors, tmp_path):
    """0.1 + 0.2 − 0.3 is 0 in decimals and positive in doubles."""
    texts = [(1, ("0.1", "0.2", "-0.3")), (0, ("-0.0", "0", "0")), (0, ("1", "-1", "5e-324"))]
    number = Fraction if kind == "rational" else float
    votes = table(kind, weights=(1, 1, 1), range="1")
    votes["rows"] = [(label, tuple(map(number, row))) for label, row in texts]
    certificate = oracle.certify(votes, "hoeffding")
    assert certificate["evidence"]["groups"][0]["errors"] == errors
    assert verify(certificate, write_csv(tmp_path / "t.csv", votes, texts))


def test_shards_in_any_order_and_form_but_each_once(tmp_path):
    (votes, certificate), (first, second) = made("tandem"), write_evidence(tmp_path, "tandem")
    assert verify(certificate, [write_csv(tmp_path / "t.csv", votes, votes["rows"][1::2]), first])
    assert "1 of 2 shards were not given" in verify(certificate, second).reason
    assert "given twice" in verify(certificate, [first, second, first]).reason


def test_a_shard_may_list_only_the_classes_that_it_uses(tmp_path):
    votes = table(classes="abc", weights=(1, 2)) | {"rows": [(2, (2, 0)), (0, (0, 0))]}
    narrow = oracle.canonical_bytes(votes | {"classes": ["a", "c"]}, [(1, (1, 0)), (0, (0, 0))])
    wide = oracle.canonical_bytes(votes, votes["rows"])
    (tmp_path / "narrow").write_bytes(narrow)
    (tmp_path / "wide").write_bytes(wide)
    files = [tmp_path / "narrow", tmp_path / "wide", write_csv(tmp_path / "t.csv", votes)]
    certificate = oracle.certify(votes, "hoeffding")
    digests = sorted(hashlib.sha256(data).hexdigest() for data in (narrow, wide))
    for digest in digests:
        certificate["evidence"]["digests"] = [digest]
        assert all(verify(certificate, file) for file in files)

    doubled = oracle.certify(votes | {"rows": votes["rows"] * 2}, "hoeffding")
    doubled["evidence"]["digests"] = digests
    assert "given twice" in verify(doubled, files[:2]).reason


def test_other_tables_are_invalid(tmp_path):
    votes, certificate = made("schapire")
    label, row = votes["rows"][0]
    unweighted = (label, (row[0], 1 - row[1], *row[2:]))
    for rows in (votes["rows"][1:], votes["rows"][::-1], [unweighted, *votes["rows"][1:]], []):
        verdict = verify(certificate, write_csv(tmp_path / "t.csv", votes, rows))
        assert "the order of rows or columns, differs" in verdict.reason
    for other, reason in [(DIGITS, "'0' is not a class"), (table(weights=(1, 1)), "has 2 voters")]:
        assert reason in verify(certificate, write_csv(tmp_path / "t.csv", other)).reason
    assert "other classes" in verify(certificate, write_evidence(tmp_path, "first-order")).reason


@pytest.mark.parametrize(
    ("votes", "reason"),
    [
        (table("binary64", range="0.99", rows=4), "beyond the model's range"),
        (table("soft", weights=(1,)) | {"rows": [(0, ((2**30, 1),))]}, "does not add up to 1"),
        (table(weights=(1, 0)) | {"rows": [(0, (0, 2))]}, "is not a class"),
    ],
)
def test_a_matching_digest_does_not_excuse_impossible_votes(votes, reason, tmp_path):
    certificate = oracle.certify(votes, "hoeffding")
    certificate["evidence"]["groups"][0]["margins"] = [[16384, len(votes["rows"])]]
    certificate["evidence"]["groups"][0]["errors"] = 0
    (tmp_path / "e").write_bytes(oracle.canonical_bytes(votes, votes["rows"]))
    assert reason in verify(certificate, tmp_path / "e").reason


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "must name one column 'label'"),
        (b"a;label\n1;no\n", "between commas"),
        (b"a,label\n1,no,3\n", "row 1 has 3 cells, not 2"),
        (b"a,label\n1e999999999,no\n", "is not a number"),
        (b"a,label\n1,no\nnan,no\n", "in row 2, 'nan' is not a number"),
        (b"a,label\n\xff,no\n", "utf-8"),
        (b"PK\3\4", "zip"),
    ],
)
def test_unreadable_tables_get_no_verdict(content, cause, tmp_path):
    (tmp_path / "t").write_bytes(content)
    with pytest.raises(InputError, match=f"cannot read .* as a table of votes: .*{cause}"):
        verify(example("sharp-posterior"), tmp_path / "t")


def test_pickled_and_misshapen_arrays_are_refused(tmp_path):
    votes, labels = arrays(DIGITS)
    for content in (
        {"votes": votes.astype(object), "labels": labels},
        {"votes": votes, "labels": labels[1:]},
        {"votes": votes[0], "labels": labels},
        {"votes": votes},
    ):
        np.savez(tmp_path / "t.npz", **content)
        with pytest.raises(InputError, match="cannot read"):
            verify(oracle.certify(DIGITS, "hoeffding"), tmp_path / "t.npz")


@pytest.mark.parametrize("kind", ["hard", "soft", "binary64", "rational", "npz"])
def test_damaged_evidence_is_never_a_crash(kind, tmp_path):
    extra = {"range": "1"} if kind in ("binary64", "rational") else {}
    votes = table(kind.replace("npz", "hard"), ("0", "1"), rows=5, **extra)
    certificate, path, rng = (
        oracle.certify(votes, "hoeffding"),
        tmp_path / "e.npz",
        random.Random(0),
    )
    path.write_bytes(oracle.canonical_bytes(votes, votes["rows"]))
    if kind == "npz":
        np.savez_compressed(path, **dict(zip(("votes", "labels"), arrays(votes), strict=True)))
    whole, outcomes = path.read_bytes(), set()
    for _ in range(100):
        place = rng.randrange(len(whole))
        rest = whole[place + 1 :] if rng.random() < 0.7 else b""
        path.write_bytes(whole[:place] + bytes([whole[place] ^ rng.randrange(1, 256)]) + rest)
        try:
            outcomes.add(verify(certificate, path).status)
        except InputError:
            outcomes.add("refused")
    # An archive has bytes that do not bear on its content.
    assert outcomes == ({"valid", "refused"} if kind == "npz" else {"invalid", "refused"})


@pytest.mark.parametrize("evidence", [[], 3, [np.zeros((2, 2))], np.zeros((2, 2))])
def test_evidence_must_be_paths(evidence):
    with pytest.raises(InputError, match="evidence must be a path"):
        verify(example("tandem"), evidence)


@pytest.mark.parametrize("classes", [2, 3, 6])
def test_many_voters_some_without_weight(classes, tmp_path):
    rng = random.Random(classes)
    weights = [0, *(rng.randrange(1, 2**70) for _ in range(20)), 0]
    votes = table(classes=[str(c) for c in range(-1, classes - 1)], weights=weights, rows=1)
    votes["rows"] = [
        (rng.randrange(classes), tuple(rng.randrange(classes) for _ in weights)) for _ in range(40)
    ]
    certificate = oracle.certify(votes, "hoeffding", slack="0.1")
    cells, labels = (array.astype("i1") - 1 for array in arrays(votes))
    np.savez(tmp_path / "t.npz", votes=cells, labels=labels)
    assert verify(certificate, [tmp_path / "t.npz"])
    assert verify(certificate, write_csv(tmp_path / "t.csv", votes))
    cells[6, 0] = 99
    np.savez(tmp_path / "t.npz", votes=cells, labels=labels)
    assert "in row 7, 99 is not a class" in verify(certificate, tmp_path / "t.npz").reason


def test_an_array_is_read_in_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr("certified.verifier.tables.NPY_BLOCK", 25)
    votes, labels = (array.astype("u1") for array in arrays(DIGITS))
    np.savez(tmp_path / "t.npz", votes=votes, labels=labels)
    assert verify(oracle.certify(DIGITS, "hoeffding"), tmp_path / "t.npz")


def test_the_last_of_256_classes_is_a_class(tmp_path):
    names = sorted(map(str, range(256)))
    votes = table(classes=names, weights=(1, 2), rows=1) | {"rows": [(255, (255, 3))]}
    cells = np.array([[names[255], names[3]]]).astype("u1")
    np.savez(tmp_path / "t.npz", votes=cells, labels=cells[:, 0])
    assert verify(oracle.certify(votes, "hoeffding"), tmp_path / "t.npz")


@pytest.mark.parametrize(
    ("classes", "cells", "valid"),
    [
        (["-1", "=x"], ["'-1.0", "'=x"], True),
        (["'=x", "=x"], ["'=x", "=x"], True),
        (["'=x", "=x"], ["''=x", "=x"], True),
        (["'=x", "=x"], ["''=x", "'=x"], False),
        (["a", "b"], ["'a", "b"], False),
    ],
)
def test_a_class_is_unmarked_only_if_it_is_none_as_it_stands(classes, cells, valid, tmp_path):
    votes = table(classes=classes, rows=6)
    file = write_csv(tmp_path / "t.csv", votes | {"classes": cells})
    assert verify(oracle.certify(votes, "hoeffding"), file).valid == valid


def test_soft_votes_as_csv(tmp_path):
    votes, certificate = made("first-order")
    file = write_soft_csv(tmp_path / "t.csv", votes)
    assert verify(certificate, file)
    lines = file.read_text().splitlines()
    for cell, cause in [
        ("0.5", "in row 2, '0.5' is not a whole number"),
        ("-1", "in row 2, '-1' is not a whole number"),
        (str(2**32), "in row 2, '4294967296' is not a whole number"),
        ("7", "in row 2, a soft vote does not add up to 1"),
    ]:
        file.write_text("\n".join([*lines[:2], f"{cell},{lines[2].partition(',')[2]}"]))
        verdict = verify(certificate, file)
        assert verdict.status == "invalid" and cause in verdict.reason
    assert "differs" in verify(certificate, write_soft_csv(file, votes, votes["rows"][::-1])).reason


def test_the_bytes_of_a_saved_model(tmp_path):
    (saved := tmp_path / "model").write_bytes(b"abc")
    abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    verdict = verify(forged("sharp-code", {"model.source.file": abc}), model=saved)
    assert verdict.valid
    assert "byte for byte" in verdict.checked[-1]
    assert verify(example("sharp-code"), model=saved).status == "undecided"
    assert "names no saved model" in verify(example("tandem"), model=saved).reason
    with pytest.raises(InputError, match="cannot read"):
        verify(example("sharp-code"), model=tmp_path / "absent")
