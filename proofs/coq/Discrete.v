(** * Discrete distributions: the order of integrals, and limits of events *)

From Certified Require Export StatementsDiscrete Tuples.

Lemma without_repeats {A} (l : list A) : exists l', NoDup l' /\ incl l l'.
Proof.
  induction l as [|a l (l' & ? & ?)]; [exists []; split; [constructor | easy]|].
  destruct (classic (In a l')); [exists l' | exists (a :: l')];
    auto using NoDup_cons with datatypes.
Qed.

Lemma up_to_any a b c : 0 <= c -> (forall ε, 0 < ε -> a <= b + c * ε) -> a <= b.
Proof.
  intros ? near. apply le_epsilon. intros ε ?. specialize (near (ε / (c + 1)) ltac:(positive)).
  assert ((c + 1) * (ε / (c + 1)) = ε) by (field; lra). assert (0 < ε / (c + 1)) by positive. lra.
Qed.

Lemma some_row {X} (D : distribution X) : inhabited X.
Proof.
  apply NNPP. intros none.
  enough (E D (fun _ => 0) = E D (fun _ => 1)) by (rewrite !E_const in *; lra).
  apply E_ext. intros x. now destruct none.
Qed.

Section Discrete.
  Context {X} (D : distribution X) (discrete : is_discrete D).

  Lemma nearly_finite ε : 0 < ε -> exists Q : weighted X,
    forall f c, (forall x, 0 <= f x <= c) -> 0 <= E D f - average Q f <= c * ε.
  Proof.
    intros (l & distinct & rest)%discrete.
    exists {| support := l; weight a := E D (fun x => ⟦a = x⟧) |}. intros f c range.
    replace (average _ f) with (E D (fun x => ⟦In x l⟧ * f x)).
    2: { rewrite (E_ext D _ (fun x => average (restricted f l) (fun a => ⟦a = x⟧))), <- E_average.
         - apply sum_ext. intros. apply Rmult_comm.
         - intros x. rewrite <- sum_select by easy. apply sum_ext. intros. apply Rmult_comm. }
    destruct (some_row D) as [x0]. pose proof (range x0). rewrite <- E_sub. split.
    - apply (E_nonneg _ D _ c). intros x. specialize (range x). by_cases; lra.
    - apply Rle_trans with (c * E D (fun x => ⟦~ In x l⟧)); [|nra]. rewrite <- E_scale.
      apply (E_le D c). intros x. specialize (range x). by_cases; tauto || lra.
  Qed.

  Lemma exchange m c f : (forall x S, 0 <= f x S <= c) ->
    E D (fun x => E_sample D m (f x)) = E_sample D m (fun S => E D (fun x => f x S)).
  Proof.
    intros range. destruct (some_row D) as [x0]. pose proof (range x0 []).
    set (rows_last := E D _). set (rows_first := E_sample D m _).
    enough (near : forall ε, 0 < ε ->
      rows_last <= rows_first + c * ε /\ rows_first <= rows_last + c * ε)
      by (apply Rle_antisym; apply (up_to_any _ _ c); lra || apply near).
    intros ε [Q near]%nearly_finite.
    pose proof (near _ c (fun x => E_sample_range D m c (f x) (fun S _ => range x S))) as last.
    pose proof (E_sample_range D m _ _ (fun S _ => near _ c (fun x => range x S))) as first.
    rewrite (E_sample_ext D m _ (fun S => E D (fun x => f x S) + -1 * average Q (fun x => f x S))),
      E_sample_add, E_sample_scale, E_sample_average in first by (intros; ring).
    unfold rows_last, rows_first. lra.
  Qed.

  Lemma all_rows_among l ε m : E D (fun x => ⟦~ In x l⟧) <= ε ->
    with_confidence D m (INR m * ε) (fun S => incl S l).
  Proof.
    intros rare. unfold with_confidence. induction m as [|m IH]; cbn [E_sample].
    { pose proof (incl_nil_l l). simpl. by_cases; tauto || lra. }
    set (rest := E_sample D m _) in IH.
    apply Rle_trans with (E D (fun x => ⟦~ In x l⟧ + rest)); [|rewrite E_add, E_const, S_INR; lra].
    apply (E_le D 2). intros x. rewrite <- (E_sample_const D m ⟦~ In x l⟧).
    set (lost := E_sample D m (fun S => ⟦~ incl (x :: S) l⟧)). unfold rest.
    replace (_ - lost) with (E_sample D m (fun S =>
      ⟦~ In x l⟧ + ⟦~ incl S l⟧ + -1 * ⟦~ incl (x :: S) l⟧))
      by (unfold lost; rewrite !E_sample_add, E_sample_scale; ring).
    apply E_sample_range. intros S _. pose proof (@incl_cons _ x S l). by_cases; tauto || lra.
  Qed.
End Discrete.

(** Nearly all samples are in a finite list, and for those one finite set of voters is the worst. *)
Theorem countable_prior : countable_prior_statement.
Proof.
  intros X H D mass good m δ discrete [nonneg total] likely shrinks.
  assert (worst : forall samples, exists l, NoDup l /\ forall S, In S samples ->
    good (restricted mass l) S -> forall l', NoDup l' -> good (restricted mass l') S).
  { induction samples as [|S samples (l & ? & IH)]; [exists []; split; [constructor | easy]|].
    destruct (classic (forall l', good (restricted mass l') S)) as [|[bad ?]%not_all_ex_not].
    - exists l. split; [easy|]. intros ? [<-|]; auto.
    - destruct (without_repeats (bad ++ l)) as (both & ? & [? ?]%incl_app_inv). exists both.
      split; [easy|]. intros ? [<-|] ?; [exfalso|apply IH]; eauto. }
  apply (up_to_any _ _ (INR m)); [positive|]. intros ε (rows & _ & rare)%discrete.
  destruct (worst (tuples rows m)) as (l & ? & enough).
  eapply confidence_imp; [apply confidence_and; [apply (likely (restricted mass l))|]|].
  - repeat split; simpl; auto.
  - apply all_rows_among, rare.
  - intros S ? [? ?]. apply enough; [now apply in_tuples | easy].
Qed.

Lemma posterior_of_more {H} (mass : H -> R) l l' Q : incl l l' ->
  is_posterior (restricted mass l) Q -> is_posterior (restricted mass l') Q.
Proof.
  intros more (? & ? & each). split; [easy|]. split; [easy|]. intros h (? & ?%more & ?)%each. easy.
Qed.
