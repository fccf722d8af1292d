"""A study: its claims, what the certificate reports of each, and the theorem of its control."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from certified.claims.contents import Contents
from certified.claims.questions.parts import Question
from certified.claims.version_1 import Json
from certified.core.exact.rounding import Side, exact_text
from certified.exports.coq import effort, questions
from certified.exports.coq.literals import LIST_PIECE, define, name, rational
from certified.exports.coq.source import Export, Theorem, Uncovered, arithmetic, unique

COVERED = ("binomial", "chernoff")
ERROR_SIDES: dict[str, Side] = {"error": "upper", "accuracy": "lower"}
LEGEND = "Each Line has a group, a part, a side, its rows, their hits or steps, and its bound."
ATTEMPTS = "So many attempts together fail with probability at most [delta]."


@dataclass(frozen=True)
class Asked:
    """A claim at its `place` in the study, with its lines of the ledger and its results."""

    place: int
    question: Question
    lines: Sequence[Json]
    results: Sequence[Json]
    search: questions.Search | None

    @property
    def theorem(self) -> str:
        return str(self.lines[0]["theorem"])

    @property
    def words(self) -> str:
        return (
            f"the claim {self.question.name!r} (study.claims[{self.place}]), which rests on "
            f"{self.theorem}"
        )


def export(certificate: Contents, document: Json) -> Export:
    study, by_unit = certificate.study, certificate.study.columns.unit is not None
    asked, all_goals = _asked(certificate, document), study.control == "all-goals"
    covered = [claim for claim in asked if claim.theorem in COVERED]
    if not covered:
        advice = ' (with method = "chernoff" it would)' * (asked[0].theorem == "gaffke")
        raise Uncovered(f"any claim of this study, such as {asked[0].words}{advice}")
    if all_goals and not certificate.met:
        raise Uncovered("a test of all goals that has failed, which asserts nothing")
    searches = list(dict.fromkeys(claim.search for claim in asked if claim.search))
    whole, delta = sum(question.share for question in study.questions), exact_text(study.delta)
    blocks = [define("delta", "rational", rational(delta))]
    if study.attempts > 1:
        blocks += [define("each_attempt", "rational", f"delta / {study.attempts}", ATTEMPTS)]
    if study.candidates:
        mass = Fraction(study.attempts) / Fraction(document["ledger"][0]["options"])
        blocks += [define("mass", "rational", rational(mass), "Of the chosen candidate.")]
    for claim in covered:
        search = searches.index(claim.search) if claim.search else 0
        share, is_count = claim.question.share / whole, claim.theorem == "binomial"
        blocks += [
            questions.definition(claim.question, claim.place, search, share, by_unit, is_count)
        ]
        blocks += [_report(claim)]
    if all_goals:
        plain = [claim for claim in covered if not claim.search]
        searching = [[claim for claim in covered if claim.search == one] for one in searches]
        lists = {"fixed": _claims(plain), "searches": f"[{'; '.join(map(_claims, searching))}]"}
        reported = {"reports": plain, "search_reports": [c for some in searching for c in some]}
    else:
        lists, reported = {"claims": _claims(covered)}, {"reports": covered}
    for called, term in lists.items():
        kind = "list (list (claim Row))" if called == "searches" else "list (claim Row)"
        blocks += [define(f"{called} {{Row}} (t : table Row)", kind, term)]
    for called, some in reported.items():
        blocks += [
            define(called, "list report", f"[{'; '.join(f'report_{c.place}' for c in some)}]")
        ]
    checks, theorem = _theorem(certificate)
    says = (
        "either a goal fails its test or all are truly met"
        if all_goals
        else "every result below holds"
    )
    seconds = sum(
        effort.line_seconds(line["sample"].get("rows", 0)) for c in covered for line in c.lines
    )
    # A claim's name is the user's text, which has no place in a comment.
    gaps = [f"It leaves out study.claims[{c.place}]." for c in asked if c.theorem not in COVERED]
    if all_goals:
        gaps.append("A result on a side that has no goal is not proved.")
    elif any(claim.question.goals for claim in covered):
        gaps.append("It says nothing of the goals; compare them with the results.")
    return Export(
        "\n    ".join([f"With probability at least 1 - {delta}, {says}.", *gaps, LEGEND]),
        ["StudyChecker"],
        [*blocks, checks],
        theorem,
        [claim.words for claim in asked if claim.theorem not in COVERED],
        lambda _: seconds,
    )


def error_bound(certificate: Contents, document: Json) -> Export:
    """Only the least bound on the error of all rows, which is what a carry-over takes."""
    whole, ends = export(certificate, document), []
    covered = [claim for claim in _asked(certificate, document) if claim.theorem in COVERED]
    for index, claim in enumerate(covered):
        side = ERROR_SIDES.get(claim.question.metric)
        if claim.question.is_of_all_rows and side in claim.question.sides:
            end = Fraction(claim.results[0][side])
            ends += [(end if side == "upper" else 1 - end, index, side)]
    upper, index, side = min(ends)
    table = "(t chosen)" if certificate.study.candidates else "t"
    metric = f"true_metric D names (claim_{covered[index].place} {table}) S {name('')}"
    *narrowing, last = whole.theorem.follows
    place = f"{index} {covered[index].question.sides.index(side)}"
    theorem = replace(
        whole.theorem,
        conclusions=[f"{'1 - ' * (side == 'lower')}{metric} <= Q2R upper"],
        follows=[
            *narrowing,
            f"assert (all : {whole.theorem.conclusions[0]}) by ({last.removesuffix('.')}).",
            f"eapply (one_result _ _ _ _ _ {place}) in all; [|reflexivity..].",
            "unfold bounds, upper in *. lra.",
        ],
    )
    blocks = [*whole.blocks, define("upper", "rational", rational(upper))]
    return replace(whole, blocks=blocks, theorem=theorem, left_out=())


def _asked(certificate: Contents, document: Json) -> list[Asked]:
    study, results, asked = certificate.study, iter(document["claims"]), []
    lines: list[list[Json]] = [[] for _ in study.questions]
    for line in document["ledger"]:
        lines[line["claim"]].append(line)
    for place, (question, own) in enumerate(zip(study.questions, lines, strict=True)):
        found = list(islice(results, 1 if question.gap else len(_members(own, "group"))))
        search = questions.search_of(question, study.columns.unit is not None)
        asked.append(Asked(place, question, own, found, search))
    return asked


def _members(lines: Iterable[Json], key: str) -> list[str]:
    return unique(line.get(key, "") for line in lines) or [""]


def _claims(some: Iterable[Asked]) -> str:
    return f"[{'; '.join(f'claim_{claim.place} t' for claim in some)}]"


def _column(items: Sequence[str]) -> str:
    pieces = (items[start : start + LIST_PIECE] for start in range(0, len(items), LIST_PIECE))
    return "(" + " ++\n     ".join("[" + ";\n      ".join(piece) + "]" for piece in pieces) + ")"


def _report(claim: Asked) -> str:
    findings = []
    for side in claim.question.sides:
        lines = [_line(line) for line in claim.lines if line["for"] == side]
        results = [f"({name(r.get('group', ''))}, ({rational(r[side])})%Q)" for r in claim.results]
        findings += [f"  Finding {side.capitalize()}\n    {_column(lines)}\n    {_column(results)}"]
    groups, parts = (questions.names(_members(claim.lines, key)) for key in ("group", "part"))
    listed = ";\n".join(findings)
    return define(f"report_{claim.place}", "report", f"Report {groups} {parts} [\n{listed}]")


def _line(line: Json) -> str:
    sample = line["sample"]
    bins = sample.get("bins", ())
    rows = sample.get("rows", sum(count for _, count in bins))
    total = sample.get("hits", sum(step * count for step, count in bins))
    where = (
        f"{name(line.get('group', ''))} {name(line.get('part', ''))} {line['side'].capitalize()}"
    )
    return f"Line {where} {rows} {total} ({rational(line['bound'])})"


def _theorem(certificate: Contents) -> tuple[str, Theorem]:
    """The lemmas that Coq computes, and the theorem that follows."""
    study = certificate.study
    delta = "each_attempt" if study.attempts > 1 else "delta"
    own, picked = (f"({delta} * mass)", "(t chosen)") if study.candidates else (delta, "t")
    if study.control == "all-goals":
        control, lists = "all_goals", "(fixed {0}) (searches {0})"
        proper = "forallb (forallb check_proper) (fixed t :: searches t)"
        check = f"check_goals (fixed t) (searches t) {own} reports search_reports"
        observed = ["(fixed {0}) S reports", "(concat (searches {0})) S search_reports"]
        conclusion = "Forall (fun c => is_met D names c S) (fixed {0} ++ concat (searches {0}))"
    else:
        control, lists, proper = "all_bounds", "(claims {0})", "check_shares (claims t)"
        check, observed = f"check_bounds (claims t) {own} reports", ["(claims {0}) S reports"]
        conclusion = "all_results_are_true D names (claims {0}) S reports"
    event, fixed = f"(fun D => {control} D names {lists})", ["(t : table Row)"]
    observed = [f"has_reports names {text.format(picked)}" for text in observed]
    valid, narrowing = f"apply {control}_event; [apply shares | repeat constructor..]", ""
    if study.candidates:
        fixed = ["Candidate", "(t : Candidate -> table Row)", "(P : weighted Candidate)"]
        event = f"for_each P (fun h => {event.format('(t h)')})"
        observed = ["In chosen (support P)", "P chosen = Q2R mass", *observed]
        valid = f"apply for_each_valid; [assumption | intros; {valid}]"
        narrowing = "apply (chosen_event _ _ _ _ _ chosen mass) in likely; [|assumption..|easy]."
    checks = {"shares": proper, "arithmetic": check}
    return "\n".join(arithmetic(f"{n} Row (t : table Row)", c) for n, c in checks.items()), Theorem(
        remark="A row is a unit." * (certificate.sample.units is not None),
        fixed=["(names : list name)", *fixed],
        setting=["is_prior P"] * bool(study.candidates),
        rows=certificate.sample.units or certificate.sample.rows,
        delta=delta,
        good=f"{event.format('t')} D (Q2R {delta})",
        chosen=["chosen"] * bool(study.candidates),
        observed=observed,
        conclusions=[conclusion.format(picked)],
        is_likely=f"ledger_is_valid ltac:({valid})",
        follows=unique([narrowing, f"eapply {control}_line; [apply arithmetic | eassumption..]."]),
    )
