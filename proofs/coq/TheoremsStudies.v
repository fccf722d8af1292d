(** * Every statement of StatementsStudies.v, with its proof *)

From Certified Require Export StatementsStudies.
From Certified Require Studies.

Theorem all_bounds_valid {X} (D : distribution X) names : all_bounds_statement D names.
Proof. apply Studies.all_bounds_valid. Qed.

Theorem all_goals_valid {X} (D : distribution X) names : all_goals_statement D names.
Proof. apply Studies.all_goals_valid. Qed.
