(** * Candidates, selection, compression and disagreement, with their checkers *)

From Coq Require Import Bool ZifyBool.
From Certified Require Export Lines StatementsWorkflows.

Lemma for_each_valid : for_each_statement.
Proof.
  intros X H D P good prior valid m δ ? ?.
  eapply confidence_weaken with (δ := average P (fun _ => δ));
    [apply union_bound | apply prior_average_const; [easy | lra] | intros S _ all; exact all].
  intros h _. destruct (proj1 (proj2 prior) h) as [pos | zero].
  - rewrite (Rmult_comm (P h)).
    apply (confidence_imp _ _ _ _ (valid h m (δ * P h) ltac:(easy) ltac:(positive))). auto.
  - apply confidence_sure; intros; nra.
Qed.

Lemma selection_valid : selection_statement.
Proof.
  intros X D models good valid m δ ? ?. destruct (Z_lt_le_dec 0 models) as [some|].
  2: { apply confidence_sure; [lra|]. intros S _ i. lia. }
  pose proof (IZR_lt _ _ some). eapply confidence_weaken.
  - apply (union_bound D (seq 0 (Z.to_nat models)) (fun _ => δ / IZR models)).
    intros i _. apply (valid (Z.of_nat i)); positive.
  - rewrite sum_const. unfold size. rewrite seq_length, INR_to_nat by lia. right. field. lra.
  - intros S _ all i ?. rewrite <- (Z2Nat.id i) by lia. apply all, in_seq. lia.
Qed.

(** The masses a/((n+a-1)(n+a)) telescope, so those of n = 1, 2, … add up to less than 1. *)
Lemma telescoping {X} (D : distribution X) m δ a most (good : Z -> list X -> Prop) :
  0 < a -> 0 < δ ->
  (forall n, (1 <= n)%Z ->
    with_confidence D m (δ * (a / ((IZR n + (a - 1)) * (IZR n + a)))) (good n)) ->
  with_confidence D m δ (fun S => forall n, (1 <= n <= most)%Z -> good n S).
Proof.
  intros ? ? each.
  enough (forall k, with_confidence D m (δ - δ * a / (INR k + a))
    (fun S => forall n, (1 <= n <= Z.of_nat k)%Z -> good n S)) as all.
  { apply (confidence_weaken _ _ _ _ _ (all (Z.to_nat most))); [|intros S _ so n ?; apply so; lia].
    pose proof (pos_INR (Z.to_nat most)).
    enough (0 < δ * a / (INR (Z.to_nat most) + a)) by lra. positive. }
  induction k as [|k IH]; [apply confidence_sure; [right; simpl; field; lra | intros; lia]|].
  apply (confidence_weaken _ _ _ _ _
    (confidence_and D _ _ _ _ IH (each (Z.of_nat (S k)) ltac:(lia)))).
  - rewrite <- INR_IZR_INZ, S_INR. pose proof (pos_INR k). right. field. lra.
  - intros T _ [early last] n ?. destruct (Z.eq_dec n (Z.of_nat (S k))) as [->|]; [easy|].
    apply early. lia.
Qed.

Lemma stopping_valid : stopping_statement.
Proof.
  intros X D most good valid m δ ? ?. apply (telescoping D m δ 32); try lra.
  intros r ?%IZR_le. replace (32 - 1) with 31 by lra. apply valid; positive.
Qed.

Lemma compression_valid : compression_statement.
Proof.
  intros X D most good valid m δ ? ?. eapply confidence_imp.
  - apply (telescoping D m δ 1 most (fun n S =>
      forall bits, In bits (tuples [true; false] (Z.to_nat n)) ->
      good bits D (δ * / (IZR n * (IZR n + 1)) / 2 ^ Z.to_nat n) S)); try lra.
    intros n ?%IZR_le. assert (0 < 2 ^ Z.to_nat n) by positive.
    eapply confidence_weaken; [apply union_bound | | intros S _ all; exact all].
    + intros bits _. apply valid; positive.
    + rewrite sum_const. replace (size _) with (2 ^ Z.to_nat n); [right; field; lra|].
      replace 2 with (∑ _ ∈ [true; false], 1) by (simpl; lra).
      rewrite <- sum_product, <- (Rmult_1_r (size _)), <- sum_const. apply sum_ext.
      intros bits _. induction bits; simpl; lra.
  - intros S _ all bits n within. specialize (all n within bits). unfold n in all at 1 4.
    rewrite Nat2Z.id in all. apply all, in_tuples. split; [easy | intros []; simpl; auto].
