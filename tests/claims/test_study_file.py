"""A study's file, dict and short form: one digest for one meaning, and clear refusals."""

import datetime
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from certified import AssumptionError, CertifiedError, InputError, Study
from certified.claims.questions.metrics import METRICS

FILE = """seen_by = "nobody"
delta = 0.1
[about]
date = 2026-01-31
author = "Zoë"
[[claims]]
metric = "recall"
at_least = 0.700_000_000_000_000_000_1
"""


def load(*claims, **more):
    return Study.load({"seen_by": "nobody", "claims": list(claims), **more})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_is_read_as_it_was_typed(tmp_path, encoding, line_end):
    (path := tmp_path / "s.toml").write_text(FILE, encoding, newline=line_end)
    study = Study.load(path)
    assert study.delta == Fraction(1, 10)
    assert study.questions[0].at_least == Fraction(7, 10) + Fraction(1, 10**19)
    about = {"author": "Zoë", "date": datetime.date(2026, 1, 31)}
    assert study == load("recall >= 0.7000000000000000001", delta=0.1, about=about)
    assert Study.load(study.to_dict()) == study


def test_spellings_of_one_study_have_one_digest():
    same = [
        load("error <= 5%"),
        load("ERROR≤0.05", delta="5 %", attempts=1, control="all_bounds", method="gaffke"),
        load({"metric": "error", "at_most": 0.05, "side": "upper", "share": 1.0, "gap": False}),
        load({"at_most": "1/20", "metric": "error", "name": "error"}, about={}, columns={}),
    ]
    others = [
        load("error <= 6%"),
        load("error <= 5%", attempts=2),
        load("error <= 5%", about={"a": ""}),
    ]
    assert len({study.digest for study in same}) == 1
    assert len({study.digest for study in [*same, *others]}) == 4


@pytest.mark.parametrize(
    ("short", "table"),
    [
        ("mean(correct) >= 0.8", {"metric": "mean", "column": "correct", "at_least": "0.8"}),
        ("mean('a b', -1..2.5)", {"metric": "mean", "column": "a b", "range": [-1, 2.5]}),
        (
            "gap in recall by site <= .1",
            {"metric": "recall", "gap": True, "by": "site", "at_most": 0.1},
        ),
        ("error <= -1% versus old", {"metric": "error", "versus": "old", "at_most": -0.01}),
        ("npv at prevalence 2%", {"metric": "npv", "prevalence": 0.02}),
        (
            'f1 where a = x or "y z" and b == true',
            {"metric": "F1", "where": {"b": 1, "a": ["y z", "x"]}},
        ),
        ("f1 where a=x", {"metric": "f1", "where": "a = x"}),
    ],
)
def test_the_short_form(short, table):
    assert load(short) == load(table)


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("recal", r"claim 1 \('recal'\): metric cannot be 'recal'; did you mean recall\?"),
        (
            {"metric": "f1", "at_lest": 1},
            r"claim 1 \('f1'\) has the unknown key 'at_lest'; did you mean at_least",
        ),
        ({"metric": "f1", "delta": 0.1}, "delta, which belongs above the first"),
        ({"name": "x"}, "needs a metric"),
        ("recall >= 90", "did you mean 90%"),
        ("recall > 0.9", "has '>' where >="),
        ("recall >= 0,9", "has ',' where"),
        ("recall >= high", "at_least must be a finite number"),
        ("recall >= 0.9 >= 0.8", "gives at_least twice"),
        ("recall >= 0.9 <= 0.8", "at_least must be below at_most"),
        ("recall where", "ends where a column should be"),
        ("mean", "needs a column"),
        ("mean(x, 3..1)", "the least value and then the greatest"),
        ("mean(x, 1e9..1000000001)", "too narrow"),
        ("recall(x)", "column is only for mean"),
        ("cost", "needs costs"),
        ("gap in error", "gap needs by"),
        ("error versus prediction", "this model's own column"),
        ("recall at prevalence 0.1", "only for precision and npv"),
        ({"metric": "f1", "at_least": 0.5, "side": "upper"}, "needs the lower side"),
        ({"metric": "f1", "share": 0}, "share must be above 0"),
        ({"metric": "f1", "by": "a", "groups": [1, "1.0"]}, "lists '1.0' twice"),
        ({"metric": "f1", "at_least": True}, "must be a number"),
    ],
)
def test_a_bad_claim_is_named(claim, message):
    with pytest.raises(InputError, match=message):
        load(claim)


