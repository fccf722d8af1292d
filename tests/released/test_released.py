"""What users kept from the first release means the same today, wherever its classes now live."""

import inspect
import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import certified
from certified.models.adapters.fingerprint import fingerprint

HERE = Path(__file__).parent
CERTIFICATES = HERE.parent / "certificates"
EXPECTED = json.loads((HERE / "expected.json").read_bytes())
VOTES, LABELS = [[0, 0, 1], [1, 1, 1], [2, 0, 2], [1, 2, 2]] * 25, [0, 1, 2, 1] * 25
# What is printed beside a result today, and was not then.
CAUTIONS = re.compile(r"\n(Note that a constant|This plans one claim).*\n.*")

pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")


def stored(name):
    return pickle.loads((HERE / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", EXPECTED["texts"])
def test_a_pickle_opens_and_can_be_pickled_again(name):
    assert CAUTIONS.sub("", str(stored(name))) == EXPECTED["texts"][name]
    assert str(pickle.loads(pickle.dumps(stored(name)))) == str(stored(name))


def test_a_pickled_certificate_and_shard_equal_new_ones():
    claim = {"seen_by": "weights", "per_class": True}
    new = certified.certify_votes(VOTES, LABELS, [2, 1, 1], **claim)
    assert stored("certificate") == new == certified.certify_shards([stored("shard")], **claim)
    assert hash(stored("certificate")) == hash(new) and certified.verify(stored("certificate"))


@pytest.mark.parametrize("name", EXPECTED["digests"])
def test_a_classifier_keeps_its_content_digest(name):
    classifier = stored(name)
    assert fingerprint(classifier) == EXPECTED["digests"][name]
    assert classifier.predict(np.array([[3.0], [50.0]])).tolist() == [0, 1]


@pytest.mark.parametrize("method", [path.stem for path in sorted(CERTIFICATES.glob("*.json"))])
def test_a_stored_certificate_is_saved_again_byte_for_byte(method):
    path = CERTIFICATES / f"{method}.json"
    assert certified.Certificate.load(path).to_json().encode() == path.read_bytes()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("binomial", {"seen_by": "nobody", "interval": True}),
        ("chernoff", {"seen_by": "nobody"}),
        ("sharp", {"seen_by": "weights", "interval": True}),
        ("averaging-fixed", {"seen_by": "weights", "draws": 40}),
        ("schapire", {"seen_by": "weights"}),
        ("tandem", {"seen_by": "weights"}),
    ],
)
def test_the_same_call_writes_the_same_bytes(name, options):
    header, *rows = np.loadtxt(CERTIFICATES / "two-classes.csv", str, delimiter=",")
    table, is_label = np.array(rows), header == "label"
    votes, labels = table[:, ~is_label], table[:, is_label].ravel()
    again = certified.certify_votes(votes, labels, [3, 0, 2, 2], method=name, **options)
    assert again.to_json().encode() == (CERTIFICATES / f"{name}.json").read_bytes()


@pytest.mark.parametrize(
    "place",
    [
        *("api.certify_votes", "api.certify_margins", "comparison.api.compare", "planning.plan"),
        *("shards.api.summarize", "shards.api.certify_shards", "fitting.fit_weights"),
        *("kl_floats.kl_upper", "gaussian.gaussian_kl", "models.certify", "verifier.verify"),
    ],
)
def test_a_pickled_function_is_still_found(place):
    module, _, name = place.rpartition(".")
    function = pickle.loads(f"ccertified.{module}\n{name}\n.".encode())
    assert function is getattr(certified, name) is pickle.loads(pickle.dumps(function))


def test_a_certificate_cannot_be_changed_in_place():
    certificate = certified.Certificate.load(CERTIFICATES / "out-of-bag.json")
    for part in (certificate.bounds, certificate.events[0].witness, certificate.sample.out_of_bag):
        with pytest.raises(TypeError):
            part["any"] = "0"


def test_the_options_are_in_each_signature_and_no_others_are_taken():
    assert inspect.signature(certified.certify_shards).parameters["delta"].default == "0.05"
    with pytest.raises(TypeError, match=r"certify_margins.. got an unexpected .* 'per_class'"):
        certified.certify_margins([1], 0, per_class=True)
