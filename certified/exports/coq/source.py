"""The text of Certificate.v: a certificate's numbers, and the theorem that they prove."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

HEADER = """\
(** {says}
    The files Statements*.v define every term of the theorem at the end. *)

From Coq Require Import QArith.
From Certified Require Import {modules}.
Open Scope R_scope.
"""


class Uncovered(Exception):
    """Coq has no proof of a claim. The text completes "does not cover …"."""


@dataclass(frozen=True)
class Export:
    """`left_out` names the claims that the theorem lacks.

    `seconds` forecasts the time of Certificate.v, if `draws` were at most its argument.
    """

    says: str
    modules: Sequence[str]
    blocks: Sequence[str]
    left_out: Sequence[str] = ()
    seconds: Callable[[int], float] = lambda _: 0
    draws: int = 0


def certificate_source(export: Export) -> str:
    header = HEADER.format(says=export.says, modules=" ".join(unique(export.modules)))
    return "\n".join([header, *(f"{block.rstrip()}\n" for block in export.blocks if block)])


def arithmetic(called: str, check: str) -> str:
    """The lemma that fails if a bound is stronger than its theorem gives."""
    return f"Lemma {called} : {check} = true.\nProof. vm_cast_no_check (eq_refl true). Qed."


def theorem(comment: str, statement: Iterable[str], proof: Iterable[str]) -> str:
    said = "\n    ".join(textwrap.wrap(comment, 92))
    stated, proved = (textwrap.indent("\n".join(part), "  ") for part in (statement, proof))
    return f"(** {said} *)\nTheorem certificate :\n{stated}.\nProof.\n{proved}\nQed."


def unique(items: Iterable[str]) -> list[str]:
    return [item for item in dict.fromkeys(items) if item]
