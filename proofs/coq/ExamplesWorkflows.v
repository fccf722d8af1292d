(** * The hypotheses of StatementsWorkflows.v can be met *)

From Certified Require Import Lines Examples TheoremsWorkflows.

Example for_each_applies : is_valid (for_each even (fun h => binomial (eq h))) coin.
Proof. apply for_each_valid; [apply even_prior | intros; apply binomial_valid]. Qed.

Example selection_applies :
  is_valid (selection 3 (fun i => stopping 1000 (fun r => binomial (eq (i <? r)%Z)))) coin.
Proof. apply selection_valid. intros. apply stopping_valid. intros. apply binomial_valid. Qed.

Example compression_applies :
  is_valid (compression 64 (fun bits => binomial (fun x => In x bits))) coin.
Proof. apply compression_valid. intros. apply binomial_valid. Qed.

(** The later model is made from the first rows. *)
Example followed_by_applies : with_confidence coin 30 (/ 20 + / 20)
  (followed_by 10 (binomial (eq true) coin (/ 20)) (fun S =>
    binomial (fun x => In x S) coin (/ 20))).
Proof. apply (followed_by_valid _ coin 10%Z 20%nat); intros; apply binomial_valid; lia || lra. Qed.

Definition disagreement_applies := disagreement _ _ coin (fun x => x) negb (fun _ => true).
