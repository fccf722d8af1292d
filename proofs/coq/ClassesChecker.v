(** * The checkers for the sharp bound with many classes, and from below *)

From Coq Require Import Bool ZifyBool.
From Certified Require Export Classes SharpBelow Lines.

Definition bins_valid (histogram : list (Z * Z)) :=
  forallb (fun bc => (-16384 <=? fst bc) && (fst bc <=? 16384) && (0 <=? snd bc))%Z histogram.

Lemma losses_enclose {X} (S : list X) t histogram j N : (0 <= j <= N)%Z ->
  bins_valid histogram = true -> has_histogram S t histogram -> (forall x, t x <= 1) ->
  encloses (I.lower_extent (histogram_I j N histogram))
           (∑ x ∈ S, F (Z.to_nat j) (Z.to_nat N) ((1 + t x) / 2)).
Proof.
  unfold bins_valid. rewrite forallb_forall. intros ? bins ? ?.
  eapply at_most_encloses; [apply histogram_encloses | apply histogram_rounding];
    try easy; intros ? ?%bins; lia.
Qed.

Definition check_classes (m : Z) (δ η : rational) voters wrong leads (B : rational) choice :=
  let '(N, j, kind) := choice in
  if is_one B then true else
  (0 <? m)%Z && (0 <=? j)%Z && (j <? N)%Z && is_probability η &&
  existsb (same_choice choice) menu &&
  voters_valid voters && bins_valid wrong && bins_valid leads &&
  check_kl_upper
    ((I.lower_extent (histogram_I j N wrong) + I.lower_extent (histogram_I j N leads)) / int m)%I
    ((cost_I voters N kind + ln_I (ξ_I m / (fraction δ / int 1368))) / int m)%I
    (fraction B * F_below_I j N (denominator η + numerator η) (2 * denominator η))%I.

Lemma classes_valid {X H} (D : distribution X) C label (share : H -> X -> nat -> R) P :
  are_class_voters D C label share -> is_prior P ->
  is_valid (fun D => many_classes_hold D C label share P) D.
Proof. intros ? ? m δ ? ?. now apply many_classes. Qed.

Lemma classes_line {X H} (D : distribution X) C label (share : H -> X -> nat -> R) P Q S
    m δ η voters wrong leads B choice :
  check_classes m δ η voters wrong leads B choice = true ->
  many_classes_hold D C label share P (Q2R δ) S ->
  are_class_voters D C label share -> is_posterior P Q -> has_weights P Q voters ->
  size S = IZR m -> has_class_histograms C label share Q S wrong leads ->
  class_error D C label share Q (Q2R η) <= Q2R B.
Proof.
  destruct choice as [[N j] kind]. unfold check_classes.
  intros checks good real posterior weights size_S (listed & errs & others & order & lists & ? & ?).
  destruct (is_one B) eqn:trivial; [now apply one_bounds|].
  rewrite !andb_true_iff, !Z.ltb_lt, Z.leb_le in checks.
  destruct checks as [[[[[[[[rows ?] ?] slack] chosen%on_menu] ?] ?] ?] arithmetic].
  pose proof (probability_range _ slack).
  specialize (good Q N j kind (Q2R η) _ _ _ posterior chosen ltac:(lra) order lists).
  pose proof (class_sample_risk D C label share real posterior (Z.to_nat N) (Z.to_nat j) S _ _ _
    order lists ltac:(rewrite size_S; now apply IZR_lt)) as [? ?].
  replace (length S) with (Z.to_nat m) in good
    by (apply INR_eq; now rewrite INR_to_nat by now apply Z.lt_le_incl).
  pose proof (F_range (Z.to_nat j) (Z.to_nat N) ((1 + Q2R η) / 2) ltac:(lra)).
  cbv beta zeta in good. rewrite size_S in *. set (tie := F _ _ ((1 + Q2R η) / 2)) in *.
  eapply (check_kl_upper_sound _ _ _ _ _ (Q2R B * tie) _ arithmetic) in good as [small ?];
    clear arithmetic; enclose.
  - apply (Rmult_le_reg_r tie); [|exact small]. destruct (Req_dec tie 0); nra.
  - apply losses_enclose; [lia | easy | easy|].
    apply (vote_range D _ (class_margin_voters _ _ _ _ real) posterior).
  - apply losses_enclose; [lia | easy | easy | apply (lead_at_most_1 _ _ _ _ real posterior)].
  - apply (cost_encloses voters N P Q); eauto using menu_kinds.
  - now apply ξ_encloses.
  - unfold is_probability in slack. eapply encloses_eq; [apply F_below_encloses; lia|].
    unfold tie, Q2R. f_equal. to_real. field. now apply not_0_IZR.
  - lra.
Qed.

(** ** From below *)

Definition mirrored (b : Z) := Z.max (-16384) (- b - 1).
Definition mirror (histogram : list (Z * Z)) :=
  map (fun bc => (mirrored (fst bc), snd bc)) histogram.

Lemma mirror_histogram {X} (S : list X) t t' histogram : (forall x, t' x = - t x /\ t x <= 1) ->
  has_histogram_above S t histogram -> has_histogram S t' (mirror histogram).
Proof.
  intros negated (bins & above & order). exists (map mirrored bins). split.
  - clear order. induction above as [|x b]; constructor; [|easy].
    destruct (negated x) as [-> ?]. unfold mirrored.
    apply Z.max_case; rewrite ?minus_IZR, ?opp_IZR; lra.
  - replace (flat_map _ (mirror histogram))
      with (map mirrored (flat_map (fun bc => repeat (fst bc) (Z.to_nat (snd bc))) histogram));
      [now apply Permutation_map | clear].
    induction histogram as [|[b n] ? IH]; simpl; [easy|]. rewrite map_app, IH. f_equal.
    induction (Z.to_nat n); simpl; congruence.
Qed.

Definition check_vote_lower m δ η voters histogram L :=
  check_vote m δ η voters (mirror histogram) (complement L).

Lemma sharp_lower_valid {X H} (D : distribution X) (margin : H -> X -> R) P :
  are_voters D margin -> is_prior P -> is_valid (fun D => menu_holds_below D margin P) D.
Proof. intros ?%negated_voters. now apply sharp_valid. Qed.

Lemma sharp_lower_line {X H} (D : distribution X) (margin : H -> X -> R) P Q S
    m δ η voters histogram L choice :
  check_vote_lower m δ η voters histogram L choice = true ->
  menu_holds_below D margin P (Q2R δ) S ->
  are_voters D margin -> is_prior P -> is_posterior P Q -> has_weights P Q voters ->
  has_histogram_above S (vote margin Q) histogram ->
  Q2R L <= Pr D (fun x => vote margin Q x < - Q2R η).
Proof.
  intros checked good real prior posterior weights filled.
  apply (mirror_histogram _ _ (vote (fun h x => - margin h x) Q)) in filled.
  2: { split; [apply negated_vote | apply (vote_range D _ real posterior)]. }
  pose proof (sharp_line _ _ _ _ _ _ _ _ _ _ _ _ checked good (negated_voters _ _ real)
    prior posterior weights filled) as bound.
  rewrite negated_error, complement_real in bound. unfold Pr. lra.
Qed.
