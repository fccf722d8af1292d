import hashlib
import json
from fractions import Fraction
from pathlib import Path

import pytest
import yaml
from google.protobuf import json_format
from huggingface_hub import ModelCard
from in_toto_attestation.v1 import statement_pb2
from in_toto_attestation.v1.statement import Statement

from certified import Certificate, InputError, certify_votes, verify
from certified.data.evidence.canonical import json_digest
from tests.exports.report.examples import MARKUP, SCRIPT, example, restated

CARD = ("--format", "model-index", "--name", "m", "--dataset", "owner/data")


def sha256(path):
    return {"sha256": hashlib.sha256(Path(path).read_bytes()).hexdigest()}


def card_of(text):
    return ModelCard(f"---\n{text}---\n# A model\n").data


def results(certificate):
    return card_of(certificate.to_model_index(name="m", dataset="d")).eval_results


def naming_a_file(path, weights):
    Path(path).write_bytes(b"a saved model")
    document = example("code-prior").to_dict()
    model = document["model"]
    model["source"] |= {"file": sha256(path)["sha256"], "weights": weights}
    del model["digest"]
    model["digest"] = json_digest(model)
    return Certificate.load(document)


@pytest.mark.parametrize("name", ["interval", "markup", "posterior", "code-prior", "out-of-bag"])
def test_the_reference_library_accepts_the_statement_and_keeps_the_certificate(name):
    text = json.dumps(example(name).to_in_toto())
    message = json_format.Parse(text, statement_pb2.Statement())
    Statement.copy_from_pb(message).validate()
    assert message.predicate_type == "urn:certified-bounds:certificate:v1"
    assert json_format.MessageToDict(message)["predicate"] == example(name).to_dict()
    assert json.loads(text)["predicate"] == example(name).to_dict()


def test_a_predicate_that_went_through_the_reference_library_is_the_same_certificate(tmp_path):
    certificate, path = example("code-prior"), tmp_path / "c.json"
    message = json_format.ParseDict(certificate.to_in_toto(), statement_pb2.Statement())
    statement = json.loads(json_format.MessageToJson(message))
    path.write_text(json.dumps(statement["predicate"]))
    assert '"version": 1.0' in path.read_text()
    assert verify(path) == verify(statement["predicate"]) == verify(certificate)
    assert Certificate.load(path).weights == certificate.weights
    with pytest.raises(InputError, match="an in-toto Statement; save its predicate"):
        verify(statement)


def test_subjects_are_the_bytes_of_files(run):
    # Not as `save` lays it out: a signing tool hashes the file as it is.
    Path("c.json").write_text(json.dumps(example("sharp").to_dict()))
    Path("<script>").write_bytes(b"deployed")
    outcome = run("export", "c.json", "--format", "in-toto", *["--subject", "<script>"] * 2)
    statement = json.loads(outcome.out)
    assert statement["subject"] == [
        {"name": "<script>", "digest": sha256("<script>")},
        {"name": "c.json", "digest": sha256("c.json")},
    ]
    assert verify(statement["predicate"]).digest == verify("c.json").digest
    example("sharp").save("saved.json")
    assert example("sharp").to_in_toto()["subject"][0]["digest"] == sha256("saved.json")


def test_subjects_have_distinct_names(tmp_path):
    (tmp_path / "certificate").write_bytes(b"something else")
    subjects = example("sharp").to_in_toto(tmp_path / "certificate")["subject"]
    assert len({subject["name"] for subject in subjects}) == 2


def test_a_saved_model_is_a_subject_only_if_the_claim_is_about_it(tmp_path):
    path = tmp_path / "model.bin"
    own, reweighted = naming_a_file(path, "own"), naming_a_file(path, "new")
    assert own.to_in_toto()["subject"][0] == {"name": "model", "digest": sha256(path)}
    assert [subject["name"] for subject in reweighted.to_in_toto()["subject"]] == ["certificate"]
    with pytest.raises(InputError, match="new weights"):
        reweighted.to_in_toto([path])
    assert "reweighted members" in results(reweighted)[0].metric_name


