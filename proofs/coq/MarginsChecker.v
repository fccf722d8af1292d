(** * The checker for the margin theorems *)

From Coq Require Import Bool ZifyBool.
From Certified Require Export Margins Lines.

(** How many rows are in the bins up to ⌊Gθ⌋. *)
Definition small_margins_I (θ : rational) (histogram : list (Z * Z)) :=
  I.lower_extent (sum_I histogram (fun bc =>
    int (snd bc) * int (if fst bc * denominator θ <=? 16384 * numerator θ then 1 else 0)%Z)%I).

Lemma small_margins_encloses {X} (S : list X) t θ histogram : has_histogram S t histogram ->
  (forall bc, In bc histogram -> 0 <= snd bc)%Z ->
  encloses (small_margins_I θ histogram) (∑ x ∈ S, ⟦t x <= Q2R θ⟧).
Proof.
  intros (bins & below & order) counts.
  set (small b := IZR (if b * denominator θ <=? 16384 * numerator θ then 1 else 0)%Z).
  apply at_most_encloses with (∑ bc ∈ histogram, IZR (snd bc) * small (fst bc)).
  { apply (sum_encloses eq); [clear; induction histogram; auto|]. intros ? bc _ ->. enclose. }
  rewrite <- sum_bins, <- (sum_permutation _ _ _ order) by easy. clear order.
  induction below as [|x b]; cbn [sum]; [lra|]. apply Rplus_le_compat; [|easy]. unfold small.
  destruct (Z.leb_spec (b * denominator θ) (16384 * numerator θ)) as [|large%IZR_lt];
    [apply indicator_range|].
  rewrite !mult_IZR in large. assert (0 < IZR (denominator θ)) by now apply IZR_lt.
  assert (Q2R θ * IZR (denominator θ) = IZR (numerator θ)) by (unfold Q2R; field; lra).
  by_cases; nra.
Qed.

