import json
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from certified import InputError, Study, certify_study, plan, plan_study
from certified.claims.plans import api as planner
from certified.claims.questions.metrics import METRICS


def study(*claims, **settings):
    return {"seen_by": "nobody", "claims": list(claims), **settings}


def chance(rows, goal, rate, delta):
    """That the binomial bound on an error is at most the goal."""
    return stats.binom.cdf(stats.binom.ppf(float(delta), rows, goal) - 1, rows, rate)


def classified(rng, rows, prevalence, recall, specificity):
    label = rng.random(rows) < prevalence
    right = rng.random(rows) < np.where(label, recall, specificity)
    return {"label": label.astype(int), "prediction": (label == right).astype(int)}


def passes(asked, draw, rows, runs=30):
    rng = np.random.default_rng(0)
    return np.mean([certify_study(asked, draw(rng, rows)).met for _ in range(runs)])


@pytest.mark.parametrize(
    ("claim", "expected", "goal", "rate"),
    [
        ("error <= 5%", "2%", 0.05, 0.02),
        ("error <= 5%", 0, 0.05, 0),
        ("accuracy >= 0.7", 0.75, 0.3, 0.25),
        ("selection-rate >= 0.07", 0.1, 0.93, 0.9),
        ("f1 >= 0.8", 0.9, 1 - 0.8 / 1.2, 1 - 0.9 / 1.1),
    ],
)
def test_the_size_is_the_first_after_the_last_dip(claim, expected, goal, rate):
    (found,) = plan_study(study(claim), expected, power="91%").goals
    rows = np.arange(1, 8000)
    weak = rows[chance(rows, goal, rate, 0.05) < float(found.power)]
    assert found.proved and found.power >= Fraction("0.91") and found.needed == weak[-1] + 1


PER_CLASS = study("error <= 10%", "error by label <= 10%")


def per_class_power(rows):
    """Exactly, for two even classes that each have an error of 5%."""
    total, overall = 0, stats.binom.ppf(0.025, rows, 0.1) - 1
    for size in range(1, rows):
        first, second = (
            stats.binom.pmf(np.arange(stats.binom.ppf(0.0125, n, 0.1)), n, 0.05)
            for n in (size, rows - size)
        )
        if len(first) and len(second):
            both = np.convolve(first, second)[: int(overall) + 1].sum()
            total += stats.binom.pmf(size, rows, 0.5) * both
    return total


def test_each_class_gets_the_power_that_one_claim_s_plan_does_not_give():
    found = plan_study(PER_CLASS, {"error": 0.05}, classes=2, prevalence=0.5)
    assert [each.delta for each in found.goals] == [Fraction(1, 40), Fraction(1, 80)]
    assert per_class_power(plan("0.1", expected="0.05", power="0.8").samples) < 0.6
    assert 0.8 <= per_class_power(found.total) < 0.97
    assert passes(PER_CLASS, lambda rng, n: classified(rng, n, 0.5, 0.95, 0.95), found.total) >= 0.8


def test_planning_at_the_unsplit_delta_is_caught(monkeypatch):
    asked = study("error <= 10%", "recall", "precision", "f1", attempts=3)

    def power():
        return chance(plan_study(asked, 0.05).total, 0.1, 0.05, 0.05 / 12)

    assert power() >= 0.8
    monkeypatch.setattr(planner, "_deltas", lambda whole, goal: {"upper": whole.delta})
    assert power() < 0.6


@pytest.mark.parametrize("control", ["all-bounds", "all-goals"])
def test_each_delta_is_in_the_certificate_s_ledger(control):
    asked = study(
        {"metric": "recall", "at_least": 0.6, "side": "both", "share": 3},
        "error by site <= 0.4",
        "gap in error by site <= 0.3",
        "balanced-accuracy >= 0.6",
        seen_by="selection",
        candidates={"thresholds": [0.5, 2], "prior": [0.25, 0.75]},
        attempts=2,
        control=control,
    )
    found = plan_study(asked, {1: 0.9, 2: 0.1, 3: 0, 4: 0.9}, groups={"site": 3}, classes=2)
    label = np.arange(60) % 2
    rows = {"label": label, "score": label * 1.0, "site": np.arange(60) % 3}
    ledger = json.loads(certify_study(asked, rows).to_json())["ledger"]
    used = {(event["claim"] + 1, Fraction(event["delta"])) for event in ledger}
    assert used == {(each.claim, each.delta) for each in found.goals}


