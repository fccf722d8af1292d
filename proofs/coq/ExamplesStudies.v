(** * The hypotheses of StatementsStudies.v can be met, and a goal can be missed *)

From Coq Require Import QArith.
From Certified Require Import StudyChecker Examples TheoremsStudies.
Open Scope R_scope.

Definition quarter : StatementsStudies.loss bool.
Proof. refine {| exactly _ := / 4; steps _ _ := 5000%Z |}; unfold ε; intros; lra. Defined.

Definition site := "a"%string.
Definition sample_claim groups v : claim bool := {|
  groups := groups; parts := Listed [site]; counts _ _ _ := True; value_of _ _ := v;
  metric := Mean; low := 0; width := 1; gap := false; sides := [Upper]; goals := [(Upper, 0.4%Q)];
  share := 1 |}.
Definition plain := sample_claim (Listed [site]) (Hit (eq true)).
Definition searching := sample_claim (Found (fun _ => Some site)) (Loss quarter).

Example proper groups v : is_proper (sample_claim groups v).
Proof. now apply check_proper_sound. Qed.

Example all_goals_applies :
  with_confidence coin 100 (/ 20) (all_goals coin [site] [plain] [[searching]] (/ 20)).
Proof.
  apply all_goals_valid; [lra | |constructor; [exists (search_of searching)|constructor]];
    (constructor; [split; [apply proper | reflexivity] | constructor]).
Qed.

(** The coin shows heads half of the time, which is above 0.4. *)
Example goal_can_be_missed : ~ is_met coin [site] plain [].
Proof.
  intros met. specialize (met Upper 0.4%Q site (or_introl eq_refl) (or_introl eq_refl)). revert met.
  cbv [is_true_of true_metric scaled true_mean mean_given Pr counted]. simpl.
  cbv [average mean size]. simpl. by_truth; by_cases; intuition (easy || lra).
Qed.

(** Some sample meets every hypothesis of a certificate, whose group is found in the rows. *)
Example study_certificate_applies :
  exists S, length S = 100%nat /\ is_true_of coin [site] searching S Upper site (Q2R 0.37).
Proof.
  assert (likely : with_confidence coin 100 (Q2R 0.05)
    (all_bounds coin [site] [searching] (Q2R 0.05)))
    by (apply all_bounds_valid; [lra | constructor; [apply proper | constructor] | simpl; lra]).
  apply some_sample_is_good in likely as (S & rows & good); [|lra]. exists S. split; [easy|].
  pose (only := Finding Upper [Line site site Upper 100 500000 0.37] [(site, 0.37%Q)]).
  assert (true_results : all_results_are_true coin [site] [searching] S
    [Report [site] [site] [only]]).
  { apply (all_bounds_line _ _ _ _ 0.05); [now vm_compute | exact good|].
  constructor; [|constructor].
    split; [|split; [easy|]].
    - destruct S; [easy|]. cbn. by_truth; tauto.
    - intros f l [<-|[]] [<-|[]]. cbv zeta. replace (among _ S) with S.
      + cbn [searching sample_claim value_of steps quarter]. rewrite sum_const. unfold size.
        rewrite rows, INR_IZR_INZ. simpl. lra.
      + clear. induction S as [|x S IH]; [easy|]. rewrite among_cons, <- IH.
        by_truth; [easy | now cbv [counted] in *; simpl in *; tauto]. }
  inversion_clear true_results as [|? ? ? ? each]. apply (each only); now left.
Qed.
