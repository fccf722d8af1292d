"""A certificate in plain sentences. Every number is rounded toward its safe side."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any

from certified.exact.numbers import to_fraction
from certified.exact.rounding import exact_text, to_percent, to_text

Document = Mapping[str, Any]

_DIGITS = 4
_WIDTH = 100
_LONGEST_RUN = 5
_NAMED_AT_EACH_END = 20
_FEATURES_FIXED = (
    "The features, their scaling and coding (lists of categories, what counts as missing) and the "
    "list of classes were not derived from these rows or tuned on them."
)


def claim_sentence(document: Document) -> str:
    claim = document["claim"]
    return (
        f"With probability at least {confidence(claim['delta'])}, the true error of "
        f"{subject(document)} is {error_range(claim)}."
    )


def confidence(delta: str) -> str:
    exact = to_fraction(delta, "delta")
    if exact < Fraction(1, 10**6):
        return f"1 − {to_text(exact, _DIGITS, 'upper')}"
    return to_percent(1 - exact, 8, "lower")


def subject(document: Document) -> str:
    model = document["model"]
    source = model.get("source")
    if source and source["weights"] == "own":
        return f"this {printable(source['type'])}"
    if source:
        return f"the reweighted members of this {printable(source['type'])}"
    if model["origin"] == "reweighted":
        return "the reweighted vote"
    return "this classifier" if model.get("voters") == 1 else "this vote"


def error_range(claim: Document) -> str:
    upper = to_percent(to_fraction(claim["upper"], "upper"), _DIGITS, "upper")
    if "lower" not in claim:
        return f"at most {upper}"
    lower = to_percent(to_fraction(claim["lower"], "lower"), _DIGITS, "lower")
    return f"between {lower} and {upper}"


def sample_errors(document: Document) -> int | None:
    """None for an out-of-bag certificate, whose voters were judged one by one."""
    groups = document["evidence"].get("groups")
    return None if groups is None else sum(group["errors"] for group in groups)


def sample_sentence(document: Document) -> str:
    rows, errors = document["evidence"]["rows"], sample_errors(document)
    if errors is None:
        return f"Each voter is judged on those of the {rows:,} rows that it did not draw."
    slack = to_fraction(document["model"]["slack"], "slack")
    tie = f"a lead of at most {to_text(slack, 2, 'lower')}" if slack else "a tie"
    return f"Error on the sample: {_counted(errors, rows)}; {tie} counts as an error."


def theorem_sentence(document: Document) -> str:
    witness = document["ledger"][0]["witness"]
    symbols = {"draws": "N", "threshold": "j", "margin": "θ"}
    parts = [f"{symbol} = {witness[name]}" for name, symbol in symbols.items() if name in witness]
    if "prior" in witness:
        strength = {"urn": " with α = {}", "support": " with β = {}"}.get(witness["prior"], "")
        parts.append(f"the {witness['prior']} prior{strength.format(witness['strength'])}")
    return f"Theorem: {document['theorem']}" + (f" ({', '.join(parts)})." if parts else ".")


def assumptions(document: Document) -> list[str]:
    """What must be true, and no program can check."""
    model, evidence = document["model"], document["evidence"]
    listed = [
        "The rows were drawn independently from the distribution that the model will meet.",
        _who_saw_the_rows(document),
        "δ, the theorem and these rows were not picked after seeing the bound that they give.",
    ]
    if "source" in model:
        listed.append("The model's prediction for a row depends on that row alone.")
    if "range" in model:
        negative, positive = (printable(name) for name in evidence["classes"])
        listed.append(
            f"Every voter's output is within ±{model['range']} on every input, a range fixed "
            f"beforehand. A positive sum means the class {positive}, and a negative one {negative}."
        )
    if (slack := to_fraction(model["slack"], "slack")) and "source" not in model:
        listed.append(
            f"On every input, the deployed margin is within {exact_text(slack)} of the exact one."
        )
    if "draws" in document["assumptions"]:
        listed.append(
            f"N = {document['assumptions']['draws']} was fixed before the rows were seen."
        )
    if "lower" in document["claim"] and document["theorem"] == "sharp":
        listed.append("For the lower bound: no voter ever names a third class.")
    if model["origin"] == "reweighted":
        listed.append("The model that is deployed has the fitted weights, not the original ones.")
    return listed


def advice(document: Document) -> list[str]:
    """What would help, if the bound is 1."""
    if to_fraction(document["claim"]["upper"], "upper") < 1:
        return []
    rows, errors = document["evidence"]["rows"], sample_errors(document)
    if errors is not None and 2 * errors >= rows:
        return ["A better classifier: this one errs on half of the sample or more."]
    tips = [f"More rows: there are {rows:,}."]
    if document["theorem"] not in ("sharp", "binomial", "out-of-bag"):
        tips.append("The default method, on fresh rows: it is usually much tighter.")
    if document["assumptions"]["seen_by"] != "nobody":
        tips.append("Rows that nobody has seen, held out from all training and tuning.")
        tips.append("Simpler voters, larger margins, or weights closer to the prior.")
    return tips


def summary_text(document: Document) -> str:
    lines = [claim_sentence(document)]
    if tips := advice(document):
        lines += [
            "That is vacuous: it holds for every classifier. What would help:",
            *_bullets(tips),
        ]
    if per_class := document["claim"].get("per_class"):
        lines.append("At the same time, among the rows of each class:")
        lines += _bullets(
            [
                f"{printable(claim['class'])}: {error_range(claim)}; "
                f"on the sample {_counted(group['errors'], group['rows'])}"
                for claim, group in zip(per_class, document["evidence"]["groups"], strict=False)
            ]
        )
    lines += ["", sample_sentence(document), theorem_sentence(document), "", "This assumes:"]
    return "\n".join([*lines, *_bullets(assumptions(document))])


def reweighting_sentence(before: Document, after: Document) -> str:
    def described(document: Document) -> str:
        errors = _counted(sample_errors(document) or 0, document["evidence"]["rows"])
        voters = len(document["model"].get("support", ()))
        bound = error_range({"upper": document["claim"]["upper"]})
        return f"{voters:,} voters, sample error {errors}, true error {bound}"

    return f"Before fitting: {described(before)}.\nAfter fitting:  {described(after)}."


def voters_sentence(names: Sequence[str], weights: Sequence[int]) -> str:
    """Numbered columns are given as a run, so that a stray one among them stands out."""
    voted = [printable(name) for name, weight in zip(names, weights, strict=True) if weight]
    parts = []
    for _, group in groupby(voted, lambda name: re.sub(r"\d+", "0", name)):
        run = list(group)
        parts += run if len(run) <= _LONGEST_RUN else [f"{run[0]} … {run[-1]} ({len(run):,})"]
    if len(parts) > 2 * _NAMED_AT_EACH_END:
        parts[_NAMED_AT_EACH_END:-_NAMED_AT_EACH_END] = ["…"]
    count = "1 column" if len(voted) == 1 else f"{len(voted):,} columns"
    return textwrap.fill(f"{count} voted: {', '.join(parts)}.", _WIDTH, break_on_hyphens=False)


def printable(text: str) -> str:
    """Users' text, quoted if it holds anything that a terminal would not show as it is."""
    return text if text.isprintable() else repr(text)


