"""The text of Certificate.v: a claim's numbers, and the theorem that they prove."""

import textwrap
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from certified.exports.coq.claims import Claim, HoldOutClaim, VoteClaim

# Coq reads long numerals and long list literals in quadratic time.
MASS_BITS = 128
LIST_PIECE = 500

HEADER = """\
(** With probability at least 1 - {delta}, the true error is at most {upper}.
    Statements.v defines every term of the theorem at the end. *)

From Coq Require Import QArith.
From Certified Require Import Checker.
Open Scope R_scope.

Definition rows : Z := {rows}.
Definition delta : rational := {delta_literal}.
Definition upper : rational := {upper_literal}.
"""

HOLD_OUT = """\
Definition errors : Z := {errors}.

(** This fails if [upper] is below what the theorem gives. *)
Lemma arithmetic : check_holdout rows delta errors upper = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

(** For any distribution of rows and any classifier fixed beforehand: outside an event of
    probability at most [delta], this count of errors means a true error of at most [upper]. *)
Theorem certificate :
  forall Row (D : distribution Row) (wrong : Row -> Prop),
  let good := test_set_bound_holds D wrong (Q2R delta) in
  with_confidence D (Z.to_nat rows) (Q2R delta) good /\\
  forall S, good S -> length S = Z.to_nat rows -> errors_are wrong S (Z.to_nat errors) ->
    E D (fun x => ⟦wrong x⟧) <= Q2R upper.
Proof. exact (check_holdout_sound _ _ _ _ arithmetic). Qed.
"""

VOTE = """\
Definition slack : rational := {slack}.

(** For each voter of positive weight: its weight, and a lower bound on its prior mass. *)
Definition voters : list (Z * rational) :=
{voters}.

(** Pairs (bin, count): so many rows have a margin of at least bin/16384. *)
Definition histogram : list (Z * Z) :=
{histogram}.

(** The draws N, the threshold j and the prior on tuples. The theorem does not mention them. *)
Definition witness := ({draws}, {threshold}, {prior})%Z.

(** This fails if [upper] is below what the theorem gives. *)
Lemma arithmetic : check_vote rows delta slack voters histogram upper witness = true.
Proof. vm_cast_no_check (eq_refl true). Qed.

(** For any distribution of rows, and any voters and prior fixed beforehand: outside an event of
    probability at most [delta], a vote with these weights and this histogram of margins has a
    true error of at most [upper]. The event does not depend on the weights or the histogram. *)
Theorem certificate :
  forall Row Voter (D : distribution Row) (margin : Voter -> Row -> R) (P : weighted Voter),
  are_voters D margin -> is_prior P ->
  let good := whole_menu_holds D margin P (Q2R delta) in
  with_confidence D (Z.to_nat rows) (Q2R delta) good /\\
  forall S Q, good S -> is_posterior P Q ->
    has_weights P Q voters -> has_histogram S (vote margin Q) histogram ->
    true_error D margin Q (Q2R slack) <= Q2R upper.
Proof. exact (check_vote_sound _ _ _ _ _ _ _ arithmetic). Qed.
"""

AUDIT = """\
(** Lists what the certificate's theorem assumes. `make` compares the list with axioms.txt. *)

From Certified Require Certificate.

Redirect "assumptions" Print Assumptions Certificate.certificate.
"""


def certificate_source(claim: Claim) -> str:
    header = HEADER.format(
        rows=claim.rows,
        delta=claim.delta,
        upper=claim.upper,
        delta_literal=_rational(claim.delta),
        upper_literal=_rational(claim.upper),
    )
    if isinstance(claim, HoldOutClaim):
        return header + HOLD_OUT.format(errors=claim.errors)
    return header + _vote_source(claim)


def _vote_source(claim: VoteClaim) -> str:
    kind = claim.prior.capitalize()
    return VOTE.format(
        slack=_rational(claim.slack),
        voters=_list(f"({Decimal(v.weight):f}, {_mass(v.mass)})" for v in claim.voters),
        histogram=_list(f"({low}, {count})" for low, count in claim.histogram),
        draws=claim.draws,
        threshold=claim.threshold,
        prior=kind if claim.strength is None else f"{kind} {claim.strength}",
    )


def _rational(number: str) -> str:
    """Coq reads the format's decimals as they are, and exactly."""
    return number.replace("/", " # ")


def _mass(mass: Fraction) -> str:
    """Exact if short, and otherwise rounded down, which only strengthens the theorem."""
    top, bottom = mass.numerator, mass.denominator
    if bottom.bit_length() <= MASS_BITS:
        return f"{top} # {bottom}"
    shift = MASS_BITS + bottom.bit_length() - top.bit_length()
    return f"{(top << shift) // bottom} # 2 ^ {shift}"


def _list(items: Iterable[str]) -> str:
    # A line may break between two items only, so their own spaces are hidden from textwrap.
    glued = [item.replace(" ", "~") for item in items]
    pieces = (glued[start : start + LIST_PIECE] for start in range(0, len(glued), LIST_PIECE))
    text = " ++ ".join(f"[{'; '.join(piece)}]%Z" for piece in pieces)
    lines = textwrap.wrap(text, 96, break_long_words=False, break_on_hyphens=False)
    return textwrap.indent("\n".join(lines), "  ").replace("~", " ")