@pytest.mark.parametrize(
    ("claim", "expected", "share", "goal", "rate"),
    # Of all rows 16% are true positives, 4% false negatives and 8% false positives.
    [
        ("recall >= 0.7", "0.8", "0.2", 0.3, 0.2),
        ("false-positive-rate <= 0.2", "0.1", "0.8", 0.2, 0.1),
        ("precision >= 0.5", "2/3", "0.24", 0.5, 1 / 3),
        ("npv >= 0.9", "18/19", "0.76", 0.1, 1 / 19),
        ("f1 >= 0.6", "8/11", "0.28", 4 / 7, 3 / 7),
    ],
)
def test_the_total_allows_for_a_random_denominator(claim, expected, share, goal, rate):
    found = plan_study(study(claim), {1: expected, "sensitivity": 0.8}, prevalence="20%")
    assert found.goals[0].fraction == Fraction(share)
    sizes = np.arange(1, found.total + 1)
    weights = stats.binom.pmf(sizes, found.total, float(share))
    assert 0.8 <= weights @ chance(sizes, goal, rate, 0.05) < 0.95


def mixed(rng, rows):
    table = classified(rng, rows, 0.3, 0.8, 0.9)
    wrong, luck = table["label"] != table["prediction"], rng.random(rows)
    # The old model mends 2% of all rows, and spoils 5%.
    flipped = np.where(wrong, luck < 0.02 / 0.13, luck < 0.05 / 0.87)
    return table | {
        "old": table["prediction"] ^ flipped,
        "site": rng.integers(3, size=rows),
        "score": rng.normal(table["label"] * 2**0.5 * stats.norm.ppf(0.85)),
        "x": rng.integers(5, size=rows),
    }