Qed.

Lemma E_sample_app {X} (D : distribution X) m n : forall f,
  E_sample D (m + n) (fun S => f (firstn m S) (skipn m S)) = E_sample D m (fun S =>
    E_sample D n (f S)).
Proof.
  induction m as [|m IH]; intros f; [easy|]. apply E_ext. intros x.
  apply (IH (fun S => f (x :: S))).
Qed.

Lemma followed_by_valid : followed_by_statement.
Proof.
  intros X D m n δ δ' good later early late.
  apply confidence_and; unfold with_confidence, first, after.
  - rewrite (E_sample_app D _ n (fun S _ => ⟦~ good S⟧)).
    erewrite E_sample_ext; [exact early | intros; apply E_sample_const].
  - rewrite (E_sample_app D _ n (fun S T => ⟦~ later S T⟧)). apply E_sample_range. intros S _.
    split; [apply (E_sample_range D n 1); intros; apply indicator_range | apply late].
Qed.

Lemma disagreement : disagreement_statement.
Proof.
  intros X Class D label old new. unfold Pr. rewrite <- E_add. apply (E_le D 2). intros x.
  by_cases; try lra. destruct (classic (old x = label x)), (classic (new x = old x));
    tauto || congruence.
Qed.

(** ** Checkers *)

(** The binomial bound at a δ that is known by an interval, as it may be too small to write out. *)
Definition check_tail (m : Z) (δ : I.type) (k : Z) (B : rational) :=
  (0 <=? k)%Z && (k <=? m)%Z && is_probability B &&
  if is_one B then true else surely_at_most
    (F_I (choose_I m k) k m (numerator B) (denominator B)) δ.

Lemma check_tail_sound {X} (S : list X) hit m δ_I δ k B :
  check_tail m δ_I k B = true -> encloses δ_I δ -> has_count S hit m k ->
  0 <= Q2R B <= 1 /\ (Q2R B = 1 \/ exists n, errors_are hit S n /\ F n (length S) (Q2R B) <= δ).
Proof.
  unfold check_tail. rewrite !andb_true_iff. intros [[[? ?] range] tail] ? [rows hits].
  split; [now apply probability_range|]. destruct (is_one B) eqn:trivial; [left | right].
  { unfold Q2R. apply Z.eqb_eq in trivial as ->. now apply Rinv_r, not_0_IZR. }
  exists (Z.to_nat k). unfold errors_are. rewrite INR_to_nat by (clear tail; lia). split; [easy|].
  replace (length S) with (Z.to_nat m)
    by (apply INR_eq; now rewrite INR_to_nat by (clear tail; lia)).
  apply (surely_at_most_sound _ _ _ _ tail); [|easy].
  unfold is_probability in range. clear tail. apply F_encloses, choose_encloses; lia.
Qed.

Lemma tail_line {X} (D : distribution X) hit S m δ_I δ k B : check_tail m δ_I k B = true ->
  binomial hit D δ S -> encloses δ_I δ -> has_count S hit m k -> Pr D hit <= Q2R B.
Proof.
  intros checked good inside count.
  destruct (check_tail_sound _ _ _ _ _ _ _ checked inside count) as [? [-> | (n & ? & ?)]].
  - apply Pr_range.
  - now apply (good n).
Qed.

Definition check_selection m δ models chosen k B :=
  (0 <=? chosen)%Z && (chosen <? models)%Z && check_tail m (fraction δ / int models)%I k B.

Lemma selection_line {X} (D : distribution X) wrong S m δ models i k B :
  check_selection m δ models i k B = true ->
  selection models (fun i => binomial (wrong i)) D (Q2R δ) S ->
  has_count S (wrong i) m k -> Pr D (wrong i) <= Q2R B.
