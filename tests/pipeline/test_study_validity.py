"""On known distributions, a study's claims fail with probability at most δ.

A world is a few kinds of row, or of unit. Every sample of a small size goes through the product
once. What it claims does not depend on how likely each kind is, so the multinomial sum then gives
the failure probability under thousands of distributions, and the worst of them counts. Worlds with
too many samples are simulated. Each check runs again with a fault, and must then fail.
`pytest -rP` shows the rates.
"""

import logging
from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from scipy.special import gammaln
from scipy.stats import binom

from certified.claims import shares
from certified.claims.contents import Contents
from certified.claims.questions.parts import Question
from certified.claims.study import Study
from certified.core.statistics import Count, Losses, Ranks
from certified.data.columns.outcomes import Outcomes
from certified.errors import InputError
from certified.pipeline.studies import measuring, proving, sources, tallies
from tests.pipeline import study_reference as reference
from tests.planting import changing, planted

DELTA = 0.3
# For the floats in which true values and probabilities are summed.
ROUNDING = 1e-12
# The chance, over seeds, that a simulation rejects a sound product.
FALSE_ALARM = 1e-4


@pytest.fixture(autouse=True)
def _quick(monkeypatch, caplog):
    """Samples recur, so their bounds are kept. No fault below is inside these two theorems."""
    caplog.set_level(logging.ERROR, "certified")
    monkeypatch.setattr(proving, "bound_of_sample", _bound)


_KEPT = cache(proving.bound_of_sample)


def _bound(rule, *rest):
    return (_KEPT if rule in ("binomial", "gaffke") else _KEPT.__wrapped__)(rule, *rest)


def study(*claims, **settings):
    seen_by = "selection" if "candidates" in settings else "nobody"
    return {"seen_by": seen_by, "delta": str(DELTA), "claims": list(claims)} | settings


def claim(metric, **keys):
    return {"metric": metric} | keys


@dataclass(frozen=True)
class World:
    """Each kind is a row, or a unit's list of rows. A sample is `size` independent draws.

    `chances` has a distribution over the kinds in each row. By default they are spread over all.
    """

    kinds: list
    size: int
    chances: np.ndarray | None = None

    def distributions(self):
        if self.chances is not None:
            return self.chances / self.chances.sum(axis=1, keepdims=True)
        rng = np.random.default_rng(0)
        drawn = [rng.dirichlet([spread] * len(self.kinds), 1000) for spread in (0.3, 1, 10)]
        return replace(self, chances=np.concatenate(drawn) + 1e-6).distributions()

    def rows(self, counts):
        drawn = [kind for kind, count in zip(self.kinds, counts, strict=True) for _ in range(count)]
        if isinstance(drawn[0], dict):
            return drawn
        return [row | {"unit": f"u{at}"} for at, unit in enumerate(drawn) for row in unit]


