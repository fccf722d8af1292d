(** * The factors of a split's tests sum to at most 1

    For each choice of the code, a list holds every allowed value, and the factors along it add up
    to at most 1. The lists are far too long to compute, and nothing computes them. *)

From Coq Require Import Bool ZifyBool Qreals.
From Certified Require Export StatementsCode Ranges.
Open Scope R_scope.

Definition test_eq_dec (a b : test) : {a = b} + {a <> b}.
Proof. pose proof Z.eq_dec. pose proof (list_eq_dec Z.eq_dec). decide equality. Defined.

Definition tree_eq_dec (a b : tree) : {a = b} + {a <> b}.
Proof. pose proof Z.eq_dec. pose proof test_eq_dec. repeat (decide equality; auto). Defined.

Lemma one_in_real n : (0 < n)%Z -> Q2R (one_in n) = / IZR n.
Proof. intros. unfold Q2R. simpl. rewrite Z2Pos.id by easy. ring. Qed.

Lemma one_in_pos n : 0 < Q2R (one_in n).
Proof. apply Rdiv_lt_0_compat; now apply IZR_lt. Qed.

Lemma two_power_pos n : (0 <= n)%Z -> 0 < IZR (2 ^ n).
Proof. intros. now apply IZR_lt, Z.pow_pos_nonneg. Qed.

Lemma one_in_power a b : (0 <= a)%Z -> (0 <= b)%Z ->
  Q2R (one_in (2 ^ (a + b))) = / IZR (2 ^ a) * / IZR (2 ^ b).
Proof. intros. rewrite one_in_real, Z.pow_add_r, mult_IZR by lia. apply Rinv_mult. Qed.

Lemma sum_up_to n f c : (0 <= n)%Z -> (forall k, (0 <= k < n)%Z -> f k = c) ->
  sum (up_to n) f = IZR n * c.
Proof.
  intros ? same. rewrite <- size_up_to, <- sum_const by easy. apply sum_ext.
  now intros k ?%in_up_to%same.
Qed.

Lemma sum_up_to_le n f c : (0 <= n)%Z -> (forall k, (0 <= k < n)%Z -> f k <= c) ->
  sum (up_to n) f <= IZR n * c.
Proof.
  intros ? small. rewrite <- size_up_to, <- sum_const by easy. apply sum_le.
  now intros k ?%in_up_to%small.
Qed.

Lemma product_app {A} (f : A -> R) l l' : product f (l ++ l') = product f l * product f l'.
Proof. induction l as [|a l IH]; simpl; rewrite ?IH; ring. Qed.

Opaque up_to.

(** ** Thresholds *)

Definition mantissas := (0 :: flat_map (fun L =>
  flat_map (fun i => [2 ^ L + i; - (2 ^ L + i)]) (up_to (2 ^ L))) (up_to 31))%Z.

Lemma in_mantissas n : (Z.abs n < 2 ^ 31)%Z -> In n mantissas.
Proof.
  intros small. destruct (Z.eq_dec 0 n); [now left | right]. set (L := Z.log2 (Z.abs n)).
  apply Z.log2_lt_pow2 in small; [|lia]. pose proof (Z.log2_nonneg (Z.abs n)).
  pose proof (Z.log2_spec (Z.abs n) ltac:(lia)) as between. rewrite Z.pow_succ_r in between by easy.
  fold L in between. apply in_flat_map. exists L. split; [now apply in_up_to|].
  apply in_flat_map. exists (Z.abs n - 2 ^ L)%Z. rewrite in_up_to. cbn [In]. lia.
Qed.

Lemma sum_mantissas : ∑ n ∈ mantissas, / IZR (2 ^ bit_length n) = 32.
Proof.
  unfold mantissas. cbn [sum]. rewrite sum_flat_map, (sum_up_to _ _ 1); [cbn; lra | easy|].
  intros L [? _]. pose proof (two_power_pos L ltac:(easy)).
  rewrite sum_flat_map, (sum_up_to _ _ (/ IZR (2 ^ L))); [field; lra | lia|].
  intros i ?. cbn [sum]. unfold bit_length. rewrite Z.abs_opp, Z.abs_eq by lia.
  rewrite (Z.log2_up_unique _ (Z.succ L)), Z.pow_succ_r, mult_IZR; [field; lra | easy | lia|].
  rewrite Z.pred_succ, Z.pow_succ_r; lia.
