(** * The checker for the code prior: no tree is listed twice, or with more than its mass *)

From Coq Require Import Bool ZifyBool.
From Certified Require Export Code Lines.

(** In exact integers, since a stated mass may equal the tree's. *)
Fixpoint big_product (f : rational -> Z) (l : list rational) : bigZ :=
  match l with [] => 1 | q :: l => BigZ.of_Z (f q) * big_product f l end%bigZ.

Definition at_most_product (q : rational) (l : list rational) :=
  (BigZ.of_Z (numerator q) * big_product (fun q => denominator q) l
   <=? BigZ.of_Z (denominator q) * big_product numerator l)%bigZ.

Lemma at_most_product_sound q l : at_most_product q l = true -> Q2R q <= product Q2R l.
Proof.
  unfold at_most_product. rewrite BigZ.spec_leb. intros small%Z.leb_le%IZR_le.
  change (IZR (BigZ.to_Z ?z)) with (real z) in small. rewrite !real_mul, !real_of_Z in small.
  assert (pos : forall q : rational, 0 < IZR (denominator q)) by (intros; now apply IZR_lt).
  set (bottom := real (big_product _ l)) in small.
  assert (0 < bottom /\ real (big_product numerator l) = product Q2R l * bottom) as [? top].
  { clear small. subst bottom.
    induction l as [|a l [? IH]]; cbn [big_product product]; to_real; [lra|].
    specialize (pos a). split; [positive|]. rewrite IH. unfold Q2R at 2. field. lra. }
  rewrite top in small. apply div_le; [easy|]. apply (Rmult_le_reg_r bottom); lra.
Qed.

Fixpoint check_trees d C (trees : list tree) (voters : list (Z * rational)) :=
  match trees, voters with
  | [], [] => true
  | t :: trees, v :: voters =>
      can_occur d C t && (0 <? fst v)%Z && at_most_product (snd v) (factors d C t) &&
      (if in_dec tree_eq_dec t trees then false else true) && check_trees d C trees voters
  | _, _ => false
  end.

Definition check_code d C trees voters :=
  (0 <? d)%Z && (0 <? C)%Z && negb (length voters =? 0)%nat && check_trees d C trees voters.

Lemma code_is_prior d C P : is_code_prior d C P -> is_prior P.
Proof. now intros []. Qed.

Section Sound.
  Context {d C trees voters} (checked : check_code d C trees voters = true).
  Context (P Q : weighted tree) (coded : is_code_prior d C P) (chosen : has_trees Q trees voters).

  Lemma check_trees_sound total : forall trees voters, check_trees d C trees voters = true ->
    Forall2 (fun t v => Q t = IZR (fst v) / total) trees voters ->
    Forall2 (fun t v => Q t = IZR (fst v) / total /\ Q2R (snd v) <= P t) trees voters /\
    NoDup trees /\ sum trees Q = (∑ v ∈ voters, IZR (fst v)) / total /\
    size voters <= ∑ v ∈ voters, IZR (fst v) /\
    (0 < total -> forall t, In t trees -> 0 < Q t /\ In t (support P) /\ 0 < P t).
  Proof.
    clear checked chosen. intros ts vs checks weights.
    induction weights as [|t v ts vs weight _ IH].
    { repeat split; try constructor; simpl; easy || (cbv [size]; simpl; lra). }
    cbn [check_trees] in checks. rewrite !andb_true_iff in checks.
    destruct checks as [[[[occurs ?] ?%at_most_product_sound] new] (? & ? & ? & ? & ?)%IH].
    destruct (proj2 coded t occurs) as [? mass]. unfold code_mass in mass.
    replace (is_description d C t) with true in mass
      by (destruct t; now apply andb_prop in occurs as [? _]).
    assert (1 <= IZR (fst v)) by (apply IZR_le; lia). pose proof (factors_pos d C t).
    rewrite size_cons. cbn [sum]. split; [constructor; [lra | easy]|].
    split; [constructor; [now destruct in_dec | easy]|]. split; [lra|]. split; [lra|].
    intros ? ? [<-|]; [|auto]. rewrite weight. repeat split; [positive | easy | lra].
  Qed.

  Lemma code_vote : is_posterior P Q /\ has_weights P Q voters.
  Proof.
    apply andb_prop in checked as [[_ some]%andb_prop checks]. destruct chosen as [listed weights].
    destruct (check_trees_sound _ _ _ checks weights) as (? & ? & total & ? & each).
    assert (0 < size voters) by (apply lt_0_INR; now destruct voters; [|apply Nat.lt_0_succ]).
    unfold is_posterior, has_weights. rewrite listed. split; [|easy]. split; [easy|].
    split; [|apply each; lra]. etransitivity; [apply total | field; lra].
  Qed.

  Definition code_posterior := proj1 code_vote.
  Definition code_weights := proj2 code_vote.
End Sound.

(** Supplies what a rule's lemmas ask of the prior and the posterior. *)
Ltac by_the_code checked :=
  lazymatch goal with
  | |- is_prior _ => eapply code_is_prior
  | |- is_posterior _ _ => eapply (code_posterior checked)
  | |- has_weights _ _ _ => eapply (code_weights checked)
  end; eassumption.
