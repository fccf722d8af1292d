"""What a verdict on a certificate of version 1 says."""

import re

import pytest

from certified.errors import InputError
from certified.verifier import verify
from tests.verifier import oracle
from tests.verifier.examples import SHARP, SOURCE, example, table, write_csv, write_evidence

OF_VOTES = re.compile(r"vot(e|ing)|weight|prior|slack|witness|\bties?\b", re.IGNORECASE)
ONE = table(weights=(1,), rows=20, masses=["1e-9"])
ONE["rows"] = [(y, (1,)) for y, _ in ONE["rows"]]


@pytest.mark.parametrize("seen_by", ["nobody", "weights", "model"])
@pytest.mark.parametrize("kind", ["plain", "own", "new", "tree"])
def test_a_single_model_is_spoken_of_by_its_predictions(seen_by, kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    certificate = oracle.certify(ONE, "sharp", SHARP, lower=True)
    certificate["assumptions"]["seen_by"] = seen_by
    if kind in ("own", "new"):
        certificate["model"]["source"] = SOURCE | {"weights": kind}
    if kind == "tree":
        certificate["model"] |= {"prior": "code", "features": 2}
        certificate["model"]["support"][0]["tree"] = {"reading": "float32", "nodes": [1]}
    oracle.seal(certificate)
    file = write_csv(tmp_path / "t.csv", ONE).name
    other = write_csv(tmp_path / "u.csv", ONE, ONE["rows"][1:]).name
    (tmp_path / "x.csv").write_text("a,b,label\n" + "1,2,no\n1,2,yes\n" * 10)
    verdicts = [verify(certificate, evidence) for evidence in (None, file, other, "x.csv")]
    assert [*map(bool, verdicts)] == [True, True, False, kind == "tree"]
    for verdict in verdicts:
        # The declaration keeps its name.
        assert not OF_VOTES.findall(str(verdict).replace("seen-by weights", ""))
    assert "the same labels and predictions in the same order" in str(verdicts[1])
    with pytest.raises(
        InputError, match=f"as a table of {'features' if kind == 'tree' else 'predictions'}"
    ):
        verify(certificate, file, label="absent")


def test_checked_evidence_does_not_identify_the_rows(tmp_path):
    verdict = verify(example("tandem"), write_evidence(tmp_path, "tandem"))
    assert "does not identify the rows themselves" in verdict.unchecked[0]
    assert "the same labels and votes in the same order" in verdict.unchecked[0]
    assert "identify" not in str(verify(example("tandem")))