CHOICE = {"seen_by": "selection", "candidates": {"thresholds": [0.1, 0.2]}}


@pytest.mark.parametrize(
    ("claim", "more", "error", "message"),
    [
        ("auc", {"columns": {"unit": "u"}}, AssumptionError, "auc with unit has no theorem"),
        *(
            (f"{m} versus b", {}, AssumptionError, "versus has no theorem")
            for m in ("precision", "npv", "f1", "auc")
        ),
        ("error", {"seen_by": "model"}, AssumptionError, "rows that trained a model"),
        ("error", {"seen_by": None}, InputError, "needs seen_by"),
        ("error", {"control": "all-goals"}, InputError, "needs at_least or at_most"),
        ("error", {"seen_by": "selection"}, InputError, "goes with"),
        ("error", {"candidates": CHOICE["candidates"]}, InputError, "goes with"),
        ("error", {"delta": "95%"}, InputError, "not the confidence"),
        ("error", {"attempts": 0}, InputError, "attempts must be from 1"),
        ("error", {"colums": {}}, InputError, "did you mean columns"),
        ("error", {"columns": {"prediction": "p", "threshold": 1}}, InputError, "give one"),
        ("selection-rate", CHOICE, InputError, "give it one side"),
        (
            "error",
            CHOICE | {"candidates": {"thresholds": [1, 2], "prior": [0.6, 0.6]}},
            InputError,
            "adds up to 1.2",
        ),
    ],
)
def test_a_bad_study_is_refused(claim, more, error, message):
    with pytest.raises(error, match=message):
        load(claim, **more)


def test_the_command_names_a_bad_file(run, tmp_path):
    (tmp_path / "s.toml").write_text(FILE.replace('"recall"', "“recall”"))
    outcome = run("study", "s.toml")
    assert (
        outcome.code == 2
        and "s.toml is not a study in TOML" in outcome.err
        and "line 7" in outcome.err
    )


def test_the_command_prints_each_claims_delta(run, tmp_path):
    (tmp_path / "s.toml").write_text(f'attempts = 2\n{FILE}share = 3\n[[claims]]\nmetric = "f1"')
    text = run("study", "s.toml").out
    assert "δ = 0.0375;" in text and "δ = 0.0125, or 0.00625 for each of its bounds" in text


WORDS = [
    *METRICS,
    *[
        "gap",
        "in",
        "by",
        "where",
        "versus",
        "at",
        "prevalence",
        "and",
        "or",
        "(",
        ")",
        ",",
        "..",
        "=",
        ">=",
        "<=",
        ">",
        "%",
        "'",
        '"',
    ],
]
WORDS += ["0.5", "-1", "1e999999", "1/0", "0..1", "nan", "x", "'a b'", "''", "\n", "\udc80", "\0"]


@settings(max_examples=1500)
@given(
    st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=9), st.sampled_from(["", " "])
)
def test_any_claim_is_read_or_refused(words, space):
    try:
        study = load(space.join(words))
    except CertifiedError as error:
        assert "claim 1" in str(error)
    else:
        assert Study.load(study.to_dict()).digest == study.digest


VALUES = st.recursive(
    st.sampled_from([None, True, 0, 2, 0.5, float("nan"), "", "x", "5%", "mean", "cost", b"x"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["x", 1, "y"]), inner)
    ),
    max_leaves=4,
)
KEYS = [
    "name",
    "side",
    "at_least",
    "where",
    "by",
    "groups",
    "gap",
    "versus",
    "share",
    "column",
    "range",
    "costs",
    "prevalence",
]


@settings(max_examples=600)
@given(
    st.sampled_from(list(METRICS)),
    st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=3),
    st.dictionaries(
        st.sampled_from(["delta", "about", "columns", "candidates", "seen_by"]), VALUES, max_size=1
    ),
)
def test_any_table_is_read_or_refused(metric, claim, more):
    try:
        study = load({"metric": metric, **claim}, **more)
    except CertifiedError as error:
        assert "the study" in str(error)
    else:
        assert Study.load(study.to_dict()) == study
