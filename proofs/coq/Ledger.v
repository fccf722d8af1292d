(** * The ledger, and events on a random subset of the rows *)

From Certified Require Export Probability StatementsLedger.

Lemma holds_cases P : (P /\ holds P = true) \/ (~ P /\ holds P = false).
Proof. unfold holds. destruct ClassicalDedekindReals.sig_not_dec; tauto. Qed.

Ltac by_truth :=
  repeat match goal with |- context [holds ?P] => destruct (holds_cases P) as [[? ->] | [? ->]] end.

Lemma in_among {X} (A : X -> Prop) S x : In x (among A S) <-> In x S /\ A x.
Proof. unfold among. rewrite filter_In. by_truth; intuition easy. Qed.

Lemma among_cons {X} (A : X -> Prop) x S :
  among A (x :: S) = if holds (A x) then x :: among A S else among A S.
Proof. reflexivity. Qed.

Lemma sum_among {X} (A : X -> Prop) S f : sum (among A S) f = ∑ x ∈ S, ⟦A x⟧ * f x.
Proof.
  induction S as [|x S IH]; [easy|]. rewrite among_cons. cbn [sum].
  by_truth; by_cases; cbn [sum]; tauto || lra.
Qed.

Lemma Pr_range {X} (D : distribution X) A : 0 <= Pr D A <= 1.
Proof. apply E_range. intros. apply indicator_range. Qed.

Lemma Pr_not {X} (D : distribution X) A : Pr D (fun x => ~ A x) = 1 - Pr D A.
Proof.
  unfold Pr. rewrite <- (E_const _ D 1), <- E_sub. apply E_ext. intros. by_cases; tauto || lra.
Qed.

Lemma E_sample_sum {X A} (D : distribution X) m (l : list A) f :
  E_sample D m (fun S => ∑ a ∈ l, f a S) = ∑ a ∈ l, E_sample D m (f a).
Proof. induction l; simpl; [apply E_sample_const | rewrite E_sample_add; now f_equal]. Qed.

Theorem ledger : ledger_statement.
Proof.
  intros X Line D m δ lines share good ? ? each%union_bound.
  apply (confidence_weaken _ _ _ _ _ each); [rewrite sum_scale; nra | auto].
Qed.

Theorem given_exists : given_exists_statement.
Proof.
  intros X D A meas. destruct (Pr_range D A) as [[pos | null] _].
  - unshelve eexists {| E f := / Pr D A * E D (fun x => ⟦A x⟧ * f x); measurable := measurable D |};
      auto using measurable_const, measurable_add, measurable_mul; cbv beta.
    + intros. rewrite (E_ext _ _ (fun x => c * ⟦A x⟧)), E_scale by (intros; ring).
      fold (Pr D A). field. lra.
    + intros. rewrite <- Rmult_plus_distr_l, <- E_add. f_equal. apply E_ext. intros. ring.
    + intros. rewrite (E_ext _ _ (fun x => c * (⟦A x⟧ * f x))), E_scale by (intros; ring). ring.
    + intros f c range. apply Rmult_le_pos; [left; positive | apply (E_nonneg _ D _ c)].
      intros x. specialize (range x). by_cases; lra.
    + intros f ? range [zero | zero]%Rmult_integral; [now apply Rinv_neq_0_compat in zero; lra|].
      apply E_null in zero; [|now apply measurable_mul | intros x; specialize (range x); by_cases;
        lra].
      apply Rmult_eq_0_compat_l. etransitivity; [|exact zero]. apply E_ext. intros x.
      destruct (indicator_cases (A x)) as [[_ ->] | [_ ->]]; by_cases; lra.
    + split; [intros f _; simpl; field; lra | easy].
  - exists D. split; [|easy]. intros f range. rewrite <- null, Rmult_0_l. apply Rle_antisym.
    + rewrite null. apply (E_le D 1). intros x. specialize (range x). by_cases; lra.
    + apply (E_nonneg _ D _ 1). intros x. specialize (range x). by_cases; lra.
Qed.

(** ** Given the keys of all rows, those in A are independent draws from D given A *)