class Judge:
    """Whether what the product asserts of a sample is false, under each distribution."""

    def __init__(self, asked, world):
        self.asked, self.world, self.study = asked, world, Study.load(asked)
        self.chances = world.distributions()
        self.alone = [world.rows(one) for one in np.eye(len(world.kinds), dtype=int)]
        self.truth = cache(self._truth)

    def _truth(self, place, way, group, parts):
        asked = self.asked["claims"][place]
        kinds = [reference.selected(asked, rows, group) for rows in self.alone]
        if asked["metric"] == "auc":
            positive = np.array([row["label"] == "1" for (row,) in kinds])
            wins = np.array([[float(reference.win(a, b)) for (b,) in kinds] for (a,) in kinds])
            ours, theirs = self.chances * positive, self.chances * ~positive
            return (ours @ wins * theirs).sum(axis=1) / ours.sum(axis=1) / theirs.sum(axis=1)
        means = []
        for part in parts:
            values = [reference.values_of(self.asked, asked, rows, way, part) for rows in kinds]
            totals, counts = [float(sum(v)) for v in values], [len(v) for v in values]
            means.append(self.chances @ totals / (self.chances @ counts))
        return reference.metric_from(self.asked, asked, means)

    def failures(self, counts):
        """By side. A sample that is refused asserts nothing."""
        rows, failed = self.world.rows(counts), np.zeros((2, len(self.chances)), bool)
        try:
            measured, _ = sources.measure_data(self.study, reference.columns_of(rows), None)
            contents = proving.prove_study(self.study, measured)
        except InputError:
            return failed
        # These speak only of goals: that if all are passed, none is truly missed.
        of_goals = self.study.control == "all-goals" or self.study.attempts > 1
        if of_goals and not contents.met:
            return failed
        for stated, bound in contents.bounds.items():
            place = self.study.questions.index(stated.quantity)
            asked, lower = self.asked["claims"][place], stated.side == "lower"
            groups = reference.groups_of(asked, rows) if "gap" in asked else [stated.label]
            parts = tuple(reference.parts_of(asked, rows))
            truths = [self.truth(place, contents.chosen, group, parts) for group in groups]
            truth = np.ptp(truths, axis=0) if "gap" in asked else truths[0]
            end = float(asked["at_least" if lower else "at_most"] if of_goals else bound.exact)
            failed[int(not lower)] |= truth < end - ROUNDING if lower else truth > end + ROUNDING
        return failed


def exact_rates(asked, world):
    """The worst probability of a failure on either side, on the lower, and on the upper."""
    judge, kinds = Judge(asked, world), len(world.kinds)
    draws = combinations_with_replacement(range(kinds), world.size)
    samples = np.array([np.bincount(drawn, minlength=kinds) for drawn in draws])
    orders = gammaln(world.size + 1) - gammaln(samples + 1).sum(axis=1, keepdims=True)
    masses = np.exp(orders + samples @ np.log(judge.chances).T)
    assert np.allclose(masses.sum(axis=0), 1, rtol=0, atol=ROUNDING)
    lower, upper = np.stack([judge.failures(counts) for counts in samples], axis=1)
    return [(masses * failed).sum(axis=0).max() for failed in (lower | upper, lower, upper)]


def simulated_rate(asked, world, runs):
    judge, rng = Judge(asked, world), np.random.default_rng(0)
    (chances,) = judge.chances
    samples = rng.multinomial(world.size, chances, runs)
    return sum(judge.failures(counts).any() for counts in samples) / runs


def check(rate, faults, limit=DELTA):
    compare(rate(), rate, faults, limit)


def compare(honest, rate, faults, limit):
    with planted(*faults):
        faulty = rate()
    print(f"rate {honest:.4f}, with the fault {faulty:.4f}, limit {limit:.4f}")
    assert honest <= limit + ROUNDING
    assert faulty > limit + ROUNDING, "the fault is not caught"


def check_exactly(asked, world, faults):
    check(lambda: exact_rates(asked, world)[0], faults)


def check_simulated(asked, world, faults, runs):
    limit = binom.isf(FALSE_ALARM, runs, float(asked["delta"])) / runs
    check(lambda: simulated_rate(asked, world, runs), faults, limit)


# The faults. Each is a list for `planted`.


def returning(function, change):
    """`function` returns `change(its result, *its arguments)`."""
    return function, lambda honest, *arguments: change(honest(*arguments), *arguments)


def shares_times(factor):
    """`factor` gets the question and its groups."""

    def change(events, study, question, groups, classes):
        return [(*event, share * factor(question, groups)) for *event, share in events]

    return [returning(shares.events_of, change)]


def paying(price):
    """`price` gets what choosing each candidate should divide δ by."""

    def change(options, study):
        return dict.fromkeys(options, Fraction(price(options.values())))

    return [returning(Study.options.fget, change)]


def _of_all_rows(count, study, tallied, *_):
    return Count(tallied.rows, round(count.mean * tallied.rows)) if count.rows else count


