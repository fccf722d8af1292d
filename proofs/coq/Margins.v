(** * The margin theorems

    For each N and j, PAC-Bayes bounds the risk of "at most j of N drawn voters are right". That
    risk is above the vote's error, and on the sample below the share of small margins, each up to
    a binomial tail. Hoeffding's inequality bounds both tails at j = ⌊N(1/2 + θ/4)⌋. *)

From Certified Require Export StatementsMargins Sharp Occam Ranges.

Lemma binomial_hoeffding N p t g : 0 <= p <= 1 ->
  (forall k, g k <= ⟦INR N * (t * t) / 4 <= t * (INR k - INR N * p)⟧) ->
  E_binomial N p g <= exp (- INR N * (t * t) / 8).
Proof.
  intros range below. set (a := - INR N * (t * p + t * t / 4)).
  apply Rle_trans with (E_binomial N p (fun k => 0 + exp a * exp (t * INR k))).
  { apply E_binomial_le; [easy|]. intros k. eapply Rle_trans; [apply below|]. rewrite <- exp_plus.
    pose proof (exp_ineq1_le (a + t * INR k)). pose proof (exp_pos (a + t * INR k)).
    unfold a in *. by_cases; lra. }
  rewrite E_binomial_affine, E_binomial_exp. fold (mgf t p).
  rewrite <- (exp_ln (mgf t p)), <- exp_scale, <- exp_plus, Rplus_0_l by now apply mgf_pos.
  apply exp_le. pose proof (hoeffding_lemma t p range). pose proof (pos_INR N). unfold a. nra.
Qed.

Lemma halfway_threshold N θ : (0 <= N)%Z -> 0 < θ <= 1 ->
  let n := Z.to_nat N in let e := exp (- INR n * (θ * θ) / 8) in
  exists j, (0 <= j <= N)%Z /\
    F (Z.to_nat j) n ((1 + θ) / 2) <= e /\ 1 - F (Z.to_nat j) n (/ 2) <= e.
Proof.
  intros draws ? n e. assert (n_is : INR n = IZR N)
    by (unfold n; now rewrite INR_IZR_INZ, Z2Nat.id).
  pose proof (pos_INR n). destruct (base_Int_part (INR n * (/ 2 + θ / 4))) as [low high].
  set (j := Int_part _) in *. exists j.
  assert (-1 < j)%Z by (apply lt_IZR; nra). assert (j <= N)%Z by (apply le_IZR; nra).
  assert (j_is : INR (Z.to_nat j) = IZR j) by (rewrite INR_IZR_INZ, Z2Nat.id; lia || easy).
  split; [lia | split].
  - unfold e. replace (θ * θ) with (- θ * - θ) by ring. apply binomial_hoeffding; [lra|].
    intros k. pose proof (le_INR k (Z.to_nat j)) as small. by_cases; try lra.
    specialize (small ltac:(easy)). nra.
  - replace (1 - _) with (1 + -1 * F (Z.to_nat j) n (/ 2)) by ring. unfold F.
    rewrite <- E_binomial_affine. apply binomial_hoeffding; [lra|].
    intros k. pose proof (le_INR (S (Z.to_nat j)) k) as large. rewrite S_INR in large.
    by_cases; try lra. specialize (large ltac:(lia)). nra.
Qed.

Lemma kl_pinsker q p c : 0 <= q <= 1 -> kl_at_most q p c -> p <= q + sqrt (c / 2).
Proof.
  intros ? [[]|[]]; [|pose proof (sqrt_pos (c / 2)); lra].
  apply pinsker; [lra|]. intros t. pose proof (tilt_le_kl t q p). lra.
Qed.

(** ** The price of the witness *)

Section Price.
  Context {X} (D : distribution X) (m : nat) (good : Z -> Z -> R -> list X -> Prop).
  Hypothesis each : forall N j δ, 0 < δ <= 1 -> with_confidence D m δ (good N j δ).

  Lemma share_range δ n : 0 < δ <= 1 -> (1 <= n)%Z -> 0 < δ / IZR n <= 1.
  Proof. intros ? ?%IZR_le. split; [positive | apply div_le; lra]. Qed.

  Lemma all_thresholds N δ : (0 <= N)%Z -> 0 < δ <= 1 ->
    with_confidence D m (IZR (N + 1) * δ) (fun S => forall j, (0 <= j <= N)%Z -> good N j δ S).
  Proof.
    intros. rewrite <- size_up_to, <- sum_const by lia. eapply confidence_imp.
    - apply union_bound. intros j _. now apply (each N j).
    - intros S _ all j ?. apply all, in_up_to. lia.
  Qed.

  Lemma all_witnesses theorem δ : 0 < δ <= 1 -> with_confidence D m δ (fun S => forall N j,
    allowed_draws theorem N -> (0 <= j <= N)%Z -> good N j (δ / IZR (margin_options theorem N)) S).
  Proof.
    intros. unfold allowed_draws. generalize (2 ^ 20)%Z. intros most.
    assert (searched : with_confidence D m δ (fun S => forall N j, (1 <= N <= most)%Z /\ True ->
      (0 <= j <= N)%Z -> good N j (δ / IZR (N * (N + 1) * (N + 1))) S)).
    { eapply confidence_weaken.
      - apply (union_bound D (up_to most)). intros k ?%in_up_to. pose (N := (k + 1)%Z).
        apply (all_thresholds (k + 1) (δ / IZR ((k + 1) * (k + 1 + 1) * (k + 1 + 1)))); [lia|].
        apply share_range; [easy | nia].
      - rewrite (sum_ext _ _ (fun k => δ * / ((IZR k + 1) * (IZR k + 2)))), sum_scale.
        + pose proof (telescoping most). nra.
        + intros k [?%IZR_le _]%in_up_to. rewrite !mult_IZR, !plus_IZR. field. lra.
      - intros S _ all N j ? ?. replace N with (N - 1 + 1)%Z by ring.
        apply all; [apply in_up_to|]; lia. }
    destruct theorem as [| | | |N]; try exact searched. cbn [margin_options].
    destruct (Z_lt_le_dec N 0); [apply confidence_sure; [lra | lia]|].
    eapply confidence_weaken.
    - apply (all_thresholds N (δ / IZR (N + 1))); [easy | apply share_range; [easy | lia]].
    - right. field. apply not_0_IZR. lia.
    - intros S _ all ? j [_ ->]. apply all.
  Qed.
End Price.

(** ** The two tails *)

Section Margins.
  Context {X H} (D : distribution X) (margin : H -> X -> R) (voters : are_voters D margin).

  Section Posterior.
    Context {P Q : weighted H} (posterior : is_posterior P Q) (N j : nat).

    Lemma error_le_risk_and_tail :
      true_error D margin Q 0 - (1 - F j N (/ 2)) <= risk D (tuple_loss margin j) (power Q N).
    Proof.
      pose proof (error_le_risk D margin voters posterior N j 0 ltac:(lra)) as below.
      replace ((1 + 0) / 2) with (/ 2) in below by lra. pose proof (F_range j N (/ 2) ltac:(lra)).
      assert (0 <= true_error D margin Q 0 <= 1) by (apply E_range; intros; apply indicator_range).
      nra.
    Qed.

    Lemma sample_risk_le_share_and_tail θ S : 0 < θ <= 1 -> 0 < size S ->
      sample_risk (tuple_loss margin j) (power Q N) S
      <= mean S (fun x => ⟦vote margin Q x <= θ⟧) + F j N ((1 + θ) / 2).
    Proof.
      intros. unfold sample_risk. rewrite average_mean.
      apply Rle_trans with (mean S (fun x => ⟦vote margin Q x <= θ⟧ + F j N ((1 + θ) / 2))).
      2: { right. unfold mean. rewrite sum_add, sum_const. field. lra. }
      apply mean_le, sum_le. intros x _. rewrite (tuple_loss_mean margin posterior).
      pose proof (vote_range D margin voters posterior x).
      pose proof (F_range j N ((1 + θ) / 2)). pose proof (F_range j N ((1 + vote margin Q x) / 2)).
      pose proof (F_decreasing j N ((1 + θ) / 2) ((1 + vote margin Q x) / 2)). by_cases; lra.
    Qed.

    Lemma tuple_cross_entropy n : 0 < n -> (forall h, In h (support Q) -> / n <= P h) ->
      cross_entropy (power Q N) (power P N) <= INR N * ln n.
    Proof.
      intros ? mass. rewrite <- (average_const Q posterior (ln n)),
        <- (average_power_sum posterior).
      apply (average_le _ (power_posterior posterior N)). intros g [_ drawn]%in_tuples. simpl.
      assert (pos : forall h, In h g -> 0 < P h) by now intros h ?%drawn%posterior.
      rewrite ln_Rinv, ln_product by auto using product_pos.
      enough (-1 * (∑ h ∈ g, ln (P h)) <= ∑ _ ∈ g, ln n) by lra. rewrite <- sum_scale.
      apply sum_le. intros h small%drawn%mass%ln_le; [|positive]. rewrite ln_Rinv in small; lra.
    Qed.
  End Posterior.

  (** What is known of the tuples' risk, for one N and j. *)
  Let tuple_bound theorem P N j δ S := forall Q, is_posterior P Q ->
    let Qn := power Q (Z.to_nat N) in let Pn := power P (Z.to_nat N) in
    let q := sample_risk (tuple_loss margin (Z.to_nat j)) Qn S in
    let p := risk D (tuple_loss margin (Z.to_nat j)) Qn in
    match theorem with
    | Schapire _ => p <= q + sqrt ((cross_entropy Qn Pn + ln (/ δ)) / (2 * size S))
    | _ => kl_at_most q p ((KL Qn Pn + ln (2 * size S / δ)) / (size S - 1))
    end.

  Lemma tuple_bound_likely theorem P m N j δ : is_prior P -> (1 < m)%nat -> 0 < δ <= 1 ->
    with_confidence D m δ (tuple_bound theorem P N j δ).
  Proof.
    intros prior rows [? ?].
    assert (setting : gibbs_setting D (power P (Z.to_nat N)) (tuple_loss margin (Z.to_nat j)) m δ).
    { split; [now apply power_prior|]. split; [auto using tuple_loss_is_loss | split; [lia | easy]].
      }
    destruct theorem;
      [ apply (confidence_imp _ _ _ _ (cross_entropy_bound _ _ _ _ _ setting ltac:(easy)))
      | apply (confidence_imp _ _ _ _ (langford_seeger _ _ _ _ _ setting setting rows)).. ];
      intros S <- bound Q posterior; now apply bound, power_posterior.
  Qed.

  Theorem margin_theorems : margin_theorems_statement D margin.
  Proof.
    intros theorem P m δ _ prior ?. destruct (Rle_lt_dec δ 1).
    2: { apply Rle_trans with 1; [apply E_sample_range; intros; apply indicator_range | lra]. }
    destruct (le_lt_dec m 1) as [few%le_INR | rows].
    { apply confidence_sure; [lra|]. intros S <- Q N j θ _ _ _ _. unfold size. simpl in few. lra. }
    eapply confidence_imp.
    { apply (all_witnesses D m (tuple_bound theorem P)) with (theorem := theorem); [|easy].
      intros. now apply tuple_bound_likely. }
    intros S _ all Q N j θ posterior allowed threshold θ_range ?.
    assert (exists i, (0 <= i <= N)%Z /\ match theorem with
      | AveragingBinomial | AveragingFixed _ => i = j
      | _ => let e := exp (- INR (Z.to_nat N) * (θ * θ) / 8) in
          F (Z.to_nat i) (Z.to_nat N) ((1 + θ) / 2) <= e /\
          1 - F (Z.to_nat i) (Z.to_nat N) (/ 2) <= e end) as (i & within & tails)
      by (destruct theorem; eauto; apply halfway_threshold; lia || easy).
    specialize (all N i allowed within Q posterior). cbv zeta in all, tails.
    pose proof (error_le_risk_and_tail posterior (Z.to_nat N) (Z.to_nat i)).
    pose proof (sample_risk_le_share_and_tail posterior (Z.to_nat N) (Z.to_nat i) θ S θ_range
      ltac:(lra)).
    assert (range : 0 <= sample_risk (tuple_loss margin (Z.to_nat i)) (power Q (Z.to_nat N)) S
    <= 1).
    { apply (average_range _ (power_posterior posterior _)). intros.
      now apply mean_range, (tuple_loss_is_loss D). }
    rewrite (product_divergence posterior) in all. unfold margin_bound.
    destruct theorem as [n| | | |]; try subst i.
    3-5: apply kl_upper_inverts in all; [apply (kl_upper_monotone _ _ _ _ _ _ all)|]; lra.
    - intros mass pos%IZR_lt. pose proof (tuple_cross_entropy posterior (Z.to_nat N) _ pos mass).
      revert all. set (deviation := sqrt _). set (deviation' := sqrt _).
      enough (deviation <= deviation') by lra.
      apply sqrt_le_1_alt, Rmult_le_compat_r; [left; positive | lra].
    - apply kl_pinsker in all; lra.
  Qed.
End Margins.
