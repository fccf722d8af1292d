(** * The hypotheses of StatementsBags.v can be met *)

From Coq Require Import QArith.
From Certified Require Import BagsChecker Examples ExamplesMargins ExamplesDiscrete TheoremsBags.
Open Scope R_scope.

(** Each of two voters draws one row, and does better on rows like it. *)
Definition own_row (h : bool) := if h then 0%nat else 1%nat.
Definition drew h i := (i =? own_row h)%nat.
Definition grown (S : list bool) h x := (1 + ⟦nth_error S (own_row h) = Some x⟧) / 2.

Example bagged : are_bagged coin drew grown.
Proof.
  unfold grown. split; [split; [easy | intros; by_cases; lra]|].
  intros h S S' same. rewrite same; [easy | apply Nat.eqb_refl].
Qed.

Definition out_of_bag_applies := out_of_bag coin drew grown even 2%nat 98%nat 100%nat (/ 20)
  (finite_is_discrete _ _) bagged even_prior ltac:(lia) ltac:(lra).

Example small_losses S order n q : length S = 100%nat -> (/ 4) ^ order <= Q2R q ->
  forallb (fun g => Pos.to_nat n <=? length (left_by drew g (repeat tt 100)))%nat
    (tuples [true; false] order) = true -> has_bag_loss drew grown even even order S n q.
Proof.
  intros rows ? enough. rewrite forallb_forall in enough.
  assert (leaves : leaves_rows drew even order S (Pos.to_nat n)).
  { intros g ?%enough%Nat.leb_le. unfold left_by. now rewrite (kept_length S (repeat tt 100)). }
  split; [easy|]. pose proof (power_posterior even_posterior order) as posterior.
  rewrite <- (average_const _ posterior (Q2R q)). apply (average_le _ posterior). intros g listed.
  apply div_le; [apply lt_0_INR; specialize (leaves g listed); lia|].
  rewrite Rmult_comm, <- sum_const. apply sum_le. intros x _. eapply Rle_trans; [|eassumption].
  apply in_tuples in listed as [<- _]. clear. unfold grown.
  induction g; cbn [product length pow]; [lra|]. pose proof (pow_le (/ 4) (length g)).
  by_cases; lra.
Qed.

Example bag_certificate_applies : exists S, true_error coin (grown S) even (Q2R 0) <= 0.8.
Proof.
  destruct (some_sample_is_good _ _ _ _ (bags_valid coin drew grown even 99 98
    (finite_is_discrete _ _) bagged even_prior 100%nat 0.05 ltac:(lia) ltac:(lra)))
    as (S & rows & good); [lra|].
  exists S. apply (bags_line coin drew grown even even S 99 (1 # 4) 98 (1 # 16) 0.05 0 halves 0.8);
    [now vm_compute | exact good | apply bagged | apply even_posterior | apply even_weights|..];
    (apply small_losses; [easy | simpl; lra | now vm_compute]).
Qed.
