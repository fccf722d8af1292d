(** * The hypotheses of StatementsDiscrete.v can be met *)

From Certified Require Import Examples Discrete Occam Ranges TheoremsDiscrete.

Example finite_is_discrete {X} (Q : weighted X) proper : is_discrete (finite Q proper).
Proof.
  intros ε ?. exists (support Q). split; [apply proper|]. simpl.
  rewrite (average_ext Q _ (fun _ => 0)), (average_const Q proper); [lra|]. intros. by_cases; tauto.
Qed.

(** Every natural number has some mass. *)
Definition harmonic (k : nat) := / ((INR k + 1) * (INR k + 2)).

Example harmonic_prior : is_countable_prior harmonic.
Proof.
  assert (nonneg : forall k, 0 <= harmonic k).
  { intros k. pose proof (pos_INR k). left. unfold harmonic. positive. }
  split; [easy|]. intros l distinct. eapply Rle_trans, (telescoping (Z.of_nat (S (list_max l)))).
  unfold up_to. rewrite sum_map, Nat2Z.id, (sum_ext (seq _ _) _ harmonic)
    by (intros; now rewrite <- INR_IZR_INZ).
  apply sum_incl; auto. intros k listed. apply in_seq. enough (k <= list_max l)%nat by lia.
  revert k listed. now apply Forall_forall, list_max_le.
Qed.

Definition countable_votes_apply := proj1 (countable_votes _ _ coin harmonic 100%nat (/ 20)
  (finite_is_discrete _ _) harmonic_prior ltac:(lia) ltac:(lra))
  (fun k => margin (Nat.even k)) (fun k => two_voters (Nat.even k)).

(** Occam's razor for infinitely many voters. *)
Example countable_prior_applies : with_confidence coin 100 (/ 20) (fun S => forall l, NoDup l ->
  forall k, In k l -> 0 < harmonic k -> E coin (loss (Nat.even k))
    <= mean S (loss (Nat.even k)) + sqrt (ln (/ (harmonic k * / 20)) / (2 * INR 100))).
Proof.
  apply (countable_prior _ _ coin harmonic (fun P S => forall k, In k (support P) -> 0 < P k ->
    E coin (loss (Nat.even k))
    <= mean S (loss (Nat.even k)) + sqrt (ln (/ (P k * / 20)) / (2 * INR 100)))).
  - apply finite_is_discrete.
  - apply harmonic_prior.
  - intros P prior. apply (all_hypotheses coin P (fun k => loss (Nat.even k))).
    split; [easy|]. split; intros; apply setting.
  - intros l l' S more good k ?%more. now apply good.
Qed.