def paired(rng, units):
    return classified(rng, 2 * units, 0.3, 0.8, 0.9) | {"unit": np.arange(2 * units) // 2}


RATES = {"recall": 0.8, "specificity": 0.9}
MEAN = "mean(x, 0..4) <= 2.3"


@pytest.mark.parametrize(
    ("asked", "given"),
    [
        (study(MEAN), {"expected": 2, "sd": 1.42}),
        (study(MEAN, method="chernoff"), {"expected": 2, "sd": 1.42}),
        (study("error versus old <= 0"), {"expected": -0.03, "disagreement": "7%"}),
        (study("auc >= 0.75"), {"expected": 0.85, "prevalence": 0.3}),
        (study("balanced-accuracy >= 0.78"), {"expected": RATES, "classes": 2, "prevalence": 0.3}),
        (study("precision at prevalence 0.1 >= 0.35"), {"expected": RATES, "prevalence": 0.3}),
        (study("gap in error by site <= 0.2"), {"expected": 0, "groups": 3, "fraction": "1/3"}),
        (study("error <= 0.2", columns={"unit": "unit"}), {"expected": 0.13, "sd": 0.24}),
    ],
)
def test_an_approximate_plan_delivers_and_is_not_wasteful(asked, given):
    found, draw = plan_study(asked, **given), paired if "columns" in asked else mixed
    assert not found.proved and "approximate" in str(found) and found.goals[0].assumes
    # Two standard errors below the promise.
    assert passes(asked, draw, found.total, 20) >= 0.62
    assert passes(asked, draw, found.total // 6, 5) < 0.8


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("gap", [False, True])
def test_every_metric_has_a_plan(metric, gap):
    extra = {"mean": {"column": "x"}, "cost": {"costs": {"1": {"0": 1}}}}.get(metric, {})
    claim = {"metric": metric, "at_least": 0.2, "at_most": 0.6, "by": "g", "gap": gap, **extra}
    found = plan_study(study(claim), 0.4, groups=2, classes=3, fraction=0.1)
    assert found.total > 10 * found.goals[0].needed > 100
    assert json.loads(json.dumps(found.to_dict()))["total"] == found.total


def test_the_narrower_key_prevails_and_a_rate_is_not_taken_for_a_difference():
    asked = study("error <= 0.2", "error where a = b <= 0.2", "error versus old <= 0.2")
    found = plan_study(Study.load(asked), {2: 0.15, "error": 0.1, 3: 0})
    assert [float(each.expected) for each in found.goals] == [0.1, 0.15, 0]
    assert found.total is None and found.goals[1].missing == "fraction={2: SHARE}"
    with pytest.raises(InputError, match=r"add expected=\{3: VALUE\}"):
        plan_study(asked, {"error": 0.1})


@pytest.mark.parametrize(
    ("claims", "flags", "message"),
    [
        ("recall", "", "no goal to plan for"),
        ("recall>=.9", "", "add --expected 1=VALUE"),
        ("recall>=.9", "--expected 0.9", "does not beat its goal of at least 90%"),
        ("mean(x)>=.9", "--expected 95", "did you mean 95%"),
        ("recall>=.9", "--expected recal=1", "did you mean recall"),
        ("recall>=.9", "--expected 1=1 --expected 1=1", "twice"),
        ("recall>=.9", "--expected 1=1 --expected recall=1", "twice"),
        ("recall>=.9", "--expected 1=1 --expected sensitivity=.95", "contradicts"),
        ("recall>=.9", "--expected 1 --power 1", "--power must be"),
        ("recall>=.9", "--expected 1 --prevalence 0", "--prevalence must be"),
        ("recall>=.9", "--expected 1 --sd 0.1", "--sd does not apply"),
        ("recall>=.9", "--expected 1 --target 0.1", "does not go with --study"),
        ("recall>=.9", "--expected 0.90000001", "more than 10^12"),
        ("auc>=.9", "--expected 0.90000001", "more than 10^12"),
        ("recall>=.9;error<=.1", "--expected 0.95", "say which"),
        ("error by site<=.1", "--expected 0", "add --groups 1=COUNT"),
        ("error by site<=.1", "--expected 0 --groups 3 --fraction 50%", "at most 1/3"),
        ("gap in error by site<=.1", "--expected 0 --groups 1", "two groups or more"),
        ("balanced-accuracy>=.8", "--expected 0.9", "add --classes COUNT"),
        ("npv at prevalence .1>=.8", "--expected recall=.9", "add --expected specificity=RATE"),
        ("precision>=.1", "--expected .2 --expected recall=1 --prevalence .5", "no model has"),
        ("mean(x)>=.8", "--expected 0.9 --sd 0.4", "more than its range"),
        ("error versus old<=0", "--expected -0.1 --disagreement 5%", "too low"),
        ("", "", "give --target"),
        ("", "--target 5% --expected 1% --prevalence 0.1", "needs --study or --claim"),
    ],
)
def test_the_command_names_what_is_wrong(run, claims, flags, message):
    asked = [f"--claim={claim}" for claim in claims.split(";") if claim]
    outcome = run("plan", *asked, *flags.split())
    assert outcome.code == 2 and message in outcome.err


def test_the_command(run, tmp_path):
    path = tmp_path / "study.toml"
    path.write_text('seen_by = "nobody"\nclaims = ["recall >= 0.8", "precision"]')
    flags = "plan", "--study", str(path), "--expected", "recall=90%"
    partial = run(*flags)
    assert partial.code == 0 and "at least 80%" in partial.out and "add --prevalence" in partial.out
    whole = json.loads(run(*flags, "--prevalence", "10%", "--json").out)
    assert whole == plan_study(path, 0.9, prevalence=0.1).to_dict()
    assert f"needs {whole['goals'][0]['needed']} positive rows" in partial.out
    assert "--study" in run("plan", "--target", "5%", "--expected", "2%").out
