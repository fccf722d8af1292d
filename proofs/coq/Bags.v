(** * The out-of-bag theorem

    Given the rows that a tuple of voters drew, its loss is fixed, and the other rows are a fresh
    sample. So its moment is at most ξ(n), and the PAC-Bayes argument goes through. *)

From Certified Require Export StatementsBags Discrete Sharp FreshRows.

(** ** The rows that were left out are a fresh sample *)

Lemma kept_length {X Y} (S : list X) : forall (S' : list Y) keep, length S = length S' ->
  length (kept keep S) = length (kept keep S').
Proof.
  induction S as [|x S IH]; intros [|y S'] keep [=]; [easy|]. cbn [kept].
  rewrite !app_length, (IH S') by easy. now destruct (keep 0%nat).
Qed.

Definition count_kept keep m := length (kept keep (repeat tt m)).

Lemma left_out_is_fresh {X} (D : distribution X) c a : is_discrete D ->
  forall m keep (G : list X -> list X -> R), (forall S T, 0 <= G S T <= c) ->
  (forall S S', (forall i, keep i = false -> nth_error S i = nth_error S' i) -> G S = G S') ->
  (forall S, E_sample D (count_kept keep m) (G S) <= a) ->
  E_sample D m (fun S => G S (kept keep S)) <= a.
Proof.
  intros discrete. destruct (some_row D) as [x0].
  induction m as [|m IH]; intros keep G range blind fresh; [apply fresh|].
  assert (rest : forall x S S', (forall i, keep (1 + i)%nat = false ->
  nth_error S i = nth_error S' i)
    -> G (x :: S) = G (x :: S')) by (intros; apply blind; intros [|i]; simpl; auto).
  unfold count_kept in fresh. cbn [E_sample repeat kept] in *.
  destruct (keep 0%nat) eqn:first; cbn [app length E_sample] in *.
  - rewrite (exchange D discrete m c) by auto.
    rewrite (E_sample_ext D m _ (fun S =>
      E D (fun x => G (x0 :: S) (x :: kept (fun i => keep (1 + i)%nat) S)))).
    + apply (IH _ (fun S T => E D (fun x => G (x0 :: S) (x :: T)))).
      * intros. now apply E_range.
      * intros S S' same. now rewrite (rest x0 S S').
      * intros S. rewrite <- (exchange D discrete _ c) by auto. apply fresh.
    + intros S _. apply E_ext. intros x. rewrite (blind (x :: S) (x0 :: S)); [easy|].
      intros [|i]; [congruence | easy].
  - apply (E_range D a). intros x. split; [now apply (E_sample_range D m c)|].
    apply (IH _ (fun S => G (x :: S))); auto.
Qed.

Lemma average_product {H} (Q : weighted H) f N : average (power Q N) (product f) = average Q f ^ N.
Proof.
  induction N as [|N IH]; [now rewrite average_power_0|]. rewrite average_power_S.
  cbn [pow product].
  rewrite <- IH, Rmult_comm, <- average_scale. apply average_ext. intros.
  rewrite average_scale. apply Rmult_comm.
Qed.

Section Bags.
  Context {X H} (D : distribution X) (drew : H -> nat -> bool) (margin : list X -> H -> X -> R).
  Hypotheses (discrete : is_discrete D) (bagged : are_bagged D drew margin).
  Let left g i := forallb (fun h => negb (drew h i)) g.
  Let loss S g x := product (fun h => (1 - margin S h x) / 2) g.

  Lemma joint_loss_is_loss S g : is_loss D (loss S g).
  Proof.
    unfold loss. induction g as [|h g [? range]]; simpl.
    { split; [apply measurable_const | intros; lra]. }
    destruct (proj1 bagged S h) as [meas own]. split.
    - apply measurable_mul; [|easy].
      eapply measurable_ext, (measurable_affine D (/ 2) (- / 2) _ meas). intros. simpl. lra.
    - intros x. specialize (own x). specialize (range x). nra.
  Qed.

  Lemma joint_loss_is_blind S S' g :
    (forall i, left g i = false -> nth_error S i = nth_error S' i) -> loss S g = loss S' g.
  Proof.
    unfold loss, left. intros same. extensionality x.
    induction g as [|h g IH]; simpl in *; [easy|]. rewrite (proj2 bagged h S S'), IH; [easy|..];
      intros i drawn; apply same; rewrite drawn; auto using Bool.andb_false_r.
  Qed.

  (** Where the vote errs, the weight on wrong voters is at least (1 - η)/2. *)
  Lemma error_le_joint_risk {P Q : weighted H} S order η : is_posterior P Q -> -1 <= η <= 1 ->
    true_error D (margin S) Q η * ((1 - η) / 2) ^ order <= risk D (loss S) (power Q order).
  Proof.
    intros posterior ?. unfold risk, true_error. rewrite E_average, Rmult_comm, <- E_scale.
    apply (E_le D 1). intros x. unfold loss. rewrite (average_product Q).
    rewrite (average_ext Q _ (fun h => / 2 + - / 2 * margin S h x)) by (intros; lra).
    rewrite average_add, (average_const Q posterior), average_scale. fold (vote (margin S) Q x).
    pose proof (vote_range D _ (proj1 bagged S) posterior x). set (w := / 2 + _).
    assert (0 <= w <= 1) as range by (unfold w; lra).
    pose proof (pow_incr _ _ order range) as top. rewrite pow1 in top.
    pose proof (pow_le w order). pose proof (pow_le ((1 - η) / 2) order).
    pose proof (pow_incr ((1 - η) / 2) w order). unfold w in *. by_cases; lra.
  Qed.

  Lemma joint_moment_small (Π : weighted (list H)) n m δ : is_prior Π -> (0 < n)%nat -> 0 < δ ->
    (forall g, In g (support Π) -> n <= count_kept (left g) m)%nat ->
    with_confidence D m δ (fun S => forall t, average Π (fun g =>
      exp (INR n * tilt t (mean (left_by drew g S) (loss S g)) (E D (loss S g)))) <= ξ n / δ).
  Proof.
    intros prior rows ? enough. pose proof (ξ_ge_1 n rows). pose proof prior as (_ & nonneg & _).
    assert (0 < ξ n / δ) by positive. set (cap g := (ξ n / δ + 1) / Π g).
    assert (forall g, 0 <= cap g).
    { intros g. unfold cap. destruct (nonneg g) as [|<-]; [positive|].
      unfold Rdiv. rewrite Rinv_0. lra. }
    set (G g S := capped D n (count_kept (left g) m) (cap g) (loss S g)).
    assert (range : forall g S T, 0 <= G g S T <= cap g)
      by (intros; apply capped_range; auto using joint_loss_is_loss).
    eapply confidence_imp.
    - apply (markov D (fun S => average Π (fun g => G g S (left_by drew g S))) (ξ n) δ); try lra.
      + apply bounded_average; [easy|]. intros g. now exists (cap g).
      + rewrite E_sample_average. eapply Rle_trans; [|apply (prior_average_const Π prior); lra].
        apply prior_average_le; [easy|]. intros g listed.
        apply (left_out_is_fresh D (cap g) _ discrete m (left g) (G g)); [easy|..].
        * intros S S' same. unfold G. now rewrite (joint_loss_is_blind S S').
        * intros S. apply capped_mean; auto using joint_loss_is_loss.
    - intros S _ small t. eapply Rle_trans, small. apply sum_le. intros g listed.
      destruct (nonneg g) as [|<-]; [|lra]. apply Rmult_le_compat_l; [lra|].
      apply capped_dominates. fold (G g S). apply (Rmult_lt_reg_l (Π g)); [easy|].
      replace (Π g * cap g) with (ξ n / δ + 1) by (unfold cap; field; lra).
      enough (Π g * G g S (left_by drew g S) <= ξ n / δ) by lra. eapply Rle_trans, small.
      apply (term_le_sum _ (fun g => Π g * G g S (left_by drew g S))); [easy|].
      intros. apply Rmult_le_pos; [easy | apply range].
  Qed.

  Lemma bag_loss_range {P Q : weighted H} order S : is_posterior P Q ->
    0 <= bag_loss drew margin Q order S <= 1.
  Proof.
    intros posterior. apply (average_range _ (power_posterior posterior order)). intros g.
    apply mean_range, joint_loss_is_loss.
  Qed.

  Theorem out_of_bag : out_of_bag_statement D drew margin.
  Proof.
    intros P order n m δ _ _ prior%(power_prior P order) rows ?.
    destruct (classic (forall g, In g (tuples (support P) order) -> n <= count_kept (left g) m)%nat)
      as [enough | few].
    2: { apply confidence_sure; [lra|]. intros S <- leaves. destruct few. intros g listed.
         unfold count_kept. rewrite (kept_length _ S) by apply repeat_length. now apply leaves. }
    apply (confidence_imp _ _ _ _ (joint_moment_small _ n m δ prior rows ltac:(easy) enough)).
    intros S _ small _ Q η posterior ?. pose proof (power_posterior posterior order) as tuples.
    pose proof (bag_loss_range order S posterior).
    assert (risks : forall g, 0 <= E D (loss S g) <= 1)
      by (intros; apply E_range, joint_loss_is_loss).
    eapply kl_upper_monotone; [|now apply (error_le_joint_risk S order η posterior)|
      split; [|apply Rle_refl]; easy | apply Rle_refl].
    apply kl_upper_inverts, kl_as_supremum; [easy | easy | now apply (average_range _ tuples)|].
    intros t. eapply Rle_trans; [now apply (tilt_convex _ _ t _ _ tuples)|].
    apply le_div; [positive|]. rewrite Rmult_comm, <- average_scale.
    eapply Rle_trans; [now apply (change_of_measure (power P order))|].
    rewrite (product_divergence posterior).
    apply Rplus_le_compat_l, ln_le; [now apply (prior_moment_pos _ _ prior tuples) | apply small].
  Qed.
End Bags.
