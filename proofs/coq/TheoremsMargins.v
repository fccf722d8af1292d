(** * Every statement of StatementsMargins.v, with its proof *)

From Certified Require Export StatementsMargins.
From Certified Require Margins.

Theorem margin_theorems {X H} (D : distribution X) (margin : H -> X -> R) :
  margin_theorems_statement D margin.
Proof. intros theorem P m δ voters. now apply Margins.margin_theorems. Qed.
