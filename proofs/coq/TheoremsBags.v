(** * Every statement of StatementsBags.v, with its proof *)

From Certified Require Export StatementsBags.
From Certified Require Bags.

Theorem out_of_bag {X H} (D : distribution X) drew (margin : list X -> H -> X -> R) :
  out_of_bag_statement D drew margin.
Proof. intros P order n m δ discrete bagged. now apply Bags.out_of_bag. Qed.
