"""What is not a certificate is refused with its cause, and the schema agrees."""

import json
import random
from importlib.resources import files

import jsonschema
import pytest
import rfc8785
from hypothesis import given, settings
from hypothesis import strategies as st

from certified.errors import InputError
from certified.verifier import basics, form, read_certificate, verify
from tests.verifier import oracle
from tests.verifier.examples import ABSENT, MAKERS, at, changed, example, places

SCHEMA = json.loads((files("certified") / "claims" / "schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)


def text_with(old, new):
    text = json.dumps(example("tandem"))
    assert old in text
    return text.replace(old, new, 1).encode("utf-8", "surrogatepass")


DELTA, ROWS = '"delta": "0.05"', '"rows": 600'
NOT_INTEGERS = ("600.00000000000000001", "6e2", "true", '"600"')
REFUSALS = [
    (DELTA, f'{DELTA}, "delta": "0.5"', "duplicate key 'delta'"),
    (DELTA, f'{DELTA}, "d\\u0065lta": "0.5"', "duplicate key 'delta'"),
    *((ROWS, f'"rows": {x}', "evidence.rows must be an integer") for x in ("NaN", "-Infinity")),
    *((ROWS, f'"rows": {x}', "must be an integer") for x in NOT_INTEGERS),
    *((ROWS, f'"rows": {x}', "must be an integer") for x in ("1e999999999", "9" * 10**5, 2**53)),
    (ROWS, f'"rows": {10**12 + 1}', "past the limits"),
    *(
        (DELTA, f'"delta": {x}', "claim.delta must be a string such as")
        for x in ("0.05", '"NaN"', '"1e999999999"', '"1e-10000"', '"1/0"', '" 0.05"', '"0.05\\n"')
    ),
    *(
        (DELTA, f'"delta": "{x}"', "claim.delta must be a string such as")
        for x in ("0.0_5", "０.05", "+0.05", ".05", "5E-2", "0." + "1" * 3999)
    ),
    ('"mass": "1/4"', '"mass": "1e-1000000"', "model.support[0].mass must be"),
    (DELTA, f'{DELTA}, "note": 1', "claim must not have the unknown field 'note'"),
    (f"{DELTA}, ", "", "claim must have the field 'delta'"),
    ('"version": 1', '"version": 3, "new": 1', "version 3, and only 1 and 2 are known here; use"),
    ('"version": 1', '"version": true', "version must be an integer"),
    ('"tandem"', '"tandem-2"', "theorem must be one of"),
    ("certified-certificate", "other", "whose format is"),
    ('"no"', '"\\ud800"', "evidence.classes[0] must be a non-empty string"),
    ('"no"', '"\ud800"', "not complete JSON in UTF-8"),
    ('"no"', "[" * 10**6, "nested deeper than the limit of 16"),
    ('"no"', '{"a":' * 17 + "1" + "}" * 17, "nested deeper"),
    ('"no"', '"' + '\\"' * 10**6, "not complete JSON"),
    ('"no"', "[]," * 1_700_000, "past the limit of 5000000 brackets"),
    ("}]}", "}]} {}", "not complete JSON"),
]


@pytest.mark.parametrize(("old", "new", "cause"), REFUSALS, ids=lambda text: ascii(text[:30]))
def test_refusals(old, new, cause, tmp_path):
    path = tmp_path / "c.json"
    path.write_bytes(text_with(old, new))
    with pytest.raises(InputError) as refusal:
        verify(path)
    assert cause in str(refusal.value)
    assert f"{path} is not a certificate" in str(refusal.value)
    assert len(str(refusal.value)) < 400


def test_every_truncation_is_refused():
    data = json.dumps(example("sharp-posterior")).encode()
    for end in range(len(data)):
        with pytest.raises(basics.Unreadable, match="not complete JSON"):
            form.parse_json(data[:end])


def test_a_huge_file_is_refused(tmp_path):
    with (tmp_path / "c.json").open("wb") as stream:
        stream.truncate(form.MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 64 MiB"):
        verify(tmp_path / "c.json")


@pytest.mark.parametrize("source", [None, 3, [], b"{}", {}, "a\0b"])
def test_other_objects_are_refused(source):
    with pytest.raises(InputError, match="not a certificate"):
        verify(source)


def test_missing_files_and_folders(tmp_path):
    for path, cause in ((tmp_path / "absent.json", "cannot read"), (tmp_path, "is no bundle")):
        with pytest.raises(InputError, match=cause):
            verify(path)


def test_spelling_does_not_change_the_verdict(tmp_path):
    names = sorted(["[[[{" * 9, '"\\', "\x7f\x1f\u2028é😀"])
    certificate = example("chernoff")
    certificate["evidence"]["classes"] = names
    path = tmp_path / "c.json"
    text = json.dumps(certificate, indent="\t", sort_keys=True).replace("\n", "\r\n")
    path.write_bytes(text.encode("utf-8-sig"))

    class Holder:
        def to_dict(self):
            return certificate

    assert verify(path) == verify(str(path)) == verify(certificate) == verify(Holder())
    assert verify(path).valid
    assert basics.canonical(certificate) == rfc8785.dumps(certificate)


def has_form(document):
    try:
        read_certificate(document)
    except InputError:
        return False
    return True


def test_the_schema_accepts_the_examples():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    for name in MAKERS:
        VALIDATOR.validate(example(name))
    assert set(SCHEMA["properties"]["theorem"]["enum"]) == form.certificate_shape()["theorem"]


def test_the_schema_and_the_verifier_agree_on_every_field():
    rng, seen = random.Random(0), set()
    strangers = [None, -1, 2**53, 10**12 + 1, 0.5, True, "", "x", "1", "1e-99999", "f" * 64, [], {}]
    for name in ("sharp-posterior", "out-of-bag", "averaging-fixed", "sharp-code", *MAKERS):
        certificate = example(name)
        for path in places(certificate):
            kind = tuple(key if isinstance(key, str) else 0 for key in path)
            if kind in seen:
                continue
            seen.add(kind)
            value = at(certificate, path)
            extra = value | {"x": 1} if isinstance(value, dict) else rng.choice(strangers)
            for other in (ABSENT, extra, *rng.sample(strangers, 3)):
                document = changed(certificate, path, other)
                assert has_form(document) == VALIDATOR.is_valid(document), (path, other)


def test_fuzzed_bytes_get_a_verdict_or_a_refusal(tmp_path):
    rng, path, outcomes = random.Random(0), tmp_path / "c.json", set()
    seeds = [json.dumps(example(name)).encode() for name in MAKERS]
    pieces = [
        *(bytes([b]) for b in b"0123456789" * 3 + b'-./e"\\[]{},:\0\xff'),
        b"e999",
        b"",
        b"null",
    ]
    for _ in range(500):
        data = bytearray(rng.choice(seeds))
        digits = [i for i, byte in enumerate(data) if chr(byte).isdigit()]
        for _ in range(rng.randint(1, 3)):
            start = rng.choice(digits) if rng.random() < 0.7 else rng.randrange(len(data))
            source = rng.randrange(len(data))
            piece = rng.choice(pieces) if rng.random() < 0.9 else data[source : source + 40]
            data[start : start + rng.randint(0, 2)] = piece
        path.write_bytes(data)
        try:
            outcomes.add(verify(path).status)
        except InputError:
            outcomes.add("refused")
    assert outcomes >= {"valid", "invalid", "refused"}


EXTREMES = {
    int: [0, -1, 1, 2, 2**20, 2**53 - 1, 1 - 2**53],
    str: ["0", "-0", "1", "-1", "1e-9999", "9e9999", "0." + "9" * 3000, "1/3"],
    list: [[]],
    dict: [{}],
    type(None): [0, "no"],
}


@settings(max_examples=200)
@given(st.sampled_from(list(MAKERS)), st.randoms(use_true_random=True))
def test_fuzzed_fields_get_a_verdict_or_a_refusal(name, rng):
    """The model is sealed again, so that extremes reach the arithmetic."""
    certificate = example(name)
    for _ in range(rng.randint(1, 2)):
        path = rng.choice(list(places(certificate)))
        value = rng.choice(EXTREMES[type(at(certificate, path))])
        certificate = changed(certificate, path, value)
    if has_form(certificate):
        verdict = verify(oracle.seal(certificate))
        assert verdict.status in ("valid", "invalid", "undecided")
        assert json.loads(json.dumps(verdict.to_dict()))["reason"] in str(verdict)
