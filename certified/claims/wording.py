"""A certificate in plain sentences. Every number is rounded toward its safe side."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby

from certified.claims.contents import Contents
from certified.claims.study import TRUE_ERROR, Claim, Witness
from certified.core.exact.rounding import exact_text, to_percent, to_text
from certified.system.caller import option, worded

SYMBOLS = {"draws": "N", "threshold": "j", "margin": "θ"}

_DIGITS = 4
_WIDTH = 100
_LONGEST_RUN = 5
_NAMED_AT_EACH_END = 20
_FEATURES_FIXED = (
    "The features, their scaling and coding (lists of categories, what counts as missing) and the "
    "list of classes were not derived from these rows or tuned on them."
)
_SINGLE_SEEN_BY = {
    "weights": "The classifier, its settings, any preprocessing and its prior were fixed before "
    "these rows were seen, and there was no other candidate.",
    "model": "The classifier was trained on these rows. The prior was fixed beforehand, and covers "
    "every classifier that could have been trained.",
}


def is_single_model(certificate: Contents) -> bool:
    """Version 1 stores one column of predictions as a vote of one, which has no sum and no ties."""
    model, sample = certificate.model, certificate.sample
    # New weights and out-of-bag losses make claims that only a vote's words can state.
    of_members = (
        model.reweighted or sample.out_of_bag or (model.source and model.source.new_weights)
    )
    return sample.kind == "hard" and model.voters == 1 and not of_members


def claim_sentence(certificate: Contents) -> str:
    return (
        f"With probability at least {confidence(certificate.study.delta)}, the "
        f"{certificate.quantity.words} of {subject(certificate)} is {span(certificate)}."
    )


def doubts(certificate: Contents) -> list[str]:
    warned = certificate.sample.warnings
    return ["Caution: the rows look unfit for this claim; see the warning below."] if warned else []


def confidence(delta: Fraction) -> str:
    if delta < Fraction(1, 10**6):
        return f"1 − {to_text(delta, _DIGITS, 'upper')}"
    return to_percent(1 - delta, 8, "lower")


def percent(value: Fraction) -> str:
    """An upper bound or an error rate, rounded up."""
    return to_percent(value, _DIGITS, "upper")


def subject(certificate: Contents) -> str:
    model = certificate.model
    if model.source:
        members = "the reweighted members of " if model.source.new_weights else ""
        return f"{members}this {printable(model.source.type)}"
    if model.reweighted:
        return "the reweighted vote"
    if certificate.workflow:
        return "this posterior" if model.voters else "this classifier"
    return "this classifier" if model.voters == 1 else "this vote"


def span(certificate: Contents, label: str | None = None) -> str:
    upper = percent(
        (certificate.upper if label is None else certificate.bounds[Claim(label)]).exact
    )
    if (lower := certificate.bounds.get(Claim(label, "lower"))) is None:
        return f"at most {upper}"
    return f"between {to_percent(lower.exact, _DIGITS, 'lower')} and {upper}"


def sample_sentence(certificate: Contents) -> str:
    rows, errors = certificate.sample.rows, certificate.sample.errors
    if errors is None:
        return f"Each voter is judged on those of the {rows:,} rows that it did not draw."
    if is_single_model(certificate):
        return f"Error on the sample: {counted(errors, rows)}."
    slack = certificate.model.slack.exact
    tie = f"a lead of at most {to_text(slack, 2, 'lower')}" if slack else "a tie"
    return f"Error on the sample: {counted(errors, rows)}; {tie} counts as an error."


def theorem_sentence(certificate: Contents) -> str:
    witness = certificate.events[0].witness
    parts = parameters(witness)
    if "prior" in witness:
        parts.append(" with ".join([f"the {witness['prior']} prior", *strength(witness)]))
    return f"Theorem: {certificate.rule}" + (f" ({', '.join(parts)})." if parts else ".")


def parameters(witness: Witness) -> list[str]:
    return [f"{symbol} = {witness[name]}" for name, symbol in SYMBOLS.items() if name in witness]


def strength(witness: Witness) -> list[str]:
    """That of the prior on tuples of voters, if it has one."""
    symbol = "α" if witness.get("prior") == "urn" else "β"
    return [] if witness.get("strength") is None else [f"{symbol} = {witness['strength']}"]


def assumptions(certificate: Contents) -> Iterator[str]:
    """What must be true, and no program can check."""
    study, model, single = certificate.study, certificate.model, is_single_model(certificate)
    yield "The rows were drawn independently from the distribution that the model will meet."
    yield _who_saw_the_rows(certificate)
    yield "δ, the theorem and these rows were not picked after seeing the bound that they give."
    if model.source:
        yield "The model's prediction for a row depends on that row alone."
    if model.range:
        negative, positive = map(printable, certificate.sample.classes)
        yield (
            f"Every voter's output is within ±{model.range} on every input, a range fixed "
            f"beforehand. A positive sum means the class {positive}, and a negative one {negative}."
        )
    if model.slack.exact and not (model.source or single):
        slack = exact_text(model.slack.exact)
        yield f"On every input, the deployed margin is within {slack} of the exact one."
    if study.draws is not None:
        yield f"N = {study.draws} was fixed before the rows were seen."
    if study.interval and certificate.rule == "sharp":
        who = "the classifier never" if single else "no voter ever"
        yield f"For the lower bound: {who} names a third class."
    if model.reweighted:
        yield "The model that is deployed has the fitted weights, not the original ones."


def advice(certificate: Contents) -> list[str]:
    """What would help, if the bound is 1."""
    if certificate.upper.exact < 1:
        return []
    rows, errors = certificate.sample.rows, certificate.sample.errors
    if errors is not None and 2 * errors >= rows:
        return ["A better classifier: this one errs on half of the sample or more."]
    tips = [f"More rows: there are {rows:,}."]
    if certificate.rule not in ("sharp", "binomial", "out-of-bag"):
        tips.append("The default method, on fresh rows: it is usually much tighter.")
    if certificate.study.seen_by != "nobody":
        tips.append("Rows that nobody has seen, held out from all training and tuning.")
    if certificate.study.seen_by != "nobody" and not is_single_model(certificate):
        tips.append("Simpler voters, larger margins, or weights closer to the prior.")
    return tips


def twin_advice() -> str:
    return (
        "On its training rows, an estimator usually does best with a twin and new rows without "
        f"labels: {worded(command='add --unlabelled FILE', python='give unlabelled=rows')}, with "
        f"{option('seen_by', 'model')}."
    )


def tighter_route(certificate: Contents) -> str | None:
    """For a fitted model whose rows were seen. Both are usually several times tighter."""
    source, seen_by = certificate.model.source, certificate.study.seen_by
    if not source or source.new_weights or certificate.workflow:
        return None
    if seen_by == "weights" and (
        source.library in ("lightgbm", "xgboost") or "Boost" in source.type
    ):
        return (
            "If these rows only chose the number of rounds, as in early stopping, "
            f"{option('seen_by', 'selection')} is usually several times tighter."
        )
    return twin_advice() if seen_by == "model" else None


def constant_sentence(labels: Mapping[str, int], error: Fraction) -> str | None:
    """A warning, if a constant prediction errs on no more of the sample than this bound."""
    rows, name = sum(labels.values()), max(labels, key=labels.__getitem__)
    if not rows - labels[name] <= error * rows < rows:
        return None
    return (
        f"a constant prediction would match this claim: always answering {printable(name)} errs on "
        f"{counted(rows - labels[name], rows)}. Claims on recall or balanced-accuracy say more"
    )


def baseline(certificate: Contents) -> str | None:
    sample = certificate.sample
    labels = sample.labels or {group.label or "": group.rows for group in sample.groups}
    # Margins alone come with one made-up class.
    return constant_sentence(labels, certificate.upper.exact) if len(labels) > 1 else None


def summary_text(certificate: Contents) -> str:
    lines = [claim_sentence(certificate)]
    if tips := advice(certificate):
        lines += ["That is vacuous: it holds for every classifier. What would help:"]
        lines += bullets(tips)
    if warning := baseline(certificate):
        lines += [wrapped(f"Note that {warning}.")]
    if route := tighter_route(certificate):
        lines += [wrapped(route)]
    if certificate.labels:
        lines += ["At the same time, among the rows of each class:"]
        lines += bullets(
            f"{printable(label)}: {span(certificate, label)}; "
            f"on the sample {counted(group.errors, group.rows)}"
            for label, group in zip(certificate.labels, certificate.sample.groups, strict=False)
        )
    lines += ["", sample_sentence(certificate), theorem_sentence(certificate), "", "This assumes:"]
    return "\n".join([*lines, *bullets(assumptions(certificate))])


def reweighting_sentence(before: Contents, after: Contents) -> str:
    def described(certificate: Contents) -> str:
        errors = counted(certificate.sample.errors or 0, certificate.sample.rows)
        bound = f"{TRUE_ERROR.words} at most {percent(certificate.upper.exact)}"
        return f"{len(certificate.model.support):,} voters, sample error {errors}, {bound}"

    return f"Before fitting: {described(before)}.\nAfter fitting:  {described(after)}."


def voters_sentence(names: Sequence[str], weights: Sequence[int]) -> str:
    """Numbered columns are given as a run, so that a stray one among them stands out."""
    if len(names) == 1:
        return wrapped(f"The predictions are the column {printable(names[0])}.")
    voted = [printable(name) for name, weight in zip(names, weights, strict=True) if weight]
    parts = []
    for _, group in groupby(voted, lambda name: re.sub(r"\d+", "0", name)):
        run = list(group)
        parts += run if len(run) <= _LONGEST_RUN else [f"{run[0]} … {run[-1]} ({len(run):,})"]
    if len(parts) > 2 * _NAMED_AT_EACH_END:
        parts[_NAMED_AT_EACH_END:-_NAMED_AT_EACH_END] = ["…"]
    count = "1 column" if len(voted) == 1 else f"{len(voted):,} columns"
    sentence = f"{count} voted: {', '.join(parts)}."
    if len(voted) > 1 and "prediction" in map(str.casefold, voted):
        sentence += " For the error of the column prediction alone, give --claim error."
    return wrapped(sentence)


def printable(text: str) -> str:
    """Users' text, quoted if it holds anything that a terminal would not show as it is."""
    return text if text.isprintable() else repr(text)


