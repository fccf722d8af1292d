(** * The code prior on trees

    Definitions and statements only. Compare with "The prior code" in docs/reference/formats/model.md.
    What a tree predicts plays no part: the theorems hold for any reading of the descriptions. *)

From Coq Require Import QArith Bool.
From Certified Require Export StatementsDiscrete.

Inductive reading := Float32 | Float64 | Float64Flush.
Inductive leaves := Votes | Scores (class precision : Z).
Inductive side := Left | Right.
Inductive test := At (n e k : Z) | Raw (bits : Z) | OneOf (categories : list Z).
Inductive node := Leaf (value : Z) | Split (feature : Z) (missing : side) (t : test) (l r : node).
Inductive tree := Tree (r : reading) (kind : leaves) (root : node).

(** With d features and C classes. *)
Section Code.
  Variables d C : Z.
  Open Scope Z_scope.

  (** ** Which descriptions there are *)

  Definition within low x high := (low <=? x) && (x <=? high).
  Fixpoint rises low l := match l with [] => true | a :: l => (low <? a) && rises a l end.
  Definition width r := match r with Float32 => 32 | _ => 64 end.
  Definition lowest kind := match kind with Votes => 0 | Scores _ b => - 2 ^ b end.
  Definition highest kind := match kind with Votes => C - 1 | Scores _ b => 2 ^ b end.

  Definition is_test r t :=
    match t with
    | At n e k => (Z.abs n <? 2 ^ 31) && within (-12) e 3 && within (-2) k 2
    | Raw bits => within 0 bits (2 ^ width r - 1)
    | OneOf l => rises (-1) l && within 0 (last l (-1)) 65535
    end.
  Fixpoint is_node r kind n :=
    match n with
    | Leaf value => within (lowest kind) value (highest kind)
    | Split feature _ t a b =>
        within 0 feature (d - 1) && is_test r t && is_node r kind a && is_node r kind b
    end.
  Definition is_description '(Tree r kind root) := is_node r kind root &&
    match kind with Votes => true | Scores c b => within 0 c (C - 1) && within 0 b 15 end.

  (** ** The factors of a mass *)

  Definition one_in n : rational := 1 # Z.to_pos n.
  Definition bit_length n := Z.log2_up (Z.abs n + 1).
  Definition indicator_share t : rational :=
    match t with At 5 (-1) 0 | At 1 0 (-1) | At 0 0 0 => 1 # 8 | _ => 0 # 1 end.
  Definition test_share r t :=
    match t with
    | At n _ k => one_in (2 ^ ((if k =? 0 then 12 else 14) + bit_length n))
    | Raw _ => one_in (2 ^ (width r + 2))
    | OneOf l => let t := last l (-1) in one_in (2 ^ (3 + t) * ((t + 1) * (t + 2)))
    end.
  Fixpoint node_factors r kind (first : bool) n :=
    match n with
    | Leaf _ => [if first then 1 # 4 else 2 # 3; one_in (highest kind - lowest kind + 1)]
    | Split _ _ t a b =>
        [if first then 3 # 4 else 1 # 3; one_in (2 * d); (test_share r t + indicator_share t)%Q]
        ++ node_factors r kind false a ++ node_factors r kind false b
    end.
  Definition factors '(Tree r kind root) :=
    match r with Float32 => 3 # 4 | _ => 1 # 8 end
    :: match kind with Votes => 3 # 4 | _ => one_in (64 * C) end :: node_factors r kind true root.

  Definition code_mass t : R := if is_description t then product Q2R (factors t) else 0%R.

  (** ** The prior of a certificate

      A certificate has at most 5,000,000 brackets, so only finitely many trees can occur in one.
      Its theorem takes a prior on all of them, and so needs no discrete distribution. *)

  Fixpoint height n :=
    match n with Leaf _ => 0 | Split _ _ _ a b => 1 + Z.max (height a) (height b) end.
  Definition can_occur t :=
    let 'Tree _ _ root := t in is_description t && (height root <=? 5000000).
  Definition is_code_prior (P : weighted tree) :=
    is_prior P /\ forall t, can_occur t = true -> In t (support P) /\ P t = code_mass t.

  Definition code_statement := 0 < d -> 0 < C ->
    is_countable_prior code_mass /\ exists P, is_code_prior P.
End Code.

Open Scope R_scope.

(** The vote is on these trees, with these integer weights. *)
Definition has_trees (Q : weighted tree) trees (voters : list (Z * rational)) :=
  support Q = trees /\
  Forall2 (fun t v => Q t = IZR (fst v) / (∑ u ∈ voters, IZR (fst u))) trees voters.
