(** * Every statement of StatementsLedger.v, with its proof *)

From Certified Require Export StatementsLedger.
From Certified Require Lines.

Theorem ledger : ledger_statement.
Proof. exact Ledger.ledger. Qed.

Theorem given_exists : given_exists_statement.
Proof. exact Ledger.given_exists. Qed.

Theorem subsets : subsets_statement.
Proof. exact Ledger.subsets. Qed.

Theorem both_sides_valid : both_sides_statement.
Proof. exact Ledger.both_sides_valid. Qed.

Theorem per_class_valid : per_class_statement.
Proof. exact Ledger.per_class_valid. Qed.

Theorem binomial_sides : binomial_statement.
Proof. split; apply Lines.binomial_valid. Qed.