def counted(errors: int, rows: int) -> str:
    return f"{percent(Fraction(errors, max(rows, 1)))} ({errors:,} of {rows:,} rows)"


def wrapped(text: str, first: str = "", rest: str = "") -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )


def _who_saw_the_rows(certificate: Contents) -> str:
    model, seen_by = certificate.model, certificate.study.seen_by
    if seen_by == "nobody":
        return (
            "Nobody saw these rows: they played no part in training, tuning, early stopping or "
            "choosing among models."
        )
    if certificate.sample.out_of_bag:
        return (
            "Each voter depends only on the rows that it drew, and no setting of the model was "
            f"tuned on these rows or on its out-of-bag score. {_FEATURES_FIXED}"
        )
    if model.source and (model.kl or model.prior == "code"):
        return _FEATURES_FIXED
    if is_single_model(certificate):
        return _SINGLE_SEEN_BY[seen_by]
    if model.source and seen_by == "weights":
        return (
            "Only the members' weights, or the round to stop at, saw these rows: the members, "
            "their order, their settings and any preprocessing were fixed beforehand."
        )
    if model.kl:
        return (
            "The prior was fixed before these rows were seen, the posterior's divergence from it "
            f"is at most {model.kl}, and the margins are that posterior's own, not sampled ones."
        )
    return who_saw_the_voters(certificate)


def who_saw_the_voters(certificate: Contents) -> str:
    model = certificate.model
    if certificate.study.seen_by != "model":
        return (
            f"Only the weights saw these rows: the {model.voters:,} voters and their "
            f"{model.prior} prior were fixed beforehand, and they include every candidate, "
            "picked or not."
        )
    return (
        "The voters were grown on these rows. The prior was fixed beforehand, covers every voter "
        "that could have been grown, and gives no voter's mass to two columns."
    )


def bullets(sentences: Iterable[str], mark: str = "  - ") -> list[str]:
    return [wrapped(sentence, mark, " " * len(mark)) for sentence in sentences]
