(** * The checker for out-of-bag certificates *)

From Coq Require Import Bool ZifyBool.
From Certified Require Export Bags Lines.

Definition check_order (order : Z) (n : positive) (q δ η : rational) voters (B : rational) :=
  check_kl_upper (fraction q)
    ((cost_I voters order Product + ln_I (ξ_I (Zpos n) / (fraction δ / int 2))) / int (Zpos n))%I
    (fraction B * ((int 1 - fraction η) / int 2) ^ order)%I.

Definition check_bags n1 q1 n2 q2 (δ η : rational) voters (B : rational) :=
  if is_one B then true else is_probability η && voters_valid voters &&
  (check_order 1 n1 q1 δ η voters B || check_order 2 n2 q2 δ η voters B).

Section Bags.
  Context {X H} (D : distribution X) (drew : H -> nat -> bool) (margin : list X -> H -> X -> R).

  Lemma bags_valid P n1 n2 : is_discrete D -> are_bagged D drew margin -> is_prior P ->
    is_valid (fun D => both_orders_hold D drew margin P n1 n2) D.
  Proof.
    intros ? ? ? m δ _ ?. replace δ with (δ / 2 + δ / 2) at 1 by lra.
    apply confidence_and; apply out_of_bag; auto using Pos2Nat.is_pos; lra.
  Qed.

  Lemma check_order_sound P Q S order n q δ η voters B : (0 <= order)%Z ->
    are_bagged D drew margin -> is_posterior P Q -> has_weights P Q voters ->
    voters_valid voters = true -> 0 <= Q2R η <= 1 ->
    bag_bound_holds D drew margin P (Z.to_nat order) (Pos.to_nat n) (Q2R δ / 2) S ->
    has_bag_loss drew margin P Q (Z.to_nat order) S n q ->
    check_order order n q δ η voters B = true -> true_error D (margin S) Q (Q2R η) <= Q2R B.
  Proof.
    intros ? bagged posterior weights valid ? good [leaves loss] arithmetic.
    specialize (good leaves Q (Q2R η) posterior ltac:(lra)).
    pose proof (bag_loss_range D drew margin bagged (Z.to_nat order) S posterior) as [nonneg _].
    pose proof (pow_le ((1 - Q2R η) / 2) (Z.to_nat order) ltac:(lra)).
    apply (fun good => kl_upper_monotone _ _ _ _ (Q2R q) _ good
      (Rle_refl _) (conj nonneg loss) (Rle_refl _)) in good.
    set (scale := _ ^ _) in *.
    eapply (check_kl_upper_sound _ _ _ _ _ (Q2R B * scale) _ arithmetic) in good as [small ?];
      clear arithmetic; [|unfold scale; rewrite ?(INR_IZR_INZ (Pos.to_nat n)), ?positive_nat_Z;
        enclose..].
    - apply (Rmult_le_reg_r scale); [|exact small]. destruct (Req_dec scale 0); nra.
    - apply (cost_encloses voters order P Q weights valid ltac:(easy) Product). now left.
    - now apply (ξ_encloses (Zpos n)).
    - lra.
  Qed.

  Lemma bags_line P Q S n1 q1 n2 q2 δ η voters B : check_bags n1 q1 n2 q2 δ η voters B = true ->
    both_orders_hold D drew margin P n1 n2 (Q2R δ) S ->
    are_bagged D drew margin -> is_posterior P Q -> has_weights P Q voters ->
    has_bag_loss drew margin P Q 1 S n1 q1 -> has_bag_loss drew margin P Q 2 S n2 q2 ->
    true_error D (margin S) Q (Q2R η) <= Q2R B.
  Proof.
    unfold check_bags. intros checks [first second] ? ? ? ? ?.
    destruct (is_one B) eqn:trivial; [now apply one_bounds|].
    apply andb_prop in checks as [[?%probability_range ?]%andb_prop [passed | passed]%orb_prop];
      revert passed; now apply (check_order_sound P).
  Qed.
End Bags.