def _who_saw_the_rows(document: Document) -> str:
    model, seen_by = document["model"], document["assumptions"]["seen_by"]
    if seen_by == "nobody":
        return (
            "Nobody saw these rows: they played no part in training, tuning, early stopping or "
            "choosing among models."
        )
    if document["theorem"] == "out-of-bag":
        return (
            "Each voter depends only on the rows that it drew, and no setting of the model was "
            f"tuned on these rows or on its out-of-bag score. {_FEATURES_FIXED}"
        )
    if "source" in model and (model["kind"] == "posterior" or model["prior"] == "code"):
        return _FEATURES_FIXED
    if "source" in model and seen_by == "weights":
        return (
            "Only the members' weights, or the round to stop at, saw these rows: the members, "
            "their order, their settings and any preprocessing were fixed beforehand."
        )
    if model["kind"] == "posterior":
        return (
            "The prior was fixed before these rows were seen, the posterior's divergence from it "
            f"is at most {model['kl']}, and the margins are that posterior's."
        )
    if seen_by == "weights":
        return (
            f"Only the weights saw these rows: the {model['voters']:,} voters and their "
            f"{model['prior']} prior were fixed beforehand, and they include every candidate, "
            "picked or not."
        )
    return (
        "The voters were grown on these rows. The prior was fixed beforehand, covers every voter "
        "that could have been grown, and gives no voter's mass to two columns."
    )


def _counted(errors: int, rows: int) -> str:
    share = to_percent(Fraction(errors, max(rows, 1)), _DIGITS, "upper")
    return f"{share} ({errors:,} of {rows:,} rows)"


def _bullets(sentences: list[str]) -> list[str]:
    return [
        textwrap.fill(
            sentence,
            _WIDTH,
            initial_indent="  - ",
            subsequent_indent="    ",
            break_on_hyphens=False,
        )
        for sentence in sentences
    ]
