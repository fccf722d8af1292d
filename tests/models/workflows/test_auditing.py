"""What the verifier, the report, the bundle and the exports make of each route."""

import copy
import json
import pickle
import shutil
from contextlib import suppress
from fractions import Fraction
from importlib.resources import files
from pathlib import Path

import jsonschema
import pandas as pd
import pytest
import yaml

from certified import Certificate, InputError, bundle, carry_over, certify, verify
from tests.exports.bundle.checking import CHANGES, bare, change_lines, contents, relisted
from tests.models.workflows.examples import ROUTES, TRAIN, UNLABELLED, VALID, VOTES, example, tree

STORED = Path(__file__).with_name("stored")
SCHEMA = json.loads((files("certified") / "claims" / "schema-2.json").read_text())
every_route = pytest.mark.parametrize("name", ROUTES)


@every_route
def test_a_stored_certificate_opens_whole(name):
    stored = Certificate.load(path := STORED / f"{name}.json")
    assert stored.to_json().encode() == path.read_bytes() and verify(stored).met
    assert float(stored.bound) == pytest.approx(float(example(name).bound), rel=0.2)
    assert str(pickle.loads(pickle.dumps(stored))) == str(stored)
    jsonschema.validate(stored.to_dict(), SCHEMA)


@every_route
def test_a_bundle_checks_itself_and_shows_any_changed_table(name, tmp_path):
    certificate = ROUTES[name](bundle=(folder := tmp_path / "bundle"))
    assert certificate == example(name)
    done, verdict = bare(folder, "--json"), verify(folder)
    assert (done.returncode, json.loads(done.stdout)) == (0, verdict.to_dict())
    assert verdict.depth == "evidence"
    tables = sorted(folder.glob("rows*.csv"))
    assert len(tables) == len(certificate.events)
    for table in tables:
        for kind, change in CHANGES.items():
            changed = shutil.copytree(folder, tmp_path / f"{kind}-{table.stem}")
            change_lines(changed / table.name, change)
            assert verify(relisted(changed)).status == "invalid"
    bundle(certificate, again := tmp_path / "again", tables)
    assert {n: x for n, x in contents(again).items() if n.startswith("rows")} == {
        table.name: table.read_bytes() for table in tables
    }


def numbers_in(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value)
    for key, item in items:
        if isinstance(item, dict | list):
            yield from numbers_in(item, (*path, key))
        elif type(item) is int or (isinstance(item, str) and item[:1].isdigit() and len(item) < 60):
            yield (*path, key), item


def forged(document, path, value):
    holder = forgery = copy.deepcopy(document)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return forgery


@every_route
def test_no_number_of_the_claim_can_be_lowered(name, tmp_path):
    """Only what names or describes a thing may change."""
    document = ROUTES[name](bundle=tmp_path / "b").to_dict()
    free = {"version", "columns", "chosen", "classes", "readings", "batch", "voter", "prior_rows"}
    tables, passed = sorted((tmp_path / "b").glob("rows*.csv")), []
    for path, number in numbers_in(document):
        if (
            free.isdisjoint(path)
            and path[-1] != "fitted_rows"
            and Fraction(number)
            and "base" not in path
        ):
            lower = number - 1 if type(number) is int else str(Fraction(number) * Fraction(99, 100))
            if verify(forged(document, path, lower), tables):
                passed.append(path)
    assert not passed


def test_a_base_must_be_valid_and_be_the_one_that_is_added():
    document = example("carry-over").to_dict()
    for path, value, cause in [
        (("base", "claims", 0, "upper"), "0.01", "in the base"),
        (("base",), example("twin").to_dict(), "another claim"),
        (("delta",), "0.05", "leaves nothing"),
    ]:
        assert cause in verify(forged(document, path, value)).reason
    assert any(line.startswith("Of the base") for line in verify(document).unchecked)


def test_a_chain_opens_up_to_its_limit(tmp_path):
    link, same = example("list"), tree(4).predict(UNLABELLED)
    for at in range(8):
        link = carry_over(link, same, same.copy(), delta=Fraction(6 + at, 100))
    link.save(tmp_path / "chain.json")
    assert verify(tmp_path / "chain.json")
    with pytest.raises(InputError, match="limit of 8"):
        carry_over(link, same, same.copy())


def test_a_file_must_have_the_bits_that_are_paid_for(tmp_path):
    (file := tmp_path / "<b>model.xz").write_bytes(b"12345678")
    honest = certify(tree(2), *TRAIN, seen_by="model", compressed=file, bundle=tmp_path / "b")
    assert honest.bound == certify(tree(2), *TRAIN, seen_by="model", bits=64).bound
    assert "number of bits" in str(verify(tmp_path / "b"))
    assert "<b>" not in (tmp_path / "b" / "report.html").read_text("utf-8")
    short = certify(tree(2), *TRAIN, seen_by="model", bits=8, attach=file).to_dict()
    short["workflow"]["file"] = honest.to_dict()["workflow"]["file"]
    assert verify(short) and "has 64 bits" in verify(short, attachments=file).reason


def test_a_bundle_is_made_later_from_the_model_or_the_votes(tmp_path):
    for name, given, model in [("list", VALID, tree(4)), ("gibbs", (VOTES, VALID[1]), None)]:
        ROUTES[name](bundle=tmp_path / name)
        bundle(example(name), tmp_path / f"{name}-later", *given, model=model)
        assert contents(tmp_path / name) == contents(tmp_path / f"{name}-later")
    both = pd.DataFrame(
        {"old": tree(4).predict(UNLABELLED), "prediction": tree(3).predict(UNLABELLED)}
    )
    bundle(example("carry-over"), tmp_path / "carried", both)
    assert verify(tmp_path / "carried").depth == "evidence"


@every_route
def test_every_printed_form_has_the_claim(name, tmp_path):
    certificate = example(name)
    certificate.save_report(tmp_path / "page.html")
    claim, page = repr(certificate)[14:-1], (tmp_path / "page.html").read_text("utf-8")
    assert claim in " ".join(str(certificate).split())
    assert claim in page and claim in certificate._repr_html_()
    assert Fraction(claim.split()[-1][:-2]) / 100 >= certificate.bound.upper
    assert ("Gibbs risk" in claim) == (name in ("gibbs", "losses", "gaussian"))
    card = yaml.safe_load(certificate.to_model_index(name="m", dataset="d"))
    (metric,) = card["model-index"][0]["results"][0]["metrics"]
    assert metric["value"] >= certificate.bound.upper
    assert ("gibbs" in metric["type"]) == ("Gibbs" in claim)
    assert certificate.to_in_toto()["predicate"] == certificate.to_dict()


@every_route
def test_a_damaged_ledger_is_refused_or_can_be_printed(name):
    document = example(name).to_dict()
    changes = [
        (("ledger",), other) for other in ([], *(example(n).to_dict()["ledger"] for n in ROUTES))
    ]
    changes += [(("ledger", 0, "sample"), x) for x in ({}, {"bins": []}, {"rows": 0, "hits": 0})]
    changes += [(("ledger", 0, "columns"), []), (("delta",), "0")]
    for path, value in changes:
        with suppress(InputError):
            assert str(Certificate.load(forged(document, path, value))).startswith("With")
