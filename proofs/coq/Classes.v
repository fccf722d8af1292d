(** * The sharp bound with many classes

    Each drawn voter names a class at random, and tosses one coin unless it named the label. Against
    a rival c, the draw is right if it named the label, or a class other than c and tossed heads.
    The loss is that at most j draws are right against some rival. *)

From Certified Require Export StatementsClasses Menu Draws.

Lemma measurable_sum {X A} (D : distribution X) (l : list A) f :
  (forall a, measurable D (f a)) -> measurable D (fun x => ∑ a ∈ l, f a x).
Proof. induction l; simpl; auto using measurable_const, measurable_add. Qed.

Lemma sum_class C f c : (c < C)%nat -> ∑ k ∈ seq 0 C, ⟦k = c⟧ * f k = f c.
Proof.
  intros. rewrite sum_select by apply seq_NoDup.
  by_cases; [ring|]. exfalso. assert (In c (seq 0 C)) by (apply in_seq; lia). tauto.
Qed.

Inductive toss := Label | Heads | Tails.
Definition right_against (c : nat) (o : nat * toss) :=
  match snd o with Label => True | Heads => fst o <> c | Tails => False end.

Section Classes.
  Context {X H} (D : distribution X) (C : nat) (label : X -> nat) (share : H -> X -> nat -> R).
  Hypothesis voters : are_class_voters D C label share.
  Let labelled : forall x, (label x < C)%nat. Proof. apply voters. Qed.
  Let nonneg : forall h x c, 0 <= share h x c. Proof. apply voters. Qed.
  Let total : forall h x, ∑ c ∈ seq 0 C, share h x c = 1. Proof. apply voters. Qed.

  Lemma two_shares h x c : (c < C)%nat -> c <> label x -> share h x (label x) + share h x c <= 1.
  Proof.
    intros. rewrite <- (total h x), <- (Rplus_0_r (share h x c)).
    apply (sum_incl [label x; c] _ (fun c => share h x c)); auto.
    - repeat constructor; simpl; tauto.
    - specialize (labelled x). intros ? [<-|[<-|[]]]; apply in_seq; lia.
  Qed.

  Lemma own_share h x : 0 <= share h x (label x) <= 1.
  Proof.
    split; [easy|]. rewrite <- (total h x). apply (term_le_sum _ (fun c => share h x c)); auto.
    specialize (labelled x). apply in_seq. lia.
  Qed.

  Lemma class_margin_voters : are_voters D (class_margin label share).
  Proof.
    intros h. unfold class_margin. split; [|intros x; pose proof (own_share h x); lra].
    apply (measurable_ext D (fun x => -1 + 2 * ∑ c ∈ seq 0 C, ⟦label x = c⟧ * share h x c)).
    - intros x. rewrite (sum_ext _ _ (fun c => ⟦c = label x⟧ * share h x c)), sum_class;
        [ring | easy|]. intros. by_cases; congruence.
    - apply measurable_affine, measurable_sum. intros. apply measurable_mul; apply voters.
  Qed.

  Section Leads.
    Context {P Q : weighted H} (posterior : is_posterior P Q).

    Lemma class_vote x : vote (class_margin label share) Q x
      = 2 * class_weight share Q x (label x) - 1.
    Proof.
      unfold vote, class_margin.
      now rewrite average_sub, average_scale, (average_const Q posterior).
    Qed.

    Lemma lead_at_most_1 r : lead label share Q r <= 1.
    Proof.
      destruct r as [x c]. simpl. unfold class_weight.
      rewrite <- average_sub, <- (average_const Q posterior 1). apply (average_le Q posterior).
      intros h _. pose proof (own_share h x). pose proof (nonneg h x c). lra.
    Qed.

    Lemma margin_le_lead x c : (c < C)%nat -> c <> label x ->
      -1 <= vote (class_margin label share) Q x <= lead label share Q (x, c).
    Proof.
      intros class other. split; [apply (vote_range D _ class_margin_voters posterior)|].
      simpl. unfold class_weight. rewrite <- average_sub. apply (average_le Q posterior).
      intros h _. pose proof (two_shares h x c class other). unfold class_margin. lra.
    Qed.
  End Leads.

  (** ** The loss of a tuple *)

  Let outcomes := flat_map (fun k => [(k, Label); (k, Heads); (k, Tails)]) (seq 0 C).
  Let chance x h (o : nat * toss) := share h x (fst o) *
    match snd o with Label => ⟦label x = fst o⟧ | _ => / 2 + - / 2 * ⟦label x = fst o⟧ end.
  Let few j (hit : nat * toss -> Prop) os := ∑ o ∈ os, ⟦hit o⟧ <= INR j.

  (** A class that cannot be a rival adds nothing to the event, so c may be any number. *)
  Definition class_loss j g x :=
    drawn outcomes (chance x) g (fun os => ⟦exists c, few j (right_against c) os⟧).

  Lemma chance_nonneg x h o : 0 <= chance x h o.
  Proof. apply Rmult_le_pos; [easy|]. destruct (snd o); by_cases; lra. Qed.

  Lemma chance_total x h : sum outcomes (chance x h) = 1.
  Proof.
    unfold outcomes. rewrite sum_flat_map, <- (total h x). apply sum_ext. intros.
    unfold chance. simpl. lra.
  Qed.
  Hint Resolve chance_nonneg chance_total : core.

  Lemma class_loss_is_loss j g : is_loss D (class_loss j g).
  Proof.
    unfold class_loss. split.
    - generalize (fun os => ⟦exists c, few j (right_against c) os⟧).
      induction g as [|h g IH]; intros φ; simpl; [apply measurable_const|].
      apply measurable_sum. intros [k t]. apply measurable_mul, IH.
      apply measurable_mul; [apply voters|]. simpl.
      destruct t; [|apply measurable_affine..]; apply voters.
    - intros x. rewrite <- (drawn_const outcomes (chance x) (chance_total x) g 0),
        <- (drawn_const outcomes (chance x) (chance_total x) g 1).
      split; apply drawn_le; auto; intros; apply indicator_range.
  Qed.

  Lemma chance_of_label x h : ∑ o ∈ outcomes, chance x h o * ⟦snd o = Label⟧ = share h x (label x).
  Proof.
    unfold outcomes. rewrite sum_flat_map, <- (sum_class C (share h x)) by easy. apply sum_ext.
    intros. unfold chance. simpl. by_cases; congruence || lra.
  Qed.

  Lemma chance_against x c : (c < C)%nat -> c <> label x -> forall h,
    ∑ o ∈ outcomes, chance x h o * ⟦right_against c o⟧
    = / 2 * (1 + (share h x (label x) - share h x c)).
  Proof.
    intros ? ? h. unfold outcomes. rewrite sum_flat_map, (sum_ext _ _ (fun k =>
      / 2 * (share h x k + ⟦k = label x⟧ * share h x k + -1 * (⟦k = c⟧ * share h x k)))).
    - rewrite sum_scale, !sum_add, sum_scale, !sum_class, total by easy. ring.
    - intros k _. unfold chance, right_against. simpl. by_cases; lra || tauto || congruence.
  Qed.

  Section Posterior.
    Context {P Q : weighted H} (posterior : is_posterior P Q) (N j : nat).
    Let mean_drawn x φ := average (power Q N) (fun g => drawn outcomes (chance x) g φ).
    Let mean_loss x := average (power Q N) (fun g => class_loss j g x).

    Lemma mean_few x hit bias : (forall h, ∑ o ∈ outcomes, chance x h o * ⟦hit o⟧ = bias h) ->
      mean_drawn x (fun os => ⟦few j hit os⟧) = F j N (average Q bias).
    Proof.
      intros bias_is. unfold F. rewrite <- (average_power_rounded posterior). apply average_ext.
      intros g _. unfold few.
      rewrite (drawn_count _ _ (chance_total x) _ _ g bias_is (fun s => ⟦s <= INR j⟧)). f_equal.
      extensionality k. pose proof (le_INR k j). pose proof (INR_le k j). by_cases; tauto.
    Qed.

    Lemma mean_against x c : (c < C)%nat -> c <> label x ->
      mean_drawn x (fun os => ⟦few j (right_against c) os⟧)
      = F j N ((1 + lead label share Q (x, c)) / 2).
    Proof.
      intros class other. rewrite (mean_few _ _ _ (chance_against x c class other)). f_equal.
      rewrite average_scale, average_add, (average_const Q posterior), average_sub.
      apply Rmult_comm.
    Qed.

    Lemma mean_drawn_le x φ ψ :
      (forall os, (forall o, In o os -> possible outcomes (chance x) (support Q) o) ->
        φ os <= ψ os) -> mean_drawn x φ <= mean_drawn x ψ.
    Proof.
      intros below. apply (average_le _ (power_posterior posterior N)).
      intros g [_ from_Q]%in_tuples. apply drawn_le; [easy|]. intros os each. apply below.
      intros o (? & h & ?%from_Q & ?)%each. split; eauto.
    Qed.

    Lemma few_weaken (hit hit' : nat * toss -> Prop) os :
      (forall o, In o os -> hit' o -> hit o) -> few j hit os -> few j hit' os.
    Proof.
      intros fewer. apply Rle_trans, sum_le. intros o listed. specialize (fewer o listed).
      by_cases; tauto || lra.
    Qed.

    Lemma mean_loss_above x c : (c < C)%nat -> c <> label x ->
      F j N ((1 + lead label share Q (x, c)) / 2) <= mean_loss x.
    Proof.
      intros. rewrite <- mean_against by easy. apply mean_drawn_le. intros os _.
      by_cases; try lra. exfalso. eauto.
    Qed.

    Lemma mean_loss_by_margin x :
      mean_loss x <= F j N ((1 + vote (class_margin label share) Q x) / 2).
    Proof.
      replace (_ / 2) with (class_weight share Q x (label x))
        by (rewrite (class_vote posterior); lra).
      unfold class_weight. rewrite <- (mean_few _ _ _ (chance_of_label x)).
      apply mean_drawn_le. intros os _.
      enough ((exists c, few j (right_against c) os) -> few j (fun o => snd o = Label) os)
        by (by_cases; tauto || lra).
      intros [c beaten]. revert beaten. apply few_weaken. unfold right_against. now intros o _ ->.
    Qed.

    Lemma mean_loss_by_leads listed rows x : lists_classes C share listed Q rows -> In x rows ->
      mean_loss x
      <= ∑ c ∈ remove Nat.eq_dec (label x) listed, F j N ((1 + lead label share Q (x, c)) / 2).
    Proof.
      intros (distinct & two & known & named) row. set (others := remove _ _ _).
      assert (exists c, In c others) as [spare ?].
      { destruct listed as [|a [|b rest]]; simpl in two; try lia.
        apply NoDup_cons_iff in distinct as [new _]. simpl in new.
        destruct (Nat.eq_dec a (label x)); [exists b | exists a]; apply in_in_remove; simpl;
          intuition congruence. }
      rewrite (sum_ext _ _ (fun c => mean_drawn x (fun os => ⟦few j (right_against c) os⟧))).
      2: { intros c [?%known%in_seq ?]%in_remove. now rewrite mean_against by lia. }
      unfold mean_drawn. rewrite <- (average_sum (power Q N)).
      erewrite average_ext; [|intros; symmetry; apply drawn_sum].
      apply mean_drawn_le. intros os each.
      destruct (indicator_cases (exists c, few j (right_against c) os)) as [[[c beaten] ->]|[_ ->]];
        [|apply sum_nonneg; intros; apply indicator_range].
      enough (exists c, In c others /\ few j (right_against c) os) as (c' & rival & ?).
      { eapply Rle_trans, term_le_sum; [|exact rival | intros; apply indicator_range].
        cbv beta. by_cases; tauto || lra. }
      destruct (classic (In c others)) as [|unnamed]; [eauto|]. exists spare. split; [easy|].
      revert beaten. apply few_weaken. intros [k t] (outcome & h & ? & pos)%each.
      unfold right_against. destruct t; simpl; try easy. intros _ ->.
      apply in_flat_map in outcome as (k & ?%in_seq & same).
      assert (k = c) as -> by (simpl in same; intuition congruence).
      revert pos. unfold chance. simpl. by_cases; intros; [lra|].
      apply unnamed, in_in_remove; [congruence|]. apply (named x h); easy || lia || lra.
    Qed.

    Lemma mean_loss_range x : 0 <= mean_loss x <= 1.
    Proof.
      apply (average_range _ (power_posterior posterior N)). intros. apply class_loss_is_loss.
    Qed.

    Lemma class_error_le_risk η : -1 <= η <= 1 ->
      class_error D C label share Q η * F j N ((1 + η) / 2) <= risk D (class_loss j) (power Q N).
    Proof.
      intros. unfold risk, class_error. rewrite E_average, Rmult_comm, <- E_scale.
      apply (E_le D 1). intros x. fold (mean_loss x). pose proof (mean_loss_range x).
      pose proof (F_range j N ((1 + η) / 2) ltac:(lra)).
      destruct (indicator_cases (exists c, (c < C)%nat /\ c <> label x /\ lead label share Q (x, c)
      <= η))
        as [[(c & class & other & ?) ->]|[_ ->]]; [|lra].
      pose proof (mean_loss_above x c class other).
      pose proof (margin_le_lead posterior x c class other).
      pose proof (F_decreasing j N ((1 + lead label share Q (x, c)) / 2) ((1 + η) / 2)). lra.
    Qed.

    Lemma class_sample_risk S listed wrong others :
      Permutation S (wrong ++ others) -> lists_classes C share listed Q others -> 0 < size S ->
      0 <= sample_risk (class_loss j) (power Q N) S
      <= (∑ x ∈ wrong, F j N ((1 + vote (class_margin label share) Q x) / 2)
          + ∑ r ∈ rivals label listed others, F j N ((1 + lead label share Q r) / 2)) / size S.
    Proof.
      intros order lists ?. unfold sample_risk. rewrite average_mean.
      split; [apply mean_range, mean_loss_range|]. apply Rmult_le_compat_r; [left; positive|].
      unfold rivals. rewrite (sum_permutation _ _ _ order), sum_app, sum_flat_map.
      apply Rplus_le_compat; apply sum_le; intros; [apply mean_loss_by_margin|].
      rewrite sum_map. now apply (mean_loss_by_leads listed others).
    Qed.
  End Posterior.

  Theorem class_margin_bounds : class_margin_statement D C label share.
  Proof.
    intros _. split; [apply class_margin_voters|]. intros Q η posterior. apply (E_le D 1). intros x.
    by_cases; try lra. exfalso.
    match goal with errs : exists _, _ |- _ => destruct errs as (c & class & other & ?) end.
    pose proof (margin_le_lead posterior x c class other). lra.
  Qed.

  Theorem many_classes : many_classes_statement D C label share.
  Proof.
    intros P m δ _ prior rows ?. eapply confidence_weaken.
    - apply (union_bound D menu (fun _ => δ / 1368) (fun '(N, j, kind) S =>
        forall Q, is_posterior P Q -> exists d, d <= cost P Q (Z.to_nat N) kind /\
        kl_at_most (sample_risk (class_loss (Z.to_nat j)) (power Q (Z.to_nat N)) S)
          (risk D (class_loss (Z.to_nat j)) (power Q (Z.to_nat N)))
          ((d + ln (ξ m / (δ / 1368))) / INR m))).
      intros [[N j] kind] listed%menu_kinds.
      destruct (menu_priors H P (Z.to_nat N) kind prior listed) as (Π & ? & divergence).
      assert (setting : gibbs_setting D Π (class_loss (Z.to_nat j)) m (δ / 1368))
        by (split; auto using class_loss_is_loss with positive).
      apply (confidence_imp _ _ _ _ (pac_bayes_kl _ _ _ _ _ setting setting)).
      intros S _ bound Q []%divergence. eauto.
    - rewrite sum_const, menu_size. lra.
    - intros S <- all Q N j kind η listed wrong others posterior on_menu ? order lists.
      destruct (all _ on_menu Q posterior) as (d & ? & bound). apply lt_0_INR in rows.
      pose proof (class_sample_risk posterior (Z.to_nat N) (Z.to_nat j) S _ _ _ order lists rows).
      apply kl_upper_inverts in bound; [|easy]. apply (kl_upper_monotone _ _ _ _ _ _ bound).
      + now apply (class_error_le_risk posterior).
      + easy.
      + apply Rmult_le_compat_r; [left; positive | lra].
  Qed.
End Classes.