def _pooled(honest, study, tallied, key, side):
    counts = [honest(study, tallied, key._replace(part=part), side) for part in tallied.labels]
    return Count(sum(count.rows for count in counts), sum(count.hits for count in counts))


def _turned(scope):
    other = "lower" if scope.side == "upper" else "upper"
    return scope._replace(side=other) if scope.part == "negative" else scope


def _without_the_worst(sample, sums, of_units, upward):
    bins = Counter(dict(sample.bins))
    bins -= Counter(sorted(bins, reverse=upward)[:1])
    return Losses(tuple(sorted(bins.items())))


def _larger_class(honest, ranks):
    return max(ranks.positives, ranks.negatives) if honest(ranks) else 0


def _without_unit(study):
    return replace(study, columns=replace(study.columns, unit=None))


SIDES_UNPAID = shares_times(lambda question, groups: len(question.sides))
GROUPS_UNPAID = shares_times(lambda question, groups: len(groups))
CLAIMS_UNPAID = [(shares.share_of, lambda *_: Fraction(1))]
CHOICE_UNPAID = paying(lambda options: 1)
ALL_AS_THE_LIKELIEST = paying(min)
SIZE_OF_ALL_ROWS = [returning(proving._sample, _of_all_rows)]
CLASSES_POOLED = [(proving._sample, _pooled)]
# A binomial bound on 2TP of 2TP + FP + FN.
HITS_COUNT_TWICE = [
    returning(tallies.count_of, lambda count, _: Count(count.rows + count.hits, 2 * count.hits)),
    (shares.value_of, lambda honest, study, question, parts: parts[0]),
]
WRONG_SIDE_OF_SPECIFICITY = [
    returning(shares.events_of, lambda events, *_: [(c, _turned(s), p) for c, s, p in events]),
    changing(shares.combined, "bounds", lambda given: {_turned(s): b for s, b in given.items()}),
]
# This undoes the row that Gaffke's bound adds, and so makes it the Bayesian bootstrap.
WORST_ROW_DROPPED = [returning(tallies.losses_of, _without_the_worst)]
RANGE_OF_ONE_MODEL = [returning(Question.part_range.fget, lambda ends, _: [e / 2 for e in ends])]
COSTS_TRANSPOSED = [
    changing(Outcomes.cost_steps, "costs", lambda costs: {k[::-1]: c for k, c in costs.items()})
]
LARGER_CLASS = [(Ranks.rows.fget, _larger_class)]
WHERE_IGNORED = [changing(measuring._groups, "where", lambda where: None)]
GAP_OF_LIKE_ENDS = [(shares.widest_gap, lambda honest, tops, bottoms: honest(tops, tops))]
UNITS_IGNORED = [
    changing(function, "study", _without_unit)
    for function in (sources.measure_data, proving.prove_study)
]
ONE_GOAL_IS_ENOUGH = [(Contents.met.fget, lambda _, found: any(c.met for c in found.claims))]


# The worlds.

TP, FN, FP, TN = ({"label": a, "prediction": b} for a, b in product("10", repeat=2))
CONFUSION = World([TP, FN, FP, TN], 7)
LOSSES = World([{"x": Fraction(x)} for x in (-2, "0.7", 8)], 5)
MEAN = claim("mean", column="x", range=[-2, 8])
UNITS = {"unit": "unit"}


def sites(names, size, chances=None):
    """Each site has positive rows that are found, and others that are missed."""
    return World([row | {"site": name} for name in names for row in (TP, FN)], size, chances)


def scored(*pairs):
    return [{"label": label, "score": Fraction(score)} for label, score in pairs]


# Each kind of claim.


def check_interval(asked, world, faults):
    """Each side must also keep to its half of δ, which is the sharper test."""
    either, *sides = exact_rates(asked, world)
    assert max(sides) <= DELTA / 2 + ROUNDING
    compare(either, lambda: exact_rates(asked, world)[0], faults, DELTA)


