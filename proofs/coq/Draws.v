(** * Independent draws: each [a] in a list gives the outcome o with probability [chance a o] *)

From Certified Require Export Binomial.

Section Drawn.
  Context {A O : Type} (outcomes : list O) (chance : A -> O -> R).

  Fixpoint drawn (g : list A) (φ : list O -> R) :=
    match g with
    | [] => φ []
    | a :: g => ∑ o ∈ outcomes, chance a o * drawn g (fun os => φ (o :: os))
    end.

  Lemma drawn_sum {B} (l : list B) g : forall φ,
    drawn g (fun os => ∑ b ∈ l, φ b os) = ∑ b ∈ l, drawn g (φ b).
  Proof.
    induction g as [|a g IH]; intros; simpl; [easy|]. rewrite sum_swap. apply sum_ext.
    intros. now rewrite IH, sum_scale.
  Qed.

  Hypotheses (nonneg : forall a o, 0 <= chance a o) (total : forall a, sum outcomes (chance a) = 1).

  Definition possible g o := In o outcomes /\ exists a, In a g /\ 0 < chance a o.

  Lemma drawn_le g : forall φ ψ,
    (forall os, (forall o, In o os -> possible g o) -> φ os <= ψ os) -> drawn g φ <= drawn g ψ.
  Proof.
    induction g as [|a g IH]; intros φ ψ below; simpl; [now apply below|]. apply sum_le.
    intros o ?. destruct (nonneg a o) as [|<-]; [|lra]. apply Rmult_le_compat_l, IH; [lra|].
    intros os rest. apply below. unfold possible in *. simpl.
    intros ? [<-|(? & ? & ? & ?)%rest]; eauto.
  Qed.

  Lemma drawn_const g c : drawn g (fun _ => c) = c.
  Proof.
    induction g as [|a g IH]; simpl; [easy|].
    rewrite (sum_ext _ _ (fun o => c * chance a o)), sum_scale, total; intros; rewrite ?IH; ring.
  Qed.

  Lemma drawn_count (hit : O -> Prop) bias g :
    (forall a, ∑ o ∈ outcomes, chance a o * ⟦hit o⟧ = bias a) ->
    forall ψ, drawn g (fun os => ψ (∑ o ∈ os, ⟦hit o⟧)) = rounded bias g (fun k => ψ (INR k)).
  Proof.
    intros bias_is. induction g as [|a g IH]; intros; cbn [drawn rounded]; [easy|].
    set (miss := rounded bias g (fun k => ψ (INR k))). set (gain := _ - miss).
    rewrite (sum_ext _ _ (fun o => miss * chance a o + gain * (chance a o * ⟦hit o⟧))).
    { rewrite sum_add, !sum_scale, total, bias_is. ring. }
    intros o _. cbn [sum]. rewrite (IH (fun s => ψ (⟦hit o⟧ + s))). by_cases.
    - replace (fun k => ψ (1 + INR k)) with (fun k => ψ (INR (S k))); [unfold gain; ring|].
      extensionality k. now rewrite S_INR, Rplus_comm.
    - replace (fun k => ψ (0 + INR k)) with (fun k => ψ (INR k)); [fold miss; ring|].
      extensionality k. now rewrite Rplus_0_l.
  Qed.
End Drawn.
