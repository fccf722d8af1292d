"""One claim of a study as a Coq `claim`: which rows count, their values, and the metric."""

from fractions import Fraction

from certified.claims.questions.parts import Question
from certified.exports.coq.literals import define, name, rational

POSITIVE, FLAGGED, CORRECT = "is_positive t x", "is_flagged t x", "is_correct t x"
SIGNS = ("positive", "negative")
# The rows that count, if not all do, and those of them that are hits.
PROPORTIONS = {
    "error": ("", f"~ {CORRECT}"),
    "accuracy": ("", CORRECT),
    "balanced-accuracy": ("", CORRECT),
    "recall": (POSITIVE, FLAGGED),
    "sensitivity": (POSITIVE, FLAGGED),
    "false-negative-rate": (POSITIVE, f"~ {FLAGGED}"),
    "specificity": (f"~ {POSITIVE}", f"~ {FLAGGED}"),
    "false-positive-rate": (f"~ {POSITIVE}", FLAGGED),
    "precision": (FLAGGED, POSITIVE),
    "npv": (f"~ {FLAGGED}", f"~ {POSITIVE}"),
    "selection-rate": ("", FLAGGED),
    "f1": (f"({POSITIVE} \\/ {FLAGGED})", f"{POSITIVE} /\\ {FLAGGED}"),
}
BY_SIGN = (f"(p = {name('positive')} <-> {POSITIVE})", f"{FLAGGED} <-> {POSITIVE}")

Search = tuple[tuple[str, ...], str | None, bool]


def search_of(question: Question, by_unit: bool) -> Search | None:
    """What in the rows decides the claim's groups and classes, if anything does."""
    by = question.by if question.groups is None else None
    classes = question.metric == "balanced-accuracy" and not by_unit
    return (tuple(_selected(question)), by, classes) if by or classes else None


def names(texts: tuple[str, ...] | list[str]) -> str:
    return f"[{'; '.join(map(name, texts))}]"


def definition(
    question: Question, place: int, search: int, share: Fraction, by_unit: bool, is_count: bool
) -> str:
    """`place` counts the study's claims, and `search` its searches."""
    counts, hit = BY_SIGN if question.prevalence else PROPORTIONS.get(question.metric, ("", ""))
    conditions, groups, parts = (
        _selected(question),
        f"Listed {names([''])}",
        f"Listed {names([''])}",
    )
    if question.by and question.groups:
        groups = f"Listed {names(question.groups)}"
        conditions += [f"column t {name(question.by)} x = g"]
    elif question.by and by_unit:
        groups = f"Found (unit_group t {search})"
    elif question.by:
        groups = f"found_where (fun x => {_all_of(conditions)}) (column t {name(question.by)})"
    if question.prevalence or (question.metric == "balanced-accuracy" and by_unit):
        parts = f"Listed {names(SIGNS)}"
    elif question.metric == "balanced-accuracy":
        parts = "Found (fun x => Some (label_of t x))"
    formula = "F1" if question.metric == "f1" and not by_unit else "Mean"
    if question.prevalence:
        formula = f"{question.metric.capitalize()} ({rational(question.prevalence)})"
    low, high = question.part_range
    goals = (f"({side.capitalize()}, ({rational(at)})%Q)" for side, at in question.goals.items())
    fields = {
        "groups": groups,
        "parts": parts,
        "counts g p x": f"unit_counts t {place} g p x"
        if by_unit
        else _all_of([*conditions, counts]),
        "value_of g p": f"Hit (fun x => {hit})" if is_count else f"Loss (loss_of t {place} g p)",
        "metric": formula,
        "low": rational(low),
        "width": rational(high - low),
        "gap": str(bool(question.gap)).lower(),
        "sides": f"[{'; '.join(side.capitalize() for side in question.sides)}]",
        "goals": f"[{'; '.join(goals)}]",
        "share": rational(share),
    }
    listed = ";\n".join(f"  {field} := {term}" for field, term in fields.items())
    head = f"study.claims[{place}], of the metric {question.metric}."
    return define(f"claim_{place} {{Row}} (t : table Row)", "claim Row", f"{{|\n{listed} |}}", head)


def _selected(question: Question) -> list[str]:
    """In one order, so that Coq sees two claims of the same search as equal."""
    where = sorted(question.where or ())
    return [f"In (column t {name(column)} x) {names(sorted(set(held)))}" for column, held in where]


def _all_of(conditions: list[str]) -> str:
    return " /\\ ".join(filter(None, conditions)) or "True"
