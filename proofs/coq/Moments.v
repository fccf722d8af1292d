(** * The Gibbs risk, [first-order] and [tandem], with their checkers *)

From Coq Require Import Bool ZifyBool.
From Certified Require Export Lines StatementsMoments.

Lemma gibbs_valid {X H} (D : distribution X) (loss : H -> X -> R) P :
  (forall h, is_loss D (loss h)) -> is_prior P -> is_valid (gibbs loss P) D.
Proof.
  intros losses prior m δ ? ?. assert (setting : gibbs_setting D P loss m δ) by easy.
  apply (confidence_imp _ _ _ _ (pac_bayes_kl D P loss m δ setting setting)).
  intros S <- all Q posterior. apply kl_upper_inverts; [|now apply all].
  now apply (sample_risk_range D P loss _ δ setting).
Qed.

Lemma average_product {H} (Q : weighted H) f n : average (power Q n) (product f) = average Q f ^ n.
Proof.
  induction n as [|n IH]; [cbv [average]; simpl; ring|]. cbn [pow]. rewrite <- IH.
  unfold average. cbn [power support weight tuples].
  rewrite sum_flat_map, Rmult_comm, <- sum_scale. apply sum_ext. intros h _.
  rewrite sum_map, Rmult_comm, <- sum_scale. apply sum_ext. intros. simpl. ring.
Qed.

Lemma moment_valid {X H} (D : distribution X) order (margin : H -> X -> R) P :
  are_voters D margin -> is_prior P -> is_valid (moment order margin P) D.
Proof.
  intros voters prior m δ rows pos.
  pose (loss g x := product (fun h => / 2 + - / 2 * margin h x) g).
  assert (losses : forall g, is_loss D (loss g)).
  { unfold loss. induction g as [|h g [? IH]]; simpl; split.
    - apply measurable_const.
    - intros. lra.
    - apply measurable_mul; [apply measurable_affine, voters | easy].
    - intros x. specialize (IH x). pose proof (proj2 (voters h) x). nra. }
  apply (confidence_imp _ _ _ _
    (gibbs_valid D loss _ losses (power_prior P order prior) m δ rows pos)).
  intros S _ all Q η posterior ?. specialize (all _ (power_posterior posterior order)).
  pose proof (vote_range D margin voters posterior) as range.
  assert (drawn : forall x,
    average (power Q order) (fun g => loss g x) = ((1 - vote margin Q x) / 2) ^ order).
  { intros. unfold loss, vote. rewrite average_product. f_equal.
    rewrite average_add, (average_const Q posterior), average_scale. lra. }
  assert (bounded : forall x, 0 <= ((1 - vote margin Q x) / 2) ^ order <= 1).
  { intros x. specialize (range x). rewrite <- (pow1 order) at 3.
    split; [apply pow_le | apply pow_incr]; lra. }
  unfold risk, sample_risk in all.
  rewrite E_average, average_mean, (functional_extensionality _ _ drawn) in all.
  rewrite (product_divergence posterior) in all.
  apply (kl_upper_monotone _ _ _ _ _ _ all); [|split; [now apply mean_range | lra] | lra].
  unfold true_error. rewrite Rmult_comm, <- E_scale. apply (E_le D 1). intros x.
  specialize (bounded x). by_cases; [|lra].
  pose proof (pow_incr ((1 - η) / 2) ((1 - vote margin Q x) / 2) order).
  pose proof (pow_le ((1 - η) / 2) order). lra.
Qed.

(** ** Checkers *)

Definition budget_I m δ (divergence : I.type) :=
  ((divergence + ln_I (ξ_I m / fraction δ)) / int m)%I.

Lemma budget_encloses {X} (S : list X) m δ divergence_I divergence :
  (0 < m)%Z -> size S = IZR m -> encloses divergence_I divergence ->
  encloses (budget_I m δ divergence_I) ((divergence + ln (ξ (length S) / Q2R δ)) / size S).
Proof.
  intros ? rows ?. replace (length S) with (Z.to_nat m)
    by (apply INR_eq; now rewrite INR_to_nat by lia).
  rewrite rows. unfold budget_I. enclose. now apply ξ_encloses.
Qed.

Lemma divergence_encloses {H} (P Q : weighted H) voters n :
  has_weights P Q voters -> voters_valid voters = true ->
  encloses (cost_I voters (Z.of_nat n) Product) (INR n * KL Q P).
Proof.
  intros weights valid. rewrite <- (Nat2Z.id n) at 2.
  apply (cost_encloses voters _ P Q weights valid ltac:(apply Nat2Z.is_nonneg) Product). now left.
Qed.

Definition check_gibbs m δ voters (loss B : rational) :=
  (0 <? m)%Z && voters_valid voters && is_probability loss &&
  if is_one B then true
  else check_kl_upper (fraction loss) (budget_I m δ (cost_I voters 1 Product)) (fraction B).

Lemma one_is_one q : is_one q = true -> Q2R q = 1.
Proof. unfold Q2R. intros ->%Z.eqb_eq. now apply Rinv_r, not_0_IZR. Qed.

