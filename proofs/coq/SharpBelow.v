(** * The sharp bound from below: the same theorem, for the negated margins *)

From Certified Require Export StatementsClasses Menu.

Lemma negated_voters {X H} (D : distribution X) (margin : H -> X -> R) :
  are_voters D margin -> are_voters D (fun h x => - margin h x).
Proof.
  intros voters h. destruct (voters h) as [meas range].
  split; [|intros x; specialize (range x); lra].
  eapply measurable_ext, (measurable_affine D 0 (-1) _ meas). intros. simpl. ring.
Qed.

Lemma negated_vote {X H} (margin : H -> X -> R) Q x :
  vote (fun h x => - margin h x) Q x = - vote margin Q x.
Proof.
  unfold vote. rewrite (average_ext Q _ (fun h => -1 * margin h x)), average_scale; intros; ring.
Qed.

Lemma negated_error {X H} (D : distribution X) (margin : H -> X -> R) Q η :
  true_error D (fun h x => - margin h x) Q η = 1 - E D (fun x => ⟦vote margin Q x < - η⟧).
Proof.
  rewrite <- (E_const _ D 1), <- E_sub. apply E_ext. intros. rewrite negated_vote. by_cases; lra.
Qed.

Theorem sharp_lower : sharp_lower_statement.
Proof.
  intros X H D margin P m δ voters%negated_voters ? ? ?. split; [now apply whole_menu|].
  intros S Q N j kind η good posterior listed range loss. rewrite <- negated_error.
  replace (fun x => loss _) with (fun x => loss (vote (fun h x => - margin h x) Q x)).
  - exact (good Q N j kind posterior listed η range).
  - extensionality x. now rewrite negated_vote.
Qed.
