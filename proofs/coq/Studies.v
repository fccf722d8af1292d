(** * The two controls of a study *)

From Certified Require Export Chernoff TestSet Conditioning StatementsStudies.

(** ** One line *)

Section Given.
  Context {X} (D : distribution X) (A : X -> Prop).

  Lemma mean_given_const c : mean_given D A (fun _ => c) = c.
  Proof.
    unfold mean_given. by_truth; [apply E_const|].
    rewrite (E_ext _ _ (fun x => c * ⟦A x⟧)), E_scale by (intros; ring). fold (Pr D A). now field.
  Qed.

  (** Only constants count as measurable: the losses of a study need no more, being on a grid. *)
  Lemma restricted : exists D', E D' = mean_given D A.
  Proof.
    unshelve eexists {| E := mean_given D A; measurable f := exists c, f = fun _ => c |};
      [apply mean_given_const|..|easy].
    - intros. unfold mean_given. by_truth; [apply E_add|].
      rewrite <- Rdiv_plus_distr, <- E_add. f_equal. apply E_ext. intros. ring.
    - intros. unfold mean_given. by_truth; [apply E_scale|].
      rewrite (E_ext _ _ (fun x => c * (⟦A x⟧ * f x))), E_scale by (intros; ring). lra.
    - intros f c range. unfold mean_given. pose proof (Pr_range D A).
      by_truth; [now apply (E_nonneg _ D _ c)|]. apply div_nonneg; [apply (E_nonneg _ D _ c) | lra].
      intros x. specialize (range x). by_cases; lra.
    - intros c. now exists c.
    - intros f g [a ->] [b ->]. now exists (a + b).
    - intros f g [a ->] [b ->]. now exists (a * b).
    - intros f [c ->] _. rewrite !mean_given_const. by_cases; lra.
  Qed.

  Lemma restricted_is_given D' : E D' = mean_given D A -> is_given D A D'.
  Proof.
    intros same f range. rewrite same. unfold mean_given. by_truth; [|now field].
    enough (0 <= E D (fun x => ⟦A x⟧ * f x) <= Pr D A) by nra.
    split; [apply (E_nonneg _ D _ 1) | apply (E_le D 1)]; intros x; specialize (range x); by_cases;
      lra.
  Qed.
End Given.

Definition exact_value {X} (v : value X) :=
  match v with Hit hit => fun x => ⟦hit x⟧ | Loss l => exactly l end.

Lemma exact_range {X} (v : value X) x : 0 <= exact_value v x <= 1.
Proof. destruct v as [|l]; [apply indicator_range | apply (in_range _ l Lower)]. Qed.

