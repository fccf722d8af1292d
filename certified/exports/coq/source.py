"""The text of Certificate.v: a certificate's numbers, and the theorem that they prove."""

import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

HEADER = """\
(** {says}
    The files Statements*.v define every term of the theorem at the end. *)

From Coq Require Import QArith.
From Certified Require Import {modules}.
Open Scope R_scope.
"""
GLUE = "\N{NO-BREAK SPACE}"
COMMENT = (
    "Fix the distribution of rows, and all else that comes before [good]. Outside an event of"
    " probability at most [{delta}], a sample with these numbers means that the last lines hold."
)


class Uncovered(Exception):
    """Coq has no proof of a claim. The text completes "does not cover …"."""


@dataclass(frozen=True, kw_only=True)
class Theorem:
    """Coq text. It may use `Row`, the distribution `D` and, from `observed` on, the sample `S`."""

    remark: str = ""
    fixed: Sequence[str]  # binders, for what is fixed before the rows are drawn
    setting: Sequence[str] = ()
    rows: int
    delta: str = "delta"
    good: str  # which samples are good; it has nothing that the rows decided
    chosen: Sequence[str] = ()  # binders, for what may depend on the rows
    observed: Sequence[str]
    conclusions: Sequence[str]
    opening: str = ""  # tactics for both halves of the proof
    is_likely: str  # a tactic: the sample is good with probability 1 − δ
    follows: Sequence[str]  # tactics: the conclusions, from the hypothesis `likely`


@dataclass(frozen=True)
class Export:
    """`left_out` names the claims that the theorem lacks.

    `seconds` forecasts the time of Certificate.v, if `draws` were at most its argument.
    """

    says: str
    modules: Sequence[str]
    blocks: Sequence[str]
    theorem: Theorem
    left_out: Sequence[str] = ()
    seconds: Callable[[int], float] = lambda _: 0
    draws: int = 0


def certificate_source(export: Export) -> str:
    header = HEADER.format(says=export.says, modules=" ".join(unique(export.modules)))
    return f"{header}\n{body(export, 'Theorem')}\n"


def body(export: Export, keyword: str) -> str:
    theorem = export.theorem
    comment = wrapped(f"(** {COMMENT.format(delta=theorem.delta)} {theorem.remark}".strip() + " *)")
    binders = (binder.replace(" ", GLUE) for binder in theorem.fixed)
    statement = [
        f"forall Row (D : distribution Row) {' '.join(binders)},",
        *(f"{text} ->" for text in theorem.setting),
        f"let good := {theorem.good} in",
        f"with_confidence D (Z.to_nat {theorem.rows}) (Q2R {theorem.delta}) good /\\",
        f"forall {' '.join(['S', *theorem.chosen])}, good S ->",
        *(f"  {text} ->" for text in theorem.observed),
        *(f"  {text} /\\" for text in theorem.conclusions[:-1]),
        f"  {theorem.conclusions[-1]}.",
    ]
    proof = [
        f"intros. {theorem.opening}".strip(),
        f"split; [{theorem.is_likely}|].",
        f"subst good. intros {' '.join(['S', *bound_names(theorem.chosen)])} likely. intros.",
        *theorem.follows,
    ]
    stated, proved = ("\n".join(wrapped(f"  {row}") for row in rows) for rows in (statement, proof))
    last = f"{comment}\n{keyword} certificate :\n{stated}\nProof.\n{proved}\nQed."
    return "\n\n".join([*filter(None, export.blocks), last])


def wrapped(text: str) -> str:
    """For text without a string in it."""
    indent = " " * (len(text) - len(text.lstrip()) + 4)
    return textwrap.fill(
        text, 100, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    ).replace(GLUE, " ")


def arithmetic(called: str, check: str) -> str:
    """The lemma that fails if a bound is stronger than its theorem gives."""
    return f"Lemma {called} : {check} = true.\nProof. vm_cast_no_check (eq_refl true). Qed."


def bound_names(binders: Iterable[str]) -> list[str]:
    """The names that binders such as `A (x y : A -> R)` introduce. No type may have brackets."""
    return re.sub(r":[^)]*\)|\(", " ", " ".join(binders)).split()


def substituted(text: str, terms: Mapping[str, str]) -> str:
    """Of a qualified name, only the first part is replaced."""
    return re.sub(r"(?<![\w.])[\w']+", lambda word: terms.get(word[0], word[0]), text)


def unique(items: Iterable[str]) -> list[str]:
    return [item for item in dict.fromkeys(items) if item]
