(** * Every statement of StatementsCode.v, with its proof *)

From Certified Require Export StatementsCode.
From Certified Require Code.

Theorem code_is_a_prior d C : code_statement d C.
Proof. split; [now apply Code.code_is_countable_prior | now apply Code.code_prior_exists]. Qed.