Definition check_margin_bound theorem (m : Z) (δ : rational) voters histogram (B : rational)
    N j (θ : rational) :=
  let δ' := (fraction δ / int (margin_options theorem N))%I in
  let s := (small_margins_I θ histogram / int m)%I in
  let e := I.exp bits (int (- N) * (fraction θ * fraction θ) / int 8)%I in
  let c := ((cost_I voters N Product + ln_I (int 2 * int m / δ')) / (int m - int 1))%I in
  match theorem with
  | Schapire n =>
      (0 <? n)%Z && forallb (fun v => denominator (snd v) <=? n * numerator (snd v))%Z voters &&
      surely_at_most (s + int 2 * e
        + I.sqrt bits ((int N * ln_I (int n) + ln_I (int 1 / δ')) / (int 2 * int m)))%I (fraction B)
  | AveragingSqrt => surely_at_most (s + int 2 * e + I.sqrt bits (c / int 2))%I (fraction B)
  | Averaging => check_kl_upper (s + e)%I c (fraction B - e)%I
  | AveragingBinomial | AveragingFixed _ =>
      (j <? N)%Z &&
      check_kl_upper (s + F_I (choose_I N j) j N (denominator θ + numerator θ)
        (2 * denominator θ))%I
        c (fraction B - (int 1 - F_below_I j N 1 2))%I
  end.

Lemma masses_at_least {H} (P Q : weighted H) voters n : has_weights P Q voters -> (0 < n)%Z ->
  forallb (fun v => denominator (snd v) <=? n * numerator (snd v))%Z voters = true ->
  forall h, In h (support Q) -> / IZR n <= P h.
Proof.
  unfold has_weights. generalize (∑ u ∈ voters, IZR (fst u)). intros total weights ?%IZR_lt.
  induction weights as [|h v ? ? [_ mass] _ IH]; [easy|]. cbn [forallb].
  intros [large%Z.leb_le%IZR_le rest]%andb_prop ? [<-|]; [|auto]. rewrite mult_IZR in large.
  eapply Rle_trans, mass. apply le_div; [now apply IZR_lt|].
  rewrite Rmult_comm. apply div_le; lra.
Qed.

Lemma check_margin_bound_sound {X H} (D : distribution X) margin (P Q : weighted H)
    S theorem m δ voters histogram B N j θ :
  (0 <= j <= N)%Z -> is_probability θ = true ->
  voters_valid voters = true -> histogram_valid m histogram = true ->
  has_weights P Q voters -> has_histogram S (vote margin Q) histogram ->
  margin_bound D margin theorem P Q (Z.to_nat N) (Z.to_nat j) (Q2R θ)
    (Q2R δ / IZR (margin_options theorem N)) S ->
  check_margin_bound theorem m δ voters histogram B N j θ = true ->
  true_error D margin Q 0 <= Q2R B.
Proof.
  intros ? θ_range valid counts weights filled.
  destruct (histogram_valid_sound _ _ _ _ counts filled) as [bins size_S].
  pose proof (mean_range S _ (fun x => indicator_range (vote margin Q x <= Q2R θ))) as share.
  unfold margin_bound, check_margin_bound. rewrite size_S.
  set (s := mean S _) in *. set (e := exp _). set (c := _ / (IZR m - 1)).
  set (s_I := (small_margins_I _ _ / _)%I). set (e_I := I.exp _ _). set (c_I := (_ / (_ - _))%I).
  assert (encloses s_I s).
  { unfold s_I, s, mean. rewrite size_S. enclose. apply small_margins_encloses, bins. easy. }
  assert (encloses e_I e).
  { apply J.exp_correct. rewrite INR_to_nat, <- opp_IZR by lia. fold (encloses
      (int (- N) * (fraction θ * fraction θ) / int 8)%I (IZR (- N) * (Q2R θ * Q2R θ) / 8)). enclose.
      }
  assert (encloses c_I c).
  { unfold c_I, c. enclose. apply (cost_encloses voters N P Q weights valid ltac:(lia) Product).
    now left. }
  assert (0 < e) by apply exp_pos. clearbody s_I e_I c_I.
  assert (root : forall i x, encloses i x -> encloses (I.sqrt bits i) (sqrt x))
    by apply J.sqrt_correct.
  pose proof (F_range (Z.to_nat j) (Z.to_nat N) ((1 + Q2R θ) / 2)
    ltac:(apply probability_range in θ_range; lra)).
  destruct theorem as [n| | | |]; intros bound.
  4-5: intros [?%Z.ltb_lt enough]%andb_prop; eapply check_kl_upper_sound in bound;
    [ | exact enough | enclose.. | lra ];
    [ | eapply encloses_eq; [apply F_encloses, choose_encloses; unfold is_probability in θ_range;
      lia|]
      | apply F_below_encloses; lia ];
    [ replace (1 / 2) with (/ 2) in bound by lra; lra
    | unfold Q2R; f_equal; to_real; field; now apply not_0_IZR ].
  - intros [[pos%Z.ltb_lt uniform]%andb_prop enough]%andb_prop.
    eapply Rle_trans; [apply bound; eauto using masses_at_least|].
    apply (surely_at_most_sound _ _ _ _ enough); enclose. apply root.
    rewrite INR_to_nat, <- (Rmult_1_l (/ (_ / _))) by lia. enclose.
  - intros enough. apply (Rle_trans _ _ _ bound), (surely_at_most_sound _ _ _ _ enough); enclose.
    apply root. enclose.
  - intros enough. eapply check_kl_upper_sound in bound; [|exact enough | enclose.. | lra]. lra.
Qed.

Definition check_margins theorem (m : Z) (δ : rational) voters histogram (B : rational) witness :=
  let '(N, j, θ) := witness in
  if is_one B then true else
  (1 <? m)%Z && (1 <=? N)%Z && (N <=? 2 ^ 20)%Z && (0 <=? j)%Z && (j <=? N)%Z &&
  match theorem with AveragingFixed declared => (N =? declared)%Z | _ => true end &&
  (0 <? numerator θ)%Z && is_probability θ && voters_valid voters && histogram_valid m histogram &&
  check_margin_bound theorem m δ voters histogram B N j θ.

Lemma margins_valid {X H} (D : distribution X) (margin : H -> X -> R) theorem P :
  are_voters D margin -> is_prior P ->
  is_valid (fun D => margin_theorem_holds D margin theorem P) D.
Proof. intros ? ? m δ _ ?. now apply margin_theorems. Qed.

Lemma margins_line {X H} (D : distribution X) (margin : H -> X -> R) P Q S
    theorem m δ voters histogram B witness :
  check_margins theorem m δ voters histogram B witness = true ->
  margin_theorem_holds D margin theorem P (Q2R δ) S -> is_posterior P Q -> has_weights P Q voters ->
  has_histogram S (vote margin Q) histogram -> true_error D margin Q 0 <= Q2R B.
Proof.
  destruct witness as [[N j] θ]. unfold check_margins. intros checks good posterior weights filled.
  destruct (is_one B) eqn:trivial; [now apply one_bounds|].
  rewrite !andb_true_iff, !Z.leb_le in checks.
  destruct checks as [[[[[[[[[[?%Z.ltb_lt%IZR_lt ?] ?] ?] ?] declared] ?] ?] ?] counts] arithmetic].
  revert arithmetic. apply (check_margin_bound_sound D margin P Q S); auto. apply good; auto.
  - split; [easy|]. destruct theorem; auto. now apply Z.eqb_eq.
  - split; [now apply rational_pos | now apply probability_range].
  - now destruct (histogram_valid_sound _ _ _ _ counts filled) as [_ ->].
Qed.
