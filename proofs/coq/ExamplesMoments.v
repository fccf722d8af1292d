(** * The hypotheses of StatementsMoments.v can be met *)

From Coq Require Import QArith.
From Certified Require Import Moments Examples TheoremsMoments.
Open Scope R_scope.

Example losses h : is_loss coin (loss h).
Proof. apply setting. Qed.

Example chernoff_applies : is_valid (chernoff (loss true)) coin.
Proof. apply chernoff_bound, losses. Qed.

Example chernoff_can_fail : ~ chernoff (loss true) coin 1 [true].
Proof.
  intros bound. specialize (bound (/ 8)). revert bound. cbv [mean size loss margin kl]. simpl.
  cbv [average]. simpl. rewrite Rinv_1, ln_1. replace ((_ + 0) / 1) with 0 by lra.
  pose proof (ln_increasing 1 ((1 - 0) / (1 - / 8))) as rises. rewrite ln_1 in rises. lra.
Qed.

Example gibbs_applies : is_valid (gibbs loss even) coin.
Proof. apply gibbs_bound; [apply losses | apply even_prior]. Qed.

(** Some sample meets every hypothesis of a certificate of [tandem]. *)
Example tandem_certificate_applies : true_error coin margin even (Q2R 0) <= Q2R 0.8.
Proof.
  destruct (some_sample_is_good _ _ _ _
    (moment_bound _ _ coin 2%nat margin even two_voters even_prior
    100%nat (Q2R 0.05) ltac:(lia) ltac:(lra))) as (S & rows & good); [lra|].
  apply (moment_line coin 2 margin even even S 100 0.05 0 [(1%Z, 1 # 2);
    (1%Z, 1 # 2)] [(8192, 100)%Z]);
    [now vm_compute | exact good | apply two_voters | apply even_posterior | |].
  - repeat constructor; simpl; lra.
  - exists (repeat 8192%Z (length S)). split; [|now rewrite rows]. clear.
    induction S as [|[]]; constructor; auto; cbv [vote average margin]; simpl; lra.
Qed.