Lemma true_mean_range {X} (D : distribution X) A v : 0 <= true_mean D A v <= 1.
Proof. unfold true_mean. destruct (restricted D A) as [D' <-]. apply E_range, exact_range. Qed.

Lemma E_mirrored {X} (D : distribution X) s f :
  E D (fun x => mirrored s (f x)) = mirrored s (E D f).
Proof. destruct s; simpl; [now rewrite E_sub, E_const | easy]. Qed.

Definition is_hit {X} s (hit : X -> Prop) x := match s with Lower => ~ hit x | Upper => hit x end.

Lemma mirrored_hit {X} s (hit : X -> Prop) x : mirrored s ⟦hit x⟧ = ⟦is_hit s hit x⟧.
Proof. destruct s; simpl; by_cases; tauto || lra. Qed.

Lemma grid_valid {X} (D : distribution X) (l : loss X) s :
  is_valid (chernoff (fun x => mirrored s (IZR (steps l s x) / 20000))) D.
Proof.
  set (f x := mirrored s _).
  assert (grid : forall x, 0 <= f x <= 1 /\ (f x = 1 \/ f x <= 19999 / 20000)).
  { intros x. unfold f. pose proof (in_range _ l s x) as [_ ?]. set (k := steps l s x) in *.
    destruct (Z_le_gt_dec k 0) as [?%IZR_le | ?%Z.gt_lt%Zlt_le_succ%IZR_le],
      (Z_le_gt_dec k 19999) as [?%IZR_le | ?%Z.gt_lt%Zlt_le_succ%IZR_le], s; simpl in *; lra. }
  apply chernoff_bound; [apply grid|]. intros one. apply Rle_antisym; [|apply Pr_range].
  apply Rle_trans with (E D (fun x => 20000 * (1 - f x))).
  - apply (E_le D 20000). intros x. specialize (grid x). by_cases; lra.
  - rewrite E_scale, E_sub, E_const. change (20000 * (1 - E D f) <= 0). lra.
Qed.

Definition line_holds {X} (v : value X) s : event X := fun D δ T =>
  forall B, gives v s δ T B -> bounds s B (E D (exact_value v)).

Lemma line_needs {X} (v : value X) s D δ T :
  (0 < δ -> T <> [] -> line_holds v s D δ T) -> line_holds v s D δ T.
Proof.
  intros so B given. pose proof given as [_ [trivial | (? & ? & _)]]; [|now apply so].
  pose proof (E_range D 1 _ (exact_range v)). destruct s; simpl in *; lra.
Qed.

Lemma line_valid {X} (v : value X) s D : is_valid (line_holds v s) D.
Proof.
  intros m δ rows pos. pose proof (E_range D 1 _ (exact_range v)) as range.
  enough (with_confidence D m δ (fun T => forall B, gives v s δ T B -> mirrored s B <> 1 ->
    E D (fun x => mirrored s (exact_value v x)) <= mirrored s B)) as likely.
  { apply (confidence_imp _ _ _ _ likely). intros T _ so B gave. specialize (so B gave).
    rewrite E_mirrored in so. change (fun x => exact_value v x) with (exact_value v) in so.
    destruct s; simpl in *; lra. }
  destruct v as [hit | l].
  - apply (confidence_imp _ _ _ _ (test_set X D (is_hit s hit) m δ ltac:(lra))).
    intros T _ good B [? [|(_ & _ & k & count & ?)]] ?; [easy|].
    rewrite (E_ext _ _ _ (mirrored_hit s hit)). apply (good k); try easy.
    unfold errors_are. rewrite <- count. apply sum_ext. intros. now rewrite mirrored_hit.
  - apply (confidence_imp _ _ _ _ (grid_valid D l s m δ rows pos)).
    intros T _ good B [? [|(_ & _ & small)]] ?; [easy|]. apply small in good.
    enough (E D (fun x => mirrored s (exactly l x))
      <= E D (fun x => mirrored s (IZR (steps l s x) / 20000) + ε)) as close
      by (rewrite E_add, E_const in close; simpl; lra).
    apply (E_le D 2). intros x. pose proof (in_range _ l s x). pose proof (is_rounded _ l x).
    unfold ε in *. destruct s; simpl; lra.
Qed.

(** ** A metric rises with each part *)

Lemma prevalence_rises s π u v u' v' : 0 <= π <= 1 -> 0 <= u <= u' -> v <= v' <= 1 ->
  at_prevalence Lower π u v <= at_prevalence s π u' v'.
Proof.
  intros. unfold at_prevalence. assert (0 <= π * u <= π * u') by nra.
  assert (0 <= (1 - π) * (1 - v') <= (1 - π) * (1 - v)) by nra.
  set (a := π * u) in *. set (a' := π * u') in *. set (b := _ * (1 - v)) in *.
  set (b' := _ * (1 - v')) in *.
  by_truth; simpl.
  - destruct s; simpl; lra.
  - replace (1 - 1) with 0 by ring. apply div_nonneg; lra.
  - replace a with 0 by lra. destruct s; simpl; lra.
  - apply le_div; [lra|]. unfold Rdiv. rewrite Rmult_assoc, (Rmult_comm (/ _)), <- Rmult_assoc.
    apply div_le; nra.
Qed.

Lemma combined_rises {A} formula s (l : list A) f g :
  match formula with Precision π | Npv π => 0 <= Q2R π <= 1 | _ => True end ->
  (forall a, In a l -> 0 <= f a <= g a /\ g a <= 1) ->
  combined formula Lower (map f l) <= combined formula s (map g l).
Proof.
  intros proper below.
  assert (each : forall n, 0 <= nth n (map f l) 0 <= nth n (map g l) 0 /\ nth n (map g l) 0 <= 1).
  { induction l as [|a l IH]; intros []; simpl in *; auto; lra. }
  pose proof (each 0%nat). pose proof (each 1%nat). unfold combined.
  set (u := nth 0 (map f l) 0) in *. set (u' := nth 0 (map g l) 0) in *.
  destruct formula; [| |apply prevalence_rises; lra..].
  - unfold mean, size. rewrite !sum_map, !map_length. apply (mean_le l), sum_le, below.
  - apply le_div; [lra|]. unfold Rdiv. rewrite Rmult_assoc, (Rmult_comm (/ _)), <- Rmult_assoc.
    apply div_le; nra.
Qed.

Section Study.
  Context {X} (D : distribution X) (names : list name) (m : nat).
  Notation members := (members names).

  (** ** The keys of a search. Names outside [names] are never found, so they count as none. *)

  Definition mark (key : option (X -> option name)) x : option name :=
    match key with Some key => if holds (In (key x) (map Some names)) then key x else None | None =>
      None end.
  Definition marks keys x := (mark (fst keys) x, mark (snd keys) x).

  Lemma marks_finite keys : exists all, ranges_over (marks keys) all.
  Proof.
    apply (finitely_many _ (list_prod (None :: map Some names) (None :: map Some names))).
    intros x. destruct keys as [[] []]; apply in_prod; simpl; by_truth; auto.
  Qed.

  Lemma same_members (l : listing X) S T :
    map (mark (key_of l)) S = map (mark (key_of l)) T -> members l S = members l T.
  Proof.
    destruct l as [|key]; [easy|]. intros same. apply filter_ext_in. intros n listed%(in_map Some).
    assert (seen : forall S, In (Some n) (map key S) <-> In (Some n) (map (mark (Some key)) S)).
    { induction S0 as [|x S0 IH]; [easy|]. cbn [map In]. rewrite IH. unfold mark at 2.
      by_truth; intuition congruence. }
    pose proof (seen S) as first. cbn [key_of] in same. rewrite same, <- seen in first.
    by_truth; tauto.
  Qed.

  Section Claim.
    Context (c : claim X) (proper : is_proper c) (S0 : list X).
    Let key := marks (search_of c).
    Notation given := (given_keys D key m (map key S0)).

    Lemma same_search S : map key S0 = map key S ->
      members (groups c) S = members (groups c) S0 /\ members (parts c) S = members (parts c) S0.
    Proof.
      intros same. split; apply same_members;
        [apply (f_equal (map fst)) in same | apply (f_equal (map snd)) in same];
        now rewrite !map_map in same.
    Qed.

    Lemma same_truth S s g B : map key S0 = map key S ->
      is_true_of D names c S s g B <-> is_true_of D names c S0 s g B.
    Proof.
      intros [first second]%same_search. cbv [is_true_of true_metric scaled].
      now rewrite first, second.
    Qed.

    Definition group_holds δ s g S :=
      forall B, group_gives names c S δ s g B -> bounds s B (true_metric D names c S g).

    Lemma one_group δ s g : 0 <= δ -> given δ (group_holds δ s g).
    Proof.
      intros nonneg. set (ps := members (parts c) S0).
      destruct (marks_finite (search_of c)) as [all finite].
      eapply given_weaken; [|apply Rle_refl|].
      - apply (given_union D key m _ δ ps (fun p S => forall B,
          gives (value_of c g p) s (δ / size ps) (among (counted c g p) S) B ->
          bounds s B (true_mean D (counted c g p) (value_of c g p))) nonneg).
        intros p _. destruct (restricted D (counted c g p)) as [D' mean_is].
        assert (exists k, forall x, counted c g p x -> key x = k) as [k same].
        { destruct (classic (exists y, counted c g p y)) as [(y & first & second & _) | none].
          - exists (key y). intros x (first' & second' & _). cbv [key marks search_of fst snd].
            f_equal.
            + destruct (groups c); simpl in *; now rewrite ?first, ?first'.
            + destruct (parts c); simpl in *; now rewrite ?second, ?second'.
          - exists (None, None). intros x ?. destruct none. eauto. }
        eapply given_weaken; [|apply Rle_refl|].
        + apply (given_subset D key all finite m _ _ _ D' k _ (proj1 (spread_nonneg ps δ nonneg))
            (restricted_is_given _ _ _ mean_is) (line_valid (value_of c g p) s D') same).
        + intros S _ so%line_needs. unfold true_mean. rewrite <- mean_is. exact so.
      - intros S [_ same]%same_search each B (part & weaker & gave).
        cbv [true_metric scaled] in *. rewrite same in *. fold ps in weaker, gave |- *.
        destruct proper as (wide & _ & prevalence).
        destruct s; simpl in *; [eapply Rle_trans; [exact weaker|] | eapply Rle_trans, weaker];
          apply Rplus_le_compat_l, (Rmult_le_compat_l _ _ _ wide),
            (combined_rises _ _ _ _ _ prevalence);
          intros p listed; pose proof (each p listed _ (gave p listed));
          pose proof (proj1 (gave p listed));
            pose proof (true_mean_range D (counted c g p) (value_of c g p));
          simpl in *; lra.
    Qed.

    Lemma shown_is_true S δ s g B :
      (forall s' h, In s' (if gap c then [Lower; Upper] else [s]) ->
         In h (members (groups c) S) -> group_holds δ s' h S) ->
      is_shown names c S δ s g B -> is_true_of D names c S s g B.
    Proof.
      unfold is_shown, is_true_of. intros each. destruct (gap c); [destruct s|].
      - intros [|(a & b & L & U & ? & ? & first%each & second%each & ?)]; simpl in *; auto.
        right. exists a, b. repeat split; easy || lra.
      - intros all a b ? ? ?. destruct (all a b) as (U & L & first%each & second%each & ?); simpl in
          *; auto. lra.
      - intros []. apply each; simpl; auto.
    Qed.

    Lemma all_groups δ s : 0 <= δ -> given (δ / size (sides c)) (fun S => forall g B,
      is_shown names c S (group_δ names c S true δ) s g B -> is_true_of D names c S s g B).
    Proof.
      intros [nonneg _]%(spread_nonneg (sides c)).
      set (used := if gap c then [Lower; Upper] else [s]).
      pose proof (proj1 (spread_nonneg used _ nonneg)) as halved.
      set (gs := members (groups c) S0). pose (own := δ / size (sides c) / size used / size gs).
      eapply given_weaken; [|apply Rle_refl|].
      - apply (given_union D key m _ _ used (fun s' S => forall g, In g gs ->
          group_holds own s' g S) nonneg).
        intros s' _. apply (given_union D key m _ _ gs (group_holds own s') halved).
        intros g _. apply (one_group _ s' g). now apply spread_nonneg.
      - intros S [same _]%same_search each g B. apply shown_is_true. unfold group_δ. rewrite same.
        replace (if gap c then 2 else 1) with (size used)
          by (unfold used, size; destruct (gap c); simpl; lra).
        intros s' h ? ?. now apply each.
    Qed.

    (** Given the keys, a goal that is truly missed is unlikely to pass. *)
    Lemma missed_goal δ : 0 <= δ -> ~ is_met D names c S0 ->
      given δ (fun S => ~ passes names c δ S).
    Proof.
      intros nonneg missed. pose proof (spread_nonneg (sides c) δ nonneg) as [? ?].
      assert (exists s goal g, In (s, goal) (goals c) /\ In g (members (groups c) S0) /\
        ~ is_true_of D names c S0 s g (Q2R goal)) as (s & goal & g & asked & listed & untrue).
      { apply NNPP. intros none. apply missed. intros s goal g ? ?. apply NNPP. intros ?.
      apply none. eauto 6. }
      enough (given δ (fun S => ~ is_shown names c S
        (group_δ names c S (match s with Lower => gap c | Upper => false end) δ) s g (Q2R goal)))
          as likely.
      { apply (given_weaken _ _ _ _ _ _ _ _ likely); [lra|].
      intros S [same _]%same_search fails passed.
        apply fails, passed; now rewrite ?same. }
      destruct (gap c) eqn:is_gap; [destruct s|].
      - apply (given_weaken _ _ _ _ _ _ _ _ (all_groups δ Lower nonneg)); [easy|].
        intros S same so shown%so. now apply same_truth in shown.
      - unfold is_true_of in untrue. unfold is_shown, group_δ. rewrite is_gap in *.
        assert (exists a b, In a (members (groups c) S0) /\ In b (members (groups c) S0) /\
          a <> b /\
          Q2R goal < true_metric D names c S0 a - true_metric D names c S0 b)
            as (a & b & ? & ? & ? & far).
        { apply NNPP. intros none. apply untrue. intros a b ? ? ?. apply Rnot_lt_le. intros ?.
        apply none. eauto 7. }
        set (own := _ / 2 / 1). assert (half : 0 <= own) by (unfold own; lra).
        eapply confidence_weaken;
          [exact (confidence_and D _ _ _ _ (one_group own Upper a half)
            (one_group own Lower b half))|..].
        + pose proof (chance_nonneg D key m (map key S0)).
          assert (2 * own <= δ) by (unfold own; lra). nra.
        + intros S _ [first second] same. pose proof (same_search S same) as [-> same_parts].
          intros all.
          destruct (all a b) as (U & L & up%(first same) & down%(second same) & ?); try easy.
          cbv [bounds true_metric scaled] in up, down, far. rewrite same_parts in *. lra.
      - unfold is_shown, group_δ.
        replace (match s with Lower | _ => false end) with false by now destruct s.
        rewrite is_gap. eapply given_weaken;
          [apply (one_group (δ / size (sides c) / 1 / 1) s g); lra | lra|].
        intros S same so [_ shown%so]. apply untrue, (same_truth S); [easy|]. unfold is_true_of.
        now rewrite is_gap.
    Qed.
  End Claim.

  Lemma one_claim c δ : is_proper c -> 0 <= δ ->
    with_confidence D m δ (fun S => forall s, In s (sides c) ->
    forall g B, is_shown names c S (group_δ names c S true δ) s g B ->
      is_true_of D names c S s g B).
  Proof.
    intros. destruct (marks_finite (search_of c)) as [all finite].
    apply (whatever_the_keys D _ all finite); [easy|]. intros S0.
    apply given_union; [easy|]. intros. now apply all_groups.
  Qed.

  Lemma one_search keys claims δ :
    all_search keys claims -> 0 <= δ -> with_confidence D m δ (fun S =>
    (forall c, In c claims -> passes names c δ S) -> forall c, In c claims -> is_met D names c S).
  Proof.
    intros alike ?. unfold all_search in alike. rewrite Forall_forall in alike.
    destruct (marks_finite keys) as [all finite].
    apply (whatever_the_keys D _ all finite); [easy|]. intros S0.
    destruct (classic (exists c, In c claims /\ ~ is_met D names c S0))
      as [(c & listed & missed) | none].
    - destruct (alike c listed) as [proper <-].
      apply (given_weaken _ _ _ _ _ _ _ _ (missed_goal c proper S0 δ ltac:(easy) missed)); [lra|].
      intros S _ fails passed. destruct fails. auto.
    - apply given_sure; [easy|]. intros S same _ c listed s goal g asked.
      destruct (alike c listed) as [_ <-].
      rewrite (proj1 (same_search c S0 S same)), (same_truth c S0 S _ _ _ same).
      revert s goal g asked.
      apply NNPP. intros missed. apply none. eauto.
  Qed.
End Study.

Theorem all_bounds_valid {X} (D : distribution X) names : all_bounds_statement D names.
Proof.
  intros claims m δ ? proper ?. rewrite Forall_forall in proper. eapply confidence_imp.
  - apply (ledger X _ D m δ claims (fun c => Q2R (share c))); try easy.
    intros c sound%proper. apply (one_claim D names m c _ sound), Rmult_le_pos;
      [easy | apply sound].
  - intros S _ all c s g B ? ?. now apply all.
Qed.

Theorem all_goals_valid {X} (D : distribution X) names : all_goals_statement D names.
Proof.
  intros fixed searches m δ nonneg plain alike. rewrite Forall_forall in alike.
  assert (always : forall c S T, In c fixed -> is_met D names c S -> is_met D names c T).
  { intros c S T listed. apply (proj1 (Forall_forall _ _) plain) in listed as [_ none].
    cbv [is_met is_true_of true_metric scaled]. unfold search_of in none.
    now destruct (groups c), (parts c). }
  destruct (classic (forall c, In c fixed -> is_met D names c [])) as [met | missed].
  - eapply confidence_weaken;
      [apply (union_bound D searches) | apply (spread_total searches δ nonneg)|].
    + intros claims [keys same]%alike. apply (one_search D names m keys claims _ same).
      now apply spread_nonneg.
    + intros S _ each _ passed c [listed | (claims & ? & ?)%in_concat]%in_app_or; [eauto|].
      apply (each claims); try easy. intros. apply passed, in_concat. eauto.
  - apply (confidence_imp _ _ _ _ (one_search D names m _ fixed δ plain nonneg)).
    intros S _ so passed. destruct missed. eauto.
Qed.
