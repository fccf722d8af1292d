(** * Confidence given the keys of all rows, such as who is in which group *)

From Certified Require Export Ledger Tuples.

Lemma spread_nonneg {A} (l : list A) δ : 0 <= δ -> 0 <= δ / size l <= δ.
Proof.
  intros. destruct l as [|a l]; [unfold Rdiv, size; simpl; rewrite Rinv_0; lra|].
  rewrite size_cons. pose proof (size_nonneg l). split; [positive | apply div_le; nra].
Qed.

Lemma spread_total {A} (l : list A) δ : 0 <= δ -> ∑ _ ∈ l, δ / size l <= δ.
Proof. rewrite sum_const. destruct (size_nonneg l) as [|<-]; [right; field|]; lra. Qed.

Section Conditioning.
  Context {X K} (D : distribution X) (key : X -> K) keys (finite : ranges_over key keys) (m : nat).

  Definition chance_of ks := E_sample D m (fun S => ⟦ks = map key S⟧).
  Definition given_keys ks δ (good : list X -> Prop) :=
    with_confidence D m (δ * chance_of ks) (fun S => ks = map key S -> good S).

  Lemma chance_nonneg ks : 0 <= chance_of ks.
  Proof. apply (E_sample_range D m 1). intros. apply indicator_range. Qed.

  Lemma given_weaken ks δ δ' (good good' : list X -> Prop) : given_keys ks δ good -> δ <= δ' ->
    (forall S, ks = map key S -> good S -> good' S) -> given_keys ks δ' good'.
  Proof.
    intros likely ? ?. pose proof (chance_nonneg ks).
    apply (confidence_weaken _ _ _ _ _ likely); [nra | auto].
  Qed.

  Lemma given_sure ks δ (good : list X -> Prop) :
    0 <= δ -> (forall S, ks = map key S -> good S) -> given_keys ks δ good.
  Proof. intros. pose proof (chance_nonneg ks). apply confidence_sure; [nra | auto]. Qed.

  Lemma given_union {A} ks δ (l : list A) good : 0 <= δ ->
    (forall a, In a l -> given_keys ks (δ / size l) (good a)) ->
    given_keys ks δ (fun S => forall a, In a l -> good a S).
  Proof.
    intros total%(spread_total l) each%union_bound.
    apply (confidence_weaken _ _ _ _ _ each); [|auto].
    rewrite sum_const in *. pose proof (chance_nonneg ks). nra.
  Qed.

  Lemma given_subset ks δ A D' k good : 0 <= δ -> is_given D A D' -> is_valid good D' ->
    (forall x, A x -> key x = k) ->
    given_keys ks δ (fun S => 0 < δ -> among A S <> [] -> good D' δ (among A S)).
  Proof.
    intros ? given valid same. eapply confidence_weaken.
    - apply (subset_failure D key keys A D' k good (fun ks' => δ * ⟦ks = ks'⟧)); auto.
      exists δ. intros. by_cases; lra.
    - rewrite E_sample_scale. now right.
    - intros S _. cbv beta. by_cases; [now rewrite Rmult_1_r | easy].
  Qed.

  Lemma whatever_the_keys δ good : 0 <= δ ->
    (forall S, given_keys (map key S) δ good) -> with_confidence D m δ good.
  Proof.
    intros ? each. eapply confidence_weaken.
    - apply (union_bound D (tuples keys m) (fun ks => δ * chance_of ks) (fun ks S =>
        ks = map key S -> good S)).
      intros ks _. destruct (classic (exists S, ks = map key S)) as [[S ->] | none]; [apply each|].
      apply given_sure; [easy|]. intros S ?. destruct none. eauto.
    - rewrite sum_scale. enough (sum (tuples keys m) chance_of <= 1) by nra.
      unfold chance_of. rewrite <- (E_sample_sum D m _ (fun ks S => ⟦ks = map key S⟧)).
      apply E_sample_range. intros S _.
      rewrite (sum_ext _ _ (fun ks => ⟦ks = map key S⟧ * 1)), sum_select, Rmult_1_r;
        [apply indicator_range | apply tuples_distinct, finite | intros; ring].
    - intros S rows all. apply (all (map key S)); [|easy]. apply in_tuples. rewrite map_length.
      split; [easy|]. intros k (x & <- & _)%in_map_iff. apply finite.
  Qed.
End Conditioning.
