(** * Chernoff's bound for a loss in [0, 1] *)

From Coq Require Import Ranalysis5.
From Coquelicot Require Import Hierarchy Continuity Derive AutoDerive.
From Certified Require Export Ledger PacBayes StatementsMoments.

Lemma kl_same p : 0 < p < 1 -> kl p p = 0.
Proof. intros. unfold kl, Rdiv. rewrite !Rinv_r, ln_1; lra. Qed.

(** One exponent serves every sample mean that is too far below p. *)
Lemma one_tilt p c q0 : 0 < c -> 0 <= q0 < p -> p < 1 -> c < kl q0 p ->
  exists t, t < 0 /\ forall q, 0 <= q < p -> c < kl q p -> c < tilt t q p.
Proof.
  intros ? ? ? far. assert (exists q1, 0 < q1 < p /\ c < kl q1 p) as (q1 & ? & ?).
  { destruct (Req_dec q0 0) as [->|]; [|exists q0; split; [lra | easy]].
    destruct (not_all_ex_not _ (fun t => tilt t 0 p <= c)) as [t large%Rnot_le_lt].
    { intros all%kl_0_as_supremum; lra. }
    pose proof (Rabs_pos t). pose proof (Rle_abs (- t)) as size_t. rewrite Rabs_Ropp in size_t.
    pose (step := (tilt t 0 p - c) / (Rabs t + 1)).
    assert (0 < step) by (apply Rdiv_lt_0_compat; lra).
    assert (step * (Rabs t + 1) = tilt t 0 p - c) by (unfold step; field; lra).
    exists (Rmin (p / 2) step). pose proof (Rmin_l (p / 2) step). pose proof (Rmin_r (p / 2) step).
    assert (0 < Rmin (p / 2) step) by (apply Rmin_pos; lra). split; [lra|].
    eapply Rlt_le_trans; [|apply (tilt_le_kl t); lra]. unfold tilt in *. nra. }
  destruct (IVT_interv (fun q => c - kl q p) q1 p) as (edge & between & root);
    rewrite ?kl_same; try lra.
  { intros q ?. apply continuity_pt_filterlim, (ex_derive_continuous (fun q => c - kl q p)).
    unfold kl. auto_derive. repeat split; apply Rdiv_lt_0_compat; lra. }
  assert (edge <> p) by (intros ->; rewrite kl_same in root; lra).
  pose proof (tilt_attains_kl edge p ltac:(lra) ltac:(lra)) as attained.
  set (t := ln (edge / p) - _) in *. assert (t < 0).
  { unfold t. rewrite !ln_div by lra. pose proof (ln_increasing edge p).
    pose proof (ln_increasing (1 - p) (1 - edge)). lra. }
  exists t. split; [easy|]. intros q ? ?. pose proof (kl_decreasing edge q p).
  assert (q < edge) by lra. unfold tilt in *. nra.
Qed.

Lemma almost_surely {X} (D : distribution X) (A : X -> Prop) m :
  Pr D (fun x => ~ A x) = 0 -> with_confidence D m 0 (Forall A).
Proof.
  intros null. unfold with_confidence. induction m as [|m IH]; simpl.
  { pose proof (Forall_nil A). by_cases; tauto || lra. }
  eapply Rle_trans; [|right; exact null]. apply (E_le D 1). intros x.
  set (chance := E_sample D m _).
  assert (0 <= chance <= 1) by (apply E_sample_range; intros; apply indicator_range).
  by_cases; [lra|]. enough (chance <= 0) by lra.
  apply (confidence_imp D 0 (Forall A)); [easy|]. intros. constructor; tauto.
Qed.

Lemma chernoff_bound {X} (D : distribution X) f : (forall x, 0 <= f x <= 1) ->
  (E D f = 1 -> Pr D (fun x => f x <> 1) = 0) -> is_valid (chernoff f) D.
Proof.
  intros range null m δ rows%lt_0_INR ?. pose proof (E_range D 1 f range) as p_range.
  destruct (Rle_lt_dec 1 δ).
  { apply Rle_trans with 1; [apply E_sample_range; intros; apply indicator_range | easy]. }
  destruct (Req_dec (E D f) 1) as [sure%null | ?].
  { apply (confidence_weaken D 0 δ _ _ (almost_surely D _ m sure)); [lra|].
    intros S <- ones b between. rewrite Forall_forall in ones. unfold mean in between.
    rewrite (sum_ext _ _ _ ones), sum_const, Rmult_1_r in between.
    unfold Rdiv, size in between. rewrite Rinv_r in between; lra. }
  set (p := E D f) in *. pose (c := ln (/ δ) / INR m).
  assert (0 < c) by (pose proof (ln_le_tangent δ); unfold c; rewrite ln_Rinv by easy; positive).
  pose (far q := 0 <= q < p /\ c < kl q p).
  apply (confidence_imp D δ (fun S => ~ far (mean S f))).
  2: { intros S <- near b ? large. fold p. apply Rnot_lt_le. intros ?. apply near.
       pose proof (mean_range S f range). pose proof (kl_increasing (mean S f) b p).
       change (c <= kl (mean S f) b) in large. split; lra. }
  destruct (classic (exists q, far q)) as [(q0 & ? & ?) | none];
    [|apply confidence_sure; [lra | eauto]].
  destruct (one_tilt p c q0) as (t & ? & tilted); try lra. pose proof (mgf_pos t p p_range).
  eapply confidence_imp.
  - apply (markov D (fun S => rounded f S (fun k => exp (0 + t * INR k))) (mgf t p ^ m) δ);
      [|positive | easy |].
    + exists 1. intros S _. apply rounded_range; [easy|]. intros k _. split; [positive|].
      rewrite <- exp_0. apply exp_le. pose proof (pos_INR k). nra.
    + rewrite E_sample_rounded, (E_binomial_ext _ _ _ (fun k => exp (t * INR k))), E_binomial_exp;
        [now right | intros; now rewrite Rplus_0_l].
  - intros S <- small [inside large%tilted]; [|easy].
    pose proof (ln_le _ _ (exp_pos _) (Rle_trans _ _ _ (rounded_exp f range t S 0) small)) as bound.
    rewrite ln_div, ln_exp, ln_pow in bound by positive.
    apply (Rmult_lt_compat_r _ _ _ rows) in large. revert large. unfold c, tilt, mean, size.
    rewrite ln_Rinv by easy. intros large. field_simplify in large; lra.
Qed.

Theorem chernoff_valid : chernoff_statement.
Proof.
  intros X D f loss. apply chernoff_bound; [apply loss|]. intros one.
  destruct (loss_complement D f loss) as [meas range].
  rewrite <- (E_null _ D _ meas range) by (rewrite E_sub, E_const; change (1 - E D f = 0); lra).
  apply E_ext. intros. by_cases; lra.
Qed.
