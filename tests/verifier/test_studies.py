"""Version 2: true certificates pass, forgeries do not, and the verdict says what was shown."""

import json
from dataclasses import replace
from fractions import Fraction
from hashlib import sha256

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certified.errors import InputError
from certified.verifier import links, verify
from certified.verifier.verdict import unchecked
from tests.verifier.examples import ABSENT, at, changed, example, places
from tests.verifier.studies import (
    CHERNOFF,
    GOALS,
    MEAN,
    NEW,
    ROWS,
    STUDIES,
    UNIT,
    certify,
    sealed,
    study_evidence,
    study_example,
    write_rows,
)

SMALL = [name for name in STUDIES if name not in ("metrics", "threshold", "units")]


def forged(name, changes):
    certificate = study_example(name)
    for dotted, value in changes.items():
        path = [int(key) if key.isdigit() else key for key in dotted.split(".")]
        certificate = changed(certificate, path, value)
    return sealed(certificate)


def status(certificate, *files):
    try:
        return verify(certificate, *files).status
    except InputError:
        return "refused"


@pytest.mark.parametrize("name", STUDIES)
def test_true_certificates_are_valid(name, tmp_path):
    certificate = study_example(name)
    for verdict in (verify(certificate), verify(certificate, study_evidence(tmp_path, name))):
        assert verdict.valid, verdict.reason
        assert verdict.to_dict()["claims"] == verdict.claims == certificate["claims"]
        assert verdict.to_dict()["met"] is verdict.met is certificate["met"]
        assert unchecked(certificate, verdict.shown) == verdict.unchecked


def test_version_1_reports_no_claims():
    verdict = verify(example("tandem"))
    assert not {"claims", "met"} & set(verdict.to_dict())
    assert (verdict.claims, verdict.met) == ([], True)


def others(value):
    """Other values of the same type."""
    if isinstance(value, bool | list | dict):
        return [not value] if isinstance(value, bool) else []
    if isinstance(value, int):
        return [value + 1, value - 1]
    try:
        return [str(Fraction(value) + change) for change in (Fraction(1, 7), Fraction(-1, 7))]
    except ValueError:
        return ["old", "no", "upper", "lower", "accuracy", "all-goals", "selection"]


@pytest.mark.parametrize("name", SMALL)
def test_any_change_to_the_study_breaks_its_digest(name):
    certificate = study_example(name)
    for path in places(certificate["study"], ("study",)):
        for value in {ABSENT, *others(at(certificate, path))} - {str(at(certificate, path))}:
            assert status(changed(certificate, path, value)) in ("invalid", "refused"), path


@pytest.mark.parametrize("name", SMALL)
def test_a_changed_study_with_its_digest_is_valid_only_if_it_is_still_true(name, tmp_path):
    """Goals and unchosen candidates do not enter a bound. Anything else is seen on the rows."""
    certificate, files = study_example(name), study_evidence(tmp_path, name)
    for path in places(certificate["study"], ("study",)):
        for value in [x for x in others(at(certificate, path)) if x != at(certificate, path)][:3]:
            forgery = sealed(changed(certificate, path, value))
            if status(forgery, files) == "valid":
                idle = {"about", "at_least", "at_most", "thresholds", "prior"}
                idle |= {"share"} if name in ("all-goals", "gaffke", "thresholds") else set()
                idle |= {"positive"} if name == "gaffke" else set()
                assert idle & set(path), (path, value)


@pytest.mark.parametrize("name", SMALL)
def test_any_change_to_the_ledger_or_the_counts_is_seen(name, tmp_path):
    certificate, files = study_example(name), study_evidence(tmp_path, name)
    for path in places({key: certificate[key] for key in ("ledger", "evidence", "met")}):
        # The first bin stands for the rest, and a bound may be weakened.
        if path[-1] != "bound" and not ("bins" in path[:-1] and path[4] > 0):
            old = at(certificate, path)
            for value in [ABSENT, *[x for x in others(old) if x != old][:1]]:
                assert status(changed(certificate, path, value), files) != "valid", (path, value)


