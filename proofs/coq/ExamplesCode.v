(** * The hypotheses of StatementsCode.v can be met *)

From Coq Require Import QArith.
From Certified Require Import CodeChecker TheoremsCode.
Open Scope R_scope.

(** The example of docs/reference/formats/model.md, with 10 features and 2 classes. *)
Definition stump := Tree Float32 Votes (Split 3 Right (At 555 (-4) 0) (Leaf 0) (Leaf 1)).
Definition its_mass := 3 # 1280 * 2 ^ 22.

Example mass_of_the_stump : code_mass 10 2 stump = Q2R its_mass.
Proof. cbv - [Rmult Rinv IZR]. field. Qed.

Example code_certificate_applies : exists P Q,
  is_code_prior 10 2 P /\ is_posterior P Q /\ has_weights P Q [(1%Z, its_mass)].
Proof.
  destruct (code_is_a_prior 10 2 eq_refl eq_refl) as [_ [P coded]].
  exists P, (restricted (fun _ => 1) [stump]). split; [easy|].
  apply (@code_vote 10 2 [stump]); [now vm_compute | easy|]. repeat constructor. simpl. lra.
Qed.

Example too_much_mass : check_code 10 2 [stump] [(1%Z, 3 # 1280 * 2 ^ 22 - 1)] = false.
Proof. now vm_compute. Qed.

Example listed_twice : check_code 10 2 [stump; stump] [(1%Z, its_mass); (1%Z, its_mass)] = false.
Proof. now vm_compute. Qed.
