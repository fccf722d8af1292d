(** * The hypotheses of StatementsMargins.v can be met *)

From Coq Require Import QArith.
From Certified Require Import MarginsChecker Examples TheoremsMargins.
Open Scope R_scope.

Definition halves := [(1%Z, 1 # 2); (1%Z, 1 # 2)].

Example even_weights : has_weights even even halves.
Proof. repeat constructor; simpl; lra. Qed.

Example even_vote x : vote margin even x = / 2.
Proof. destruct x; cbv [vote average margin]; simpl; lra. Qed.

Example one_bin {X} (related : X -> Z -> Prop) S b n : length S = Z.to_nat n ->
  (forall x, In x S -> related x b) -> exists bins, Forall2 related S bins /\
    Permutation bins (flat_map (fun bc => repeat (fst bc) (Z.to_nat (snd bc))) [(b, n)]).
Proof.
  intros rows each. exists (repeat b (length S)). simpl. rewrite app_nil_r, <- rows.
  split; [|easy]. clear rows. induction S; simpl in *; auto.
Qed.

(** For each theorem, some sample meets every hypothesis of a certificate. *)
Example margin_certificate_applies theorem :
  In theorem [Schapire 2; AveragingSqrt; Averaging; AveragingBinomial; AveragingFixed 100] ->
  true_error coin margin even 0 <= 0.8.
Proof.
  intros listed. destruct (some_sample_is_good _ _ _ _
    (margin_theorems coin margin theorem even 100%nat 0.05 two_voters even_prior ltac:(lra)))
    as (S & rows & good); [lra|].
  apply (margins_line coin margin even even S theorem 100 0.05 halves [(8192, 100)%Z] 0.8
    (100%Z, 62%Z, 49 # 100)); auto using even_posterior, even_weights.
  - repeat (destruct listed as [<- | listed]; [now vm_compute|]). easy.
  - apply one_bin; [easy|]. intros. rewrite even_vote. lra.
Qed.

Example declared_draws_bind :
  check_margins (AveragingFixed 99) 100 0.05 halves [(8192, 100)%Z] 0.8 (100%Z, 62%Z, 49 # 100)
    = false.
Proof. now vm_compute. Qed.