@pytest.mark.parametrize("name", STUDIES)
def test_a_slightly_stronger_bound_or_result_is_invalid(name):
    certificate, stronger = study_example(name), {"lower": 1, "upper": -1}
    for index, line in enumerate(certificate["ledger"]):
        value = str(Fraction(line["bound"]) + Fraction(stronger[line["side"]], 10**4))
        verdict = verify(changed(certificate, ("ledger", index, "bound"), value))
        assert f"ledger[{index}] is stronger than {line['theorem']}" in verdict.reason
        assert (verdict.status, verdict.met, verdict.claims) == ("invalid", False, [])
    for index, result in enumerate(certificate["claims"]):
        for side in stronger.keys() & result.keys():
            value = str(Fraction(result[side]) + Fraction(stronger[side], 10**30))
            verdict = verify(changed(certificate, ("claims", index, side), value))
            assert verdict.reason == f"claims[{index}].{side} is stronger than its events give."


FORGERIES = [
    ("gaffke", {"claims.0.met": True, "met": True}, "claims[0].met must be false"),
    ("gaffke", {"claims.0.met": ABSENT, "met": True}, "claims[0] must have met"),
    ("gaffke", {"met": True}, "met must be false"),
    ("gaffke", {"study.claims.0.range": ["10000", "10001"]}, "range is outside the limits"),
    ("gaffke", {"study.claims.0.range": ["8", "-2"]}, "range is outside the limits"),
    ("gaffke", {"study.claims.0.side": "lower"}, "at_most needs the upper side"),
    ("gaffke", {"ledger.0.sample.bins": [[20001, 240]]}, "wrong bin"),
    ("gaffke", {"ledger.0.sample.bins": [[20000, 240]]}, "contradicts another event"),
    ("goals", {"study.claims.0.at_least": "0.99"}, "claims[0].met must be false"),
    ("goals", {"study.control": "all-goals"}, "ledger[0].share is not"),
    ("goals", {"study.attempts": 0}, "at least 1"),
    ("goals", {"study.delta": "1"}, "outside (0, 1)"),
    ("goals", {"study.claims.0.share": "-2"}, "share must be positive"),
    ("goals", {"study.claims.0.gap": True}, "without by must not have gap"),
    ("goals", {"study.claims.0.prevalence": "0.1"}, "allows no prevalence"),
    ("goals", {"study.claims.2.groups": ["1", "1"]}, "a group is repeated"),
    ("goals", {"study.claims.4.versus": "old"}, "no theorem with versus"),
    ("goals", {"study.claims.4.where.shift": ["1.0"]}, "does not have its one name"),
    ("goals", {"study.columns.positive": "9" * 3990 + "e999"}, "does not have its one name"),
    ("goals", {"study.columns.threshold": "0.5"}, "only one of"),
    ("goals", {"study.seen_by": "selection"}, "must have candidates"),
    ("goals", {"claims.1.group": "north"}, "another name or group"),
    ("goals", {"ledger.0.sample.rows": 241}, "larger than the evidence"),
    ("goals", {"ledger.0.sample.rows": 200}, "do not fit the evidence"),
    ("goals", {"ledger.1.sample.rows": 79}, "do not fit the evidence"),
    ("goals", {"ledger.4.sample.hits": 0}, "contradicts another event"),
    ("goals", {"evidence.labels.yes": 1}, "labels do not account"),
    ("all-goals", {"study.claims.0.at_least": ABSENT}, "all-goals needs a goal"),
    ("units", {"evidence.units": 241}, "units does not fit"),
    ("units", {"evidence.units": 91}, "do not fit the evidence"),
    ("units", {"study.claims.0.metric": "auc"}, "no theorem with unit"),
    ("threshold", {"evidence.labels.maybe": 1}, "at most two classes"),
    ("threshold", {"study.claims.14.costs.maybe": {}}, "one class besides"),
    ("thresholds", {"chosen": "1/2"}, "not one of the candidates"),
    ("thresholds", {"study.candidates.thresholds": ["0.5", "1/2"]}, "must be distinct"),
    ("thresholds", {"study.candidates.thresholds": ["0.5", "0", "1"]}, "options is not"),
    ("predictions", {"study.candidates.prior.0": "0.61"}, "sum to at most 1"),
    ("predictions", {"study.candidates.prior.0": "-1"}, "must be positive"),
    ("predictions", {"ledger.1.sample.points": 10**6}, "is impossible"),
]