Section Keys.
  Context {X K} (D : distribution X) (key : X -> K) keys (finite : ranges_over key keys).

  Lemma E_by_key u : E D (fun x => u (key x)) = ∑ k ∈ keys, Pr D (fun x => k = key x) * u k.
  Proof.
    pose proof (E_average D {| support := keys; weight := u |} (fun k x => ⟦k = key x⟧)) as swap.
    cbv [average] in swap. simpl in swap.
    rewrite (sum_ext _ _ (fun k => u k * Pr D (fun x => k = key x))) by (intros; ring).
    unfold Pr. rewrite swap. apply E_ext. intros x. destruct finite as [distinct all].
    rewrite (sum_ext _ _ (fun k => ⟦k = key x⟧ * u k)), sum_select by (easy || intros; ring).
    specialize (all x). by_cases; tauto || lra.
  Qed.

  (** Fubini's theorem fails for a [distribution] in general, but not for finitely many keys. *)
  Lemma E_swap {Y} (D' : distribution Y) m : forall h,
    E D' (fun y => E_sample D m (fun S => h y (map key S)))
    = E_sample D m (fun S => E D' (fun y => h y (map key S))).
  Proof.
    induction m as [|m IH]; intros h; [easy|]. cbn [E_sample map].
    pose (u y k := E_sample D m (fun S => h y (k :: map key S))).
    etransitivity; [apply E_ext; intros y; apply (E_by_key (u y))|].
    etransitivity; [|apply E_ext; intros x; apply (IH (fun y ks => h y (key x :: ks)))].
    etransitivity; [|symmetry; apply (E_by_key (fun k => E D' (fun y => u y k)))]. symmetry.
    apply (E_average D' {| support := keys; weight k := Pr D (fun x => k = key x) |}).
  Qed.

  Context A D' k0 (given : is_given D A D') (marks : forall x, A x <-> k0 = key x).

  Lemma given_marks m : forall g, (forall ks T, 0 <= g ks T <= 1) ->
    E_sample D m (fun S => g (map key S) (among A S))
    = E_sample D m (fun S => E_sample D' (length (among (eq k0) (map key S))) (g (map key S))).
  Proof.
    induction m as [|m IH]; intros g range; [easy|]. cbn [E_sample map].
    pose (mean_of f := E_sample D m (fun S =>
      E_sample D' (length (among (eq k0) (map key S))) (f (map key S)))).
    pose (inside x := mean_of (fun ks T => g (k0 :: ks) (x :: T))).
    pose (outside x := (1 - ⟦A x⟧) * mean_of (fun ks => g (key x :: ks))).
    assert (bounded : forall x, 0 <= inside x <= 1)
      by (intros; apply E_sample_range; intros; now apply E_sample_range).
    transitivity (E D (fun x => ⟦A x⟧ * inside x + outside x));
      [|transitivity (E D (fun x => E D' inside * ⟦A x⟧ + outside x))].
    - apply E_ext. intros x. unfold inside, outside, mean_of.
      rewrite <- (IH (fun ks T => g (k0 :: ks) (x :: T))), <- (IH (fun ks => g (key x :: ks)))
        by easy.
      cbn [among filter]. by_truth; by_cases; try tauto; [|unfold among; lra].
      rewrite <- (proj1 (marks x)) by easy. unfold among. lra.
    - rewrite !E_add, given, E_scale by easy. unfold Pr. ring.
    - apply E_ext. intros x. unfold outside. cbn [among filter]. specialize (marks x).
      by_truth; by_cases; try tauto; [|unfold mean_of, among; lra].
      replace (key x) with k0 by easy. unfold inside, mean_of.
      rewrite (E_swap D' m (fun y ks =>
        E_sample D' (length (among (eq k0) ks)) (fun T => g (k0 :: ks) (y :: T)))).
      cbn [length E_sample]. unfold among. lra.
  Qed.
End Keys.

Lemma finitely_many {X K} (key : X -> K) keys :
  (forall x, In (key x) keys) -> exists keys', ranges_over key keys'.
Proof.
  intros all. assert (same : forall a b : K, {a = b} + {a <> b}).
  { intros. destruct (ClassicalDedekindReals.sig_not_dec (a = b)); [left | right]; tauto. }
  exists (nodup same keys). split; [apply NoDup_nodup | intros; now apply nodup_In].
Qed.

Lemma subset_failure {X K} (D : distribution X) (key : X -> K) keys A D' k good own m :
  ranges_over key keys -> is_given D A D' -> is_valid good D' -> (forall x, A x -> key x = k) ->
  (exists c, forall ks, 0 <= own ks <= c) ->
  with_confidence D m (E_sample D m (fun S => own (map key S))) (fun S =>
    0 < own (map key S) -> among A S <> [] -> good D' (own (map key S)) (among A S)).
Proof.
  intros [_ all] given valid same [c range].
  pose (mark x := if holds (A x) then None else Some (key x)).
  pose (unmark := map (fun o : option K => match o with Some k' => k' | None => k end)).
  assert (back : forall S, unmark (map mark S) = map key S).
  { intros. unfold unmark. rewrite map_map. apply map_ext. intros x. unfold mark.
    by_truth; [symmetry|]; auto. }
  destruct (finitely_many mark (None :: map Some keys)) as [marks finite].
  { intros x. unfold mark. by_truth; [now left | right; now apply in_map]. }
  pose (fails ks T := ⟦~ (0 < own (unmark ks) -> T <> [] -> good D' (own (unmark ks)) T)⟧).
  unfold with_confidence. rewrite (E_sample_ext D m _ (fun S => fails (map mark S) (among A S)))
    by (intros; unfold fails; now rewrite back).
  rewrite (given_marks D mark marks finite A D' None given);
    [|intros x; unfold mark; now by_truth | intros; apply indicator_range].
  apply (E_sample_le D m c). intros S _. unfold fails. rewrite back.
  generalize (length (among (eq None) (map mark S))), (own (map key S)), (range (map key S)).
  intros n d ?. set (chance := E_sample D' n _).
  assert (0 <= chance <= 1) by (apply E_sample_range; intros; apply indicator_range).
  enough (chance <= d) by lra. destruct (classic ((0 < n)%nat /\ 0 < d)) as [[] | neither].
  - apply (confidence_imp D' d (good D' d)); auto.
  - apply (confidence_sure D'); [lra|]. intros [|] <-; [easy|]. intros ?. exfalso. apply neither.
    simpl. auto with arith.
Qed.

Theorem subsets : subsets_statement.
Proof.
  intros X K Line D key keys m δ lines A given good own finite each shares.
  eapply confidence_weaken; [apply (union_bound D lines) | | intros S _ all; exact all].
  - intros i listed. destruct (each i listed) as (? & ? & k & ?).
    apply (subset_failure D key keys (A i) (given i) k (good i) (fun ks => own ks i)); auto.
    exists δ. intros ks. destruct (shares ks) as [nonneg total].
    pose proof (term_le_sum _ _ i listed nonneg). split; [auto | lra].
  - rewrite <- E_sample_sum. apply E_sample_range. intros S _.
    destruct (shares (map key S)). split; [now apply sum_nonneg | easy].
Qed.

(** ** Intervals and classes *)

Theorem both_sides_valid : both_sides_statement.
Proof.
  intros X upper lower D first second m δ ? ?. replace δ with (δ / 2 + δ / 2) at 1 by lra.
  apply confidence_and; [apply first | apply second]; easy || lra.
Qed.

Lemma unclaimed_valid {X} (D : distribution X) : is_valid unclaimed D.
Proof. intros m δ _ ?. apply confidence_sure; [lra | easy]. Qed.

Lemma shared_out {K} (keys : list K) (present : K -> Prop) δ : 0 <= δ ->
  let own k := ⟦present k⟧ * (δ / size (among present keys)) in
  (forall k, 0 <= own k) /\ sum keys own <= δ.
Proof.
  intros ? own. unfold own. rewrite <- (sum_among present keys (fun _ => _)), sum_const.
  destruct (size_nonneg (among present keys)) as [|<-].
  - split; [intros; apply Rmult_le_pos; [apply indicator_range | positive] | right; field; lra].
  - unfold Rdiv. rewrite Rinv_0. split; intros; lra.
Qed.

Lemma size_pos {K} (l : list K) k : In k l -> 0 < size l.
Proof. destruct l; [easy|]. intros _. rewrite size_cons. pose proof (size_nonneg l). lra. Qed.

Theorem per_class_valid : per_class_statement.
Proof.
  intros X K D label classes given good [finite conditional] whole each m δ ? ?.
  replace δ with (δ / 2 + δ / 2) at 1 by lra. apply confidence_and; [apply whole; easy || lra|].
  eapply confidence_imp.
  - apply (subsets X K K D label classes m (δ / 2) classes (fun c x => label x = c) given
      (fun _ => good) (fun ks c => ⟦In c ks⟧ * (δ / 2 / size (among (fun k => In k ks) classes))));
      [easy | eauto |].
    intros ks. destruct (shared_out classes (fun k => In k ks) (δ / 2)); [lra | auto].
  - intros S _ all c listed. pose proof (size_pos _ _ listed).
    apply in_among in listed as [listed seen].
    specialize (all c listed). revert all. by_cases; [|easy]. rewrite Rmult_1_l. intros all.
    apply all; [positive|]. apply in_map_iff in seen as (x & ? & ?). intros none.
    apply (@in_nil _ x). rewrite <- none. now apply in_among.
Qed.

Lemma class_line {X K} (label : X -> K) classes given good D δ S names c :
  per_class label classes given good D δ S -> Permutation (found label classes S) names ->
  In c names -> good (given c) (δ / 2 / IZR (Z.of_nat (length names))) (of_class label c S).
Proof.
  intros [_ each] same listed. rewrite <- INR_IZR_INZ, <- (Permutation_length same).
  apply each. now rewrite same.
Qed.