Qed.

Definition thresholds := flat_map (fun n => flat_map (fun e =>
  map (At n (e - 12)) [-2; -1; 0; 1; 2]%Z) (up_to 16)) mantissas.

Lemma sum_thresholds r : ∑ t ∈ thresholds, Q2R (test_share r t) = / 4.
Proof.
  unfold thresholds. rewrite sum_flat_map,
    (sum_ext _ _ (fun n => / 128 * / IZR (2 ^ bit_length n))).
  { rewrite sum_scale, sum_mantissas. lra. }
  intros n _. rewrite sum_flat_map, (sum_up_to _ _ (/ 2048 * / IZR (2 ^ bit_length n)));
    [lra | easy|].
  intros e _. cbn [map sum test_share Z.eqb].
  rewrite !one_in_power by (easy || apply Z.log2_up_nonneg).
  change (2 ^ 14)%Z with 16384%Z. change (2 ^ 12)%Z with 4096%Z. lra.
Qed.

(** ** Sets of categories *)

Fixpoint sets_below (n : nat) : list (list Z) :=
  match n with O => [[]]
    | S n => sets_below n ++ map (fun l => l ++ [Z.of_nat n]) (sets_below n) end.

Lemma last_cons {A} (l : list A) : forall a b, last (a :: l) b = last l a.
Proof. induction l as [|c l IH]; intros; [easy|]. now rewrite (IH c a), <- (IH c b). Qed.

Lemma rises_last a l : forall low, rises low (l ++ [a]) = true ->
  rises low l = true /\ (low <= last l low < a)%Z.
Proof.
  induction l as [|b l IH]; intros low; [simpl; lia|]. rewrite last_cons. cbn [app rises].
  intros [? ?%IH]%andb_prop. lia.
Qed.

Lemma in_sets_below n : forall l, rises (-1) l = true -> (last l (-1) < Z.of_nat n)%Z ->
  In l (sets_below n).
Proof.
  induction n as [|n IH]; intros l rising; destruct l as [|a l _] using rev_ind; cbn [sets_below].
  - now left.
  - rewrite last_last. apply rises_last in rising. lia.
  - intros _. apply in_or_app. left. apply IH; simpl; lia.
  - rewrite last_last, in_app_iff. intros ?. destruct (Z.eq_dec a (Z.of_nat n)) as [->|].
    + right. apply rises_last in rising. now apply (in_map (fun l => l ++ _)), IH.
    + left. apply IH; [easy | rewrite last_last; lia].
Qed.

Lemma size_sets_below n : size (sets_below n) = IZR (2 ^ Z.of_nat n).
Proof.
  rewrite <- pow_IZR. unfold size. induction n as [|n IH]; [easy|]. cbn [sets_below pow].
  rewrite app_length, map_length, plus_INR, IH. ring.
Qed.

Definition category_sets :=
  flat_map (fun t => map (fun l => OneOf (l ++ [t])) (sets_below (Z.to_nat t))) (up_to 65536).

Lemma sum_category_sets r : ∑ t ∈ category_sets, Q2R (test_share r t) <= / 8.
Proof.
  unfold category_sets. generalize 65536%Z. intros most.
  rewrite sum_flat_map, (sum_ext _ _ (fun t => / 8 * / ((IZR t + 1) * (IZR t + 2)))).
  { rewrite sum_scale. pose proof (telescoping most). lra. }
  intros t [nonneg _]%in_up_to. rewrite sum_map. cbn [test_share].
  erewrite sum_ext by (intros; rewrite last_last; reflexivity).
  pose proof (two_power_pos t nonneg). pose proof (IZR_le _ _ nonneg).
  rewrite sum_const, size_sets_below, Z2Nat.id, one_in_real, Z.pow_add_r, !mult_IZR, !plus_IZR;
    [change (2 ^ 3)%Z with 8%Z; field; lra | try easy..].
  repeat apply Z.mul_pos_pos; lia.
Qed.

(** ** Tests *)

Definition test_list r :=
  nodup test_eq_dec (thresholds ++ map Raw (up_to (2 ^ width r)) ++ category_sets).