@pytest.mark.parametrize(("name", "changes", "reason"), FORGERIES, ids=lambda x: f"{x!s:.30}")
def test_forgeries_that_need_no_evidence(name, changes, reason):
    verdict = verify(forged(name, changes))
    assert verdict.status == "invalid"
    assert reason in verdict.reason
    assert "PASS" not in str(verdict)


def test_a_hidden_group_is_seen(tmp_path):
    claim = GOALS[1] | {"where": {"shift": ["1"]}}
    whole = certify([claim], NEW, "label|new|site|shift")
    rows = [row for row in ROWS if row["site"] != "north"]
    forgery = certify([claim], NEW, "label|new|site|shift", [rows])
    forgery["evidence"] = whole["evidence"]
    assert verify(forgery).valid
    assert "list of groups" in verify(forgery, write_rows(tmp_path / "a.csv")).reason


def test_the_bins_pay_for_their_steps():
    """With one value of 0, the exact upper bound is 1 − δ."""
    certificate = certify([MEAN | {"side": "upper"}], {}, "hours", [[ROWS[0] | {"hours": -2.0}]])
    for bound, wanted in (("0.9500000004", "invalid"), ("0.9500000006", "valid")):
        assert status(changed(certificate, ("ledger", 0, "bound"), bound)) == wanted


def test_a_bound_at_the_theorems_value_is_undecided():
    rows = [ROWS[0] | {"new": ROWS[0]["label"]}]
    certificate = certify([{"metric": "error", "side": "upper"}], NEW, "label|new", [rows])
    assert status(changed(certificate, ("ledger", 0, "bound"), "0.95")) == "undecided"


def test_an_empty_sample_has_the_trivial_bound_and_says_so(tmp_path):
    claims = [{"metric": m, "where": {"site": ["south"]}} for m in ("recall", "auc", "brier")]
    certificate = certify(claims, NEW, "label|new|site|score")
    assert str(verify(certificate, write_rows(tmp_path / "a.csv"))).count("sample is empty") == 3
    for index in range(6):
        assert status(changed(certificate, ("ledger", index, "bound"), "0.5")) == "invalid"


def test_a_missed_goal_is_in_the_first_line():
    verdict = verify(study_example("gaffke"))
    assert verdict.valid and not verdict.met
    assert str(verdict).startswith("valid, but GOALS NOT MET (1 of 1 FAIL): ")
    assert "\n    FAIL at least" in str(verdict)
    verdict = verify(study_example("goals"))
    assert str(verdict).startswith("valid, and every goal is met: ")
    overruled = replace(verdict, status="invalid")
    assert (overruled.met, overruled.claims, "PASS" in str(overruled)) == (False, [], False)


WORDS = {
    "goals": ["all bounds of the study hold at once", "PASS in 'north'", "whose 'shift' is '1'"],
    "all-goals": ["truly missed", "do not hold all at once", "at most 2 releases", "no groups"],
    "unit-groups": ["average over units ('patient') of each unit's own rate", "in two groups"],
    "metrics": ["prevalence of 0.02", "less that of the column 'old'", "'old score' is between"],
    "thresholds": ["chosen threshold 0.5", "'yes' as the positive class", "seen-by selection"],
    "predictions": ["recall of the chosen column 'new'", "AUC of the column 'score'"],
    "gaffke": ["'hours' is between -2 and 8", "theorem is cited"],
}


@pytest.mark.parametrize("name", WORDS)
def test_the_verdict_says_what_is_claimed_and_assumed(name):
    text = str(verify(study_example(name)))
    assert [words for words in WORDS[name] if words not in text] == []
    assert study_example(name)["study_digest"] in text
    assert ("With probability at least" in text) == (name != "all-goals")