Lemma gibbs_line {X H} (D : distribution X) (loss : H -> X -> R) P Q S m δ voters q B :
  check_gibbs m δ voters q B = true -> gibbs loss P D (Q2R δ) S ->
  (forall h, is_loss D (loss h)) -> is_posterior P Q -> has_weights P Q voters ->
  size S = IZR m -> sample_risk loss Q S <= Q2R q -> risk D loss Q <= Q2R B.
Proof.
  unfold check_gibbs. rewrite !andb_true_iff, Z.ltb_lt.
  intros [[[? valid] ?%probability_range] checked] good losses posterior weights rows small.
  destruct (is_one B) eqn:trivial.
  { rewrite (one_is_one _ trivial). apply (average_range Q posterior 0). intros.
  apply E_range, losses. }
  eapply (check_kl_upper_sound _ _ _ _ _ _ _ checked); clear checked; enclose; [|lra|].
  - apply (budget_encloses S);
      [assumption.. | exact (divergence_encloses P Q voters 1 weights valid)].
  - apply (kl_upper_monotone _ _ _ _ _ _ (good Q posterior)); [lra | split; [|easy] | simpl; lra].
    apply (average_range Q posterior 0 1). intros. apply mean_range, losses.
Qed.

Definition check_moment order m δ η voters histogram (B : rational) :=
  let n := Z.of_nat order in
  (0 <? m)%Z && is_probability η && voters_valid voters && histogram_valid m histogram &&
  if is_one B then true
  else check_kl_upper
    (sum_I histogram (fun bc => int (snd bc) * ((int 1 - int (fst bc) / int 16384) / int 2) ^ n)
     / int m)%I
    (budget_I m δ (cost_I voters n Product)) (fraction B * ((int 1 - fraction η) / int 2) ^ n)%I.

Lemma falling_histogram {X} (S : list X) t histogram (f : R -> R) :
  has_histogram S t histogram -> (forall bc, In bc histogram -> 0 <= snd bc)%Z ->
  (forall x b, b <= t x -> f (t x) <= f b) ->
  ∑ x ∈ S, f (t x) <= ∑ bc ∈ histogram, IZR (snd bc) * f (IZR (fst bc) / 16384).
Proof.
  intros (bins & below & order) counts falls.
  rewrite <- (sum_bins _ (fun b => f (IZR b / 16384))), <- (sum_permutation _ _ _ order) by easy.
  clear order. induction below; simpl; [lra | apply Rplus_le_compat; auto].
Qed.

Lemma moment_line {X H} (D : distribution X) order (margin :
  H -> X -> R) P Q S m δ η voters histogram B :
  check_moment order m δ η voters histogram B = true -> moment order margin P D (Q2R δ) S ->
  are_voters D margin -> is_posterior P Q -> has_weights P Q voters ->
  has_histogram S (vote margin Q) histogram -> true_error D margin Q (Q2R η) <= Q2R B.
Proof.
  unfold check_moment. rewrite !andb_true_iff, Z.ltb_lt.
  intros [[[[rows slack%probability_range] valid] counts] checked] good real posterior weights
    filled.
  pose proof (divergence_encloses P Q voters order weights valid).
  destruct (is_one B) eqn:trivial; [now apply one_bounds|].
  destruct (histogram_valid_sound _ _ _ _ counts filled) as [bins size_S].
  pose proof (vote_range D margin real posterior) as range.
  specialize (good Q (Q2R η) posterior (proj2 slack)).
  assert (0 <= ((1 - Q2R η) / 2) ^ order) as scale_nonneg by positive.
  enough (true_error D margin Q (Q2R η) * ((1 - Q2R η) / 2) ^ order
          <= Q2R B * ((1 - Q2R η) / 2) ^ order /\ 0 < Q2R B * ((1 - Q2R η) / 2) ^ order)
            as [small pos].
  { destruct scale_nonneg as [|zero]; [nra | rewrite <- zero in pos; lra]. }
  pose (w t := ((1 - t) / 2) ^ order).
  assert (0 <= mean S (fun x => w (vote margin Q x))
          <= (∑ bc ∈ histogram, IZR (snd bc) * w (IZR (fst bc) / 16384)) / IZR m) as rounding.
  { apply IZR_lt in rows. unfold mean. rewrite size_S. split.
    - apply div_nonneg; [apply sum_nonneg | easy]. intros x _. specialize (range x). apply pow_le.
      lra.
    - apply Rmult_le_compat_r; [left; positive | apply falling_histogram; [easy | apply bins|]].
      intros x b ?. specialize (range x). apply pow_incr. lra. }
  assert (power : forall i x, encloses i x -> encloses (i ^ Z.of_nat order)%I (x ^ order)).
  { intros. rewrite <- (Nat2Z.id order) at 2. apply pow_encloses; [easy | apply Nat2Z.is_nonneg]. }
  eapply (check_kl_upper_sound _ _ _ _ _ _ _ checked); clear checked;
    [| eapply (budget_encloses S);
      eassumption | | exact (Rle_trans _ _ _ (proj1 rounding) (proj2 rounding)) |].
  - apply div_encloses; [|enclose]. apply (sum_encloses eq).
    + clear. induction histogram; auto.
    + intros bc _ _ <-. apply mul_encloses; [|apply power]; enclose.
  - apply mul_encloses; [|apply power]; enclose.
  - apply (kl_upper_monotone _ _ _ _ _ _ good); auto using Rle_refl.
Qed.
