"""`--study`: the verifier's reading of a study agrees with the producer's."""

from pathlib import Path

import pandas as pd
import pytest

from certified import InputError, Study, certify_study, verify
from tests.verifier.examples import example

STUDIES = Path(__file__).parents[1] / "data" / "studies"
ROWS = pd.read_csv(STUDIES / "predictions.csv")[:300].assign(shift=[1, 2, 3] * 100)
TEXT = """seen_by = "nobody"
delta = 0.05
[about]
date = 2026-01-02
range = "1.0"
[columns]
prediction = "new"
positive = "yes"
[[claims]]
metric = "False_Positive rate"
at_most = "20%"
where = { shift = [2.0, 1] }
[[claims]]
metric = "cost"
costs = { yes = { no = 5 }, no = { yes = "1/2" } }
by = "shift"
groups = [3, 1]
gap = false
"""
SAME = [
    ("delta = 0.05", 'delta = "5 %"\nmethod = "gaffke"\nattempts = 1 # once'),
    ("delta = 0.05", 'control = "all-bounds"'),
    ('"20%"', '2e-1\nside = "upper"\nshare = 1.0\nname = "false-positive-rate"'),
    ("[2.0, 1]", '["1", "2"]'),
    ('"1/2"', "0.5"),
    ("gap = false", ""),
]
OTHER = [
    ("delta = 0.05", "delta = 0.050001", "study.delta"),
    ("delta = 0.05", "attempts = 2", "study.attempts"),
    ('range = "1.0"', 'range = "1"', "study.about.range"),
    ('"new"', '"old"', "study.columns.prediction"),
    ('"20%"', "0.21", "claims[0].at_most"),
    ('at_most = "20%"', 'at_most = "20%"\nside = "both"', "claims[0].side"),
    ("[2.0, 1]", "2", "claims[0].where.shift"),
    ("no = 5", "no = 4", "claims[1].costs.yes.no"),
    ("[3, 1]", "[1, 3]", "claims[1].groups"),
    ("gap = false", "gap = true", "claims[1].gap"),
    ("gap = false", '[[claims]]\nmetric = "error"', "claims[2]"),
]


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    (file := tmp_path_factory.mktemp("study") / "s.toml").write_text(TEXT)
    return certify_study(file, ROWS)


@pytest.mark.parametrize("change", SAME + OTHER)
def test_it_is_the_same_study_just_if_it_has_the_same_digest(change, certificate, tmp_path):
    old, new, *place = change
    assert TEXT.count(old) == 1
    (file := tmp_path / "s.toml").write_text(TEXT.replace(old, new), "utf-8-sig", newline="\r\n")
    digest = Study.load(file).digest
    verdict = verify(certificate, study=file)
    assert (digest == certificate.study.digest) == verdict.valid == (not place)
    assert verify(certificate, study=digest.upper()).status == verdict.status
    assert place[0] in verdict.reason if place else "was given" in verdict.checked[-1]


def test_the_command_reads_the_short_form_and_says_that_it_did(run):
    Path("s.toml").write_text(
        'seen_by = "nobody"\nclaims = ["error <= 0.5"]\ncolumns.prediction = "new"'
    )
    certify_study("s.toml", ROWS).save("c.json")
    with pytest.raises(InputError, match=r"short form.*Its digest will do"):
        verify("c.json", study="s.toml")
    outcome = run("verify", "c.json", "--study", "s.toml")
    assert outcome.code == 0 and "certified's own reader, not the verifier" in outcome.out
    assert run("verify", "c.json", "--study", STUDIES / "release.toml").code == 1
    assert run("verify", "c.json", "--study", "absent.toml").code == 2


def test_a_certificate_without_a_study_does_not_keep_a_commitment():
    assert "has no study" in verify(example("tandem"), study=STUDIES / "release.toml").reason
