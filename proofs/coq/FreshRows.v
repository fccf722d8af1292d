(** * The moment of order n, on n or more fresh rows *)

From Certified Require Export PacBayes.

(** ** More than n rows can only lower the moment of order n *)

Definition is_convex (φ : R -> R) := forall a b w, 0 <= a <= 1 -> 0 <= b <= 1 -> 0 <= w <= 1 ->
  φ (w * a + (1 - w) * b) <= w * φ a + (1 - w) * φ b.

Lemma share_of i k : (i <= k)%nat -> (0 < k)%nat -> 0 <= INR i / INR k <= 1.
Proof. intros ?%le_INR ?%lt_0_INR. split; [positive | apply div_le; lra]. Qed.

(** The mean of k + 1 coins is the average of their means with one left out. *)
Lemma one_more_coin φ p k : is_convex φ -> 0 <= p <= 1 -> (0 < k)%nat ->
  E_binomial (S k) p (fun i => φ (INR i / INR (S k)))
  <= E_binomial k p (fun i => φ (INR i / INR k)).
Proof.
  intros convex ? coins. pose proof (lt_0_INR _ coins). set (ψ i := φ (INR i / INR k)).
  apply Rle_trans with (E_binomial (S k) p (fun i =>
    INR i / INR (S k) * ψ (pred i) + (1 - INR i / INR (S k)) * ψ i)).
  - apply sum_le. intros i ?%in_seq. apply Rmult_le_compat_l; [now apply binomial_mass_nonneg|].
    unfold ψ. destruct i as [|i]; [simpl (INR 0); unfold Rdiv; rewrite !Rmult_0_l; lra|].
    cbn [pred].
    destruct (Nat.eq_dec i k) as [->|].
    { unfold Rdiv. rewrite !Rinv_r by (rewrite ?S_INR; lra). lra. }
    eapply Rle_trans, convex; [|apply share_of; lia..]. right. f_equal. rewrite !S_INR. field. lra.
  - right. rewrite !E_binomial_pascal. set (term i l := p ^ i * (1 - p) ^ l).
    rewrite (pascal_sum_linear _ (/ INR (S k)) (/ INR (S k))
      (fun i l => INR i * (term i l * ψ (pred i))) (fun i l => INR l * (term i l * ψ i))).
    + rewrite absorb_left, absorb_right, <- !Rmult_assoc, Rinv_l by (rewrite S_INR; lra).
      symmetry. apply pascal_sum_linear. intros. unfold term. simpl. ring.
    + intros i l total. assert (INR l = INR (S k) - INR i) as ->
        by (rewrite <- total, plus_INR; ring).
      unfold term. rewrite S_INR. field. lra.
Qed.

Lemma exp_convex a b w : 0 <= w <= 1 -> exp (w * a + (1 - w) * b) <= w * exp a + (1 - w) * exp b.
Proof.
  intros. set (u := w * a + _).
  assert (tangent : forall v, exp u * (1 + (v - u)) <= exp v).
  { intros. replace v with (u + (v - u)) at 2 by ring. rewrite (exp_plus u).
    apply Rmult_le_compat_l; [positive | apply exp_ineq1_le]. }
  pose proof (Rmult_le_compat_l w _ _ ltac:(lra) (tangent a)).
  pose proof (Rmult_le_compat_l (1 - w) _ _ ltac:(lra) (tangent b)). subst u. lra.
Qed.

Lemma exp_kl_convex n p : 0 < n -> 0 < p < 1 -> is_convex (fun q => exp (n * kl q p)).
Proof.
  intros ? ? a b w ? ? ?. set (mixed := w * exp _ + _). set (q := w * a + _).
  assert (each : forall t, exp (n * tilt t q p) <= mixed).
  { intros t. replace (n * _) with (w * (n * tilt t a p) + (1 - w) * (n * tilt t b p))
      by (unfold tilt, q; ring).
    eapply Rle_trans; [now apply exp_convex|].
    apply Rplus_le_compat; (apply Rmult_le_compat_l, exp_le, Rmult_le_compat_l, tilt_le_kl; lra). }
  pose proof (Rlt_le_trans _ _ _ (exp_pos _) (each 0)). rewrite <- (exp_ln mixed) by easy.
  apply exp_le. replace (ln mixed) with (n * (ln mixed / n)) by (field; lra).
  apply Rmult_le_compat_l; [lra|].
  destruct (kl_as_supremum q p (ln mixed / n)) as [[]|[-> ?]]; [unfold q; nra | lra | | easy|].
  - intros t. apply le_div; [easy|]. rewrite Rmult_comm, <- (ln_exp (n * _)).
    apply ln_le; [positive | easy].
  - unfold kl, Rdiv. rewrite !Rinv_r, ln_1; lra.