Lemma in_test_list r t : is_test r t = true -> In t (test_list r).
Proof.
  unfold test_list. rewrite nodup_In, !in_app_iff.
  destruct t as [n e k|bits|l]; cbn [is_test]; unfold within.
  - left. apply in_flat_map. exists n. split; [apply in_mantissas; lia|]. apply in_flat_map.
    exists (e + 12)%Z. rewrite in_up_to, Z.add_simpl_r. split; [lia|]. apply in_map. cbn [In]. lia.
  - right. left. apply in_map, in_up_to. lia.
  - intros [rising ?]%andb_prop. do 2 right. destruct l as [|t l _] using rev_ind; [easy|].
    rewrite last_last in *. apply rises_last in rising. apply in_flat_map. exists t.
    split; [apply in_up_to; lia|]. apply (in_map (fun l => OneOf (l ++ [t]))), in_sets_below; lia.
Qed.

Lemma indicator_share_is t : 0 <= Q2R (indicator_share t) <=
  ⟦t = At 5 (-1) 0⟧ * / 8 + ⟦t = At 1 0 (-1)⟧ * / 8 + ⟦t = At 0 0 0⟧ * / 8.
Proof.
  assert (Q2R (indicator_share t) = 0 \/ t = At 5 (-1) 0 \/ t = At 1 0 (-1) \/ t = At 0 0 0)
    as [-> | [-> | [-> | ->]]].
  { unfold indicator_share.
    repeat match goal with |- context [match ?x with _ => _ end] => destruct x end;
      auto; left; apply Rmult_0_l. }
  all: unfold Q2R; simpl; by_cases; lra || congruence.
Qed.

Lemma test_share_pos r t : 0 < Q2R (test_share r t).
Proof. destruct t; apply one_in_pos. Qed.

Lemma sum_nodup r l :
  ∑ t ∈ nodup test_eq_dec l, Q2R (test_share r t) <= ∑ t ∈ l, Q2R (test_share r t).
Proof.
  apply sum_incl; [apply NoDup_nodup | intros t; apply nodup_In | left; apply test_share_pos].
Qed.

Lemma sum_indicators l : ∑ t ∈ nodup test_eq_dec l, Q2R (indicator_share t) <= 3 / 8.
Proof.
  eapply Rle_trans; [apply sum_le; intros; apply indicator_share_is|].
  rewrite !sum_add, !(sum_select _ (fun _ => / 8)) by apply NoDup_nodup. by_cases; lra.
Qed.

Lemma sum_test_list r : ∑ t ∈ test_list r, (Q2R (test_share r t) + Q2R (indicator_share t)) <= 1.
Proof.
  unfold test_list. pose proof (sum_thresholds r) as decimal.
  pose proof (sum_category_sets r) as sets.
  revert decimal sets. generalize thresholds category_sets. intros decimal sets ? ?.
  rewrite sum_add. replace 1 with (5 / 8 + 3 / 8) by lra. apply Rplus_le_compat, sum_indicators.
  eapply Rle_trans; [apply sum_nodup|]. rewrite !sum_app, sum_map.
  assert (0 <= width r)%Z as bits by now destruct r. pose proof (two_power_pos _ bits).
  rewrite (sum_up_to _ _ (/ IZR (2 ^ width r) * / 4)); [|lia | intros; now apply one_in_power].
  rewrite <- Rmult_assoc, Rinv_r; lra.
Qed.

(** Sealed, so that Coq never starts to unfold the list. *)
Lemma all_tests r : {l | (forall t, is_test r t = true -> In t l) /\
  ∑ t ∈ l, (Q2R (test_share r t) + Q2R (indicator_share t)) <= 1}.
Proof. exact (exist _ (test_list r) (conj (in_test_list r) (sum_test_list r))). Qed.

Definition tests r := proj1_sig (all_tests r).
Definition in_tests r : forall t, is_test r t = true -> In t (tests r) :=
  proj1 (proj2_sig (all_tests r)).
Definition sum_tests r : ∑ t ∈ tests r, (Q2R (test_share r t) + Q2R (indicator_share t)) <= 1 :=
  proj2 (proj2_sig (all_tests r)).