@pytest.mark.parametrize("name", ["hold-out-classes", "many-classes", "vacuous", "out-of-bag"])
def test_the_hubs_library_reads_every_bound_on_its_safe_side(name):
    claim = example(name).to_dict()["claim"]
    read = {(r.metric_config, r.metric_type): r for r in results(example(name))}
    for part in (claim, *claim.get("per_class", ())):
        for side in {"upper", "lower"} & set(part):
            result = read.pop((part.get("class"), f"true_error_{side}_bound"))
            exact, sign = Fraction(part[side]), 1 if side == "upper" else -1
            in_words = Fraction(result.metric_name.split("%")[0].split()[-1]) / 100
            for value in (Fraction(result.metric_value), Fraction(repr(result.metric_value))):
                assert 0 <= sign * (value - exact) <= exact / 10**15
            assert 0 <= sign * (in_words - exact) <= exact / 1000
            assert result.metric_args["delta"] == claim["delta"]
            assert result.verified is None
    assert not read


def test_a_bound_in_exponent_form_is_still_a_number():
    """YAML 1.1 reads 1e-07, which is how Python prints it, as text."""
    document = example("hold-out-classes").to_dict()
    document["claim"]["lower"] = "1e-7"
    assert results(Certificate.load(document))[1].metric_value == 1e-7


def test_names_stay_text_in_yaml():
    classes = [
        *MARKUP,
        "no",
        "null",
        "1.5",
        "0o17",
        "a: b # c",
        "x\n---\ny",
        "!!binary x",
        "\\<é😀",
    ]
    votes = [[name] for name in classes]
    made = certify_votes(votes, classes, seen_by="nobody", per_class=True, classes=classes)
    text = made.to_model_index(name=SCRIPT, dataset="1e3", split="on")
    card = card_of(text)
    assert card.model_name == SCRIPT
    assert [r.metric_config for r in card.eval_results] == [None, *sorted(classes)]
    assert text.isascii()
    assert "<" not in text
    # YAML 1.2 would read these as numbers if they were bare, although PyYAML does not.
    assert '"1e3"' in text
    assert '"0o17"' in text


def test_the_command_writes_what_python_does(run):
    example("interval").save("c.json")
    outcome = run("export", "c.json", *CARD, "--split", "train", "--task", "t", "-o", "card.yaml")
    assert (outcome.code, outcome.out) == (0, "Wrote card.yaml.\n")
    text = Path("card.yaml").read_text()
    options = {"name": "m", "dataset": "owner/data", "split": "train", "task": "t"}
    assert text == example("interval").to_model_index(**options)
    result = yaml.safe_load(text)["model-index"][0]["results"][0]
    assert result["task"] == {"type": "t"}
    assert result["dataset"] == {"type": "owner/data", "name": "owner/data", "split": "train"}
    assert result["metrics"][0]["args"]["certificate"] == verify("c.json").digest


@pytest.mark.parametrize("flags", [CARD, ("--format", "in-toto")])
def test_an_invalid_certificate_is_not_exported(flags, run):
    Certificate.load(restated("sharp", upper="0.001")).save("c.json")
    outcome = run("export", "c.json", *flags, "-o", "out")
    assert (outcome.code, outcome.out) == (1, "")
    assert "invalid" in outcome.err
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (CARD[:4], "needs --name"),
        ((*CARD, "--subject", "c.json"), "only for in-toto"),
        ((*CARD, "--split", " "), "split must be one line"),
        (("--format", "in-toto", "--name", "m"), "only for model-index"),
        (("--format", "in-toto", "--subject", "missing"), "cannot read missing"),
        (("--format", "in-toto", "--subject", "."), "not a regular file"),
        (("--format", "in-toto", "-o", "c.json"), "will not write"),
    ],
)
def test_bad_usage_is_named(flags, message, run):
    example("binomial").save("c.json")
    outcome = run("export", "c.json", *flags)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err
    assert verify("c.json")
