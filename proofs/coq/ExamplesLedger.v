(** * The hypotheses of StatementsLedger.v can be met *)

From Certified Require Import Lines Examples TheoremsLedger.

Definition heads (x : bool) := x = true.

Example coin_keys : ranges_over (fun x : bool => x) [true; false].
Proof. split; [apply even_prior | intros []; simpl; auto]. Qed.

Example given_exists_applies : exists D', is_given coin heads D'.
Proof. destruct (given_exists _ coin heads I) as (D' & ? & _). eauto. Qed.

Example only_posterior c : let Q := {| support := [c : bool]; weight _ := 1 |} in is_posterior Q Q.
Proof. split; [repeat constructor; easy | simpl; intuition lra]. Qed.

Definition only c := finite _ (only_posterior c).

Example coin_classes : are_classes coin (fun x => x) [true; false] only.
Proof.
  split; [apply coin_keys|]. intros [] f _; cbv [Pr]; simpl; cbv [average]; simpl;
    by_cases; easy || lra.
Qed.

Example interval_valid D : is_valid (both_sides (binomial heads) (binomial_lower heads)) D.
Proof. apply both_sides_valid; apply binomial_sides. Qed.

Example per_class_applies : is_valid
  (per_class (fun x => x) [true; false] only (both_sides (binomial heads) (binomial_lower heads)))
    coin.
Proof. apply per_class_valid; auto using coin_classes, interval_valid. Qed.

Example ledger_applies : with_confidence coin 10 (/ 20) (fun S =>
  forall c, In c [true; false] -> binomial (eq c) coin (/ 20 * / 2) S).
Proof.
  apply (ledger _ _ coin 10%nat _ _ (fun _ => / 2)); [lra | simpl; lra|].
  intros. apply binomial_sides; lia || lra.
Qed.

Example subsets_apply : exists S, length S = 10%nat /\
  (among heads S <> [] -> binomial heads (only true) (/ 20) (among heads S)).
Proof.
  eapply some_sample_is_good with (D := coin) (δ := / 20); [eapply confidence_imp | lra].
  - apply (subsets _ _ _ coin _ _ 10%nat (/ 20) [tt] (fun _ => heads) (fun _ => only true)
      (fun _ => binomial heads) (fun _ _ => / 20) coin_keys); [|simpl; split; intros; lra].
    split; [apply coin_classes | split; [apply binomial_sides | now exists true]].
  - intros S _ all. apply (all tt); [now left | lra].
Qed.

(** The second hypothesis of [are_classes] says something: the coin is not the coin given heads. *)
Example given_can_fail : ~ is_given coin heads coin.
Proof.
  intros given. specialize (given (fun x => ⟦heads x⟧) (fun x => indicator_range _)). revert given.
  cbv [Pr heads]. simpl. cbv [average]. simpl. by_cases; easy || lra.
Qed.