Qed.

Lemma moment_of_more_rows n k p : (0 < n <= k)%nat -> 0 < p < 1 ->
  E_binomial k p (fun i => exp (INR n * kl (INR i / INR k) p)) <= ξ n.
Proof.
  intros [? more] ?. induction more as [|k ? IH]; [right; now apply exact_moment|].
  eapply Rle_trans, IH. apply (one_more_coin (fun q => exp (INR n * kl q p))); [|lra | lia].
  apply exp_kl_convex; positive.
Qed.

(** ** One loss on k fresh rows

    The moment is capped, as the loss will vary with the rows that were drawn, and Markov's
    inequality needs one bound for them all. *)

Section Fresh.
  Context {X} (D : distribution X) (n k : nat) (cap : R) (f : X -> R).
  Let p := E D f.
  Let moment T :=
    if Rlt_dec 0 (p * (1 - p))
    then rounded f T (fun i => exp (INR n * kl (INR i / INR k) p)) else 1.
  Let dominated W T := forall t, exp (INR n * tilt t (mean T f) p) <= W.

  Definition capped T := cap + ⟦dominated (moment T) T⟧ * (Rmin cap (moment T) - cap).

  Lemma capped_dominates T : capped T < cap -> dominated (capped T) T.
  Proof.
    unfold capped, Rmin. destruct Rle_dec; by_cases; try lra. intros _.
    now replace (cap + _) with (moment T) by ring.
  Qed.

  Hypotheses (loss : is_loss D f) (cap_nonneg : 0 <= cap).

  Lemma moment_nonneg T : 0 <= moment T.
  Proof.
    unfold moment. destruct Rlt_dec; [|lra]. rewrite <- (rounded_const f T 0).
    apply rounded_le; [apply loss | positive].
  Qed.

  Lemma capped_range T : 0 <= capped T <= cap.
  Proof. pose proof (moment_nonneg T). unfold capped, Rmin. destruct Rle_dec; by_cases; lra. Qed.

  Hypothesis rows : (0 < n <= k)%nat.

  Lemma moment_dominates : with_confidence D k 0 (fun T => dominated (moment T) T).
  Proof.
    assert (0 < INR n /\ 0 < INR k) as [? ?] by (split; apply lt_0_INR; lia).
    apply (confidence_imp _ _ _ _ (dominating_dominates D k f ltac:(lia) loss)).
    unfold dominating, moment. fold p. intros T length_T below t. destruct Rlt_dec.
    - assert (linear : forall s,
        INR n * tilt t (s / INR k) p = - INR n * ln (mgf t p) + INR n * t / INR k * s)
        by (intros; unfold tilt; field; lra).
      unfold mean, size. rewrite length_T, linear.
      eapply Rle_trans; [apply rounded_exp, loss | apply rounded_le; [apply loss|]].
      intros i ?. rewrite <- linear.
      apply exp_le, Rmult_le_compat_l, tilt_le_kl; [lra | apply share_of; lia | nra].
    - specialize (below t). pose proof (exp_ineq1_le (INR k * tilt t (mean T f) p)).
      rewrite <- exp_0. apply exp_le. assert (tilt t (mean T f) p <= 0) by nra. nra.
  Qed.

  Lemma capped_mean : E_sample D k capped <= ξ n.
  Proof.
    assert (exists c, forall T, length T = k -> moment T <= c) as [c bounded].
    { unfold moment. destruct Rlt_dec; [|exists 1; intros; lra].
      set (g i := exp _). exists (sum (seq 0 (S k)) g). intros T ?.
      apply rounded_range; [apply loss|]. intros i ?. split; [unfold g; positive|].
      apply term_le_sum; [apply in_seq; lia | unfold g; positive]. }
    apply Rle_trans with (E_sample D k (fun T => moment T + cap * ⟦~ dominated (moment T) T⟧)).
    { apply (E_sample_le D k (c + cap)). intros T ?%bounded. pose proof (moment_nonneg T).
      unfold capped, Rmin. destruct Rle_dec; by_cases; tauto || lra. }
    rewrite E_sample_add, E_sample_scale. pose proof moment_dominates as sure.
    unfold with_confidence in sure. enough (E_sample D k moment <= ξ n) by nra.
    unfold moment. destruct Rlt_dec; [|rewrite E_sample_const; apply ξ_ge_1; lia].
    rewrite E_sample_rounded. apply moment_of_more_rows; [easy | fold p; nra].
  Qed.
End Fresh.