def test_a_users_text_cannot_forge_a_line():
    text = "x\n    PASS\r\u2028\x1b[1A\u202ex"
    claim = MEAN | {"name": text, "where": {text: [text]}, "by": text}
    certificate = certify([claim], {}, "hours", [[row | {text: text} for row in ROWS]], **CHERNOFF)
    certificate["evidence"]["readings"] = [text]
    certificate["attachments"] = [{"name": text, "digest": "0" * 64}]
    certificate["model"] = {"library": text, "version": text, "type": text, "classes": [text]}
    verdict = verify(certificate)
    assert verdict.valid
    lines = str(verdict).split("\n")
    assert all(line.isprintable() and not line.startswith("    PASS") for line in lines)


def test_parts_must_all_be_given_once(tmp_path):
    first, second = study_evidence(tmp_path, "goals")
    assert verify(study_example("goals"), [second, first]).valid
    assert "1 of 2 parts were not given" in verify(study_example("goals"), first).reason
    assert "the id 'r99' repeats" in verify(study_example("goals"), [first, first]).reason
    twice, file = certify(GOALS[:1], NEW, "label|new", [ROWS] * 2), write_rows(tmp_path / "a.csv")
    assert "are not copies" in str(verify(twice, [file] * 2))
    assert [status(twice, [file] * n) for n in (1, 2, 3)] == ["invalid", "valid", "invalid"]


def test_a_unit_may_lie_in_two_groups_only_if_they_are_listed(tmp_path):
    claim = {"metric": "recall", "by": "shift", "where": {"site": ["north"]}}
    read, file = "label|new|patient|shift|site", write_rows(tmp_path / "a.csv")
    assert "lies in two groups" in verify(certify([claim], UNIT, read, **CHERNOFF), file).reason
    assert verify(certify([claim | {"groups": ["1", "night"]}], UNIT, read, **CHERNOFF), file)


@pytest.mark.parametrize(
    ("column", "cell", "wanted"),
    [
        ("shift", " night ", "valid"),
        ("", "anything", "valid"),
        ("shift", "day", "invalid"),
        ("shift", 'a, "b"', "invalid"),
        ("hours", "8.1", "invalid"),
        ("hours", "inf", "invalid"),
        *(("shift", cell, "refused") for cell in ("0,5", "−1", "", "A\u030are")),
        *(("hours", cell, "refused") for cell in ("0,5", "−1", "", "nan", "1_0", "1/0")),
    ],
)
def test_one_cell(column, cell, wanted, tmp_path):
    rows = [ROWS[0] | {"shift": "night"}, *ROWS[1:]]
    certificate = certify([MEAN | {"by": "shift"}], {}, "hours|shift", [rows], **CHERNOFF)
    file = write_rows(tmp_path / "a.csv", [rows[0] | {column: cell}, *rows[1:]])
    assert status(certificate, file) == wanted


def test_a_doubtful_name_is_taken_as_it_is_if_the_digest_agrees(tmp_path):
    rows = [row | {"shift": "0,5" if row["shift"] == "1" else "−1"} for row in ROWS]
    certificate = certify([MEAN | {"by": "shift"}], {}, "hours|shift", [rows], **CHERNOFF)
    assert verify(certificate, write_rows(tmp_path / "a.csv", rows)).valid


def test_numbers_may_be_spelled_in_any_way(tmp_path):
    rows = [ROWS[0] | {"hours": x} for x in (0.0, 0.0, 1.0, 0.5, 0.5)]
    (tmp_path / "a.csv").write_text("hours\n-0.0\nFALSE\ntrue\n1/2\n5E-1\n")
    assert verify(certify([MEAN], {}, "hours", [rows], **CHERNOFF), tmp_path / "a.csv").valid


def test_columns_are_found_by_name(tmp_path):
    certificate, file = study_example("thresholds"), tmp_path / "a.csv"
    write_rows(file, [{"score": row["score"], "truth": row["label"]} for row in ROWS])
    assert verify(certificate, file, label="truth").valid
    assert verify(forged("thresholds", {"study.columns.label": "truth"}), file).valid
    for text in ("score,truth\n", "score,label,score\n", "score;label\n", ""):
        file.write_text(text)
        with pytest.raises(InputError, match="must name one column"):
            verify(certificate, file)


