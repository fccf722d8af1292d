(** * The checker of a study: from each line's counts to the results and the goals *)

From Coq Require Import Bool ZifyBool QArith Qreals.
From Certified Require Export Workflows Studies.
Open Scope R_scope.

(** ** Metrics, in exact rational arithmetic *)

Lemma quotient_real a b : Q2R (a / b) = Q2R a / Q2R b.
Proof.
  destruct (Qeq_dec b 0) as [zero|]; [|now apply Q2R_div].
  rewrite (Qeq_eqR _ _ zero), (Qeq_eqR (a / b) 0) by (rewrite zero; apply Qmult_0_r).
  rewrite RMicromega.Q2R_0. unfold Rdiv. rewrite Rinv_0. ring.
Qed.

Lemma integer_real z : Q2R (inject_Z z) = IZR z.
Proof. unfold Q2R. simpl. lra. Qed.

Lemma at_most_real a b : Qle_bool a b = true -> Q2R a <= Q2R b.
Proof. now intros ?%Qle_bool_iff%Qle_Rle. Qed.

#[export] Hint Rewrite Q2R_plus Q2R_minus Q2R_mult quotient_real integer_real complement_real
  RMicromega.Q2R_0 RMicromega.Q2R_1 : rational.

Definition sum_Q {A} (l : list A) (f : A -> Q) :=
  fold_right (fun a total => Qred (f a + total)) 0%Q l.

Lemma sum_real {A} (l : list A) f : Q2R (sum_Q l f) = ∑ a ∈ l, Q2R (f a).
Proof.
  induction l as [|a l IH]; cbn [sum sum_Q fold_right]; [lra|].
  now rewrite (Qeq_eqR _ _ (Qred_correct _)), Q2R_plus, <- IH.
Qed.

Definition mirrored_Q s q := match s with Lower => complement q | Upper => q end.
Definition at_prevalence_Q s π u v := (
  let whole := π * u + (1 - π) * (1 - v) in
    if Qeq_bool whole 0 then mirrored_Q s 1 else π * u / whole)%Q.
Definition combined_Q formula s (parts : list Q) := (
  let u := nth 0 parts 0 in let v := nth 1 parts 0 in
  match formula with
  | Mean => sum_Q parts (fun p => p) / inject_Z (Z.of_nat (length parts))
  | F1 => inject_Z 2 * u / (1 + u)
  | Precision π => at_prevalence_Q s π u v
  | Npv π => at_prevalence_Q s (1 - π) v u
  end)%Q.

Lemma mirrored_real s q : Q2R (mirrored_Q s q) = mirrored s (Q2R q).
Proof. destruct s; [apply complement_real | easy]. Qed.

Lemma prevalence_real s π u v :
  Q2R (at_prevalence_Q s π u v) = at_prevalence s (Q2R π) (Q2R u) (Q2R v).
Proof.
  unfold at_prevalence_Q, at_prevalence. destruct Qeq_bool eqn:zero.
  - apply Qeq_bool_eq, Qeq_eqR in zero. rewrite mirrored_real. autorewrite with rational in *.
    now by_truth.
  - apply Qeq_bool_neq in zero.
    by_truth; [destruct zero; apply eqR_Qeq|]; now autorewrite with rational.
Qed.

Lemma combined_real formula s parts :
  Q2R (combined_Q formula s parts) = combined formula s (map Q2R parts).
Proof.
  assert (each : forall n, nth n (map Q2R parts) 0 = Q2R (nth n parts 0%Q))
    by (intros; rewrite <- (map_nth Q2R); f_equal; lra).
  unfold combined. rewrite !each.
  destruct formula; cbn [combined_Q]; rewrite ?prevalence_real; autorewrite with rational; try easy.
  unfold mean, size. now rewrite sum_real, sum_map, map_length, INR_IZR_INZ.
Qed.

(** ** One line *)

Definition size_I {A} (l : list A) := int (Z.of_nat (length l)).

Lemma size_encloses {A} (l : list A) : encloses (size_I l) (size l).
Proof. unfold size. rewrite INR_IZR_INZ. apply int_encloses. Qed.

Definition check_line {X} (v : value X) δ (l : line) :=
  let m := line_rows l in let B := mirrored_Q (line_side l) (line_bound l) in
  let total most := match line_side l with Lower => most * m - line_total l | Upper =>
    line_total l end%Z in
  is_probability B && if is_one B then true else
  surely_less (int 0) δ && (0 <? m)%Z &&
  match v with
  | Hit _ => check_tail m δ (total 1%Z) B
  | Loss _ => (0 <=? total 20000)%Z && check_kl_upper (int (total 20000%Z) / int 20000 / int m)%I
      (ln_I (int 1 / δ) / int m)%I (fraction B - int 5 / int 10000000000)%I
  end.

Lemma sum_mirrored {X} (T : list X) s f :
  ∑ x ∈ T, mirrored s (f x) = match s with Lower => size T - sum T f | Upper => sum T f end.
Proof.
  destruct s; [|easy]. rewrite (sum_ext _ _ (fun x => 1 + -1 * f x)) by (intros; simpl; ring).
  rewrite sum_add, sum_const, sum_scale. ring.
Qed.

Lemma check_line_sound {X} (v : value X) δ_I δ l T : check_line v δ_I l = true -> encloses δ_I δ ->
  size T = IZR (line_rows l) ->
  IZR (line_total l) = ∑ x ∈ T, match v with Hit hit => ⟦hit x⟧ | Loss u =>
    IZR (steps u (line_side l) x) end ->
  gives v (line_side l) δ T (Q2R (line_bound l)).
Proof.
  destruct l as [g p s m k B]. unfold check_line, gives.
  cbn [line_side line_rows line_total line_bound].
  rewrite <- mirrored_real. generalize (mirrored_Q s B). clear B.
  intros B [range%probability_range checked]%andb_prop inside rows total. split; [easy|].
  destruct (is_one B) eqn:trivial.
  { left. unfold Q2R. apply Z.eqb_eq in trivial as ->. now apply Rinv_r, not_0_IZR. }
  apply andb_prop in checked as [[pos some%Z.ltb_lt%IZR_lt]%andb_prop checked].
  eapply surely_less_sound in pos; [|enclose..].
  assert (T <> []) by (intros ->; unfold size in rows; simpl in rows; lra).
  destruct v as [hit | u].
  - destruct (check_tail_sound T (is_hit s hit) _ _ _ _ _ checked inside) as [_ [|(n & count & ?)]];
      clear checked; auto.
    + split; [easy|]. rewrite <- (sum_ext _ _ _ (fun x _ => mirrored_hit s hit x)), sum_mirrored,
        <- total.
      destruct s; to_real; lra.
    + right. repeat split; try easy. exists n. split; [|easy]. rewrite <- count.
      apply sum_ext. intros. apply mirrored_hit.
  - right. do 2 (split; [assumption|]). intros q below.
    apply andb_prop in checked as [nonneg%Z.leb_le%IZR_le checked].
    eapply (check_kl_upper_sound _ _ _ _ _ _ _ checked); clear checked;
      unfold ε; enclose; [positive|].
    revert below. unfold mean. rewrite sum_mirrored, rows.
    rewrite (sum_ext _ _ (fun x => / 20000 * IZR (steps u s x))), sum_scale, <- total
      by (intros; lra).
    replace (1 / δ) with (/ δ) by lra. intros below.
    match goal with |- below_kl_upper _ (?a / _) _ =>
      match type of below with below_kl_upper _ (?b / _) _ =>
      replace a with b by (destruct s; to_real; lra) end end. exact below.
Qed.

(** ** One side of one claim *)

Definition same_side s s' :=
  match s, s' with Lower, Lower | Upper, Upper => true | _, _ => false end.
Definition is_listed (n : name) := existsb (String.eqb n).

Lemma same_side_sound s s' : same_side s s' = true -> s = s'.
Proof. now destruct s, s'. Qed.

Section Finding.
  Context {X} (c : claim X) (r : report) (f : finding) (δ_I : I.type).

  Definition check_lines := let own := (δ_I / size_I (found_parts r))%I in
    forallb (fun l => check_line (value_of c (line_group l) (line_part l)) own l) (lines f).

  (** A side that has no line has the trivial bound. *)
  Definition part_bound s g p :=
    match find (fun l => if String.eqb (line_group l) g then String.eqb (line_part l) p &&
      same_side (line_side l) s
                         else false) (lines f) with
    | Some l => line_bound l | None => mirrored_Q s 1
    end.
  Definition group_bound s g :=
    Qred (low c + width c * combined_Q (metric c) s (map (part_bound s g) (found_parts r))).

  Definition shows s g B :=
    if gap c then
      let ends := map (fun g => (g, (group_bound Lower g, group_bound Upper g))) (found_groups r) in
      match s with
      | Upper => forallb (fun a => forallb (fun b =>
          String.eqb (fst a) (fst b) || Qle_bool (snd (snd a) - fst (snd b)) B) ends) ends
      | Lower => Qle_bool B 0 ||
          existsb (fun a => existsb (fun b => Qle_bool B (fst (snd a) - snd (snd b))) ends) ends
      end
    else is_listed g (found_groups r) &&
      match s with Upper => Qle_bool (group_bound s g) B | Lower =>
        Qle_bool B (group_bound s g) end.

  Context names S δ (inside : encloses δ_I δ) (observed : has_report names c S r) (listed :
    In f (findings r))
          (checked : check_lines = true).

  Lemma group_bound_given s g B :
    bounds s B (Q2R (group_bound s g)) -> group_gives names c S δ s g B.
  Proof.
    destruct observed as (_ & same & samples). intros weaker.
    exists (fun p => Q2R (part_bound s g p)).
    unfold scaled. rewrite same. split.
    - unfold group_bound in weaker.
      now rewrite (Qeq_eqR _ _ (Qred_correct _)), Q2R_plus, Q2R_mult, combined_real, map_map in
        weaker.
    - intros p _. unfold part_bound. destruct find as [l|] eqn:search.
      + apply find_some in search as [among_lines alike].
        destruct (String.eqb_spec (line_group l) g) as [<-|]; [|easy].
        apply andb_prop in alike as [<-%String.eqb_eq <-%same_side_sound].
        destruct (samples f l listed among_lines).
        apply (check_line_sound _ _ _ _ _ (proj1 (forallb_forall _ _) checked l among_lines));
          try easy.
        apply div_encloses; [easy | apply size_encloses].
      + unfold gives. rewrite mirrored_real. destruct s; simpl; (split; [|left]); lra.
  Qed.

  Lemma shows_sound s g B : shows s g B = true -> is_shown names c S δ s g (Q2R B).
  Proof.
    assert (own : forall s g, group_gives names c S δ s g (Q2R (group_bound s g)))
      by (intros [] ?; apply group_bound_given, Rle_refl).
    unfold shows, is_shown. rewrite (proj1 observed). destruct (gap c); [destruct s|].
    - intros [small%at_most_real | some]%orb_prop; [left; lra | right].
      apply existsb_exists in some as (? & (a & <- & ?)%in_map_iff & some).
      apply existsb_exists in some as (? & (b & <- & ?)%in_map_iff & apart%at_most_real).
      rewrite Q2R_minus in apart.
      exists a, b, (Q2R (group_bound Lower a)), (Q2R (group_bound Upper b)). auto.
    - intros all a b first second ?. rewrite forallb_forall in all. eapply in_map, all in first.
      rewrite forallb_forall in first. eapply in_map, first in second.
      apply orb_prop in second as [?%String.eqb_eq | close%at_most_real]; [easy|].
      rewrite Q2R_minus in close. exists (Q2R (group_bound Upper a)), (Q2R (group_bound Lower b)).
      auto.
    - intros [(? & ? & <-%String.eqb_eq)%existsb_exists weaker]%andb_prop. split; [easy|].
      apply group_bound_given. destruct s; now apply at_most_real.
  Qed.
End Finding.

(** ** The study *)

Fixpoint all_pairs {A B} (test : A -> B -> bool) l l' :=
  match l, l' with a :: l, b :: l' => test a b && all_pairs test l l' | [], [] => true | _, _ =>
    false end.

Lemma all_pairs_sound {A B} test (P Q : A -> B -> Prop) l l' :
  Forall2 P l l' -> all_pairs test l l' = true ->
  (forall a b, In a l -> test a b = true -> P a b -> Q a b) -> Forall2 Q l l'.
Proof. induction 1; simpl; [easy | intros []%andb_prop ?; auto 7]. Qed.

Section Study.
  Context {X : Type}.
  Implicit Types (c : claim X) (claims : list (claim X)).

  Definition check_proper c := Qle_bool 0 (width c) && Qle_bool 0 (share c) &&
    match metric c with Precision π | Npv π => is_probability π | _ => true end.

  Lemma check_proper_sound c : check_proper c = true -> is_proper c.
  Proof.
    intros [[?%at_most_real ?%at_most_real]%andb_prop ?]%andb_prop. repeat split; try lra.
    destruct (metric c); auto using probability_range.
  Qed.

  Definition group_δ_I c r (groups_share : bool) δ :=
    (δ / size_I (sides c) / (if gap c then int 2 else int 1)
     / (if groups_share then size_I (found_groups r) else int 1))%I.

  Lemma group_δ_encloses names c S r groups_share δ_I δ :
    has_report names c S r -> encloses δ_I δ ->
    encloses (group_δ_I c r groups_share δ_I) (group_δ names c S groups_share δ).
  Proof.
    intros [same _] ?. unfold group_δ_I, group_δ. rewrite same.
    destruct (gap c), groups_share; enclose; apply size_encloses.
  Qed.

  Definition check_results c r f :=
    forallb (fun gB => shows c r f (about f) (fst gB) (snd gB)) (results f).

  Definition check_shares claims := forallb check_proper claims && Qle_bool (sum_Q claims share) 1.
  Definition check_bounds claims δ := all_pairs (fun c r => forallb (fun f =>
    existsb (same_side (about f)) (sides c) && check_results c r f &&
    check_lines c r f (group_δ_I c r true (fraction δ * fraction (share c))%I)) (findings r))
      claims.

  Lemma all_bounds_event D names claims : check_shares claims = true ->
    is_valid (fun D => all_bounds D names claims) D.
  Proof.
    intros [proper total%at_most_real]%andb_prop m δ _ ?. rewrite sum_real in total.
    rewrite forallb_forall in proper. apply all_bounds_valid; [lra | apply Forall_forall | lra].
    auto using check_proper_sound.
  Qed.

  Lemma all_bounds_line D names claims S δ reports : check_bounds claims δ reports = true ->
    all_bounds D names claims (Q2R δ) S -> has_reports names claims S reports ->
    all_results_are_true D names claims S reports.
  Proof.
    intros checked good observed. apply (all_pairs_sound _ _ _ _ _ observed checked).
    clear checked observed.
    intros c r ? checked observed f g B listed result. rewrite forallb_forall in checked.
    destruct (andb_prop _ _ (checked f listed)) as [[asked shown]%andb_prop valid].
    apply existsb_exists in asked as (? & ? & <-%same_side_sound). apply good; [easy..|].
    eapply (shows_sound c r f); [|exact observed | exact listed | exact valid|].
    - apply group_δ_encloses; [easy | enclose].
    - exact (proj1 (forallb_forall _ _) shown _ result).
  Qed.

  (** The results are checked too, though the theorem speaks of the goals alone. *)
  Definition check_passes δ c r := forallb (fun goal => let s := fst goal in existsb (fun f =>
    if same_side (about f) s then
      check_results c r f && check_lines c r f (group_δ_I c r match s with Lower => gap c | Upper =>
        false end δ) &&
      if gap c then shows c r f s ""%string (snd goal)
      else forallb (fun g => shows c r f s g (snd goal)) (found_groups r)
    else false) (findings r)) (goals c).

  Lemma all_pass names claims S δ_I δ reports :
    all_pairs (check_passes δ_I) claims reports = true ->
    encloses δ_I δ -> has_reports names claims S reports -> forall c, In c claims ->
      passes names c δ S.
  Proof.
    intros checked inside observed.
    enough (Forall2 (fun c _ => passes names c δ S) claims reports) as all.
    { clear - all. induction all; [easy | intros ? [<-|]; auto]. }
    apply (all_pairs_sound _ _ _ _ _ observed checked). clear checked observed.
    intros c r _ checked observed s goal g asked member. rewrite (proj1 observed) in member.
    apply (proj1 (forallb_forall _ _) checked), existsb_exists in asked as (f & listed & passed).
    cbn [fst snd] in passed. destruct same_side; [|easy].
    apply andb_prop in passed as [[_ valid]%andb_prop shown].
    eapply (shows_sound c r f); [|exact observed | exact listed | exact valid|];
      [now apply group_δ_encloses|].
    clear checked valid. destruct (gap c) eqn:is_gap;
      [|exact (proj1 (forallb_forall _ _) shown _ member)].
    unfold shows in *. rewrite is_gap in *. exact shown.
  Qed.

  Definition check_goals fixed (searches : list (list (claim X))) δ reports reports' :=
    all_pairs (check_passes (fraction δ)) fixed reports &&
    all_pairs (check_passes (fraction δ / size_I searches)%I) (concat searches) reports'.

  Lemma all_goals_event D names fixed searches :
    forallb (forallb check_proper) (fixed :: searches) = true ->
    Forall (fun c => search_of c = (None, None)) fixed ->
    Forall (fun claims => Forall (fun c => search_of c = search_of (hd c claims)) claims) searches
      ->
    is_valid (fun D => all_goals D names fixed searches) D.
  Proof.
    intros proper plain alike m δ _ ?.
    assert (each : forall claims keys, In claims (fixed :: searches) ->
      Forall (fun c => search_of c = keys) claims -> all_search keys claims).
    { intros claims keys listed%(proj1 (forallb_forall _ _) proper). unfold all_search.
      rewrite !Forall_forall. rewrite forallb_forall in listed. auto using check_proper_sound. }
    apply all_goals_valid; [lra | apply each; simpl; auto|]. rewrite Forall_forall in *.
    intros [|c claims] listed; [exists (None, None); constructor | exists (search_of c)].
    apply each; [now right | exact (alike _ listed)].
  Qed.

  Lemma all_goals_line D names fixed searches S δ reports reports' :
    check_goals fixed searches δ reports reports' = true ->
      all_goals D names fixed searches (Q2R δ) S ->
    has_reports names fixed S reports -> has_reports names (concat searches) S reports' ->
    Forall (fun c => is_met D names c S) (fixed ++ concat searches).
  Proof.
    intros [first second]%andb_prop good ? ?. apply Forall_forall.
    apply good; [apply (all_pass _ _ _ _ _ _ first) | apply (all_pass _ _ _ _ _ _ second)];
      enclose; easy || apply size_encloses.
  Qed.
End Study.

(** The event of the candidate that the rows chose. *)
Lemma chosen_event {X H} (P : weighted H) (good : H -> event X) D δ S h mass :
  for_each P good D (Q2R δ) S -> In h (support P) -> P h = Q2R mass ->
    (0 <? numerator mass)%Z = true ->
  good h D (Q2R (δ * mass)) S.
Proof. intros all ? same ?%rational_pos. rewrite Q2R_mult, <- same. apply all; [easy | lra]. Qed.

(** The result on the side [j] of the claim [i], for a carry-over to start from. *)
Lemma one_result {X} (D : distribution X) names claims S reports i j c r s own g B :
  all_results_are_true D names claims S reports ->
  nth_error claims i = Some c -> nth_error reports i = Some r -> gap c = false ->
  nth_error (findings r) j = Some (Finding s own [(g, B)]) ->
  bounds s (Q2R B) (true_metric D names c S g).
Proof.
  intros all. revert i. induction all as [|c' r' ? ? first _ IH]; intros [|i]; try easy; [|apply IH].
  intros [= ->] [= ->] plain listed%nth_error_In.
  specialize (first _ g B listed (or_introl eq_refl)). unfold is_true_of in first.
  now rewrite plain in first.
Qed.