@pytest.mark.parametrize("metric", ["error", "accuracy", "selection-rate"])
def test_a_rate_of_all_rows(metric):
    check_interval(study(claim(metric)), CONFUSION, SIDES_UNPAID)


@pytest.mark.parametrize("metric", [name for name in reference.RATES if name != "selection-rate"])
def test_a_rate_with_a_random_denominator(metric):
    check_interval(study(claim(metric)), CONFUSION, SIZE_OF_ALL_ROWS)


def test_f1():
    check_interval(study(claim("f1")), CONFUSION, HITS_COUNT_TWICE)


def test_balanced_accuracy():
    check_interval(study(claim("balanced-accuracy")), CONFUSION, CLASSES_POOLED)


def test_balanced_accuracy_over_the_classes_found():
    kinds = [TP, FN, TN, {"label": "2", "prediction": "2"}]
    check_interval(study(claim("balanced-accuracy")), World(kinds, 9), CLASSES_POOLED)


@pytest.mark.parametrize("metric", ["precision", "npv"])
def test_a_predictive_value_at_a_prevalence(metric):
    check_interval(study(claim(metric, prevalence="0.2")), CONFUSION, WRONG_SIDE_OF_SPECIFICITY)


def test_a_mean():
    check_interval(study(MEAN), LOSSES, WORST_ROW_DROPPED)


def test_a_mean_by_chernoff():
    check_interval(study(MEAN, method="chernoff"), replace(LOSSES, size=10), SIDES_UNPAID)


def test_a_cost():
    asked = study(claim("cost", costs={"1": {"0": 5}, "0": {"1": 1}}))
    check_interval(asked, replace(CONFUSION, size=5), COSTS_TRANSPOSED)


def test_the_brier_score():
    world = World(scored(("1", 1), ("0", "0.6"), ("1", 0)), 5)
    check_interval(study(claim("brier")), world, WORST_ROW_DROPPED)


@pytest.mark.parametrize("varied, other", ["10", "01"])
def test_the_auc(varied, other):
    kinds = scored((varied, 0), (varied, 1), (other, "0.5"), (other, 1))
    check_interval(study(claim("auc")), World(kinds, 7), LARGER_CLASS)


def test_where():
    check_interval(study(claim("recall", where={"site": ["a"]})), sites("ab", 7), WHERE_IGNORED)


@pytest.mark.parametrize("listed", [{}, {"groups": ["a", "b", "c"]}], ids=["found", "listed"])
def test_by(listed):
    asked = study(claim("recall", by="site", side="upper", **listed))
    check_exactly(asked, sites("abc", 6), GROUPS_UNPAID)


@pytest.mark.parametrize("side", ["lower", "upper"])
def test_a_gap(side):
    asked = study(claim("recall", by="site", gap=True, side=side))
    check_exactly(asked, sites("ab", 10), GAP_OF_LIKE_ENDS)


@pytest.mark.parametrize("metric", ["error", "recall"])
def test_versus(metric):
    kinds = [TP | {"old": "1"}, TP | {"old": "0"}, FN | {"old": "1"}, TN | {"old": "0"}]
    check_interval(study(claim(metric, versus="old")), World(kinds, 5), RANGE_OF_ONE_MODEL)


@pytest.mark.parametrize("metric", ["error", "recall", "f1"])
def test_strongly_clustered_units(metric):
    # The units have one size, so their rows have the same true rate and only dependence is at work.
    world = World([[TP] * 12, [FN] * 12, [TN] * 12], 5)
    check_interval(study(claim(metric), columns=UNITS), world, UNITS_IGNORED)


def test_units_of_unequal_sizes():
    world = World([[TP], [FN] * 9, [TP, TP, FN, TN]], 5)
    check_interval(study(claim("recall"), columns=UNITS), world, UNITS_IGNORED)


def test_units_that_lie_in_several_listed_groups():
    kinds = [[a | {"site": "a"}, b | {"site": "b"}] * 3 for a, b in product((TP, FN), repeat=2)]
    asked = study(claim("recall", by="site", groups=["a", "b"], side="upper"), columns=UNITS)
    check_exactly(asked, World(kinds, 5), GROUPS_UNPAID)