def test_attachments_and_the_model_are_compared_by_their_bytes(tmp_path):
    files = [tmp_path / name for name in "abc"]
    for file in files:
        file.write_text(file.name)
    listed = [{"name": name, "digest": sha256(name.encode()).hexdigest()} for name in "ab"]
    model = {"library": "x", "version": "1", "type": "Forest", "file": listed[0]["digest"]}
    certificate = study_example("thresholds") | {"attachments": listed, "model": model}
    verdict = verify(certificate, attachments=files[0], model=files[0])
    assert verdict.valid and links.BYTES in verdict.shown
    assert [line for line in verdict.unchecked if "attachment" in line] == [
        "That the attachment 'b', not given, has the stated digest."
    ]
    assert verify(certificate, attachments=files).status == "invalid"
    verdict = verify(certificate, model=files[1])
    assert (verdict.status, verdict.met) == ("undecided", False)
    assert replace(verdict, status="valid").claims == certificate["claims"]
    run = unchecked(certificate, {links.RUN})
    assert ["named model gives" in "".join(x) for x in (verdict.unchecked, run)] == [True, False]
    for wrong in ([tmp_path / "absent"], [3]):
        with pytest.raises(InputError):
            verify(certificate, attachments=wrong)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"met": 1}, "met must be true or false"),
        ({"study.claims.3.gap": False}, "gap must be true"),
        ({"study.claims.0.name": ""}, "name must be a non-empty string"),
        ({"study.claims.0.range": ["0"]}, "must be a pair"),
        ({"study.about": {"a\n": 1}}, r"about['a\n'] must be a string"),
        ({"evidence.labels": {"": 240}}, "must have as each key"),
        ({"evidence.rows": 10**12 + 1}, "past the limits"),
        ({"study.claims": [{"name": "a", "share": "1"} | GOALS[0]] * 1001}, "1000 claims"),
        ({"study.candidates": {"prior": [f"1/{10**3000 + i}" for i in range(999)]}}, "steps"),
        ({f"ledger.{i}.sample.rows": 2**52 for i in range(9)}, "steps"),
    ],
    ids=lambda x: f"{x!s:.30}",
)
def test_refusals(changes, cause):
    with pytest.raises(InputError) as refusal:
        verify(forged("goals", changes))
    assert cause in str(refusal.value)


EXTREMES = {
    bool: [True, False],
    int: [0, -1, 1, 2, 20000, 10**12, 2**53 - 1, 1 - 2**53],
    str: ["0", "-0", "1", "-1", "1e-9999", "9e9999", "0." + "9" * 3000, "1/3", "1e-30", "label"],
    list: [[]],
    dict: [{}],
}


@pytest.fixture(scope="module")
def evidence(tmp_path_factory):
    return {name: study_evidence(tmp_path_factory.mktemp(name), name) for name in STUDIES}


@settings(max_examples=300, deadline=None)
@given(st.sampled_from(list(STUDIES)), st.randoms(use_true_random=True))
def test_fuzzed_fields_get_a_verdict_or_a_refusal(evidence, name, rng):
    """A field gets an extreme value, or one that it has in another study, or is removed."""
    certificate, donor = study_example(name), study_example(rng.choice(list(STUDIES)))
    for _ in range(rng.randint(1, 2)):
        key = rng.choice(["study", "study", "ledger", "claims", "evidence"])
        path = rng.choice([(key,), *places(certificate[key], (key,))])
        old = at(certificate, path)
        values = [*EXTREMES[type(old)], *([ABSENT] if path[1:] else [])]
        alike = [at(donor, p) for p in places(donor[key], (key,)) if p[-1] == path[-1]]
        for other in rng.sample(alike, min(4, len(alike))):
            values.append(old | other if type(old) is type(other) is dict else other)
        certificate = changed(certificate, path, rng.choice(values))
    try:
        verdict = verify(sealed(certificate), evidence[name])
    except InputError:
        return
    assert json.loads(json.dumps(verdict.to_dict()))["reason"] in str(verdict)
