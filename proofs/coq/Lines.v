(** * The binomial bound and the two-class sharp bound, as lines of a ledger

    A rule gives a ledger three things: an [event], a lemma that it [is_valid], and a checker.
    The checker's lemma takes the checker's answer first, and the event second. *)

From Coq Require Import Bool ZifyBool.
From Certified Require Export Checker Ledger.

Lemma binomial_valid {X} (hit : X -> Prop) D : is_valid (binomial hit) D.
Proof. intros m δ _ ?. apply test_set. lra. Qed.

Lemma binomial_lower_valid {X} (hit : X -> Prop) D : is_valid (binomial_lower hit) D.
Proof. apply binomial_valid. Qed.

Lemma binomial_line {X} (D : distribution X) hit S m δ k B : check_holdout m δ k B = true ->
  binomial hit D (Q2R δ) S -> has_count S hit m k -> Pr D hit <= Q2R B.
Proof.
  intros checked good [rows hits].
  assert (0 <= k <= m)%Z by (unfold check_holdout in checked; rewrite !andb_true_iff in checked;
    lia).
  apply (proj2 (check_holdout_sound _ _ _ _ checked X D hit) S good).
  - apply INR_eq. now rewrite INR_to_nat by lia.
  - unfold errors_are. now rewrite INR_to_nat by lia.
Qed.

Definition complement (q : rational) := QArith_base.Qminus (QArith_base.inject_Z 1) q.

Lemma complement_real q : Q2R (complement q) = 1 - Q2R q.
Proof. unfold complement. rewrite Qreals.Q2R_minus. f_equal. unfold Q2R. simpl. lra. Qed.

Lemma count_not {X} (S : list X) hit m k :
  has_count S hit m k -> has_count S (fun x => ~ hit x) m (m - k).
Proof.
  intros [rows hits]. split; [easy|].
  rewrite (sum_ext _ _ (fun x => 1 + -1 * ⟦hit x⟧)) by (intros; by_cases; tauto || lra).
  rewrite sum_add, sum_const, sum_scale, minus_IZR. lra.
Qed.

Definition check_lower m δ k L := check_holdout m δ (m - k) (complement L).

Lemma binomial_lower_line {X} (D : distribution X) hit S m δ k L : check_lower m δ k L = true ->
  binomial_lower hit D (Q2R δ) S -> has_count S hit m k -> Q2R L <= Pr D hit.
Proof.
  intros checked good count%count_not.
  pose proof (binomial_line _ _ _ _ _ _ _ checked good count) as bound.
  rewrite Pr_not, complement_real in bound. lra.
Qed.

Lemma sharp_valid {X H} (D : distribution X) (margin : H -> X -> R) P :
  are_voters D margin -> is_prior P -> is_valid (fun D => whole_menu_holds D margin P) D.
Proof. intros ? ? m δ ? ?. now apply whole_menu. Qed.

Lemma sharp_line {X H} (D : distribution X) (margin :
  H -> X -> R) P Q S m δ η voters histogram B choice :
  check_vote m δ η voters histogram B choice = true -> whole_menu_holds D margin P (Q2R δ) S ->
  are_voters D margin -> is_prior P -> is_posterior P Q -> has_weights P Q voters ->
  has_histogram S (vote margin Q) histogram -> true_error D margin Q (Q2R η) <= Q2R B.
Proof.
  intros checked good real prior.
  now apply (proj2 (check_vote_sound _ _ _ _ _ _ _ checked X H D margin P real prior)).
Qed.

(** ** The steps of an exported proof *)

Lemma rational_pos q : (0 <? numerator q)%Z = true -> 0 < Q2R q.
Proof. intros. apply Rdiv_lt_0_compat; apply IZR_lt; lia. Qed.

Lemma valid_at {X} (good : event X) D m δ : is_valid good D ->
  (0 <? m)%Z && (0 <? numerator δ)%Z = true ->
    with_confidence D (Z.to_nat m) (Q2R δ) (good D (Q2R δ)).
Proof. intros valid [? ?]%andb_prop. apply valid; [lia | now apply rational_pos]. Qed.

Ltac ledger_is_valid rule :=
  lazymatch goal with good := ?e _ _ |- _ => apply (valid_at e); [|reflexivity] end;
  repeat first [apply per_class_valid; [assumption| |intros] | apply both_sides_valid];
  solve [apply unclaimed_valid | rule].

Ltac split_claims := repeat lazymatch goal with |- _ /\ _ => split end.

(** Each of these narrows the hypothesis [likely], which says that the sample is good. *)
Ltac of_all_rows likely := apply proj1 in likely.
Ltac of_the_class c likely :=
  eapply (class_line _ _ _ _ _ _ _ _ c) in likely;
  [|eassumption | repeat first [apply in_eq | apply in_cons]].
Ltac on_the_upper_side likely := apply proj1 in likely.
Ltac on_the_lower_side likely := apply proj2 in likely.
Ltac at_this_share likely :=
  lazymatch type of likely with ?good ?δ ?S => lazymatch goal with |- _ ?δ' _ =>
    replace δ' with δ; [exact likely|]
  end end;
  rewrite ?Qreals.Q2R_mult; cbn [length Z.of_nat Pos.of_succ_nat Pos.succ]; lra.
