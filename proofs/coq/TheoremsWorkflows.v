(** * Every statement of StatementsWorkflows.v, with its proof *)

From Certified Require Export StatementsWorkflows.
From Certified Require Workflows.

Theorem for_each_valid : for_each_statement.
Proof. exact Workflows.for_each_valid. Qed.

Theorem selection_valid : selection_statement.
Proof. exact Workflows.selection_valid. Qed.

Theorem stopping_valid : stopping_statement.
Proof. exact Workflows.stopping_valid. Qed.

Theorem compression_valid : compression_statement.
Proof. exact Workflows.compression_valid. Qed.

Theorem followed_by_valid : followed_by_statement.
Proof. exact Workflows.followed_by_valid. Qed.

Theorem disagreement : disagreement_statement.
Proof. exact Workflows.disagreement. Qed.