Proof.
  intros [? checked]%andb_prop good. eapply tail_line; [exact checked | apply good | enclose].
  clear checked. lia.
Qed.

Definition check_stopping m δ models chosen r k B :=
  (0 <=? chosen)%Z && (chosen <? models)%Z && (1 <=? r)%Z &&
  check_tail m (fraction δ / int models * (int 32 / ((int r + int 31) * (int r + int 32))))%I k B.

Lemma stopping_line {X} (D : distribution X) wrong most S m δ models i r k B :
  check_stopping m δ models i r k B = true ->
  selection models (fun i => stopping most (fun r => binomial (wrong i r))) D (Q2R δ) S ->
  (r <= most)%Z -> has_count S (wrong i r) m k -> Pr D (wrong i r) <= Q2R B.
Proof.
  intros [? checked]%andb_prop good ?. eapply tail_line; [exact checked | apply good | enclose];
    clear checked; lia.
Qed.

Definition check_compression m δ n k B := (1 <=? n)%Z &&
  if is_one B then true
  else check_tail m (fraction δ / (int n * (int n + int 1)) / int 2 ^ n)%I k B.

Lemma compression_line {X} (D : distribution X) wrong most bits S m δ n k B :
  check_compression m δ n k B = true ->
  compression most (fun bits => binomial (wrong bits)) D (Q2R δ) S ->
  Z.of_nat (length bits) = n -> (n <= most)%Z -> has_count S (wrong bits) m k ->
  Pr D (wrong bits) <= Q2R B.
Proof.
  intros [? checked]%andb_prop good <- ?.
  destruct (is_one B) eqn:trivial; [intros; now apply one_bounds|].
  eapply tail_line; [exact checked | apply good|]; clear checked; [lia|].
  enclose_equal. now rewrite Nat2Z.id.
Qed.

(** ** A bound on an old model, and the rows on which a new one differs from it *)

Definition check_sum (a b total : rational) :=
  is_one total || QArith_base.Qle_bool (QArith_base.Qplus a b) total.

Definition check_carry_over n δ k base B total := check_holdout n δ k B && check_sum base B total.

Lemma carry_over_line {X Class} (D : distribution X) (label old new :
  X -> Class) S n δ k base B total :
  check_carry_over n δ k base B total = true -> binomial (fun x => new x <> old x) D (Q2R δ) S ->
  has_count S (fun x => new x <> old x) n k -> Pr D (fun x => old x <> label x) <= Q2R base ->
  Pr D (fun x => new x <> label x) <= Q2R total.
Proof.
  intros [checked [trivial | added]%orb_prop]%andb_prop good count ?; [now apply one_bounds|].
  apply QArith_base.Qle_bool_iff, Qreals.Qle_Rle in added. rewrite Qreals.Q2R_plus in added.
  pose proof (binomial_line _ _ _ _ _ _ _ checked good count).
  pose proof (disagreement _ _ D label old new). lra.
Qed.

Definition check_follows m n total (δ δ' whole : rational) :=
  (0 <=? m)%Z && (0 <? n)%Z && (total =? m + n)%Z && (0 <? numerator δ')%Z &&
  QArith_base.Qle_bool (QArith_base.Qplus δ δ') whole.

Lemma carry_over_valid {X} (D : distribution X) good (differ :
  list X -> X -> Prop) m n total δ δ' whole :
  check_follows m n total δ δ' whole = true -> with_confidence D (Z.to_nat m) (Q2R δ) good ->
  with_confidence D (Z.to_nat total) (Q2R whole)
    (followed_by m good (fun S => binomial (differ S) D (Q2R δ'))).
Proof.
  intros [? added%QArith_base.Qle_bool_iff%Qreals.Qle_Rle]%andb_prop early.
  rewrite Qreals.Q2R_plus in added.
  replace (Z.to_nat total) with (Z.to_nat m + Z.to_nat n)%nat by lia.
  eapply confidence_weaken;
    [apply followed_by_valid; [exact early|] | exact added | intros S _ all; exact all].
  intros S. apply binomial_valid; [|apply rational_pos]; lia.
Qed.
