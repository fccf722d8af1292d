"""`certified study`."""

import json
from pathlib import Path
from typing import Annotated

from certified.claims.options import Naming, read_questions
from certified.claims.questions.metrics import metric_of
from certified.claims.questions.parts import Question
from certified.claims.shares import claim_delta, events_of, rule_of, share_of
from certified.claims.study import Study
from certified.claims.study_wording import goal, idle_settings, quantity
from certified.claims.wording import printable, wrapped
from certified.cli.declaring import argument, json_flag
from certified.cli.flags import with_groups
from certified.core.exact.rounding import exact_text


@with_groups
def command(
    path: Annotated[Path, argument("FILE.toml", "The study.")],
    columns: Naming,
    as_json: Annotated[bool, json_flag("Print JSON, with the study in its normal form.")] = False,
) -> None:
    """Check a study, and print its digest and each claim's δ.

    Publish or timestamp the digest before the rows are seen. The certificate will hold the same.
    """
    study = read_questions({"study": path, **columns})
    claims = [
        {"name": q.name, "delta": exact_text(claim_delta(study, q)), "theorem": rule_of(study, q)}
        for q in study.questions
    ]
    fields = {"digest": study.digest, "claims": claims, "study": study.to_dict()}
    print(json.dumps(fields, indent=2) if as_json else _described(study))


def _described(study: Study) -> str:
    """What would be claimed, and at which δ."""
    options = set(study.options.values())
    lines = [f"Study: {study.digest}", "", *idle_settings(study)]
    lines += [f"δ is {exact_text(study.delta)}, and the control is {study.control}."]
    if study.attempts > 1 or study.candidates:
        choices = f"{study.attempts:,} attempts" * (study.attempts > 1)
        ways = f"{len(study.options):,} candidates" * bool(study.candidates)
        least = ", for the one with the least mass" * (len(options) > 1)
        divisor = (
            f"{' and '.join(filter(None, [choices, ways]))} divide it by {exact_text(max(options))}"
        )
        lines += [f"{divisor}{least}."]
    for question in study.questions:
        named = "" if question.name == question.metric else f"{printable(question.name)}: "
        aim = goal(question) or f"no goal, {question.side} side{'s' * (question.side == 'both')}"
        split = f"δ = {exact_text(claim_delta(study, question))}{_split(study, question)}"
        lines += [wrapped(f"{named}{quantity(study, question)}; {aim}", "  - ", "    ")]
        lines += [wrapped(f"{split}; theorem {rule_of(study, question)}", "      ", "      ")]
    return "\n".join(lines)


def _split(study: Study, question: Question) -> str:
    unknown = ["groups"] * bool(
        question.by and not question.groups and study.control != "all-goals"
    )
    unknown += ["classes"] * (metric_of(question, study.columns.unit).among.names is None)
    shares = [share for *_, share in events_of(study, question, question.groups or [None], ["_"])]
    each = min(shares) / share_of(study, question) * claim_delta(study, question)
    if unknown:
        return f", divided among the {' and '.join(unknown)} that the rows have"
    return f", or {exact_text(each)} for each of its bounds" if len(shares) > 1 else ""
