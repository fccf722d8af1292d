"""What a plan assumes of the values behind a goal: each part's mean and variance."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial

from certified.claims.plans.floats import Estimate, Part
from certified.claims.plans.inputs import Given, called, flag
from certified.claims.questions.metrics import NEGATIVE, POSITIVE, metric_of
from certified.claims.shares import rule_of, value_of
from certified.claims.study import Study
from certified.claims.study_wording import goal
from certified.core.exact.rounding import exact_text, to_percent, to_text
from certified.errors import InputError
from certified.system.caller import option

_GRID = 1 / 20_000
# A value that was rounded to a whole percent still agrees with the recalls that give it.
_AGREES = Fraction(1, 200)


def recalls_of(study: Study, number: int, given: Given) -> list[Fraction] | None:
    """The expected recall and specificity, if they are known and are this claim's parts."""
    question = study.questions[number - 1]
    two = study.columns.unit or given.classes == 2
    balanced = question.metric == "balanced-accuracy" and two and question.is_of_all_rows
    if len(given.recalls) == 2 and (question.prevalence or balanced):
        return [given.recalls[POSITIVE], given.recalls[NEGATIVE]]
    return None


def expected_of(study: Study, number: int, given: Given) -> Fraction:
    """It must be in range, and beat the goal."""
    question, expected = study.questions[number - 1], given.expected.get(number)
    claim, (low, high) = called(number, question), question.claim_range
    if (recalls := recalls_of(study, number, given)) and not question.gap:
        implied = value_of(study, question, recalls)
        if expected is not None and abs(expected - implied) > _AGREES:
            raise InputError(
                f"{claim} is expected to be {exact_text(expected)}, but the recall and specificity "
                f"expected make it {to_text(implied, 4, 'lower')}"
            )
        expected = implied
    assert expected is not None
    if not low <= expected <= high:
        hint = f"; did you mean {exact_text(expected)}%?" if 1 == high < expected <= 100 else ""
        raise InputError(
            f"{claim} is expected to be {exact_text(expected)}, but it lies between "
            f"{exact_text(low)} and {exact_text(high)}{hint}"
        )
    if not question.goals.get("lower", low - 1) < expected < question.goals.get("upper", high + 1):
        raise InputError(
            f"{claim} is expected to be {to_text(expected, 6, 'lower')}, which does not beat its "
            f"goal of {goal(question)}, so no number of rows makes it likely to pass"
        )
    return expected


def estimate_of(
    study: Study, number: int, given: Given, expected: Fraction, weights: Sequence[Fraction]
) -> tuple[Estimate, list[str]]:
    """With the assumptions, in words."""
    question, unit = study.questions[number - 1], study.columns.unit
    (low, high), rule, assumes = question.part_range, rule_of(study, question), []
    if means := recalls_of(study, number, given):
        recall, specificity = (to_percent(mean, 6, "lower") for mean in means)
        assumes.append(f"a recall of {recall} and a specificity of {specificity}")
    elif question.gap:
        # F1 is steeper at a low J, which moves its widest bounds there.
        level = Fraction(1, 4 if question.metric == "f1" and not unit else 2)
        means = [level] * len(weights)
        assumes.append("that the groups lie where the bounds are widest")
    else:
        means = [(expected - low) / (high - low)] * len(weights)
        assumes += ["that this is the value in every class"] * (len(weights) > 1)
    variances = [mean * (1 - mean) for mean in means]
    variance, words = _variance(study, number, given, Fraction(0) if question.gap else expected)
    if variance is not None:
        if variance / (high - low) ** 2 > max(variances):
            raise InputError(
                f"{called(number, question)} cannot have {words}: that is more than its range and "
                "its expected value allow"
            )
        variances = [min(most, variance / (high - low) ** 2) for most in variances]
    rounded = rule != "u-statistic" and (unit or not metric_of(question, unit).is_rate)
    parts = [Part(*map(float, each)) for each in zip(means, variances, weights, strict=True)]
    estimate = Estimate(parts, partial(value_of, study, question), rule, _GRID if rounded else 0)
    return estimate, assumes + [words] * bool(words)


def _variance(
    study: Study, number: int, given: Given, mean: Fraction
) -> tuple[Fraction | None, str]:
    """Of a row's or a unit's value, or None for the most that is possible."""
    question = study.questions[number - 1]
    sd, differ = given.sd.get(number), given.disagreement.get(number)
    if sd is not None and differ is not None:
        raise InputError(
            f"give {called(number, question)} {option('sd')} or {option('disagreement')}, not both"
        )
    if sd is not None:
        of = "unit" if study.columns.unit else "row"
        return sd**2, f"a standard deviation of {exact_text(sd)} from {of} to {of}"
    if differ is not None:
        if differ < abs(mean):
            raise InputError(
                f"{called(number, question)}: models that differ by {exact_text(abs(mean))} "
                f"disagree at least that often, so {option('disagreement')} is too low"
            )
        return differ - mean**2, f"a disagreement on {to_percent(differ, 6, 'upper')} of the rows"
    rule = rule_of(study, question)
    if rule == "u-statistic":
        return None, "the worst case, the largest variance that such an AUC can have"
    if rule == "binomial" and not question.gap:
        return None, ""
    paired = question.versus and metric_of(question, None).is_rate
    better = flag("disagreement", number, "RATE") if paired else flag("sd", number, "SD")
    return None, f"the worst case, with every value at an end of its range; {better} may need fewer"