# Each kind of control.


def test_all_bounds_with_shares():
    claims = claim("error", side="upper", share=3), claim("selection-rate", side="upper", share=1)
    check_exactly(study(*claims), CONFUSION, CLAIMS_UNPAID)


def test_all_goals():
    claims = claim("recall", at_least="0.54"), claim("specificity", at_least="0.29")
    world = replace(CONFUSION, size=9)
    check_exactly(study(*claims, control="all-goals"), world, ONE_GOAL_IS_ENOUGH)


@pytest.mark.parametrize("listed", [{}, {"groups": ["a", "b"]}], ids=["found", "listed"])
def test_all_goals_by_group(listed):
    # Each group has the whole of δ already, and the fault gives it twice that.
    asked = study(claim("recall", by="site", at_least="0.54", **listed), control="all-goals")
    check_exactly(asked, sites("ab", 9), GROUPS_UNPAID)


def test_all_goals_with_groups_found_in_two_columns():
    # Every right row is in one bad group, of either column, and every wrong row is in two. One
    # right row passes a goal of up to its δ, so each column is a chance to pass falsely.
    kinds = [
        row | {"site": f"{site}{copy}", "device": f"{device}{copy}"}
        for copy in range(4)
        for row, site, device in ((TP, "bad", "good"), (TP, "good", "bad"), (FN, "bad", "bad"))
    ]
    chances = np.array([[right, right, 1 - 2 * right] * 4 for right in np.arange(1, 500) / 1000])

    def rate(goal, size):
        claims = (claim("recall", by=column, at_least=goal) for column in ("site", "device"))
        return exact_rates(study(*claims, control="all-goals"), World(kinds, size, chances))[0]

    check(lambda: max(map(rate, ["0.149", "0.299"] * 2, [1, 1, 2, 2])), CLAIMS_UNPAID)


def test_all_goals_with_a_least_gap_among_equal_groups():
    asked = study(claim("recall", by="site", gap=True, at_least="0.001"), control="all-goals")
    world = sites([f"site {place}" for place in range(20)], 400, np.ones((1, 40)))
    check_simulated(asked, world, GROUPS_UNPAID, runs=80)


@pytest.mark.parametrize(
    "prior, faults",
    [({}, CHOICE_UNPAID), ({"prior": ["0.7", "0.2", "0.1"]}, ALL_AS_THE_LIKELIEST)],
    ids=["uniform", "prior"],
)
def test_candidates(prior, faults):
    # No two models are right on the same row, so the union bound is nearly tight.
    kinds = [{"label": "1"} | {name: "01"[name == right] for name in "abc"} for right in "abc"]
    asked = study(claim("recall", side="lower"), candidates={"predictions": list("abc")} | prior)
    check_exactly(asked, World(kinds, 14), faults)


def test_a_threshold_picked_among_20():
    # The score says nothing, so every threshold has the accuracy ½ and the best is only lucky.
    scores = [Fraction(place, 32) for place in range(21)]
    world = World(scored(*product("01", scores)), 100, np.ones((1, 42)))
    candidates = {"thresholds": [str(float(score)) for score in scores[1:]]}
    asked = study(claim("accuracy", side="lower"), candidates=candidates, delta="0.1")
    check_simulated(asked, world, CHOICE_UNPAID, runs=200)


def test_40_attempts_that_all_miss_their_goal():
    # The 40 models share the rows but err independently, so their false passes are independent.
    asked = study(claim("recall", at_least="0.7"), attempts=40)
    recalls = np.array([0.5, 0.69, 0.699999])
    world = World([TP, FN], 102, np.column_stack([recalls, 1 - recalls]))
    check(lambda: 1 - (1 - exact_rates(asked, world)[0]) ** 40, CHOICE_UNPAID)
