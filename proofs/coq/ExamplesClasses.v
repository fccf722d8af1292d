(** * The hypotheses of StatementsClasses.v can be met *)

From Coq Require Import QArith.
From Certified Require Import ClassesChecker Examples ExamplesMargins TheoremsClasses.
Open Scope R_scope.

(** Three classes. Soft voters put 1/2 on the label, so the margin is 0 and each lead is 1/4. *)
Definition side_of (x : bool) := if x then 0%nat else 1%nat.
Definition soft (h x : bool) c := if (c =? side_of x)%nat then / 2 else / 4.

Example soft_voters : are_class_voters coin 3 side_of soft.
Proof.
  repeat split; [intros []; simpl; lia | | intros h []; cbv [soft]; simpl; lra].
  intros. unfold soft. destruct Nat.eqb; lra.
Qed.

Definition margin_covers_classes_applies := margin_covers_classes _ _ _ _ soft_voters.

Example many_classes_certificate_applies : class_error coin 3 side_of soft even (Q2R 0) <= 0.3.
Proof.
  destruct (some_sample_is_good _ _ _ _
    (many_classes _ _ _ _ even 100%nat 0.05 soft_voters even_prior
    ltac:(lia) ltac:(lra))) as (S & rows & good); [lra|].
  apply (classes_line coin 3 side_of soft even even S 100 0.05 0 halves [] [(4096, 200)%Z] 0.3
    (256, 127, Product)%Z);
    [now vm_compute | exact good | apply soft_voters | apply even_posterior
      | apply even_weights|..].
  - unfold size. now rewrite rows, INR_IZR_INZ.
  - exists (seq 0 3), [], S. split; [easy|].
    split; [|split; [exists []; now split | apply one_bin]].
    + split; [apply seq_NoDup|]. repeat split; [simpl; lia | easy | intros; apply in_seq; lia].
    + change (Z.to_nat 200) with (100 * 2)%nat. rewrite <- rows. clear.
      induction S as [|[]]; simpl in *; auto.
    + intros r ([] & _ & [<-|[<-|[]]])%in_flat_map; cbv [lead class_weight average soft]; simpl;
        lra.
Qed.

(** The vote of the negated voters always errs. *)
Example lower_certificate_applies :
  0.65 <= Pr coin (fun x => vote (fun h x => - margin h x) even x < - Q2R 0).
Proof.
  pose proof (negated_voters _ _ two_voters) as voters.
  destruct (sharp_lower _ _ coin _ even 100%nat 0.05 voters even_prior) as [likely _]; [lia | lra|].
  apply some_sample_is_good in likely as (S & rows & good); [|lra].
  apply (sharp_lower_line coin _ even even S 100 0.05 0 halves [(-8192, 100)%Z] 0.65
    (64, 31, Product)%Z); [now vm_compute | auto using even_prior, even_posterior, even_weights..].
  apply one_bin; [easy|]. intros. rewrite negated_vote, even_vote. lra.
Qed.
